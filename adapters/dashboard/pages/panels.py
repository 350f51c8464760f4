"""The panels of a session's steps, which its view fetches when it needs them.

`panels/<id>?step=n4` gives the open step's. `panels/<id>?from=0` gives every step's words.
"""

from markupsafe import Markup

from thoughtlog.adapters.dashboard.step_forms import panel_additions
from thoughtlog.adapters.dashboard.views import shown_document
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.exporters.graph import keys_of
from thoughtlog.adapters.exporters.viewer.panel import Panels


def render(visit: Visit) -> Markup:
    session = visit.session("".join(visit.parts[:1]))
    document = shown_document(visit, session)
    keys, panels = keys_of(document), Panels(document, in_dashboard=True)
    if opened := visit.text("step"):
        return Markup().join(
            panels.html(one, panel_additions(visit, session, session[one.id]))
            for one in document.steps
            if keys[one.id] == opened
        )
    template = Markup('<template data-step="{}"><p class="prose">{}</p></template>')
    steps = document.steps[visit.number("from") :]
    return Markup().join(template.format(keys[one.id], panels.words(one)) for one in steps)
