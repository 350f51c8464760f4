"""Says that a stale step still holds."""

from collections.abc import Mapping
from typing import Any

from thoughtlog.adapters.dashboard.actions import _steps
from thoughtlog.adapters.dashboard.actions._confirming import if_still_stale, with_changes
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown, step_details
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits


def shown(visit: Visit, item: str) -> Shown:
    if not (own := _steps.shown(visit, item)).text:
        return own
    session, node = _steps.step_of(visit, item)
    return with_changes(visit, own._replace(state=node.id), map(session.ref, node.supports))


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    session, node = _steps.step_of(visit, form.item)
    return edits.confirm_step(session, node, form.text("reason"))


def outcome(visit: Visit, form: Form, data: Mapping[str, Any]) -> Outcome:
    session, node = _steps.step_of(visit, form.item)
    others = [one for one in data["cleared"] if one != node.id]
    words = f"Confirmed {node.id}.{if_still_stale(node.stale)}"
    return Outcome(words, cleared=step_details(session, others))
