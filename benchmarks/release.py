"""This checkout against the first release, on the rows of that release's performance page.

    python -m benchmarks.release [--size N] [PART…]

The release is unpacked from git, and runs with the same Python and libraries. Each side has its own
copy of a store, and they take turns, sample by sample, at going first. The workloads are those of
the other benchmarks, mostly with fewer rounds. A figure is the median of its samples, and under 1×
is better.

A large store has 100,000 records, and a memory a tenth as many entities. `--size 1000000` gives the
sizes of the page, and takes several minutes more for each of `resident`, `memory` and `search`.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from benchmarks import branching, calls, clients, memory, recall, solvers, starting, stores, viewer
from benchmarks.harness import Figure, duration, show, timed
from testkit.connections import ROOT
from testkit.histories import add_sessions, store_of, text
from testkit.postgres import Postgres, find_programs
from testkit.release import RELEASE, unpack_release
from testkit.sample_sessions import sprawl
from testkit.stdio import THOUGHTLOG, Client, environment, scratch
from thoughtlog.kernel.wording import counted

_SIZE = 100_000


class Sample(NamedTuple):
    measure: str
    value: float
    shown: Callable[[float], str] = duration


class Side(NamedTuple):
    """What one side has for one part. Its processes get its code through PYTHONPATH."""

    source: Path
    folder: Path
    size: int
    stack: ExitStack

    def server(self, folder: Path) -> Client:
        return self.stack.enter_context(Client(SESSION_DIR=folder))

    def large_store(self) -> Path:
        copy = shutil.copytree(store_of(self.size), self.folder / "large", ignore=_DERIVED)
        os.sync()  # else the first writes would wait for the copy
        return copy

    def evaluate(self, program: str, environ: dict[str, str], *arguments: str) -> float:
        """For work inside a process, where each side needs its own benchmark's code."""
        command = [sys.executable, "-c", program, *arguments]
        return float(subprocess.check_output(command, cwd=self.source, env=environ))


Part = Callable[[Side], Iterator[Sample]]
_DERIVED = shutil.ignore_patterns("derived")


def run(names: Sequence[str] = (), size: int = _SIZE) -> Iterator[Figure]:
    with scratch() as release:
        if not unpack_release(release):
            yield Figure("Against the release", f"not measured: git lacks the commit {RELEASE}")
            return
        subprocess.run([sys.executable, "-m", "compileall", "-q", release, ROOT / "src"])
        for name in names or PARTS:
            yield from _compare(PARTS[name], [ROOT, release], size)


def _compare(part: Part, sources: list[Path], size: int) -> Iterator[Figure]:
    found: dict[str, dict[Path, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        sides = [Side(one, stack.enter_context(scratch()), size, stack) for one in sources]
        running, order = {side.source: part(side) for side in sides}, Random(1)
        while running:
            for source in order.sample(list(running), len(running)):
                with patch.dict(os.environ, PYTHONPATH=str(source / "src")):
                    if sample := next(running[source], None):
                        found[sample.measure][source].append(sample)
                    else:
                        del running[source]
    for measure, samples in found.items():
        ours, theirs = (statistics.median(one.value for one in samples[key]) for key in sources)
        shown = samples[ROOT][0].shown
        result = f"{ours / theirs:.2f}× ({shown(ours)} against {shown(theirs)})"
        yield Figure(f"{measure}, against the release", result)


def _rounds(rounds: int, work: dict[str, Callable[[], object]]) -> Iterator[Sample]:
    for _ in range(rounds):
        for measure, one in work.items():
            yield Sample(measure, timed(one))


def _megabytes(measure: str, size: float) -> Sample:
    return Sample(measure, size, "{:.3g} MB".format)


def _p99(waits: list[float]) -> float:
    return statistics.quantiles(waits, n=100, method="inclusive")[-1]


def _calls(side: Side) -> Iterator[Sample]:
    def adding(folder: Path, sessions: int, steps: int) -> Callable[[], object]:
        ids = add_sessions(folder, sessions, steps)
        return calls.adding(side.server(folder), ids, steps + 1, rounds // sessions)

    rounds, small = 400, side.folder / "small"
    work = {
        "`add_thought`": adding(small, 20, 1),
        "`add_thought` at step 10,000": adding(side.folder / "long", 1, 9_999),
        f"`add_thought` in {side.size:,} records": adding(side.large_store(), 20, 1),
        "`sequentialthinking`": calls.thinking(side.server(side.folder / "sequential")),
    }
    yield from _rounds(rounds, work)
    on_disk = (small / "thoughtlog" / "data.mdb").stat().st_size
    yield Sample("Log on disk, a step", on_disk / rounds, "{:,.0f} B".format)


def _writers(side: Side) -> Iterator[Sample]:
    """A side runs both rows in one turn, since its servers draw files between the rounds."""
    found = list(stores.waits_of_writers())
    time.sleep(5)  # for the processes that draw after their servers have gone
    for name, tail, _ in found:
        yield Sample(f"8 writers, {name}: p99", tail)


def _branching(side: Side) -> Iterator[Sample]:
    rounds, folder = 9, side.folder
    long, briefed = (add_sessions(folder, 1, steps)[0] for steps in (10_000, 1_000))
    chains = {stale: add_sessions(folder, rounds, 1_100) for stale in (10, 100, 1_000)}
    server = side.server(folder)
    server.call("revise_step", sessionId=briefed, nodeId="n900", newContent=text(0))
    yield from _rounds(
        30, {"Briefing of 1,000 steps": partial(server.call, "resume", sessionId=briefed)}
    )
    revisions = {
        f"A revision that makes {stale:,} steps stale": branching.revising(
            server, ids, 1_100, stale
        )
        for stale, ids in chains.items()
    }
    yield from _rounds(rounds, revisions)
    yield from _rounds(
        100, {"Fork of 10,000 steps": partial(server.call, "fork_session", sessionId=long)}
    )


def _starting(side: Side) -> Iterator[Sample]:
    folders = {"a small store": side.folder / "small", f"{side.size:,} records": side.large_store()}
    sessions = {size: add_sessions(folder, 1, 50)[0] for size, folder in folders.items()}
    for _ in range(3):
        for size, folder in folders.items():
            listed = starting.until_listed(THOUGHTLOG, SESSION_DIR=folder)
            yield Sample(f"Start to `tools/list`, {size}", listed)
            for command in [["sessions"], ["show", sessions[size][:8]]] * 2:
                took = starting.until_exit(folder, *command)
                yield Sample(f"`thoughtlog {command[0]}`, {size}", took)
        listed = starting.until_listed(THOUGHTLOG, SESSION_DIR=side.folder, THOUGHTLOG_TOOLS="all")
        yield Sample("Start with every tool listed", listed)


def _resident(side: Side) -> Iterator[Sample]:
    held = starting.memory_in_use(side.large_store())
    yield _megabytes(f"Resident memory in ordinary use, {side.size:,} records", held)


_REPLAY = """
import pathlib, sys
from benchmarks import harness, replay
print(harness.timed(lambda: replay._ours(pathlib.Path(sys.argv[1]), sys.argv[2])))
"""


def _reading(side: Side) -> Iterator[Sample]:
    large, [session] = side.large_store(), add_sessions(side.folder, 1, 100_000)
    for _ in range(3):
        yield Sample(f"`verify` of {side.size:,} records", starting.until_exit(large, "verify"))
        took = side.evaluate(_REPLAY, environment(), str(side.folder), session)
        yield Sample("Cold replay of 100,000 steps", took)


def _memory(side: Side) -> Iterator[Sample]:
    entities, file = side.size // 10, side.folder / "memory.jsonl"
    memory.write_memory(file, entities)
    create, observe, search = memory.common_calls(entities)

    def first_query(folder: Path) -> tuple[float, float]:
        with Client(SESSION_DIR=folder, MEMORY_FILE_PATH=file) as server:
            return timed(partial(search, server)), server.memory()

    for folder in (side.folder / name for name in "abc"):
        yield Sample(f"Moving in {entities:,} entities", first_query(folder)[0])
        took, held = first_query(folder)
        yield Sample("A new process's first query of them", took)
        yield _megabytes("Its resident memory", held)
        shutil.rmtree(folder / "thoughtlog" / "derived")
        yield Sample("The same query, after the checkpoint was deleted", first_query(folder)[0])
    with Client(SESSION_DIR=folder, MEMORY_FILE_PATH=file) as server:
        work = {
            "`create_entities`": create,
            "`add_observations`": observe,
            "`search_nodes`": search,
        }
        yield from _rounds(100, {name: partial(call, server) for name, call in work.items()})


def _search(side: Side) -> Iterator[Sample]:
    folder, queries = side.large_store(), recall.queries_for(side.size)
    for measure in [f"Indexing {side.size:,} steps", *["A new process's first `recall`"] * 3]:
        with Client(SESSION_DIR=folder) as server:
            took = timed(partial(recall.recall, server, queries[0]))
        yield Sample(measure, took)
    size = sum(path.stat().st_size for path in (folder / "thoughtlog" / "derived").iterdir())
    yield _megabytes("The index on disk", size / 1e6)
    server = side.server(folder)
    for words in queries:
        yield Sample("Five-word `recall`", timed(partial(recall.recall, server, words)))
    finding = recall.writing_and_finding(server)
    yield from _rounds(40, {"`add_thought`, then a `recall` that finds it": finding})
    yield _megabytes("Resident memory after those", server.memory())


_LOCK_HELD = """
import os
from benchmarks import clients
print(clients._lock_held(dict(os.environ)))
"""


def _http(side: Side, store: str = "LMDB", **settings: str) -> Iterator[Sample]:
    environ = environment(SESSION_DIR=side.folder, **settings)
    for project in "ab":  # every run sends the same idempotency keys
        held = side.evaluate(_LOCK_HELD, environ | {"THOUGHTLOG_PROJECT": project})
        yield Sample(f"A call holds the lock, {store}", held)
    with clients.http_server([*THOUGHTLOG, "serve", "--http", "--port", "0"], environ) as port:
        for crowd in clients.CROWDS * 2:
            waits: list[float] = []
            seconds = asyncio.run(clients.crowded_turn(port, crowd, waits))
            measure = f"{counted(crowd, 'HTTP client')}, {store}"
            yield Sample(f"{measure}: one over the calls a second", seconds / len(waits))
            yield Sample(f"{measure}: p99", _p99(waits))
        if not settings:
            waits = asyncio.run(clients.paced_turn(port, clients.CROWDS[-1]))
            yield Sample(f"{measure}, with pauses", statistics.median(waits))
            yield Sample(f"{measure}, with pauses: p99", _p99(waits))


def _postgres(side: Side) -> Iterator[Sample]:
    if find_programs():
        database = side.stack.enter_context(closing(Postgres(durable=True))).new_database()
        yield from _http(side, "PostgreSQL", THOUGHTLOG_DATABASE_URL=database)


def _solvers(side: Side) -> Iterator[Sample]:
    for measure, tool, make in solvers.PROBLEMS:
        took, is_whole = solvers.solve(tool, make(Random(0)))
        assert is_whole, measure
        yield Sample(measure, took)


def _export(side: Side) -> Iterator[Sample]:
    with Client(SESSION_DIR=side.folder) as server:
        small, large = sprawl(server, 20), sprawl(server, 1_000)
    size = viewer.export(side.folder, small).stat().st_size
    yield Sample("A page of 20 steps", size / 1000, "{:.0f} KB".format)
    yield from _rounds(5, {"Exporting 1,000 steps": partial(viewer.export, side.folder, large)})


PARTS: dict[str, Part] = {
    "calls": _calls,
    "writers": _writers,
    "branching": _branching,
    "starting": _starting,
    "resident": _resident,
    "reading": _reading,
    "memory": _memory,
    "search": _search,
    "http": _http,
    "postgres": _postgres,
    "solvers": _solvers,
    "export": _export,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.release")
    parser.add_argument("names", nargs="*", metavar="PART", help=f"Default: {' '.join(PARTS)}")
    parser.add_argument("--size", type=int, default=_SIZE, help="the records of a large store")
    given = parser.parse_args()
    if unknown := set(given.names) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}. Choose from: {' '.join(PARTS)}")
    show(run(given.names, given.size))
