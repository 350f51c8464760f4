"""DeepThinking's sample calls, and the cases that it gets wrong, through the dispatcher.

Its faults with sessions are in test_thought_tools.py, test_session_actions.py, test_analyze.py,
test_recommend.py and test_import.py.
"""

import itertools

import pytest

from tests.adapters.tools.deepthinking.calling import issues
from tests.adapters.tools.deepthinking.checking import sample_calls
from tests.adapters.tools.deepthinking.test_gametheory import PENNIES, matrix
from tests.adapters.tools.deepthinking.test_stochastic import chain
from tests.adapters.tools.deepthinking.test_temporal import claims
from thoughtlog.adapters.tools.deepthinking.core.catalogue import MODES


@pytest.mark.slow
def test_the_sample_calls_give_their_check_values(store):
    replies = [store.call(call["tool"], **call["arguments"]) for call in sample_calls()]
    found = {reply["mode"]: reply["computed"] for reply in replies}
    assert (sorted(found), len(found)) == (list(MODES), 34)
    assert all(found.values())
    assert [r["mode"] for r in replies if "warnings" in r or issues(r, "error")] == []
    assert found["bayesian"]["posterior"]["probability"] == 0.4286
    assert [found["evidential"][end]["belt"] for end in ("belief", "plausibility")] == [0.45, 0.9]
    assert found["stochastic"]["stationaryDistribution"]["busy"] == 0.4
    assert found["causal"]["effects"][0]["backdoorSets"] == [["weekend"]]
    [stable] = found["gametheory"]["nashEquilibria"]
    assert stable["strategyProfile"] == ["north_cut", "south_cut"]
    assert found["optimization"]["optimum"] == {"value": 21, "variables": {"x": 3, "y": 1.5}}
    assert (found["constraint"]["solutionCount"], found["constraint"]["solution"]["ana"]) == (2, 1)
    assert found["historical"]["aggregateReliability"] == 0.7929
    assert found["cryptanalytic"]["caesar"]["shift"] == 7
    assert found["engineering"]["rpn"] == 84


@pytest.mark.parametrize(
    "given",
    [
        {"likelihood": 0.9, "evidence": ["anything"]},
        {"evidence": [{"description": "anything", "likelihood": 0.9}]},
    ],
)
def test_evidence_moves_a_prior(think, given):
    computed = think("bayesian", priorProbability=0.6, **given)["computed"]
    assert (computed["posterior"]["probability"], computed["bayesFactor"]) == (0.931, 9)
    assert "was assumed" in computed["assumptions"][0]


def test_a_wrong_posterior_is_flagged(think):
    reply = think("bayesian", priorProbability=0.01, likelihood=0.1, posteriorProbability=0.99)
    assert round(reply["computed"]["posterior"]["probability"], 4) == 0.0011
    assert "0.99" in issues(reply, "error")


def test_affirming_the_consequent_is_invalid_whatever_its_label(think):
    argument = {"premises": ["If P then Q", "Q"], "conclusion": "P", "logicForm": "modus ponens"}
    reply = think("deductive", **argument)
    assert reply["computed"]["countermodel"] == {"P": False, "Q": True}
    assert (reply["computed"]["validityCheck"], reply["validation"]["isValid"]) == (False, False)


def test_modus_ponens_is_valid_without_a_label(think):
    reply = think("deductive", premises=["If P then Q", "P"], conclusion="Q")
    assert (reply["computed"]["validityCheck"], issues(reply)) == (True, "")


def test_the_highest_score_wins(think):
    rivals = [{"id": name, "score": score} for name, score in zip("abc", (1, 9, 4), strict=True)]
    best = think("abductive", observations=["x"], hypotheses=rivals)["computed"]["bestExplanation"]
    assert (best["id"], best["score"]) == ("b", 9)


def test_matching_pennies_has_a_mixed_equilibrium(think):
    computed = think("gametheory", payoffMatrix=matrix(*PENNIES))["computed"]
    [mixed], even = computed["nashEquilibria"], {"c": 0.5, "d": 0.5}
    assert (mixed["probabilities"], computed["zeroSumValue"]) == ({"A": even, "B": even}, 0)


def test_a_coordination_game_has_a_mixed_equilibrium_too(think):
    reply = think("gametheory", payoffMatrix=matrix((3, 2), (0, 0), (0, 0), (2, 3)))
    *pure, mixed = reply["computed"]["nashEquilibria"]
    assert [each["strategyProfile"] for each in pure] == [["c", "c"], ["d", "d"]]
    assert [mix["c"] for mix in mixed["probabilities"].values()] == [0.6, 0.4]
    assert mixed["payoffs"] == [1.2, 1.2]


def test_three_players_all_defect(think):
    profiles = itertools.product("cd", repeat=3)
    paid = [[2 * each.count("c") - 3 * (own == "c") for own in each] for each in profiles]
    computed = think("gametheory", payoffMatrix=matrix(*paid, players="ABC"))["computed"]
    assert [each["strategyProfile"] for each in computed["nashEquilibria"]] == [["d"] * 3]
    assert [each["strategyId"] for each in computed["dominantStrategies"]] == ["d"] * 3


def test_an_infeasible_optimum_is_caught(think):
    reply = think(
        "optimization",
        objectiveFunction="Maximise 3x+2y",
        constraints=["x+y ≤ 4", "x ≤ 3", "x,y ≥ 0"],
        solution={"value": "50", "variables": {"x": 10, "y": 10}},
    )
    assert (reply["computed"]["claim"]["feasible"], reply["validation"]["isValid"]) == (False,) * 2
    assert reply["computed"]["optimum"] == {"value": 11, "variables": {"x": 3, "y": 1}}


def test_an_assignment_that_breaks_a_constraint_is_caught(think):
    reply = think(
        "constraint",
        variables=[{"id": name, "domain": ["red", "blue"]} for name in "AB"],
        cspConstraints=[{"id": "apart", "variables": ["A", "B"], "expression": "A != B"}],
        currentAssignments={"A": "red", "B": "red"},
    )
    assert (reply["computed"]["violated"], reply["validation"]["isValid"]) == (["apart"], False)


def test_masses_sum_to_one(think):
    assert "sum to 1.7" in issues(think("evidential", massFunction={"a": 0.9, "b": 0.8}), "error")


def test_a_chain_with_an_absorbing_state_is_reducible(think):
    moves = chain(("up", "up", 0.5), ("up", "dead", 0.5), ("dead", "dead", 1))
    computed = think("stochastic", markovChain=moves)["computed"]
    assert (computed["isIrreducible"], computed["isErgodic"]) == (False, False)
    assert computed["absorbingStates"] == ["dead"]


def test_a_cycle_of_before_is_named(think):
    cycle = "a before b", "b before c", "c before a"
    told = issues(think("temporal", constraints=claims(*cycle)), "error")
    assert all(claim in told for claim in cycle)


def test_an_effect_before_its_cause_is_named(think):
    events = [{"id": "fire", "timestamp": 1}, {"id": "spark", "timestamp": 5}]
    relations = [{"from": "spark", "to": "fire", "relationType": "causes"}]
    told = issues(think("temporal", events=events, relations=relations), "error")
    assert "spark causes fire dates the effect before its cause" in told


@pytest.mark.parametrize("written", [str, int])
def test_years_are_ordered_as_numbers(think, written):
    events = [{"id": at, "date": written(year)} for at, year in enumerate((1066, 800, 1215))]
    span = think("historical", historicalEvents=events)["computed"]["temporalSpan"]
    assert (span["start"], span["end"]) == ("800", "1215")


def test_necessity_is_checked_in_every_reachable_world_and_the_frame_against_its_system(think):
    worlds = [
        {"id": "here", "propositions": {"p": True}, "isActual": True, "accessibility": ["there"]},
        {"id": "there", "propositions": {"p": False}},
    ]
    claim = {"id": "n", "content": "p", "operator": "necessary", "truthValue": True}
    reply = think("modal", worlds=worlds, propositions=[claim])
    assert reply["computed"]["propositions"][0]["truthValue"] is False
    assert not reply["validation"]["isValid"]
    assert "reflexive" in issues(think("modal", worlds=worlds, modalLogicType="S5"), "error")


def test_all_inside_a_word_is_no_fallacy(think):
    reply = think(
        "argumentation",
        thought="We should install it.",
        claims=[{"id": "c", "statement": "We should install it."}],
        grounds=[{"id": "g", "content": "It saved one team a day", "type": "testimonial"}],
        warrants=[{"id": "w", "type": "generalization"}],
    )
    assert (reply["computed"]["fallacies"], issues(reply)) == ([], "")


def proof(think, *steps, **given):
    numbered = [
        {"stepNumber": number, "statement": statement, "justification": why}
        for number, (statement, _, why) in enumerate((s.partition(" | ") for s in steps), 1)
    ]
    return think("mathematics", proofSteps=numbered, **given)


def test_a_sound_proof_is_analysed_and_is_not_circular(think):
    reply = proof(
        think,
        "Assume n is even | hypothesis",
        "By definition, n = 2k for some integer k | definition of even",
        "Then n^2 = 4k^2 = 2(2k^2) | squaring step 2",
        "Therefore n^2 is even | by step 3 and the definition of even",
        theorem="If n is even then n^2 is even",
    )
    analysis = reply["proofAnalysis"]
    assert (analysis["stepsAnalyzed"], analysis["theorem"]) == (4, "If n is even then n^2 is even")
    assert (analysis["hasCircularReasoning"], issues(reply)) == (False, "")


def test_a_because_b_because_a_is_one_cycle(think):
    analysis = proof(think, "A because B", "B because A")["proofAnalysis"]
    assert (analysis["hasCircularReasoning"], len(analysis["cycles"])) == (True, 1)


def test_contrary_assumptions_are_inconsistent(think):
    reply = proof(think, "Assume x > 0", "Assume x < 0")
    assert reply["proofAnalysis"]["inconsistencies"]
    assert issues(reply)
