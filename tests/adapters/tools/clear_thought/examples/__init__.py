"""A worked example of each method. The tests run them, and the manual shows them.

`expected` is part of the last call's reply, worked out from the definitions as `reading` says.
"""

from tests.adapters.tools.clear_thought.examples.analysis import ANALYSIS
from tests.adapters.tools.clear_thought.examples.reasoning import REASONING
from tests.adapters.tools.clear_thought.examples.risk import RISK
from tests.adapters.tools.clear_thought.examples.stochastic import STOCHASTIC
from tests.adapters.tools.clear_thought.examples.utility import UTILITY
from tests.adapters.tools.clear_thought.examples.visualization import VISUALIZATION
from tests.adapters.tools.clear_thought.examples.workflow import WORKFLOW

SECTIONS = {
    "Reasoning": REASONING,
    "Visualization": VISUALIZATION,
    "Risk": RISK,
    "Analysis": ANALYSIS,
    "Utility": UTILITY,
    "Stochastic algorithms": STOCHASTIC,
    "Recipes": WORKFLOW,
}
EXAMPLES = [example for section in SECTIONS.values() for example in section]
CALLS = {example.name: example.calls for example in EXAMPLES}
