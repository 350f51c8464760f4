"""The versions that a store knows, read from its log one item at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, cast

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.sync.events import (
    ENTITY,
    RELATION,
    SESSION_KIND,
    Item,
    SessionChanged,
    Version,
)
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.sync.merging import Branches, Merged, branches, merged

THIS_PROJECT = "0" * 24
"""Stands in a shared reference for the project's key, which differs between stores."""
# Past so many items, as in a first sync, listing those that have versions is quicker.
_MOST_LOOK_UPS = 500


class KnownVersions:
    """The stored versions, or those of `base` and some more. Add all before asking for results."""

    def __init__(self, snapshot: Snapshot, key: str, base: "KnownVersions | None" = None) -> None:
        self.snapshot, self.key, self._base = snapshot, key, base
        self.added: dict[Item, dict[str, Version]] = defaultdict(dict)
        self._streams: dict[str, dict[Item, dict[str, Version]]] = {}
        self._merged: dict[Item, Merged] = {}
        self._branches: dict[str, Branches] = {}
        self._loops: dict[Item, tuple[str, ...]] = {}

    def extended(self) -> "KnownVersions":
        return KnownVersions(self.snapshot, self.key, self)

    def add(self, version: Version) -> None:
        self.added[version.item][version.id] = version

    def new(self) -> list[Version]:
        return [one for versions in self.added.values() for one in versions.values()]

    def stream_key(self, item: Item) -> str:
        """Names are users' text, which no key may hold, so all that have no id share a stream."""
        return f"{self.key}/{'names' if item[0] in (ENTITY, RELATION) else label_part(*item)}"

    def versions(self, item: Item) -> dict[str, Version]:
        if self._base is None:
            return self._stream(self.stream_key(item)).get(item, {})
        earlier = self._base.versions(item)
        return earlier | self.added[item] if item in self.added else earlier

    def version(self, item: Item, version_id: str) -> Version | None:
        if self._base is None:
            return self.versions(item).get(version_id)
        return self.added.get(item, {}).get(version_id) or self._base.version(item, version_id)

    def stored(self, after: int = 0) -> Iterator[Version]:
        """The versions that the log took in after a position, in its order."""
        keys = (key for key, position in self._latest.items() if position > after)
        entries = [entry for key in keys for entry in self.snapshot.entries(SYNC, key, after)]
        return (entry.event for entry in sorted(entries, key=lambda entry: entry.position))

    def relations(self) -> list[Item]:
        """The relations that have a stored version."""
        return [item for item in self._stream(self.stream_key((RELATION,))) if item[0] == RELATION]

    def merged(self, item: Item) -> Merged:
        if self._base and item not in self.added:
            return self._base.merged(item)
        if item not in self._merged:
            self._merged[item] = merged(self.versions(item).values())
        return self._merged[item]

    def branches(self, session_id: str) -> Branches:
        item = (SESSION_KIND, session_id)
        if self._base and item not in self.added:
            return self._base.branches(session_id)
        if session_id not in self._branches:
            versions = cast(list[SessionChanged], list(self.versions(item).values()))
            self._branches[session_id] = branches(session_id, versions)
        return self._branches[session_id]

    def loop(self, item: Item, link: Callable[[dict[str, Any]], str | None]) -> tuple[str, ...]:
        """The sorted ids on the loop that following `link` from an item ends in, if it does.

        Two stores can each add half of one. It is broken at its first id.
        """
        kind, name = item[0], cast(str | None, item[1])
        path: dict[str, int] = {}
        while name and name not in path and (kind, name) not in self._loops:
            path[name] = len(path)
            name = link(self.merged((kind, name)).fields)
        found = tuple(sorted(list(path)[path[name] :])) if name and name in path else ()
        found = self._loops.get((kind, name or ""), found)
        self._loops.update({(kind, one): found for one in path})
        return found

    def local_ref(self, ref: str) -> str:
        """A shared reference as this store writes it. A step's is `<session>#<version>#<id>`."""
        if not is_outside(ref):
            return ref
        if (parsed := Reference.parse(ref)).kind:
            return str(parsed.under(self.key)) if parsed.key == THIS_PROJECT else ref
        version, step = Reference.parse(parsed.item)
        owner = self.branches(parsed.home).owners.get(version) if version else None
        return str(Reference(owner or parsed.home, step))

    def local_refs(self, refs: Iterable[str]) -> tuple[str, ...]:
        return distinct(map(self.local_ref, refs))

    def rekeyed(self, refs: Iterable[str]) -> tuple[str, ...]:
        """Stored references, with this project's key for that of any project it took in."""
        parsed = map(Reference.parse, refs)
        moved = (
            one.under(self.key) if one.kind and one.key in self._keys else one for one in parsed
        )
        return distinct(map(str, moved))

    @cached_property
    def _latest(self) -> dict[str, int]:
        """By the key of each stream of versions, the position of its last record."""
        filings = self.snapshot.filings(SYNC.stream(f"{self.key}/"))
        return {one.label.removeprefix(SYNC.stream("")): one.position for one in filings}

    @cached_property
    def _keys(self) -> set[str]:
        return set(names_at(self.snapshot).leading_to(self.key))

    def _stream(self, key: str) -> dict[Item, dict[str, Version]]:
        if key not in self._streams:
            found = self._streams[key] = {}
            if len(self._streams) > _MOST_LOOK_UPS and key not in self._latest:
                return found
            for entry in self.snapshot.entries(SYNC, key):
                found.setdefault(entry.event.item, {})[entry.event.id] = entry.event
        return self._streams[key]
