"""The forms for a step and for an answer. Only those are offered that would have an effect."""

import json
from collections.abc import Iterable

from markupsafe import Markup

from thoughtlog.adapters.dashboard.code import cited_code
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.exporters.viewer.panel import Additions
from thoughtlog.adapters.host.edits import arguments_of, continued, way_to_revise
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import heading, listed
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.provenance.changes import stale_steps_under
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.session.state import Node, Session


def panel_additions(visit: Visit, session: Session, node: Node) -> Additions:
    named = [Owner("session", node.id, session.id)]
    return Additions(
        step_forms(visit, session, node, in_panel=True),
        cited_code(visit, f"{session.id}-{node.slot}", node.supports, named),
    )


def step_forms(visit: Visit, session: Session, node: Node, *, in_panel: bool = False) -> Markup:
    if node.superseded or not _may_write(visit):
        return Markup()
    way = way_to_revise(visit.runtime, session, node)
    rivals = (side for one in session.open_conflicts() for side in (one.ours, one.theirs))
    has_inputs = way in ("revise_input", "revise_stage")
    given = arguments_of(visit.runtime, session, node) if has_inputs else {}
    return visit.part(
        "step_forms.html",
        session=session,
        node=node,
        way=None if way == "change_number" and node.id in rivals else way,
        arguments=[(name, heading(name), _as_typed(value)) for name, value in given.items()],
        continued=listed(continued(session, node), 5) if way == "revise_input" else "",
        first=to_settle_first(visit, node.supports, session.id) if node.stale else [],
        grounds=map(session.ref, node.supports),
        in_panel=in_panel,
    )


def answer_forms(visit: Visit, session: Session) -> Markup:
    if not (session.answer and _may_write(visit)):
        return Markup()
    supports = session.answer.based_on or [node.id for node in session.stale()]
    first = to_settle_first(visit, supports, session.id) if session.answer.outdated else []
    return visit.part("answer_forms.html", session=session, first=first)


def _may_write(visit: Visit) -> bool:
    return visit.trusted and not visit.text("at")


def to_settle_first(visit: Visit, supports: Iterable[str], home: str = "") -> list[tuple[str, str]]:
    """References and names of what would keep it stale if it were confirmed, premises first."""
    grounds = Grounds(visit.snapshot)
    latest = [grounds.versions(Reference.parse(one, home))[-1] for one in supports]
    facts = ((ref, grounds.standing(ref)) for ref in dict.fromkeys(latest) if ref.kind)
    steps = stale_steps_under(grounds, map(str, latest))
    return [
        *((str(ref), f"{ref.item} {step.title}") for ref, step in steps),
        *((str(ref), fact.text) for ref, fact in facts if fact and fact.stale),
    ]


def _as_typed(value: object) -> str:
    if isinstance(value, list) and value:
        return (
            "[\n" + ",\n".join(f"  {json.dumps(one, ensure_ascii=False)}" for one in value) + "\n]"
        )
    indent = 2 if isinstance(value, dict) else None
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)
