import json
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp.shared.exceptions import MCPError

from testkit.graphs import Graph
from tests.adapters.tools.tasks.boards import claim, plan, tasks


def test_t3_four_processes_claim_each_of_200_tasks_once_and_in_order(serve, store):
    draw = random.Random(1)
    items = [
        {
            "description": f"task {number}",
            "key": f"k{number}",
            "priority": draw.choice(["low", "medium", "high"]),
            "dependsOn": [f"k{one}" for one in draw.sample(range(number), min(number, 2))],
        }
        for number in range(200)
    ]
    for number, item in enumerate(items):
        if number < 8:
            item["dependsOn"] = []
        elif number % 10 == 9:  # the two before it are its subtasks
            item["dependsOn"] = []
            items[number - 1]["parent"] = items[number - 2]["parent"] = item["key"]
    spares = [{"description": f"spare {n}", "dependsOn": [f"k{n}"]} for n in range(10)]
    store.call("plan_tasks", tasks=draw.sample(items, len(items)) + spares)
    spare_after = {one["dependsOn"][0]: one["id"] for one in tasks(store)[200:]}
    claims, completed, all_have_one = [], {}, threading.Barrier(4, timeout=120)

    def work(server, agent):
        while (result := server.call("next_task", agent=agent, waitSeconds=600))["task"]:
            if (task := result["task"])["description"] == "Go home":
                return
            if all(one["agent"] != agent for one, *_ in claims):
                all_have_one.wait()
            claims.append((task, result["position"], result.get("handover", {})))
            changes = [{"id": task["id"], "note": f"{agent} began"}]
            changes += [
                {"id": one, "status": "cancelled"} for one in [spare_after.get(task["id"])] if one
            ]
            assert "warnings" not in server.call("update_tasks", updates=changes)
            done = server.call("complete_task", id=task["id"], result=f"did {task['id']}")
            completed[task["id"]] = done["position"]
            if len(completed) == 200:
                plan(server, *["Go home"] * 4)

    with ThreadPoolExecutor() as pool:
        servers = list(pool.map(lambda _: serve(), range(4)))
        list(pool.map(work, servers, "abcd"))
    board = tasks(store)
    assert Counter(task["id"] for task, *_ in claims) == {task["id"]: 1 for task in board[:200]}
    assert {task["agent"] for task, *_ in claims} == set("abcd")
    assert {task["status"] for task in board[200:210]} == {"cancelled"}
    notes = {task["id"]: [note["text"] for note in task["notes"]] for task in board[:200]}
    for task, at, given in claims:
        before = [
            *task["dependsOn"],
            *(one["id"] for one in board if one.get("parent") == task["id"]),
        ]
        assert all(completed[needed] < at for needed in before)
        assert {one["result"] for one in given.get("results", [])} == {
            f"did {one}" for one in before
        }
        assert notes[task["id"]] == [f"{task['agent']} began"]

    task = tasks(store)[0]
    assert (
        json.loads(servers[0].ask("read_resource", f"task://{task['id']}").contents[0].text) == task
    )
    with pytest.raises(MCPError, match="no task"):
        servers[0].ask("read_resource", "task://nothing")


def test_the_command_shows_who_holds_what_and_what_waits(store, cli):
    graph = Graph(store)
    ids = plan(
        store,
        {"description": "Dig\n中文", "key": "dig", "priority": "high"},
        {"description": "Plant", "dependsOn": ["dig"], "due": "2031-04-01"},
        {"description": "Order", "basedOn": [graph.ref("n1")]},
    )
    dig, plant, order = (one[:8] for one in ids)
    claim(store, agent="ann")
    graph.revise("n1")
    assert cli("tasks", LC_ALL="C").out.splitlines() == [
        f"{dig}  in-progress  high    Dig 中文  [with ann]",
        f"{plant}  todo         medium  Plant  [waits on {dig}]  [due 2031-04-01]",
        f"{order}  todo         medium  Order  [stale]",
    ]
    assert cli("tasks", "--ready", "--json").json == tasks(store)[2:]
