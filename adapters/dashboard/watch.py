"""What the pages keep about a project, so that a refresh costs only what was written since."""

import threading
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.anchors.events import CodeChecked
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.queries.calls import Selection
from thoughtlog.projections.queries.outlines import Outlines

T = TypeVar("T")

# A filter that matches little must not make a page read the whole log.
MOST_SCANNED = 20_000
_WRITES_KEPT = 200
_PROJECTS_KEPT = 8
_RESULTS_KEPT = 2_000


class RecentCalls(NamedTuple):
    upto: int = 0
    agents: frozenset[str] = frozenset()
    tools: frozenset[str] = frozenset()
    writes: tuple[int, ...] = ()
    """The positions of the last calls that changed something, oldest first."""


class Watch:
    """Threads may share it. It lasts for one generation of the log."""

    def __init__(self, project: str) -> None:
        self._project, self._mutex = project, threading.RLock()
        self._outlines, self._calls = Outlines(), RecentCalls()
        self._checked_to, self._broken_at = 0, dict[tuple[str, str], int]()
        self._results = LRUCache[object, object](_RESULTS_KEPT)

    def outlines(self, snapshot: Snapshot) -> Outlines:
        with self._mutex:
            self._outlines = self._outlines.at(snapshot, self._project)
            return self._outlines

    def calls(self, snapshot: Snapshot) -> RecentCalls:
        with self._mutex:
            old = self._calls if self._calls.upto <= snapshot.position else RecentCalls()
            agents, tools, writes = set(old.agents), set(old.tools), list(old.writes)
            stretch = max(old.upto, snapshot.position - MOST_SCANNED), snapshot.position
            for record in Selection(project=self._project).between(snapshot.log, *stretch):
                agents.add(record.body.agent)
                tools.add(record.body.tool)
                writes += [record.header.position] * bool(record.body.changes)
            latest = tuple(writes[-_WRITES_KEPT:])
            self._calls = RecentCalls(stretch[1], frozenset(agents), frozenset(tools), latest)
            return self._calls

    def broken_at(self, snapshot: Snapshot, checkout: str, anchor_id: str) -> int | None:
        """When a checkout first found an anchor broken, since it was last whole."""
        with self._mutex:
            if snapshot.position < self._checked_to:
                self._checked_to, self._broken_at = 0, {}
            for entry in snapshot.entries(ANCHORS, label_part(self._project), self._checked_to):
                if isinstance(event := entry.event, CodeChecked):
                    for name, verdict in zip(event.ids, event.verdicts, strict=False):
                        since = self._broken_at.pop((event.checkout, name), entry.time)
                        if verdict.broken:
                            self._broken_at[event.checkout, name] = since
            self._checked_to = snapshot.position
            return self._broken_at.get((checkout, anchor_id))

    def once(self, key: object, work: Callable[[], T]) -> T:
        """The result of `work`, which `key` must determine."""
        with self._mutex:
            if key not in self._results:
                self._results[key] = work()
            return self._results[key]  # type: ignore[return-value]


class _Watches:
    def __init__(self, _runtime: object) -> None:
        self._kept = LRUCache[tuple[bytes, str], Watch](_PROJECTS_KEPT)
        self._mutex = threading.Lock()

    def of(self, generation: bytes, project: str) -> Watch:
        with self._mutex:
            return self._kept.setdefault((generation, project), Watch(project))


def watch_of(visit: Visit) -> Watch:
    return visit.runtime.service(_Watches).of(visit.snapshot.head.generation, visit.project)
