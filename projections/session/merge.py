"""Merges one session's new steps into another that has the same root.

Where both changed one step, the other's version arrives as a rival beside ours. Both stay active
until someone says which to keep.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from msgspec import structs

from thoughtlog.kernel import Call, Event, Refusal
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.kernel.wording import distinct, listed
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.spread import Reached
from thoughtlog.projections.session import events, rules
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.links import spread_since
from thoughtlog.projections.session.lookup import LAST_SESSION
from thoughtlog.projections.session.readings import definition, is_line
from thoughtlog.projections.session.state import Node, Session


class Merge(NamedTuple):
    brought: dict[str, str]
    """Each new step's id here, by its id in the other session."""
    confirmed: list[str]
    superseded: list[str]
    reached: list[Reached]
    """What rests on the superseded steps from outside the session."""


ShareAnchors = Callable[[Reference, Reference], bool]
"""Gives the second step the found anchors of the first, and tells whether that changed them."""


def merge(
    call: Call, home: Session, source: Session, keep: Sequence[str], share_anchors: ShareAnchors
) -> Merge:
    if home.id == source.id:
        message = "fromId: a session cannot be merged into itself. Give the id of its fork."
        raise Refusal("invalid_argument", message, "fromId")
    if home.nodes[0].identity != source.nodes[0].identity:
        raise Refusal(
            "unrelated_sessions",
            f"fromId: {source.id} and {home.id} share no history, so neither is a fork of the "
            "other. To build on its steps, cite them in basedOn.",
            "fromId",
        )
    merging = _Merging(call, home, source)
    merging.bring_steps()
    merging.bring_confirmations(share_anchors)
    merging.close()
    return _finish(call, home, merging, keep)


def settle_conflicts(call: Call, home: Session, keep: Sequence[str]) -> Merge:
    """Both sides of a conflict are in `home`, so this needs no other session."""
    return _finish(call, home, _Merging(call, home, home), keep)


def _finish(call: Call, home: Session, merging: "_Merging", keep: Sequence[str]) -> Merge:
    for node_id in keep:
        merging.settle(node_id)
    recomputed = merging.recalculate()
    call.remember(LAST_SESSION, home.id)
    reached = spread_since(call, home, [*merging.done.superseded, *recomputed])
    return merging.done._replace(reached=reached)


class _Merging:
    def __init__(self, call: Call, home: Session, source: Session) -> None:
        self.call, self.grounds, self.home, self.source = call, Grounds(call), home, source
        known = {node.identity: node.id for node in home.nodes}
        self.here = {one.id: known[one.identity] for one in source.nodes if one.identity in known}
        self.shared = {own: source[other] for other, own in self.here.items()}
        """By its id here, each step there that both had before the merge."""
        self.known = set(self.here)
        self.conflicts: list[events.Conflict] = []
        self.done = Merge({}, [], [], [])

    def bring_steps(self) -> None:
        for node in self.source.nodes:
            if node.id not in self.here:
                self.here[node.id] = self._bring(node)

    def bring_confirmations(self, share_anchors: ShareAnchors) -> None:
        key = names_at(self.call.snapshot).key  # anchors are a project's own
        is_one_project = key(self.source.project) == key(self.home.project)
        for theirs in self.source.nodes:
            ours = self.home[self.here[theirs.id]]
            if theirs.confirmation and not ours.superseded:
                vouched = set(self._translated(theirs.supports))
                # An input moves on only by being recomputed.
                vouched -= {one for one in vouched if self._is_input(one, ours)}
                supports = distinct(self._moved(one, vouched) for one in ours.supports)
                is_anchored = False
                if is_one_project and _has_last_word(theirs, ours):
                    supports = self._with_code(supports, theirs)
                    is_anchored = share_anchors(
                        Reference(self.source.id, theirs.id), Reference(self.home.id, ours.id)
                    )
                if is_anchored or supports != ours.supports:
                    confirmed = events.StepConfirmed(ours.id, theirs.confirmation.reason, supports)
                    self._emit(supports, confirmed)
                    self.done.confirmed.append(ours.id)

    def close(self) -> None:
        known = {frozenset((one.ours, one.theirs)) for one in self.home.conflicts}
        for inherited in self.source.conflicts:
            conflict = events.Conflict(*(self.here[one] for one in structs.astuple(inherited)))
            if frozenset((conflict.ours, conflict.theirs)) not in known:
                self.conflicts.append(conflict)
        if self.done.brought or self.done.confirmed or self.conflicts:
            self._emit((), events.SessionMerged(self.source.id, tuple(self.conflicts)))

    def settle(self, given: str) -> None:
        kept = rules.find_node(self.home, given, "keep")
        rivalries = [(one.ours, one.theirs) for one in self.home.open_conflicts()]
        rivals = [one for pair in rivalries if kept.id in pair for one in pair if one != kept.id]
        if not rivals:
            choices = listed([" or ".join(pair) for pair in rivalries]) or "There is none"
            message = f"keep: {kept.id} is no side of an open conflict. {choices} to choose."
            raise Refusal("no_conflict", message, "keep")
        for rival in rivals:
            if self.grounds.first_resting_on(Reference(self.home.id, rival), [kept.id]):
                raise Refusal(
                    "cycle",
                    f"keep: {kept.id} rests on {rival}, so it cannot take its place. "
                    f"Keep {rival}, and revise it to say what you want.",
                    "keep",
                )
            self._emit((), events.ConflictSettled(kept.id, rival))
            self.done.superseded.append(rival)

    def recalculate(self) -> list[str]:
        """Each side computed from its own inputs, so all is computed again from the merged ones."""
        ids = [node.id for node in self.home.nodes if node.step.outcome and not node.superseded]
        changed = self.done.brought or self.done.superseded
        return rules.recalculate(self.call, self.home.id, ids) if ids and changed else []

    def _with_code(self, supports: Sequence[str], theirs: Node) -> tuple[str, ...]:
        """`supports`, with the code that `theirs` rests on in place of their own."""

        def is_code(one: str) -> bool:
            return is_outside(one) and self.grounds.of(Reference.parse(one)).is_cited_anew

        kept = (one for one in supports if one in theirs.supports or not is_code(one))
        return distinct((*kept, *filter(is_code, theirs.supports)))

    def _is_input(self, support: str, node: Node) -> bool:
        used = {self.home.current(self.home[one.ref]).id for one in node.step.inputs}
        return not is_outside(support) and self.home.current(self.home[support]).id in used

    def _bring(self, node: Node) -> str:
        step = structs.replace(
            node.step,
            id=self.home.next_id,
            parents=self._translated(node.step.parents),
            based_on=self._translated(node.step.based_on),
            revision_of=node.step.revision_of and self.here[node.step.revision_of],
            inputs=tuple(structs.replace(one, ref=self.here[one.ref]) for one in node.step.inputs),
        )
        outdone_by = None
        if step.outcome and (own := self._counterpart(node)):
            wins = self._wins(node, own)
            if wins and not self._would_loop(own, step):
                step = structs.replace(step, type="revision", revision_of=own.id)
                self.done.superseded.append(own.id)
            else:
                outdone_by = own.id if wins is False else None
                disputed, step = (
                    step.revision_of or own.id,
                    structs.replace(step, type=node.kind, revision_of=None),
                )
                self.conflicts += [] if outdone_by else [events.Conflict(disputed, own.id, step.id)]
        elif contested := self._contested(step):
            ours = self.home.current(contested)
            if twin := self._twin(ours, step):
                return twin.id
            step = structs.replace(step, type=node.kind, revision_of=None)
            self.conflicts.append(events.Conflict(contested.id, ours.id, step.id))
        elif step.revision_of:
            self.done.superseded.append(step.revision_of)
        self._emit(step.based_on, events.StepAdded(step, node.time, node.agent, node.identity))
        if outdone_by:
            self._emit((), events.ConflictSettled(outdone_by, step.id))
        self.done.brought[node.id] = step.id
        return step.id

    def _counterpart(self, node: Node) -> Node | None:
        """The current version here of a recomputed step there, or the line of the same name."""
        home, source = self.home, self.source
        versions = chain(source.versions(node), source.versions(source.current(node)))
        if known := next((self.here[one.id] for one in versions if one.id in self.here), None):
            return home.current(home[known])
        named = home.last_marked(node.step.marks[-1]) if is_line(node.step) else None
        return named and home.current(named)

    def _wins(self, node: Node, own: Node) -> bool | None:
        """Whether a version from there replaces ours, or only joins its history. None if both
        sides redefined the step: a version that was merely recomputed is no rival."""
        source, tip = self.source, self.source.current(node)
        if all(one.id != node.id for one in source.versions(tip)):
            return False
        if node.id != tip.id and tip.step.repeats(own.step):
            return False  # it ends where ours is, so nothing here is unsettled on the way
        if self.here.get(node.step.revision_of or "") == own.id:
            return True
        if _asked(source, tip) == _asked(self.home, own):
            return False
        if any(one.id in self.known for one in _since_defined(source, tip)):
            return False
        seen = (self.shared.get(one.id) for one in _since_defined(self.home, own))
        brought = (source[other] for other, here in self.done.brought.items() if here == own.id)
        return any(one and source.current(one).id == tip.id for one in chain(seen, brought)) or None

    def _contested(self, step: events.Step) -> Node | None:
        """The step here whose place `step` cannot simply take, if there is one."""
        home = self.home
        if step.revision_of is None:
            taken = home.marked(f"stage:{step.stage}") if step.stage else ()
            return taken[0] if taken else None
        old = home[step.revision_of]
        return old if old.superseded or self._would_loop(old, step) else None

    def _would_loop(self, old: Node, step: events.Step) -> bool:
        home = self.home
        usual = {home.current(home[one]).id for one in old.supports if not is_outside(one)}
        novel = [one for one in (*step.parents, *step.based_on) if one not in usual]
        return bool(self.grounds.first_resting_on(Reference(home.id, old.id), novel))

    def _twin(self, ours: Node, step: events.Step) -> Node | None:
        """A version of ours that says the same on the same grounds."""
        versions = self.home.versions(ours)
        return next((one for one in versions if structs.replace(step, id=one.id) == one.step), None)

    def _translated(self, supports: Iterable[str]) -> tuple[str, ...]:
        return distinct(
            Reference.parse(one).within(self.home.id) if is_outside(one) else self.here[one]
            for one in supports
        )

    def _moved(self, support: str, vouched: set[str]) -> str:
        """The latest of a support's versions that is in `vouched`, or the support itself."""
        versions = self.grounds.versions(Reference.parse(support, self.home.id))
        written = (str(one) if is_outside(support) else one.item for one in reversed(versions))
        return next((one for one in written if one in vouched), support)

    def _emit(self, supports: Iterable[str], event: Event) -> None:
        cited = rules.citations(self.call, self.home, supports)
        self.home = self.call.emit(SESSION, self.home.id, *cited, event)


def _has_last_word(theirs: Node, ours: Node) -> bool:
    """Whether the other side was the last to check a step against the code."""
    there, here = (one.confirmation.position if one.confirmation else 0 for one in (theirs, ours))
    return there > here and not theirs.superseded


def _asked(session: Session, node: Node) -> object:
    """What a step keeps when it is recomputed."""
    step, used = node.step, {one.ref for one in node.step.inputs}
    cited = (one for one in step.based_on if one not in used)
    grounds = [one if is_outside(one) else session[one].identity for one in cited]
    return definition(step) or step.content, grounds


def _since_defined(session: Session, node: Node) -> Iterator[Node]:
    """`node`, and the versions before it from which it was only recomputed."""
    asked = _asked(session, node)
    return takewhile(lambda one: _asked(session, one) == asked, session.versions(node))
