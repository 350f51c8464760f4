"""Settle a conflict over one field of a task. The item is its id; `field` and `value` choose."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._tasks import shown as shown
from thoughtlog.adapters.dashboard.actions._tasks import task_of, title_of, update
from thoughtlog.adapters.dashboard.conflicts import field_conflicts, value_in_words
from thoughtlog.adapters.dashboard.forms import Form, Outcome, digest
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import listed, one_line, quoted


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    """`value` is a digest, since a browser would change the line breaks of the text itself."""
    field = form.text("field")
    found = (one for one in field_conflicts(visit) if one[:3] == ("task", form.item, field))
    sides = [side for one in found for side in one.sides]
    if not (kept := next((one for one in sides if digest(one.value) == form.text("value")), None)):
        raise Refusal("no_conflict", "This conflict has been settled already.")
    if (field, kept.value) == ("result", ""):
        raise Refusal("invalid_argument", "A result cannot be emptied. Keep the other.")
    if (field, kept.value) == ("status", "in-progress") and task_of(visit, form).lease:
        cause = "It is leased, so that would only renew the lease. Finishing it settles this."
        raise Refusal("invalid_argument", cause)
    values = dict.fromkeys([kept.value, *(one.value for one in sides)])
    own, *others = (quoted(one_line(value_in_words(visit, field, one))) for one in values)
    note = f"Kept the {field} {own}, and not {listed(others)}."
    if field == "status" and kept.reason:  # the note becomes the reason
        note = f"{kept.reason}\n{note}"
    value = kept.value or "none"
    return update(visit, form, **{field: value}, note=note)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    return Outcome(f"Kept that {form.text('field')} for {title_of(visit, form)}.")
