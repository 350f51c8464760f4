"""The store as one checkout sees it.

No stream is ever told that code broke, since that holds in one checkout only. Instead, what a
checkout's broken anchors would make stale is worked out here, and laid over the stored states.
"""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from thoughtlog.kernel import Entry, Projection, Snapshot
from thoughtlog.kernel.log.events import State
from thoughtlog.kernel.log.port import unchecked_rows
from thoughtlog.kernel.log.record import read_header
from thoughtlog.kernel.log.views import Folded
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.shapes import Verdict
from thoughtlog.projections.anchors.state import Anchors, reference
from thoughtlog.projections.provenance.events import CITATIONS, Cited, citers_prefix
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.protocol import Ground
from thoughtlog.projections.provenance.stating import Statements

_MOST_RECORDS_FOLLOWED = 2_000
_STATES_KEPT = 8


class Marks(NamedTuple):
    """What broken code does to one stream."""

    found: Mapping[str, list[str]]
    """By item, its broken found anchors."""
    unsound: tuple[str, ...] = ()
    flipped: frozenset[str] = frozenset()
    """The stream's own items that this makes unsound."""


class _Overlay(NamedTuple):
    version: tuple[bytes, int]
    """The log's generation, and `Anchors.alarms`."""
    position: int
    marks: dict[str, Marks]
    """By stream."""
    told: dict[str, str]
    """Each reference that code makes unsound, by the prefix of its citers' labels."""


class Lens:
    """Works out what one checkout's broken code makes stale in a project, and caches that."""

    def __init__(self, checkout: str, key: str, statements: Mapping[str, Statements]) -> None:
        self.checkout, self.key, self._statements = checkout, key, statements
        self.today: dict[str, Verdict] = {}
        """The latest verdicts, whose lines may be newer than the recorded ones."""
        self._latest: _Overlay | None = None
        self._past: _Overlay | None = None
        self._states: OrderedDict[str, tuple[Marks, Any, Any]] = OrderedDict()
        self._mutex = threading.RLock()

    def marks(self, stored: Snapshot, anchors: Anchors) -> dict[str, Marks]:
        version = (stored.head.generation, anchors.alarms)
        with self._mutex:
            is_past = stored.position < stored.head.position
            last = (self._past if is_past else self._latest) or self._latest
            gap = stored.position - last.position if last and last.version == version else -1
            work = _Spread(self, stored)
            if not (last and 0 <= gap <= _MOST_RECORDS_FOLLOWED and work.follow(last)):
                (work := _Spread(self, stored)).start(anchors)
            overlay = _Overlay(version, stored.position, work.marks, work.told)
            self._past, self._latest = (overlay, self._latest) if is_past else (None, overlay)
        return overlay.marks

    def marked(self, projection: Projection[State], key: str, state: State, marks: Marks) -> State:
        stream = projection.stream(key)
        with self._mutex:
            kept = self._states.pop(stream, None)
            if not (kept and kept[0] is marks and kept[1] is state):
                seen = state
                if marks.found:
                    seen = self._statements[projection.name].also_resting_on(state, marks.found)
                kept = marks, state, _told(projection, seen, marks.unsound)
            self._states[stream] = kept
            if len(self._states) > _STATES_KEPT:
                self._states.popitem(last=False)
        marked: State = kept[2]
        return marked


def _told(projection: Projection[State], state: State, unsound: Iterable[str]) -> State:
    return projection.evolve(state, [Entry(0, 0, "", "", Cited(ref, False)) for ref in unsound])


class _Spread:
    """Like `provenance.spread`, but it changes no stream, and can go on from an earlier result."""

    def __init__(self, lens: Lens, stored: Snapshot) -> None:
        self.marks: dict[str, Marks] = {}
        self.told: dict[str, str] = {}
        self._lens, self._stored, self._links = lens, stored, stored.views.links
        self._grounds = Grounds(stored)
        self._news: dict[str, list[str]] = defaultdict(list)
        self._states: dict[str, Any] = {}

    def start(self, anchors: Anchors) -> None:
        found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in anchors.broken():
            ref = reference(self._lens.key, name, anchors.by_id[name])
            if anchors.by_id[name].cited:
                self._tell([ref])
            for owner in anchors.owners.get(name, ()):
                stream = f"{owner.view}/{owner.key or self._lens.key}"
                found[stream][owner.item].append(ref)
                self._news[stream].append(ref)
        self.marks = {stream: Marks(dict(items)) for stream, items in found.items()}
        self._finish()

    def follow(self, last: _Overlay) -> bool:
        """Take in the records since `last`. False if they have healed something."""
        self.marks, self.told = last.marks, last.told
        if not (last.marks or last.told):
            return True
        changed = set()
        for row in unchecked_rows(self._stored.log, last.position, self._stored.position):
            for label in read_header(*row)[1].labels:
                if label in self.marks:
                    changed.add(label)
                elif label.startswith(CITATIONS):
                    cut = label.index("/", len(CITATIONS)) + 1
                    if ref := self.told.get(label[:cut]):
                        self._news[label[cut:]].append(ref)
        if changed or self._news:
            self.marks, self.told = dict(last.marks), dict(last.told)
        for stream in sorted(changed):
            links, key = self._view_of(stream)
            if isinstance(links, Ground):
                marks, state = self.marks[stream], self._stored.state(links.projection, key)
                seen = self._lens.marked(links.projection, key, state, marks)
                flipped = frozenset(links.flipped(key, state, seen))
                if not flipped >= marks.flipped:
                    return False
                if flipped != marks.flipped:
                    self.marks[stream] = marks._replace(flipped=flipped)
                    self._tell(flipped - marks.flipped)
        self._finish()
        return True

    def _tell(self, refs: Iterable[str]) -> None:
        for ref in (name for one in sorted(refs) for name in self._grounds.spellings(one)):
            self.told[prefix := citers_prefix(ref)] = ref
            for filing in self._stored.filings(prefix):
                self._news[filing.label.removeprefix(prefix)].append(ref)

    def _finish(self) -> None:
        while self._news:
            refs = self._news.pop(stream := next(iter(self._news)))
            links, key = self._view_of(stream)
            if links is None:
                continue  # a later release's view
            marks, flipped = self.marks.get(stream, Marks({})), set()
            if isinstance(links, Ground):
                projection = links.projection
                if (before := self._states.get(stream)) is None:
                    stored = self._stored.state(projection, key)
                    before = self._lens.marked(projection, key, stored, marks)
                after = self._states[stream] = _told(projection, before, refs)
                flipped = set(links.flipped(key, before, after)) - marks.flipped
                self._tell(flipped)
            self.marks[stream] = Marks(
                marks.found, (*marks.unsound, *refs), marks.flipped | flipped
            )

    def _view_of(self, stream: str) -> tuple[Any, str]:
        name, _, key = stream.partition("/")
        return self._links.get(name), key


class CheckoutView(Snapshot):
    """In its states, a broken found anchor is one more ground of the item that names it."""

    def __init__(self, stored: Snapshot, lens: Lens) -> None:
        super().__init__(stored.views, stored.head, stored.position)
        self.stored, self.lens = stored, lens
        self._folded: Folded[Anchors] | None = None
        self._marks: dict[str, Marks] | None = None

    @property
    def _anchors(self) -> Folded[Anchors]:
        """Only when asked for: at a past position, all anchors are folded again."""
        if self._folded is None:
            folded = self.stored.folded(ANCHORS, self.lens.key)
            today = self.lens.today if self.position == self.head.position else {}
            state = structs.replace(folded.state, checkout=self.lens.checkout, today=today)
            self._folded = folded._replace(state=state)
        return self._folded

    @property
    def anchors(self) -> Anchors:
        return self._anchors.state

    @property
    def marks(self) -> dict[str, Marks]:
        """The marks of each stream that broken code reaches."""
        if self._marks is None:
            self._marks = self.lens.marks(self.stored, self.anchors) if self.anchors.alarms else {}
        return self._marks

    def folded(self, projection: Projection[State], key: str) -> Folded[State]:
        if projection is ANCHORS and key == self.lens.key:
            anchors: Folded[Any] = self._anchors
            return anchors
        folded = self.stored.folded(projection, key)
        if projection.name in self.views.links and (
            marks := self.marks.get(projection.stream(key))
        ):
            state = self.lens.marked(projection, key, folded.state, marks)
            return folded._replace(
                state=state, changed_at=max(folded.changed_at, self._anchors.changed_at)
            )
        return folded

    def at(self, moment: int | str | None, field: str = "at") -> Snapshot:
        return self if moment is None else CheckoutView(self.stored.at(moment, field), self.lens)
