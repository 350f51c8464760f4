"""Calls the tool that made a step again, with other arguments, in that step's place."""

import json
from typing import Any

from thoughtlog.adapters.dashboard.actions._steps import outcome as outcome
from thoughtlog.adapters.dashboard.actions._steps import shown as shown
from thoughtlog.adapters.dashboard.actions._steps import step_to_revise
from thoughtlog.adapters.dashboard.forms import Form
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    session, node = step_to_revise(visit, form)
    given = {
        name: _read(name, form.text(name), old)
        for name, old in edits.arguments_of(node.step).items()
        if form.optional(name)
    }
    return edits.revise_input(session, node, given)


def _read(name: str, text: str, old: object) -> Any:
    """A number or a switch goes as it was typed, since the tool reads those from text."""
    if not isinstance(old, list | dict):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal("invalid_argument", f"This is not valid JSON: {error}.", name) from None
