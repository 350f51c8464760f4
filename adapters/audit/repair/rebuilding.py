"""Makes a whole record for each damaged one, with as much of it as could be proved."""

import os
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

from msgspec import Raw
from msgspec.msgpack import decode, encode

from thoughtlog.adapters.audit.repair.stand_ins import Gap, Later, session_note, stand_ins
from thoughtlog.adapters.audit.repair.survey import Damage, Survey, is_stream
from thoughtlog.adapters.host.views import projection_named
from thoughtlog.kernel import Entry, Projection
from thoughtlog.kernel.log.record import (
    CLOCK_LABEL,
    GENESIS,
    REDACTION_LABEL,
    Body,
    Change,
    Details,
    Header,
    Sealed,
    chain,
    label_part,
    pack_arguments,
    read_header,
    stated_hash,
    unseal,
)
from thoughtlog.kernel.refusal import StoreFault

LOST_TOOL = "lost"


class Rebuilder:
    """Puts the new records in `survey.replaced`."""

    def __init__(self, survey: Survey, project: str) -> None:
        self._survey = survey
        self._projects = {label_part(one): one for one in survey.projects | {project}}
        self._project = project
        self._states: dict[str, tuple[int, Any]] = {}
        self.unlinked: dict[int, bytes] = {}
        for positions in survey.streams.values():
            positions.sort()
        damaged = survey.damaged
        self._labels = survey.source.filings({at for at in damaged if not damaged[at].header})
        for position, damage in damaged.items():
            if damage.header:
                self._labels[position] = decode(damage.header, type=Header).labels
        for position, damage in damaged.items():
            self._rebuild(position, damage)
        for position in sorted({at + step for at in [*damaged, *survey.mended] for step in (0, 1)}):
            if position <= survey.end:
                sealed = unseal(survey.stored(position))
                if chain(self.hash_at(position - 1), sealed.digest, sealed.header) != sealed.hash:
                    self.unlinked[position] = sealed.checksum

    def hash_at(self, position: int) -> bytes:
        return stated_hash(self._survey.stored(position)) if position else GENESIS

    def time_at(self, position: int) -> int:
        return position and read_header(position, self._survey.stored(position))[1].time

    def project_of(self, tag: str) -> str:
        """The project whose label starts with `tag`, or a stand-in name with the same label."""
        known = (name for label, name in self._projects.items() if label.startswith(tag))
        return next(known, f"redacted-project-{tag:0<24}")

    def _rebuild(self, position: int, damage: Damage) -> None:
        survey, labels = self._survey, self._labels.get(position, {})
        header = decode(damage.header, type=Header) if damage.header else None
        time = header.time if header else self._likely_time(position, damage)
        body = decode(damage.body, type=Body) if damage.body else self._stand_in(position, time)
        encoded = damage.body or Raw(encode(body))
        actual = sha256(encoded).digest()
        if header is None:
            labels = {one: note for one, note in labels.items() if not is_stream(one)}
            labels |= self._labels_of(position, time, body)
            outcome = "refused" if body.details.refusal else "ok"
            header = Header(position, time, outcome, labels)
        digest, raw = damage.digest or actual, damage.header or Raw(encode(header))
        own_hash = damage.hash or chain(self.hash_at(position - 1), digest, raw)
        survey.replaced[position] = encode(Sealed(own_hash, digest, raw, encoded))
        if actual != survey.vouched.redacted.get(position, digest):
            survey.digests[position] = actual
        for stream in filter(is_stream, header.labels):
            insort(survey.streams[stream], position)

    def _likely_time(self, position: int, damage: Damage) -> int:
        """The time that the record states, if that lies between its neighbours' times."""
        survey, earliest = self._survey, self.time_at(position - 1)
        onward = (at for at in range(position + 1, survey.end + 1) if at not in survey.damaged)
        latest = self.time_at(next(onward, 0)) or earliest
        with suppress(StoreFault):
            if earliest <= (stated := read_header(position, damage.stored)[1].time) <= latest:
                return stated
        is_setback = CLOCK_LABEL in self._labels.get(position, {})
        return latest if is_setback or not earliest else earliest

    def _stand_in(self, position: int, time: int) -> Body:
        survey, labels = self._survey, self._labels.get(position, {})
        streams = [*filter(is_stream, labels)]
        # Its filings may be lost with it. Then any stream may have a gap here.
        if not (survey.damaged[position].header or survey.source.is_whole):
            streams += sorted(survey.streams.keys() - labels.keys())
        changes, project = [], None
        for stream in streams:
            view, _, key = stream.partition("/")
            state = self._state(stream, position - 1)
            later, history = partial(self._later, stream, position), partial(self._before, position)
            gap = Gap(position, time, key, labels, labels.get(stream), state, later, history)
            events = stand_ins(view, gap)
            if events or stream in labels:
                changes.append(Change(stream, [Raw(encode(one)) for one in events]))
                # The project of a session is that of the record which opens it.
                if view == "session" and not (state.id and project) and (note := session_note(gap)):
                    project = self.project_of(note.project)
                elif view in ("memory", "tasks"):
                    project = project or self.project_of(key)
        arguments = pack_arguments({}, [])
        project = project or self._project
        return Body(os.urandom(16), project, "repair", LOST_TOOL, changes, arguments, Details())

    def _labels_of(self, position: int, time: int, body: Body) -> dict[str, bytes]:
        labels = {REDACTION_LABEL: b""} if body.details.redaction else {}
        for stream in (change.stream for change in body.changes):
            entries = _entries(stream, position, time, body)
            state = self._evolve(stream, self._state(stream, position - 1), entries)
            labels[stream] = _projection(stream).note(state)
            labels |= {label: b"" for entry in entries for label in entry.event.labels(stream)}
        return labels

    def _state(self, stream: str, upto: int) -> Any:
        after, state = self._states.get(stream, (upto + 1, None))
        if after > upto:
            after, state = 0, _projection(stream).empty
        entries = [entry for one in self._read(stream, after, upto) for entry in one.entries]
        state = self._evolve(stream, state, entries)
        self._states[stream] = upto, state
        return state

    def _evolve(self, stream: str, state: Any, entries: list[Entry]) -> Any:
        projection = _projection(stream)
        if entries and (origin := projection.origin(entries[0].event)):
            state = self._state(projection.stream(origin[0]), origin[1])
        return projection.evolve(state, entries)

    def _later(self, stream: str, position: int) -> Iterator[Later]:
        gaps = (at for at, labels in self._labels.items() if at > position and stream in labels)
        return self._read(stream, position, min(gaps, default=self._survey.end))

    def _read(self, stream: str, after: int, upto: int) -> Iterator[Later]:
        positions = self._survey.streams.get(stream, [])
        for position in positions[bisect_right(positions, after) : bisect_right(positions, upto)]:
            record = self._survey.record(position)
            entries = _entries(stream, position, record.header.time, record.body)
            yield Later(record.header.labels[stream], entries)

    def _before(self, position: int, stream: str) -> Iterator[tuple[int, bytes]]:
        positions = self._survey.streams.get(stream, [])
        for at in reversed(positions[: bisect_left(positions, position)]):
            yield at, self._survey.record(at).header.labels[stream]


def _projection(stream: str) -> Projection[Any]:
    return projection_named(stream.partition("/")[0])


def _entries(stream: str, position: int, time: int, body: Body) -> list[Entry]:
    return [
        Entry(position, change.time or time, body.project, body.agent, event)
        for change in body.changes
        if change.stream == stream
        for event in map(_projection(stream).decode, change.events)
        if event is not None
    ]
