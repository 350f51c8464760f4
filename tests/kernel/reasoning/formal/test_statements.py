"""Single theorems, sums and equations: which are found, and whether they hold."""

import pytest

from tests.adapters.tools.deepthinking.checking import check, said
from tests.kernel.reasoning.formal.proofs.notation import analysed
from tests.kernel.reasoning.formal.proofs.sound import SOUND


@pytest.mark.parametrize(
    "theorem",
    [
        "If n is even then n = 2k",
        "There exists an integer n with n^2 = 49",
        "x^2 = 2x",
        "For all n, n^3 >= n",
        "For all natural numbers n, n^2 >= 1",
        "For all matrices A and B, (A + B)^2 = A^2 + 2AB + B^2",
        "For all sufficiently large n, 2^n > n^3",
        "If p is a prime greater than 2, then p is odd",
        "For all x, f(x) = f(-x)",
        "If a and b are the legs of a right triangle and c its hypotenuse, a^2 + b^2 = c^2",
        "For all integers a, b, if ab is odd then a is odd",
    ],
)
def test_a_theorem_that_is_true_as_meant_gets_no_counterexample(theorem):
    assert said(check("mathematics", theorem=theorem)) == ""


def test_a_counterexample_is_no_flaw_in_a_disproof():
    theorem = "For all integers n, if n^2 > 4 then n > 2"
    report = check("mathematics", theorem=theorem, thought="I will disprove this.")
    assert report.is_valid
    assert report.computed["theorem"]["counterexample"]["n"] < -2


def test_a_model_must_hold_everywhere_only_if_it_is_called_an_identity():
    wrong = {"mathematicalModel": {"symbolic": "(a+b)**2 = a**2 + b**2"}}
    assert "is false at" in said(check("mathematics", thought="Use this identity.", **wrong))
    assert said(check("mathematics", thought="Solve for a.", **wrong)) == ""
    right = check("mathematics", mathematicalModel={"latex": r"\frac{a}{2} + \frac{a}{2} = a"})
    assert right.computed["model"] == {"holdsAtAllSamplePoints": True}


def test_sums_stand_alone_and_their_values_are_given():
    report = check("mathematics", proofSteps=["12000 * 3 / 10 = 3600", "50/27 = 1.85", "2^10 + 1"])
    assert report.finding == "12000 * 3 / 10 = 3600; 50/27 = 1.851851852; 2^10 + 1 = 1025."
    assert (report.computed["stepsThatHold"], said(report)) == ([1, 2, 3], "")
    assert "rounded" in " ".join(report.computed["assumptions"])
    assert report.proof_analysis is None
    asked = check("mathematics", proofSteps=["2 * 3", "6 + 1"], analysisDepth="standard")
    assert asked.proof_analysis["maxDependencyDepth"] == 1


def test_a_sum_in_a_plain_thought_is_worked_out():
    assert check("mathematics", thought="What is 17 * 23?").computed["values"] == ["17 * 23 = 391"]
    assert "is 391, not 381" in said(check("mathematics", thought="We get 17 * 23 = 381, so stop."))
    assert check("mathematics", mathematicalModel={"symbolic": "5!"}).finding == "5! = 120."
    for thought in ("It is roughly this: 17 * 23 = 400.", "2024-01-05 was a Friday.", "See 3."):
        assert said(check("mathematics", thought=thought)) == ""


def test_a_sum_is_found_after_the_words_that_introduce_it():
    assert said(check("mathematics", thought="The total is 1250 * 12 + 300 = 15300.")) == ""
    assert "is 15300, not 15200" in said(check("mathematics", thought="It is 1250*12+300 = 15200."))


def test_a_running_total_is_read_as_one():
    assert said(check("mathematics", thought="So 2 + 3 = 5 * 4 = 20")) == ""
    assert said(analysed("2 + 3 = 5 * 4 = 20\n20 - 1 = 19")) == ""
    assert "is 20, not 21" in said(check("mathematics", thought="So 2 + 3 = 5 * 4 = 21"))


def test_an_order_before_a_colon_is_the_steps_reason():
    report = analysed("Assume 3x + 7 = 22\nSubtract 7: 3x = 15\nDivide by 3 to get x = 5")
    assert report.computed["stepsThatHold"] == [2, 3]
    assert "false at x = 0" in said(analysed("x^2 = 4x\nDivide both sides by x: x = 4"))


@pytest.mark.parametrize(
    ("thought", "complaint"),
    [
        ("We need 1200 / 8 = 140 hours.", "is 150, not 140"),
        ("It costs 12 * 45 = 520 a year.", "is 540, not 520"),
        ("15% of 80 = 14", "is 12, not 14"),
        ("The share is 30/120 * 100 = 35%.", "is 25, not 35"),
        ("The share is 30/120 * 100 = 25%.", ""),
        ("The claim that 7 * 8 = 54 is wrong.", ""),
        ("It needs 3 * 47 = 140 servers or so.", ""),
        ("That is 2 * 60 = 2 hours.", ""),
        ("We need 130 / 60 = 3 buses.", ""),
        ("So 600 * 3000 = 1.8 million.", ""),
    ],
)
def test_a_result_may_have_a_unit(thought, complaint):
    found = said(check("mathematics", thought=thought))
    assert complaint in found if complaint else not found


def test_two_substitutions_do_not_contradict_each_other():
    steps = "Assume y = 2x + 1\nSubstitute x = 3: y = 7\nSubstitute x = 5: y = {}"
    assert said(analysed(steps.format(11))) == ""


def test_a_letter_may_hold_a_running_value():
    assert said(analysed("Let s = 100\nAdd shipping: s = 110\nMultiply by 2: s = 220")) == ""


@pytest.mark.parametrize(
    "layout",
    [
        "\\[ {} \\]\n\\[ {} \\]",
        "\\({}\\) \\({}\\)",
        "${}$ ${}$",
        "{} \\\\ {}",
        "{}\n{}",
        "{}\r\n{}",
    ],
)
def test_formulas_side_by_side_are_separate_statements(layout):
    def report(solution):
        steps = ["Assume 10 - 2x = 2", "So " + layout.format("8 = 2x", solution)]
        return check("mathematics", proofSteps=steps)

    assert (said(report("x = 4")), report("x = 4").computed["stepsThatHold"]) == ("", [2])
    assert '"x = 5" is false' in said(report("x = 5"))


@pytest.mark.parametrize(
    ("statement", "holds"),
    [
        (r"\sqrt[3]{27} = 3", True),
        (r"2\sqrt[4]{\frac{1}{16}} = 1", True),
        (r"2\frac{1}{2} \cdot 4 = 10", True),
        (r"\sqrt[3]{-8} = -2", None),
        (r"\sqrt[3] 27 = 3", None),
        (r"\binom{4}{2} = 6", None),
        (r"\[ 100 \div 7 = 14 \text{ remainder } 2 \]", None),
        (r"\[ 2863 \div 1344 = 2 \quad \text{(quotient)} \]", None),
        ("Add them. Step 1: 2 + 2 = 4.", True),
    ],
)
def test_a_true_statement_holds_or_is_not_checked(statement, holds):
    report = check("mathematics", proofSteps=[statement])
    assert (said(report), report.computed["stepsThatHold"]) == ("", [1] if holds else [])
    assert said(check("mathematics", thought=statement)) == ""


def test_a_wrong_root_is_found():
    assert "is false" in said(check("mathematics", proofSteps=[r"\sqrt[3]{27} = 9"]))


def test_two_points_of_evaluation_do_not_hold_together():
    steps = ["Evaluate (x-a)/(b-a) at x = a, and x = b", "(b-a)/(b-a) = 1"]
    assert said(check("mathematics", proofSteps=steps)) == ""


def test_a_false_chain_of_inequalities_is_not_said_to_hold():
    chain = (
        "(b - a + 1/2)^2 < 1/2 ⇒ -sqrt(1/2) < b - a + 1/2 < sqrt(1/2) "
        "⇒ -1/sqrt(2) + 1/2 < b - a < 1/sqrt(2) + 1/2"
    )
    assert check("mathematics", proofSteps=[chain]).computed["stepsThatHold"] == []


def test_a_slip_among_the_words_of_a_step_is_found():
    report = check("mathematics", proofSteps=["She earns $20/hour * 35 hours = $770 a week"])
    assert "is 700, not 770" in said(report)
    assert report.computed["stepsThatFail"] == [1]


SIZING = ["dau = 200000", "requests = dau * 30", "qps = requests / 86400", "peak = qps * 4"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"proofSteps": SIZING},
        {"thought": ". ".join(SIZING)},
        {"mathematicalModel": {"symbolic": "; ".join(SIZING)}},
    ],
)
def test_named_formulas_are_sent_to_calculate(arguments):
    report = check("mathematics", **arguments)
    assert report.finding.startswith("Nothing was checked") and "use calculate" in report.finding


def test_a_proof_with_no_testable_step_says_so():
    assert analysed(SOUND["primes"]).finding.startswith("Nothing was checked but the structure")
