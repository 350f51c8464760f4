"""The events that take the place of a lost call's, so that the calls after it keep their sense.

They invent no content. Each only gives back something that later events name: a step's id, an
entity or a task. Every release knows their types.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from msgspec import msgpack

from thoughtlog.kernel import Entry, Event
from thoughtlog.kernel.log.references import is_outside
from thoughtlog.projections.memory import events as memory
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.session import events as session
from thoughtlog.projections.session.fold import Note
from thoughtlog.projections.session.state import Session, usual_slot
from thoughtlog.projections.tasks.events import TaskPlanned

LOST = "[lost]"


class Later(NamedTuple):
    """A surviving record of the stream."""

    note: bytes
    entries: list[Entry]


@dataclass
class Gap:
    """One lost record, as one stream sees it."""

    position: int
    time: int
    key: str
    labels: dict[str, bytes]
    note: bytes | None
    state: Any
    """Before the record."""
    later: Callable[[], Iterator[Later]]
    """Up to the stream's next lost record."""
    history: Callable[[str], Iterator[tuple[int, bytes]]]
    """The positions and notes of another stream before the record, latest first."""

    def later_events(self) -> Iterator[Any]:
        return (entry.event for one in self.later() for entry in one.entries)

    def explanation(self, what: str) -> str:
        return (
            f"The call that {what}, at position {self.position}, was lost to damage in the store."
        )


def stand_ins(view: str, gap: Gap) -> list[Event]:
    make = {"session": _for_session, "memory": _for_memory, "tasks": _for_tasks}.get(view)
    return make(gap) if make else []


def session_note(gap: Gap) -> Note | None:
    """The session's index note after the lost call. If it is lost too, the next gives the size."""
    if gap.note:
        return msgpack.decode(gap.note, type=Note)
    if (after := next(gap.later(), None)) is None:
        return None
    note = msgpack.decode(after.note, type=Note)
    size = note.size - sum(len(_steps(entry.event)) for entry in after.entries)
    if note.opened_at > gap.position or (gap.state.id and size <= len(gap.state.nodes)):
        return None
    return Note(note.project, note.opened_at, gap.time, size, False)


def _for_session(gap: Gap) -> list[Event]:
    if (note := session_note(gap)) is None:
        return []
    state: Session = gap.state
    events: list[Event] = []
    if not state.id:
        if fork := _fork(gap, note):
            return [fork]
        events.append(session.SessionOpened(LOST, gap.explanation("opened this session"), gap.key))
    text = gap.explanation("wrote this step") + " What it rested on or revised is not known."
    steps = []
    for slot, step_id in zip(range(len(state.nodes), note.size), _free_ids(gap), strict=False):
        step = session.Step(
            id=step_id, type="evidence" if slot else "root", title=LOST, content=text
        )
        steps.append(session.ImportedStep(step, note.updated))
    events.append(session.StepsImported(tuple(steps), note.updated))
    if note.deleted and state.deleted_at is None:
        events.append(session.SessionDeleted())
    return events


def _fork(gap: Gap, note: Note) -> Event | None:
    """It starts from the latest state of its parent that has the right number of steps."""
    for label in gap.labels:
        kind, _, ids = label.partition("/")
        parent, _, fork = ids.partition("/")
        if (kind, fork) == ("forks", gap.key):
            for position, theirs in gap.history(f"session/{parent}"):
                if msgpack.decode(theirs, type=Note).size == note.size:
                    return session.SessionForked(LOST, gap.key, parent, position)
    return None


def _free_ids(gap: Gap) -> Iterator[str]:
    """Ids for the lost steps: first the imported ones that later steps name, then `n7`, `n8`..."""
    named: set[str] = set()
    defined = {node.id for node in gap.state.nodes}
    for event in gap.later_events():
        for step in _steps(event):
            defined.add(step.id)
            named.update(step.parents, step.based_on, filter(None, [step.revision_of]))
        if isinstance(event, session.StepConfirmed):
            named.update([event.id], event.supports)
        elif isinstance(event, session.ConflictSettled):
            named.update([event.kept, event.dropped])
    missing = {one for one in named - defined if not is_outside(one) and ":" not in one}
    yield from sorted(missing - (usual := {one for one in missing if usual_slot(one) >= 0}))
    room = count(gap.state.highest + 1)
    yield from (one for number in room if (one := f"n{number}") not in defined or one in usual)


def _steps(event: Any) -> list[session.Step]:
    if isinstance(event, session.StepsImported):
        return [one.step for one in event.steps]
    return [event.step] if isinstance(event, session.StepAdded) else []


def _for_memory(gap: Gap) -> list[Event]:
    """Facts that were added to an entity later would vanish with the entity."""
    state, created = gap.state, {}
    for entry in (entry for one in gap.later() for entry in one.entries):
        event = entry.event
        if not isinstance(event, memory.EntityCreated | memory.EntityDeleted):
            names = memory.touched(event)[: 1 if isinstance(event, memory.EntityRenamed) else 2]
            for name in (name for name in names if name not in state):
                created[name] = memory.EntityCreated(name, LOST)
                state = MEMORY.evolve(state, [Entry(gap.position, 0, "", "", created[name])])
        state = MEMORY.evolve(state, [entry])
    return list(created.values())


def _for_tasks(gap: Gap) -> list[Event]:
    """A task that later calls changed or waited for is blocked, so that someone looks at it."""
    named: dict[str, None] = {}
    planned: set[str] = set()
    for event in gap.later_events():
        if isinstance(event, TaskPlanned):
            planned.add(event.id)
        named |= dict.fromkeys(
            [
                getattr(event, "id", ""),
                getattr(event, "parent", ""),
                *(getattr(event, "depends_on", ()) or ()),
            ]
        )
    missing = [one for one in named if one and one not in planned and not gap.state.task(one)]
    text = f"{LOST} {gap.explanation('planned this task')}"
    return [TaskPlanned(one, text, "blocked") for one in missing]
