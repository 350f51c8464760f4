"""The conflicts that syncs have found in facts, entities and tasks, and which are still open."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from thoughtlog.kernel import Entry, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.sync.events import ENTITY, FACT, TASK, End, Item
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.sync.merging import merged
from thoughtlog.projections.tasks.fold import board_at

_KINDS = {FACT: "fact", ENTITY: "entity", TASK: "task"}


class Side(NamedTuple):
    value: Any
    agent: str
    time: int


class FieldConflict(NamedTuple):
    kind: str
    """`fact`, `entity` or `task`."""
    id: str
    """For an entity, its name."""
    field: str
    sides: list[Side]
    """The last is the one that shows."""
    since: int
    """A later change settles it. For a fact this is a position, and otherwise a time."""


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
    since = {"fact": position, "entity": entries[-1].time, "task": result.fields.get("updated", 0)}
    for field, rivals in result.conflicts.items() if len(result.heads) > 1 else ():
        if field != "present":
            sides = [Side(getattr(one, field), one.agent, one.time) for one in rivals]
            yield FieldConflict(kind, name, field, sides, since[kind])


def is_open(snapshot: Snapshot, project: str, conflict: FieldConflict) -> bool:
    """Any later change to the item, in any store, settles it. So does stating a fact again."""
    kind, name, field, sides, since = conflict
    if kind == "task":
        task = board_at(snapshot, project).task(name)
        return task is not None and task.updated <= since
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
