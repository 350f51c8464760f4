"""Input past each limit is refused quickly, and below the limits cost grows in line with size.

Past a limit: over stdio, to a server whose address space is capped at 1 GB, timed from the first
byte sent to the refusal. Below: each text and each list in each tool's example is grown to a tenth
of nearly the limit, and then to that. Those times are the dispatcher's CPU, which leaves solvers
aside, and a ratio, of the least of three tries, counts once the larger call takes 50 ms.
Then the same for what no example grows into: chains, code, imported files, hook events and sync.
`python -m benchmarks.limits NAME…` grows only those tools and cases.
"""

import copy
import json
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.harness import Figure, duration, show
from benchmarks.scaling import CASES
from testkit.connections import Local, environment
from testkit.fuzzing.campaign import EXAMPLE_SESSION
from testkit.fuzzing.values import places
from testkit.histories import text
from testkit.invoking import invoke
from testkit.stdio import THOUGHTLOG, Client, scratch
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.kernel.dispatch.limits import FILE_BYTES

_CAPPED = ["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh", *THOUGHTLOG]
_PROSE = " ".join(map(text, range(2_400)))
_ITEMS = 9_000
_NOTICEABLE = 0.05


def run(names: Sequence[str] = ()) -> Iterator[Figure]:
    with scratch() as folder, Client(_CAPPED, SESSION_DIR=folder) as server:
        server.call("begin_thinking", problem="Warm up")
        times = {name: _until_refused(server, value) for name, value in _oversized()}
        server.call("list_sessions")
        times |= dict(_files_refused(folder))
    worst = max(times, key=times.__getitem__)
    result = f"{duration(times[worst])} at worst ({worst}), of {len(times)} kinds"
    yield Figure("Refusal past a limit, under a 1 GB cap", result, "1 s", times[worst] <= 1)

    names = names or [*toolbox().names(), *CASES]
    growth = sorted(one for name in names for one in (_case if name in CASES else _growth)(name))
    for ratio, seconds, where in growth:
        if ratio > 15 or seconds > 3:
            print(f"{where}: {ratio:.0f}×, {duration(seconds)}", file=sys.stderr)
    usual, (most, _, where) = statistics.median(one[0] for one in growth), growth[-1]
    result = f"{usual:.1f}× at the median of {len(growth)}, {most:.1f}× at worst (`{where}`)"
    yield Figure("Cost of 10× the input", result, "about 10×", most <= 15)


def _oversized() -> Iterator[tuple[str, str]]:
    yield "a text of 1,000,001 characters", json.dumps("x" * 1_000_001)
    yield "a key of 1,001 characters", json.dumps({"k" * 1_001: 1})
    yield "10,001 items", json.dumps([0] * 10_001)
    yield "3,000,000 items", f"[{'{},' * 3_000_000}0]"
    yield "65 levels", "[" * 65 + "]" * 65
    yield "1,000,000 levels", "[" * 1_000_000 + "]" * 1_000_000
    yield "1,000,000 digits", "9" * 1_000_000
    yield "11 MB of text", json.dumps(["x" * 1_000_000] * 11)
    yield "28 MB of empty objects", json.dumps([[{}] * 9_000] * 800)
    yield "200 MB", json.dumps("x" * 200_000_000)


def _files_refused(folder: Path) -> Iterator[tuple[str, float]]:
    (folder / "shared").mkdir()
    sizes = {
        "notes.md": 50_000_000,
        "issues.jsonl": FILE_BYTES + 1,
        "shared/a.jsonl": FILE_BYTES + 1,
    }
    for name, size in sizes.items():
        with (folder / name).open("wb") as file:
            file.write(b"# Notes\n")
            file.truncate(size)
        command = ("sync", folder / "shared") if "/" in name else ("import", folder / name)
        started = time.perf_counter()
        done = invoke(environment(folder), *command)
        assert done.code == 1 and "has over" in done.err, done
        yield f"{name} of {size:,} bytes", time.perf_counter() - started


def _until_refused(server: Client, value: str) -> float:
    assert server.process.stdin and server.process.stdout
    params = f'{{"name":"begin_thinking","arguments":{{"problem":"p","title":{value}}}}}'
    line = f'{{"jsonrpc":"2.0","id":0,"method":"tools/call","params":{params}}}\n'.encode()
    started = time.perf_counter()
    server.process.stdin.write(line)
    server.process.stdin.flush()
    reply = json.loads(server.process.stdout.readline())
    assert "error" in reply or reply["result"]["isError"], reply
    return time.perf_counter() - started


def _growth(name: str) -> Iterator[tuple[float, float, str]]:
    example, seen = toolbox()[name].example, set()
    with scratch() as folder:
        environ = environment(folder, THOUGHTLOG_SOLVER_SECONDS=2)
        with closing(Local(environ, check_schemas=False)) as store:
            _cost(store, name, example)
            for index, (holder, key) in enumerate(places(example)):
                kind = (key if isinstance(key, str) else "", type(holder[key]))
                if isinstance(holder[key], str | list) and holder[key] and kind not in seen:
                    seen.add(kind)
                    sizes = [_grown(example, index, tenths) for tenths in (1, 10)]
                    small, large = _least_costs(store, name, sizes)
                    if small and large >= _NOTICEABLE:
                        yield large / small, large, f"{name}.{key}"


def _case(name: str) -> Iterator[tuple[float, float, str]]:
    (prepare, largest), costs = CASES[name], []
    for size in (2, largest // 10, largest):  # the first does the imports
        with scratch() as folder:
            (code := folder / "code").mkdir()
            settings = {"THOUGHTLOG_MAX_REPLY": 0, "MAX_OPERATION_TIME": 0}
            environ = environment(folder, THOUGHTLOG_WORKSPACE=code, **settings)
            with closing(Local(environ, check_schemas=False)) as store:
                work, started = prepare(store, code, size), time.thread_time()
                work()
                costs.append(time.thread_time() - started)
    yield costs[2] / costs[1], costs[2], name


def _least_costs(store: Local, name: str, sizes: list[Any]) -> list[float]:
    tries = [[_cost(store, name, one) for one in sizes]]
    if tries[0][0] and tries[0][1] >= _NOTICEABLE:
        tries += [[_cost(store, name, one) for one in sizes] for _ in range(2)]
    return [min(costs) for costs in zip(*tries, strict=True)]


def _cost(store: Local, name: str, arguments: Any) -> float:
    """0 if it was refused."""
    store.caller.project, store.caller.memo = f"project {store.runtime.now().position}", {}
    opening = toolbox()["sequentialthinking"].example
    session = store.call("sequentialthinking", **opening)["sessionId"]
    arguments = json.loads(json.dumps(arguments).replace(EXAMPLE_SESSION, session))
    started = time.thread_time()
    answer = store.send(name, arguments)
    return 0 if answer.refused else time.thread_time() - started


def _grown(example: Any, index: int, tenths: int) -> Any:
    grown = copy.deepcopy(example)
    holder, key = list(places(grown))[index]
    if isinstance(items := holder[key], str):
        holder[key] = _PROSE[: len(_PROSE) * tenths // 10]
    else:
        more = range(len(items), _ITEMS * tenths // 10)
        items += [_another(items[number % len(items)], number) for number in more]
    return grown


def _another(item: Any, number: int) -> Any:
    """An item like this one, but for its first text, which is mostly its name."""
    if isinstance(item, dict):
        name = next((key for key, value in item.items() if isinstance(value, str)), None)
        return item | ({name: _another(item[name], number)} if name else {})
    return f"{item} {number}" if isinstance(item, str) else item


if __name__ == "__main__":
    show(run(sys.argv[1:]))
