"""`remember` in a project of 100,000 facts, beside `add_thought` in the same server.

    python -m benchmarks.facts [FACTS]

A twentieth of the facts are the project's notes, and the others come ten to an entity. Each has
eight words, whose frequencies follow Zipf's law. Each new fact is a stored one with another last
word, so it nearly always has a look-alike to offer.
"""

import random
import string
import sys
from collections.abc import Iterator
from itertools import accumulate, count

from benchmarks.harness import Figure, duration, medians, show, timed, within
from testkit.histories import thought
from testkit.stdio import Client, scratch

_VOCABULARY = 20_000
_ROUNDS = 201
_NOTES = "Project notes"


def _facts(size: int) -> dict[str, list[str]]:
    draw = random.Random(1)
    lengths = (draw.randint(3, 10) for _ in range(_VOCABULARY))
    words = ["".join(draw.choices(string.ascii_lowercase, k=length)) for length in lengths]
    weights = list(accumulate(1 / (rank + 1) for rank in range(_VOCABULARY)))
    texts = [" ".join(draw.choices(words, cum_weights=weights, k=8)) for _ in range(size)]
    starts = range(size // 20, size, 10)
    return {_NOTES: texts[: size // 20]} | {f"topic-{at}": texts[at : at + 10] for at in starts}


def run(size: int = 100_000) -> Iterator[Figure]:
    facts, draw, numbers = _facts(size), random.Random(2), count(2)
    entities = [{"name": name, "entityType": "x", "observations": facts[name]} for name in facts]
    with scratch() as folder:
        with Client(SESSION_DIR=folder, MAX_OPERATION_TIME="0") as first:
            for start in range(0, len(entities), 500):
                first.call("upsert_entities", entities=entities[start : start + 500])
        with Client(SESSION_DIR=folder) as client:
            session_id = client.call("begin_thinking", problem="Timing")["sessionId"]

            def think() -> None:
                client.call("add_thought", **thought(session_id, next(steps)))

            def remember(name: str, **more: object) -> None:
                start = draw.choice(facts[name][-500:]).rpartition(" ")[0]
                fact = {"text": f"{start} {next(numbers)}", "about": name, **more}
                reply = client.call("remember", facts=[fact])
                offers.append("mayReplace" in reply)
                ids.append(reply["facts"][0]["id"])

            steps = count(2)
            names, offers, ids = list(facts), list[bool](), list[str]()
            took = timed(lambda: remember(_NOTES))
            yield Figure(f"First `remember` of a new process, at {size:,} facts", duration(took))
            peer, *ours = medians(
                _ROUNDS,
                think,
                lambda: remember(draw.choice(names)),
                lambda: remember(_NOTES),
                lambda: remember(_NOTES, replaces=ids[-1:]),
            )
            assert sum(offers) > 0.8 * len(offers)
            kinds = ["about any entity", "about the notes", "with `replaces`"]
            for took, kind in zip(ours, kinds, strict=True):
                yield within(f"`remember` {kind}, against `add_thought`", took, peer, 2)


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
