"""Two sessions side by side, with what differs pointed out: `compare?id=<one>&id=<other>`."""

from markupsafe import Markup

from thoughtlog.adapters.dashboard.views import view_of
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal
from thoughtlog.projections.session.diff import difference
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session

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
    views = [view_of(visit, first, left), view_of(visit, other, right)]
    return visit.fill(found=found, views=views, most=MOST_LISTED)


def _pair(visit: Visit) -> list[Session]:
    """A parent comes before its fork, however they were chosen."""
    given = visit.query.get("id", [])
    if len(given) != 2:
        raise Refusal("invalid_argument", f"Tick two sessions to compare, not {len(given)}.")
    return sorted(map(visit.session, given), key=lambda session: session.opened_at)
