"""The one description of a session that every format and the viewer are written from."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from thoughtlog.adapters.exporters.grounds import StepGrounds
from thoughtlog.adapters.exporters.surroundings import Surroundings
from thoughtlog.kernel.figures import Figure
from thoughtlog.projections.provenance.changes import Change
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.session.events import Conflict


class ShownStep(Struct, frozen=True, kw_only=True):
    id: str
    type: str
    # What the step is in substance: its type, or for a revision that of the first version.
    kind: str
    title: str
    content: str
    created_at: str
    parents: tuple[str, ...] = ()
    based_on: tuple[str, ...] = ()
    branch: str | None = None
    confidence: float | None = None
    superseded: bool = False
    revision_of: str | None = None
    # Its revision, or the rival that was kept after a merge.
    replaced_by: str | None = None
    # The other side of each open conflict that it is in.
    rivals: tuple[str, ...] = ()
    stale: bool = False
    agent: str = ""
    position: int = 0
    tool: str | None = None
    mode: str | None = None
    stage: str | None = None
    data: Any = None
    result: Any = None
    figures: tuple[Figure, ...] = ()
    flaws: tuple[str, ...] = ()
    # Why it still holds although something under it was revised, and what it rests on since.
    confirmed: str | None = None
    rests_on: tuple[str, ...] = ()
    # Its anchors that were edited, moved or broken.
    code: tuple[CodeNote, ...] = ()

    @property
    def status(self) -> str:
        return "superseded" if self.superseded else "active"

    @property
    def state(self) -> str:
        """`superseded`, `stale`, or nothing for a step that stands."""
        return "superseded" if self.superseded else "stale" if self.stale else ""


class Call(Struct, frozen=True, kw_only=True):
    """One recorded call's changes to the session: one position of the replay slider."""

    position: int
    time: str
    agent: str = ""
    tool: str = ""
    added: tuple[str, ...] = ()
    superseded: tuple[str, ...] = ()
    turned_stale: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    # The final answer, if this call gave one.
    answer: str | None = None
    # The steps that this answer rested on when it was given.
    support: tuple[str, ...] = ()
    answer_outdated: bool = False


class Document(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    problem: str
    created_at: str
    updated_at: str
    steps: tuple[ShownStep, ...]
    position: int = 0
    final_answer: str | None = None
    answer_outdated: bool = False
    # The steps that the final answer rests on, back to the root.
    support: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
    # For a fork: its parent, and the position at which it left it.
    forked_from: tuple[str, int] | None = None
    # Steps that a merge left with two versions, until one is kept.
    conflicts: tuple[Conflict, ...] = ()
    # What changed outside the session, and made something in it stale.
    changes: tuple[Change, ...] = ()
    # By step, what it rests on outside the session.
    grounds: Mapping[str, StepGrounds] = {}
    answer_code: tuple[CodeNote, ...] = ()
    # Read only for the formats that show it, since it folds the project's memory and tasks.
    surroundings: Callable[[], Surroundings] = Surroundings
