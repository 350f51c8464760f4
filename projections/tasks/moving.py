"""The events that give one project's board all tasks of another's."""

from collections.abc import Iterator

from thoughtlog.projections.projects.moving import ItemEvent
from thoughtlog.projections.tasks.events import (
    EDITABLE,
    BoardWidened,
    TaskClaimed,
    TaskNoted,
    TaskPlanned,
    TaskUpdated,
)
from thoughtlog.projections.tasks.state import Board, Task


def moving(source: Board, target: Board, now: int) -> Iterator[ItemEvent]:
    """Where both imported one task from a file, the version that was updated last is kept."""
    if source.is_widened:
        yield ItemEvent(BoardWidened())
    for task in source.tasks:
        twin = target.task(task.id)
        is_kept = twin is None or task.updated > twin.updated
        if is_kept:
            yield from _version(task, twin, now)
        for note in task.notes:
            is_reason = is_kept and note.text == task.reason
            yield ItemEvent(
                TaskNoted(task.id, note.text, note.agent, note.time, is_reason), task.agent
            )


def _version(task: Task, twin: Task | None, now: int) -> Iterator[ItemEvent]:
    fields = {name: getattr(task, name) for name in (*EDITABLE, "updated")}
    fields["holder"] = None if task.lease else task.holder
    if twin is None:
        yield ItemEvent(
            TaskPlanned(task.id, **fields, created=task.created), task.agent, task.based_on
        )
    else:
        yield ItemEvent(TaskUpdated(task.id, **fields), None, task.based_on)
    if (lease := task.lease) and task.holder:
        length = lease.length if lease.until > now else 0
        yield ItemEvent(TaskClaimed(task.id, lease.agent, length, task.holder.connection))
