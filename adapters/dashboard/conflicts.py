"""The conflicts that merges and syncs have left for someone to settle."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from thoughtlog.adapters.dashboard.rows import TaskRow
from thoughtlog.adapters.dashboard.visit import Visit, item_link, link, step_link
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.queries.outlines import Outlines
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.sync.conflicts import FieldConflict, found_conflicts, is_open
from thoughtlog.projections.sync.events import End
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.tasks.fold import board_at


class Side(NamedTuple):
    text: str
    agent: str
    time: int
    link: str = ""
    ref: str = ""
    """A step's full reference, or the id of a session or a fact."""


class Conflict(NamedTuple):
    id: str
    kind: str
    """`step`, `session`, `task`, `fact` or `entity`."""
    title: str
    link: str
    words: str
    sides: list[Side]
    item: str = ""
    """The id of the task or the fact, or of a session that has yet to be merged."""
    row: TaskRow | None = None


def conflicts_in(visit: Visit, outlines: Outlines) -> list[Conflict]:
    snapshot, project = visit.snapshot, visit.project
    key = "conflicts", snapshot.state(SYNC, label_part(project)).position
    found = watch_of(visit).once(key, partial(found_conflicts, snapshot, project))
    fields = (_of_field(visit, one) for one in found if is_open(snapshot, project, one))
    return [*_of_merges(outlines), *_of_sessions(visit, outlines), *fields]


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
            ours, theirs = (visit.snapshot.state(SESSION, one) for one in (first, rival))
            known = {node.identity for node in ours.nodes}
            is_merged = all(node.identity in known for node in theirs.nodes)
            advice = (
                "The first has every step of the second, which can be deleted."
                if is_merged
                else "Merge the second into the first, and then delete it."
            )
            yield Conflict(
                f"conflict-{rival}",
                "session",
                outlines.by_id[first].title,
                link("compare", id=[first, rival]),
                f"This session went on in two stores. {advice}",
                [_last_word(ours), _last_word(theirs)],
                "" if is_merged else rival,
            )


def _last_word(session: Session) -> Side:
    node, answer = session.nodes[-1], session.answer
    last = answer if answer and answer.position >= node.position else None
    said = (last.text, last.agent) if last else (node.step.content, node.agent)
    return Side(*said, session.updated, link("session", session.id), session.id)


def _of_field(visit: Visit, conflict: FieldConflict) -> Conflict:
    kind, item, field, *_ = conflict
    memory = memory_at(visit.snapshot, visit.project)
    row = TaskRow(visit, board_at(visit.snapshot, visit.project)[item]) if kind == "task" else None
    title = row.task.description if row else _fact_text(memory, item)
    words = f"Two stores set its {'entity' if field == 'name' else field}. The last of these shows."
    if kind == "entity":
        title, words = item, f"{words} Any later fact about it settles this."
    sides = []
    for value, agent, time in conflict.sides:
        if isinstance(value, End):
            words, new = "Two stores replaced or forgot this fact.", value.successor or ""
            text = _fact_text(memory, new) if new else "Forgotten"
            sides.append(Side(text, agent, time, new and link("memory", fact=new), new))
        else:
            sides.append(Side(iso(value) if field == "since" else str(value), agent, time))
    target = item_link(kind, item, item if kind == "fact" else None)
    return Conflict(
        f"conflict-{label_part(kind, item, field)}", kind, title, target, words, sides, item, row
    )


def _fact_text(memory: Memory, fact: str) -> str:
    one = former.observation if (former := memory.former(fact)) else memory.observation(fact)
    return one.text if one else fact
