"""Close a task that will not be done, and its open subtasks."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import shown as shown
from thoughtlog.adapters.dashboard.actions._tasks import title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return update(visit, form, status="cancelled", note=form.optional("note"))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Cancelled {title_of(visit, form)}.")
