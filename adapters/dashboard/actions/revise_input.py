"""Calls the tool that made a step again, with other arguments, in that step's place."""

import json
import re
from typing import Any

from thoughtlog.adapters.dashboard.actions._steps import outcome as outcome
from thoughtlog.adapters.dashboard.actions._steps import shown as shown
from thoughtlog.adapters.dashboard.actions._steps import step_to_revise
from thoughtlog.adapters.dashboard.forms import Form
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE]-?[0-9]{1,2})?|true|false")


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    session, node = step_to_revise(visit, form)
    given = {
        name: _read(name, form.text(name), old)
        for name, old in edits.arguments_of(visit.runtime, session, node).items()
        if form.optional(name)
    }
    return edits.revise_input(visit.runtime, session, node, given)


def _read(name: str, text: str, old: object) -> Any:
    """What is no longer a number goes as it was typed: it may be `=name`, or the tool says."""
    if isinstance(old, int | float) and _NUMBER.fullmatch(text.strip()):
        return json.loads(text)  # a thought keeps its fields as they are sent
    if not isinstance(old, list | dict | tuple):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal("invalid_argument", f"This is not valid JSON: {error}.", name) from None
