"""Corrects a stage of the six-stage protocol."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._steps import outcome as outcome
from thoughtlog.adapters.dashboard.actions._steps import shown as shown
from thoughtlog.adapters.dashboard.actions._steps import step_to_revise
from thoughtlog.adapters.dashboard.forms import Form
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    session, node = step_to_revise(visit, form)
    data = {key: form.text(key) for key in node.step.data or ()}
    return edits.revise_stage(session, node, data)
