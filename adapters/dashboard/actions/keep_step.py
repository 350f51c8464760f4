"""Settle a merge's conflict for one of its two steps. The item is that step's full reference."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown, step_details
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.session.lookup import find_node
from thoughtlog.projections.session.state import Node, Session

REFUSALS = {"no_conflict": "This conflict has been settled already."}


def shown(visit: Visit, item: str) -> Shown:
    session, node = _current(visit, item)
    rivals = [one for one in session.open_conflicts() if node.id in (one.ours, one.theirs)]
    return Shown((node.id, rivals), node.step.content, node.agent)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    session, node = _current(visit, form.item)
    return "merge_sessions", {"sessionId": session.id, "keep": [node.id]}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    session, _ = _current(visit, form.item)
    return Outcome("Kept that version.", step_details(session, data["turnedStale"]))


def _current(visit: Visit, item: str) -> tuple[Session, Node]:
    session_id, step = Reference.parse(item)
    session = visit.session(session_id)
    return session, session.current(find_node(session, step, "keep"))
