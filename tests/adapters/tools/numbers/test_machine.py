"""Definitions, revisions, forks and merges, against evaluating everything from scratch."""

import random

import pytest

from thoughtlog.adapters.audit.recompute import recompute
from thoughtlog.projections.session.fold import SESSION

NAMES = ["a0", "a1", "a2", "a3", "a4", "a5"]


def formula(draw, name, defined):
    """Valid Python too. Remainders and minimums often leave a result as it was."""
    earlier = [one for one in NAMES[: NAMES.index(name)] if one in defined]
    if not earlier or draw.random() < 0.3:
        return str(draw.randint(0, 3))
    form = draw.choice(["{} + {}", "min({}, {})", "mod({} + {}, 2)", "{} * {}"])
    return form.format(draw.choice(earlier), draw.choice(earlier))


def from_scratch(formulas):
    values = {}
    for name in sorted(formulas):
        values[name] = eval(formulas[name], {"mod": lambda a, b: a % b}, values)
    return values


class Machine:
    def __init__(self, store, seed):
        self.store, self.draw = store, random.Random(seed)
        self.watcher = store.call("begin_thinking", problem="Watch")["sessionId"]
        first = store.call("begin_thinking", problem="Numbers")["sessionId"]
        self.formulas = {first: {}}
        self.claims = []
        """Each is a session and step, the session and name that it cites, and whether it holds."""

    def state(self, session):
        return self.store.runtime.now().state(SESSION, session)

    def lines(self, session):
        nodes = self.state(session).nodes
        return [one for one in nodes if one.step.tool == "calculate" and not one.superseded]

    def define(self, session):
        formulas = self.formulas[session]
        before, given = from_scratch(formulas), {}
        for name in sorted(self.draw.sample(NAMES, self.draw.randint(1, 3))):
            formulas[name] = given[name] = formula(self.draw, name, formulas)
        lines = [f"{name} = {text}" for name, text in given.items()]
        self.draw.shuffle(lines)
        self.store.call("calculate", sessionId=session, lines=lines)
        after = from_scratch(formulas)
        for claim in self.claims:
            if claim["on"] == session and before[claim["name"]] != after[claim["name"]]:
                claim["holds"] = False

    def conclude(self, session):
        if lines := self.lines(session):
            line, home = self.draw.choice(lines), self.draw.choice([session, self.watcher])
            step = {"title": "So", "content": "So", "type": "conclusion"}
            made = self.store.call(
                "add_thought", sessionId=home, basedOn=[f"{session}#{line.id}"], **step
            )
            name, value = line.step.result["name"], line.step.result["value"]
            self.claims.append(
                {"home": home, "id": made["nodeId"], "on": session, "holds": True}
                | {"name": name, "value": value}
            )

    def fork(self, session):
        fork = self.store.call("fork_session", sessionId=session)["sessionId"]
        self.formulas[fork] = dict(self.formulas[session])
        inherited = [claim for claim in self.claims if claim["home"] == session]
        self.claims += [claim | {"home": fork, "on": fork} for claim in inherited]

    def merge(self, session):
        if not (others := [one for one in self.formulas if one != session]):
            return
        source = self.draw.choice(others)
        arguments = {"sessionId": session, "fromId": source}
        size = len(self.state(session).nodes)
        reply = self.store.call("merge_sessions", **arguments)
        while reply["conflicts"]:
            side = reply["conflicts"][0][self.draw.choice(["ours", "theirs"])]
            reply = self.store.call("merge_sessions", **arguments, keep=[side])
        merged = {one.step.data["name"]: one.step.data["formula"] for one in self.lines(session)}
        ours, theirs = self.formulas[session], self.formulas[source]
        assert set(merged) == {*ours, *theirs}
        assert all(text in (ours.get(name), theirs.get(name)) for name, text in merged.items())
        self.formulas[session], values = merged, from_scratch(merged)
        for claim in self.claims:
            if claim["on"] == session and claim["holds"] is not False:
                # On its way a merge may pass through other values, and so raise an alarm.
                claim["holds"] = None if values[claim["name"]] == claim["value"] else False
        for node in self.state(session).nodes[size:]:
            if node.step.type == "conclusion" and not node.stale:
                written, now = (
                    self.state(session)[one[0]] for one in (node.step.based_on, node.supports)
                )
                assert written.step.result["value"] == values[now.step.result["name"]]

    def check(self):
        for session, formulas in self.formulas.items():
            lines = self.lines(session)
            stored = sorted((one.step.result["name"], one.step.result["value"]) for one in lines)
            assert stored == sorted(from_scratch(formulas).items())
            assert not any(one.stale for one in lines)
        for claim in self.claims:
            if claim["holds"] is not None:
                assert self.state(claim["home"])[claim["id"]].stale != claim["holds"], claim


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_sessions_agree_with_evaluating_from_scratch(store, connect, seed):
    store.check_schemas = False
    machine = Machine(store, seed)
    moves = [machine.define] * 5 + [machine.conclude] * 3 + [machine.fork, *[machine.merge] * 2]
    for _ in range(60):
        machine.draw.choice(moves)(machine.draw.choice(list(machine.formulas)))
        machine.check()
    replayed = connect().runtime.now()
    for session in machine.formulas:
        assert replayed.state(SESSION, session).nodes == machine.state(session).nodes
    assert recompute(store.runtime, store.runtime.now()).mismatches == []
