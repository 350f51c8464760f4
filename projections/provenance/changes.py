"""Why something is stale: which grounds changed, from what to what."""

from collections import deque
from collections.abc import Iterable

from thoughtlog.kernel import Call, Shape, Snapshot
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import contrasted, one_line, quoted
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.protocol import BROKEN, Standing

_TEXT_LENGTH = 160
_MOST_SHOWN = 30
MISSING = "missing"
"""The status of a ground that is not in this store, as after a bundle."""


class Change(Shape, frozen=True, omit_defaults=True):
    """A ground that is itself at fault. Its references are in their public form."""

    ref: str
    status: str
    was: str
    """For broken code, what became of it."""
    now: str | None = None
    replaced_by: str | None = None

    @property
    def line(self) -> str:
        if self.status == BROKEN:
            return self.was
        if self.status == MISSING:
            return (
                f"{self.ref} had changed or gone stale when this store last heard of it. It is "
                "not in this store, so what changed is known only where it was written"
            )
        was = f"{short_ref(self.ref)} {quoted(self.was, _TEXT_LENGTH)} was {self.status}"
        if self.replaced_by and self.now is not None:
            return f"{was} by {short_ref(self.replaced_by)} {quoted(self.now, _TEXT_LENGTH)}"
        return was


def changes_under(source: Call | Snapshot, refs: Iterable[str]) -> tuple[Change, ...]:
    """The grounds at fault, among the full references `refs` and beneath them, nearest first.

    Of a chain of changes it gives the two ends: what `refs` lost, and what started it.
    """
    grounds, starts = Grounds(source), dict.fromkeys(map(Reference.parse, refs))
    queue = deque((ref, True) for ref in starts)
    seen, changes = set(queue), dict[Change, None]()
    while queue and len(changes) < _MOST_SHOWN:
        ref, is_nearest = queue.popleft()
        if (found := grounds.standing(ref)) is None or found.sound:
            continue
        under = [Reference.parse(one, ref.home) for one in found.rests_on]
        if is_changed := found.status != "active":
            beneath = filter(None, map(grounds.standing, under))
            if is_nearest or all(one.sound for one in beneath):
                changes[change_of(grounds, ref)] = None
        steps = [(one, is_nearest and not is_changed) for one in under]
        queue += [one for one in steps if one not in seen]
        seen.update(steps)
    return tuple(changes)


def quotable(source: Call | Snapshot, refs: Iterable[str]) -> list[str]:
    """The whole texts from which `changes_under` may quote for `refs`, now or in the past."""
    grounds, pending = Grounds(source), list(map(Reference.parse, refs))
    seen, texts = set(pending), []
    while pending:
        if found := grounds.standing(ref := pending.pop()):
            texts.append(found.text)
            linked = filter(None, [*found.rests_on, found.successor])
            pending += (new := {Reference.parse(one, ref.home) for one in linked} - seen)
            seen |= new
    return texts


def stale_steps_under(grounds: Grounds, refs: Iterable[str]) -> list[tuple[Reference, Standing]]:
    """The stale steps among and beneath the full references `refs`, premises first."""
    found, seen = [], set()
    pending: list[tuple[Reference, Standing | None]] = [
        (Reference.parse(ref), None) for ref in reversed(list(refs))
    ]
    while pending:
        ref, finished = pending.pop()
        if finished:
            found.append((ref, finished))
        elif ref not in seen and (one := grounds.standing(ref)) and one.stale:
            seen.add(ref)
            pending += [] if ref.kind or one.deleted else [(ref, one)]
            pending += [(Reference.parse(under, ref.home), None) for under in one.rests_on]
    return found


def change_of(grounds: Grounds, ref: Reference) -> Change:
    """`ref` names a ground that is not active, or is missing."""
    last = grounds.versions(ref)[-1]
    old, new = grounds.standing(ref), grounds.standing(last)
    if old is None:
        return Change(ref.public, MISSING, "")
    if new is None or new.status != "active":
        was = one_line(old.text, _TEXT_LENGTH * (2 if old.status == BROKEN else 1))
        return Change(ref.public, (new or old).status, was)
    was, now = (one_line(text, _TEXT_LENGTH) for text in contrasted(old.text, new.text))
    return Change(ref.public, old.status, was, now, last.public)
