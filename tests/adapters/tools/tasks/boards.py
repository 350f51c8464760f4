"""Shorthand for building a board and moving its clock."""

import time

import pytest

from thoughtlog.kernel.log import clock


def plan(store, *tasks):
    """The ids of new tasks. A task is a description or a dict."""
    items = [{"description": task} if isinstance(task, str) else task for task in tasks]
    return [task["id"] for task in store.call("plan_tasks", tasks=items)["tasks"]]


def claim(store, **arguments):
    task = store.call("next_task", **arguments)["task"]
    return task and task["description"]


def claim_and_let_lapse(store, **arguments):
    task = store.call("next_task", leaseSeconds=0.001, **arguments)["task"]
    while clock.iso(clock.now()) < task["leaseExpires"]:
        time.sleep(0.001)


def update(store, task_id, **fields):
    return store.call("update_tasks", updates=[{"id": task_id, **fields}])["updates"][0]


def tasks(store, **filters):
    return [task for page in store.pages("list_tasks", **filters) for task in page["tasks"]]


class Clock:
    def __init__(self, monkeypatch: pytest.MonkeyPatch):
        self.now = clock.parse_time("2031-03-01T00:00:00Z", "now")
        monkeypatch.setattr(clock, "now", lambda: self.now)

    def advance(self, seconds):
        self.now += round(seconds * 1000)
