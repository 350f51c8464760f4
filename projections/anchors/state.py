"""The state of a project's anchors, and the references to them."""

from collections.abc import Mapping

from msgspec import Struct
from pyrsistent import PMap, PVector, pmap, pvector

from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.shapes import Anchor, Verdict
from thoughtlog.projections.provenance.code import CodeNote

KIND = "file"
CITED, FOUND = "c", "f"
"""The first letter of an anchor's id."""

_NO_VERDICTS: PMap[str, Verdict] = pmap()


class Anchors(Struct, frozen=True):
    by_id: PMap[str, Anchor] = pmap()
    """All cited anchors, and the found ones that have an owner."""
    added: PVector[str] = pvector()
    """Every id there has been, oldest first."""
    found: PMap[Owner, tuple[str, ...]] = pmap()
    owners: PMap[str, tuple[Owner, ...]] = pmap()
    """By id. Copies of a step share its anchors."""
    verdicts: PMap[str, PMap[str, Verdict]] = pmap()
    """By checkout and id, those that are not `unchanged`."""
    alarms: int = 0
    """Counts the changes to what is broken, and to its owners, in any checkout."""
    checkout: str = ""
    """Whose verdicts count. Only a checkout's view of the store sets it."""
    today: Mapping[str, Verdict] = pmap()
    """That checkout's latest verdicts, unless the view is of the past."""

    def verdicts_in(self, checkout: str) -> Mapping[str, Verdict]:
        return self.verdicts.get(checkout, _NO_VERDICTS)

    def verdict(self, anchor_id: str) -> Verdict:
        anchor = self.by_id[anchor_id]
        recorded = self.verdicts_in(self.checkout).get(anchor_id)
        verdict = recorded or Verdict("unchanged", "", anchor.path, anchor.line)
        # Code that only moves within its file gets no new record.
        today = self.today.get(anchor_id)
        return today if today and today.path and today.state == verdict.state else verdict

    def broken(self) -> list[str]:
        return sorted(name for name, one in self.verdicts_in(self.checkout).items() if one.broken)


def reference(key: str, anchor_id: str, anchor: Anchor) -> str:
    """`file:<key>#<id>#<place>`. The id tells apart the versions of one place."""
    return f"{KIND}:{key}#{anchor_id}#{anchor.ref.removeprefix(f'{KIND}:')}"


def note_of(anchor: Anchor, verdict: Verdict) -> CodeNote:
    return CodeNote(
        anchor.ref, verdict.state, verdict.cause, verdict.path or None, verdict.line or None
    )


def id_in(ref: str) -> str:
    """Empty unless `ref` is a full reference to an anchor."""
    parsed = Reference.parse(ref)
    return parsed.version if parsed.home.startswith(f"{KIND}:") else ""


def is_found(ref: str) -> bool:
    return id_in(ref).startswith(FOUND)
