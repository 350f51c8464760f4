"""An outline of every session of a project, for a reader that asks again after each write."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import msgpack

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.letters import basic_letters
from thoughtlog.kernel.log.port import filings, unchecked_rows
from thoughtlog.kernel.log.record import read_header
from thoughtlog.kernel.wording import distinct, one_line
from thoughtlog.projections.anchors.view import CheckoutView, Marks
from thoughtlog.projections.queries.stale import Subject, session_subjects
from thoughtlog.projections.session.catalogue import project_tags
from thoughtlog.projections.session.fold import SESSION, Note
from thoughtlog.projections.session.state import Session

_PREFIX = SESSION.stream("")
_MOST_HEADERS_READ = 500
_GIST_LENGTH = 400
_TITLE_LENGTH = 200
_decode_note = msgpack.Decoder(Note).decode


class Outline(NamedTuple):
    id: str
    title: str
    problem: str
    answer: str | None
    """Its start, like that of `problem`."""
    steps: int
    agents: tuple[str, ...]
    updated: int
    parent: str | None
    stale: tuple[Subject, ...]
    """Its stale steps, and last its answer if that is outdated."""
    conflicts: int
    deleted_at: int | None
    searched: str

    @property
    def is_outdated(self) -> bool:
        return bool(self.stale) and self.stale[-1].kind == "answer"

    @property
    def stale_steps(self) -> int:
        return len(self.stale) - self.is_outdated

    @property
    def is_flagged(self) -> bool:
        return bool(self.stale or self.conflicts)


class Outlines(NamedTuple):
    """Each is made from an earlier one, and folds only the sessions that have changed since."""

    by_id: dict[str, Outline] = {}
    """Deleted ones too."""
    states: dict[str, Any] = {}
    """For `Grounds`, which adds to it. The shared cache of folds holds too few sessions."""
    traced: dict[str, dict[str, list[str] | None]] = {}
    """By session, what `causes` has found beneath its steps. It lasts as long as the state does."""
    marks: dict[str, Marks] = {}
    position: int = 0
    basis: object = None

    def at(self, snapshot: Snapshot, project: str) -> "Outlines":
        tags = project_tags(snapshot, project)
        basis = (snapshot.head.generation, tags)
        old = self if self.basis == basis else Outlines()
        marks = snapshot.marks if isinstance(snapshot, CheckoutView) else {}
        new = Outlines(dict(old.by_id), {}, {}, marks, snapshot.position, basis)
        notes = _written_between(snapshot, *sorted((old.position, snapshot.position)))
        remarked = (one for one in {*marks, *old.marks} if marks.get(one) != old.marks.get(one))
        changed = {one.removeprefix(_PREFIX) for one in (*notes, *remarked)}
        # The keys of other views have a colon. Those stay in the shared cache.
        kept = (name for name in list(old.states) if name not in changed and ":" not in name)
        for name in kept:
            new.states[name], new.traced[name] = old.states[name], old.traced.get(name, {})
        for name in sorted(changed):
            note = notes.get(_PREFIX + name)
            if new.by_id.pop(name, None) or (note and _decode_note(note).project in tags):
                session = snapshot.state(SESSION, name)
                if session.id:
                    outline = new.by_id[name] = _outline(session)
                    if outline.is_flagged:
                        new.states[name] = session
        return new

    def live(self) -> list[Outline]:
        """Latest first."""
        found = (one for one in self.by_id.values() if one.deleted_at is None)
        return sorted(found, key=lambda one: -one.updated)

    def flagged(self) -> list[Outline]:
        """Latest first."""
        found = (one for one in self.by_id.values() if one.is_flagged)
        return sorted(found, key=lambda one: -one.updated)


def named_by(outlines: Iterable[Outline], given: str) -> list[Outline]:
    """The sessions whose id starts with `given`, or whose title or problem has all its words."""
    start, words = given.lower(), basic_letters(given).casefold().split()
    return [
        one
        for one in outlines
        if one.id.startswith(start) or all(word in one.searched for word in words)
    ]


def title_of(session: Session) -> str:
    return one_line(session.title or session.problem, _TITLE_LENGTH) or "Untitled"


def _written_between(snapshot: Snapshot, after: int, upto: int) -> dict[str, bytes]:
    """The streams of sessions that have a record there, each with a note from the index."""
    if upto - after > _MOST_HEADERS_READ:
        found = filings(snapshot.log, _PREFIX, upto)
        return {one.label: one.note for one in found if one.position > after}
    headers = (read_header(*row)[1] for row in unchecked_rows(snapshot.log, after, upto))
    labels = (pair for header in headers for pair in header.labels.items())
    return {label: note for label, note in labels if label.startswith(_PREFIX)}


def _outline(session: Session) -> Outline:
    return Outline(
        session.id,
        title_of(session),
        session.problem[:_GIST_LENGTH],
        session.answer.text[:_GIST_LENGTH] if session.answer else None,
        len(session.nodes),
        distinct(session.writers()),
        session.updated,
        session.origin.session if session.origin else None,
        tuple(session_subjects(session)) if session.is_live else (),
        len(session.open_conflicts()) if session.is_live else 0,
        session.deleted_at,
        basic_letters(f"{title_of(session)} {session.problem[:_GIST_LENGTH]}").casefold(),
    )
