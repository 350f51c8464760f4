"""The board against a model that works everything out anew from plain dicts."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from testkit.connections import Local, environment
from tests.adapters.tools.tasks.boards import Clock, tasks

PRIORITIES = ["high", "medium", "low"]
STATUSES = st.sampled_from(["todo", "todo", "todo", "in-progress", "blocked", "done", "cancelled"])
CLOSED = ("done", "cancelled")
AGENTS = ["ann", "bob"]
PICK = st.integers(0, 30)
SOME = st.lists(PICK, max_size=2)
DRAFT = st.tuples(STATUSES, st.sampled_from(PRIORITIES), SOME, st.none() | PICK)


class Board(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.patch = TemporaryDirectory(), pytest.MonkeyPatch()
        self.clock = Clock(self.patch)
        self.stores = [self.connect(), self.connect()]
        self.model, self.leases, self.past = {}, {}, []
        self.notes = defaultdict(list)

    def connect(self):
        return Local(environment(Path(self.folder.name)), check_schemas=False)

    def teardown(self):
        for store in self.stores:
            store.close()
        self.patch.undo()
        self.folder.cleanup()

    @property
    def store(self):
        """The two take turns, so each has to catch up on the other."""
        self.stores.reverse()
        return self.stores[0]

    def pick(self, number):
        return list(self.model)[number % len(self.model)]

    def ready(self):
        free = [
            key
            for key, task in self.model.items()
            if task["status"] == "todo" or self.leases.get(key, [float("inf")])[0] <= self.clock.now
            if not self.waits(key)
        ]
        return sorted(free, key=lambda key: PRIORITIES.index(self.model[key]["priority"]))

    def waits(self, key):
        higher = [self.model[one] for one in above(self.model, key)]
        own = [self.model[key], *(task for task in higher if task["status"] != "done")]
        return (
            any(self.model[one]["status"] != "done" for task in own for one in task["dependsOn"])
            or any(task["status"] in ("blocked", "cancelled") for task in higher)
            or any(t["parent"] == key and t["status"] not in CLOSED for t in self.model.values())
        )

    def assignee(self, key):
        named = (self.model[one]["assignee"] for one in (key, *above(self.model, key)))
        return next(filter(None, named), None)

    def change(self, key, **fields):
        self.model[key] = self.model[key] | fields
        if (lease := self.leases.pop(key, None)) and self.model[key]["status"] == "in-progress":
            self.leases[key] = (self.clock.now + lease[1], lease[1])

    @initialize()
    def begin(self):
        self.plan([("todo", "medium", [], None)] * 3)

    @rule(drafts=st.lists(DRAFT, min_size=1, max_size=3))
    def plan(self, drafts):
        keys = [f"key{number}" for number in range(len(drafts))]
        known = [*self.model, *keys]
        needs = [
            list(dict.fromkeys(known[n % len(known)] for n in some)) for _, _, some, _ in drafts
        ]
        items = [
            {"description": "Work", "key": key, "status": status, "priority": to, "dependsOn": on}
            | {"parent": None if parent is None else known[parent % len(known)]}
            for key, (status, to, _, parent), on in zip(keys, drafts, needs, strict=True)
        ]
        if has_loop(self.model | dict(zip(keys, items, strict=True))):
            assert self.store.refused("plan_tasks", tasks=items)["code"] == "cycle"
            return
        ids = {one["key"]: one["id"] for one in self.store.call("plan_tasks", tasks=items)["tasks"]}
        for item in items:
            needed = [ids.get(one, one) for one in item["dependsOn"]]
            self.model[ids[item["key"]]] = essentials(item) | {
                "dependsOn": needed,
                "parent": ids.get(item["parent"], item["parent"]),
                "assignee": None,
            }

    @rule(seconds=st.sampled_from([10, 60]), times=st.integers(1, 3), agent=st.sampled_from(AGENTS))
    def claim(self, seconds, times, agent):
        for _ in range(times):
            expected = [key for key in self.ready() if self.assignee(key) in (None, agent)][:1]
            task = self.store.call("next_task", leaseSeconds=seconds, agent=agent)["task"]
            assert ([task["id"]] if task else []) == expected
            if task:
                self.leases[task["id"]] = (0, seconds * 1000)
                self.change(task["id"], status="in-progress")

    @rule(number=PICK)
    def complete(self, number):
        key = self.pick(number)
        if self.model[key]["status"] == "cancelled":
            assert self.store.refused("complete_task", id=key)["code"] == "task_cancelled"
        else:
            self.store.call("complete_task", id=key, result=f"Result {number}")
            self.change(key, status="done", result=f"Result {number}")

    @rule(
        number=PICK,
        fields=st.fixed_dictionaries(
            {},
            optional={
                "status": STATUSES,
                "priority": st.sampled_from(PRIORITIES),
                "on": SOME,
                "under": PICK,
                "assignee": st.sampled_from(AGENTS),
                "note": st.just("Note"),
            },
        ),
    )
    def update(self, number, fields):
        key, fields = self.pick(number), dict(fields)
        if "on" in fields:
            fields["dependsOn"] = list(dict.fromkeys(map(self.pick, fields.pop("on"))))
        if "under" in fields:
            fields["parent"] = self.pick(fields.pop("under"))
        note = fields.pop("note", None) and f"Note {len(self.past)}"
        after = self.model | {key: self.model[key] | fields}
        is_sound = not has_loop(after)
        # A third party renews any lease, whoever has lost it before.
        changes = [{"id": key, "note": note, **fields}]
        assert self.store.call("update_tasks", updates=changes, agent="cy")["success"] == is_sound
        if not is_sound:
            return
        if fields.get("status", "done") != "done" and (result := self.model[key].get("result")):
            fields["result"] = None
            self.notes[key].append(f"No longer done. Its result was: {result}")
        self.change(key, **fields)
        self.notes[key] += [note] if note else []
        for other, task in list(self.model.items()) if fields.get("status") == "cancelled" else []:
            if key in above(self.model, other) and task["status"] not in CLOSED:
                self.change(other, status="cancelled")

    @rule(seconds=st.sampled_from([5, 10, 60]))
    def wait(self, seconds):
        self.clock.advance(seconds)

    @rule(number=PICK)
    def restart_and_look_back(self, number):
        self.stores.pop().close()
        self.stores.append(self.connect())
        position, then = self.past[number % len(self.past)]
        assert {one["id"]: essentials(one) for one in tasks(self.store, at=position)} == then

    @invariant()
    def agrees(self):
        listed = self.store.call("list_tasks")
        assert [(one["id"], essentials(one)) for one in listed["tasks"]] == [*self.shown().items()]
        for one in listed["tasks"]:
            assert one.get("assignee") == self.assignee(one["id"])
            assert [note["text"] for note in one.get("notes", [])] == self.notes[one["id"]]
        assert {one["id"] for one in listed["tasks"] if "leaseExpires" in one} == set(self.leases)
        assert [one["id"] for one in tasks(self.store, ready=True)] == self.ready()
        self.past.append((listed["position"], self.shown()))

    def shown(self):
        return {key: essentials(task) for key, task in self.model.items()}


def essentials(task):
    return {
        name: task.get(name) for name in ("status", "priority", "dependsOn", "parent", "result")
    }


def above(model, key):
    return [parent, *above(model, parent)] if (parent := model[key]["parent"]) else []


def has_loop(model):
    """Each task waits for its subtasks, and for what it and the tasks above it depend on."""
    parents = nx.DiGraph((task["parent"], key) for key, task in model.items() if task["parent"])
    if not nx.is_directed_acyclic_graph(parents):
        return True
    parents.add_edges_from(
        (key, needed)
        for key in model
        for one in (key, *above(model, key))
        for needed in model[one]["dependsOn"]
    )
    return not nx.is_directed_acyclic_graph(parents)


TestBoard = Board.TestCase
TestBoard.settings = settings(max_examples=8, stateful_step_count=30)
