import pytest

from tests.adapters.tools.deepthinking.calling import COMMON, Thinker, links
from thoughtlog.adapters.tools.deepthinking.advice.merging import PRESETS

TOOL = "deepthinking_analyze"
DISK = "The disk is full"
RIVALS = [
    {"id": "disk", "explanation": DISK, "score": 0.8},
    {"id": "lock", "explanation": "A lock is stuck", "score": 0.3},
]


def analyze(think, *modes, **given):
    given |= {"customModes": list(modes), "sessionId": think.session}
    return think.connection.call(TOOL, thought="What is going on?", **given)


def sources(reply, category="finding"):
    return [i["sourceMode"] for i in reply["primaryInsights"] if i["category"] == category]


def weigh(think, prior):
    """Odds of 3 to 1 on the evidence, so the posterior is 3p / (1 + 2p)."""
    rates = {"likelihood": 0.9, "likelihoodGivenNotHypothesis": 0.3}
    think("causal", causalLinks=links("ab"))
    think("abductive", hypotheses=RIVALS)
    think("bayesian", hypothesis=DISK, priorProbability=prior, **rates)


@pytest.mark.parametrize(
    ("preset", "merge", "lead", "count"),
    [
        (None, "weighted", "deductive", 5),
        ("hypothesis_testing", "hierarchical", "scientificmethod", 4),
        ("decision_making", "weighted", "gametheory", 4),
        ("root_cause", "hierarchical", "causal", 4),
        ("future_planning", "dialectical", "temporal", 4),
    ],
)
def test_without_data_a_preset_asks_questions_and_invents_nothing(
    store, preset, merge, lead, count
):
    reply = store.call(TOOL, thought="Why is it slow?", preset=preset)
    assert (reply["mergeStrategy"], reply["modesUsed"], reply["success"]) == (merge, count, True)
    assert sources(reply, "question")[0] == lead
    assert len(sources(reply, "question")) == count
    assert (reply["confidenceBasis"], "confidenceScore" in reply) == ("unavailable", False)
    assert reply["primaryInsights"][0]["call"]["arguments"]["sessionId"] == reply["sessionId"]
    stored = Thinker(store, reply["sessionId"]).act("get_session")
    assert (stored["mode"], stored["thoughtCount"]) == ("hybrid", 1)
    assert PRESETS[preset or "comprehensive_analysis"][0] == merge


def test_it_runs_on_the_sessions_structures_appends_there_and_goes_stale_with_them(think):
    weigh(think, 0.5)
    reply = analyze(think, preset="root_cause", context="Since Monday")
    assert reply["sessionId"] == think.session
    assert sources(reply) == ["causal", "abductive"]
    assert "a → b" in reply["synthesizedConclusion"]
    think("abductive", hypotheses=RIVALS[::-1], revisesThought=2)
    step = think.nodes()[reply["analysisId"]]
    assert (step["basedOn"], step["stale"]) == (["n2", "n3"], True)
    assert "Since Monday" in step["content"]


def test_a_mode_reads_the_structures_of_a_kindred_one(think):
    think("causal", causalLinks=links("ab", "bc"), treatment="b")
    think("abductive", observations=["Writes fail", "Reads work"], hypotheses=RIVALS)
    reply = analyze(think, "counterfactual", "inductive")
    assert reply["primaryInsights"][0]["content"] == "Changing b reaches c."
    assert sources(reply, "question") == ["inductive"]


def test_open_flaws_come_first_in_a_union(think):
    think("bayesian", priorProbability=0.01, likelihood=0.1, posteriorProbability=0.99)
    weigh(think, 0.5)
    reply = analyze(think, "causal", "bayesian")
    first = reply["primaryInsights"][0]
    assert (reply["mergeStrategy"], first["category"], first["thoughtId"]) == (
        "union",
        "flaw",
        "n2",
    )
    assert reply["confidenceScore"] == 0.75


def test_an_intersection_keeps_what_two_modes_agree_on(store, think):
    weigh(think, 0.5)
    reply = analyze(think, "causal", "abductive", "bayesian", mergeStrategy="intersection")
    assert sources(reply) == ["abductive", "bayesian"]
    statistics = reply["statistics"]
    assert (statistics["totalInsightsBefore"], statistics["totalInsightsAfter"]) == (3, 2)
    weigh(other := Thinker(store), 0.02)
    assert sources(analyze(other, "abductive", "bayesian", mergeStrategy="intersection")) == []


def test_each_merge_treats_a_conflict_its_own_way(think):
    weigh(think, 0.02)
    modes = "causal", "bayesian", "abductive"
    led = analyze(think, *modes, mergeStrategy="hierarchical")
    assert (led["conflictsDetected"], led["conflictsResolved"]) == (1, 1)
    assert led["conflicts"][0]["prevails"] == "false"
    assert sources(led) == list(modes)
    assert analyze(think, *modes, mergeStrategy="weighted")["conflictsResolved"] == 0
    paired = analyze(think, *modes, mergeStrategy="dialectical")["primaryInsights"]
    assert [(i["sourceMode"], i["role"]) for i in paired] == [
        ("bayesian", "antithesis"),
        ("abductive", "synthesis"),
        ("causal", "thesis"),
    ]


def test_a_weighted_merge_ranks_by_the_presets_weights(think):
    think("abductive", hypotheses=RIVALS)
    think("inductive", observations=["one", "two"])
    think("systemsthinking", interactions=[{"from": "a", "to": "a", "type": "+"}])
    assert sources(analyze(think)) == ["systemsthinking", "inductive", "abductive"]


@pytest.mark.slow
def test_a_mode_that_runs_out_of_time_is_reported_and_the_others_go_on(connect, think, request):
    think("cryptanalytic", ciphertext="QWERTYUIOPASDFGHJKLZXCVBNM" * 400)
    request.getfixturevalue("endless_solver")
    hurried = Thinker(connect(THOUGHTLOG_SOLVER_SECONDS=0.001), think.session)
    reply = analyze(hurried, "cryptanalytic", "metareasoning")
    assert [error["mode"] for error in reply["errors"]] == ["cryptanalytic"]
    assert (reply["success"], sources(reply)) == (True, ["metareasoning"])


def test_a_shorter_timeout_is_given_to_the_solver(think, monkeypatch):
    from thoughtlog.adapters.workers.pool import Pool

    think("causal", causalLinks=links("ab"))
    limits, run = [], Pool.run
    monkeypatch.setattr(Pool, "run", lambda *job: limits.append(job[2]) or run(*job))
    analyze(think, "causal", "sequential", timeoutPerMode=9_000)
    assert limits == [9]


@pytest.mark.parametrize(
    "given",
    [
        {"customModes": ["causal"]},
        {"customModes": ["causal", "Causal"]},
        {"customModes": ["causal", "psychic"]},
        {"customModes": ["causal"] * 11},
        {"preset": "everything"},
        {"timeoutPerMode": 5},
    ],
)
def test_refusals(store, given):
    assert store.refused(TOOL, thought=COMMON["thought"], **given)["field"] in given
