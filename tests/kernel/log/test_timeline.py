"""Leases, ages and times after a clock was wrong."""

import pytest

from testkit.connections import environment
from testkit.invoking import invoke
from tests.adapters.audit.stories import begin
from thoughtlog.adapters.cli.doctor.store import check_store
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.timeline import Timeline

MINUTE, DAY = 60_000, 86_400_000
YEAR = 365 * DAY


@pytest.fixture
def set_clock(monkeypatch):
    """To so many milliseconds after the test's start. Gives that time in ISO form."""
    start = clock.now()
    monkeypatch.setattr(clock, "installed", lambda: start)  # however old this checkout is

    def set_to(offset):
        monkeypatch.setattr(clock, "now", lambda: start + offset)
        return clock.iso(start + offset)

    set_to(0)
    return set_to


def remember(store, name):
    store.call(
        "create_entities", entities=[{"name": name, "entityType": "t", "observations": ["x"]}]
    )


def older_than(store, days):
    return store.call("prune_memory", olderThanDays=days)["count"]


def warnings(store):
    found = check_store(store.runtime.settings, "store")
    return " ".join(one.detail for one in found if one.status == "warning")


@pytest.mark.parametrize("error", [YEAR, DAY, -DAY, -YEAR])
def test_all_is_right_again_once_the_clock_is(connect, backend, set_clock, error, tmp_path):
    remember(store := connect(**backend), "Before")
    store.call("plan_tasks", tasks=[{"description": "Held"}])
    store.call("next_task", leaseSeconds=600)
    set_clock(error)
    remember(connect(**backend), "Meanwhile")
    now = set_clock(MINUTE)
    assert store.call("next_task")["task"] is None
    remember(store, "After")
    assert older_than(store, 0.5) == 0
    assert len(store.call("read_graph", at=now)["entities"]) == 3
    assert ("clock jumped ahead" in warnings(store)) == (error > 0)
    set_clock(11 * MINUTE)
    assert store.call("next_task")["task"]
    set_clock(DAY)
    assert older_than(store, 0.5) == 3
    assert invoke(environment(tmp_path, **backend), "verify", "--replay").code == 0


@pytest.mark.parametrize("has_history", [False, True])
def test_a_store_that_is_frozen_ahead_thaws(store, connect, set_clock, monkeypatch, has_history):
    if has_history:
        store.call("list_sessions")
    set_clock(YEAR)
    store.call("list_sessions")
    now = set_clock(MINUTE)
    with monkeypatch.context() as patch:  # as the first release did
        patch.setattr(Timeline, "present", lambda _, head: max(clock.now(), head.time))
        frozen = begin(store)
        store.call("plan_tasks", tasks=[{"description": "Held"}])
        store.call("next_task", leaseSeconds=600)
    assert "the next call sets the store's time back" in warnings(store)
    assert len(connect().call("list_tasks", at=now)["tasks"]) == 1
    later = set_clock(2 * MINUTE)
    fresh = begin(store)
    listed = [(one["id"], one["updatedAt"]) for one in store.call("list_sessions")["sessions"]]
    assert listed == [(fresh, later), (frozen, now)]
    assert store.call("next_task")["task"] is None
    set_clock(11 * MINUTE)
    assert store.call("next_task")["task"]


def test_a_clock_that_falls_back_into_steady_use_is_not_believed(store, set_clock):
    for day in range(10):
        latest = set_clock(day * DAY)
        store.call("list_sessions")
    set_clock(3 * DAY)
    assert "seems to be behind" in warnings(store)
    begin(store)
    assert store.call("list_sessions")["sessions"][0]["updatedAt"] == latest
