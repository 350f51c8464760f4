"""A write that takes long to decide keeps no reader waiting, and is stored as it was decided."""

from itertools import count

import pytest

from testkit.graphs import Graph, plan
from thoughtlog.kernel.dispatch import dispatcher, long_writes
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.port import records, require_linked


@pytest.fixture
def overtake(store, monkeypatch):
    """Runs `rival` after each decision of `store`. Lists whether each was made under the lock."""

    def arrange(rival):
        locked, own, ticks = [], store.runtime.dispatcher, count(clock.now())
        decide = own._decide

        def watched(*given):
            decision = decide(*given)
            locked.append(bool(store.runtime.log._shared.lock.depth))
            if not locked[-1]:
                rival(len(locked))
            return decision

        monkeypatch.setattr(own, "_decide", watched)
        monkeypatch.setattr(long_writes, "LONG_SECONDS", -1)
        monkeypatch.setattr(clock, "now", lambda: next(ticks))
        return locked

    return arrange


def test_reads_never_make_it_be_decided_under_the_lock(store, connect, overtake, monkeypatch):
    other = connect("other")
    locked = overtake(lambda attempt: other.call("list_tasks"))
    reply = store.call("remember", text="The queue is Kafka.", idempotencyKey="k")
    monkeypatch.undo()
    assert locked == [False, False]
    assert "asOf" not in reply

    log = store.runtime.log
    stored = list(records(log, 0, reply["position"]))
    assert [one.body.tool for one in stored] == [*["list_tasks"] * 2, *["(filler)"] * 3, "remember"]
    times = [one.header.time for one in stored]
    assert times == sorted(times)
    for one in stored:
        require_linked(log, one.header.position)
    # The writer shows what it decided, and the other what it folds from the log.
    ours, theirs = (one.call("memory_query") | {"position": 0} for one in (store, other))
    assert ours == theirs
    assert reply["facts"][0]["id"] in str(theirs)
    assert other.call("remember", text="The queue is Kafka.", idempotencyKey="k") == reply
    assert "(filler)" not in {one["tool"] for one in other.call("history")["calls"]}


def test_it_keeps_its_position_in_a_checkout_with_broken_code(
    store, connect, overtake, monkeypatch, tmp_path
):
    (code := tmp_path / "db.py").write_text("def open_pool(retry_limit): ...\n")
    store.runtime.settings.environ["THOUGHTLOG_WORKSPACE"] = str(tmp_path)
    store.call("remember", text="`open_pool` in db.py takes `retry_limit`")
    code.write_text("def open_pool(): ...\n")
    assert store.call("memory_query", stale=True)["count"] == 1
    other = connect("other")
    overtake(lambda attempt: other.call("list_tasks"))
    [fact] = store.call("remember", text="The queue is Kafka.")["facts"]
    monkeypatch.undo()
    for one in (store, other):
        assert fact["id"] in one.text("memory_query")


def test_it_leaves_more_room_after_more_reads(store, connect, overtake):
    other = connect("other")
    locked = overtake(
        lambda attempt: [other.call("list_tasks") for _ in range(min(attempt, 2) ** 3)]
    )
    plan(store, "Size the queue")
    assert locked == [False] * 3


def test_it_sees_every_write_that_came_first(store, connect, overtake):
    graph, added = Graph(store), []
    rival = graph.through(connect("other"))
    locked = overtake(lambda attempt: added.append(rival.add("meanwhile", "n1")))
    assert graph.revise("n1")["dependents"] == added
    assert locked == [False] * dispatcher._ATTEMPTS_OUTSIDE_LOCK + [True]


def test_one_that_turns_out_quick_leaves_no_filler(store, connect, overtake, monkeypatch):
    other = connect("other")

    def rival(attempt):
        other.call("list_tasks")
        monkeypatch.setattr(long_writes, "LONG_SECONDS", -1 if attempt == 1 else 60)

    overtake(rival)
    assert store.call("remember", text="The queue is Kafka.")["position"] == 3


def test_a_retry_that_overtakes_its_first_call_is_stored_once(store, connect, overtake):
    other, replies = connect("other"), []
    given = {"tasks": [{"description": "Once"}], "idempotencyKey": "k"}
    overtake(lambda attempt: replies.append(other.call("plan_tasks", **given)))
    assert store.call("plan_tasks", **given) == replies[0]
    assert len(other.call("list_tasks")["tasks"]) == 1
