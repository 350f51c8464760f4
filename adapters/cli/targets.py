"""Finds the step, answer, fact or task that a person has named."""

from typing import NamedTuple

from thoughtlog.adapters.cli.options import session_named
from thoughtlog.kernel import Refusal, Snapshot
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.kernel.wording import listed, one_line, quoted
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.ids import is_fact_id
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.session.lookup import find_node
from thoughtlog.projections.session.state import Answer, Node, Session
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.rules import find_task
from thoughtlog.projections.tasks.state import Task


class StepTarget(NamedTuple):
    session: Session
    node: Node


class AnswerTarget(NamedTuple):
    session: Session
    answer: Answer


def fact_named(memory: Memory, given: str) -> Fact:
    name = given.strip().removeprefix("fact:").lower()
    if (found := memory.fact(name)) and found.observation:
        return found
    if later := memory.fact(memory.current_id(name)):
        cause = f"{name} was replaced by {later.id} ({quoted(one_line(later.text))}). Name that."
    elif memory.former(name):
        cause = f"{name} was forgotten."
    elif entity := memory.entity(memory.named(given)):
        own = listed([one.id for one in entity.observations], 8) or "it has none"
        cause = f"{quoted(given)} is an entity. Name one of its facts: {own}."
    else:
        cause = f"This project has no fact {quoted(given)}. `thoughtlog memory` shows the ids."
    raise Refusal("unknown_fact", cause)


def target_of(
    snapshot: Snapshot, project: str, ref: str
) -> StepTarget | AnswerTarget | Fact | Task:
    memory = memory_at(snapshot, project)
    if ref.startswith("fact:") or is_fact_id(ref):
        return fact_named(memory, ref)
    if task := board_at(snapshot, project).task(ref):  # an imported id may start a session's
        return task
    if is_outside(ref):
        given, step = Reference.parse(ref)
        session = session_named(snapshot, given)
        return StepTarget(session, find_node(session, step, "REF"))
    try:
        session = session_named(snapshot, ref)
    except Refusal as refusal:
        if refusal.code != "unknown_session":
            raise
        return _task(snapshot, project, ref)
    if session.answer is None:
        advice = f"Name one of its steps, such as {session.id[:8]}#n1."
        raise Refusal("invalid_argument", f"REF: that session has no answer yet. {advice}")
    return AnswerTarget(session, session.answer)


def _task(snapshot: Snapshot, project: str, ref: str) -> Task:
    try:
        return find_task(board_at(snapshot, project), ref, "REF")
    except Refusal as refusal:
        if refusal.code != "unknown_task":
            raise
    forms = "a step (ID#n4), a session's ID, a fact's id or a task's id"
    raise Refusal("invalid_argument", f"REF: nothing has the id {quoted(ref)}. Give {forms}.")
