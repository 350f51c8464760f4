"""One session in the viewer: `session/<id>`, or `session/<id>/<step>`."""

from markupsafe import Markup

from thoughtlog.adapters.dashboard.views import view_of
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session


def version(visit: Visit) -> int:
    return visit.snapshot.folded(SESSION, _session(visit).id).changed_at


def render(visit: Visit) -> Markup:
    session = _session(visit)
    return visit.fill(session=session, view=view_of(visit, session))


def _session(visit: Visit) -> Session:
    return visit.session("".join(visit.parts[:1]))
