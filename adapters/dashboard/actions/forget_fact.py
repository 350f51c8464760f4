"""Drop a fact that does not hold, and has no successor."""

from typing import Any

from thoughtlog.adapters.dashboard.actions import _facts
from thoughtlog.adapters.dashboard.actions._facts import fact_of
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.resting import dependents
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel.wording import listed, one_line, quoted
from thoughtlog.projections.memory.fold import memory_at


def shown(visit: Visit, item: str) -> Shown:
    """The form says what rests on the fact, so that is part of what the person agreed to."""
    own, memory = _facts.shown(visit, item), memory_at(visit.snapshot, visit.project)
    resting = dependents(visit, filter(None, [memory.observation(memory.current_id(item))]))
    lines = [f"Resting on it: {listed([quoted(one.text) for one in resting], 8)}"] * bool(resting)
    state = own.state, [(one.ref, one.id) for one in resting]
    return Shown(state, "\n".join([own.text, *lines]), own.agent)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return edits.forget_facts([fact_of(visit, form.item)])


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    memory = memory_at(visit.snapshot, visit.project)
    former = memory.former(memory.current_id(form.item))
    assert former
    return Outcome(f"Forgot {quoted(one_line(former.observation.text))}.")
