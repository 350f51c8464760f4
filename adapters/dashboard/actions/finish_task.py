"""Mark a task done."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import title_of, with_subtasks
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit

REFUSALS = {"task_cancelled": "This task was cancelled. Reopen it first."}


def shown(visit: Visit, item: str) -> Shown:
    return with_subtasks(visit, item, "will stay open")


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return "complete_task", {"id": form.item, "result": form.optional("result")}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    """The tool's message names the tasks that this has made ready."""
    title, message = title_of(visit, form), data["message"]
    if not message.startswith("Done."):
        return Outcome(f"{title}: {message}")
    return Outcome(f"Finished {title}.{message.removeprefix('Done.')}")
