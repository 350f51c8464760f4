"""Groups what is stale by the change that made it so."""

from collections.abc import Iterable
from functools import cache, partial
from math import inf
from typing import NamedTuple

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import KIND, id_in
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.queries.outlines import Outlines
from thoughtlog.projections.queries.stale import Subject, work_subjects
from thoughtlog.projections.session.state import Answer, Session

Faults = tuple[Reference, ...]


class Cause(NamedTuple):
    name: str
    """The public reference of what changed. Empty for items whose grounds are all sound again."""
    grounds: dict[Reference, None]
    """Several texts may each have an anchor at one place in the code."""
    subjects: list[Subject]
    """Each comes after those that it rests on, which is the order in which to settle them."""


class Causes(NamedTuple):
    listed: list[Cause]
    """Those that reach the most facts and open tasks come first."""
    other_sessions: int
    """How many stale sessions have nothing listed."""


def causes_in(snapshot: Snapshot, project: str, outlines: Outlines, *, everything: bool) -> Causes:
    """The causes that reach a fact or an open task, as in `check`, or with `everything` all.

    Those list the facts and tasks, the steps that these rest on, and any outdated answers.
    """
    tracer, flagged = Tracer(snapshot, outlines), outlines.flagged()
    work = list(work_subjects(snapshot, project, done=everything))
    name_of = cache(partial(_name, snapshot))
    causes: dict[str, Cause] = {}

    def file(subject: Subject, faults: Faults, is_alarm: bool) -> bool:
        """Only an alarm adds a cause. Tells whether the subject is listed."""
        names = distinct(map(name_of, faults)) or ("",)
        for name in names if is_alarm else ():
            causes.setdefault(name, Cause(name, {}, []))
        for ref in faults:
            if cause := causes.get(name_of(ref)):
                cause.grounds[ref] = None
        homes = [causes[name] for name in names if name in causes]
        for cause in homes:
            cause.subjects.append(subject)
        return bool(homes)

    for subject in work:
        file(subject, tracer.under(subject.rests_on), is_alarm=True)
    beneath_work = tracer.passed()
    weights = {name: len(cause.subjects) for name, cause in causes.items()}
    others = 0
    for outline in flagged:
        is_listed = False
        for subject in outline.stale:
            if everything or subject.ref in beneath_work or (work and subject.kind == "answer"):
                refs = subject.rests_on or _outdating(outlines.states[outline.id], subject)
                is_listed |= file(subject, tracer.under(refs), everything)
        others += bool(outline.stale) and not is_listed
    for cause in causes.values():
        cause.subjects.sort(key=lambda one: tracer.distance(one.rests_on))
    return Causes(sorted(causes.values(), key=lambda one: -weights.get(one.name, 0)), others)


def _name(snapshot: Snapshot, ground: Reference) -> str:
    """All that was in a file which is gone has one cause."""
    if anchor_id := id_in(str(ground)):
        anchors = snapshot.state(ANCHORS, Grounds(snapshot).at_home(ground).key)
        if anchor_id in anchors.by_id and not anchors.verdict(anchor_id).path:
            return f"{KIND}:{anchors.by_id[anchor_id].path}"
    return ground.public


def _outdating(session: Session, subject: Subject) -> list[str]:
    """What changed under an answer whose own supports are sound, or have been confirmed since."""
    if not isinstance(answer := subject.source, Answer):
        return []
    refs = []
    for node in session.nodes:
        if node.superseded_at > answer.position >= node.position or node.stale:
            refs.append(node.id)
        elif node.confirmation and node.confirmation.position > answer.position:
            refs += (one for one in node.step.based_on if one not in node.supports)
    return [session.ref(one) for one in refs]


class Tracer:
    """Finds the nearest grounds that are themselves at fault. It passes each stale item once."""

    def __init__(self, snapshot: Snapshot, outlines: Outlines | None = None) -> None:
        outlines = outlines or Outlines({}, {}, {})
        self._grounds, self._traced = Grounds(snapshot, outlines.states), outlines.traced
        self._faults: dict[str, Faults] = {}
        self._distances: dict[str, float] = {}

    def under(self, refs: Iterable[str]) -> Faults:
        return tuple(
            {fault: None for ref in refs for fault in self._faults.get(ref) or self._of(ref)}
        )

    def passed(self) -> set[str]:
        """The stale items that it has come through so far."""
        return set(self._distances)

    def distance(self, refs: Iterable[str]) -> float:
        """The longest chain of stale items beneath `refs`, which have been traced."""
        return max((self._distances.get(ref, 0) for ref in refs), default=inf)

    def _of(self, start: str) -> Faults:
        pending: list[tuple[str, list[str] | None]] = [(start, None)]
        while pending:
            name, supports = pending.pop()
            if supports is not None:
                self._faults[name] = self.under(supports)
                self._distances[name] = 1 + self.distance(supports)
            elif name not in self._faults:
                self._faults[name] = ()  # for now, so that a loop ends
                if (supports := self._beneath(name)) is None:
                    self._faults[name] = (Reference.parse(name),)
                elif supports:
                    pending += [(name, supports), *((one, None) for one in supports)]
        return self._faults[start]

    def _beneath(self, name: str) -> list[str] | None:
        known = self._traced.setdefault(name.partition("#")[0], {})
        if name not in known:
            known[name] = self._suspects(Reference.parse(name))
        return known[name]

    def _suspects(self, ref: Reference) -> list[str] | None:
        """The supports through which an item may be stale. None if it is itself at fault."""
        found = self._grounds.standing(ref)
        if found is None or found.status != "active":
            return None
        heard = self._grounds.heard_unsound(ref)
        own = (one for one in found.rests_on if one in heard or not Reference.parse(one).home)
        return [str(Reference.parse(one, ref.home)) for one in own] if found.stale else []
