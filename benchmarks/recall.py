"""`recall` over a million steps of 400 characters, beside SQLite FTS5 with the same texts.

    python -m benchmarks.recall [RECORDS]

A query is five consecutive words of some step, so most hold a word that half the steps have. The
made-up words share 16 syllables, which makes matches within words far commoner than in real text.
We answer over stdio and record the call. FTS5 runs in this process, ranks the same words by BM25,
and looks neither within words nor at neighbours.
"""

import random
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count

from benchmarks.harness import Figure, duration, faster, medians, show, timed
from testkit.histories import MILLION, store_of, text, thought
from testkit.stdio import Client, scratch

_ROUNDS = 21
_SEARCH = "SELECT text FROM steps WHERE steps MATCH ? ORDER BY rank LIMIT 10"


def run(records: int = MILLION) -> Iterator[Figure]:
    store = store_of(records)
    folder = store / "thoughtlog" / "derived"
    shutil.rmtree(folder, ignore_errors=True)
    with Client(SESSION_DIR=store) as builder:
        took = timed(lambda: builder.call("recall", query="problem"))
    size = sum(path.stat().st_size for path in folder.iterdir())
    with scratch() as place, closing(sqlite3.connect(place / "peer.db")) as peer:
        peer_took = timed(lambda: _fill(peer, records))
        result = f"{duration(took)}, {size / 1e6:.0f} MB (FTS5: {duration(peer_took)})"
        yield Figure(f"Indexing {records:,} steps from the log, once", result)
        with Client(SESSION_DIR=store) as ours:
            yield from _searching(ours, peer, records)


def _fill(peer: sqlite3.Connection, records: int) -> None:
    with peer:
        peer.execute("CREATE VIRTUAL TABLE steps USING fts5(text, tokenize=porter)")
        peer.executemany("INSERT INTO steps VALUES (?)", ((text(n),) for n in range(records)))


def queries_for(records: int) -> list[list[str]]:
    draw = random.Random(1)
    return [text(draw.randrange(records)).split()[5:10] for _ in range(_ROUNDS)]


def recall(server: Client, words: list[str]) -> None:
    assert len(server.call("recall", query=" ".join(words))["hits"]) == 10


def writing_and_finding(server: Client) -> Callable[[], None]:
    session_id, numbers = server.call("begin_thinking", problem="New")["sessionId"], count(2)

    def write_and_find() -> None:
        step = thought(session_id, number := next(numbers)) | {"content": f"x{number}q"}
        server.call("add_thought", **step)
        assert len(server.call("recall", query=step["content"])["hits"]) == 1

    return write_and_find


def _searching(ours: Client, peer: sqlite3.Connection, records: int) -> Iterator[Figure]:
    queries = queries_for(records)
    our_queries, peer_queries = iter(queries), iter(queries)

    def match() -> None:
        assert len(peer.execute(_SEARCH, [" OR ".join(next(peer_queries))]).fetchall()) == 10

    took = timed(lambda: recall(ours, queries[0]))
    yield Figure("First `recall` of a new process", duration(took), "within 1 s", took <= 1)
    times = medians(_ROUNDS, lambda: recall(ours, next(our_queries)), match)
    yield faster("Five-word `recall`, against FTS5", *times, 1)
    [took] = medians(_ROUNDS, writing_and_finding(ours))
    yield Figure("`add_thought`, then a `recall` that finds it", duration(took))
    used = ours.memory()
    yield Figure("Resident memory after those", f"{used:.0f} MB", "under 150 MB", used < 150)


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
