"""A memory of 100,000 entities, beside the reference memory server with the same file.

Both are real processes on stdio. They take turns, and each figure is the median of 15 calls. Our
write is flushed to disk before its reply. The reference rewrites its whole file and leaves the
flush to the system, so that file is flushed, untimed, after its turn: otherwise our next write
would wait for it. The first query is timed from the end of the handshake, in a process that finds
the snapshot which an earlier one saved. Against the floor, a figure is the median of 300 calls.
"""

import json
import os
import random
import shutil
import string
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.harness import (
    Figure,
    duration,
    faster,
    medians,
    node_peer,
    python_peer,
    show,
    timed,
    within,
)
from testkit.stdio import Client, scratch

ENTITIES = 100_000
_VOCABULARY = 20_000
_ROUNDS, _ROUNDS_WITH_FLOOR = 15, 300
_TYPES = ("person", "service", "decision", "project", "incident")


def name_of(number: int) -> str:
    return f"{_TYPES[number % len(_TYPES)]}-{number:06}"


def write_memory(path: Path, entities: int) -> None:
    """Three observations and a relation for each entity. Word frequencies follow Zipf's law."""
    draw = random.Random(1)
    lengths = (draw.randint(3, 10) for _ in range(_VOCABULARY))
    words = ["".join(draw.choices(string.ascii_lowercase, k=length)) for length in lengths]
    text = iter(draw.choices(words, [1 / (n + 1) for n in range(_VOCABULARY)], k=entities * 24))
    with path.open("w", encoding="utf-8") as file:
        for number in range(entities):
            facts = [" ".join(next(text) for _ in range(8)) for _ in range(3)]
            entity = {"name": name_of(number), "entityType": _TYPES[number % len(_TYPES)]}
            print(json.dumps({"type": "entity", **entity, "observations": facts}), file=file)
        for number in range(entities):
            ends = {"from": name_of(number), "to": name_of(draw.randrange(entities))}
            print(json.dumps({"type": "relation", **ends, "relationType": "knows"}), file=file)


def run() -> Iterator[Figure]:
    with scratch() as folder:
        write_memory(folder / "ours.jsonl", ENTITIES)
        shutil.copy(folder / "ours.jsonl", folder / "peer.jsonl")
        settings = {"SESSION_DIR": folder / "store", "MEMORY_FILE_PATH": folder / "ours.jsonl"}
        with Client(**settings) as first:
            took = timed(lambda: _search(first, 0))
        yield Figure(f"Moving in {ENTITIES:,} entities, once", duration(took))
        peer_command = node_peer("server-memory")
        (folder / "floor").mkdir()
        with (
            Client(**settings) as ours,
            Client(peer_command, MEMORY_FILE_PATH=folder / "peer.jsonl") as peer,
            Client(python_peer("floor"), SESSION_DIR=folder / "floor") as floor,
        ):
            yield from _first_query(ours)
            yield from _beside(ours, peer, folder / "peer.jsonl", floor)
        shutil.rmtree(folder / "store" / "thoughtlog" / "derived")
        with Client(**settings) as cold:
            took = timed(lambda: _search(cold, 0))
        yield Figure("First memory query after its snapshot is deleted", duration(took))


def _search(client: Client, number: int) -> None:
    assert len(client.call("search_nodes", query=name_of(number))["entities"]) == 1


def _first_query(client: Client) -> Iterator[Figure]:
    took = timed(lambda: _search(client, ENTITIES // 2))
    yield Figure("First memory query of a new process", duration(took), "within 1 s", took <= 1)
    used = client.memory()
    yield Figure("Its resident memory", f"{used:.0f} MB", "under 200 MB", used < 200)


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def common_calls(entities: int, floor: Client | None = None) -> list[Callable[[Client], None]]:
    """One that creates, one that observes and one that searches. The floor's replies are empty."""
    numbers, draw = count(entities), random.Random(2)

    def create(client: Client) -> None:
        entity = {"name": name_of(next(numbers)), "entityType": "note", "observations": ["new"]}
        reply = client.call("create_entities", entities=[entity])
        assert client is floor or reply["entities"]

    def observe(client: Client) -> None:
        item = {"entityName": name_of(draw.randrange(entities)), "contents": [f"{draw.random()}"]}
        reply = client.call("add_observations", observations=[item])
        assert client is floor or reply["results"]

    return [create, observe, lambda client: _search(client, draw.randrange(entities))]


def _beside(ours: Client, peer: Client, peer_file: Path, floor: Client) -> Iterator[Figure]:
    create, observe, search = common_calls(ENTITIES, floor)
    for label, work, least in [
        ("create_entities", create, 200),
        ("add_observations", observe, 200),
        ("One-hit search_nodes", search, 40),
    ]:
        turns = partial(work, ours), partial(work, peer), partial(_flush, peer_file)
        our_time, peer_time, _ = medians(_ROUNDS, *turns)
        measure = f"{label} at {ENTITIES:,} entities, against the reference"
        yield faster(measure, our_time, peer_time, least)
    for label, work in [("create_entities", create), ("add_observations", observe)]:
        times = medians(_ROUNDS_WITH_FLOOR, partial(work, ours), partial(work, floor))
        yield within(f"{label} at {ENTITIES:,} entities, against the floor", *times, 1.5)


if __name__ == "__main__":
    show(run())
