"""Delete the other version of a session that went on in two stores. The item is its id."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.rivals import WARNINGS as WARNINGS
from thoughtlog.adapters.dashboard.rivals import Rivals
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel.wording import counted, listed, one_line, quoted
from thoughtlog.projections.session.fold import SESSION


def shown(visit: Visit, item: str) -> Shown:
    """The form says what cites the session, so that is part of what the person agreed to."""
    session = visit.snapshot.state(SESSION, item)
    if not session.is_live:
        return Shown(None)
    last, citers = session.nodes[-1], Rivals.of(visit, item).citers
    state = last.id, session.updated, [one.id for one in citers]
    if citers:
        names = listed([quoted(one.text) for one in citers], 8)
        return Shown(state, f"{last.step.content}\nCited by: {names}")
    return Shown(state, last.step.content, last.agent)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return "delete_session", {"sessionId": form.item}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    words = "Deleted the second version. The log keeps its history."
    if citers := Rivals.of(visit, form.item).citers:
        cite = counted(len(citers), "item still cites", "items still cite")
        words += f" {cite} it, and will follow no revision of its steps:"
    return Outcome(words, lines=[one_line(one.text) for one in citers])
