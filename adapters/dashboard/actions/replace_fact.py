"""Correct a fact. Its successor has its entity, its tags and its pin."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._confirming import if_still_stale
from thoughtlog.adapters.dashboard.actions._facts import WARNINGS as WARNINGS
from thoughtlog.adapters.dashboard.actions._facts import fact_of, grounds_left, look_alikes, stated
from thoughtlog.adapters.dashboard.actions._facts import shown as shown
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.resting import current_grounds
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    old = fact_of(visit, form.item)
    if (text := form.text("text")).splitlines() == old.text.splitlines():
        cause = "text: it is the same as before. Change it, or reaffirm the fact instead."
        raise Refusal("invalid_argument", cause, "text")
    grounds = current_grounds(visit, old.based_on) if form.optional("keeps_grounds") else None
    return edits.replace_fact(old, text, since=form.optional("since"), basedOn=grounds)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    remarks = grounds_left(visit, data) + if_still_stale(data["facts"][0].get("stale"))
    return Outcome(f"Replaced it by {stated(visit, data)}.{remarks}{look_alikes(data)}")
