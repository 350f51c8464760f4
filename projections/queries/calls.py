"""Lists and filters the recorded calls."""

from collections.abc import Iterator, Sequence
from heapq import merge
from typing import Any, NamedTuple

from thoughtlog.kernel import Shape
from thoughtlog.kernel.dispatch.long_writes import FILLER
from thoughtlog.kernel.dispatch.recording import subject_label
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.port import Log, rows
from thoughtlog.kernel.log.record import Record, read_record
from thoughtlog.projections.session.fold import SESSION


class RecordedCall(Shape, frozen=True, omit_defaults=True):
    position: int
    time: str
    project: str
    agent: str
    tool: str
    arguments: dict[str, Any]
    outcome: str
    refusal: dict[str, Any] | None = None
    via: str | None = None
    repeat_of: int | None = None
    sessions: list[str] | None = None
    """The ids of those that it changed."""


class Selection(NamedTuple):
    """A filter on calls. A field that is None matches every call."""

    session_id: str | None = None
    project: str | None = None
    tool: str | None = None
    agent: str | None = None
    positions: Sequence[int] | None = None
    """In order."""
    only: str | None = None
    """`changes` or `refused`."""

    def between(self, log: Log, after: int, upto: int) -> Iterator[Record]:
        """Oldest first."""
        found = rows(log, after, upto)
        if self.session_id:
            stream = SESSION.stream(self.session_id)
            found = merge(*(rows(log, after, upto, one) for one in (stream, subject_label(stream))))
        if self.positions is not None:
            chosen = [one for one in self.positions if after < one <= upto]
            if self.session_id:
                found = filter(lambda row: row[0] in chosen, found)
            else:
                found = (row for one in chosen for row in rows(log, one - 1, one))
        # Looking for a name among the bytes is several times quicker than decoding them.
        name = (self.agent or self.tool or self.project or "").encode()
        for row in (row for row in found if name in row[1]):
            body = (record := read_record(*row)).body
            wanted = self.project in (None, body.project) and self.agent in (None, body.agent)
            is_kind = {"changes": bool(body.changes), "refused": record.header.outcome == "refused"}
            wanted = wanted and is_kind.get(self.only or "", True)
            if wanted and self.tool in (None, body.tool) and body.tool != FILLER:
                yield record

    def last(self, log: Log, after: int, upto: int, count: int) -> list[Record]:
        """Reads back from the end in growing stretches, so that a long log costs no more."""
        found: list[Record] = []
        stretch = count
        while upto > after and len(found) < count:
            start = max(after, upto - stretch)
            found = [*self.between(log, start, upto), *found][-count:]
            upto, stretch = start, min(stretch * 4, max(count, 50_000))
        return found


def recorded_call(record: Record) -> RecordedCall:
    header, body = record.header, record.body
    prefix = SESSION.stream("")
    streams = [change.stream for change in body.changes]
    return RecordedCall(
        position=header.position,
        time=iso(header.time),
        project=body.project,
        agent=body.agent,
        tool=body.tool,
        arguments=record.arguments,
        outcome=header.outcome,
        refusal=body.details.refusal,
        via=body.details.via,
        repeat_of=body.details.repeat_of,
        sessions=[one.removeprefix(prefix) for one in streams if one.startswith(prefix)] or None,
    )
