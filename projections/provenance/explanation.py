"""What something rests on, back to the roots."""

from collections import deque
from collections.abc import Container, Iterable

from msgspec import structs

from thoughtlog.kernel import Call, Result, Shape, Snapshot
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct, listed, one_line, titled
from thoughtlog.projections.provenance.changes import MISSING, Change, change_of
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.protocol import BROKEN, Standing

_GIST_LENGTH = 160
# Enough to read in a reply. Further back, a step is known by its title.
_WITH_GIST = 30
_WHEN_STALE = (
    "Do not rely on it yet. Re-check what is stale, starting next to the change: revise_step or "
    "confirm_step for a step, remember for a fact, update_tasks with a new basedOn for a task."
)


class Support(Shape, frozen=True, omit_defaults=True):
    ref: str
    type: str
    title: str
    status: str
    """`active`, a word such as `superseded` or `replaced`, or `missing` if not in this store."""
    stale: bool
    agent: str
    rests_on: list[str]
    """Ids within its own session, and full references to others."""
    gist: str | None = None
    replaced_by: str | None = None
    deleted: bool = False
    """Its session was deleted, so it can no longer be revised or confirmed."""


class Explanation(Result, frozen=True, omit_defaults=True):
    subject: str
    stale: bool
    rests_on: list[str]
    support: list[Support]
    """Nearest first."""
    stale_because: list[str]
    session_id: str | None = None
    replaced_by: str | None = None
    status: str = "active"
    changes: tuple[Change, ...] = ()
    """From what to what the subject itself changed, and then the first of `stale_because`."""
    anchors: tuple[CodeNote, ...] = ()
    """The subject's own anchors, whatever their state, and broken code further down."""

    def prose(self) -> str:
        state = "is stale" if self.stale else "is not stale"
        if self.status != "active":
            state = f"is {self.status}" + (f" by {self.replaced_by}" if self.replaced_by else "")
        lines = [f"{self.subject} {state}."]
        if self.stale_because:
            only_steps = not any(Reference.parse(ref).kind for ref in self.stale_because)
            is_known = all(change.status != MISSING for change in self.changes)
            word = "Superseded" if only_steps and is_known else "Changed"
            lines.append(f"{word} beneath it: {listed(self.stale_because, 10_000)}.")
        # An anchor's own note may start with what ties the subject to it.
        fuller = {note.told.partition(": ")[2]: note.told for note in self.anchors}
        lines += [f"{fuller.get(change.line, change.line)}." for change in self.changes]
        lines += [f"{note.told}." for note in self.anchors if note.state != "broken"]
        lines += distinct(f"See how: {note.diff}" for note in self.anchors if note.diff)
        lines.append(f"It rests on {', '.join(self.rests_on) or 'no step'}.")
        by_session: dict[str, list[str]] = {}
        told = {change.ref for change in self.changes}
        for one in self.support:
            if one.status == BROKEN and one.ref in told:
                continue
            ref, mark = Reference.parse(one.ref), " (deleted)" if one.deleted else ""
            heading = "Outside sessions:" if ref.kind else f"In session {ref.home}{mark}:"
            by_session.setdefault(heading, []).append(_line(one.ref if ref.kind else ref.item, one))
        lines += [line for heading, own in by_session.items() for line in (heading, *own)]
        return "\n".join(lines)

    def guidance(self) -> str | None:
        return _WHEN_STALE if self.stale else None


def _line(name: str, one: Support) -> str:
    marks = [one.type, *[f"by {one.agent}"] * bool(one.agent), *["stale"] * one.stale]
    if one.status != "active":
        marks.append(f"{one.status} by {one.replaced_by}" if one.replaced_by else one.status)
    text = titled(one.title, one.gist) if one.gist else one.title
    under = f" <- {', '.join(one.rests_on)}" if one.rests_on else ""
    return f"- {name} [{', '.join(marks)}] {text}{under}"


def explain(
    source: Call | Snapshot,
    subject: str,
    refs: Iterable[str],
    unsound: Container[str],
    session_id: str | None = None,
) -> Explanation:
    """`refs` are the full references that the subject rests on directly.

    `unsound` is what its stream has been told, which is all that is known of a missing ground.
    """
    grounds, direct = Grounds(source), list(dict.fromkeys(map(Reference.parse, refs)))
    seen, queue = set(direct), deque(direct)
    support: list[Support] = []
    at_fault: list[Reference] = []
    reported = [ref for ref in direct if str(ref) in unsound]
    while queue:
        if (found := grounds.standing(ref := queue.popleft())) is None:
            support.append(Support(ref.public, "unknown", "", MISSING, False, "unknown", []))
            continue
        with_gist = len(support) < _WITH_GIST or found.status != "active"
        under = [Reference.parse(one, ref.home) for one in found.rests_on]
        support.append(
            Support(
                ref=ref.public,
                type=found.type,
                title=one_line(found.title, 200),
                status=found.status,
                stale=found.stale,
                agent=found.agent,
                rests_on=[Reference.parse(one).public for one in found.rests_on],
                gist=one_line(found.text, _GIST_LENGTH) if with_gist else None,
                replaced_by=_newer(grounds, ref, found),
                deleted=found.deleted,
            )
        )
        at_fault += [ref] * (found.status != "active")
        reported += [one for one in under if str(one) in grounds.heard_unsound(ref)]
        queue += [one for one in under if one not in seen]
        seen.update(under)
    at_fault += [ref for ref in reported if grounds.standing(ref) is None]
    return Explanation(
        subject,
        bool(at_fault) or any(one.stale for one in support),
        list(distinct(ref.public for ref in direct)),
        support,
        list(distinct(ref.public for ref in at_fault)),
        session_id,
        changes=tuple(dict.fromkeys(change_of(grounds, ref) for ref in at_fault[:_WITH_GIST])),
    )


def explain_item(source: Call | Snapshot, ref: Reference) -> Explanation:
    """`ref` is a full reference to something that exists."""
    grounds = Grounds(source)
    found = grounds.standing(ref)
    assert found
    said = f"{found.title}: {found.text}" if ref.kind else found.title
    subject = f"{ref.public} ({one_line(said)})"
    refs = (str(Reference.parse(one, ref.home)) for one in found.rests_on)
    beneath = explain(
        source, subject, refs, grounds.heard_unsound(ref), None if ref.kind else ref.home
    )
    if found.status == "active":
        return beneath
    return structs.replace(
        beneath,
        stale=False,
        status=found.status,
        replaced_by=_newer(grounds, ref, found),
        changes=(change_of(grounds, ref), *beneath.changes),
    )


def _newer(grounds: Grounds, ref: Reference, found: Standing) -> str | None:
    is_replaced = found.successor and found.status != "active"
    return grounds.versions(ref)[-1].item if is_replaced else None
