"""The state of a project's tasks, and the queries on it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from pyrsistent import PMap, PSet, PVector, pmap, pset, pvector

from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.session.state import Slots, unlinked
from thoughtlog.projections.tasks.events import Holder

Status = Literal["todo", "in-progress", "blocked", "done", "cancelled"]
Priority = Literal["low", "medium", "high"]
Turn = tuple[int, int, int]

# The words of other boards, in lower case and without separators.
STATUS_SYNONYMS = {
    **dict.fromkeys(("pending", "open", "new", "notstarted"), "todo"),
    **dict.fromkeys(("doing", "started", "active"), "in-progress"),
    **dict.fromkeys(("completed", "complete", "closed", "finished"), "done"),
    **dict.fromkeys(("canceled", "wontfix", "abandoned"), "cancelled"),
}
PRIORITY_SYNONYMS = {
    **dict.fromkeys(("urgent", "critical", "highest", "p0", "p1"), "high"),
    **dict.fromkeys(("normal", "p2"), "medium"),
    **dict.fromkeys(("lowest", "minor", "p3", "p4"), "low"),
}

SHORT_ID = 8
_RANDOM_START = re.compile(r"[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-")
_URGENCY = {"high": 0, "low": 2}


def short_id(task_id: str) -> str:
    """Imported ids often share their start, and are shown whole."""
    return task_id[:SHORT_ID] if _RANDOM_START.match(task_id) else one_line(task_id)


class Lease(Struct, frozen=True, gc=False):
    agent: str
    length: int
    until: int


class Note(Struct, frozen=True, gc=False):
    text: str
    agent: str
    time: int


class Closing(Struct, frozen=True, gc=False):
    agent: str
    time: int


class Task(Struct, frozen=True, gc=False):
    id: str
    slot: int
    """Its index in `Board.tasks`."""
    description: str
    status: str
    priority: str
    due: str
    tags: tuple[str, ...]
    depends_on: tuple[str, ...]
    based_on: tuple[str, ...]
    """Full references to its grounds."""
    created: int
    updated: int
    position: int
    """Of the record that planned it."""
    agent: str
    """Who planned it."""
    lease: Lease | None = None
    """Only while it is in progress, and only if `next_task` handed it out."""
    holder: Holder | None = None
    """Only while it is in progress, with a lease or without."""
    lapsed: tuple[Holder, ...] = ()
    """The earlier holders from whom it was taken over."""
    assignee: str = ""
    parent: str = ""
    result: str = ""
    notes: tuple[Note, ...] = ()
    """Oldest first."""
    reason: str = ""
    """The note with which it was blocked or cancelled."""
    closing: Closing | None = None
    """Who finished or cancelled it. Unknown if it was imported, merged or synced that way."""
    editor: str = ""
    """Who last updated or claimed it in this store."""

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def done(self) -> bool:
        return self.status == "done"

    @property
    def cancelled(self) -> bool:
        return self.status == "cancelled"

    @property
    def closed(self) -> bool:
        return self.done or self.cancelled

    def has_lapsed(self, now: int) -> bool:
        return self.lease is not None and self.lease.until <= now

    def has_tag(self, tag: str | None) -> bool:
        return tag is None or tag.casefold() in map(str.casefold, self.tags)

    @property
    def turn(self) -> Turn:
        """Sorts the highest priority first, and within it the oldest."""
        return _URGENCY.get(self.priority, 1), self.created, self.slot


class Board(Struct, frozen=True):
    tasks: PVector[Task] = pvector()
    slots: PMap[str, int] = pmap()
    short_ids: PMap[str, Slots] = pmap()
    """In lower case."""
    queue: tuple[Turn, ...] = ()
    """Sorted: the tasks that are to do, or leased, and whose dependencies are all done."""
    followers: PMap[str, Slots] = pmap()
    """By id, the tasks that depend on it or once did."""
    children: PMap[str, Slots] = pmap()
    """By id, the tasks that are its subtasks or once were."""
    citers: PMap[str, Slots] = pmap()
    """By reference, the tasks that rest on that ground or once did."""
    unsound: PSet[str] = pset()
    unsound_by_code: PSet[str] = pset()
    """Those of them that would hold, but for code that has changed in this checkout."""
    is_widened: bool = False

    def task(self, task_id: str) -> Task | None:
        slot = self.slots.get(task_id)
        return None if slot is None else self.tasks[slot]

    def __getitem__(self, task_id: str) -> Task:
        return self.tasks[self.slots[task_id]]

    def starting_with(self, prefix: str) -> list[Task]:
        """`prefix` is in lower case."""
        is_short = len(prefix) < SHORT_ID
        near = self.tasks if is_short else self._linked(self.short_ids.get(prefix[:SHORT_ID]))
        return [task for task in near if task.id.lower().startswith(prefix)]

    def matching(
        self,
        status: str | None = None,
        priority: str | None = None,
        tag: str | None = None,
        *,
        assignee: str | None = None,
        parent: str | None = None,
        stale: bool = False,
        ready_at: int | None = None,
    ) -> list[Task]:
        """Oldest first; with `ready_at`, those that can be claimed then, the next one first."""
        if ready_at is None:  # not slot order, since an import may bring older tasks
            tasks = sorted(self.tasks, key=lambda task: task.created)
        else:
            tasks = list(self.ready(ready_at))
        return [
            task
            for task in tasks
            if status in (None, task.status)
            and priority in (None, task.priority)
            and task.has_tag(tag)
            and (assignee is None or assignee.casefold() == self.assignee_of(task).casefold())
            and parent in (None, task.parent)
            and (not stale or self.is_stale(task))
        ]

    def ready(self, now: int) -> Iterator[Task]:
        """The tasks that can be claimed, in the order in which they will be."""
        # A lookup in a persistent map is slow enough to show among thousands of tasks.
        is_flat = not self.children
        for _, _, slot in self.queue:
            task = self.tasks[slot]
            is_free = task.lease is None or task.lease.until <= now
            if is_free and (is_flat or not any(self._held_up_by_family(task))):
                yield task

    def next_lapse(self, now: int) -> int | None:
        """When the next lease ends."""
        leases = (self.tasks[slot].lease for _, _, slot in self.queue)
        return min((one.until for one in leases if one and one.until > now), default=None)

    def waiting_on(self, task: Task) -> list[Task]:
        """Its dependencies that are not done, and what holds it up as a parent or a subtask."""
        family = sorted(self._held_up_by_family(task), key=lambda one: one.slot)
        return list({one.id: one for one in (*self.not_done(task.depends_on), *family)}.values())

    def not_done(self, ids: Iterable[str]) -> list[Task]:
        return [task for task in map(self.task, ids) if task and not task.done]

    def subtasks(self, task: Task) -> list[Task]:
        return [one for one in self._linked(self.children.get(task.id)) if one.parent == task.id]

    def family(self, task: Task) -> list[Task]:
        """`task` and all tasks under it, each parent before its subtasks."""
        found = [task]
        for one in found:
            found += [subtask for subtask in self.subtasks(one) if subtask.id != task.id]
        return found

    def ancestors(self, task: Task) -> Iterator[Task]:
        """Its parent first. Boards that were edited apart and then joined may hold a loop."""
        seen = {task.id}
        while task.parent and task.parent not in seen and (parent := self.task(task.parent)):
            seen.add(parent.id)
            yield (task := parent)

    def assignee_of(self, task: Task) -> str:
        """Its own, or else that of the nearest task above it."""
        return task.assignee or next((t.assignee for t in self.ancestors(task) if t.assignee), "")

    def holder_names(self) -> dict[str, str]:
        """By task id. A name that several connections use is followed by the connection."""
        held = {task.id: task.holder for task in self.tasks if task.holder}
        users = Counter(holder.agent for holder in set(held.values()))
        return {
            task_id: f"{one.agent} {one.connection}".strip() if users[one.agent] > 1 else one.agent
            for task_id, one in held.items()
        }

    def following(self, task: Task) -> list[Task]:
        """The tasks that depend directly on `task`."""
        found = self._linked(self.followers.get(task.id))
        return [follower for follower in found if task.id in follower.depends_on]

    def resting_on(self, ref: str) -> list[Task]:
        return [task for task in self._linked(self.citers.get(ref)) if ref in task.based_on]

    def stale_because(self, task: Task) -> list[str]:
        """Its grounds that have changed or are stale. Nobody has to re-check a cancelled task."""
        return [] if task.cancelled else [ref for ref in task.based_on if ref in self.unsound]

    def is_stale(self, task: Task) -> bool:
        return bool(self.stale_because(task))

    def worth_a_warning(self, task: Task) -> list[str]:
        """As `stale_because`, but not the code under a done task: changing that was the task."""
        excused = self.unsound_by_code if task.done else ()
        return [ref for ref in self.stale_because(task) if ref not in excused]

    def stale(self) -> list[Task]:
        slots = {task.slot for ref in self.unsound for task in self.resting_on(ref)}
        return list(filter(self.is_stale, (self.tasks[slot] for slot in sorted(slots))))

    def _held_up_by_family(self, task: Task) -> Iterator[Task]:
        for slot in unlinked(self.children.get(task.id)):
            if (subtask := self.tasks[slot]).parent == task.id and not subtask.closed:
                yield subtask
        for above in self.ancestors(task):
            if above.status in ("blocked", "cancelled"):
                yield above
            elif not above.done:
                yield from self.not_done(above.depends_on)

    def _linked(self, slots: Slots) -> list[Task]:
        return [self.tasks[slot] for slot in sorted(set(unlinked(slots)))]
