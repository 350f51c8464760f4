"""The facts, code and other sessions' steps that a session's steps rest on, as they stand."""

from functools import cache

from msgspec import Struct

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.references import Reference, is_outside, short_ref
from thoughtlog.projections.provenance.changes import MISSING, Change, changes_under
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.protocol import BROKEN, NAMED_CODE
from thoughtlog.projections.session.state import Session


class ShownGround(Struct, frozen=True):
    stored: str
    """Its full reference, which tells the versions of one place in the code apart."""
    ref: str
    kind: str
    """`fact`, `code` or `step`."""
    name: str
    """A fact's entity, a place in the code, or a step's title."""
    text: str = ""
    """For code, what has become of it."""
    state: str = ""
    """Empty if it stands. Otherwise `stale`, `missing`, or how it changed, such as `replaced`."""
    now: str | None = None
    """The text of its current version, if that is another."""
    now_ref: str | None = None
    beneath: tuple[Change, ...] = ()
    """Why it is stale."""
    is_named: bool = False
    """The step's text names this code, and does not cite it."""

    @property
    def label(self) -> str:
        return self.text if self.kind == "fact" and self.text else self.name

    @property
    def note(self) -> str:
        """Its kind and state, in words that also hold at an earlier point of a replay."""
        kind = "another session" if self.kind == "step" else self.kind
        states = {"": "", "stale": ", now stale", MISSING: ", not in this store"}
        return kind + states.get(self.state, f", since {self.state}")


class StepGrounds(Struct, frozen=True):
    current: tuple[ShownGround, ...] = ()
    former: tuple[ShownGround, ...] = ()
    """Those that it was written on, and that a confirmation has let go of."""


def grounds_of(snapshot: Snapshot, session: Session) -> dict[str, StepGrounds]:
    """The grounds outside the session, by the id of each step that has any."""
    if not session.citers:
        return {}
    grounds = Grounds(snapshot)
    shown = cache(lambda ref: _shown(snapshot, grounds, ref))
    found = {}
    for node in session.nodes:
        current = [ref for ref in node.supports if is_outside(ref)]
        former = [ref for ref in node.step.based_on if is_outside(ref) and ref not in current]
        if current or former:
            found[node.id] = StepGrounds(tuple(map(shown, current)), tuple(map(shown, former)))
    return found


def _shown(snapshot: Snapshot, grounds: Grounds, stored: str) -> ShownGround:
    ref = Reference.parse(stored)
    kind = {"": "step", "file": "code"}.get(ref.kind, ref.kind)
    if (old := grounds.standing(ref)) is None:
        return ShownGround(stored, ref.public, kind, short_ref(stored), state=MISSING)
    last = grounds.versions(ref)[-1]
    new = grounds.standing(last) or old
    has_successor = old.status != "active" and new.status == "active"
    state = (
        "stale" * old.stale if old.status == "active" else (old if has_successor else new).status
    )
    return ShownGround(
        stored,
        ref.public,
        kind,
        old.title,
        old.text,
        "changed" if state == BROKEN else state,
        now=new.text if has_successor else None,
        now_ref=last.public if has_successor else None,
        beneath=changes_under(snapshot, [stored]) if state == "stale" else (),
        is_named=old.type == NAMED_CODE,
    )
