"""Forks, revisions and briefings: what each costs as a session or the store grows.

Times are medians over stdio, taken in turns. Each revision is of a fresh chain that the server has
already read, at the step that has the stated number of steps after it.
"""

from collections.abc import Callable, Iterator

from benchmarks.harness import Figure, duration, medians, show, within
from testkit.histories import MILLION, add_sessions, store_of, text
from testkit.stdio import Client, scratch

_ROUNDS = 15


def run() -> Iterator[Figure]:
    with scratch() as folder:
        short, long, briefed = (add_sessions(folder, 1, steps)[0] for steps in (10, 10_000, 1_000))
        with Client(SESSION_DIR=folder) as server:
            ours, peer = medians(
                200,
                lambda: server.call("fork_session", sessionId=long),
                lambda: server.call("fork_session", sessionId=short),
            )
            yield within("Fork of 10,000 steps, against 10", ours, peer, 2)
            yield _briefing(server, briefed)
    yield from _revisions()


def _briefing(server: Client, session: str) -> Figure:
    server.call("revise_step", sessionId=session, nodeId="n900", newContent=text(0))
    [seconds] = medians(_ROUNDS, lambda: server.call("resume", sessionId=session))
    tokens = len(server.call("resume", sessionId=session)["briefing"]) / 4
    result = f"{tokens:,.0f} tokens, in {duration(seconds)}"
    return Figure("Briefing of 1,000 steps", result, "at most 1,500 tokens", tokens <= 1_500)


def _revisions() -> Iterator[Figure]:
    with scratch() as empty, Client(SESSION_DIR=empty) as small:
        with Client(SESSION_DIR=store_of(MILLION)) as large:
            alone, crowded = medians(
                _ROUNDS,
                revising(small, add_sessions(empty, _ROUNDS, 20), 20, 10),
                revising(large, add_sessions(store_of(MILLION), _ROUNDS, 20), 20, 10),
            )
        yield within("Revision in 1,000,000 records, against a small store", crowded, alone, 1.5)
        sizes = (10, 100, 1_000)
        rivals = [revising(small, add_sessions(empty, _ROUNDS, 1_100), 1_100, n) for n in sizes]
        times = ", ".join(map(duration, medians(_ROUNDS, *rivals)))
        yield Figure("Revision that makes 10, 100, 1,000 of 1,100 steps stale", times)


def revising(server: Client, sessions: list[str], steps: int, stale: int) -> Callable[[], object]:
    for session in sessions:
        server.call("why", sessionId=session, nodeId="n2")
    waiting, step = iter(sessions), f"n{steps - stale}"
    return lambda: server.call(
        "revise_step", sessionId=next(waiting), nodeId=step, newContent=text(0)
    )


if __name__ == "__main__":
    show(run())
