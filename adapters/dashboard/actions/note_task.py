"""Leave a note for whoever works on a task."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    if not (note := form.optional("note")):
        raise Refusal("invalid_argument", "note: it is blank. Write some words.", "note")
    return update(visit, form, note=note)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Added a note to {title_of(visit, form)}.")
