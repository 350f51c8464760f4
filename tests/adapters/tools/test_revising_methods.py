"""What `revise_step` keeps of a method's step, and what later calls are told of it."""

import pytest

from tests.adapters.tools.clear_thought.examples import EXAMPLES
from tests.adapters.tools.clear_thought.support import recomputed, thought
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.projections.session.fold import SESSION

V1 = {"optionId": "v1", "criterionId": "Safety", "score": 2}
V2 = {"optionId": "v2", "criterionId": "Safety", "score": 5}
LEAK = thought(1, "Leak at 90%.") | {
    "priorProbability": 0.01,
    "likelihood": 0.9,
    "likelihoodGivenNotHypothesis": 0.05,
    "posteriorProbability": 0.9,
}
THOUGHTS = [
    (name, use.example)
    for name in toolbox().members("deepthinking")
    for use in toolbox()[name].uses
]


def decide(store, **more):
    given = {
        "decisionStatement": "Which",
        "options": [{"name": "v1", "pros": ["a", "b"]}, {"name": "v2"}],
        "criteria": [{"name": "Safety", "weight": 3}],
        "criteriaEvaluations": [V1, V2],
    }
    return store.call("decision_framework", **given | more)


def state(store, reply):
    return store.runtime.now().state(SESSION, reply["sessionId"])


def retitle(store, reply):
    old = state(store, reply)[reply["nodeId"]].step
    given = {"sessionId": reply["sessionId"], "nodeId": old.id, "newContent": old.content}
    return store.call("revise_step", **given, newTitle="Mine")


def reword(store, reply, text):
    step = {name: reply[name] for name in ("sessionId", "nodeId")}
    return store.call("revise_step", **step, newContent=text)


def test_a_new_title_keeps_all_that_any_method_found(store):
    examples = [(one.tool, one.calls) for one in EXAMPLES] + [(t, [a]) for t, a in THOUGHTS]
    for tool, calls in examples:
        session = store.call("begin_thinking", problem=tool)["sessionId"]
        *_, made = (store.call(tool, **one | {"sessionId": session}) for one in calls)
        assert not retitle(store, made).get("warnings"), tool
        *_, old, new = (node.step for node in state(store, made).nodes)
        for name in ("tool", "data", "result", "flaws", "confidence", "stage"):
            assert getattr(new, name) == getattr(old, name), (tool, name)
    assert not recomputed(store).mismatches


def test_a_retitled_thought_is_still_flagged_and_built_on_and_is_no_further_thought(store):
    made = store.call("deepthinking_probabilistic", **LEAK)
    retitle(store, retitle(store, made))
    assert "0.1538" in store.call("resume", sessionId=made["sessionId"])["briefing"]
    evidence = {"likelihood": 0.9, "likelihoodGivenNotHypothesis": 0.05, "mode": "bayesian"}
    later = store.call(
        "deepthinking_probabilistic", **thought(2), **evidence, sessionId=made["sessionId"]
    )
    assert later["totalThoughts"] == 2
    assert later["computed"]["posterior"]["probability"] == pytest.approx(0.766, abs=1e-3)


def test_a_retitled_step_goes_on_following_its_numbers(store):
    session = store.call("calculate", lines=["p = 0.01"])["sessionId"]
    given = LEAK | {"sessionId": session, "priorProbability": "=p"}
    made = retitle(store, store.call("deepthinking_probabilistic", **given))
    store.call("calculate", sessionId=session, lines=["p = 1 / 3"])
    last = state(store, made).nodes[-1]
    assert (last.step.revision_of, last.step.flaws, last.stale) == ("n4", (), False)
    store.call("calculate", sessionId=session, lines=["p = 7"])
    retitle(store, {"sessionId": session, "nodeId": last.id})
    [flaw] = state(store, made).nodes[-1].step.flaws
    assert "not recomputed" in flaw.lower()
    assert not recomputed(store).mismatches


def test_a_retitled_step_keeps_its_confidence_and_has_each_slip_once(store):
    session = store.call("begin_thinking", problem="Cost")["sessionId"]
    step = {"type": "evidence", "title": "Sum", "content": "2 + 2 = 5", "parents": ["n1"]}
    made = retitle(store, store.call("add_thought", sessionId=session, **step, confidence=0.4))
    new = state(store, made)["n3"].step
    assert (new.confidence, len(new.flaws)) == (0.4, 1)


def test_an_agent_revises_a_retitled_decision_with_only_what_changed(store):
    retitle(store, decide(store))
    reply = decide(store, revises="n3", criteria=[], criteriaEvaluations=[V1 | {"score": 4}])
    assert [one["score"] for one in reply["ranking"]] == [5, 4]
    recent = reply["sessionContext"]["recentDecisions"]
    assert [one.get("superseded") for one in recent] == [True, None]


def test_a_history_has_the_corrected_text_and_marks_what_a_thought_replaced(store):
    first = store.call("sequential_thinking", **thought(1, "First"))
    reword(store, reword(store, first, "First, again"), "First, revised")
    store.call("sequential_thinking", **thought(2, "Second"))
    reply = store.call("sequential_thinking", **thought(3, "Third", revisesThought=2))
    assert [(one["thought"], one.get("superseded")) for one in reply["thoughtHistory"]] == [
        ("First, revised", None),
        ("Second", True),
        ("Third", None),
    ]
    assert store.call("session_export")["export"][0]["data"]["thought"] == "First, revised"
    assert "First, revised" in store.call("session_export", format="summary")["summary"]


def test_the_details_of_an_item_do_not_read_as_further_items(store):
    made = decide(store, options=[{"name": n, "pros": ["a", "b"]} for n in ("v1", "v2")])
    assert "Options: v1 (pros: a, b); v2 (pros: a, b)" in state(store, made)["n2"].step.content
