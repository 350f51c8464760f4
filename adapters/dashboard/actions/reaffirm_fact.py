"""Say that a fact still holds, on its grounds as they are now."""

from typing import Any

from thoughtlog.adapters.dashboard.actions import _facts
from thoughtlog.adapters.dashboard.actions._confirming import if_still_stale, with_changes
from thoughtlog.adapters.dashboard.actions._facts import WARNINGS as WARNINGS
from thoughtlog.adapters.dashboard.actions._facts import (
    fact_of,
    look_alikes,
    stated,
)
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.projections.memory.fold import memory_at


def shown(visit: Visit, item: str) -> Shown:
    memory = memory_at(visit.snapshot, visit.project)
    one = memory.observation(memory.current_id(item))
    return with_changes(visit, _facts.shown(visit, item), one.based_on if one else ())


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return edits.restate_fact(fact_of(visit, form.item))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    still = if_still_stale(data["facts"][0].get("stale"))
    return Outcome(f"Reaffirmed {stated(visit, data)}.{still}{look_alikes(data)}")
