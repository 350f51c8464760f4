"""Drop a fact that does not hold, and has no successor."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._facts import (
    fact_of,
)
from thoughtlog.adapters.dashboard.actions._facts import shown as shown
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel.wording import one_line, quoted
from thoughtlog.projections.memory.fold import memory_at


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    fact = fact_of(visit, form.item)
    deletion = {"entityName": fact.entity.name, "observations": [fact.text]}
    return "delete_observations", {"deletions": [deletion]}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    memory = memory_at(visit.snapshot, visit.project)
    former = memory.former(memory.current_id(form.item))
    assert former
    return Outcome(f"Forgot {quoted(one_line(former.observation.text))}.")
