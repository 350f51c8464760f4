"""Say that a stale task is still wanted, on its grounds as they are now."""

from typing import Any

from thoughtlog.adapters.dashboard.actions import _tasks
from thoughtlog.adapters.dashboard.actions._confirming import if_still_stale, with_changes
from thoughtlog.adapters.dashboard.actions._tasks import task_of, title_of, update
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.resting import current_grounds
from thoughtlog.adapters.dashboard.step_forms import to_settle_first
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import listed, one_line, quoted
from thoughtlog.projections.tasks.fold import board_at


def shown(visit: Visit, item: str) -> Shown:
    own, task = _tasks.shown(visit, item), board_at(visit.snapshot, visit.project).task(item)
    return with_changes(visit, own, task.based_on if task else ())


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    refs = task_of(visit, form).based_on
    if first := [quoted(one_line(name)) for _, name in to_settle_first(visit, refs)]:
        raise Refusal("invalid_argument", f"It would stay stale. First settle {listed(first, 3)}.")
    return update(visit, form, basedOn=current_grounds(visit, refs), note=form.optional("note"))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    is_stale = data["updates"][0]["task"].get("stale")
    return Outcome(f"Confirmed {title_of(visit, form)}.{if_still_stale(is_stale)}")
