"""The notes on code for each kind of item that reads show."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import UNSET, structs

from thoughtlog.kernel import Snapshot
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.notes import CodeNotes
from thoughtlog.projections.anchors.state import id_in
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.session.state import Node, Session
from thoughtlog.projections.session.statements import ANSWER
from thoughtlog.projections.session.view import SessionView, session_view

if TYPE_CHECKING:
    from thoughtlog.projections.memory.facts import Entity, Observation
    from thoughtlog.projections.memory.state import Memory
    from thoughtlog.projections.memory.view import EntityView
    from thoughtlog.projections.tasks.state import Board, Task
    from thoughtlog.projections.tasks.view import TaskView


class CodeUnder(CodeNotes):
    def facts(self, observations: Iterable["Observation"]) -> tuple[CodeNote, ...]:
        own = list(observations) if self else []
        owners = (Owner("memory", name) for one in own for name in one.ids)
        return self.of(owners, (ref for one in own for ref in one.based_on))

    def task(self, task: "Task") -> tuple[CodeNote, ...]:
        return self.of([Owner("tasks", task.id)], task.based_on)

    def step(self, session: Session, node: Node, *, beneath: bool = True) -> tuple[CodeNote, ...]:
        """Without `beneath`, only its own anchors."""
        if node.superseded or not self:
            return ()
        refs = map(session.ref, node.supports) if beneath else filter(id_in, node.supports)
        return self.of([Owner("session", node.id, session.id)], refs)

    def answer(self, session: Session, *, beneath: bool = True) -> tuple[CodeNote, ...]:
        if not (self and session.answer):
            return ()
        own = filter(id_in, session.answer.based_on)
        refs = map(session.ref, session.answer_supports()) if beneath else own
        return self.of([Owner("session", ANSWER, session.id)], refs)


def is_edited_symbol(note: CodeNote) -> bool:
    """The one verdict that casts doubt on a sound item. A whole file is edited too often."""
    return note.state == "edited" and "#" in note.ref


def shown_session(
    snapshot: Snapshot, session: Session, only: Sequence[Node] | None = None
) -> SessionView:
    view = session_view(snapshot, session, only)
    if not (code := CodeUnder(snapshot)):
        return view
    nodes = [
        structs.replace(one, code=code.step(session, session[one.id], beneath=False))
        for one in view.nodes
    ]
    return structs.replace(view, nodes=nodes, answer_code=code.answer(session, beneath=False))


def shown_entities(
    snapshot: Snapshot, memory: "Memory", entities: Iterable["Entity"]
) -> list["EntityView"]:
    from thoughtlog.projections.memory.view import entity_view

    code = CodeUnder(snapshot)
    return [entity_view(memory, one, code.facts(one.observations)) for one in entities]


def shown_tasks(snapshot: Snapshot, board: "Board", tasks: Iterable["Task"]) -> list["TaskView"]:
    from thoughtlog.projections.tasks.view import view_of

    if not (code := CodeUnder(snapshot)):
        return [view_of(board, task) for task in tasks]
    return [structs.replace(view_of(board, one), code=code.task(one) or UNSET) for one in tasks]
