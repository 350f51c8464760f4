"""A thought's place in its session: revisions, references and branches."""

import pytest

from tests.adapters.tools.deepthinking.calling import COMMON, Thinker, issues, links
from thoughtlog.adapters.tools.deepthinking.core import context


@pytest.mark.parametrize("reference", ["n2", 1, "1", "thought-1", "Thought 1"])
def test_a_revision_replaces_its_thought_and_what_followed_goes_stale(think, reference):
    think(), think(), think()
    reply = think(isRevision=True, revisesThought=reference, revisionReason="It was wrong")
    assert reply["computed"]["stale"] == ["n3", "n4"]
    nodes = think.nodes()
    assert (nodes["n2"]["status"], nodes["n5"]["revisionOf"]) == ("superseded", "n2")
    assert nodes["n4"]["stale"]


@pytest.mark.parametrize("field", ["revisesThought", "branchFrom", "dependencies"])
def test_a_reference_to_no_thought_is_an_error_but_the_thought_is_kept(think, field):
    think()
    reply = think(**{field: "7"})
    assert f'{field} names "7"' in issues(reply, "error")
    assert reply["totalThoughts"] == 2


def test_filler_and_dependencies_in_words_raise_no_alarm(think):
    think()
    reply = think(revisesThought=0, branchFrom="", isRevision=False, dependencies=["the lease"])
    assert issues(reply) == ""


def test_a_revision_cannot_come_to_rest_on_itself(think):
    think(), think()
    reply = think(revisesThought=1, dependencies=[1, 2])
    assert "rests on the thought it replaces" in issues(reply, "error")
    assert "stale" not in think.nodes()[reply["thoughtId"]]


def test_a_thought_goes_stale_with_a_step_of_another_session(store, think):
    think()
    other = Thinker(store)
    other(dependencies=[f"{think.session}#n2"]), other(basedOn=[f"{think.session}#n2"])
    think(revisesThought="n2")
    assert other.nodes()["n2"]["stale"]
    assert other.nodes()["n3"]["basedOn"] == [f"{think.session}#n2"]


def nodes_seen(reply):
    return reply["computed"]["nodeCount"]


def test_a_branch_builds_on_what_came_before_its_fork_and_on_nothing_else(think):
    think("causal", causalLinks=links("ab"))
    think("causal", causalLinks=links("bc"))
    fork = {"branchFrom": 1, "branchId": "other"}
    assert nodes_seen(think("causal", causalLinks=links("bx"), **fork)) == 3
    assert nodes_seen(think("causal", causalLinks=links("xy"), **fork)) == 4
    assert nodes_seen(think("causal", causalLinks=links("xz"), branchFrom=3, branchId="deep")) == 4
    # c → a closes a loop only on the main line, which has b → c.
    assert think("causal", causalLinks=links("ca"), branchId="other")["validation"]["isValid"]
    assert "cycle" in issues(think("causal", causalLinks=links("ca")), "error")
    nodes = think.nodes()
    assert [nodes[n]["parents"] for n in ("n4", "n5", "n8")] == [["n2"], ["n4"], ["n3"]]
    assert nodes["n4"]["branch"] == "other"


def test_a_branch_without_a_name_is_given_one(think):
    think(), think()
    name = think(branchFrom=1)["branchId"]
    assert think(branchId=name)["computed"]["liveChain"] == [1, 3, 4]


def test_a_revised_structure_takes_the_place_of_the_old_one(think):
    think("causal", causalLinks=links("ab"))
    think("causal", causalLinks=links("bc"))
    assert nodes_seen(think("causal", causalLinks=links("ba"), revisesThought=1)) == 2
    reply = think("causal", causalLinks=links("cd"))
    assert (issues(reply), reply["computed"]["roots"], nodes_seen(reply)) == ("", ["b"], 4)


def test_a_thought_says_when_it_read_only_the_latest_of_many(think, monkeypatch):
    monkeypatch.setattr(context, "MOST_EARLIER", 2)
    for pair in ("ab", "bc", "cd", "de"):
        reply = think("causal", causalLinks=links(pair))
    assert reply["computed"]["roots"] == ["b"]
    assert "last 2 thoughts" in reply["computed"]["assumptions"][0]


def test_any_familys_session_takes_these_thoughts(store):
    session = store.call("sequentialthinking", **COMMON)["sessionId"]
    think = Thinker(store, session, number=1)
    assert think()["computed"]["liveChain"] == [1, 2]
    store.call("sequentialthinking", **COMMON | {"thoughtNumber": 3}, sessionId=session)
    assert think.nodes()["n4"]["parents"] == ["n3"]
    graph = store.call("begin_thinking", problem="Why?")["sessionId"]
    store.call(
        "add_thought", sessionId=graph, type="evidence", title="T", content="C", parents="n1"
    )
    reply = Thinker(store, graph)("metareasoning")
    assert (reply["computed"]["thoughtsReviewed"], reply["totalThoughts"]) == (1, 1)
    assert reply["nodeId"] == reply["thoughtId"] == "n3"


def test_a_later_thought_without_its_session_says_so(store):
    first = store.call("deepthinking_standard", **COMMON)
    second = store.call("deepthinking_standard", **COMMON | {"thoughtNumber": 2})
    assert first["sessionId"] != second["sessionId"]
    assert "new session" in second["warnings"][0]
