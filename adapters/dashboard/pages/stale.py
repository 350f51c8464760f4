"""Everything in the project that rests on something that changed, by cause."""

from markupsafe import Markup

from thoughtlog.adapters.dashboard.causes import cards
from thoughtlog.adapters.dashboard.paging import Paging
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.projections.queries.causes import causes_in

PAGE_SIZE = 10
MOST_ROWS = 6
MOST_ROWS_OF_ONE = 100


def render(visit: Visit) -> Markup:
    outlines = watch_of(visit).outlines(visit.snapshot)
    causes = causes_in(visit.snapshot, visit.project, outlines, everything=True).listed
    most, chosen = MOST_ROWS, visit.text("cause")
    if chosen:
        causes = [one for one in causes if (one.name or "unknown") == chosen]
        most = visit.number("most", MOST_ROWS_OF_ONE)
    paging = Paging.asked(visit, PAGE_SIZE, len(causes))
    shown = list(cards(visit, outlines, causes[paging.start : paging.end], most))
    return visit.fill(
        cards=shown,
        paging=paging,
        most=most,
        chosen=chosen,
    )
