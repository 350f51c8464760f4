"""Carries the anchors of a bundle's session. Verdicts stay at home, with their checkouts."""

from typing import Any

from thoughtlog.kernel import Call, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.events import CodeCited, CodeFound, Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.rules import attach
from thoughtlog.projections.anchors.state import CITED, KIND, id_in
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.session.statements import ANSWER


def anchors_of(snapshot: Snapshot, session: Session) -> list[CodeCited | CodeFound]:
    anchors = snapshot.state(ANCHORS, label_part(names_at(snapshot).key(session.project)))
    cited = sorted(set(map(id_in, [*session.citers, *session.answer_supports()])))
    events: list[CodeCited | CodeFound] = [
        CodeCited(name, anchors.by_id[name])
        for name in cited
        if name.startswith(CITED) and name in anchors.by_id
    ]
    for item in [*(node.id for node in session.nodes), ANSWER] if anchors.found else []:
        if ids := anchors.found.get(owner := Owner(SESSION.name, item, session.id)):
            events.append(CodeFound(owner, ids, tuple(anchors.by_id[name] for name in ids)))
    return events


def take_anchors(call: Call, session_id: str, events: list[CodeCited | CodeFound]) -> None:
    """`session_id` is what the bundle's session became here. What this store has anchored stays."""
    key = label_part(call.project)
    known, session = call.state(ANCHORS, key), call.state(SESSION, session_id)
    cited = (one for one in events if isinstance(one, CodeCited) and one.id.startswith(CITED))
    call.emit(ANCHORS, key, *(one for one in cited if one.id not in known.by_id))
    found = {
        Owner(SESSION.name, one.owner.item, session_id): one.anchors
        for one in events
        if isinstance(one, CodeFound) and (one.owner.item == ANSWER or session.node(one.owner.item))
    }
    attach(call, {owner: anchors for owner, anchors in found.items() if owner not in known.found})


def rehomed(value: Any, project: str) -> Any:
    """An event whose references to code lead to this project's anchors."""
    if isinstance(value, dict):
        return {name: rehomed(one, project) for name, one in value.items()}
    if isinstance(value, list):
        return [rehomed(one, project) for one in value]
    if isinstance(value, str) and value.startswith(KIND):
        ref = Reference.parse(value)
        if ref.is_keyed and id_in(value).startswith(CITED):
            return str(ref.under(label_part(project)))
    return value
