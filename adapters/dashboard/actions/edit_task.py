"""Change a task's text and fields."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import shown as shown
from thoughtlog.adapters.dashboard.actions._tasks import task_of, title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.tags import words_of
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal

_FIELDS = ("description", "priority", "due", "assignee", "tags")


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    """Only what the person changed is sent.

    The rest may have been changed by another, and the same description would confirm a stale task.
    """
    change: dict[str, Any] = {
        name: form.text(name)
        for name in _FIELDS
        if form.text(name).splitlines() != form.text(f"was_{name}").splitlines()
    }
    task = task_of(visit, form)
    if unticked := {*form.fields.get("was_needs", ())} - {*form.fields.get("needs", ())}:
        change["dependsOn"] = [one for one in task.depends_on if one not in unticked]
    if not change:
        raise Refusal("invalid_argument", "Nothing is different. Change a field, or cancel.")
    if "tags" in change:
        change["tags"] = words_of(change["tags"], task.tags)
    change |= {name: "none" for name in ("due", "assignee") if change.get(name) == ""}
    return update(visit, form, **change)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Saved {title_of(visit, form)}.")
