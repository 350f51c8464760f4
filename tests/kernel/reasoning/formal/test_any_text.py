"""Any text gives a result or says why not. Solvers count steps, so no clock is needed here."""

import json
import random

import pytest
import sympy

from tests.adapters.tools.deepthinking.checking import check
from tests.kernel.reasoning.formal.proofs.flawed import FLAWED
from tests.kernel.reasoning.formal.proofs.notation import analysed
from tests.kernel.reasoning.formal.proofs.sound import SOUND
from thoughtlog.kernel.reasoning.solvers.formulas.evaluate import evaluate
from thoughtlog.kernel.reasoning.solvers.formulas.expressions import parse_expression
from thoughtlog.kernel.reasoning.solvers.formulas.limits import NotChecked, TooLarge
from thoughtlog.kernel.reasoning.solvers.formulas.show import show

pytestmark = pytest.mark.slow

HOSTILE = {
    "tower": "9**9**9",
    "equal towers": "9**9**9 = x^9^9^9",
    "open brackets": "(" * 10_000,
    "nested brackets": "(" * 900 + "x" + ")" * 900,
    "import": '__import__("os")',
    "attributes": "().__class__.__bases__",
    "factorials": "9" + "!" * 500 + " = 1",
    "negations": "~" * 2_500 + "P",
    "digits": "9" * 5_000,
    "exponent": "1e999999999 = 0",
    "zero": "1/0 = 0^-1",
    "spaces": "a" + " " * 9_000 + "b",
    "fractions": r"\frac{" * 1_000,
    "controls": "\0\u202e\x1b[2J 𝔵 ٣ ²",
    "nothing": "",
}
PIECES = r"""x y n k a b P Q T(n) T(n-1) T(n/2) f(x) F(a) 0 1 2 0.5 10 1e9 9^9 + - * / ^ **
( ) ( ) [ ] { } | ! % = = = < <= != , ; . ... : -> <-> ~ & ∀x ∃y □ ◇ ± √ ∈ ² ' " _
\frac \sum_{i=1}^{n} log sqrt sin abs min O( Θ( and or not if then all some no is are
even odd prime so because since let assume for by it Case kg m/s maximize integer
 alldifferent dx/dt mod in""".split()
SEEDS = [
    "T(n) = 2T(n/2) + n log n",
    "maximize 3x + 2y",
    "2x + y <= 4",
    "∀x (F(x) → G(x))",
    "If all cats are pets then some pets are not cats",
    "E = m*v^2/2",
    "For all real x > 0, x + 1/x >= 2",
    "1 + 2 + ... + n = n(n+1)/2",
]


def calls(text):
    """The text in every field that is parsed."""
    both = [text, "x > 0"]
    steps = [{"statement": each, "justification": text} for each in (*both, text)]
    stated = {"formula": text, "baseCase": "T(1) = 1"}
    claims = {"formula": "T(n) = T(n-1) + 1", "baseCase": f"T(1) = 1, {text}", "closedForm": text}
    return {
        "deductive": {"premises": both, "conclusion": text, "logicForm": text},
        "formallogic": {"proofSteps": steps, "truthTable": {"formula": text, "rows": [{}]}},
        "firstprinciples": {"fundamentals": both, "derivedInsights": [text]},
        "modal": {
            "worlds": [{"id": "w", "propositions": {"P": True}, "isActual": True}],
            "propositions": [{"content": text}],
            "inferences": [{"premises": ["□P"], "conclusion": text}],
        },
        "mathematics": {"theorem": text, "proofSteps": steps, "mathematicalModel": {"latex": text}},
        "computability": {"theorem": f"{text} is undecidable", "thought": text},
        "physics": {
            "mathematicalModel": {"symbolic": text},
            "symbolUnits": {"x": text},
            "physicalInterpretation": {"quantity": text, "units": text},
            "tensorProperties": {"rank": [1, 0], "latex": text},
        },
        "optimization": {
            "objectiveFunction": text,
            "constraints": both,
            "solution": {"value": text, "variables": {"x": 1, "y": 0}},
        },
        "constraint": {
            "variables": [{"id": "x", "domain": [0, 2]}, {"id": "y", "domain": [1, "a"]}],
            "cspConstraints": [{"expression": text}],
            "currentAssignments": {"x": 2},
        },
        "algorithmic": {"recurrence": stated, "complexityAnalysis": {"timeComplexity": text}},
        "recursive": {"recurrence": claims, "subproblems": [{"id": "a", "size": text}]},
    }


def assert_answered(text):
    for mode, arguments in calls(text).items():
        report = check(mode, **arguments)
        assert report.computed or report.issues, (mode, text)
        assert len(json.dumps([report.computed, report.proof_analysis])) < 20_000, (mode, text)


def mutated(generator, text):
    words = text.split(" ")
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(words))
        words[at : at + generator.randint(0, 1)] = [generator.choice(PIECES)]
    return " ".join(words)


def noise(generator):
    if generator.random() < 0.6:
        return mutated(generator, generator.choice(SEEDS))
    return generator.choice(["", " "]).join(generator.choices(PIECES, k=generator.randint(1, 9)))


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_answered_in_every_field(name):
    assert_answered(HOSTILE[name])


def test_noise_is_answered_in_every_field():
    generator = random.Random(14)
    for _ in range(60):
        assert_answered(noise(generator))


def test_a_garbled_proof_is_answered():
    generator, proofs = random.Random(15), [*SOUND.values(), *FLAWED.values()]
    for _ in range(50):
        lines = [line.partition(" // ") for line in generator.choice(proofs).splitlines()]
        proof = "\n".join(
            (a if a.startswith("by:") else mutated(generator, a)) + b + c for a, b, c in lines
        )
        assert analysed(proof).computed, proof


@pytest.mark.parametrize(
    ("name", "refusal", "cause"),
    [
        ("tower", TooLarge, "too large"),
        ("open brackets", TooLarge, "more than 3000 symbols"),
        ("import", NotChecked, "is not known"),
    ],
)
def test_a_refusal_gives_its_cause(name, refusal, cause):
    with pytest.raises(refusal, match=cause):
        evaluate(parse_expression(HOSTILE[name]))


def arithmetic(generator, size):
    """Without brackets unless drawn, so that precedence decides."""
    if size == 0:
        return generator.choice(["2", "3", "7", "x", "-x", "x**2", "-2**2", "2**-1", "2**1**3"])
    left, right = arithmetic(generator, size - 1), arithmetic(generator, generator.randrange(size))
    return generator.choice(["{}", "{}", "({})"]).format(left + generator.choice("+-*/") + right)


def test_arithmetic_has_sympys_value_and_is_shown_as_it_was_read():
    generator = random.Random(16)
    for _ in range(150):
        text = arithmetic(generator, 3)
        expected = sympy.parse_expr(text, {"x": sympy.Integer(11)})
        tree = parse_expression(text)
        try:
            value = evaluate(tree, {"x": 11})
        except NotChecked:
            assert "/" in text
            continue
        assert value == expected == evaluate(parse_expression(show(tree)), {"x": 11}), text
