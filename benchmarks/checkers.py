"""What checking sums costs `add_thought`, and the checkers' verdicts on public test sets.

    python -m benchmarks.checkers [FOLDER [SET…]]

The sets are not part of this project. FOLDER, or else PUBLIC_CHECKS_PATH, holds a `<set>.jsonl` for
each and the `score.py` that judges a reply. docs/internals/accuracy.md has their sources and
the method.
"""

import os
import runpy
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

import thoughtlog
from benchmarks.harness import Figure, medians, python_peer, show, within
from testkit.histories import thought
from testkit.stdio import Client, scratch

_CALLS = 1_000
_ENDINGS = {
    "no sum": "",
    "a setting": " We set pool_size = 20.",
    "a sum": " That is {0} users * 30 requests = {1} requests.",
}


def run(folder: str | None = None, *names: str) -> Iterator[Figure]:
    if not names:
        yield from _costs()
    if folder := folder or os.environ.get("PUBLIC_CHECKS_PATH"):
        yield from _verdicts(Path(folder), names)


def _costs() -> Iterator[Figure]:
    with (
        scratch() as one,
        scratch() as other,
        Client(SESSION_DIR=one) as ours,
        Client(python_peer("unchecked"), SESSION_DIR=other) as peer,
    ):
        for name, ending in _ENDINGS.items():
            took = medians(_CALLS, _adding(ours, ending), _adding(peer, ending))
            yield within(f"`add_thought` with {name}, against no check", took[0], took[1], 1.1)


def _adding(server: Client, ending: str) -> Callable[[], object]:
    session_id, numbers = server.call("begin_thinking", problem="Load")["sessionId"], count(2)

    def add() -> None:
        step = thought(session_id, number := next(numbers))
        step["content"] += ending.format(number, 30 * number)
        server.call("add_thought", **step)

    return add


def _verdicts(folder: Path, names: Sequence[str]) -> Iterator[Figure]:
    scorer = runpy.run_path(str(folder / "score.py"))
    with scratch() as place, thoughtlog.open(place) as store:
        for name in names or sorted(path.stem for path in folder.glob("*.jsonl")):
            cases = scorer["load"](folder / f"{name}.jsonl")
            verdicts = {case["id"]: scorer["score"](store.call, case) for case in cases}
            tally = Counter(verdicts.values())
            result = ", ".join(f"{tally[kind]} {kind}" for kind in ("right", "unchecked", "wrong"))
            wrong = [case for case, verdict in verdicts.items() if verdict == "wrong"]
            yield Figure(name, result + f" ({', '.join(wrong)})" * bool(wrong))
            if name == "gsm8k-thought":
                in_a_chain = [
                    (case["gold"]["flawed"], scorer["score"](store.call, _as_sequential(case)))
                    for case in cases
                ]
                yield from _slips(Counter(in_a_chain))


def _as_sequential(case: dict[str, dict[str, object]]) -> dict[str, object]:
    arguments = {name: value for name, value in case["arguments"].items() if name != "mode"}
    return {**case, "tool": "sequentialthinking", "arguments": arguments}


def _slips(tally: Counter[tuple[bool, str]]) -> Iterator[Figure]:
    flawed = sum(number for (is_flawed, _), number in tally.items() if is_flawed)
    sound, caught, alarms = tally.total() - flawed, tally[True, "right"], tally[False, "wrong"]
    result = f"{caught / flawed:.1%} ({caught} of {flawed})"
    yield Figure(
        "GSM8K slips that `sequentialthinking` finds", result, "85%", caught >= 0.85 * flawed
    )
    result = f"{alarms / sound:.1%} ({alarms} of {sound})"
    yield Figure("… its false alarms", result, "at most 0.5%", alarms <= 0.005 * sound)


if __name__ == "__main__":
    show(run(*sys.argv[1:]))
