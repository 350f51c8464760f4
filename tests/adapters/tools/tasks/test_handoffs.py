import json
import re

import pytest

from testkit.graphs import Graph
from tests.adapters.tools.tasks.boards import Clock, claim, plan, tasks, update


def warnings(store, task_id, **fields):
    return " ".join(
        store.call("update_tasks", updates=[{"id": task_id, **fields}]).get("warnings", [])
    )


def test_a_claim_hands_over_notes_results_and_the_decision(connect):
    ann, bob = connect(THOUGHTLOG_AGENT="ann"), connect(THOUGHTLOG_AGENT="bob")
    graph = Graph(ann)
    decision = graph.ref(graph.add("Use an outbox table", "n1"))
    schema, ship, relay = plan(
        ann,
        {"description": "Schema", "key": "schema"},
        {"description": "Ship", "key": "ship", "dependsOn": ["schema"], "basedOn": [decision]},
        {"description": "Relay", "parent": "ship", "note": "Batches of 100"},
    )
    assert "handover" not in ann.call("next_task")
    assert claim(bob) is None  # the subtask waits for what its parent depends on
    assert '"Relay"' in ann.call("complete_task", id=schema, result="Table zebra")["message"]
    update(bob, relay, note="Mind the quokka")
    claimed = bob.call("next_task")
    notes = [(note["agent"], note["text"]) for note in claimed["task"]["notes"]]
    assert notes == [("ann", "Batches of 100"), ("bob", "Mind the quokka")]
    given = claimed["handover"]
    assert given["parent"] == {"id": ship, "description": "Ship"}
    assert given["results"] == [{"id": schema, "description": "Schema", "result": "Table zebra"}]
    assert [(one["ref"], one["text"]) for one in given["restsOn"]] == [
        (decision, "Use an outbox table")
    ]
    assert claim(ann) is None  # the parent waits for its subtask
    bob.call("complete_task", id=relay, result="Runs")
    assert [one["result"] for one in ann.call("next_task")["handover"]["results"]] == [
        "Table zebra",
        "Runs",
    ]
    for word, task_id in (("zebra", schema), ("quokka", relay)):
        assert task_id in ann.text("recall", query=word)
    update(ann, ship, note="Ask the walrus")
    assert ship in ann.text("recall", query="walrus")


def test_tags_and_assignees_choose_the_task(store):
    first, *_ = plan(
        store,
        {"description": "For Ann", "assignee": "Ann", "key": "a", "priority": "high"},
        {"description": "Her part", "parent": "a", "priority": "high"},
        {"description": "Docs", "tags": ["Docs"], "priority": "low"},
        "Anyone",
    )
    assert [one["description"] for one in tasks(store, assignee="ann")] == ["For Ann", "Her part"]
    assert [one["description"] for one in tasks(store, parent=first[:8])] == ["Her part"]
    assert (claim(store, tag="docs"), claim(store)) == ("Docs", "Anyone")
    assert "is assigned to Ann" in store.call("next_task")["message"]
    assert store.call("next_task", tag="ops")["message"] == 'No task is tagged "ops".'
    assert claim(store, agent="ann") == "Her part"
    assert "assignee" not in update(store, first, assignee="none")["task"]


def test_cancelling_takes_subtasks_along_and_names_the_followers(store):
    old, part, follower = plan(
        store,
        {"description": "Old way", "key": "old"},
        {"description": "Part", "parent": "old"},
        {"description": "Follower", "dependsOn": ["old"]},
    )
    said = warnings(store, old, status="cancelled", note="We buy it instead")
    assert part[:8] in said
    assert follower[:8] in said
    assert [one["status"] for one in tasks(store)] == ["cancelled", "cancelled", "todo"]
    assert "waits on cancelled work" in store.call("next_task")["message"]
    assert "We buy it instead" in store.refused("complete_task", id=old)["message"]
    briefing = store.text("resume")
    assert f"waits on {old[:8]} (cancelled)" in briefing
    assert "Old way" not in briefing
    update(store, follower, dependsOn=[])
    store.call("complete_task", id=store.call("next_task")["task"]["id"])
    assert store.call("next_task")["message"] == "Every task is done or cancelled."


def test_the_reason_for_a_block_lasts_as_long_as_the_block(store):
    [task] = plan(store, "Deploy")
    update(store, task, status="blocked", note="No credentials")
    assert update(store, task, note="Asked ops")["task"]["reason"] == "No credentials"
    assert "blocked: No credentials" in store.text("resume")
    update(store, task, status="todo")
    assert "reason" not in update(store, task, status="blocked")["task"]
    assert len(tasks(store)[0]["notes"]) == 2


@pytest.mark.parametrize(
    ("field", "meant"),
    [
        ("status", {"pending": "todo", "Open": "todo", "completed": "done", "closed": "done"}),
        ("priority", {"urgent": "high", "critical": "high", "normal": "medium", "P0": "high"}),
    ],
)
def test_other_boards_words_are_read_as_meant(store, field, meant):
    ids = plan(store, *({"description": "Work", field: word} for word in meant))
    assert [one[field] for one in tasks(store)] == list(meant.values())
    for word, value in meant.items():
        assert update(store, ids[0], **{field: word})["task"][field] == value
        assert {one[field] for one in tasks(store, **{field: word})} == {value}


@pytest.mark.parametrize("names", [("ann", "bob"), (None, None)])
def test_whoever_lost_a_lease_is_told_and_renews_nothing(connect, monkeypatch, names):
    clock, ann, bob = Clock(monkeypatch), connect(), connect()
    [task] = plan(ann, "Work")
    claim(ann, agent=names[0], leaseSeconds=10)
    clock.advance(11)
    held = bob.call("next_task", agent=names[1], leaseSeconds=60)["task"]
    clock.advance(5)
    for fields in ({}, {"note": "Half done"}, {"status": "in-progress"}):
        said = warnings(ann, task, **fields)
        assert said.startswith(f"Your lease lapsed, and {names[1] or 'tester (another'}")
        assert tasks(ann)[0]["leaseExpires"] == held["leaseExpires"]
    assert warnings(bob, task) == ""
    assert tasks(ann)[0]["leaseExpires"] > held["leaseExpires"]
    assert "ended that claim" in warnings(ann, task, status="todo")


def test_a_change_within_the_lease_of_another_succeeds_and_names_them(connect):
    ann, bob = connect(THOUGHTLOG_AGENT="ann"), connect(THOUGHTLOG_AGENT="bob")
    [task] = plan(ann, "Work")
    claim(ann)
    assert warnings(bob, task, priority="low").startswith("ann holds")
    assert warnings(connect(THOUGHTLOG_AGENT="ann"), task) == ""  # started again
    assert "warnings" not in bob.call("update_tasks", id=task, agent="ann")
    done = bob.call("complete_task", id=task)
    assert (done["task"]["status"], done["warnings"][0][:9]) == ("done", "ann holds")


def test_the_warning_of_a_held_task_gives_the_lease_as_renewed(connect, monkeypatch):
    clock, ann, bob = Clock(monkeypatch), connect(), connect()
    [task] = plan(ann, "Work")
    claim(ann, agent="ann", leaseSeconds=60)
    clock.advance(5)
    said = warnings(bob, task, priority="low")
    assert tasks(ann)[0]["leaseExpires"] == "2031-03-01T00:01:05.000Z"
    assert "until 2031-03-01T00:01:05.000Z" in said
    assert "renewed the lease" in said


def test_two_connections_of_one_client_are_told_apart(connect):
    one, other = connect(), connect()
    first, second = plan(one, "First", "Second")
    held = [update(*pair, status="in-progress")["task"] for pair in ((one, first), (other, second))]
    assert [task["agent"] for task in held] == ["tester", "tester"]
    assert held[0]["connection"] != held[1]["connection"]
    assert all(f"held by tester {task['connection']}" in one.text("resume") for task in held)
    assert held[1]["connection"] in warnings(one, second, priority="low")


def test_a_subtask_cannot_wait_for_its_parent(store):
    [parent] = plan(store, "Parent")
    child = {"description": "Child", "parent": parent, "dependsOn": [parent]}
    assert "waits for its subtasks" in store.refused("plan_tasks", tasks=[child])["message"]
    assert not update(store, parent, parent=parent)["success"]


def test_a_merge_of_projects_and_a_redaction_keep_the_handoff(connect, cli):
    side, store = connect(THOUGHTLOG_PROJECT="side", THOUGHTLOG_AGENT="ann"), connect()
    _, first, second, third = plan(
        side,
        {"description": "Whole", "key": "whole", "assignee": "bob", "note": "Use hunter22"},
        *[{"description": "Part", "parent": "whole"}] * 3,
    )
    side.call("complete_task", id=first, result="Set hunter22")
    update(side, second, status="cancelled", note="No hunter22")
    update(side, third, status="in-progress")
    before = json.dumps(tasks(side))
    store.call("remember", text="The target exists")
    assert cli("projects", "merge", "side", "default").code == 0
    assert json.dumps(tasks(store)) == before
    done = cli("redact", "hunter22", "--yes")
    assert done.code == 0, done.err
    assert re.sub(r"\[redacted-[^]]+]", "hunter22", after := json.dumps(tasks(store))) == before
    assert "hunter22" not in after


@pytest.mark.parametrize("status", ["todo", "in-progress", "blocked"])
def test_a_cancelled_task_is_not_stale_until_it_is_reopened(store, status):
    old = store.call("remember", text="We run Postgres 14")["facts"][0]["id"]
    dropped, done = plan(store, *[{"description": "Upsert", "basedOn": [old]}] * 2)
    update(store, dropped, status="cancelled")
    store.call("complete_task", id=done)
    replaced = store.call("remember", text="We run Postgres 16", replaces=[old])
    assert replaced["affected"]["tasks"] == [done]
    assert [one.get("stale") for one in tasks(store)] == [None, True]
    assert [one["id"] for one in tasks(store, stale=True)] == [done]
    why = store.call("why", taskId=dropped)
    assert (why["stale"], why["status"], why["staleBecause"]) == (
        False,
        "cancelled",
        [f"fact:{old}"],
    )
    assert "is stale" in warnings(store, dropped, status=status)
    assert [one["id"] for one in tasks(store, stale=True)] == [dropped, done]
