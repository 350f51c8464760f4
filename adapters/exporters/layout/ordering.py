"""The order within each rank, chosen so that few links cross."""

from bisect import bisect_right, insort
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import pairwise

SWEEPS = 6
# Swapping neighbours is quadratic in their links, so it is kept for ranks a reader takes in whole.
MOST_LINKS_TO_SWAP = 80


@dataclass(eq=False, slots=True)
class Slot:
    """A place in a rank: for a row of boxes, or for a link that is passing through."""

    # The same in each layout of a graph.
    name: Hashable
    rank: int
    width: float
    height: float = 0
    is_passage: bool = False
    above: list["Segment"] = field(default_factory=list)
    below: list["Segment"] = field(default_factory=list)
    index: int = 0
    x: float = 0


@dataclass(eq=False, slots=True)
class Segment:
    """The part of a link between two ranks. Offsets are from the middle of each slot."""

    upper: Slot
    upper_offset: float
    lower: Slot
    lower_offset: float
    # The same as shares of the slots' widths, which order the ends within one slot.
    upper_share: float = field(init=False)
    lower_share: float = field(init=False)
    # Long links pull hardest, so that they come out straight.
    stiffness: float = field(init=False)

    def __post_init__(self) -> None:
        self.upper_share = self.upper_offset / (self.upper.width + 1)
        self.lower_share = self.lower_offset / (self.lower.width + 1)
        self.stiffness = 6 if self.upper.is_passage and self.lower.is_passage else 1


def order_ranks(slots: list[Slot]) -> list[list[Slot]]:
    layers = _depth_first_layers(slots)
    best, fewest = [list(layer) for layer in layers], _crossings(layers)
    for sweep in range(SWEEPS):
        if not fewest:
            break
        downwards = sweep % 2 == 0
        for layer in layers if downwards else reversed(layers):
            _sort_by_neighbours(layer, downwards)
        for layer in layers:
            _swap_neighbours(layer)
        if (count := _crossings(layers)) < fewest:
            best, fewest = [list(layer) for layer in layers], count
    for layer in best:
        _number(layer)
    return best


def _depth_first_layers(slots: list[Slot]) -> list[list[Slot]]:
    """A tree comes out of this with no crossings, and siblings in the order they were written."""
    layers: list[list[Slot]] = [[] for _ in range(1 + max(slot.rank for slot in slots))]
    seen: set[Slot] = set()
    stack = slots[::-1]
    while stack:
        slot = stack.pop()
        if slot not in seen:
            seen.add(slot)
            slot.index = len(layers[slot.rank])
            layers[slot.rank].append(slot)
            stack += [segment.lower for segment in reversed(slot.below)]
    return layers


def _number(layer: list[Slot]) -> None:
    for index, slot in enumerate(layer):
        slot.index = index


def _places(slot: Slot, above: bool) -> list[float]:
    if above:
        return [segment.upper.index + segment.upper_share for segment in slot.above]
    return [segment.lower.index + segment.lower_share for segment in slot.below]


def _sort_by_neighbours(layer: list[Slot], above: bool) -> None:
    """Sorts by the mean place of neighbours. A slot that has none on that side stays put."""
    means = {slot: sum(places) / len(places) for slot in layer if (places := _places(slot, above))}
    moved = iter(sorted(means, key=means.__getitem__))
    layer[:] = [next(moved) if slot in means else slot for slot in layer]
    _number(layer)


def _swap_neighbours(layer: list[Slot]) -> None:
    if sum(len(slot.above) + len(slot.below) for slot in layer) > MOST_LINKS_TO_SWAP:
        return
    places = {slot: (_places(slot, True), _places(slot, False)) for slot in layer}
    for index in [*range(len(layer) - 1), *reversed(range(len(layer) - 2))]:
        left, right = layer[index : index + 2]
        (left_above, left_below), (right_above, right_below) = places[left], places[right]
        if _gain(left_above, right_above) + _gain(left_below, right_below) > 0:
            layer[index : index + 2] = right, left
    _number(layer)


def _gain(lefts: list[float], rights: list[float]) -> int:
    """How many fewer crossings two neighbours would have, on one side, if they changed places."""
    gain = 0
    for left in lefts:
        for right in rights:
            gain += (left > right) - (left < right)
    return gain


def _crossings(layers: list[list[Slot]]) -> int:
    count = 0
    for layer, _ in pairwise(layers):
        ends = sorted(
            (slot.index + s.upper_share, s.lower.index + s.lower_share)
            for slot in layer
            for s in slot.below
        )
        earlier: list[float] = []
        for _, lower in ends:
            count += len(earlier) - bisect_right(earlier, lower)
            insort(earlier, lower)
    return count
