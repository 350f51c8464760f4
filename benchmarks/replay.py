"""Rebuilding a session of 100,000 steps from nothing, beside `eventsourcing` on SQLite.

Both hold the same steps, an event each, and both read from the page cache. Each of 5 rounds opens
the store anew. The peer only collects the steps; thoughtlog also keeps edges and staleness.

The cost of checking is processor time, the least of 5 rounds each: as it is, and with a reader
that checks nothing in a record.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from benchmarks.harness import Figure, faster, medians, show
from testkit.histories import add_sessions, thought
from testkit.stdio import scratch
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Entry, Projection, Snapshot
from thoughtlog.kernel.log import views
from thoughtlog.kernel.log.port import unchecked_rows
from thoughtlog.projections.session.fold import SESSION

_STEPS = 100_000
_MOST_COST = 0.15


class Graph(Aggregate):
    def __init__(self, problem: str) -> None:
        self.steps: list[tuple[Any, ...]] = [("root", "Problem", problem, [])]

    @event("StepAdded")
    def add(self, kind: str, title: str, content: str, parents: list[str]) -> None:
        self.steps.append((kind, title, content, parents))


def run() -> Iterator[Figure]:
    with scratch() as folder:
        [session] = add_sessions(folder, 1, _STEPS)
        graph = _fill_peer(folder, session)
        ours, peer = medians(5, lambda: _ours(folder, session), lambda: _theirs(folder, graph))
        cost = _cost_of_digests(folder, session)
    yield faster("Cold replay of 100,000 steps, against `eventsourcing`", ours, peer, 5)
    yield Figure(
        "What checking digests adds to it", f"{cost:.0%}", f"{_MOST_COST:.0%}", cost <= _MOST_COST
    )


def _cost_of_digests(folder: Path, session: str) -> float:
    def seconds(reader: Callable[..., Any]) -> float:
        with patch.object(views._Reading, "_read", reader):
            started = time.process_time()
            _ours(folder, session)
            return time.process_time() - started

    checked = views._Reading._read
    rounds = [(seconds(checked), seconds(_read_unchecked)) for _ in range(5)]
    ours, bare = map(min, zip(*rounds, strict=True))
    return ours / bare - 1


def _read_unchecked(
    reading: Any, at: Snapshot, projection: Projection[Any], stream: str, after: int, upto: int
) -> Iterator[Entry]:
    decode, decode_event = views._decode_foldable, projection.decoder.decode
    for position, stored in unchecked_rows(at.log, after, upto, stream):
        reading.last, body = position, (record := decode(stored)).body
        for change in body.changes:
            moment = change.time or record.header.time
            for raw in change.events if change.stream == stream else ():
                reading.weight += len(raw)
                yield Entry(position, moment, body.project, body.agent, decode_event(raw))


def _application(folder: Path) -> Application[UUID]:
    database = str(folder / "peer.sqlite")
    return Application(
        env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": database}
    )


def _fill_peer(folder: Path, session: str) -> UUID:
    graph = Graph("Problem")
    for number in range(2, _STEPS + 1):
        step = thought(session, number)
        graph.add(step["type"], step["title"], step["content"], step["parents"])
    application = _application(folder)
    application.save(graph)
    application.close()
    return graph.id


def _ours(folder: Path, session: str) -> None:
    with Runtime(Settings({"SESSION_DIR": str(folder), "THOUGHTLOG_WORKSPACE": "none"})) as runtime:
        assert len(runtime.now().state(SESSION, session).nodes) == _STEPS


def _theirs(folder: Path, graph_id: UUID) -> None:
    application = _application(folder)
    graph: Graph = application.repository.get(graph_id)
    assert len(graph.steps) == _STEPS
    application.close()


if __name__ == "__main__":
    show(run())
