"""The conflicts that merges and syncs have left for someone to settle."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from thoughtlog.adapters.dashboard.forms import digest
from thoughtlog.adapters.dashboard.rivals import Rivals
from thoughtlog.adapters.dashboard.rows import FactRow
from thoughtlog.adapters.dashboard.visit import Visit, item_link, link, step_link
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.queries.outlines import Outlines
from thoughtlog.projections.session.state import Node, Session
from thoughtlog.projections.sync.conflicts import FieldConflict, found_conflicts, still_open
from thoughtlog.projections.sync.events import End
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.tasks.fold import board_at


class Side(NamedTuple):
    text: str
    agent: str
    time: int
    link: str = ""
    ref: str = ""
    """A step's full reference, the id of a session or a fact, or the digest of a task's value."""
    is_in_use: bool = False
    row: FactRow | None = None


class Conflict(NamedTuple):
    id: str
    kind: str
    """`step`, `session`, `task`, `fact` or `entity`."""
    title: str
    link: str
    words: str
    sides: list[Side]
    item: str = ""
    """The id of the task or the fact."""
    field: str = ""
    rivals: Rivals | None = None


def conflicts_in(visit: Visit, outlines: Outlines) -> list[Conflict]:
    fields = (_of_field(visit, one) for one in field_conflicts(visit))
    return [*_of_merges(outlines), *_of_sessions(visit, outlines), *fields]


def field_conflicts(visit: Visit) -> list[FieldConflict]:
    snapshot, project = visit.snapshot, visit.project
    key = "conflicts", snapshot.state(SYNC, label_part(project)).position
    found = watch_of(visit).once(key, partial(found_conflicts, snapshot, project))
    return still_open(snapshot, project, found)


def value_in_words(visit: Visit, field: str, value: Any) -> str:
    if field == "parent" and (task := board_at(visit.snapshot, visit.project).task(value)):
        return task.description
    return iso(value) if field == "since" else str(value) or "None"


def _of_merges(outlines: Outlines) -> Iterator[Conflict]:
    for outline in (one for one in outlines.flagged() if one.conflicts):
        session: Session = outlines.states[outline.id]
        for one in session.open_conflicts():
            nodes = [(session[side], session.ref(side)) for side in (one.ours, one.theirs)]
            yield Conflict(
                f"conflict-{label_part(session.id, one.ours, one.theirs)}",
                "step",
                session[one.step].step.title or one.step,
                step_link(session.ref(one.ours)),
                f"A merge left two versions of this step in “{outline.title}”.",
                [Side(n.step.content, n.agent, n.time, step_link(ref), ref) for n, ref in nodes],
            )


def _of_sessions(visit: Visit, outlines: Outlines) -> Iterator[Conflict]:
    for rival, first in sorted(
        visit.snapshot.state(SYNC, label_part(visit.project)).rivals.items()
    ):
        pair = [outlines.by_id.get(one) for one in (first, rival)]
        if all(one and one.deleted_at is None for one in pair):
            rivals = Rivals.of(visit, rival)
            yield Conflict(
                f"conflict-{rival}",
                "session",
                outlines.by_id[first].title,
                link("compare", id=[first, rival]),
                "This session went on in two stores.",
                _versions(rivals),
                rivals=rivals,
            )


def _versions(rivals: Rivals) -> list[Side]:
    """What sets each apart: its answer if they differ in that, or else its last own step."""
    first, second = rivals.first, rivals.second
    shared = set(rivals.copies.values())

    def is_own(session: Session, node: Node) -> bool:
        if session is first:
            return node.id not in shared
        return node.id not in rivals.copies or node.identity == second.ref(node.id)

    def said(session: Session) -> tuple[str, str, int]:
        if rivals.has_other_answer and (answer := session.answer):
            given = rivals.answers(session)
            time = given[-1].time if given else session.updated
            return f"Answer: {answer.text}", answer.agent, time
        if node := next((one for one in reversed(session.nodes) if is_own(session, one)), None):
            return node.step.content, node.agent, node.time
        return "No step of its own", "", session.updated

    return [Side(*said(one), link("session", one.id), one.id) for one in (first, second)]


def _of_field(visit: Visit, conflict: FieldConflict) -> Conflict:
    kind, item, field, *_ = conflict
    memory = memory_at(visit.snapshot, visit.project)
    task = board_at(visit.snapshot, visit.project)[item] if kind == "task" else None
    title = task.description if task else _fact_text(memory, item)
    words = f"Two stores set its {'entity' if field == 'name' else field} differently."
    if kind == "entity":
        title, words = item, f"{words} Any later fact about it settles this."
    if task and field == "description" and board_at(visit.snapshot, visit.project).is_stale(task):
        words += " The task is stale, and keeping one also confirms the code that it names."
    in_use = getattr(task, field) if task else conflict.sides[-1].value
    sides = []
    for value, agent, time, _ in conflict.sides:
        if not isinstance(value, End):
            can_be_set = task and (value or field != "result")  # no call empties a result
            text, ref = value_in_words(visit, field, value), digest(value) if can_be_set else ""
            sides.append(Side(text, agent, time, ref=ref, is_in_use=value == in_use))
        elif new := value.successor:
            said = _fact_text(memory, new), agent, time
            sides.append(Side(*said, link("memory", fact=new), new, True, FactRow.of(visit, new)))
        else:
            sides.append(Side("Forgotten", agent, time))
    if field == "end":
        words = "Two stores replaced this fact differently."
        if not all(one.ref for one in sides):
            words = "One store forgot this fact, and another replaced it."
    target = item_link(kind, item, item if kind == "fact" else None)
    return Conflict(
        f"conflict-{label_part(kind, item, field)}", kind, title, target, words, sides, item, field
    )


def _fact_text(memory: Memory, fact: str) -> str:
    one = former.observation if (former := memory.former(fact)) else memory.observation(fact)
    return one.text if one else fact
