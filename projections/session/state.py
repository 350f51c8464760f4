"""The state of a session, and the queries on it."""

from collections import deque
from collections.abc import Container, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from msgspec import Struct
from pyrsistent import PMap, PSet, PVector, pmap, pset, pvector

from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.projections.session.events import Conflict, Step

Key = TypeVar("Key")
Slots = tuple[int, Any] | None
"""A linked list, newest first, so that a step's 10,000th child costs no more than its first."""


def unlinked(slots: Slots) -> list[int]:
    """Oldest first."""
    found = []
    while slots:
        slot, slots = slots
        found.append(slot)
    return found[::-1]


def merged(frozen: PMap[Key, Any], changes: dict[Key, Any]) -> PMap[Key, Any]:
    if not changes:
        return frozen
    return frozen.update(changes) if frozen else pmap(changes)


class Confirmation(Struct, frozen=True, gc=False):
    reason: str
    agent: str
    position: int


class Node(Struct, frozen=True, gc=False):
    """A step, with its place and status in the graph."""

    step: Step
    slot: int
    """Its index in `Session.nodes`."""
    kind: str
    """Its type; for a revision, that of the first version."""
    time: int
    position: int
    agent: str
    home: str
    """The id of the session that first had it, or after a merge its full reference there."""
    supports: tuple[str, ...]
    """What it rests on now: its parents and `based_on`, as last confirmed."""
    stale: bool = False
    """Active, and something under it is superseded."""
    superseded: bool = False
    superseded_at: int = 0
    replaced_by: str | None = None
    confirmation: Confirmation | None = None

    @property
    def id(self) -> str:
        return self.step.id

    @property
    def identity(self) -> str:
        """The same for a step and its copies in forks and merges."""
        return self.home if is_outside(self.home) else str(Reference(self.home, self.id))

    @property
    def sound(self) -> bool:
        return not (self.stale or self.superseded)


class Answer(Struct, frozen=True):
    text: str
    position: int
    agent: str
    based_on: tuple[str, ...] = ()
    outdated: bool = False
    """A step has been revised or gone stale since it was given, or it waits for its grounds."""


class Origin(Struct, frozen=True):
    session: str
    position: int
    size: int
    """How many steps the fork began with."""


class Marked(Sequence[Node]):
    """The steps that carry one mark, oldest first. Length and indexing take constant time."""

    def __init__(self, nodes: Sequence[Node], slots: Sequence[int]) -> None:
        self._nodes, self._slots = nodes, slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._nodes[self._slots[i]] for i in range(*index.indices(len(self)))]
        return self._nodes[self._slots[index]]


class Session(Struct, frozen=True):
    id: str = ""
    """Empty if there is no such session."""
    project: str = ""
    title: str = ""
    problem: str = ""
    opened_at: int = 0
    """The position of its first record."""
    created: int = 0
    updated: int = 0
    nodes: PVector[Node] = pvector()
    answer: Answer | None = None
    origin: Origin | None = None
    deleted_at: int | None = None
    restarted_at: int = 0
    """Its history begins after this position, if sync has given it another."""
    conflicts: tuple[Conflict, ...] = ()
    """All that merges have met, settled or not."""

    highest: int = 0
    """The highest number among its ids."""
    odd_ids: PMap[str, int] = pmap()
    """The slots of imported steps whose id is not `n<slot + 1>`."""
    children: PVector[Slots] = pvector()
    """By slot, the steps that rest on it or once did."""
    marks: PMap[str, PVector[int]] = pmap()
    citers: PMap[str, Slots] = pmap()
    """Like `children`, for steps in other sessions."""
    unsound: PSet[str] = pset()
    """Those of them that are superseded or stale."""
    flips: PVector[int] = pvector()
    """A slot for each time that a step's soundness changed, so that citers can be told."""
    answer_waits: bool = False
    """It was given on stale grounds, and is outdated only until those are cleared."""
    failed: frozenset[str] = frozenset()
    """The steps that could not be recomputed. Some may have been revised since."""
    revived: PVector[str] = pvector()
    """An id for each time that something came to rest on a step that was superseded already."""
    first_versions: PMap[int, int] = pmap()
    """By slot, where the unbroken run of revisions that made it began."""
    last_versions: PMap[int, int | None] = pmap()
    """By that first slot, where the run ends. None if a merge has led part of it elsewhere."""

    def node(self, node_id: str) -> Node | None:
        slot = usual_slot(node_id)
        if 0 <= slot < len(self.nodes) and self.nodes[slot].id == node_id:
            return self.nodes[slot]
        return self.nodes[self.odd_ids[node_id]] if node_id in self.odd_ids else None

    def __getitem__(self, node_id: str) -> Node:
        if (node := self.node(node_id)) is None:
            raise KeyError(node_id)
        return node

    @property
    def is_live(self) -> bool:
        return bool(self.id) and self.deleted_at is None

    @property
    def root(self) -> Node:
        """The current version of the first step."""
        return self.current(self.nodes[0])

    @property
    def next_id(self) -> str:
        return f"n{self.highest + 1}"

    def ref(self, node_id: str) -> str:
        """The reference that names a step, or one of a step's supports, from anywhere."""
        return node_id if is_outside(node_id) else str(Reference(self.id, node_id))

    def current(self, node: Node) -> Node:
        while node.replaced_by:
            last = self.last_versions.get(self.first_versions.get(node.slot, node.slot))
            node = self[node.replaced_by] if last is None or last == node.slot else self.nodes[last]
        return node

    def holder(self, node: Node) -> Node:
        """The last version that only repeats `node`, and so bears what rested on it."""
        while node.replaced_by and self[node.replaced_by].step.repeats(node.step):
            node = self[node.replaced_by]
        return node

    def held_by(self, node: Node) -> list[Node]:
        """The earlier versions that `node` only repeats."""
        found = [node]
        for one in found:
            found += self.repeated_by(one)
        return found[1:]

    def repeated_by(self, node: Node) -> list[Node]:
        """Those of them that it replaced itself. The fold files them as its children."""
        slots = dict.fromkeys(unlinked(self.children[node.slot])) if node.step.outcome else ()
        children = (self.nodes[slot] for slot in slots)
        return [
            child
            for child in children
            if child.replaced_by == node.id and node.step.repeats(child.step)
        ]

    def versions(self, node: Node) -> Iterator[Node]:
        """`node`, then each version before it."""
        yield node
        while node.step.revision_of:
            node = self[node.step.revision_of]
            yield node

    def marked(self, mark: str) -> Sequence[Node]:
        """Superseded steps included. A revision carries only the marks that it was given."""
        return Marked(self.nodes, self.marks.get(mark, ()))

    def last_marked(self, mark: str) -> Node | None:
        slots = self.marks.get(mark)
        return self.nodes[slots[-1]] if slots else None

    def is_sound(self, support: str) -> bool:
        return support not in self.unsound if is_outside(support) else self[support].sound

    def writers(self) -> list[str]:
        """Who wrote or confirmed each step, and gave the answer, in the order of the log."""
        confirmations = filter(None, (node.confirmation for node in self.nodes))
        acts: list[Node | Confirmation | Answer] = [*self.nodes, *confirmations]
        acts += filter(None, [self.answer])
        return [one.agent for one in sorted(acts, key=attrgetter("position"))]

    def stale(self) -> list[Node]:
        return [node for node in self.nodes if node.stale]

    def flipped_since(self, before: "Session") -> list[Node]:
        """The steps whose soundness has changed since an earlier state, if only for a while."""
        slots = (self.flips[index] for index in range(len(before.flips), len(self.flips)))
        return [self.nodes[slot] for slot in dict.fromkeys(slots)]

    def resting_on(self, support: str) -> list[Node]:
        """The steps that rest directly on a step of this session, or on a reference."""
        slots = (
            self.citers.get(support) if is_outside(support) else self.children[self[support].slot]
        )
        found = (self.nodes[slot] for slot in dict.fromkeys(unlinked(slots)))
        return [node for node in found if support in node.supports]

    def dependents(self, supports: Sequence[str]) -> list[Node]:
        """The active steps that rest on any of `supports`, directly or not, breadth first."""
        return [node for node in self.descendants(supports, set(supports)) if not node.superseded]

    def descendants(
        self, supports: Sequence[str], seen: set[str], left_out: Container[str] = ()
    ) -> list[Node]:
        """Superseded ones too. It goes no further at an id in `seen`, and adds those it finds."""
        queue, found = deque(supports), []
        while queue:
            for child in self.resting_on(queue.popleft()):
                if child.id not in seen and child.id not in left_out:
                    seen.add(child.id)
                    queue.append(child.id)
                    found.append(child)
        return found

    def leaves(self) -> list[Node]:
        """The active steps that nothing active builds on, in any of their versions."""
        return self._unbuilt_on([node for node in self.nodes if not node.superseded])

    def answer_supports(self) -> tuple[str, ...]:
        """What the answer names, or else the leaves of the time at which it was given."""
        if self.answer is None or self.answer.based_on:
            return self.answer.based_on if self.answer else ()
        given = self.answer.position
        active_then = [
            node
            for node in self.nodes
            if node.position <= given and not 0 < node.superseded_at <= given
        ]
        return tuple(node.id for node in self._unbuilt_on(active_then))

    def open_conflicts(self) -> list[Conflict]:
        """With the current version of each side."""
        found = {
            frozenset(sides): Conflict(conflict.step, *sides)
            for conflict in self.conflicts
            for sides in [[self.current(self[one]).id for one in (conflict.ours, conflict.theirs)]]
        }
        return [conflict for sides, conflict in found.items() if len(sides) == 2]

    def _unbuilt_on(self, nodes: list[Node]) -> list[Node]:
        supports = {one for node in nodes for one in node.supports if not is_outside(one)}
        built_on = {self.current(self[support]).id for support in supports}
        return [node for node in nodes if self.current(node).id not in built_on]


def premises_first(session: Session, nodes: Sequence[Node]) -> list[Node]:
    """The same steps, each after those of them that it rests on, and otherwise in their order.

    Revising or confirming a step moves it to its supports' current versions, so those count.
    """

    def premises(node: Node) -> Iterator[str]:
        return (session.current(session[one]).id for one in node.supports if not is_outside(one))

    waiting, ordered = {node.id: node for node in nodes}, []
    for start in nodes:
        path = [(start, premises(start))] if waiting.pop(start.id, None) else []
        while path:
            node, supports = path[-1]
            if premise := next((waiting.pop(one) for one in supports if one in waiting), None):
                path.append((premise, premises(premise)))
            else:
                ordered.append(node)
                path.pop()
    return ordered


def usual_slot(node_id: str) -> int:
    """6 for `n7`, and -1 for an id of any other form."""
    digits = node_id[1:]
    usual = node_id[:1] == "n" and digits.isascii() and digits.isdigit() and len(digits) < 16
    return int(digits) - 1 if usual else -1
