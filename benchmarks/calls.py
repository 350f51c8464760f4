"""What one `add_thought` costs, and whether that grows with history.

Each figure is the median of 1,000 calls over stdio with a 400-character step. The rivals take
turns call by call. Short sessions are replaced every 20 calls, so they stay near step 10.
"""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache

from benchmarks.harness import Figure, duration, medians, node_peer, python_peer, show, within
from testkit.histories import MILLION, add_sessions, store_of, text, thought
from testkit.stdio import Client, scratch

_CALLS = 1_000
_SHORT = 20
STORE_SIZES = (0, 1_000, 10_000, 100_000, MILLION)
SESSION_SIZES = (10, 100, 1_000, 10_000, 100_000)


def run() -> Iterator[Figure]:
    found = latencies()
    ours = found["store", 0]
    yield within("`add_thought`, against the floor", ours, found["floor", 0], 2)
    at_ten = found["session", 10]
    yield within("`add_thought` at step 10,000, against 10", found["session", 10_000], at_ten, 1.5)
    yield within(
        "`add_thought` in 1,000,000 records, against 0", found["store", MILLION], ours, 1.5
    )
    durable, volatile = found["sequential", 0], found["reference", 0]
    yield Figure(
        "`sequentialthinking`, against the reference server, which stores nothing",
        f"{durable / volatile:.1f}× slower ({duration(durable)} against {duration(volatile)})",
    )


@cache
def latencies() -> dict[tuple[str, int], float]:
    """Median seconds by rival and size."""
    with ExitStack() as stack:

        def server(*command: list[str], folder: object = None) -> Client:
            folder = folder or stack.enter_context(scratch())
            return stack.enter_context(Client(*command, SESSION_DIR=folder))

        rivals = {
            ("floor", 0): adding(server(python_peer("floor")), ["0" * 36], 2, _CALLS),
            ("sequential", 0): thinking(server()),
            ("reference", 0): thinking(server(node_peer("server-sequential-thinking"))),
        }
        for records in STORE_SIZES:
            folder = store_of(records)
            sessions = add_sessions(folder, _CALLS // _SHORT, 1)
            rivals["store", records] = adding(server(folder=folder), sessions, 2, _SHORT)
        for steps in SESSION_SIZES:
            folder = stack.enter_context(scratch())
            # Each session grows by a fifth at most.
            each = min(max(steps // 5, 10), _CALLS)
            sessions = add_sessions(folder, _CALLS // each, steps - 1)
            rivals["session", steps] = adding(server(folder=folder), sessions, steps, each)
        return dict(zip(rivals, medians(_CALLS, *rivals.values()), strict=True))


def adding(server: Client, sessions: list[str], first: int, each: int) -> Callable[[], object]:
    steps = iter([thought(one, first + added) for one in sessions for added in range(each)])
    return lambda: server.call("add_thought", **next(steps))


def thinking(server: Client) -> Callable[[], object]:
    numbers = itertools.count(1)

    def think() -> object:
        number = next(numbers)
        return server.call(
            "sequentialthinking",
            thought=text(number),
            thoughtNumber=number,
            totalThoughts=_CALLS,
            nextThoughtNeeded=True,
        )

    return think


if __name__ == "__main__":
    show(run())
