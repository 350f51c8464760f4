"""Writing and finding facts about code, beside bettermemory with its default settings.

    python -m benchmarks.bettermemory [FACTS…]

The workspace is a git repository with part of Python's standard library. A fact names a function or
a class and its file, and gives the first sentence of its docstring. bettermemory also gets that
symbol as a claim, which is how it watches code; thoughtlog finds its anchors in the text. Both are
filled, then started anew on stdio, and take turns. Each figure is a median. A round writes two
facts about a file that neither process has written about, and then searches for a stored fact by
the words of its sentence. Searches for further facts follow, with no write between them. Last, the
floor takes thoughtlog's turn in such searches, which shows what recording a call alone allows.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.docstrings import Fact, write_workspace
from benchmarks.harness import Figure, faster, medians, pypi_peer, python_peer, show
from testkit.stdio import Client, environment, scratch

_VERSION = "8.0.0"
_ROUNDS = {100: 15, 2_000: 5}
"""By size. bettermemory reads every stored memory for a write, which at 2,000 takes seconds."""
_SEARCHES = 31
_HITS = 5
# A docstring may say "currently" or "the user", which these gates would ask about.
_ACKNOWLEDGED = {f"acknowledge_{gate}": True for gate in ("transient", "user_claim")}


def set_aside(facts: list[Fact], rounds: int) -> tuple[list[list[Fact]], list[Fact]]:
    """Two facts about each of so many files, and all the others."""
    by_file = defaultdict(list)
    for fact in facts:
        by_file[fact.path].append(fact)
    pairs = [some[:2] for some in by_file.values() if len(some) > 1][:rounds]
    taken = {fact for pair in pairs for fact in pair}
    return pairs, [fact for fact in facts if fact not in taken]


def run(*sizes: int) -> Iterator[Figure]:
    programs = pypi_peer("bettermemory", _VERSION)
    with scratch() as folder:
        pairs, others = set_aside(write_workspace(root := folder / "code"), _ROUNDS[100])
        for size in sizes or _ROUNDS:
            stored, home = others[:size], folder / str(size)
            assert len(stored) == size
            our_settings = {"SESSION_DIR": home / "ours", "THOUGHTLOG_WORKSPACE": root}
            # It writes a configuration file under the home folder.
            settings = {"HOME": home, "USERPROFILE": home, "BETTERMEMORY_WORKSPACE": root}
            settings["BETTERMEMORY_DIR"] = home / "peer"
            _fill_ours(our_settings, stored)
            subprocess.run(
                python_peer("fill_bettermemory", programs / "python"),
                input=json.dumps([fact.as_memory for fact in stored]).encode(),
                env=environment(**settings),
                check=True,
            )
            with (
                Client(**our_settings) as ours,
                Client([str(programs / "bettermemory")], **settings) as peer,
                Client(python_peer("floor"), SESSION_DIR=home / "floor") as floor,
            ):
                yield from _compare(ours, peer, floor, stored, pairs[: _ROUNDS.get(size)])


def _fill_ours(settings: dict[str, Path], facts: list[Fact]) -> None:
    with Client(**settings, MAX_OPERATION_TIME="0") as client:
        client.call("remember", facts=[{"text": fact.text} for fact in sorted(facts)])


def _compare(
    ours: Client, peer: Client, floor: Client, stored: list[Fact], pairs: list[list[Fact]]
) -> Iterator[Figure]:
    def remember(facts: Iterator[Fact]) -> None:
        assert ours.call("remember", text=next(facts).text)["facts"][0]["anchors"]

    def write(facts: Iterator[Fact]) -> None:
        reply = peer.call("memory_write", **next(facts).as_memory, **_ACKNOWLEDGED)
        assert reply["status"] == "committed", reply

    def search(client: Client, tool: str, limit: str, facts: Iterator[Fact]) -> None:
        reply = client.call(tool, query=(fact := next(facts)).sentence, **{limit: _HITS})
        # bettermemory cuts a long text at either end.
        ends = f"`{fact.symbol}` in {fact.path}", json.dumps(fact.sentence[-60:])[1:-1]
        assert any(end in json.dumps(reply) for end in ends), (fact, reply)

    firsts, seconds = zip(*pairs, strict=True)
    searches = (
        partial(search, ours, "recall", "limit", iter(stored)),
        partial(search, peer, "memory_search", "max_results", iter(stored)),
    )
    writes = (
        partial(work, iter(facts)) for facts in (firsts, seconds) for work in (remember, write)
    )
    times = medians(len(pairs), *writes, *searches) + medians(_SEARCHES, *searches)
    calls = (
        "The first fact about a file",
        "A further one",
        "A search after those",
        "A search alone",
    )
    for call, our_time, peer_time in zip(calls, times[::2], times[1::2], strict=True):
        measure = f"{call}, at {len(stored):,} facts, against bettermemory"
        yield faster(measure, our_time, peer_time, 25)
    times = medians(_ROUNDS[100], partial(floor.call, "recall"), searches[1])
    measure = f"The floor, against bettermemory's search at {len(stored):,} facts"
    yield faster(measure, times[0], times[1], 25)._replace(target="", met=None)


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
