"""Folds a session's events. Staleness is updated incrementally, for the affected steps only."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, msgpack, structs, to_builtins
from pyrsistent import PVector, pvector

from thoughtlog.kernel import Entry, Projection
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import is_outside
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.provenance.events import Cited, GroundsWidened
from thoughtlog.projections.session import events, state
from thoughtlog.projections.session.state import Answer, Confirmation, Node, Origin, Session, Slots

NOT_RECOMPUTED = "Not recomputed: "
"""Starts the flaw of a step whose inputs have changed in vain."""


class _Draft:
    """A session being changed. It freezes once, however many events it takes."""

    def __init__(self, base: Session) -> None:
        self.base = base
        self.fields: dict[str, Any] = {}
        self.id, self.conflicts = base.id, base.conflicts
        self.answer, self.highest, self.unsound = base.answer, base.highest, base.unsound
        self.answer_waits = base.answer_waits
        self.nodes, self.children = base.nodes.evolver(), base.children.evolver()
        self.flips: list[int] = []
        self.odd_ids: dict[str, int] = {}
        self.has_odd_ids = bool(base.odd_ids)
        self.usual_slots: dict[str, int] = {}
        """Of the steps added here, since looking an id up is quicker than parsing it."""
        self.marks: dict[str, list[int]] = {}
        self.citers: dict[str, Slots] = {}
        self.revived: list[str] = []
        self.first_versions: dict[int, int] = {}
        self.last_versions: dict[int, int | None] = {}

    def add(self, event: events.StepAdded, entry: Entry) -> None:
        """Most events are of this type, so a replay's time goes with the calls that it makes."""
        step, slot = event.step, len(self.nodes)
        time = self.fields["updated"] = entry.time if event.time is None else event.time
        supports = _supports(step) if step.based_on else step.parents
        if not (sound := self._link(slot, supports)):
            supports, sound = self._follow(slot, supports)
        agent, home = event.agent or entry.agent, event.source or self.id
        self._place(step, slot, time, entry.position, agent, home, supports, not sound)
        if step.revision_of:
            old = self._node(step.revision_of)
            self._supersede(old, step.id, entry.position)
            if not old.superseded:
                self._extend_run(old.slot, slot)

    def apply(self, entry: Entry) -> None:
        """Any other event."""
        event, time = entry.event, entry.time
        match event:
            case events.SessionOpened():
                time = time if event.time is None else event.time
                self._begin(entry, time, problem=event.problem, deleted_at=None)
            case events.SessionForked():
                origin = Origin(event.parent, event.at, len(self.nodes))
                self._begin(entry, time, origin=origin, deleted_at=None)
            case events.StepsImported():
                time = event.time
                self._import(event, entry)
            case events.StepConfirmed():
                self._confirm(event, entry)
            case events.AnswerGiven():
                time = time if event.time is None else event.time
                self.answer = Answer(event.answer, entry.position, entry.agent, event.based_on)
                # An imported answer comes from a program in which no step can be confirmed.
                self.answer_waits = event.time is None
                self._weigh_answer()
            case events.SessionMerged():
                self.conflicts += event.conflicts
            case events.ConflictSettled():
                self._supersede(self._node(event.dropped), event.kept, entry.position)
            case events.Calculated():
                self._note_calculation(event)
            case events.SessionDeleted():
                self.fields["deleted_at"] = entry.position
            case GroundsWidened():
                return
            case Cited():
                self._hear(event)
                return  # news from elsewhere is no update of this session
        self.fields["updated"] = time

    def freeze(self) -> Session:
        base = self.base
        marks = {
            mark: base.marks.get(mark, _NO_SLOTS).extend(slots)
            for mark, slots in self.marks.items()
        }
        return structs.replace(
            base,
            **self.fields,
            id=self.id,
            conflicts=self.conflicts,
            answer=self.answer,
            answer_waits=self.answer_waits,
            highest=self.highest,
            unsound=self.unsound,
            nodes=self.nodes.persistent(),
            children=self.children.persistent(),
            flips=base.flips.extend(self.flips),
            odd_ids=state.merged(base.odd_ids, self.odd_ids),
            marks=state.merged(base.marks, marks),
            citers=state.merged(base.citers, self.citers),
            revived=base.revived.extend(self.revived),
            first_versions=state.merged(base.first_versions, self.first_versions),
            last_versions=state.merged(base.last_versions, self.last_versions),
        )

    def _begin(self, entry: Entry, time: int, **fields: Any) -> None:
        self.id = entry.event.id
        self.fields.update(title=entry.event.title, project=entry.project)
        self.fields.update(opened_at=entry.position, created=time, **fields)

    def _node(self, node_id: str) -> Node:
        slot = self.usual_slots.get(node_id) or state.usual_slot(node_id)
        if self.has_odd_ids:
            slot = self.odd_ids.get(node_id, self.base.odd_ids.get(node_id, slot))
        return self.nodes[slot]

    def _first_version(self, slot: int) -> int:
        first = self.first_versions.get(slot)
        return self.base.first_versions.get(slot, slot) if first is None else first

    def _extend_run(self, old: int, new: int) -> None:
        first = self._first_version(old)
        if self.last_versions.get(first, self.base.last_versions.get(first, old)) == old:
            self.first_versions[new], self.last_versions[first] = first, new

    def _supersede(self, old: Node, successor: str | None, position: int) -> None:
        if old.superseded:
            self.last_versions[self._first_version(old.slot)] = None
        if successor and old.step.outcome and (new := self._node(successor)).step.repeats(old.step):
            self._hand_over(old, new)
        self._change(
            structs.replace(
                old, superseded=True, superseded_at=position, stale=False, replaced_by=successor
            )
        )
        self._outdate_answer()

    def _hand_over(self, old: Node, new: Node) -> None:
        """Early cut-off: what rests on `old` comes to rest on `new`, which says the same."""
        self.children[new.slot] = (old.slot, self.children[new.slot])
        self.flips.append(old.slot)
        if new.superseded:
            self.revived.append(new.id)
        for slot in state.unlinked(self.children[old.slot]):
            node = self.nodes[slot]
            if old.id in node.supports and not node.superseded:
                supports = distinct(new.id if one == old.id else one for one in node.supports)
                sound = self._link(slot, [new.id]) and all(map(self._is_sound, supports))
                self._change(structs.replace(node, supports=supports, stale=not sound))

    def _follow(self, slot: int, supports: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
        """After `_link` has found some unsound: one that was handed over leads to its holder."""
        held = distinct(map(self._holder, supports))
        return held, held != supports and self._link(slot, held)

    def _holder(self, support: str) -> str:
        while not is_outside(support) and (node := self._node(support)).replaced_by:
            if not self._node(node.replaced_by).step.repeats(node.step):
                break
            support = node.replaced_by
        return support

    def _note_calculation(self, event: events.Calculated) -> None:
        for failure in event.failures:
            node = self._node(failure.id)
            flaws = (flaw for flaw in node.step.flaws if not flaw.startswith(NOT_RECOMPUTED))
            step = structs.replace(node.step, flaws=(f"{NOT_RECOMPUTED}{failure.cause}.", *flaws))
            self.nodes[node.slot] = structs.replace(node, step=step)
        failed = {*self.fields.get("failed", self.base.failed), *(one.id for one in event.failures)}
        self.fields["failed"] = frozenset(one for one in failed if not self._node(one).superseded)
        if event.answer_holds and self.answer:
            self.answer = structs.replace(self.answer, outdated=False)

    def _place(
        self,
        step: events.Step,
        slot: int,
        time: int,
        position: int,
        agent: str,
        home: str,
        supports: tuple[str, ...],
        stale: bool = False,
    ) -> Node:
        usual = slot
        if step.id == f"n{slot + 1}":
            self.usual_slots[step.id] = slot
        elif (usual := state.usual_slot(step.id)) != slot:
            self.odd_ids[step.id], self.has_odd_ids = slot, True
        if usual >= self.highest:
            self.highest = usual + 1
        kind = self._node(step.revision_of).kind if step.revision_of else step.type
        node = Node(step, slot, kind, time, position, agent, home, supports, stale)
        self.nodes.append(node)
        self.children.append(None)
        for mark in step.marks:
            self.marks.setdefault(mark, []).append(slot)
        return node

    def _link(self, slot: int, supports: Iterable[str]) -> bool:
        """Note that `slot` rests on `supports`, and tell whether they are all sound."""
        sound = True
        for support in supports:
            known = self.usual_slots.get(support)
            if known is None and is_outside(support):
                self.citers[support] = (slot, self._citers(support))
                sound = sound and support not in self.unsound
                continue
            node = self._node(support) if known is None or self.has_odd_ids else self.nodes[known]
            self.children[node.slot] = (slot, self.children[node.slot])
            if node.stale or node.superseded:
                sound = False
                if node.superseded:
                    self.revived.append(node.id)
        return sound

    def _citers(self, ref: str) -> Slots:
        return self.citers.get(ref) or self.base.citers.get(ref)

    def _import(self, event: events.StepsImported, entry: Entry) -> None:
        written = (entry.position, entry.agent, event.source or self.id)
        placed = [
            self._place(one.step, slot, one.time, *written, _supports(one.step))
            for slot, one in enumerate(event.steps, len(self.nodes))
        ]
        for node in placed:
            self._link(node.slot, node.supports)
        replacements = {node.step.revision_of: node.id for node in placed}
        for node, one in zip(placed, event.steps, strict=True):
            if one.superseded:
                self._supersede(self.nodes[node.slot], replacements.get(node.id), entry.position)

    def _confirm(self, event: events.StepConfirmed, entry: Entry) -> None:
        node = self._node(event.id)
        if not (sound := self._link(node.slot, supports := event.supports)):
            supports, sound = self._follow(node.slot, supports)
        confirmation = Confirmation(event.reason, entry.agent, entry.position)
        stale = not (sound or node.superseded)
        self._change(
            structs.replace(node, supports=supports, stale=stale, confirmation=confirmation)
        )
        self._weigh_answer()

    def _hear(self, event: Cited) -> None:
        if event.sound != (event.ref not in self.unsound):
            change = self.unsound.discard if event.sound else self.unsound.add
            self.unsound = change(event.ref)
            self._spread(event.ref, self._citers(event.ref), event.sound)
            if self.answer and not event.sound and event.ref in self.answer.based_on:
                self._outdate_answer()
            self._weigh_answer()

    def _change(self, node: Node) -> None:
        was_sound = self.nodes[node.slot].sound
        self.nodes[node.slot] = node
        if node.sound != was_sound:
            self.flips.append(node.slot)
            self._spread(node.id, self.children[node.slot], node.sound)

    def _spread(self, support: str, resting: Slots, sound: bool) -> None:
        """`support` has become sound, or unsound: so may all that rests on it."""
        pending = [(support, resting)]
        while pending:
            support, resting = pending.pop()
            for slot in state.unlinked(resting):
                node = self.nodes[slot]
                if node.superseded or node.stale != sound or support not in node.supports:
                    continue
                if sound and not all(map(self._is_sound, node.supports)):
                    continue
                self.nodes[slot] = structs.replace(node, stale=not sound)
                self.flips.append(slot)
                pending.append((node.id, self.children[slot]))
                if not sound:
                    self._outdate_answer()

    def _is_sound(self, support: str) -> bool:
        return support not in self.unsound if is_outside(support) else self._node(support).sound

    def _weigh_answer(self) -> None:
        """One that was given on stale grounds is outdated until they are cleared."""
        if not (self.answer_waits and self.answer):
            return
        if named := self.answer.based_on:
            self.answer_waits = not all(map(self._is_sound, map(self._holder, named)))
        else:  # steps are confirmed from the first on, so the last is soonest found stale
            slots = reversed(range(len(self.nodes)))
            self.answer_waits = any(self.nodes[slot].stale for slot in slots)
        self.answer = structs.replace(self.answer, outdated=self.answer_waits)

    def _outdate_answer(self) -> None:
        self.answer_waits = False
        if self.answer and not self.answer.outdated:
            self.answer = structs.replace(self.answer, outdated=True)


TAG_LENGTH = 12
_NO_SLOTS: PVector[int] = pvector()


def _supports(step: events.Step) -> tuple[str, ...]:
    return distinct(step.parents + step.based_on) if step.based_on else step.parents


def evolve(session: Session, entries: Iterable[Entry]) -> Session:
    draft = _Draft(session)
    for entry in entries:
        if type(event := entry.event) is events.StepAdded:
            draft.add(event, entry)
        elif isinstance(event, events.SessionRestarted):
            draft = _Draft(Session(restarted_at=entry.position, deleted_at=entry.position))
        else:
            draft.apply(entry)
    return draft.freeze()


class Note(Struct, frozen=True, array_like=True, gc=False):
    """A session's summary in the index, so that it can be listed without a fold."""

    project: str
    opened_at: int
    updated: int
    size: int
    deleted: bool


def project_tag(project: str) -> str:
    return label_part(project)[:TAG_LENGTH]


def _note(session: Session) -> bytes:
    deleted = session.deleted_at is not None
    tag = project_tag(session.project)
    return msgpack.encode(
        Note(tag, session.opened_at, session.updated, len(session.nodes), deleted)
    )


def _canonical(session: Session) -> Any:
    heading = [session.id, session.project, session.title, session.problem, session.deleted_at]
    times = [session.created, session.updated]
    rest = [session.answer, session.origin, session.conflicts]
    return to_builtins([heading, times, list(session.nodes), *rest])


SESSION: Projection[Session] = Projection(
    "session",
    events.SessionEvent,
    Session(),
    evolve,
    canonical=_canonical,
    note=_note,
    origin=lambda event: (
        (event.parent, event.at) if isinstance(event, events.SessionForked) else None
    ),
)
