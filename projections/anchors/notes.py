"""Says what has become of the code under an item."""

import shlex
from collections.abc import Iterable

from msgspec import structs

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.shapes import COMMIT, Anchor, Verdict
from thoughtlog.projections.anchors.state import id_in, note_of
from thoughtlog.projections.anchors.view import CheckoutView
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.provenance.grounds import Grounds

_MOST_BENEATH = 5
_SHORT_COMMIT = 12


class CodeNotes:
    """Has nothing to say of a snapshot that is no checkout's view."""

    def __init__(self, snapshot: Snapshot, *, unchanged: bool = False) -> None:
        """With `unchanged`, an item's own anchors that were checked are all given, and in full."""
        self._unchanged = unchanged and snapshot.position == snapshot.head.position
        self._view = snapshot if isinstance(snapshot, CheckoutView) else None
        self._verdicts = (
            self._view.anchors.verdicts_in(self._view.lens.checkout) if self._view else {}
        )
        self._grounds = Grounds(snapshot)
        self._broken: dict[Reference, tuple[str, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._verdicts or (self._view and self._unchanged))

    def of(self, owners: Iterable[Owner], refs: Iterable[str]) -> tuple[CodeNote, ...]:
        """Notes on the owners' found anchors, the anchors in `refs`, and broken code beneath."""
        if not (self._view and self):
            return ()
        names = [name for owner in owners for name in self._view.anchors.found.get(owner, ())]
        found = set(names)
        for ref in refs:
            names += [own] if (own := id_in(ref)) else self._broken_under(Reference.parse(ref))
        checked = self._view.lens.today if self._unchanged else {}
        names = [name for name in names if name in self._verdicts or name in checked]
        notes = [self._note(self._view, name, name in found) for name in names]
        first: dict[str, CodeNote] = {}
        for note in sorted(notes, key=lambda note: (note.state != "broken", not note.cause)):
            first.setdefault(note.ref, note)  # several texts may name one place
        return tuple(first.values())

    def _broken_under(self, start: Reference) -> tuple[str, ...]:
        """Each item is worked out once, after its grounds, however long the chain."""
        pending, entered = [start], set()
        while pending:
            if (ref := pending[-1]) in self._broken:
                pending.pop()
                continue
            found = self._grounds.standing(ref)
            is_unsound = found is not None and not found.sound
            under = (
                [Reference.parse(one, ref.home) for one in found.rests_on]
                if found and is_unsound
                else []
            )
            if ref not in entered:
                entered.add(ref)
                pending += [one for one in under if one not in entered]
                continue
            own = [name] if is_unsound and (name := id_in(str(ref))) else []
            beneath = (name for one in under for name in self._broken.get(one, ()))
            self._broken[ref] = distinct([*own, *beneath])[:_MOST_BENEATH]
        return self._broken[start]

    def _note(self, view: CheckoutView, name: str, is_own: bool) -> CodeNote:
        anchor, verdict = view.anchors.by_id[name], view.anchors.verdict(name)
        note = note_of(anchor, verdict)
        if not (self._unchanged and verdict.cause):
            return note
        cause = _tie(anchor) + note.cause if is_own else note.cause
        return structs.replace(note, cause=cause, diff=_diff(anchor, verdict))


def _tie(anchor: Anchor) -> str:
    """Starts a cause with what an item has to do with code that it does not cite."""
    if anchor.called:
        return f"The cited code uses {anchor.named_symbol}: "
    named = anchor.named_symbol or anchor.named_path or next((t.text for t in anchor.terms), "")
    return f"The text names {named}: " if named else ""


def _diff(anchor: Anchor, verdict: Verdict) -> str | None:
    """An anchor may have come from another store, so neither its path nor its commit is trusted."""
    paths = distinct(filter(None, (anchor.path, verdict.path)))
    if COMMIT.fullmatch(anchor.commit) and "".join(paths).isprintable():
        return shlex.join(["git", "diff", anchor.commit[:_SHORT_COMMIT], "--", *paths])
    return None
