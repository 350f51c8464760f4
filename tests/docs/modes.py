"""The guide to the modes and their worked examples, from each mode's own file."""

import json
import textwrap

from tests.adapters.tools.deepthinking.checking import check_example
from tests.docs.generate import marked
from thoughtlog.adapters.tools.deepthinking.core.catalogue import MODES

# What the reader has or wants, the modes for it, and Clear Thought's methods for it.
NEEDS = [
    ("Work in steps, and revise them", "sequential shannon", "sequential_thinking issue_tree"),
    ("Explain a failure", "abductive causal", "debugging_approach fishbone_diagram"),
    ("Tell cause from correlation", "causal counterfactual", "causal_graph"),
    ("Put a probability on a claim", "bayesian evidential inductive", "fermi_estimate"),
    ("Choose between options", "engineering", "decision_framework value_of_information"),
    ("Rank what could go wrong", "engineering", "premortem fmea fault_tree"),
    ("Allocate or schedule", "optimization constraint", "comparative_advantage"),
    ("Anticipate another party", "gametheory", "game_matrix"),
    ("Follow a process over time", "stochastic", "stochasticalgorithm"),
    ("Find feedback loops", "systemsthinking", "systems_thinking"),
    ("Put events in order", "temporal historical", ""),
    ("Check that a conclusion follows", "deductive formallogic modal", "socratic_method"),
    ("Check a proof or a formula", "mathematics physics computability", ""),
    ("Bound an algorithm's cost", "algorithmic recursive", ""),
    ("Test a hypothesis", "scientificmethod", "scientific_method"),
    ("Make or review a case", "argumentation critique", "argument_map assumption_xray"),
    ("Digest sources or interviews", "synthesis analysis", "concept_map mind_map"),
    ("Find a new angle", "analogical firstprinciples", "analogical_mapper creative_thinking"),
    ("Break a classical cipher", "cryptanalytic", ""),
    ("Take stock of a session", "metareasoning hybrid", "metacognitive_monitoring"),
]

GUIDE = """\
# Choosing a mode or method

A **mode** checks a step of reasoning. You give a `deepthinking_*` tool the step's structure and
your own result; it works the result out and says where the two differ. A **method** is one of
[Clear Thought's tools](clear-thought.md): it takes a whole problem in its own shape, and computes
or guides. Both add steps to the same session, so they can be mixed.

To get a mode recommended, describe the problem:

```sh
thoughtlog call deepthinking_session '{"action":"recommend_mode","problemType":"Why is it slow?"}'
```

The recommendation matches words, not meaning, so after a weak match it lists every mode.
[The DeepThinking tools](deepthinking.md) describes the calls and replies, and
[Formulas](formulas.md) the notation that the formal modes read.

## By need

Each mode links to its worked example. Where both columns fit, take the mode if you have a result to
be checked, or will build the structure over several steps.

| To | Modes | Methods |
|---|---|---|
"""

EXAMPLES = """\
# A worked example of each mode

Each mode has a sound thought, with all that it computes, and a flawed one, with what it catches.
The tests run both. Every call also needs `thoughtNumber`, `totalThoughts` and `nextThoughtNeeded`,
and after the first, the `sessionId`. See [Choosing a mode or method](modes.md) for which to use.
"""


def pages():
    written = {"modes": guide(), "mode-examples": examples()}
    return {f"docs/reference/{name}.md": marked(text) for name, text in written.items()}


def guide():
    lines = []
    for need, modes, methods in NEEDS:
        named = ", ".join(f"`{name}`" for name in methods.split())
        lines.append(f"| {need} | {', '.join(map(link, modes.split()))} | {named} |")
    lines += ["", "## By tool"]
    for tool in sorted({mode.tool for mode in MODES.values()}):
        lines += ["", f"### `{tool}`", "", "| Mode | Use it to | It computes | It catches |"]
        lines.append("|---|---|---|---|")
        for mode in (mode for mode in MODES.values() if mode.tool == tool):
            cells = (
                text.replace("|", "\\|") for text in (mode.use_when, mode.computes, mode.catches)
            )
            lines.append(f"| {link(mode.name)} | {' | '.join(cells)} |")
    return GUIDE + "\n".join(lines) + "\n"


def link(name):
    return f"[{MODES[name].name}](mode-examples.md#{name})"


def examples():
    return "\n".join([EXAMPLES, *map(worked, MODES.values())])


def worked(mode):
    sound, flawed = (check_example(mode.name, each) for each in (mode.sound, mode.flawed))
    caught = [issue for issue in flawed.issues if issue.severity != "info"]
    changed = {
        name: value
        for name, value in call(mode.name, mode.flawed).items()
        if name != "mode" and (name == "thought" or value != mode.sound.arguments.get(name))
    }
    shares = len(changed) <= len(mode.flawed.arguments)
    is_variant = shares and set(mode.sound.arguments) <= set(mode.flawed.arguments)
    beside = "a `proofAnalysis` and " * bool(sound.proof_analysis)
    parts = [
        f"## {mode.name}",
        wrapped(f"Call `{mode.tool}` to {mode.use_when}. {mode.limits}"),
        *earlier(mode, mode.sound, "After these thoughts:", "This one is sound:"),
        block(call(mode.name, mode.sound)),
        f"It gets no error or warning. The reply has {beside}these results:",
        block({"finding": sound.finding, "computed": sound.computed}),
    ]
    if mode.flawed.after != mode.sound.after:
        parts += earlier(mode, mode.flawed, "After these instead:", "")
    parts += [
        "With these fields changed, it is flawed:" if is_variant else "This one is flawed:",
        block(changed if is_variant else call(mode.name, mode.flawed)),
        "\n".join(
            wrapped(
                f"- **{i.severity.title()}.** {escaped(f'{i.description} {i.suggestion}')}", "  "
            )
            for i in caught
        ),
    ]
    return "\n\n".join(parts) + "\n"


def earlier(mode, example, before, after):
    blocks = [block(call(mode.name, each)) for each in example.after]
    return list(filter(None, [before, *blocks, after])) if blocks else []


def call(name, example):
    return {"mode": name, "thought": example.thought, **example.arguments}


def escaped(text):
    return text.translate({ord(char): f"\\{char}" for char in "*<[\\"})


def wrapped(text, indent=""):
    return textwrap.fill(text.strip(), 104, subsequent_indent=indent, break_on_hyphens=False)


def block(value):
    return f"```json\n{laid_out(value)}\n```"


def laid_out(value, depth=0, used=0):
    """JSON in which whatever fits on a line stays on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list | tuple) or 2 * depth + used + len(flat) <= 100:
        return flat
    if isinstance(value, dict):
        keys = (f"{json.dumps(key, ensure_ascii=False)}: " for key in value)
        pairs, ends = zip(keys, value.values(), strict=True), "{}"
    else:
        pairs, ends = (("", item) for item in value), "[]"
    indent = "  " * depth
    items = (f"{indent}  {key}{laid_out(item, depth + 1, len(key))}" for key, item in pairs)
    return f"{ends[0]}\n" + ",\n".join(items) + f"\n{indent}{ends[1]}"
