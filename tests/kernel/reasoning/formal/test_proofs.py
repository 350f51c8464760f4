import json
import random

import pytest
import sympy

from tests.adapters.tools.deepthinking.checking import check, said, sample
from tests.kernel.reasoning.formal.proofs.flawed import FLAWED
from tests.kernel.reasoning.formal.proofs.notation import analysed
from tests.kernel.reasoning.formal.proofs.sound import SOUND


@pytest.mark.slow
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_proof_raises_no_alarm(name):
    report = analysed(SOUND[name])
    assert said(report) == ""
    if analysis := report.proof_analysis:  # Plain sums have none.
        assert not (analysis["hasCircularReasoning"] or analysis["inconsistencies"])
    assert (report.confidence, report.metrics) == (None, {})


@pytest.mark.parametrize("complaint", FLAWED)
def test_a_flaw_is_named(complaint):
    assert complaint in said(analysed(FLAWED[complaint]))


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("root of two", [2, 3, 6, 7]),
        ("Gauss", [1, 3, 4]),
        ("two equations without labels", [3, 4, 5]),
        ("completing the square", [2, 3, 4]),
        ("primes", []),
        ("group", []),
    ],
)
def test_the_steps_that_hold_are_those_that_are_algebra(name, steps):
    assert analysed(SOUND[name]).computed["stepsThatHold"] == steps


def test_a_true_equation_does_not_vouch_for_the_words_beside_it():
    report = analysed("Then 2 + 2 = 4, so every even number is a sum of two primes")
    assert report.computed["stepsThatHold"] == []
    assert "step 1" in report.computed["notChecked"][0]["what"]


@pytest.mark.slow
def test_expansions_by_sympy_hold_and_a_changed_one_does_not():
    generator, (a, b) = random.Random(7), sympy.symbols("a b")
    for _ in range(15):
        factors = [sum(generator.randint(1, 5) * s for s in (a, -b, 1)) for _ in range(3)]
        product = "".join(f"({factor})" for factor in factors)
        expanded = sympy.expand(sympy.prod(factors))
        assert analysed(f"{product} = {expanded} // expand").computed["stepsThatHold"] == [1]
        slip = generator.choice([1, a, a * b, b**3])
        assert not analysed(f"{product} = {expanded + slip} // expand").is_valid


@pytest.mark.slow
def test_the_solution_of_a_linear_system_holds_and_no_other():
    generator = random.Random(8)
    for _ in range(6):
        rows = [[generator.randint(1, 9) for _ in "xyz"] for _ in range(3)]
        point = [generator.randint(-9, 9) for _ in "xyz"]
        if sympy.Matrix(rows).det() == 0:
            continue
        totals = sympy.Matrix(rows) * sympy.Matrix(point)
        given = "".join(
            "{}x + {}y + {}z = {} // given\n".format(*row, total)
            for row, total in zip(rows, totals, strict=True)
        )
        assert analysed(f"{given}y = {point[1]} // solve").computed["stepsThatHold"] == [4]
        assert not analysed(f"{given}y = {point[1] + 1} // solve // 1 2 3").is_valid


def test_the_sample_proof_is_analysed():
    analysis = check("mathematics", **sample("mathematics")).proof_analysis
    assert (analysis["source"], analysis["stepsAnalyzed"]) == ("proofSteps", 4)
    assert analysis["theorem"] == "If a and b are odd then a + b is even"
    assert [atom["derivedFrom"] for atom in analysis["atoms"]][2:] == [
        ["stmt-1", "stmt-2"],
        ["stmt-3"],
    ]
    assert (analysis["completeness"], analysis["maxDependencyDepth"]) == (1, 3)
    assert analysis["extended"]["assumptions"]["minimalSets"] == {"stmt-4": ["hyp-1", "hyp-2"]}


def test_two_statements_that_rest_on_each_other_are_one_cycle():
    strategy = {"type": "direct", "steps": ["A because B", "B because A"]}
    analysis = check("mathematics", proofStrategy=strategy).proof_analysis
    assert analysis["hasCircularReasoning"]
    assert [cycle["visualPath"] for cycle in analysis["cycles"]] == ["stmt-1 → stmt-2 → stmt-1"]


def test_contradictory_assumptions_are_expected_only_in_a_proof_by_contradiction():
    steps = ["Assume x > 0", "Assume x < 0"]
    direct = check("mathematics", proofStrategy={"type": "direct", "steps": steps})
    (found,) = direct.proof_analysis["inconsistencies"]
    assert (found["involvedStatements"], direct.is_valid) == (["stmt-1", "stmt-2"], False)
    assert check("mathematics", proofStrategy={"type": "contradiction", "steps": steps}).is_valid
    assert analysed("\n".join(steps), includeConsistencyCheck=False).is_valid


def test_steps_come_from_the_first_source_that_has_them():
    prose = {"thought": "Let x = 1. So x > 0. Done.", "thoughtType": "lemma_derivation"}
    outline = {"proofStrategy": {"type": "direct", "steps": ["Let x = 1", "So x > 0"]}}
    for arguments, source, count in (
        (prose, "thought.content", 3),
        (prose | outline, "proofStrategy.steps", 2),
        (prose | outline | {"proofSteps": [{"statement": "x = 1"}]}, "proofSteps", 1),
    ):
        analysis = check("mathematics", **arguments).proof_analysis
        assert (analysis["source"], analysis["stepsAnalyzed"]) == (source, count)
    assert check("mathematics", thought=prose["thought"]).proof_analysis is None
    assert check("formallogic", **prose).proof_analysis is None


def test_references_outrank_the_text_and_guesses_are_marked():
    proof = "Let x = 1\nLet y = 2\nx > 0 // by step 2 // 1\ny > 0 // by step 2\nSo y + 1 > 0"
    atoms = analysed(proof).proof_analysis["atoms"][2:]
    assert [(atom["derivedFrom"], atom.get("guessedFrom")) for atom in atoms] == [
        (["stmt-1"], None),
        (["stmt-2"], None),
        (["stmt-4"], ["stmt-4"]),
    ]


def test_what_the_conclusion_never_uses_is_listed():
    report = analysed("Assume x = 1\nAssume y = 2\nx + 1 = 2 // add // 1", traceAssumptions=True)
    assert report.computed["unusedSteps"] == [2]
    assert report.proof_analysis["extended"]["assumptions"]["unused"] == ["stmt-2"]


def test_completeness_is_the_share_of_steps_that_are_justified():
    analysis = analysed("Let f be a map\nf is onto\nf is open // lemma 3\nf is nice").proof_analysis
    assert (analysis["completeness"], analysis["unjustifiedSteps"]) == (0.5, ["stmt-2", "stmt-4"])


def test_a_divisor_is_assumed_not_to_be_zero_unless_the_proof_says_so():
    proof = "xy = 1 + x // given\ny = 1/x + 1 // divide by x // 1"
    (assumed,) = analysed(proof).proof_analysis["implicitAssumptions"]
    assert (assumed["statement"], assumed["usedInStep"]) == ("x is not zero.", "stmt-2")
    assert analysed(f"given: x > 0\n{proof}").proof_analysis["implicitAssumptions"] == []


def test_a_symbol_from_nowhere_is_a_minor_gap():
    (gap,) = analysed("Let x = 1\nx + 1 < q // by the lemma // 1").proof_analysis["gaps"]
    assert (gap["type"], gap["severity"]) == ("undefined_term", "minor")


def test_the_depth_decides_how_much_is_sent():
    shown = {
        depth: analysed(SOUND["Gauss"], analysisDepth=depth).proof_analysis
        for depth in ("shallow", "standard", "deep")
    }
    assert [len(analysis["atoms"]) for analysis in shown.values()] == [0, 5, 5]
    assert ["extended" in analysis for analysis in shown.values()] == [False, False, True]


def test_a_proof_goes_on_over_thoughts_and_an_old_flaw_is_not_raised_again():
    def step(number, statement, justification):
        given = {"statement": statement, "justification": justification}
        return {"proofSteps": [given | {"stepNumber": number, "referencesSteps": [number - 1]}]}

    first, slip = step(1, "2x + 3 = 11", "given"), step(2, "2x = 14", "subtract 3")
    assert not check("mathematics", first, **slip).is_valid
    later = check("mathematics", first, slip, **step(3, "x = 7", "divide by 2"))
    assert (said(later), later.computed["stepsThatFail"]) == ("", [2])
    afresh = check("mathematics", first, slip, **step(1, "x = 9", "given"))
    assert afresh.proof_analysis["stepsAnalyzed"] == 1


def test_a_step_number_used_twice_is_an_error():
    steps = [{"stepNumber": 1, "statement": text} for text in ("Let x = 1", "Let y = 2")]
    assert "lists 1 more than once" in said(check("mathematics", proofSteps=steps), "error")


def test_a_long_proof_is_cut_and_its_reply_stays_small():
    words = "which the reader may confirm with the help of a rather long remark " * 2
    proof = "\n".join(f"Claim {n} is so, {words} // {words} // {n}" for n in range(500))
    report = analysed(proof, analysisDepth="deep")
    analysis = report.proof_analysis
    assert (analysis["stepsAnalyzed"], analysis["totals"]["atoms"]) == (200, 200)
    assert analysis["truncated"]["atoms"] and analysis["truncated"]["input"]
    assert len(json.dumps([analysis, report.computed])) < 28_000
