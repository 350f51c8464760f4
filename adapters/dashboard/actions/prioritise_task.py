"""Give a task another priority."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import shown as shown
from thoughtlog.adapters.dashboard.actions._tasks import task_of, title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return update(visit, form, priority=form.text("priority"))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"{title_of(visit, form)} has {task_of(visit, form).priority} priority.")
