"""Leave a note for whoever works on a task."""

from typing import Any

from thoughtlog.adapters.dashboard.actions import _tasks
from thoughtlog.adapters.dashboard.actions._tasks import title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal
from thoughtlog.projections.tasks.fold import board_at


def shown(visit: Visit, item: str) -> Shown:
    """A note overwrites nothing, but it releases a lease that has lapsed."""
    task = board_at(visit.snapshot, visit.project).task(item)
    lapsed = task.lease if task and task.has_lapsed(visit.now) else None
    return _tasks.shown(visit, item)._replace(state=lapsed)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    if not (note := form.optional("note")):
        raise Refusal("invalid_argument", "note: it is blank. Write some words.", "note")
    return update(visit, form, note=note)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Added a note to {title_of(visit, form)}.")
