"""Keep a new fact."""

from typing import Any
from unicodedata import normalize

from thoughtlog.adapters.dashboard.actions._facts import WARNINGS as WARNINGS
from thoughtlog.adapters.dashboard.actions._facts import look_alikes, stated
from thoughtlog.adapters.dashboard.forms import Form, Outcome
from thoughtlog.adapters.dashboard.tags import words_of
from thoughtlog.adapters.dashboard.visit import Visit, link
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import listed, one_line, quoted
from thoughtlog.projections.memory.fold import memory_at


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    about = form.optional("about")
    return edits.remember(
        text=form.text("text"),
        about=_entity_meant(visit, about) if about else None,
        tags=words_of(form.text("tags")),
        since=form.optional("since"),
        pinned=bool(form.optional("pinned")) or None,
    )


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    [kept] = data["facts"]
    done = "Reaffirmed" if kept.get("reaffirmed") else "Pinned" if "pinned" in kept else "Added"
    place = f"{'to' if done == 'Added' else 'in'} {one_line(kept['about'])}"
    alike = " or ".join(quoted(one["existing"]) for one in data.get("similar", ()))
    doubt = f" That entity is new, and is not {alike}." if alike else ""
    words = f"{done} {stated(visit, data)} {place}.{doubt}{look_alikes(data)}"
    return Outcome(words, go=link("memory", fact=kept["id"]))


def _entity_meant(visit: Visit, typed: str) -> str:
    """The tools tell names apart by case, which a person does not expect."""
    memory = memory_at(visit.snapshot, visit.project)
    if (name := memory.named(typed)) in memory:
        return name
    # The tool trims a name, so it cannot reach one with spaces around it.
    alike = [
        one
        for one in memory.spelled_like(typed)
        if _words(one) == _words(typed) and one == one.strip()
    ]
    if alike[1:]:
        cause = f"about: it could mean any of {listed([*map(quoted, alike)], 5)}. Type one exactly."
        raise Refusal("invalid_argument", cause, "about")
    return alike[0] if alike else typed


def _words(name: str) -> list[str]:
    return normalize("NFC", name).casefold().split()
