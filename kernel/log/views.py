"""Lazy, cached folds: the state of any stream at any position."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from typing import Any, Generic, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from thoughtlog.kernel.log.clock import parse_time
from thoughtlog.kernel.log.events import Entry, Projection, State
from thoughtlog.kernel.log.port import (
    Filing,
    Log,
    Row,
    filings,
    linked_records,
    require_intact,
    require_linked,
    unchecked_rows,
)
from thoughtlog.kernel.log.record import Change, Head, Header, damaged
from thoughtlog.kernel.log.timeline import Timeline
from thoughtlog.kernel.refusal import Refusal

_CACHED_STREAMS = 128
_CACHED_BYTES = 32 * 1024 * 1024
# However large, the last few stay: a call often needs a session, memory and tasks together.
_ALWAYS_CACHED = 4
_RECENT_RECORDS = 64
_WORTH_READING = 16
_LARGEST_KEPT_RECORD = 16 * 1024


class Folded(NamedTuple, Generic[State]):
    state: State
    changed_at: int = 0
    """The position of the stream's last record."""
    checked_to: int = 0
    weight: int = 0
    """Bytes of events folded: the cache's estimate of memory."""
    complete: bool = True
    """False if the stream has events from a later release, which were left out."""


class _Recent(NamedTuple):
    labels: Collection[str]
    stored: bytes
    """Empty if it is large, or this process's own."""


class Checkpoints(Protocol):
    """A cache of folded states outside the process. It picks the streams, and may lose any."""

    def load(self, stream: str, at: "Snapshot") -> Folded[Any] | None:
        """The stream as it was at some position that is not after `at`."""

    def offer(self, generation: bytes, stream: str, folded: Folded[Any]) -> None:
        """Hears of each newest state. It must return at once."""


class _Time(Struct, array_like=True, gc=False):
    position: int
    time: int


class _Changes(Struct, array_like=True, gc=False):
    salt: bytes
    project: str
    agent: str
    tool: str
    changes: list[Change]


class _Foldable(Struct, array_like=True, gc=False):
    """The part of a record that a fold needs."""

    hash: bytes
    digest: bytes
    header: _Time
    body: _Changes


_decode_foldable = msgspec.msgpack.Decoder(_Foldable).decode
_BODY_OPENING = 0x97  # a list of seven. Two more bytes announce the salt


class _Reading:
    """One pass over part of a stream, which notes its size and any unknown events."""

    def __init__(
        self, at: "Snapshot", projection: Projection[Any], key: str, after: int, upto: int
    ):
        self.last = self.weight = 0
        self.complete = True
        self.entries = self._read(at, projection, projection.stream(key), after, upto)

    def _read(
        self, at: "Snapshot", projection: Projection[Any], stream: str, after: int, upto: int
    ) -> Iterator[Entry]:
        log, timeline, latest = at.log, at.timeline, at.head.time
        earliest, start, setbacks = None if after == 0 else 0, 0, timeline.setbacks
        decode = projection.decoder.decode
        for position, stored in at.views.rows_of(at.head.generation, stream, after, upto):
            try:
                record = _decode_foldable(stored)
                body, header = record.body, record.header
                # The quick form of `require_intact`. A body mostly starts where the last one did.
                if not (content := stored[start:]) or content[0] != _BODY_OPENING:
                    content = stored[(start := stored.find(body.salt) - 3) :]
                if sha256(content).digest() != record.digest:
                    require_intact(log, (position, stored))
                if header.position != position:
                    raise damaged(position, f"it says that it is at {header.position}")
                # A second hash is worth its cost only where the time could be far out.
                if earliest is None or not earliest <= header.time <= latest:
                    for suspect in filter(None, (self.last, position)):
                        require_linked(log, suspect)
                self.last, earliest = position, header.time
                for change in body.changes:
                    time, as_stored = change.time or earliest, None
                    if setbacks:
                        time, as_stored = timeline.corrected(position, time), time
                    for raw in change.events if change.stream == stream else ():
                        self.weight += len(raw)
                        try:
                            event = decode(raw)
                        except msgspec.ValidationError:
                            projection.decode(raw)  # raises unless its type is unknown
                            self.complete = False
                        else:
                            yield Entry(position, time, body.project, body.agent, event, as_stored)
            except (msgspec.DecodeError, UnicodeError) as error:
                raise damaged(position, error) from None


def unknown_view(name: str) -> Refusal:
    message = f"A later release of thoughtlog wrote a {name} stream. Upgrade thoughtlog."
    return Refusal("upgrade_needed", message)


class Views:
    """Folds the streams of one log. States are immutable, so threads share them freely."""

    def __init__(
        self,
        log: Log,
        checkpoints: Checkpoints | None = None,
        links: Mapping[str, Any] | None = None,
    ) -> None:
        self.log = log
        self.links = {} if links is None else links
        """By name, how each view takes part in provenance."""
        self._checkpoints = checkpoints
        self._cache: OrderedDict[tuple[bytes, str], Folded[Any]] = OrderedDict()
        self._past: dict[tuple[bytes, str], Folded[Any]] = {}
        """The last fold that was older than the cached one: reads of the past come in runs."""
        self._empty: dict[tuple[bytes, str], Folded[Any]] = {}
        """Streams that had no record. Every call asks for a few, and they must evict no state."""
        self._recent: dict[tuple[bytes, int], _Recent] = {}
        """By position, the last records that this process appended or read."""
        self._weight = 0
        self._generation = b""
        self._timelines: dict[bytes, Timeline] = {}
        self._mutex = threading.Lock()

    def now(self) -> "Snapshot":
        head = self.log.head()
        if head.generation != self._generation:
            with self._mutex:
                self._cache.clear()
                self._past.clear()
                self._recent.clear()
                self._weight, self._generation = 0, head.generation
        return Snapshot(self, head, head.position)

    def timeline(self, head: Head) -> Timeline:
        if (timeline := self._timelines.get(head.generation)) is None:
            self._timelines = {head.generation: (timeline := Timeline(self.log, head))}
        return timeline

    def fold(self, projection: Projection[State], key: str, at: "Snapshot") -> Folded[State]:
        generation, stream = name = at.head.generation, projection.stream(key)
        known = self._cached(generation, stream, at.position) or self._empty.get(name)
        if known and known.checked_to >= at.position:
            return known
        if known and self._stays(stream, known, at):
            known = Folded(known.state, known.changed_at, at.position, known.weight, known.complete)
            self.keep(generation, stream, known)
            return known
        return self._fold(projection, key, at)

    def appended(self, generation: bytes, header: Header, stored: bytes = b"") -> None:
        """Hears of a durable record, so that no fold has to ask the store what it changed."""
        with self._mutex:
            self._recent[generation, header.position] = _Recent(header.labels, stored)
            if len(self._recent) > _RECENT_RECORDS:
                del self._recent[next(iter(self._recent))]

    def is_untouched(self, prefix: str, after: int, at: "Snapshot") -> bool:
        """Whether the records since are few, and none is filed under such a label."""
        labels = self._labels_since(after, at)
        return labels is not None and not any(label.startswith(prefix) for label in labels)

    def rows_of(self, generation: bytes, stream: str, after: int, upto: int) -> Iterable[Row]:
        """A stream's records, unchecked. Those that have just been read are not read again."""
        with suppress(KeyError):
            recent = ((at, self._recent[generation, at]) for at in range(after + 1, upto + 1))
            found = [(at, one.stored) for at, one in recent if stream in one.labels]
            if all(stored for _, stored in found):
                return found
        return unchecked_rows(self.log, after, upto, stream)

    def _stays(self, stream: str, known: Folded[Any], at: "Snapshot") -> bool:
        """Whether the stream surely has no further record."""
        if (labels := self._labels_since(known.checked_to, at)) is not None:
            return stream not in labels
        # A fold goes on from a state, but it would look for an empty stream from the start.
        return not (known.changed_at or self.log.labelled(stream, known.checked_to, at.position))

    def _labels_since(self, after: int, at: "Snapshot") -> list[str] | None:
        """None if only the index can tell. One read of others' records serves all the streams."""
        if at.position - after > _RECENT_RECORDS:
            return None
        names = [(at.head.generation, position) for position in range(after + 1, at.position + 1)]
        unread = [name[1] for name in names if name not in self._recent]
        if 0 < len(unread) <= _WORTH_READING:
            for header, stored in linked_records(self.log, unread[0] - 1, unread[-1]):
                is_small = len(stored) <= _LARGEST_KEPT_RECORD
                self.appended(at.head.generation, header, stored if is_small else b"")
        with suppress(KeyError):
            return [label for name in names for label in self._recent[name].labels]
        return None

    def _fold(self, projection: Projection[State], key: str, at: "Snapshot") -> Folded[State]:
        # A fork starts from its parent's state. Walk up, then fold down, to any depth.
        pending: list[tuple[str, int, _Reading, Iterator[Entry]]] = []
        generation = at.head.generation
        source: tuple[str, int] | None = (key, at.position)
        folded = Folded(projection.empty)
        while source:
            (key, upto), source = source, None
            cached = self._cached(generation, projection.stream(key), upto)
            if cached and cached.checked_to >= upto:
                folded = cached
                break
            if cached is None and self._checkpoints and not pending:
                cached = self._checkpoints.load(projection.stream(key), at)
            reading = _Reading(at, projection, key, cached.checked_to if cached else 0, upto)
            first = next(reading.entries, None)
            pending.append((key, upto, reading, chain([first] if first else [], reading.entries)))
            if cached:
                folded = cached
            elif first:
                source = projection.origin(first.event)
        for key, upto, reading, entries in reversed(pending):
            state = projection.evolve(folded.state, entries) if reading.last else folded.state
            folded = Folded(
                state,
                reading.last or folded.changed_at,
                upto,
                folded.weight + reading.weight,
                folded.complete and reading.complete,
            )
            self.keep(generation, projection.stream(key), folded)
        return folded

    def keep(self, generation: bytes, stream: str, folded: Folded[Any]) -> None:
        with self._mutex:
            old = self._cache.get((generation, stream))
            if generation != self._generation:
                return
            if not folded.changed_at:
                if len(self._empty) >= _CACHED_STREAMS:
                    self._empty.clear()
                self._empty[generation, stream] = folded
                return
            if old and old.checked_to > folded.checked_to:
                self._past = {(generation, stream): folded}
                return
            self._cache[generation, stream] = folded
            self._cache.move_to_end((generation, stream))
            self._weight += folded.weight - (old.weight if old else 0)
            while len(self._cache) > _CACHED_STREAMS or (
                self._weight > _CACHED_BYTES and len(self._cache) > _ALWAYS_CACHED
            ):
                self._weight -= self._cache.popitem(last=False)[1].weight
        if self._checkpoints:
            self._checkpoints.offer(generation, stream, folded)

    def _cached(self, generation: bytes, stream: str, upto: int) -> Folded[Any] | None:
        with self._mutex:
            cached = self._cache.get((generation, stream))
            if cached is None or cached.changed_at > upto:
                past = self._past.get((generation, stream))
                return past if past and past.changed_at <= upto <= past.checked_to else None
            self._cache.move_to_end((generation, stream))
            return cached


class Snapshot:
    """The whole store as of one position. Later writes never show in it."""

    def __init__(self, views: Views, head: Head, position: int) -> None:
        self.views = views
        self.log = views.log
        self.head = head
        self.position = position

    @property
    def timeline(self) -> Timeline:
        return self.views.timeline(self.head)

    def present(self) -> int:
        """The time of a call that is made now."""
        return self.timeline.present(self.head)

    def state(self, projection: Projection[State], key: str) -> State:
        return self.folded(projection, key).state

    def folded(self, projection: Projection[State], key: str) -> Folded[State]:
        return self.views.fold(projection, key, self)

    def entries(self, projection: Projection[Any], key: str, after: int = 0) -> Iterator[Entry]:
        """A stream's own events, for an index or a replay. A fork's start at the fork."""
        if self.views.is_untouched(projection.stream(key), after, self):
            return iter(())
        return _Reading(self, projection, key, after, self.position).entries

    def filings(self, prefix: str) -> Iterator[Filing]:
        return filings(self.log, prefix, self.position)

    def at(self, moment: int | str | None, field: str = "at") -> "Snapshot":
        """The store at a position or an ISO time. None means this snapshot."""
        if moment is None:
            return self
        if isinstance(moment, str):
            digits = moment.strip().removeprefix("-")
            is_number = digits.isascii() and digits.isdigit() and len(digits) < 20
            if is_number:
                moment = int(moment)
            else:
                moment = self.position_at(parse_time(moment, field, "a position or a time"))
        if not 0 <= moment <= self.head.position:
            raise Refusal(
                "unknown_position",
                f"{field}: the log has positions 1 to {self.head.position}, not {moment}. "
                "Give a `position` from an earlier reply, or an ISO time.",
                field,
            )
        return Snapshot(self.views, self.head, moment)

    def position_at(self, time: int) -> int:
        """The last position written at or before `time`."""
        return self.timeline.position_at(self.head, time)
