"""Gives a line of `calculate` a new formula, which recomputes all that uses it."""

import re
from collections.abc import Mapping
from typing import Any

from thoughtlog.adapters.dashboard.actions._steps import followed, step_of, step_to_revise
from thoughtlog.adapters.dashboard.actions._steps import shown as shown
from thoughtlog.adapters.dashboard.forms import Form, Outcome, step_details
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel.wording import counted
from thoughtlog.projections.session import readings
from thoughtlog.projections.session.state import Node, Session


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    session, node = step_to_revise(visit, form)
    name, typed = readings.name_of(node.step), " ".join(form.text("lines").split())
    formula = re.sub(rf"^{re.escape(name)} ?=(?!=) ?", "", typed)
    return "calculate", {"sessionId": session.id, "lines": [f"{name} = {formula}"]}


def outcome(visit: Visit, form: Form, data: Mapping[str, Any]) -> Outcome:
    session, node = step_of(visit, form.item)
    if node.position != data["position"]:
        return Outcome(f"{readings.name_of(node.step)} has that formula already.")
    lines = [_before_and_after(session, session[one["ref"]]) for one in data["values"]]
    lines += [f"{one['ref']} was run again: {one['finding']}" for one in data.get("rerun", ())]
    others = f", and recomputed {counted(len(lines) - 1, 'result')}" * (len(lines) > 1)
    stale = [*(one["ref"] for one in data.get("notRecomputed", ())), *data.get("stale", ())]
    return Outcome(
        f"Changed {readings.name_of(node.step)}{others}.",
        step_details(session, stale),
        go=followed(form, session, node),
        lines=lines,
    )


def _before_and_after(session: Session, node: Node) -> str:
    old = session[node.step.revision_of or node.id].step
    was, now = (readings.shown(step.result or {}) for step in (old, node.step))
    name = readings.name_of(node.step)
    return f"{name}: still {now}" if was == now else f"{name}: {was} → {now}"
