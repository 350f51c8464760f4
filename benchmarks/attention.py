"""The dashboard's lists in the project of the briefing's benchmark, while an agent writes.

Before each drawing comes one write: a step, a fact, a task or a revision, in turn. "Work" is the
processor time of drawing the page, forms included: the median of 20. At five writes a second, a
page keeps up if that is under 200 ms. The peer is the query behind `thoughtlog check`.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from importlib import import_module
from itertools import count, islice
from pathlib import Path

from benchmarks.briefing import FACTS, SESSIONS, TASKS, fill
from benchmarks.harness import Figure, duration, faster, show
from testkit.connections import Local, environment
from testkit.stdio import scratch
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.projections.queries.stale import stale_reasoning, stale_work

_ROUNDS = 20
_BETWEEN_WRITES = 0.2


def _work(job: Callable[[], object]) -> float:
    started = time.thread_time()
    job()
    return time.thread_time() - started


def draw(runtime: Runtime, page: str) -> str:
    visit = Visit(runtime, runtime.now(), runtime.project, page, [], {}, trusted=True)
    return str(import_module(f"thoughtlog.adapters.dashboard.pages.{page}").render(visit))


def writes(agent: Local) -> Iterator[object]:
    session = agent.call("begin_thinking", problem="Which queue?")["sessionId"]
    for number in count():
        step = {"type": "evidence", "title": "Load", "content": f"{number} a second"}
        yield (added := agent.call("add_thought", sessionId=session, parents=["n1"], **step))
        yield agent.call("remember", text=f"Shard {number} holds the orders of one region")
        grounds = [f"{session}#{added['nodeId']}"]
        yield agent.call("plan_tasks", tasks=[{"description": "Size it", "basedOn": grounds}])
        yield agent.call("revise_step", sessionId=session, nodeId=added["nodeId"], newContent="9")


def measure(folder: Path) -> Iterator[Figure]:
    agent, reader = (Local(environment(folder), check_schemas=False) for _ in range(2))
    with closing(agent), closing(reader):
        runtime, writing = reader.runtime, writes(agent)
        first = _work(partial(draw, runtime, "attention"))
        size = f"{SESSIONS:,} sessions, {FACTS:,} facts and {TASKS:,} tasks"
        yield Figure(f"The front page of a new process, with {size}", f"{duration(first)} of work")
        works = {}
        for page in ("attention", "stale", "sessions", "log"):
            rounds = (_work(partial(draw, runtime, page)) for _ in islice(writing, _ROUNDS))
            work = works[page] = statistics.median(rounds)
            name, result = (
                f"The {page.capitalize()} page after a write",
                f"{duration(work)} of work",
            )
            yield Figure(name, result, "under 200 ms", work < _BETWEEN_WRITES)
        now, project = runtime.now(), runtime.project
        check = _work(lambda: (stale_work(now, project), stale_reasoning(now, project)))
        yield faster("The front page after a write, against check", works["attention"], check, 10)


def run() -> Iterator[Figure]:
    with scratch() as folder:
        with closing(Local(environment(folder), check_schemas=False)) as store:
            fill(store)
        yield from measure(folder)


if __name__ == "__main__":
    show(run())
