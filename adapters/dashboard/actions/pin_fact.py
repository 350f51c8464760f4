"""Put a fact in every briefing, or take it out."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._facts import fact_of, stated
from thoughtlog.adapters.dashboard.actions._facts import shown as shown
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    fact, pinned = fact_of(visit, form.item), form.text("pinned") == "yes"
    # With the pin as it is, the same call would reaffirm the fact.
    if fact.observation and fact.observation.pinned == pinned:
        raise Refusal("invalid_argument", f"It is {'' if pinned else 'un'}pinned already.")
    return edits.restate_fact(fact, pinned=pinned)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    [kept] = data["facts"]
    words = f"{'Pinned' if kept['pinned'] else 'Unpinned'} {stated(visit, data)}."
    return Outcome(words + " It is still stale." * kept.get("stale", False))
