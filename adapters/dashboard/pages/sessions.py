"""The project's sessions, filtered and sorted."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from thoughtlog.adapters.dashboard.paging import Paging
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.adapters.exporters.viewer.markdown import without_markup
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.queries.outlines import Outline, named_by

PAGE_SIZE = 50
_STATES: dict[str, Callable[[Outline], bool]] = {
    "": lambda one: True,
    "flagged": lambda one: one.is_flagged,
    "open": lambda one: one.answer is None,
    "answered": lambda one: one.answer is not None,
}
_ORDERS: dict[str, tuple[str, Callable[[Outline], Any]]] = {
    "": ("Latest first", lambda one: -one.updated),
    "oldest": ("Oldest first", lambda one: one.updated),
    "stale": ("Most stale steps", lambda one: -len(one.stale)),
    "steps": ("Most steps", lambda one: -one.steps),
    "title": ("By title", lambda one: one.title.casefold()),
}


def render(visit: Visit) -> Markup:
    outlines = watch_of(visit).outlines(visit.snapshot)
    found = everything = outlines.live()
    if words := visit.text("q").strip():
        found = named_by(found, words)
    if agent := visit.text("agent"):
        found = [one for one in found if agent in one.agents]
    by_state = {name: list(filter(test, found)) for name, test in _STATES.items()}
    state = visit.text("state") if visit.text("state") in _STATES else ""
    found = sorted(by_state[state], key=_ORDERS.get(visit.text("sort"), _ORDERS[""])[1])
    paging = Paging.asked(visit, PAGE_SIZE, len(found))
    return visit.fill(
        rows=[(one, _gist(one)) for one in found[paging.start : paging.end]],
        outlines=outlines.by_id,
        counts={name: len(some) for name, some in by_state.items()},
        state=state,
        agents=sorted({name for one in everything for name in one.agents}),
        orders=[(name, words) for name, (words, _) in _ORDERS.items()],
        has_any=bool(everything),
        paging=paging,
        project_title=names_at(visit.snapshot).title(visit.project),
    )


def _gist(outline: Outline) -> str:
    gist = without_markup(outline.answer) if outline.answer else outline.problem
    return "" if " ".join(gist.split()) == outline.title else gist
