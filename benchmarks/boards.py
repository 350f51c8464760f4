"""How long the dashboard takes to draw Tasks and Memory, for a large project beside a small one.

The large one has 10,000 tasks and 100,000 facts, and the small one a tenth of each. Half of the
facts are in one entity. Each figure is processor time for a page with all its forms.
"""

import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from urllib.parse import parse_qs

from benchmarks.harness import Figure, duration, show
from testkit.connections import environment
from testkit.stdio import scratch
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host.person import call_as_person
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.projections.memory.fold import memory_at

_TASKS, _FACTS = 10_000, 100_000
_BATCH = 5_000
_ROUNDS = 5
_TARGET_SECONDS = 0.2
_PAGES = {
    "Tasks": "tasks?",
    "Tasks, a late page": "tasks?show=ready&page=999",
    "Tasks, filtered": "tasks?q=service+77",
    "Memory": "memory?",
    "Memory, the last page": "memory?page=99999",
    "Memory, the oldest fact of the large entity": "memory?fact={fact}",
    "Memory, filtered": "memory?q=service+77",
}


def run() -> Iterator[Figure]:
    with ExitStack() as stack:
        small, large = (_project(stack, share) for share in (10, 1))
        for measure, address in _PAGES.items():
            peer, ours = (_seconds(one, address) for one in (small, large))
            result = f"{duration(ours)}, {ours / peer:.1f} times a tenth of the data"
            yield Figure(
                measure, result, f"within {duration(_TARGET_SECONDS)}", ours <= _TARGET_SECONDS
            )


def _project(stack: ExitStack, share: int) -> Runtime:
    settings = environment(
        stack.enter_context(scratch()), MAX_OPERATION_TIME=0, MIN_SIMILARITY_SCORE=1
    )
    runtime = stack.enter_context(Runtime(Settings(settings)))
    tasks = [
        {"description": f"Move service {n}", "key": f"k{n}", "dependsOn": [f"k{n - 1}"] * (n % 2)}
        for n in range(_TASKS // share)
    ]
    call_as_person(runtime, "plan_tasks", {"tasks": tasks})
    texts = [f"Service {n} listens on port {n * 7 % 9_000}" for n in range(_FACTS // share // 2)]
    groups = {f"Service {n}": texts[n : n + 5] for n in range(0, len(texts), 5)}
    entities = [{"name": name, "entityType": "x", "observations": x} for name, x in groups.items()]
    entities.append({"name": "All", "entityType": "x", "observations": []})
    for start in range(0, len(entities), _BATCH):
        call_as_person(runtime, "create_entities", {"entities": entities[start : start + _BATCH]})
    for start in range(0, len(texts), _BATCH):
        added = {"entityName": "All", "contents": texts[start : start + _BATCH]}
        call_as_person(runtime, "add_observations", {"observations": [added]})
    return runtime


def _seconds(runtime: Runtime, address: str) -> float:
    snapshot, times = runtime.now(), []
    oldest = memory_at(snapshot, runtime.project).stated("All", "Service 0 listens on port 0")
    assert oldest
    page, _, query = address.format(fact=oldest.id).partition("?")
    render = import_module(f"thoughtlog.adapters.dashboard.pages.{page}").render
    for _ in range(_ROUNDS):
        began = time.thread_time()
        render(Visit(runtime, snapshot, runtime.project, page, [], parse_qs(query), True))
        times.append(time.thread_time() - began)
    return statistics.median(times)


if __name__ == "__main__":
    show(run())
