"""A session as the viewer's markup. The page's script only shows, hides and moves what is here."""

from collections import Counter
from typing import Any

from markupsafe import Markup

from thoughtlog.adapters.exporters.cards import draw_flow
from thoughtlog.adapters.exporters.document import Call, Document
from thoughtlog.adapters.exporters.graph import flow, keys_of
from thoughtlog.adapters.exporters.palette import KINDS
from thoughtlog.adapters.exporters.svg import picture
from thoughtlog.adapters.exporters.viewer.assets import fill, page
from thoughtlog.adapters.exporters.viewer.markdown import as_html
from thoughtlog.adapters.exporters.viewer.panel import Panels

MOST_BRANCHES_IN_LEGEND = 8


def standalone_page(document: Document) -> str:
    return page(document.title, view(document), "file")


def view(
    document: Document, *, in_dashboard: bool = False, marks: dict[str, str] | None = None
) -> Markup:
    """`marks` names steps to point out, each with a word for why, as when comparing two forks."""
    keys = keys_of(document)
    graph = flow(document)
    calls = document.calls
    once_stale = {step for call in calls for step in call.turned_stale}
    present = Counter(step.kind for step in document.steps)
    branches = Counter(step.branch for step in document.steps if step.branch)
    return fill(
        "view.html",
        document=document,
        canvas=Markup(picture(draw_flow(graph), once_stale)),
        kinds=[(kind, present[kind]) for kind in KINDS if kind in present],
        branches=branches.most_common(MOST_BRANCHES_IN_LEGEND),
        answers=[(n, as_html(c.answer)) for n, c in enumerate(calls) if c.answer is not None],
        turns=_turns(calls),
        facts={
            "id": document.id,
            "steps": {keys[step.id]: [step.id, step.kind, step.branch] for step in document.steps},
            "calls": [_call_facts(call, keys) for call in calls],
            "support": [keys[step] for step in document.support],
            "restsOn": {
                keys[step.id]: [keys[one] for one in step.rests_on if one in keys]
                for step in document.steps
                if step.confirmed is not None
            },
            "outside": {v.key: v.reference for v in graph.vertices if v.reference},
            "marks": {keys[step]: word for step, word in (marks or {}).items()},
        },
        in_dashboard=in_dashboard,
        panels=Panels(document, in_dashboard=in_dashboard),
    )


def _turns(calls: tuple[Call, ...]) -> list[tuple[float, bool]]:
    """How far along the slider each revision and each answer lies, and whether it is an answer."""
    found = (
        (round(index / max(1, len(calls) - 1), 3 if len(calls) < 200 else 2), bool(call.answer))
        for index, call in enumerate(calls)
        if call.answer or call.superseded
    )
    return list(dict.fromkeys(found))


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
