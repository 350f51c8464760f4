"""A fact, task or decision as a hook tells it: with its writer, its age and what is wrong."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.clock import age
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.remembering import NOTES
from thoughtlog.projections.provenance.changes import changes_under
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.queries.causes import Tracer
from thoughtlog.projections.queries.code import CodeUnder, is_edited_symbol
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.statements import ANSWER
from thoughtlog.projections.tasks.fold import board_at

_TEXT_LENGTH = 400
_MOST_CAUSES = 2


class Note(NamedTuple):
    owner: Owner
    name: str
    """Its kind and id, as tools take them."""
    about: str
    text: str
    agent: str
    time: int
    grounds: tuple[str, ...]
    """Full references."""
    is_stale: bool
    remark: str = ""

    def signature(self, now: int) -> str:
        return f"({one_line(self.agent, 24)}, {age(self.time, now)})"


class Notes:
    def __init__(self, snapshot: Snapshot, project: str) -> None:
        self._snapshot, self._project = snapshot, project
        self._tracer = Tracer(snapshot)

    def key(self, note: Note) -> str:
        """It changes when the item goes stale, or goes stale again, so that it is told again."""
        owner, faults = note.owner, self._tracer.under(note.grounds) if note.is_stale else ()
        state = ["stale"] * note.is_stale + sorted(map(str, faults))
        return " ".join([owner.view, owner.key, owner.item, *state])

    def of(self, owner: Owner) -> Note | None:
        """None unless it is a current fact, an open task, an answer or a step that stands."""
        if owner.view == "memory":
            return self._fact(owner.item)
        return self._task(owner.item) if owner.view == "tasks" else self._decision(owner)

    def all_of(self, owners: Iterable[Owner]) -> list[Note]:
        return list({note.owner: note for note in map(self.of, owners) if note}.values())

    def told(self, note: Note, now: int, in_sight: Callable[[CodeNote], bool]) -> str:
        about = f" {one_line(note.about, 60)}:" if note.about else ""
        text = one_line(note.text, _TEXT_LENGTH)
        lead = f"- {note.name}{' [stale]' * note.is_stale}{about} {text} {note.signature(now)}"
        code = CodeUnder(self._snapshot).of([note.owner], note.grounds)
        if not note.is_stale:
            causes = [one.told for one in code if is_edited_symbol(one) and in_sight(one)]
        else:
            causes = [one.told for one in code if one.state == "broken"]
            changes = changes_under(self._snapshot, note.grounds)
            causes += [one.line for one in changes if not one.ref.startswith("file:")]
        remarks = filter(None, [*causes[:_MOST_CAUSES], note.remark])
        return "\n".join([lead, *(f"  {one_line(one, _TEXT_LENGTH)}" for one in remarks)])

    def beneath(self, notes: Iterable[Note]) -> set[Reference]:
        """Everything that the notes rest on, directly or not."""
        grounds, found = Grounds(self._snapshot), set[Reference]()
        pending = [Reference.parse(ref) for note in notes for ref in note.grounds]
        while pending:
            if (ref := pending.pop()) not in found:
                found.add(ref)
                if standing := grounds.standing(ref):
                    pending += (Reference.parse(one, ref.home) for one in standing.rests_on)
        return found

    def _fact(self, name: str) -> Note | None:
        memory = memory_at(self._snapshot, self._project)
        if not ((fact := memory.fact(name)) and (one := fact.observation)):
            return None
        about = "" if fact.entity.name == NOTES else fact.entity.name
        said = (about, one.text, one.agent, one.time, one.based_on)
        return Note(Owner("memory", one.id), f"fact:{one.id}", *said, memory.is_stale(one))

    def _task(self, name: str) -> Note | None:
        board = board_at(self._snapshot, self._project)
        if not (task := board.task(name)) or task.closed:
            return None
        said = ("", task.description, task.agent, task.created, task.based_on)
        return Note(Owner("tasks", task.id), f"task {task.short_id}", *said, board.is_stale(task))

    def _decision(self, owner: Owner) -> Note | None:
        session = self._snapshot.state(SESSION, owner.key)
        if not session.is_live:
            return None
        if owner.item == ANSWER and (answer := session.answer):
            time = self._snapshot.timeline.time_at(answer.position)
            grounds = tuple(map(session.ref, session.answer_supports()))
            said = (session.title, answer.text, answer.agent, time, grounds)
            return Note(owner, f"answer of {session.id[:8]}", *said, answer.outdated)
        node = session.node(owner.item)
        if not node or node.superseded:
            return None
        grounds = tuple(map(session.ref, node.supports))
        said = (session.title, node.step.content, node.agent, node.time, grounds)
        return Note(owner, f"{node.kind} {short_ref(session.ref(node.id))}", *said, node.stale)


def owner_at(ref: Reference) -> Owner:
    """The owner for a fact's or a step's reference. A session's id alone means its answer."""
    if ref.kind:
        return Owner("memory", ref.item)
    return Owner("session", ref.item, ref.home) if ref.home else Owner("session", ANSWER, ref.item)
