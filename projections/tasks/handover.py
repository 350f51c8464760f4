"""What whoever takes a task needs to know beyond the task itself."""

from msgspec import UNSET, UnsetType

from thoughtlog.kernel import Call, Shape, Snapshot
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct, one_line
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.tasks.state import Board, Task
from thoughtlog.projections.tasks.view import NoteView, notes_of

_LONGEST_GROUND = 2_000


class Parent(Shape, frozen=True, omit_defaults=True):
    id: str
    description: str
    notes: tuple[NoteView, ...] = ()


class EarlierWork(Shape, frozen=True, omit_defaults=True):
    id: str
    description: str
    result: str
    stale: bool = False


class Basis(Shape, frozen=True, omit_defaults=True):
    ref: str
    type: str
    text: str
    title: str = ""
    status: str = "active"
    stale: bool = False


class Handover(Shape, frozen=True, omit_defaults=True):
    parent: Parent | UnsetType = UNSET
    results: tuple[EarlierWork, ...] = ()
    """Of its dependencies and its subtasks."""
    rests_on: tuple[Basis, ...] = ()


def handover(source: Call | Snapshot, board: Board, task: Task) -> Handover:
    """A subtask also gets what the tasks above it depend on and rest on."""
    above = list(board.ancestors(task))
    needed = distinct(one for own in (task, *above) for one in own.depends_on)
    earlier = [*filter(None, map(board.task, needed)), *board.subtasks(task)]
    grounds = Grounds(source)
    refs = distinct(ref for own in (task, *above) for ref in own.based_on)
    return Handover(
        Parent(above[0].id, above[0].description, notes_of(above[0])) if above else UNSET,
        tuple(
            EarlierWork(
                one.id, one_line(one.description), one.result, bool(board.worth_a_warning(one))
            )
            for one in earlier
            if one.done and one.result
        ),
        tuple(filter(None, (_basis(grounds, Reference.parse(ref)) for ref in refs))),
    )


def _basis(grounds: Grounds, ref: Reference) -> Basis | None:
    if (one := grounds.standing(ref)) is None or one.deleted:
        return None
    text = one_line(one.text, _LONGEST_GROUND)
    return Basis(ref.public, one.type, text, one.title, one.status, one.stale)
