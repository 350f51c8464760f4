"""The calls of a campaign: every family of tools, with writers that work on each other's steps."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from testkit.faults.checker import SECRET
from testkit.faults.ledger import Ledger, Send
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.projections.protocol.stages import STAGES

_ENTITIES = [f"Service {number}" for number in range(20)]
_WORDS = "queue index latency replica budget outage schema cache lease quota".split()
_KEYED = 0.8


@dataclass
class Common:
    """What the writers know of each other."""

    methods: Sequence[str]
    """The tools that are called with their own example."""
    workspace: Path
    ledger: Ledger = field(default_factory=Ledger)
    sessions: deque[tuple[str, list[str]]] = field(default_factory=lambda: deque(maxlen=4))
    """The latest, each with the ids of its steps."""
    facts: deque[str] = field(default_factory=lambda: deque(maxlen=6))
    """The ids of the latest that may be cited and replaced."""
    anchored: dict[str, bool] = field(default_factory=dict)
    """By the id of each fact about code, whether that code has since been broken."""
    planting: bool = True
    """Whether texts still hold the secret."""


class Writer:
    def __init__(self, common: Common, send: Send, random: Random) -> None:
        self._common = common
        self._send = send
        self._random = random
        self._mark = common.ledger.new_mark()

    def turns(self) -> Iterator[None]:
        """Takes one turn each time, for ever. Every round has every kind of turn."""
        deck = [self._add] * 8 + [self._remember, self._read, self._read, self._read] * 2
        deck += [self._revise, self._branch, self._protocol, self._think, self._tasks]
        deck += [self._begin, self._compute, self._calculate, self._look_up, self._slip]
        deck += [self._correct, self._correct, self._edit_code, self._reason, self._hand_over]
        self._begin()
        while True:
            for turn in self._random.sample(deck, len(deck)):
                turn()
                yield

    def _call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """The result, or nothing if it was refused or never came."""
        mark, self._mark = self._mark, self._common.ledger.new_mark()
        retry = self._random.random() < _KEYED
        return self._common.ledger.call(self._send, tool, arguments, mark, retry=retry).result or {}

    def _text(self, most: int = 12) -> str:
        """Names the next call. The secret comes early, where no reply cuts it in two."""
        planted = [SECRET] if self._common.planting and self._random.random() < 0.2 else []
        words = self._random.choices(_WORDS, k=self._random.randint(2, most))
        return " ".join([self._mark, *planted, *words])

    def _step(self) -> tuple[str, list[str], str]:
        session, nodes = self._random.choice(list(self._common.sessions))
        return session, nodes, self._random.choice(nodes[-5:])

    def _citing(self) -> dict[str, list[str]]:
        if self._common.facts and self._random.random() < 0.4:
            return {"basedOn": [f"fact:{self._random.choice(list(self._common.facts))}"]}
        session, _, node = self._step()
        return {"basedOn": [f"{session}#{node}"]}

    def _begin(self) -> None:
        if self._common.sessions and self._random.random() < 0.7:
            self._call("finalize_thinking", sessionId=self._step()[0], answer=self._text())
            return
        while not (begun := self._call("begin_thinking", problem=self._text(), title="Outage")):
            pass
        self._common.sessions.append((begun["sessionId"], ["n1"]))

    def _add(self) -> None:
        session, nodes, parent = self._step()
        # Now and then one that spans many pages of the file.
        content = self._text(4000 if self._random.random() < 0.02 else 60)
        step = {"title": "Step", "type": "evidence", "content": content, "parents": [parent]}
        step |= self._citing() if self._random.random() < 0.2 else {}
        if added := self._call("add_thought", sessionId=session, **step):
            nodes.append(added["nodeId"])

    def _revise(self) -> None:
        session, nodes, _ = self._step()
        node = self._random.choice(nodes)
        revised = self._call("revise_step", sessionId=session, nodeId=node, newContent=self._text())
        for stale in revised.get("dependents", [])[:2]:
            self._call("confirm_step", sessionId=session, nodeId=stale, reason=self._text())

    def _branch(self) -> None:
        session, _, node = self._step()
        if fork := self._call("fork_session", sessionId=session).get("sessionId"):
            self._call("revise_step", sessionId=fork, nodeId=node, newContent=self._text())
            self._call("diff_sessions", sessionId=session, otherId=fork)
            self._call("merge_sessions", sessionId=session, fromId=fork)
            if self._random.random() < 0.3:
                self._call("delete_session", sessionId=fork)

    def _protocol(self) -> None:
        started = self._call("thinking_start_session", task_description=f"Task {self._mark}")
        if session := started.get("session_id"):
            data = dict.fromkeys(STAGES[0].keys, self._text())
            self._call("thinking_execute_stage", session_id=session, stage="observe", data=data)
            self._call("thinking_get_status", session_id=session)

    def _think(self) -> None:
        session, thought = self._step()[0], {"thoughtNumber": 1, "totalThoughts": 2}
        thought |= {"nextThoughtNeeded": True, "sessionId": session}
        self._call("sequentialthinking", thought=f"Thought {self._mark}", **thought)
        self._call("think", sessionId=session, structuredReasoning=f"Reasoning {self._mark}")

    def _remember(self) -> None:
        name, other = self._random.sample(_ENTITIES, 2)
        entities = [{"name": one, "entityType": "service"} for one in (name, other)]
        self._call("create_entities", entities=[one | {"observations": []} for one in entities])
        fact = {"entityName": name, "contents": [self._text(300)]} | self._citing()
        self._call("add_observations", observations=[fact])
        tool = self._random.choice(["create_relations", "delete_relations"])
        self._call(tool, relations=[{"from": name, "to": other, "relationType": "calls"}])

    def _correct(self) -> None:
        fact = {"text": self._text(), "about": self._random.choice(_ENTITIES)} | self._citing()
        if self._common.facts and self._random.random() < 0.5:
            fact["replaces"] = [self._random.choice(list(self._common.facts))]
        self._common.facts += (
            one["id"] for one in self._call("remember", facts=[fact]).get("facts", ())
        )

    def _edit_code(self) -> None:
        """Writes a function and a fact about it. An edit then breaks that, or only moves it."""
        name = f"open_{self._mark}"
        file, code = self._common.workspace / f"{name}.py", f"def {name}(retry_limit): ...\n"
        file.write_text(code)
        text = f"`{name}` in {file.name} takes `retry_limit`"
        fact = {"text": text, "about": "Code", "basedOn": self._random.choice([[], [file.name]])}
        kept, is_broken = self._call("remember", facts=[fact]), self._random.random() < 0.5
        file.write_text(code.replace("retry", "time") if is_broken else f"# Opens it.\n{code}")
        self._common.anchored |= {one["id"]: is_broken for one in kept.get("facts", ())}

    def _reason(self) -> None:
        steps = [{"key": "seen", "type": "evidence", "content": self._text()} | self._citing()]
        steps += [{"type": "conclusion", "content": self._text(), "parents": ["seen"]}]
        self._call("record_reasoning", problem="Why so slow?", steps=steps, answer=self._text())

    def _hand_over(self) -> None:
        whole = {"description": "Release", "key": "whole", "note": self._text()}
        parts = [{"description": "Its part", "parent": "whole", "tags": ["part"]}] * 2
        if planned := self._call("plan_tasks", tasks=[whole, *parts]).get("tasks"):
            status = self._random.choice(["blocked", "cancelled"])
            change = {"id": planned[1]["id"], "status": status, "note": self._text()}
            self._call("update_tasks", updates=[change])
        for _ in range(2):  # the second mostly waits, and another writer's part may end that
            if task := self._call("next_task", tag="part", waitSeconds=0.03).get("task"):
                self._call("complete_task", id=task["id"], result=self._text())

    def _tasks(self) -> None:
        self._call("plan_tasks", tasks=[{"description": self._text()} | self._citing()])
        if task := self._call("next_task", agent=self._mark).get("task"):
            self._call("complete_task", id=task["id"])

    def _compute(self) -> None:
        tool = toolbox()[self._random.choice(self._common.methods)]
        self._call(tool.name, **tool.example)

    def _calculate(self) -> None:
        session = self._step()[0]
        for more in (["load = users * 3"], []):
            users = f"users = {self._random.randint(1, 999)}  # {self._mark}"
            self._call("calculate", sessionId=session, lines=[users, *more])

    def _look_up(self) -> None:
        self._call("exa_search", query=self._text(), num_results=1)
        self._call("find_tools", query=self._text())

    def _read(self) -> None:
        session, _, node = self._step()
        tool, arguments = self._random.choice(
            [
                ("get_session", {"sessionId": session}),
                ("why", {"sessionId": session, "nodeId": node}),
                ("resume", {"sessionId": session}),
                ("resume", {}),
                ("memory_query", {"stale": True, "limit": 5}),
                ("export_session", {"sessionId": session, "format": "mermaid"}),
                ("list_sessions", {"limit": 5}),
                ("list_tasks", {"status": "todo"}),
                ("open_nodes", {"names": [self._random.choice(_ENTITIES)]}),
                ("recall", {"query": self._text(3)}),
            ]
        )
        self._call(tool, **arguments)

    def _slip(self) -> None:
        self._call("add_thought", sessionId=self._step()[0], content=self._text(), parents=["n0"])
