"""Close a task that will not be done, and its open subtasks."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import title_of, update, with_subtasks
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit


def shown(visit: Visit, item: str) -> Shown:
    return with_subtasks(visit, item, "are cancelled with it")


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return update(visit, form, status="cancelled", note=form.optional("note"))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Cancelled {title_of(visit, form)}.")
