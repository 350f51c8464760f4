"""Fork, diff, merge and delete."""

from pathlib import Path

import pytest

from testkit.graphs import Graph, chain, remember, stage_call


def ids(steps):
    return [step["id"] for step in steps]


def test_a_fork_starts_from_a_position_or_a_step_and_leaves_its_parent_alone(store):
    parent = chain(store, 3)
    before = parent.session()
    forks = [parent.fork(at=3), parent.fork(at="n3", title="What if")]
    for fork in forks:
        assert list(fork.nodes()) == ["n1", "n2", "n3"]
        assert fork.session()["forkedFrom"] == {"sessionId": parent.id, "at": 3}
        assert fork.revise("n2")["dependents"] == ["n3"]
    assert parent.session() == before
    parent.add("later", "n1")
    assert (len(forks[1].nodes()), forks[1].session()["title"]) == (4, "What if")


def test_a_fork_can_be_forked_from_before_it_was_made(store):
    parent = chain(store, 3)
    assert list(parent.fork().fork(at="n2").nodes()) == ["n1", "n2"]
    assert "began at position 1" in parent.refused("fork_session", at=0)["message"]


def test_a_fork_of_the_past_knows_what_has_changed_elsewhere_since(store):
    source, citing = chain(store, 1), Graph(store)
    citing.add("rests elsewhere", "n1", basedOn=[source.ref("n2")])
    early = citing.fork()
    source.revise("n2")
    assert early.stale() == citing.fork(at="n2").stale() == ["n2"]


def test_a_protocol_run_forks_and_a_stage_taken_twice_is_a_conflict(store):
    parent = Graph(store)
    for stage in ("observe", "analyze", "root"):
        store.call("thinking_execute_stage", **stage_call(parent.id, stage))
    fork = parent.fork(at="n3")
    assert fork.call("thinking_get_status")["next_stage"] == "root"
    for stage in ("root", "act"):
        store.call("thinking_execute_stage", **stage_call(fork.id, stage, "DNS"))
    (conflict,) = parent.merge(fork)["conflicts"]
    parent.merge(fork, keep=[conflict["theirs"]])
    status = parent.call("thinking_get_status")
    assert (status["stages"]["root"]["data"]["core_issue"], status["progress"]) == ("DNS", "4/6")


def test_a_diff_goes_from_the_first_to_the_other(store):
    parent = chain(store, 2)
    fork = parent.fork()
    parent.add("only at home", "n1")
    fork.add("only in the fork", "n1")
    fork.revise("n2", "changed")
    fork.call("finalize_thinking", answer="yes")
    found = parent.call("diff_sessions", otherId=fork.id)
    assert [one["content"] for one in found["added"]] == ["only in the fork"]
    assert [one["content"] for one in found["removed"]] == ["only at home"]
    assert found["revised"] == [
        {"id": "n2", "otherId": "n5", "title": "step 2", "before": "step 2", "after": "changed"}
    ]
    assert found["turnedStale"] == ["n3"]
    assert found["answers"] == {"same": False, "before": None, "after": "yes"}
    back = fork.call("diff_sessions", otherId=parent.id)
    assert (back["added"], back["removed"]) == (found["removed"], found["added"])
    assert (back["cleared"], ids(back["revised"])) == (["n3"], ["n5"])


def test_a_session_is_compared_with_its_past_and_with_a_stranger(store):
    graph = chain(store, 3)
    assert ids(graph.call("diff_sessions", at=2)["added"]) == ["n3", "n4"]
    assert ids(graph.call("diff_sessions", otherAt="n3")["removed"]) == ["n4"]
    found = graph.call("diff_sessions", otherId=chain(store, 1).id)
    assert (ids(found["removed"]), found["added"]) == (["n3", "n4"], [])


def test_a_merge_renames_steps_and_keeps_their_edges_and_writers(store, connect):
    home = chain(store, 1)
    fork = home.fork().through(connect("explorer"))
    home.add("at home", "n1")
    fork.add("first", "n2")
    fork.add("second", "n3", basedOn=[home.ref("n3")])
    merged = home.merge(fork)
    assert (merged["renamed"], merged["conflicts"]) == ({"n3": "n4", "n4": "n5"}, [])
    assert (home.nodes()["n5"]["parents"], home.nodes()["n5"]["basedOn"]) == (["n4"], ["n3"])
    assert home.call("why", nodeId="n5")["support"][0]["agent"] == "explorer"
    assert home.merge(fork)["added"] == []
    fork.add("third", "n4")
    assert home.merge(fork)["renamed"] == {"n5": "n6"}
    assert fork.merge(home)["added"] == ["n6"]
    assert not any(home.call("diff_sessions", otherId=fork.id)[key] for key in ("added", "removed"))


def test_a_merge_brings_revisions_and_confirmations(store):
    home = chain(store, 2)
    fork = home.fork()
    home.add("unknown to the fork", "n2")
    remember(store, "Orders", "a fact", home.ref("n2"))
    fork.revise("n2")
    fork.confirm("n3")
    fork.call("finalize_thinking", answer="Use Kafka")
    merged = home.merge(fork)
    assert (merged["superseded"], merged["confirmed"]) == (["n2"], ["n3"])
    assert (merged["turnedStale"], home.stale()) == (["n4"], ["n4"])
    assert (merged["affected"]["facts"], "Use Kafka" in merged["warnings"][0]) == (["Orders"], True)


@pytest.mark.parametrize(("kept", "dropped", "stale"), [("n3", "n5", "n6"), ("n5", "n3", "n4")])
def test_a_conflict_stays_open_until_one_side_is_kept(store, kept, dropped, stale):
    home = chain(store, 1)
    fork = home.fork()
    for graph, text in ((home, "ours"), (fork, "theirs")):
        graph.add(f"built on {text}", graph.revise("n2", text)["nodeId"])
    conflict = {
        "nodeId": "n2",
        "ours": "n3",
        "theirs": "n5",
        "ourText": "ours",
        "theirText": "theirs",
    }
    assert home.merge(fork)["conflicts"] == home.merge(fork)["conflicts"] == [conflict]
    assert home.session()["conflicts"] == [{"step": "n2", "ours": "n3", "theirs": "n5"}]
    assert "n3 or n5" in home.call("finalize_thinking", answer="a")["warnings"][0]
    assert "n3 or n5" in home.call("resume")["briefing"]
    assert home.refused("merge_sessions", fromId=fork.id, keep=["n4"])["field"] == "keep"
    assert home.merge(fork, keep=[kept])["conflicts"] == []
    assert (home.nodes()[dropped]["status"], home.stale()) == ("superseded", [stale])
    assert home.confirm(stale)["restsOn"] == [kept]


def test_the_same_revision_on_both_sides_is_no_conflict(store):
    home = chain(store, 1)
    fork = home.fork()
    home.revise("n2", "same")
    fork.add("built on it", fork.revise("n2", "same")["nodeId"])
    assert (home.merge(fork)["conflicts"], home.nodes()["n4"]["parents"]) == ([], ["n3"])


def test_revisions_that_would_form_a_loop_together_are_a_conflict(store):
    home = Graph(store)
    first, second = home.add("a", "n1"), home.add("b", "n1")
    fork = home.fork()
    home.revise(first, basedOn=[second])
    fork.revise(second, basedOn=[first])
    (conflict,) = home.merge(fork)["conflicts"]
    assert (
        home.refused("merge_sessions", fromId=fork.id, keep=conflict["theirs"])["code"] == "cycle"
    )


def test_strangers_are_not_merged(store):
    assert Graph(store).refused("merge_sessions", fromId=Graph(store).id)["field"] == "fromId"


def test_a_deleted_session_leaves_its_forks_and_its_past_readable(store):
    parent = chain(store, 2)
    fork, before = parent.fork(), parent.call("get_session")
    at = parent.call("delete_session")["readableAt"]
    assert ids(store.call("list_sessions")["sessions"]) == [fork.id]
    assert parent.refused("get_session")["code"] == "deleted_session"
    assert parent.session(at=at) == before["session"]
    assert fork.nodes() == parent.fork(at=at).nodes() == parent.nodes(at=at)
    assert parent.call("history")["calls"][0]["tool"] == "begin_thinking"
    store.close()
    assert not Path(before["artifacts"]["jsonPath"]).exists()


def test_a_diff_shows_the_changed_part_of_a_long_text_and_of_a_tools_inputs(store):
    graph = Graph(store)
    graph.add("start " * 50 + "OLD" + " end" * 50, "n1")
    mode = {"failure_mode": "Lost", "severity": 8, "occurrence": 2, "detection": 3}
    graph.call("fmea", scope="Limiter", failure_modes=[mode])
    fork = graph.fork()
    fork.revise("n2", "start " * 50 + "NEW" + " end" * 50)
    fork.call("fmea", scope="Limiter", failure_modes=[mode | {"severity": 6}], revises="n3")
    text = store.text("diff_sessions", sessionId=graph.id, otherId=fork.id)
    assert f"now: …{'start ' * 10}NEW{' end' * 15}…" in text
    assert "severity: 8 to 6" in text


@pytest.mark.parametrize("names_the_fork", [False, True])
def test_a_conflict_is_settled_after_its_fork_is_deleted(store, names_the_fork):
    home = chain(store, 2)
    fork = home.fork()
    home.revise("n2", "ours"), fork.revise("n2", "theirs")
    [conflict] = home.merge(fork)["conflicts"]
    resting = home.add("on ours", conflict["ours"])
    fork.call("delete_session")
    given = {"fromId": fork.id} if names_the_fork else {}
    assert home.refused("merge_sessions", **given)["field"] == "fromId"
    settled = home.call("merge_sessions", keep=[conflict["theirs"]], **given)
    assert (settled["superseded"], settled["turnedStale"]) == ([conflict["ours"]], [resting])
    assert (settled["conflicts"], settled["added"]) == ([], [])
    assert ("is deleted" in str(settled.get("warnings"))) == names_the_fork
