"""Keep a new fact."""

from typing import Any

from thoughtlog.adapters.dashboard.actions._facts import look_alikes, stated
from thoughtlog.adapters.dashboard.actions._fields import words_of
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.visit import Visit, link
from thoughtlog.adapters.host import edits


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    return edits.remember(
        text=form.text("text"),
        about=form.optional("about"),
        tags=words_of(form.text("tags")),
        since=form.optional("since"),
        pinned=bool(form.optional("pinned")) or None,
    )


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    [kept] = data["facts"]
    done = "Reaffirmed" if kept.get("reaffirmed") else "Pinned" if "pinned" in kept else "Added"
    words = f"{done} {stated(visit, data)}.{look_alikes(data)}"
    return Outcome(words, go=link("memory", fact=kept["id"]))
