"""Sessions in the viewer. What was worked out for one is kept for the write that comes next."""

import threading
from collections.abc import Callable
from functools import lru_cache

from markupsafe import Markup

from thoughtlog.adapters.dashboard.visit import Visit, step_link
from thoughtlog.adapters.exporters.document import Document
from thoughtlog.adapters.exporters.layout.growing import Places
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.sessions import Converted, document_of
from thoughtlog.adapters.exporters.viewer.page import Live, view
from thoughtlog.projections.session.state import Session

_MOST_KEPT = 6


class _Kept:
    def __init__(self) -> None:
        self.converted, self.converting = Converted(), threading.Lock()
        self.live, self.drawing = Live(Places(), Memo(), step_link), threading.Lock()


def shown_document(visit: Visit, session: Session) -> Document:
    kept = _kept(visit, session)
    with kept.converting:
        return document_of(visit.snapshot, session, visit.runtime.tools, kept.converted)


def view_of(visit: Visit, session: Session, marks: dict[str, str] | None = None) -> Markup:
    document, kept = shown_document(visit, session), _kept(visit, session)
    with kept.drawing:
        return view(document, kept.live, marks)


def _kept(visit: Visit, session: Session) -> _Kept:
    return visit.runtime.service(_latest_kept)(session.id, visit.text("at"))


def _latest_kept(_: object) -> Callable[[str, str], _Kept]:
    return lru_cache(_MOST_KEPT)(lambda session_id, at: _Kept())
