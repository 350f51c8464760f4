"""The conflicts that syncs have found in facts, entities and tasks, and which are still open."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from thoughtlog.kernel import Entry, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.sync.events import ENTITY, FACT, TASK, End, Item
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.sync.merging import merged
from thoughtlog.projections.tasks.events import EDITABLE, TaskUpdated
from thoughtlog.projections.tasks.fold import TASKS, board_at
from thoughtlog.projections.tasks.state import Board

_KINDS = {FACT: "fact", ENTITY: "entity", TASK: "task"}
_MOOT_ONCE_CLOSED = ("priority", "due", "assignee")


class Side(NamedTuple):
    value: Any
    agent: str
    time: int
    reason: str = ""
    """Why this side blocked or cancelled a task."""


class FieldConflict(NamedTuple):
    kind: str
    """`fact`, `entity` or `task`."""
    id: str
    """For an entity, its name."""
    field: str
    sides: list[Side]
    """The last is the one that shows."""
    since: int
    """A later change settles it. For an entity this is a time, and otherwise a position."""


def found_conflicts(snapshot: Snapshot, project: str) -> list[FieldConflict]:
    """Those that no version has overwritten, latest first. Only a sync changes the result."""
    contested = snapshot.state(SYNC, label_part(project)).contested
    found: list[FieldConflict] = []
    for key, position in sorted(contested.items(), key=lambda row: -row[1]):
        # Entities and relations share one stream.
        by_item: dict[Item, list[Entry]] = defaultdict(list)
        for entry in snapshot.entries(SYNC, key):
            by_item[entry.event.item].append(entry)
        for item, entries in by_item.items():
            if item[0] in _KINDS and len(entries) > 1:
                found += _of_item(_KINDS[item[0]], item[1], entries, position)
    return found


def _of_item(kind: str, name: str, entries: list[Entry], position: int) -> Iterator[FieldConflict]:
    result = merged(entry.event for entry in entries)
    since = entries[-1].time if kind == "entity" else position
    # Any later version settles a fact or an entity, but a task only one that sets the field.
    for field, rivals in result.conflicts.items() if kind == "task" or result.heads[1:] else ():
        if field != "present":
            sides = [
                Side(getattr(one, field), one.agent, one.time, getattr(one, "reason", None) or "")
                for one in rivals
            ]
            yield FieldConflict(kind, name, field, sides, since)


def task_fields_set(board: Board, entries: Iterable[Entry]) -> dict[tuple[str, str], Entry]:
    """By task and field, the last entry that set it, if only to the value that it had."""
    found = {}
    for entry in entries:
        if isinstance(event := entry.event, TaskUpdated) and (task := board.task(event.id)):
            given = {name for name in EDITABLE if getattr(event, name) is not None}
            if task.lease and event.status == "in-progress":  # a renewal
                given.remove("status")
            found.update({(task.id, name): entry for name in given})
    return found


def still_open(snapshot: Snapshot, project: str, found: list[FieldConflict]) -> list[FieldConflict]:
    """Setting its field settles a task's conflict. A claim, a renewal or a note does not."""
    board, key = board_at(snapshot, project), label_part(project)
    synced = snapshot.state(SYNC, key).position
    has_tasks = any(one.kind == "task" for one in found)
    decided = task_fields_set(board, snapshot.entries(TASKS, key, synced) if has_tasks else ())

    def is_open(one: FieldConflict) -> bool:
        if one.kind != "task":
            return _is_open_in_memory(snapshot, project, one)
        if (task := board.task(one.id)) is None or (one.id, one.field) in decided:
            return False
        return not (task.closed and one.field in _MOOT_ONCE_CLOSED)

    return list(filter(is_open, found))


def _is_open_in_memory(snapshot: Snapshot, project: str, conflict: FieldConflict) -> bool:
    """Any later change to the item, in any store, settles it. So does stating a fact again."""
    kind, name, field, sides, since = conflict
    memory = memory_at(snapshot, project)
    if kind == "entity":
        entity = memory.entity(name)
        if entity is None or (getattr(entity, field) or "") != sides[-1].value:
            return False
        return all(one.time <= since for one in entity.observations)
    # Of a fact that was replaced twice, its successors count.
    ids = [one.value.successor for one in sides if isinstance(one.value, End)] or [name]
    standing = [memory.observation(one) for one in ids if one]
    return all(one and one.position <= since for one in standing)
