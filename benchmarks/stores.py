"""The log itself: the time of `verify`, bytes per step, and the tail latency of eight writers.

`verify` runs as a command on a store of 1,000,000 records. Its peer is a program that opens the
same file, reads every record and takes its SHA-256, and checks nothing. The peer uses one core and
`verify` two, so a second row has their processor time.

The size is that of `data.mdb`, index and free pages included, after 3,000 calls of `add_thought`
with 400 characters each, one commit to a call.

Each of eight servers has a client that calls `add_thought`, waits 10 ms and calls again. Rounds of
all eight take turns with rounds of one alone. They write to one session, and then to one each.
"""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.harness import Figure, duration, python_peer, show, timed, within
from testkit.histories import MILLION, store_of, thought
from testkit.stdio import THOUGHTLOG, Client, environment, scratch

_STEPS = 3_000
_WRITERS = 8
_PAUSE = 0.01
_ROUNDS, _CALLS = 5, 60


def run() -> Iterator[Figure]:
    yield from verifying()
    yield from size()
    yield from writers()


def verifying(records: int = MILLION) -> Iterator[Figure]:
    folder = store_of(records)
    commands = (
        [*THOUGHTLOG, "verify"],
        [*python_peer("read_and_hash"), folder / "thoughtlog" / "data.mdb"],
    )
    rounds = [[_seconds(command, folder) for command in commands] for _ in range(3)]
    (ours, our_work), (peer, peer_work) = (
        map(statistics.median, zip(*runs, strict=True)) for runs in zip(*rounds, strict=True)
    )
    yield within(
        f"`verify` of {records:,} records, against reading and hashing them", ours, peer, 2
    )
    if peer_work:  # Windows does not tell
        result = f"{our_work / peer_work:.2f}× ({duration(our_work)} against {duration(peer_work)})"
        yield Figure("The same in processor time, of all its processes", result)


def _seconds(command: Sequence[str | Path], folder: Path) -> tuple[float, float]:
    """By the clock, and of processor time."""
    before = os.times()
    given = environment(SESSION_DIR=folder)
    passed = timed(lambda: subprocess.run(command, env=given, check=True, capture_output=True))
    after = os.times()
    user = after.children_user - before.children_user
    return passed, user + after.children_system - before.children_system


def size() -> Iterator[Figure]:
    with scratch() as folder, Client(SESSION_DIR=folder) as client:
        for _ in range(_STEPS // 100):
            session = client.call("begin_thinking", problem="How large is a step?")["sessionId"]
            for number in range(2, 102):
                client.call("add_thought", **thought(session, number))
        each = (folder / "thoughtlog" / "data.mdb").stat().st_size / _STEPS
    yield Figure(
        "Log on disk per 400-character step", f"{each:,.0f} B", "under 1.5 KB", each < 1500
    )


def writers() -> Iterator[Figure]:
    for name, tail, alone in waits_of_writers():
        measure = f"8 writers 10 ms apart, {name}: p99 against one writer's median"
        yield within(measure, tail, alone, 20)


def waits_of_writers() -> Iterator[tuple[str, float, float]]:
    """What they write to, the p99 of eight, and the median of one."""
    with scratch() as folder, ExitStack() as stack:
        clients = [stack.enter_context(Client(SESSION_DIR=folder)) for _ in range(_WRITERS)]
        own = [one.call("begin_thinking", problem="Who waits?")["sessionId"] for one in clients]
        for name, sessions in (("a session each", own), ("one session", own[:1] * _WRITERS)):
            _round(clients, sessions)
            alone, together = [], []
            for _ in range(_ROUNDS):
                alone += _round(clients[:1], sessions)
                together += _round(clients, sessions)
            yield name, statistics.quantiles(together, n=100)[98], statistics.median(alone)


def _round(clients: Sequence[Client], sessions: Sequence[str]) -> list[float]:
    def write(client: Client, session: str) -> Iterator[float]:
        for _ in range(_CALLS):
            yield timed(partial(client.call, "add_thought", **thought(session, 2)))
            time.sleep(_PAUSE)

    with ThreadPoolExecutor(len(clients)) as pool:
        return [one for times in pool.map(list, map(write, clients, sessions)) for one in times]


if __name__ == "__main__":
    show(run())
