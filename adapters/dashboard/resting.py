"""What a fact or a task rests on, and what rests on a fact."""

from collections.abc import Iterable
from typing import NamedTuple

from thoughtlog.adapters.dashboard.visit import Visit, step_link
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Call
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import titled
from thoughtlog.projections.anchors.state import id_in
from thoughtlog.projections.memory.facts import Observation
from thoughtlog.projections.memory.links import LINKS
from thoughtlog.projections.provenance.affected import Detail, resting_on
from thoughtlog.projections.provenance.changes import MISSING
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.session.fold import SESSION


class Basis(NamedTuple):
    kind: str
    link: str
    text: str
    home: str
    """A step's session, or a fact's entity."""
    fault: str


def grounds_of(visit: Visit, refs: Iterable[str]) -> list[Basis]:
    """The steps and facts among `refs`. Code is drawn apart, with its lines."""
    grounds, found = Grounds(visit.snapshot), []
    for ref in (Reference.parse(one) for one in refs if not id_in(one)):
        kind = ref.kind or "step"
        if (one := grounds.standing(ref)) is None:
            found.append(Basis(kind, "", short_ref(str(ref)), "", MISSING))
            continue
        fault = "stale" * one.stale if one.status == "active" else one.status
        if one.deleted:
            fault = ", ".join(filter(None, [fault, "its session was deleted"]))
        if ref.kind:
            text, home = one.text, one.title
        else:
            text, home = titled(one.title, one.text), visit.snapshot.state(SESSION, ref.key).title
        found.append(Basis(kind, "" if one.deleted else step_link(str(ref)), text, home, fault))
    return found


def current_grounds(visit: Visit, refs: Iterable[str]) -> list[str]:
    return edits.current_grounds(_dry_call(visit), refs)


def dependents(visit: Visit, facts: Iterable[Observation]) -> list[Detail]:
    """All that would be stale without them, nearest first."""
    refs = [LINKS.ref(label_part(visit.project), name) for one in facts for name in one.ids]
    found = resting_on(_dry_call(visit), refs)
    return found.details if found else []


def _dry_call(visit: Visit) -> Call:
    return edits.dry_call(visit.runtime, visit.snapshot, visit.project, visit.now)
