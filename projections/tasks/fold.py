"""Folds a project's task events. The queue is updated incrementally, so a claim scans nothing."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from msgspec import structs, to_builtins
from pyrsistent import PMap

from thoughtlog.kernel import Entry, Projection, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.projects.events import ProjectMoved
from thoughtlog.projections.provenance.events import Cited
from thoughtlog.projections.session.state import Slots, merged, unlinked
from thoughtlog.projections.tasks import events
from thoughtlog.projections.tasks.state import SHORT_ID, Board, Closing, Lease, Note, Task, Turn

_MOST_LAPSED = 16
_time = attrgetter("time")


class _Overlay:
    """Changes to a persistent map, kept in a dict until they are all known."""

    def __init__(self, base: PMap[str, Any]) -> None:
        self.base = base
        self.changes: dict[str, Any] = {}

    def get(self, key: str) -> Any:
        return self.changes[key] if key in self.changes else self.base.get(key)

    def link(self, keys: Iterable[str], slot: int) -> None:
        for key in keys:
            self.changes[key] = (slot, self.get(key))

    def freeze(self) -> PMap[str, Any]:
        return merged(self.base, self.changes)


class _Draft:
    """A board being changed. It freezes once, however many events it takes."""

    def __init__(self, base: Board) -> None:
        self.base = base
        self.tasks = base.tasks.evolver()
        self.slots = _Overlay(base.slots)
        self.short_ids = _Overlay(base.short_ids)
        self.followers = _Overlay(base.followers)
        self.children = _Overlay(base.children)
        self.citers = _Overlay(base.citers)
        self.unsound, self.unsound_by_code = base.unsound, base.unsound_by_code
        self.is_widened = base.is_widened
        self.touched: set[int] = set()

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case events.TaskPlanned():
                self._plan(event, entry)
            case events.TaskUpdated() if task := self._task(event.id):
                self._update(task, event, entry)
            case events.TaskClaimed() if task := self._task(event.id):
                self._claim(task, event, entry.time)
            case events.TaskNoted() if task := self._task(event.id):
                self._note(task, event, entry)
            case events.BoardWidened():
                self.is_widened = True
            case Cited():
                self._cite(event, entry)

    def freeze(self) -> Board:
        return Board(
            queue=self._queue(),
            tasks=self.tasks.persistent(),
            slots=self.slots.freeze(),
            short_ids=self.short_ids.freeze(),
            followers=self.followers.freeze(),
            children=self.children.freeze(),
            citers=self.citers.freeze(),
            unsound=self.unsound,
            unsound_by_code=self.unsound_by_code,
            is_widened=self.is_widened,
        )

    def _task(self, task_id: str) -> Task | None:
        slot = self.slots.get(task_id)
        return None if slot is None else self.tasks[slot]

    def _plan(self, event: events.TaskPlanned, entry: Entry) -> None:
        slot = self.slots.changes[event.id] = len(self.tasks)
        created = entry.time if event.created is None else event.created
        task = Task(
            event.id,
            slot,
            **{name: getattr(event, name) for name in events.EDITABLE},
            created=created,
            updated=created if event.updated is None else event.updated,
            position=entry.position,
            agent=event.agent or entry.agent,
            holder=event.holder,
        )
        self.tasks.append(task)
        self.short_ids.link([task.id.lower()[:SHORT_ID]], slot)
        self.followers.link(task.depends_on, slot)
        self.children.link(filter(None, [task.parent]), slot)
        self.citers.link(task.based_on, slot)
        self.touched.add(slot)
        self._touch_followers(task)

    def _update(self, task: Task, event: events.TaskUpdated, entry: Entry) -> None:
        given = {
            name: value for name in events.EDITABLE if (value := getattr(event, name)) is not None
        }
        if event.status not in (None, task.status):
            closes = event.status in ("done", "cancelled") and event.updated is None
            closing = Closing(event.agent or entry.agent, entry.time) if closes else None
            ended: dict[str, Any] = {"lease": None, "holder": None, "lapsed": (), "reason": ""}
            task = structs.replace(task, **ended, closing=closing)
        if (lease := task.lease) and event.renews:
            lease = structs.replace(lease, until=entry.time + lease.length)
        self.children.link(filter(None, [event.parent]), task.slot)
        self.followers.link(event.depends_on or (), task.slot)
        self.citers.link(event.based_on or (), task.slot)
        updated = entry.time if event.updated is None else event.updated
        given |= {"holder": event.holder or task.holder, "editor": entry.agent or task.editor}
        self._put(task, **given, lease=lease, updated=updated)

    def _claim(self, task: Task, event: events.TaskClaimed, time: int) -> None:
        self._put(
            task,
            status="in-progress",
            lease=Lease(event.agent, event.lease, time + event.lease),
            holder=events.Holder(event.agent, event.connection),
            lapsed=(*task.lapsed, task.holder)[-_MOST_LAPSED:] if task.holder else (),
            updated=time,
            editor=event.agent,
        )

    def _note(self, task: Task, event: events.TaskNoted, entry: Entry) -> None:
        time = entry.time if event.time is None else event.time
        note, notes = Note(event.text, event.agent or entry.agent, time), list(task.notes)
        if note not in notes[bisect_left(notes, time, key=_time) :]:
            insort(notes, note, key=_time)
        self._put(task, notes=tuple(notes), reason=event.text if event.is_reason else task.reason)

    def _cite(self, event: Cited, entry: Entry) -> None:
        """What a checkout lays over the stored board comes without a position."""
        if entry.position:
            self.unsound_by_code = self.unsound_by_code.discard(event.ref)
        elif event.ref not in self.unsound:
            self.unsound_by_code = self.unsound_by_code.add(event.ref)
        self.unsound = (self.unsound.discard if event.sound else self.unsound.add)(event.ref)

    def _put(self, task: Task, **fields: Any) -> None:
        changed = self.tasks[task.slot] = structs.replace(task, **fields)
        self.touched.add(task.slot)
        if changed.done != task.done:
            self._touch_followers(task)

    def _touch_followers(self, task: Task) -> None:
        followers: Slots = self.followers.get(task.id)
        self.touched.update(unlinked(followers))

    def _queue(self) -> tuple[Turn, ...]:
        queue = list(self.base.queue)
        for slot in sorted(self.touched):
            if slot < len(self.base.tasks):
                turn = self.base.tasks[slot].turn
                if queue[(index := bisect_left(queue, turn)) : index + 1] == [turn]:
                    del queue[index]
            task = self.tasks[slot]
            needed = map(self._task, task.depends_on)
            if (task.status == "todo" or task.lease) and all(one and one.done for one in needed):
                insort(queue, task.turn)
        return tuple(queue)


def evolve(board: Board, entries: Iterable[Entry]) -> Board:
    draft = _Draft(board)
    for entry in entries:
        if isinstance(entry.event, ProjectMoved):
            draft = _Draft(TASKS.empty)
        else:
            draft.apply(entry)
    return draft.freeze()


def _canonical(board: Board) -> Any:
    return to_builtins([list(board.tasks), board.queue, sorted(board.unsound)])


TASKS: Projection[Board] = Projection(
    "tasks", events.TaskEvent, Board(), evolve, canonical=_canonical
)


def board_at(snapshot: Snapshot, project: str) -> Board:
    """A project's tasks, outside a call."""
    return snapshot.state(TASKS, label_part(project))


def time_of(snapshot: Snapshot, now: int) -> int:
    """The time against which its leases are read: `now`, unless it shows the past."""
    if 0 < snapshot.position < snapshot.head.position:
        return snapshot.timeline.time_at(snapshot.position)
    return now
