"""Walks that leave out spent steps, against walks over every version."""

import random

import pytest

from testkit.graphs import Graph, plan
from thoughtlog.projections.provenance.spread import spread
from thoughtlog.projections.session import earlier, links
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session


@pytest.fixture
def left_out(monkeypatch):
    """Checks each walk against the whole one, and lists how many steps each has left out."""
    counts, outdated, dependents = [], earlier.outdated, earlier.dependents

    def reached(call, session, ids):
        found = spread(call, (), [session.ref(one) for one in ids])
        return list(dict.fromkeys(one.item for one in found))

    def checked_outdated(call, session, superseded):
        ids = [version.id for one in superseded for version in session.versions(session[one])]
        built = session.descendants(ids, set(ids))
        ids += [one.id for node in built for one in (node, *session.held_by(node))]
        found = outdated(call, session, superseded)
        assert reached(call, session, found) == reached(call, session, ids)
        counts.append(len(set(ids)) - len(set(found)))
        return found

    def checked_dependents(call, session, old, others=()):
        found = dependents(call, session, old, others)
        ids = [version.id for version in session.versions(session[old])]
        assert found == session.dependents([*ids, *others])
        return found

    monkeypatch.setattr(links, "outdated", checked_outdated)
    monkeypatch.setattr(earlier, "dependents", checked_dependents)
    return counts


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_any_history_of_two_processes_gives_what_the_whole_walk_gives(connect, left_out, seed):
    chance, both = random.Random(seed), [connect(), connect("other")]
    home, elsewhere = Graph(both[0]), Graph(both[0])
    home.call("calculate", lines=["x = 1", "k = 2", "y = x * k", "fits = y < 12"])
    fork = home.fork()
    for turn in range(90):
        graph = chance.choice([home] * 5 + [fork]).through(who := chance.choice(both))
        session = who.runtime.now().state(SESSION, graph.id)
        node = chance.choice(session.nodes)
        tip = node
        while tip.replaced_by:
            tip = session[tip.replaced_by]
        assert session.current(node) == tip
        step = {"title": "t", "content": "c", "type": "evidence"}
        revision = ("revise_step", {"nodeId": tip.id, "newContent": f"{turn}"})
        tool, arguments = chance.choice(
            [revision] * 6
            + [("calculate", {"lines": [f"{chance.choice('xxk')} = {chance.randrange(9)}"]})] * 4
            + [
                ("add_thought", step | {"parents": [node.id]}),
                ("add_thought", step | {"parents": ["n1"], "basedOn": [elsewhere.ref("n1")]}),
                ("confirm_step", {"nodeId": tip.id, "reason": "It holds."}),
                ("plan_tasks", {"tasks": [{"description": "d", "basedOn": [graph.ref(node.id)]}]}),
                ("merge_sessions", {"fromId": fork.id}),
                ("merge_sessions", {"fromId": fork.id, "keep": [tip.id]}),
                (
                    "add_thought",
                    step
                    | {"sessionId": elsewhere.id, "parents": "n1", "basedOn": graph.ref(node.id)},
                ),
            ]
        )
        answer = who.send(tool, {"sessionId": graph.id} | arguments)
        assert answer.data.get("code") != "internal_error"
    assert any(left_out)


def test_what_comes_to_rest_on_an_old_version_is_found(connect, left_out):
    graph, other = Graph(connect()), connect("other")
    tip = graph.add("first", "n1")
    for _ in range(6):
        tip = graph.revise(tip)["nodeId"]
    assert left_out[-1] == 5
    task = plan(other, "Late", graph.ref("n3"))
    reply = graph.revise(tip)
    assert reply["affected"]["tasks"] == [task]
    late = graph.through(other).add("late", "n4")
    assert graph.revise(reply["nodeId"])["dependents"] == [late]


def test_the_steps_visited_do_not_grow_with_recomputed_versions(store, monkeypatch):
    graph, visits, node = Graph(store), [], Session.node
    graph.call("calculate", lines=["x = 1", "y = x * 2", "fits = y < 900"])
    graph.add("It fits", "n4", type="conclusion")
    monkeypatch.setattr(Session, "node", lambda *given: visits.append(1) or node(*given))
    counts = []
    for value in range(2, 30):
        visits.clear()
        graph.call("calculate", lines=[f"x = {value}"])
        counts.append(len(visits))
    assert counts[-1] == counts[5]
