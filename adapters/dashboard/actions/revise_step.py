"""Gives a step a new text."""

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
    text, title = form.text("newContent"), form.optional("newTitle")
    # A title that was cut from the old text is cut anew, unless one is given.
    title = None if title == node.step.title.strip() else title
    if text.strip() == node.step.content.strip() and not title:
        raise Refusal("invalid_argument", "The step says that already.", "newContent")
    return edits.revise_step(session, node, text, title)
