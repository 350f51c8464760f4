"""Says in plain words what a recorded call changed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from thoughtlog.kernel.log.record import Record
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import counted, one_line
from thoughtlog.projections.anchors.events import CodeChecked
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.memory import events as memory
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.session import events as session
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.tasks import events as tasks
from thoughtlog.projections.tasks.fold import TASKS

_VIEWS: dict[str, Any] = {one.name: one for one in (SESSION, MEMORY, TASKS, ANCHORS)}
_TEXT_LENGTH = 120
_STATUS_VERBS = {
    "todo": "put back",
    "in-progress": "began",
    "blocked": "blocked",
    "done": "finished",
    "cancelled": "cancelled",
}


class Effect(NamedTuple):
    verb: str
    kind: str = ""
    """`session`, `step`, `fact`, `entity` or `task`. Empty if the item has no page."""
    ref: str = ""
    """An id, a step's full reference or an entity's name."""
    text: str = ""
    """Empty if the event has only the item's id."""
    more: int = 0
    """To how many further items the call did the same."""


def effects_of(record: Record, *, is_sync: bool) -> list[Effect]:
    """One for each kind of change. Bookkeeping, such as anchors and citations, is left out."""
    found: dict[str, Effect] = {}
    for change in record.body.changes:
        name, _, key = change.stream.partition("/")
        events = [_VIEWS[name].decode(raw) for raw in change.events] if name in _VIEWS else []
        told = _of_sync(key, events) if is_sync else _of_stream(key, events)
        for effect in dict.fromkeys(told):  # an item may be changed twice
            first = found.get(effect.verb)
            found[effect.verb] = first._replace(more=first.more + 1) if first else effect
    return [one._replace(text=one_line(one.text, _TEXT_LENGTH)) for one in found.values()]


def _of_sync(key: str, events: list[Any]) -> Iterator[Effect]:
    """A sync changes a fact by deleting and stating it again, which is nobody's own doing."""
    updates = (one for one in events if isinstance(one, tasks.TaskUpdated))
    last_status = {one.id: one for one in updates if one.status}
    rest = []
    for event in events:
        match event:
            case memory.ObservationsAdded():
                yield from (Effect("brought", "entity", event.name, text) for text in event.texts)
            case memory.FormerFactCarried():
                end = "replacement" if event.successor else "deletion"
                yield Effect(f"brought the {end} of", "fact", event.ids[0])
            case memory.EntityCreated():
                yield Effect("brought the entity", "entity", event.name, event.name)
            case memory.EntityDeleted():
                yield Effect("brought a change to the entity", text=event.name)
            case memory.ObservationsDeleted() | memory.FactUpdated():
                pass
            case tasks.TaskUpdated(status="todo") if last_status[event.id] is not event:
                pass  # it only clears the reason
            case tasks.TaskNoted() if event.text.startswith(tasks.CONFLICT_NOTE):
                pass
            case _:
                rest.append(event)
    yield from _of_stream(key, rest)


def _of_stream(key: str, events: list[Any]) -> Iterator[Effect]:
    kinds = set(map(type, events))
    if session.SessionRestarted in kinds:
        yield Effect("took in another version of", "session", key)
        return
    for event in events:
        if not _is_implied(event, kinds):
            yield from (*_in_session(key, event), *_in_memory(event), *_on_board(event))
        if isinstance(event, CodeChecked):
            yield from (
                Effect("noticed that", text=one.cause) for one in event.verdicts if one.broken
            )


def _is_implied(event: Any, kinds: set[type]) -> bool:
    """Whether it only goes with another kind of event in its record."""
    match event:
        case session.StepAdded() | session.StepConfirmed():
            return session.SessionMerged in kinds
        case memory.ObservationsDeleted():
            return memory.FactReplaced in kinds
        case memory.EntityCreated(texts=()) | memory.FactUpdated(pinned=False):
            return memory.ObservationsAdded in kinds
    return False


def _in_session(key: str, event: Any) -> Iterator[Effect]:
    match event:
        case session.SessionOpened():
            yield Effect("began the session", "session", key)
        case session.SessionForked():
            yield Effect("made the fork", "session", key)
        case session.StepAdded(step=step) if step.type != "root" or step.revision_of:
            again = "recomputed" if step.inputs else "revised"
            verb = again if step.revision_of else "added the step"
            yield Effect(verb, "step", str(Reference(key, step.id)), step.title or step.content)
        case session.StepsImported():
            yield Effect(f"imported {counted(len(event.steps), 'step')} into", "session", key)
        case session.StepConfirmed():
            yield Effect("confirmed", "step", str(Reference(key, event.id)))
        case session.AnswerGiven():
            yield Effect("answered", "session", key)
        case session.SessionMerged():
            yield Effect("merged another session into", "session", key)
        case session.ConflictSettled():
            yield Effect("kept", "step", str(Reference(key, event.kept)))
        case session.SessionDeleted():
            yield Effect("deleted the session", "session", key)


def _in_memory(event: Any) -> Iterator[Effect]:
    match event:
        case memory.EntityCreated(texts=()):
            yield Effect("created", "entity", event.name, event.name)
        case memory.ObservationsAdded(reaffirms=True, texts=(text,)):
            yield Effect("reaffirmed", "entity", event.name, text)
        case memory.EntityCreated() | memory.ObservationsAdded():
            yield from (Effect("remembered", "entity", event.name, text) for text in event.texts)
        case memory.EntityReplaced():
            yield Effect("rewrote", "entity", event.name, event.name)
        case memory.EntityDeleted():
            yield Effect("deleted the entity", text=event.name)
        case memory.EntityRenamed():
            yield Effect("renamed", "entity", event.new_name, f"{event.name} to {event.new_name}")
        case memory.EntityMerged():
            yield Effect("merged", "entity", event.into, f"{event.name} into {event.into}")
        case memory.FactReplaced():
            yield Effect("replaced", "fact", event.id)
        case memory.FactUpdated() if event.pinned is not None:
            yield Effect("pinned" if event.pinned else "unpinned", "fact", event.id)
        case memory.ObservationsDeleted():
            yield from (Effect("forgot", text=text) for text in event.texts)
        case memory.RelationCreated() | memory.RelationDeleted():
            verb = (
                "related" if isinstance(event, memory.RelationCreated) else "removed the relation"
            )
            yield Effect(
                verb, "entity", event.source, f"{event.source} {event.type} {event.target}"
            )


def _on_board(event: Any) -> Iterator[Effect]:
    match event:
        case tasks.TaskPlanned():
            yield Effect("planned", "task", event.id, event.description)
        case tasks.TaskClaimed():
            yield Effect("claimed", "task", event.id)
        case tasks.TaskUpdated():
            verb = _STATUS_VERBS.get(event.status or "", "updated")
            yield Effect(verb, "task", event.id, event.description or "")
        case tasks.TaskNoted(is_reason=False):
            yield Effect("left a note on", "task", event.id)
