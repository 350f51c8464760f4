"""Positions each slot in its rank, as near its neighbours as the order allows."""

from collections.abc import Container, Hashable, Iterable, Iterator

from thoughtlog.adapters.exporters.layout.ordering import Slot

BOX_GAP = 24
PASSAGE_GAP = 12
ROUNDS = 12


def space_out(layers: list[list[Slot]]) -> None:
    packed = [_packed(layer) for layer in layers]
    for layer, offsets in zip(layers, packed, strict=True):
        for slot, offset in zip(layer, offsets, strict=True):
            slot.x = offset - offsets[-1] / 2
    ranks = list(zip(layers, packed, strict=True))
    for _ in range(ROUNDS):
        for layer, offsets in ranks:
            _settle(layer, offsets, _pulls(layer))
        ranks.reverse()
    for layer, offsets in zip(layers, packed, strict=True):
        _settle(layer, offsets, _pulls(layer, straighten=True))


def make_room(layer: list[Slot], settled: Container[Hashable], left: float) -> None:
    """Moves slots apart, to the right of `left`. The `settled` give way only if there is no gap."""
    offsets = _packed(layer)
    weights = [(slot.x, 1 if slot.name in settled else 1e-9) for slot in layer]
    _settle(layer, offsets, ((x * weight, weight) for x, weight in weights))
    for slot, offset in zip(layer, offsets, strict=True):
        slot.x = max(slot.x, left + layer[0].width / 2 + offset)


def _packed(layer: list[Slot]) -> list[float]:
    """The middle of each slot when the rank is pushed tightly together."""
    offsets = [0.0] * len(layer)
    for index in range(1, len(layer)):
        left, right = layer[index - 1], layer[index]
        gap = PASSAGE_GAP if left.is_passage and right.is_passage else BOX_GAP
        offsets[index] = offsets[index - 1] + (left.width + right.width) / 2 + gap
    return offsets


def _pulls(layer: list[Slot], straighten: bool = False) -> Iterator[tuple[float, float]]:
    """For each slot, the weighted sum of the places that its links pull it to, and their weight."""
    for slot in layer:
        weight = 1e-6
        pull = weight * slot.x
        for segment in slot.above:
            stiffness = segment.stiffness
            pull += stiffness * (segment.upper.x + segment.upper_offset - segment.lower_offset)
            weight += stiffness
        # An only child ends up right below its parent, or a chain would drift sideways.
        is_only_child = len(slot.above) == 1 and len(slot.above[0].upper.below) == 1
        for segment in () if straighten and is_only_child and len(slot.below) < 2 else slot.below:
            stiffness = segment.stiffness
            pull += stiffness * (segment.lower.x + segment.lower_offset - segment.upper_offset)
            weight += stiffness
        yield pull, weight


def _settle(layer: list[Slot], offsets: list[float], pulls: Iterable[tuple[float, float]]) -> None:
    """The least-squares positions that keep order and gaps, by pooling adjacent violators."""
    pools: list[tuple[float, float, int]] = []
    for (pull, weight), offset in zip(pulls, offsets, strict=True):
        pull, size = pull - weight * offset, 1
        while pools and pools[-1][0] / pools[-1][1] > pull / weight:
            earlier = pools.pop()
            pull, weight, size = pull + earlier[0], weight + earlier[1], size + earlier[2]
        pools.append((pull, weight, size))
    shifts = (pull / weight for pull, weight, size in pools for _ in range(size))
    for slot, offset, shift in zip(layer, offsets, shifts, strict=True):
        slot.x = offset + shift
