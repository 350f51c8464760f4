"""One session in the viewer: `session/<id>`, or `session/<id>/<step>`."""

from markupsafe import Markup

from thoughtlog.adapters.dashboard.step_forms import answer_forms
from thoughtlog.adapters.dashboard.views import view_of
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.session.catalogue import known_id
from thoughtlog.projections.session.fold import SESSION


def version(visit: Visit) -> int:
    return visit.snapshot.folded(SESSION, _session_id(visit)).changed_at


def render(visit: Visit) -> Markup:
    session = visit.snapshot.state(SESSION, _session_id(visit))
    if not session.is_live:
        return visit.part("deleted.html", session=session, step=visit.parts[1:2])
    return visit.fill(
        session=session, view=view_of(visit, session), forms=answer_forms(visit, session)
    )


def _session_id(visit: Visit) -> str:
    return known_id(visit.snapshot, "".join(visit.parts[:1]), "session", shortest=1)
