"""The largest problems that the methods promise to solve, against their budget of 10 s.

Each is one call to a new server over stdio, timed from request to reply, so it includes reading
the arguments, starting the solver's worker, its imports and storing the step. The inputs are random
and seeded, and the slowest of three is reported. A result that is truncated counts as missed.

The fault trees have 200 basic events. In "redundant trains" 20 support events feed many branches;
in "random sharing" every fifth input of a gate is an event from anywhere else in the tree.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.harness import Figure, duration, show, timed
from testkit.stdio import Client, scratch
from thoughtlog.kernel.dispatch.limits import SOLVER_SECONDS

Arguments = dict[str, Any]

_SEEDS = range(3)


def _gate(name: str, kind: str, inputs: list[str]) -> Arguments:
    return {"id": name, "type": kind, "inputs": inputs}


def _tree(chance: random.Random, gates: list[Arguments]) -> Arguments:
    events = [
        {"id": f"e{n}", "type": "basic", "probability": chance.uniform(1e-4, 0.1)}
        for n in range(200)
    ]
    return {"top_event": gates[-1]["id"], "gates": events + gates}


def _trains(chance: random.Random) -> Arguments:
    gates = []
    for train in range(60):
        own = [f"e{20 + 3 * train + part}" for part in range(3)]
        supports = [f"e{n}" for n in (train % 20, chance.randrange(20))]
        gates.append(_gate(f"train{train}", "or", own + supports))
    for system in range(20):
        gates.append(_gate(f"system{system}", "and", [f"train{3 * system + n}" for n in range(3)]))
    return _tree(chance, [*gates, _gate("top", "or", [f"system{n}" for n in range(20)])])


def _random_sharing(chance: random.Random) -> Arguments:
    waiting, gates = [f"e{n}" for n in range(200)], list[Arguments]()
    while len(waiting) > 1:
        inputs, waiting = [*waiting[:4], f"e{chance.randrange(200)}"], waiting[4:]
        gates.append(_gate(f"g{len(gates)}", chance.choice(["and", "or"]), inputs))
        waiting.append(gates[-1]["id"])
    return _tree(chance, gates)


def _game(top: int, chance: random.Random) -> Arguments:
    labels = [f"s{n}" for n in range(8)]
    cells = [
        [{"row": chance.randint(0, top), "col": chance.randint(0, top)} for _ in labels]
        for _ in labels
    ]
    return {"row_labels": labels, "col_labels": labels, "payoff_matrix": cells}


def _assignment(chance: random.Random) -> Arguments:
    skills = {f"a{a}": {f"s{s}": chance.uniform(0, 10) for s in range(200)} for a in range(200)}
    tasks = {f"t{n}": [f"s{n}"] for n in range(200)}
    return {"skills": skills, "tasks": tasks, "capacity": dict.fromkeys(skills, 1)}


def _distribution(chance: random.Random, size: int) -> list[float]:
    weights = [chance.random() for _ in range(size)]
    total = sum(weights)
    return [round(weight / total, 10) for weight in weights]


def _mdp(chance: random.Random) -> Arguments:
    parameters = {
        "transitions": [[_distribution(chance, 300) for _ in range(4)] for _ in range(300)],
        "rewards": [[chance.random() for _ in range(4)] for _ in range(300)],
        "gamma": 0.99,
    }
    return {"algorithm": "mdp", "parameters": parameters}


def _hmm(chance: random.Random) -> Arguments:
    symbols = list("abcdef")
    parameters = {
        "states": [f"s{n}" for n in range(10)],
        "observationSymbols": symbols,
        "observations": chance.choices(symbols, k=10_000),
        "transitions": [_distribution(chance, 10) for _ in range(10)],
        "emissions": [_distribution(chance, 6) for _ in range(10)],
        "initial": _distribution(chance, 10),
    }
    return {"algorithm": "hmm", "parameters": parameters}


PROBLEMS: list[tuple[str, str, Callable[[random.Random], Arguments]]] = [
    ("Fault tree of 200 events, redundant trains", "fault_tree", _trains),
    ("Fault tree of 200 events, random sharing", "fault_tree", _random_sharing),
    ("All equilibria of an 8×8 game", "game_matrix", partial(_game, 1_000)),
    ("All equilibria of a degenerate 8×8 game", "game_matrix", partial(_game, 2)),
    ("Assignment of 200 tasks to 200 agents", "comparative_advantage", _assignment),
    ("MDP of 300 states and 4 actions, dense", "stochasticalgorithm", _mdp),
    ("HMM of 10 states, 10,000 observations", "stochasticalgorithm", _hmm),
]


def run() -> Iterator[Figure]:
    for measure, tool, make in PROBLEMS:
        outcomes = [solve(tool, make(random.Random(seed))) for seed in _SEEDS]
        slowest, whole = max(taken for taken, _ in outcomes), all(exact for _, exact in outcomes)
        result = duration(slowest) + ("" if whole else ", not complete")
        yield Figure(
            measure, result, f"within {SOLVER_SECONDS:g} s", whole and slowest < SOLVER_SECONDS
        )
    yield from _past_the_budget()


def solve(tool: str, arguments: Arguments) -> tuple[float, bool]:
    with scratch() as folder, Client(SESSION_DIR=folder) as server:
        started = time.perf_counter()
        reply = server.request("tools/call", {"name": tool, "arguments": arguments})
        taken = time.perf_counter() - started
    # A fault tree's `truncated` is about the cut sets that it lists. Its probabilities are exact.
    cut = reply["structuredContent"].get("truncated") and tool != "fault_tree"
    return taken, not (reply.get("isError") or cut)


def _past_the_budget() -> Iterator[Figure]:
    arms = [{"type": "bernoulli", "p": 0.5}] * 2
    endless = {"algorithm": "bandit", "parameters": {"arms": arms, "pulls": 10**12}}
    with scratch() as folder, Client(SESSION_DIR=folder) as server:
        meanwhile = partial(server.call, "mind_map", topic="Meanwhile")
        meanwhile()
        started, waits = time.perf_counter(), []
        slow = server.send("tools/call", {"name": "stochasticalgorithm", "arguments": endless})
        while time.perf_counter() - started < SOLVER_SECONDS - 1:
            waits.append(timed(meanwhile))
            time.sleep(0.05)
        refused = server.reply_to(slow)["structuredContent"]["code"] == "solver_limit"
        taken = time.perf_counter() - started
    yield Figure("A call that cannot finish is refused after", duration(taken), "refused", refused)
    result = f"{duration(max(waits))}, of {len(waits)} calls"
    yield Figure("Slowest other call to that server meanwhile", result, "under 1 s", max(waits) < 1)


if __name__ == "__main__":
    show(run())
