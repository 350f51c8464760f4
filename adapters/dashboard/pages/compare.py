"""Two sessions side by side, with what differs pointed out: `compare?id=<one>&id=<other>`."""

from markupsafe import Markup

from thoughtlog.adapters.dashboard.views import view_of
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal
from thoughtlog.projections.session.diff import difference
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.readings import is_line, name_of, shown
from thoughtlog.projections.session.state import Node, Session

MOST_LISTED = 200


def version(visit: Visit) -> list[int]:
    return [visit.snapshot.folded(SESSION, one.id).changed_at for one in _pair(visit)]


def render(visit: Visit) -> Markup:
    first, other = _pair(visit)
    found = difference(first, other)
    left = {one.id: "− only here" for one in found.removed}
    left |= {one.id: f"≠ {one.other_id} on the other side" for one in found.revised}
    right = {one.id: "+ only here" for one in found.added}
    right |= {one.other_id: f"≠ {one.id} on the other side" for one in found.revised}
    reworded = {one.other_id for one in found.revised}
    settled = [other[one] for one in found.cleared if one not in reworded]
    confirmed = [node for node in settled if _is_confirmed_only_there(first, node)]
    right |= {node.id: "✓ confirmed" for node in confirmed}
    views = [view_of(visit, first, left), view_of(visit, other, right)]
    names = {one.name for one in found.numbers or ()}

    def is_worded(session: Session, step_id: str) -> bool:
        """False for a line of `calculate` that is listed among the numbers."""
        return not (is_line(step := session[step_id].step) and name_of(step) in names)

    return visit.fill(
        found=found,
        numbers=[
            (one.name, *(side and shown(side) for side in (one.before, one.after)))
            for one in found.numbers or ()
        ],
        revised=[one for one in found.revised if is_worded(other, one.other_id)],
        added=[one for one in found.added if is_worded(other, one.id)],
        removed=[one for one in found.removed if is_worded(first, one.id)],
        confirmed=confirmed,
        cleared=[node for node in settled if node.id not in right],
        turned_stale=[other[one] for one in found.turned_stale],
        views=views,
        most=MOST_LISTED,
    )


def _is_confirmed_only_there(first: Session, node: Node) -> bool:
    ours = first.node(node.id)
    return node.confirmation not in (None, ours and ours.confirmation)


def _pair(visit: Visit) -> list[Session]:
    """A parent comes before its fork, however they were chosen."""
    given = visit.query.get("id", [])
    if len(given) != 2:
        raise Refusal("invalid_argument", f"Tick two sessions to compare, not {len(given)}.")
    return sorted(map(visit.session, given), key=lambda session: session.opened_at)
