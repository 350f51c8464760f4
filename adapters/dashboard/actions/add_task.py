"""Put a task on the board, or under the task that is the form's item."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.tags import words_of
from thoughtlog.adapters.dashboard.visit import Visit, link
from thoughtlog.kernel.wording import one_line, quoted


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    given = {name: form.optional(name) for name in ("priority", "due", "assignee")}
    given["parent"] = form.item
    task = {"description": form.text("description"), "tags": words_of(form.text("tags"))}
    task |= {name: value for name, value in given.items() if value}
    return "plan_tasks", {"tasks": [task]}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    [task] = data["tasks"]
    words = f"Added {quoted(one_line(task['description']))}."
    return Outcome(words, go=link("tasks", task=task["id"]))
