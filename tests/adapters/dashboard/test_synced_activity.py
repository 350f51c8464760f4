"""What Recent activity and the Log say of changes that a sync brought."""

from tests.adapters.dashboard.lists import text_of
from tests.adapters.dashboard.test_attention import activity


def test_a_synced_change_to_a_task_has_its_writer_and_its_text(team, connect, dashboard):
    ann, bob, exchange = team
    edited = ann.plan("Decide")
    dropped = ann.plan("Ship it")
    ann.call("update_tasks", id=dropped, status="blocked", note="No key")
    exchange()
    ann.call("update_tasks", id=edited, description="Drop the table")
    bob.call("update_tasks", id=edited, description="Keep the table")
    bob.call("update_tasks", id=dropped, status="cancelled", note="Not needed")
    connect("cyd", **bob.settings).call("next_task")
    exchange()
    assert activity(dashboard)[:3] == [
        "bob cancelled Ship it synced",
        "bob updated Keep the table synced",
        "ann updated Drop the table",
    ]


def test_a_fact_that_a_sync_rewrote_was_not_forgotten(team, dashboard):
    ann, bob, exchange = team
    pinned = ann.remember("We use port 80")
    old = ann.remember("Kim owns it")
    exchange()
    bob.remember(f"fact:{pinned}", pinned=True)
    bob.remember("Lee owns it", replaces=[old])
    exchange()
    *synced, _, _ = activity(dashboard)
    assert all(line.startswith("A sync brought") for line in synced)
    assert "brought the replacement of Kim owns it" in " ".join(synced)
    assert "forgot" not in text_of(dashboard.html("log"))


def test_the_history_that_a_second_version_inherits_is_not_told_again(team, dashboard):
    ann, bob, exchange = team
    session = ann.call("begin_thinking", problem="Host")["sessionId"]
    ann.call("finalize_thinking", sessionId=session, answer="None yet")
    exchange()
    ann.think(session, "Rent")
    bob.think(session, "Buy")
    exchange()
    assert activity(dashboard)[:3] == [
        "bob added the step Buy in Host (other version) synced",
        "A sync split off Host (other version)",
        "ann added the step Rent in Host",
    ]
