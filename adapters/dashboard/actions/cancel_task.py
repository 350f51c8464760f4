"""Close a task that will not be done, and its open subtasks."""

from typing import Any

from thoughtlog.adapters.dashboard.actions import _tasks
from thoughtlog.adapters.dashboard.actions._tasks import title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.rules import names


def shown(visit: Visit, item: str) -> Shown:
    """The form counts the open subtasks, so they are part of what the person agreed to."""
    own, board = _tasks.shown(visit, item), board_at(visit.snapshot, visit.project)
    family = board.family(task) if (task := board.task(item)) else []
    if not (subtasks := [one for one in family[1:] if not one.closed]):
        return own
    text = f"{own.text}\nOpen subtasks, which are cancelled with it: {names(subtasks)}"
    return Shown((own.state, [one.id for one in subtasks]), text)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return update(visit, form, status="cancelled", note=form.optional("note"))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Cancelled {title_of(visit, form)}.")
