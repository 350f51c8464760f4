"""The conflicts that syncs have found in facts and tasks, and that nobody has looked at since."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.sync.events import FACT, TASK, End, Version
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.sync.merging import merged
from thoughtlog.projections.tasks.fold import board_at


class Side(NamedTuple):
    value: Any
    agent: str
    time: int


class FieldConflict(NamedTuple):
    kind: str
    """`fact` or `task`."""
    id: str
    field: str
    sides: list[Side]
    """The last is the one that shows."""


def open_conflicts(snapshot: Snapshot, project: str) -> Iterator[FieldConflict]:
    """Any later change to the item, in any store, settles one. So does stating a fact again."""
    contested = snapshot.state(SYNC, label_part(project)).contested
    for key, found_at in sorted(contested.items(), key=lambda row: -row[1]):
        entries = snapshot.entries(SYNC, key)
        if (first := next(entries, None)) is None or first.event.item[0] not in (FACT, TASK):
            continue
        versions: list[Version] = [first.event, *(entry.event for entry in entries)]
        (kind, item), result = first.event.item, merged(versions)
        for field, rivals in result.conflicts.items() if len(result.heads) > 1 else ():
            sides = [Side(getattr(one, field), one.agent, one.time) for one in rivals]
            if kind == TASK:
                task = board_at(snapshot, project).task(item)
                if task and task.updated <= result.fields["updated"]:
                    yield FieldConflict("task", item, field, sides)
            elif _is_untouched(memory_at(snapshot, project), item, sides, found_at):
                yield FieldConflict("fact", item, field, sides)


def _is_untouched(memory: Memory, fact: str, sides: list[Side], since: int) -> bool:
    """Of a fact that was replaced twice, its successors count."""
    ids = [one.value.successor for one in sides if isinstance(one.value, End)] or [fact]
    standing = [memory.observation(one) for one in ids if one]
    return all(one and one.position <= since for one in standing)
