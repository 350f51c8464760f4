"""A project's passages at one position of the log, which can be moved to any other position."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np

from thoughtlog.adapters.search.passages import Changed, Changes, passage_sources
from thoughtlog.adapters.search.query import KINDS, Kind, Progress
from thoughtlog.adapters.search.segment import (
    MOST_POSTINGS,
    MOST_ROWS,
    ROW,
    Array,
    IndexedPassage,
    Segment,
)
from thoughtlog.adapters.search.words import Stems, fingerprint
from thoughtlog.kernel import Snapshot

_GROWTH = 4
"""Until they are full, each segment is this many times as large as the next: merges are rare."""


@dataclass(frozen=True, eq=False)
class Part:
    """A segment, and which of its rows are alive."""

    segment: Segment
    alive: Array

    @classmethod
    def whole(cls, segment: Segment) -> "Part":
        return cls(segment, np.ones(len(segment.rows), bool))

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.alive))

    @cached_property
    def length(self) -> int:
        return int(self.segment.rows["length"][self.alive].sum())


@dataclass(frozen=True)
class Index:
    """A project's search index. Its live rows depend only on its position in the log.

    Its rows are numbered through all the parts, the dead ones included.
    """

    project: str
    stems: Stems
    position: int = 0
    parts: Sequence[Part] = ()
    changes: int = 0
    """How many passages were added or removed on the way here."""

    @cached_property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    @cached_property
    def mean_length(self) -> float:
        return max(sum(part.length for part in self.parts), 1) / max(self.size, 1)

    @cached_property
    def offsets(self) -> list[int]:
        """The first row of each part, and at the end the number of rows."""
        return [0, *accumulate(len(part.alive) for part in self.parts)]

    def living(self) -> Array:
        return np.flatnonzero(np.concatenate([part.alive for part in self.parts]))

    def spans(self, rows: Array) -> Iterator[tuple[int, slice, Array]]:
        """For rows that come in order: each part that has some, which, and its numbers for them."""
        cuts = np.searchsorted(rows, self.offsets).tolist()
        for number, (start, end) in enumerate(pairwise(cuts)):
            if start < end:
                yield number, slice(start, end), rows[start:end] - self.offsets[number]

    def column(self, name: str, rows: Array) -> Array:
        """One field of `ROW` for rows that come in order."""
        values = np.empty(len(rows), ROW[name])
        for number, span, own in self.spans(rows):
            values[span] = self.parts[number].segment.rows[name][own]
        return values

    def locate(self, row: int) -> tuple[Kind, str, int]:
        """The kind, the owner and the place of a row's passage."""
        number = bisect_right(self.offsets, row) - 1
        segment = self.parts[number].segment
        found = segment.rows[row - self.offsets[number]]
        return KINDS[found["kind"]], segment.names.one(int(found["name"])), int(found["place"])

    def moved_to(
        self,
        snapshot: Snapshot,
        shelve: Callable[[Segment], Segment] = lambda segment: segment,
        progress: Progress | None = None,
    ) -> "Index":
        """Forwards or backwards, at the cost of what changed in between.

        `shelve` is given each segment that more will follow, and may take it out of memory.
        """
        if self.parts and snapshot.position < self.position / 2:
            return Index(self.project, self.stems).moved_to(snapshot, shelve, progress)
        if self.parts:
            earlier, later = map(snapshot.at, sorted([self.position, snapshot.position]))
            since = passage_sources(later, self.project)
            owners = {kind: source.changed(earlier) for kind, source in since.items()}
            if snapshot.position < self.position:  # `Changed` tells only of the way forward
                owners = {kind: dict.fromkeys(names) for kind, names in owners.items()}
        else:
            there = passage_sources(snapshot, self.project)
            owners = {kind: dict.fromkeys(source.owners()) for kind, source in there.items()}
        if not any(owners.values()):
            return replace(self, position=snapshot.position)

        revision = _Revision(self, snapshot, owners)
        entries = revision.new_entries(progress)
        added: list[Segment] = []
        for first in entries:
            segment = Segment.of(chain([first], entries), self.stems)
            added = [*added[:-1], *map(shelve, added[-1:]), segment]
        parts = _tidied([*revision.survivors(), *map(Part.whole, added)])
        changes = self.changes + len(revision.dead) + sum(len(one.rows) for one in added)
        return replace(self, position=snapshot.position, parts=parts, changes=changes)


class _Revision:
    """Compares the rows of some owners with their passages at another position."""

    def __init__(self, index: Index, snapshot: Snapshot, owners: Mapping[Kind, Changes]) -> None:
        self._index, self._there = index, passage_sources(snapshot, index.project)
        self._owners = [(kind, *one) for kind, changes in owners.items() for one in changes.items()]
        self._rows = self._rows_of_owners()
        self.dead: list[int] = []

    def new_entries(self, progress: Progress | None) -> Iterator[IndexedPassage]:
        """The passages that have no row. On the way, rows that no longer hold go to `dead`."""
        row_owners, *columns = self._sorted_columns()
        for done, (kind, name, changed) in enumerate(self._owners):
            if progress:
                progress(done, len(self._owners))
            source, number, owner = self._there[kind], KINDS.index(kind), _owner(kind, name)
            known: dict[int, tuple[int, ...]] = {}
            if len(row_owners):
                start = row_owners.searchsorted(np.uint64(owner))
                end = row_owners.searchsorted(np.uint64(owner), "right")
                places, *rest = (column[start:end].tolist() for column in columns)
                known = dict(zip(places, zip(*rest, strict=True), strict=True))
            for place in changed.places if changed else source.places(name):
                if place not in known or not source.is_fixed(name, place):
                    passage = source.passage(name, place)
                    digest = fingerprint(text := passage.searched)
                    if place not in known or known[place][1:] != (digest, passage.time):
                        yield IndexedPassage(number, name, owner, place, passage.time, digest, text)
                        continue
                del known[place]
            self.dead += (row for row, _, _ in known.values())

    def survivors(self) -> Iterator[Part]:
        dead, offsets = np.array(self.dead, np.int64), self._index.offsets
        for part, start, end in zip(self._index.parts, offsets, offsets[1:], strict=False):
            if len(own := dead[(start <= dead) & (dead < end)]):
                part = Part(part.segment, part.alive.copy())
                part.alive[own - start] = False
            if part.size:
                yield part if 2 * part.size > len(part.alive) else _merged([part])

    def _rows_of_owners(self) -> Array:
        found = [np.empty(0, np.int64)]
        if self._index.parts:
            whole = (_owner(kind, name) for kind, name, changed in self._owners if not changed)
            wanted = np.fromiter(whole, np.uint64)
            for part, offset in zip(self._index.parts, self._index.offsets, strict=False):
                if len(wanted) and len(held := wanted[np.isin(wanted, part.segment.owners)]):
                    owned = np.isin(part.segment.rows["owner"], held)
                    found.append(np.flatnonzero(owned & part.alive) + offset)
            for kind, name, changed in self._owners:
                if changed:
                    found += self._changed_rows(kind, name, changed)
        return np.sort(np.concatenate(found))

    def _changed_rows(self, kind: Kind, name: str, changed: Changed) -> Iterator[Array]:
        """Of an owner's rows, those at the changed places and at places that it has lost."""
        owner = np.uint64(_owner(kind, name))
        left = np.array(self._there[kind].places(name), np.uint32) if changed.has_losses else None
        for part, offset in zip(self._index.parts, self._index.offsets, strict=False):
            if owner in part.segment.owners:
                rows = np.flatnonzero((part.segment.rows["owner"] == owner) & part.alive)
                places = part.segment.rows["place"][rows]
                # Place 0 can come and go with the others.
                sought = np.array([0, *changed.places], np.uint32)
                wanted = sought.take(sought.searchsorted(places), mode="clip") == places
                if left is not None:
                    wanted |= ~np.isin(places, left)
                yield rows[wanted] + offset

    def _sorted_columns(self) -> list[Array]:
        """Owner, place, row, digest and time, by owner."""
        owners, places, digests, times = (
            self._index.column(name, self._rows) for name in ("owner", "place", "digest", "time")
        )
        order = np.argsort(owners)
        return [column[order] for column in (owners, places, self._rows, digests, times)]


def _owner(kind: Kind, name: str) -> int:
    return fingerprint(kind + name)


def _merged(parts: Sequence[Part]) -> Part:
    return Part.whole(Segment.merged([(part.segment, part.alive) for part in parts]))


def _tidied(parts: list[Part]) -> list[Part]:
    """With neighbours merged where they fit in one segment and the first is not much larger."""
    groups: list[list[Part]] = []
    for part in parts:
        group = [part]
        while groups and _should_merge(groups[-1], group):
            group = groups.pop() + group
        groups.append(group)
    return [_merged(group) if len(group) > 1 else group[0] for group in groups]


def _should_merge(earlier: list[Part], later: list[Part]) -> bool:
    first, second = (sum(part.size for part in group) for group in (earlier, later))
    postings = sum(len(part.segment.holders) for part in earlier + later)
    return first < _GROWTH * second and first + second <= MOST_ROWS and postings <= MOST_POSTINGS
