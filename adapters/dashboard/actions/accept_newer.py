"""Let a later fact replace the one that it seemed to overtake. The item is both ids.

On a conflict's card, where neither is the newer one, the form has `is_choice`.
"""

from typing import Any

from thoughtlog.adapters.dashboard.actions import _facts
from thoughtlog.adapters.dashboard.actions._facts import WARNINGS as WARNINGS
from thoughtlog.adapters.dashboard.actions._facts import fact_of, grounds_left, stated
from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.clock import iso
from thoughtlog.projections.memory.fold import memory_at


def shown(visit: Visit, item: str) -> Shown:
    old, new = (_facts.shown(visit, one) for one in _ids(item))
    text = f"{old.text}\nNewer: {new.text}" if old.text and new.text else ""
    return Shown((old.state, new.state), text, old.agent or new.agent)


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    (_, old), new = (fact_of(visit, one) for one in _ids(form.item))
    assert old
    if old.id == new.id:
        raise Refusal("superseded", "The newer fact has replaced it already.")
    # The call states the newer fact again, which would reaffirm it.
    if memory_at(visit.snapshot, visit.project).is_stale(new):
        which = "This fact" if form.optional("is_choice") else "The newer fact"
        raise Refusal("invalid_argument", f"{which} is stale. Reaffirm or replace it first.")
    assert new.observation
    # The old one was true until the newer one was stated, and not until today.
    return edits.restate_fact(
        new, replaces=[old.id], tags=list(old.tags), since=iso(new.observation.start)
    )


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    words = f"Replaced it by {stated(visit, data)}."
    if form.optional("is_choice"):
        words = f"Kept {stated(visit, data)}, in place of the other version."
    return Outcome(words + grounds_left(visit, data))


def _ids(item: str) -> tuple[str, str]:
    old, _, new = item.partition(" ")
    return old, new
