"""What the actions on tasks share."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel.log.clock import iso, parse_time
from thoughtlog.kernel.wording import one_line, quoted
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.rules import find_task, names
from thoughtlog.projections.tasks.state import Task


def task_of(visit: Visit, form: Form) -> Task:
    return find_task(board_at(visit.snapshot, visit.project), form.item)


def title_of(visit: Visit, form: Form) -> str:
    return quoted(one_line(task_of(visit, form).description))


def shown(visit: Visit, item: str) -> Shown:
    """A note that arrives meanwhile is no conflict, since nothing overwrites a note."""
    if (task := board_at(visit.snapshot, visit.project).task(item)) is None:
        return Shown(None)
    has_lapsed = task.has_lapsed(visit.now)
    marks = (
        task.status.replace("-", " "),
        task.holder and not has_lapsed and f"held by {task.holder.agent}",
        has_lapsed and "lease lapsed",
        task.reason,
        f"{task.priority} priority",
        task.due and f"due {_due_in_words(task.due)}",
        task.assignee and f"for {task.assignee}",
        *task.tags,
        task.result and f"result: {task.result}",
    )
    text = f"{task.description} ({', '.join(mark for mark in marks if mark)})"
    # A lease lapses by itself.
    return Shown((text, task.holder, task.due), text, "" if has_lapsed else task.editor)


def _due_in_words(due: str) -> str:
    moment = iso(parse_time(due, "due"))
    day = moment[:10]
    return day if moment.endswith("T00:00:00.000Z") else f"{day} {moment[11:16]} UTC"


def with_subtasks(visit: Visit, item: str, fate: str) -> Shown:
    """For a form that counts the open subtasks, which are then part of what is agreed to."""
    own, board = shown(visit, item), board_at(visit.snapshot, visit.project)
    family = board.family(task) if (task := board.task(item)) else []
    if not (subtasks := [one for one in family[1:] if not one.closed]):
        return own
    text = f"{own.text}\nOpen subtasks, which {fate}: {names(subtasks)}"
    return Shown((own.state, [one.id for one in subtasks]), text)


def update(visit: Visit, form: Form, **fields: Any) -> tuple[str, dict[str, Any]]:
    return edits.update_task(task_of(visit, form), **fields)
