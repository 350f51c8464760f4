"""Gives a session's answer again, on its grounds as they are now: reworded, or as it stands."""

from collections.abc import Mapping
from typing import Any

from thoughtlog.adapters.dashboard.actions._confirming import if_still_stale, with_changes
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.resting import current_grounds
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal
from thoughtlog.projections.session.fold import SESSION


def shown(visit: Visit, item: str) -> Shown:
    session = visit.snapshot.state(SESSION, item)
    if not (session.is_live and (answer := session.answer)):
        return Shown(None)
    own = Shown(answer.position, answer.text, answer.agent)
    return with_changes(visit, own, map(session.ref, session.answer_supports()))


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    # As stored: this checkout's view also has, among the grounds, the code that the text names.
    stored = visit.runtime.now()
    session = stored.state(SESSION, visit.session(form.item).id)
    if not (answer := session.answer):
        raise Refusal("no_answer", "This session has no answer.")
    grounds = current_grounds(visit, map(session.ref, answer.based_on))
    text = form.text("answer") if "answer" in form.fields else answer.text
    return edits.give_answer(session, text, grounds)


def outcome(visit: Visit, form: Form, data: Mapping[str, Any]) -> Outcome:
    verb, answer = (
        "Revised" if "answer" in form.fields else "Confirmed",
        visit.session(form.item).answer,
    )
    return Outcome(f"{verb} the answer.{if_still_stale(answer and answer.outdated)}")
