"""Three stores write, sync and exchange files in a random order. SYNC_WALKS sets how often."""

import os
from functools import cache
from itertools import count
from random import Random

import pytest

from tests.adapters.bundles.sync.team import settle
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.session.fold import SESSION

_NAMES = ["Orders", "Queue", "Billing"]
_TEXTS = ["It is red", "It is green", "It is slow", "It is new"]


class Walk:
    """Each `do_` method is one kind of move. The product may refuse it, but never fail."""

    def __init__(self, seed, members):
        self.random, self.members, self.numbers = Random(seed), members, count()
        self.steps, self.notes, self.may_be_deleted = set(), set(), set()

    def move(self):
        self.me = self.random.choice(self.members)
        moves = [name for name in dir(self) if name.startswith("do_")]
        often = ["do_share"] * 5 + ["do_think", "do_revise", "do_remember", "do_update"] * 2
        getattr(self, self.random.choice(moves + often))()

    def send(self, tool, **arguments):
        answer = self.me.store.send(tool, {k: v for k, v in arguments.items() if v is not None})
        assert answer.data.get("code") != "internal_error", (tool, arguments)
        return None if answer.refused else answer.data

    def pick(self, choices):
        return self.random.choice(choices) if (choices := list(choices)) else None

    def text(self):
        return f"Text {next(self.numbers)}"

    def step(self):
        session = self.pick(self.me.sessions.values())
        return (session.id, self.pick(session.nodes).id) if session else (None, None)

    def fact(self):
        return self.pick(one for each in self.me.memory.entities() for one in each.observations)

    def grounds(self):
        (session, node), fact = self.step(), self.fact()
        known = [session and f"{session}#{node}", fact and f"fact:{fact.id}"]
        return [ref for ref in known if ref and self.random.random() < 0.5]

    def task(self):
        return self.pick(task.id for task in self.me.board.tasks)

    def do_share(self):
        self.me.pull(self.random.choice(self.members))
        self.me.sync()
        check_staleness(self.me)

    def do_begin(self):
        if len(self.me.sessions) < 3:
            self.send("begin_thinking", problem=self.text())

    def do_think(self):
        (session, node), text = self.step(), self.text()
        step = {"type": "evidence", "title": text, "content": text, "parents": [node]}
        if self.send("add_thought", sessionId=session, basedOn=self.grounds(), **step):
            self.steps.add(text)

    def do_revise(self):
        (session, node), text = self.step(), self.text()
        if self.send("revise_step", sessionId=session, nodeId=node, newContent=text):
            self.steps.add(text)

    def do_confirm(self):
        stale = [(one.id, node.id) for one in self.me.sessions.values() for node in one.stale()]
        session, node = self.pick(stale) or self.step()
        self.send("confirm_step", sessionId=session, nodeId=node, reason="It holds")

    def do_answer(self):
        grounds = self.grounds()
        self.send("finalize_thinking", sessionId=self.step()[0], answer="Yes", basedOn=grounds)

    def do_calculate(self):
        lines = [f"users = {self.random.randrange(4)}", "fits = users < 2"]
        self.send("calculate", sessionId=self.step()[0], lines=lines[: self.pick([1, 2])])

    def do_fork_merge_or_delete(self):
        session, node = self.step()
        if (roll := self.random.random()) < 0.3:
            self.send("fork_session", sessionId=session, at=node)
        elif roll < 0.85:
            self.send("merge_sessions", sessionId=session, fromId=self.step()[0])
        elif session:
            self.may_be_deleted.update(one.step.content for one in self.me.sessions[session].nodes)
            self.send("delete_session", sessionId=session)

    def do_remember(self):
        old = self.fact() if self.random.random() < 0.4 else None
        fact = {"about": self.pick(_NAMES), "text": self.pick([*_TEXTS, self.text()])}
        marks = {
            "pinned": self.pick([None, None, True, False]),
            "tags": self.pick([None, ["a"], ["b"]]),
        }
        self.send("remember", **fact, **marks, basedOn=self.grounds(), replaces=old and [old.id])

    def do_forget(self):
        if one := self.fact():
            name = self.me.memory.fact(one.id).entity.name
            self.send(
                "delete_observations", deletions=[{"entityName": name, "observations": [one.text]}]
            )

    def do_change_entity(self):
        name, other = self.random.sample(_NAMES, 2)
        entity = {"name": name, "entityType": self.pick("xy"), "observations": [self.pick(_TEXTS)]}
        relation = {"from": name, "to": other, "relationType": "uses"}
        tool, arguments = self.pick(
            [
                ("rename_entity", {"name": name, "newName": other}),
                ("merge_entities", {"names": [name], "into": other}),
                ("delete_entities", {"entityNames": [name]}),
                ("upsert_entities", {"entities": [entity]}),
                ("create_relations", {"relations": [relation]}),
                ("create_relations", {"relations": [relation]}),
                ("delete_relations", {"relations": [relation]}),
            ]
        )
        self.send(tool, **arguments)

    def do_plan(self):
        if len(self.me.board.tasks) < 4:
            self.send("plan_tasks", tasks=[{"description": self.text(), "basedOn": self.grounds()}])

    def do_update(self):
        note, other = self.text(), self.task()
        changes = [
            {"status": self.pick(["todo", "in-progress", "blocked", "done", "cancelled"])},
            {"priority": self.pick(["low", "high"]), "assignee": self.me.name},
            {"parent": self.pick([other, other, "none"])},
            {"dependsOn": [other]},
            {"basedOn": self.grounds(), "description": self.text()},
        ]
        update = {"id": self.task(), "note": note, **self.pick(changes)}
        if (done := self.send("update_tasks", updates=[update])) and not done["failed"]:
            self.notes.add(note)

    def do_claim(self):
        self.send("next_task")


def check_staleness(member):
    """By brute force, from what each item rests on. A loop is stale."""
    now, memory, board, walking = member.runtime.now(), member.memory, member.board, set()

    @cache
    def holds(text):
        if text in walking:
            return False
        walking.add(text)
        ref = Reference.parse(text)
        if ref.kind:
            one = memory.observation(ref.item)
            return one is not None and all(map(holds, one.based_on))
        session = now.state(SESSION, ref.home)
        node = session.holder(session[ref.item])
        return not node.superseded and all(holds(session.ref(one)) for one in node.supports)

    for session in member.sessions.values():
        for node in (node for node in session.nodes if not node.superseded):
            assert node.stale != holds(session.ref(node.id))
    for one in (one for entity in memory.entities() for one in entity.observations):
        assert memory.is_stale(one) != all(map(holds, one.based_on))
    for task in board.tasks:
        assert board.is_stale(task) != (task.cancelled or all(map(holds, task.based_on)))
        assert len(list(board.ancestors(task))) < len(board.tasks)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_WALKS", "2"))))
def test_stores_that_have_seen_the_same_files_show_the_same_project(member, seed):
    team = [member(name) for name in ("ann", "bob", "cyd")]
    for one in team:
        one.store.check_schemas = False
    walk = Walk(seed, team)
    for _ in range(3):
        for _ in range(60):
            walk.move()
        settle(*team)
        leased = {task.id for one in team for task in one.board.tasks if task.lease}
        files, shown = team[0].files(), team[0].shown(leased)
        for one in team:
            assert one.shown(leased) == shown
            check_staleness(one)
            head = one.runtime.now().position
            assert not one.sync().sent
            assert (one.files(), one.runtime.now().position) == (files, head)

    newcomer = member("dan", team[0].folder)
    assert not newcomer.sync().sent
    assert newcomer.shown(leased) == shown
    assert member("bob").shown(leased) == shown  # folded again from the log
    steps = {node.step.content for one in newcomer.sessions.values() for node in one.nodes}
    assert walk.steps - walk.may_be_deleted <= steps
    assert walk.notes <= {note.text for task in newcomer.board.tasks for note in task.notes}
