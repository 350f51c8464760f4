"""Delete the other version of a session that went on in two stores. The item is its id."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.session.fold import SESSION


def shown(visit: Visit, item: str) -> Shown:
    session = visit.snapshot.state(SESSION, item)
    if not session.is_live:
        return Shown(None)
    last = session.nodes[-1]
    return Shown((last.id, session.updated), last.step.content, last.agent)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return "delete_session", {"sessionId": form.item}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome("Deleted the second version. The log keeps its history.")
