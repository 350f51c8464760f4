"""The audit log, newest first: every call of the project, reads and refusals included."""

from functools import partial
from typing import NamedTuple

from markupsafe import Markup
from msgspec import json

from thoughtlog.adapters.dashboard.activity import phrases, write_at
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.dashboard.watch import MOST_SCANNED, watch_of
from thoughtlog.kernel.dispatch.recording import subject_label
from thoughtlog.kernel.log.record import Record
from thoughtlog.kernel.wording import one_line, shortened
from thoughtlog.projections.queries.calls import Selection
from thoughtlog.projections.queries.outlines import Outline, Outlines, named_by
from thoughtlog.projections.session.catalogue import matching_ids
from thoughtlog.projections.session.fold import SESSION

PAGE_SIZE = 100
LONGEST_ARGUMENTS = 4_000


class Line(NamedTuple):
    gist: str
    arguments: str
    sessions: list[str]
    is_idle: bool
    """Its tool writes, but this call changed nothing."""


def render(visit: Visit) -> Markup:
    snapshot, watch = visit.snapshot, watch_of(visit)
    outlines, recent = watch.outlines(snapshot), watch.calls(snapshot)
    upto = min(visit.number("upto", snapshot.position), snapshot.position)
    given = visit.text("session").strip()
    named = _sessions_named(outlines, given) if given else []
    # An id may be that of another project's session.
    ids = [one.id for one in named] or matching_ids(snapshot, given)
    session = ids[0] if len(ids) == 1 else None
    selection = Selection(
        session,
        None if session else visit.project,
        visit.text("tool") or None,
        visit.text("agent") or None,
        only=visit.text("only"),
    )
    floor = 0 if given else max(upto - MOST_SCANNED, 0)
    found = selection.last(snapshot.log, floor, upto, PAGE_SIZE + 1) if session or not given else []
    older = found.pop(0).header.position if len(found) > PAGE_SIZE else floor
    rows = []
    for record in reversed(found):
        position = record.header.position
        said = phrases(visit, outlines, write_at(visit, position)) if record.body.changes else []
        rows.append((record, watch.once(("line", position), partial(_line, visit, record)), said))
    return visit.fill(
        rows=rows,
        older=older,
        recent=recent,
        outlines=outlines.by_id,
        named=named,
        is_unresolved=bool(given and not session),
    )


def _sessions_named(outlines: Outlines, given: str) -> list[Outline]:
    """A whole title, or else the start of an id, counts for more than a part of a title."""
    found = named_by(sorted(outlines.by_id.values(), key=lambda one: -one.updated), given)
    return (
        [one for one in found if one.title.casefold() == given.casefold()]
        or [one for one in found if one.id.startswith(given.lower())]
        or found
    )


def _line(visit: Visit, record: Record) -> Line:
    arguments = record.arguments
    written = json.format(json.encode(arguments)).decode()
    told = {name: value for name, value in arguments.items() if name != "sessionId"}
    gist = ", ".join(
        f"{name}: {value if isinstance(value, str) else json.encode(value).decode()}"
        for name, value in told.items()
    )
    streams = (label.removeprefix(subject_label("")) for label in record.header.labels)
    prefix = SESSION.stream("")
    sessions = [stream.removeprefix(prefix) for stream in streams if stream.startswith(prefix)]
    tool = None if record.body.changes else visit.runtime.tools.find(record.body.tool)
    is_idle = tool is not None and not tool.read_only
    return Line(one_line(gist, 100), shortened(written, LONGEST_ARGUMENTS), sessions, is_idle)
