"""What is stale in a project, and why: what `thoughtlog check` lists."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from thoughtlog.kernel import Shape, Snapshot
from thoughtlog.projections.anchors.state import KIND
from thoughtlog.projections.anchors.view import CheckoutView
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.provenance.changes import Change, changes_under, stale_steps_under
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.queries.code import CodeUnder
from thoughtlog.projections.session.catalogue import live_sessions
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Answer, Node, Session
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.state import Task

_MOST_STEPS = 10


class StaleItem(Shape, frozen=True, omit_defaults=True):
    kind: str
    """`fact`, `entity`, `task`, `step` or `answer`."""
    ref: str
    """As `why` takes it."""
    text: str
    about: str | None = None
    """A fact's entity, or the title of a step's session."""
    code: tuple[CodeNote, ...] = ()
    """The broken code beneath it."""
    changes: tuple[Change, ...] = ()
    """The other grounds at fault."""
    through: tuple[str, ...] = ()
    """The stale steps that it rests on, nearest first."""

    @property
    def causes(self) -> list[str]:
        return [*(note.told for note in self.code), *(change.line for change in self.changes)]


class Subject(NamedTuple):
    """Something stale, before its causes are traced. The first fields are a `StaleItem`'s."""

    kind: str
    ref: str
    text: str
    about: str | None
    rests_on: tuple[str, ...]
    """Full references to those of its grounds that are unsound."""
    source: Fact | Task | Node | Answer


def stale_work(snapshot: Snapshot, project: str, *, done: bool = False) -> list[StaleItem]:
    """The stale facts, and then the stale tasks that are open or, with `done`, also done."""
    code = CodeUnder(snapshot)
    return [_item(snapshot, code, one) for one in work_subjects(snapshot, project, done=done)]


def stale_reasoning(snapshot: Snapshot, project: str) -> list[StaleItem]:
    """The stale steps and answers of every session, latest session first. It folds them all."""
    code = CodeUnder(snapshot)
    sessions = (snapshot.state(SESSION, name) for name, _ in live_sessions(snapshot, project))
    subjects = (one for session in sessions for one in session_subjects(session))
    return [_item(snapshot, code, one) for one in subjects if one.rests_on]


def newly_stale(before: Snapshot, after: CheckoutView) -> Iterator[StaleItem]:
    """Of each session that broken code reaches, the weightiest item that was sound before."""
    code, prefix = CodeUnder(after), SESSION.stream("")
    for name in (one.removeprefix(prefix) for one in after.marks if one.startswith(prefix)):
        if (session := after.state(SESSION, name)).is_live:
            old = {one.ref for one in session_subjects(before.state(SESSION, name))}
            new = (one for one in session_subjects(session) if one.ref not in old)
            yield from (_item(after, code, one) for one in _weightiest(new))


def _weightiest(subjects: Iterable[Subject]) -> list[Subject]:
    """The answer, or else the last conclusion, or else the last step."""

    def weight(one: Subject) -> int:
        return one.source.kind == "conclusion" if isinstance(one.source, Node) else 2

    return sorted((one for one in subjects if one.rests_on), key=weight)[-1:]


def work_subjects(snapshot: Snapshot, project: str, *, done: bool = False) -> Iterator[Subject]:
    memory, board = memory_at(snapshot, project), board_at(snapshot, project)
    for fact in memory.stale_facts():
        name, refs = fact.entity.name, tuple(one for one in fact.based_on if one in memory.unsound)
        if fact.id:
            yield Subject("fact", f"fact:{fact.id}", fact.text, name, refs, fact)
        else:
            yield Subject("entity", name, name, None, refs, fact)
    for task in board.stale():
        if done or not task.closed:
            refs = tuple(board.stale_because(task))
            yield Subject("task", task.id, task.description, None, refs, task)


def session_subjects(session: Session) -> Iterator[Subject]:
    """An answer stays outdated until it is given again, so it may rest on nothing unsound."""

    def unsound(supports: Iterable[str]) -> tuple[str, ...]:
        return tuple(session.ref(one) for one in supports if not session.is_sound(one))

    for node in session.stale():
        said = (session.ref(node.id), node.step.content, session.title)
        yield Subject("step", *said, unsound(node.supports), node)
    if (answer := session.answer) and answer.outdated:
        said = (session.id, answer.text, session.title)
        yield Subject("answer", *said, unsound(session.answer_supports()), answer)


def broken_in(items: Iterable[StaleItem], paths: Collection[str]) -> list[StaleItem]:
    """The items that rest on broken code which is, or was, in one of these files."""

    def is_there(note: CodeNote) -> bool:
        was = note.ref.removeprefix(f"{KIND}:")
        spellings = (was, was.partition("#")[0], was.rpartition(":")[0], note.path)
        return any(path in paths for path in spellings if path)

    return [item for item in items if any(map(is_there, item.code))]


def _item(snapshot: Snapshot, code: CodeUnder, subject: Subject) -> StaleItem:
    kind, ref, text, about, refs, _ = subject
    broken = tuple(note for note in code.of((), refs) if note.state == "broken")
    others = (one for one in changes_under(snapshot, refs) if not one.ref.startswith(f"{KIND}:"))
    steps = stale_steps_under(Grounds(snapshot), refs)[::-1][:_MOST_STEPS]
    through = tuple(str(step) for step, _ in steps)
    return StaleItem(kind, ref, text, about, broken, tuple(others), through)
