"""Set a task back to do: unblock it, release it from its holder, or reopen it."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import shown as shown
from thoughtlog.adapters.dashboard.actions._tasks import task_of, title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.rules import names


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return update(visit, form, status="todo", note=form.optional("note"))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    waiting = board_at(visit.snapshot, visit.project).waiting_on(task_of(visit, form))
    state = f"waits on {names(waiting)}" if waiting else "is ready"
    return Outcome(f"{title_of(visit, form)} {state}.")
