"""The six graph tools, and where they must differ from thought-graph-mcp."""

import json
import re
import uuid
from pathlib import Path

import pytest

from testkit.graphs import Graph, chain


def test_a_session_starts_with_its_problem_as_the_root(store):
    problem = "  " + "Which queue should carry order events? " * 3
    answer = store.send("begin_thinking", {"problem": problem})
    session_id = answer.data["sessionId"]
    assert uuid.UUID(session_id).version == 4
    assert f"sessionId: {session_id}" in answer.text
    session = Graph(store, session_id=session_id).session()
    assert (session["problem"], session["title"]) == (problem, problem.strip()[:60].strip())
    (root,) = session["nodes"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", root.pop("createdAt"))
    expected = {"id": "n1", "title": "Problem", "content": problem.strip(), "type": "root"}
    assert root == expected | {"parents": [], "status": "active"}


def test_replies_link_the_files_which_are_named_by_the_title(store):
    answer = store.send("begin_thinking", {"problem": "How heavy?", "title": "Größe & Gewicht"})
    paths = {kind: Path(path) for kind, path in answer.data["artifacts"].items()}
    assert {path.stem for path in paths.values()} == {
        f"gr-e-gewicht-{answer.data['sessionId'][:8]}"
    }
    assert answer.links == [paths["htmlPath"].as_uri()]
    assert all(str(paths[kind]) in answer.text for kind in ("markdownPath", "htmlPath"))
    assert json.loads(paths["jsonPath"].read_text("utf-8"))["title"] == "Größe & Gewicht"


def test_a_confidence_of_zero_is_kept_and_a_branch_is_not_inherited(store):
    graph = Graph(store)
    graph.add("rival", "n1", confidence=0, branch="a")
    graph.add("child", "n2")
    nodes = graph.nodes()
    assert (nodes["n2"]["confidence"], nodes["n2"]["branch"]) == (0, "a")
    assert not {"confidence", "branch"} & set(nodes["n3"])


@pytest.mark.parametrize("parent", ["n9", "n2", "n4me"])
def test_an_unknown_parent_is_named_and_adds_nothing(store, parent):
    graph = Graph(store)
    step = {"title": "t", "content": "c", "type": "evidence", "parents": ["n1", parent]}
    refusal = graph.refused("add_thought", **step)
    assert (refusal["field"], parent in refusal["message"]) == ("parents", True)
    assert list(graph.nodes()) == ["n1"]


def test_repeated_parents_collapse(store):
    graph = Graph(store)
    graph.add("twice", "n1", "n1")
    assert graph.nodes()["n2"]["parents"] == ["n1"]


def test_a_prefix_of_eight_characters_names_a_session(store):
    graph = Graph(store)
    assert store.call("get_session", sessionId=graph.id[:8])["sessionId"] == graph.id
    assert "8 or more" in store.refused("get_session", sessionId=graph.id[:7])["message"]
    assert graph.id in store.text("list_sessions")


def test_an_ambiguous_prefix_lists_its_matches(store, monkeypatch):
    ids = [f"aaaaaaaa-0000-4000-8000-00000000000{digit}" for digit in "12"]
    for session_id in ids:
        monkeypatch.setattr(uuid, "uuid4", lambda made=session_id: uuid.UUID(made))
        Graph(store)
    refusal = store.refused("get_session", sessionId="aaaaaaaa")
    assert refusal["code"] == "ambiguous_session"
    assert all(session_id in refusal["message"] for session_id in ids)


def test_a_revision_takes_the_old_steps_place(store):
    graph = Graph(store)
    graph.add("50/s", "n1", branch="a", confidence=0.6)
    assert graph.revise("n2", " 500/s ")["dependents"] == []
    old, new = (graph.nodes()[one] for one in ("n2", "n3"))
    assert old["status"] == "superseded"
    del new["createdAt"]
    assert new == {
        "id": "n3", "title": "50/s", "content": "500/s", "type": "revision",
        "parents": ["n1"], "status": "active", "revisionOf": "n2", "branch": "a",
    }  # fmt: skip


def test_dependents_come_breadth_first_and_include_those_of_earlier_versions(store):
    graph = chain(store, 3)
    graph.add("sibling of n3", "n2")
    assert graph.revise("n2")["dependents"] == ["n3", "n5", "n4"]
    assert graph.revise("n6")["dependents"] == ["n3", "n5", "n4"]


def test_revising_a_superseded_step_names_its_current_version(store):
    graph = chain(store, 1)
    graph.revise("n2")
    graph.revise("n3")
    refusal = graph.refused("revise_step", nodeId="n2", newContent="again")
    assert (refusal["code"], "n4" in refusal["message"]) == ("superseded", True)


def test_an_outdated_answer_is_warned_of_once(store):
    graph = chain(store, 2)
    graph.call("finalize_thinking", answer="yes")
    assert "outdated" in graph.revise("n2")["warnings"][0]
    assert not graph.revise("n3").get("warnings")
    graph.call("finalize_thinking", answer="no")
    assert "outdated" in graph.revise("n5")["warnings"][0]


@pytest.mark.parametrize("grounds", [[], ["n3"]])
@pytest.mark.parametrize("is_revised", [False, True])
def test_an_answer_on_stale_steps_is_outdated_until_they_are_confirmed(store, grounds, is_revised):
    graph = chain(store, 2)
    graph.revise("n2")
    graph.call("finalize_thinking", answer="yes", basedOn=grounds)
    assert graph.session()["answerOutdated"]
    assert "[outdated]" in store.text("resume")
    assert "(outdated: its grounds are stale)" in store.text("resume", sessionId=graph.id)
    if is_revised:
        graph.revise("n3")
    else:
        graph.call("confirm_step", nodeId="n3", reason="It does not matter")
    assert graph.session().get("answerOutdated", False) == is_revised


def test_an_answer_that_names_only_sound_steps_stands_beside_stale_ones(store):
    graph = chain(store, 2)
    new = graph.revise("n2")["nodeId"]
    graph.call("finalize_thinking", answer="yes", basedOn=[new])
    assert not graph.session().get("answerOutdated")


def test_staleness_is_shown_and_warned_of(store):
    graph = chain(store, 2)
    assert graph.call("finalize_thinking", answer="yes")["warnings"] == []
    assert "outdated" in graph.revise("n2")["warnings"][0]
    assert (graph.stale(), graph.session()["answerOutdated"]) == (["n3"], True)
    built = graph.call("add_thought", title="t", content="c", type="conclusion", parents=["n3"])
    assert built["stale"]
    assert "n3 is stale" in built["warnings"][0]
    finalized = graph.call("finalize_thinking", answer="no")
    assert "n3, n5" in finalized["warnings"][0]
    assert graph.session()["finalAnswer"] == "no"
    assert "stale" in Path(finalized["artifacts"]["markdownPath"]).read_text("utf-8").lower()


def test_revising_a_stale_step_repairs_it(store):
    graph = chain(store, 2)
    graph.revise("n2")
    assert graph.revise("n3")["nodeId"] == "n5"
    assert (graph.nodes()["n5"]["parents"], graph.stale()) == (["n4"], [])


@pytest.mark.parametrize(
    ("kind", "tool"), [("root", "begin_thinking"), ("revision", "revise_step")]
)
def test_roots_and_revisions_have_their_own_tools(store, kind, tool):
    assert tool in Graph(store).refused("add_thought", title="t", content="c", type=kind)["message"]


def test_a_step_without_parents_is_added_with_a_warning(store):
    added = Graph(store).call("add_thought", title="t", content="c", type="evidence")
    assert (added["nodeId"], "no parents" in added["warnings"][0]) == ("n2", True)


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("begin_thinking", {}, "problem"),
        ("add_thought", {"content": "c", "type": "evidence"}, "title"),
        ("add_thought", {"title": "t", "type": "evidence"}, "content"),
        ("revise_step", {"nodeId": "n1"}, "newContent"),
        ("finalize_thinking", {}, "answer"),
    ],
)
def test_blank_text_is_refused_by_name(store, tool, arguments, field):
    refusal = Graph(store).refused(tool, **arguments, **{field: " \n"})
    assert (refusal["code"], refusal["field"]) == ("blank_text", field)


def test_sessions_are_listed_by_their_last_update_within_the_project(store, connect):
    first, second = Graph(store, title="first"), Graph(store, title="second")
    elsewhere = Graph(connect(THOUGHTLOG_PROJECT="other"))
    first.add("later", "n1")
    rows = store.call("list_sessions")["sessions"]
    assert [(row["id"], row["nodeCount"]) for row in rows] == [(first.id, 2), (second.id, 1)]
    assert store.call("list_sessions", limit=1)["total"] == 2
    assert elsewhere.through(store).session()["id"] == elsewhere.id


@pytest.mark.slow
def test_the_latest_of_very_many_sessions_are_those_of_the_full_list(store, connect, monkeypatch):
    from thoughtlog.projections.session import catalogue

    other = connect(THOUGHTLOG_PROJECT="other")
    made = [
        one.call("thinking_start_session", task_description="t")["session_id"]
        for one in [store, other] * 150
    ]
    store.call("delete_session", sessionId=made[-2])
    Graph(store, session_id=made[0]).add("an old one, written again", "n1")
    monkeypatch.setattr(catalogue, "_MANY_SESSIONS", 10)
    now = store.runtime.now()
    for project in ("default", "other", None, "none"):
        everything = catalogue.live_sessions(now, project)
        for count in (1, 20, 140, 500):
            assert catalogue.latest_sessions(now, project, count) == everything[:count]


def test_adding_a_step_writes_no_file_before_its_reply(store):
    begun = store.call("begin_thinking", problem="p")
    page = Path(begun["artifacts"]["htmlPath"])
    before = page.read_bytes()
    graph = Graph(store, session_id=begun["sessionId"])
    with store.runtime.log.exclusive():  # holds back the writer behind the replies
        graph.add("a new thought", "n1")
        assert page.read_bytes() == before
    store.close()
    assert b"a new thought" in page.read_bytes()


def test_get_session_gives_chosen_steps_and_can_leave_results_out(store):
    graph = chain(store, 3)
    graph.call(
        "sequentialthinking", thought="t", thoughtNumber=1, totalThoughts=1, nextThoughtNeeded=False
    )
    whole, brief = (
        graph.session(nodeIds=["n5", "n2"], brief=one)["nodes"] for one in (False, True)
    )
    assert [(node["id"], "data" in node) for node in whole] == [("n5", True), ("n2", False)]
    assert [(node["id"], "data" in node) for node in brief] == [("n5", False), ("n2", False)]
    assert graph.refused("get_session", nodeIds=["n9"])["field"] == "nodeIds"
