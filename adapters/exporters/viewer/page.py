"""A session as the viewer's markup. The page's script only shows, hides and moves what is here."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.exporters.cards import draw_flow
from thoughtlog.adapters.exporters.document import Call, Document
from thoughtlog.adapters.exporters.graph import flow, keys_of
from thoughtlog.adapters.exporters.layout.growing import Places
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.palette import KINDS
from thoughtlog.adapters.exporters.svg import picture
from thoughtlog.adapters.exporters.viewer.assets import fill, page
from thoughtlog.adapters.exporters.viewer.markdown import as_html
from thoughtlog.adapters.exporters.viewer.panel import Panels


class Live(NamedTuple):
    """What a view needs in the dashboard, where it is drawn again after each write."""

    places: Places
    memo: Memo
    link: Callable[[str], str]
    """The address of a ground outside the session, or nothing."""


def standalone_page(document: Document) -> str:
    return page(document.title, view(document), "file")


def view(
    document: Document, live: Live | None = None, marks: dict[str, str] | None = None
) -> Markup:
    """`marks` names steps to point out, each with a word for why, as when comparing two forks."""
    keys = keys_of(document)
    places, memo = (live.places, live.memo) if live else (None, None)
    graph = flow(document, memo)
    calls = document.calls
    once_stale = {step for call in calls for step in call.turned_stale}
    present = Counter(step.kind for step in document.steps)
    branches = Counter(step.branch for step in document.steps if step.branch)
    links = {
        vertex.key: live.link(vertex.reference)
        for vertex in graph.vertices
        if live and vertex.reference and not (vertex.ground and vertex.ground.state == "missing")
    }
    return fill(
        "view.html",
        document=document,
        canvas=Markup(picture(draw_flow(graph, places, memo), once_stale, memo)),
        kinds=[(kind, present[kind]) for kind in KINDS if kind in present],
        branches=branches.items(),
        answers=[(n, as_html(c.answer)) for n, c in enumerate(calls) if c.answer is not None],
        turns=_turns(calls),
        facts={
            "id": document.id,
            "steps": {keys[step.id]: [step.id, step.kind, step.branch] for step in document.steps},
            **_history(document, keys),
            "restsOn": {
                keys[step.id]: [keys[one] for one in step.rests_on if one in keys]
                for step in document.steps
                if step.confirmed is not None
            },
            "current": {keys[old]: new for old, new in _current_versions(document).items()},
            "links": links,
            "marks": {keys[step]: word for step, word in (marks or {}).items()},
        },
        in_dashboard=bool(live),
        panels=Panels(document),
        keys=keys,
    )


def _turns(calls: tuple[Call, ...]) -> list[tuple[float, bool]]:
    """How far along the slider each revision and each answer lies, and whether it is an answer."""
    found = (
        (round(index / max(1, len(calls) - 1), 3 if len(calls) < 200 else 2), bool(call.answer))
        for index, call in enumerate(calls)
        if call.answer or call.superseded
    )
    return list(dict.fromkeys(found))


def _current_versions(document: Document) -> dict[str, str]:
    """By each superseded step."""
    later = {step.id: step.replaced_by for step in document.steps if step.replaced_by}
    # Newest first, so that a long run of revisions is walked once.
    for old in reversed(later):
        while later[old] in later and later[old] != old:
            later[old] = later[later[old]]
    return later


def _history(document: Document, keys: dict[str, str]) -> dict[str, Any]:
    """Each answer's path is given by how it differs from the last, which keeps the page small."""
    calls = [_call_facts(call, keys) for call in document.calls]
    last: tuple[str, ...] = ()

    def changed(support: Iterable[str]) -> list[str]:
        return sorted(keys[step] for step in {*last} ^ {*support})

    for facts, call in zip(calls, document.calls, strict=True):
        if call.answer is not None:
            facts["path"], last = changed(call.support), call.support
    return {"calls": calls, "path": changed(document.support)}


def _call_facts(call: Call, keys: dict[str, str]) -> dict[str, Any]:
    changed = {
        "added": call.added,
        "superseded": call.superseded,
        "stale": call.turned_stale,
        "cleared": call.cleared,
        "confirmed": call.confirmed,
    }
    facts: dict[str, Any] = {name: [keys[id] for id in ids] for name, ids in changed.items() if ids}
    if call.answer_outdated:
        facts["outdated"] = True
    return facts | {"at": call.position, "time": call.time, "agent": call.agent, "tool": call.tool}
