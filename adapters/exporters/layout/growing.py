"""Adds to an earlier layout, so that a graph that is watched as it grows keeps its shape."""

from collections.abc import Hashable
from statistics import fmean

from thoughtlog.adapters.exporters.layout.ordering import Slot, order_ranks
from thoughtlog.adapters.exporters.layout.spacing import make_room, space_out

# Each addition leaves a layout a little less tidy, so it is begun again after this much growth.
MOST_GROWTH = 1.1


class Places:
    """Where the slots of a graph lay in its last layout."""

    def __init__(self) -> None:
        self._xs: dict[Hashable, float] = {}
        self._boxes_when_begun = 0
        # These two stay as they were, since a change to either would move every box.
        self.left = 0.0
        self.gaps: dict[int, float] = {}

    def assign(self, slots: list[Slot], boxes: int) -> list[list[Slot]]:
        """Gives each slot its `x`, and returns the ranks in order."""
        if self._boxes_when_begun <= boxes <= self._boxes_when_begun * MOST_GROWTH:
            layers = self._added_to(slots)
        else:
            self._boxes_when_begun = boxes
            space_out(layers := order_ranks(slots))
            self.left, self.gaps = min(slot.x - slot.width / 2 for slot in slots), {}
        self._xs = {slot.name: slot.x for slot in slots}
        return layers

    def _added_to(self, slots: list[Slot]) -> list[list[Slot]]:
        layers: list[list[Slot]] = [[] for _ in range(1 + max(slot.rank for slot in slots))]
        for slot in slots:
            layers[slot.rank].append(slot)
        for layer in layers:
            for slot in layer:
                slot.x = self._xs[slot.name] if slot.name in self._xs else self._near_links(slot)
            layer.sort(key=lambda slot: slot.x)
            make_room(layer, self._xs, self.left)
        return layers

    def _near_links(self, slot: Slot) -> float:
        above = [one.upper.x + one.upper_offset for one in slot.above]
        below = [self._xs[one.lower.name] for one in slot.below if one.lower.name in self._xs]
        return fmean(above or below or [0])
