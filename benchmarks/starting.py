"""Start-up, the quick commands, and a server's memory, in an empty store and in a large one.

Times are medians of 15 runs, taken in turns. A server is timed from its launch to its reply to
`tools/list`; a command, to its exit. Ordinary use is 3,000 calls that write, revise, read, search
and resume across 600 sessions.
"""

import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.harness import Figure, duration, node_peer, python_peer, show, timed, within
from testkit.histories import MILLION, add_sessions, store_of, text, thought
from testkit.stdio import THOUGHTLOG, Client, environment

_ROUNDS = 15


def run() -> Iterator[Figure]:
    stores = {"a small store": store_of(50), "1,000,000 records": store_of(MILLION)}
    rivals = {
        "sdk": partial(until_listed, python_peer("empty")),
        "node": partial(until_listed, node_peer("server-sequential-thinking")),
        "all": partial(until_listed, THOUGHTLOG, SESSION_DIR=store_of(50), THOUGHTLOG_TOOLS="all"),
    }
    for size, folder in stores.items():
        [session] = add_sessions(folder, 1, 50)
        rivals[f"Start to `tools/list`, {size}"] = partial(
            until_listed, THOUGHTLOG, SESSION_DIR=folder
        )
        rivals[f"`thoughtlog sessions`, {size}"] = partial(until_exit, folder, "sessions")
        rivals[f"`thoughtlog show`, {size}"] = partial(until_exit, folder, "show", session[:8])
    rounds = [[rival() for rival in rivals.values()] for _ in range(_ROUNDS)]
    found = dict(zip(rivals, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    sdk, node, everything = found.pop("sdk"), found.pop("node"), found.pop("all")
    for measure, ours in sorted(found.items()):
        most = 1.25 if measure.startswith("Start") else 0.5
        yield within(f"{measure}, against an empty SDK server's start", ours, sdk, most)
    for measure, ours, peer in [
        ("Start with every tool listed, against an empty SDK server", everything, sdk),
        ("Start, against a Node.js server", found["Start to `tools/list`, a small store"], node),
    ]:
        yield Figure(measure, f"{ours / peer:.2f}× ({duration(ours)} against {duration(peer)})")
    held = memory_in_use(store_of(MILLION))
    yield Figure("Resident memory, 1,000,000 records", f"{held:.0f} MB", "under 150 MB", held < 150)


def until_listed(command: Sequence[str], **settings: object) -> float:
    started = time.perf_counter()
    with Client(command, **settings) as server:
        server.request("tools/list")
        return time.perf_counter() - started


def until_exit(folder: Path, *arguments: str) -> float:
    command, settings = [*THOUGHTLOG, *arguments], environment(SESSION_DIR=folder)
    return timed(lambda: subprocess.run(command, env=settings, check=True, capture_output=True))


def memory_in_use(folder: Path) -> float:
    sessions, most = add_sessions(folder, 600, 50), 0.0
    with Client(SESSION_DIR=folder) as server:
        for number, session in enumerate(sessions):
            step = f"{session}#n50"
            server.call("add_thought", **thought(session, 51))
            fact = {
                "name": f"Entity {number}",
                "entityType": "note",
                "observations": [text(number)],
            }
            server.call("upsert_entities", entities=[fact | {"basedOn": [step]}])
            server.call("revise_step", sessionId=session, nodeId="n40", newContent=text(number))
            server.call("resume", sessionId=session)
            match number % 20:
                case 0:
                    server.call("recall", query=text(number)[:40])
                case 1:
                    server.call("list_sessions")
                case 2:
                    server.call("get_session", sessionId=session)
                case _:
                    server.call("why", sessionId=session, nodeId="n45")
            most = max(most, server.memory())
    return most


if __name__ == "__main__":
    show(run())
