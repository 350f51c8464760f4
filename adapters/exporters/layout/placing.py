"""Coordinates for boxes, and a curve of its own for every link.

A link passes each rank on its way in a slot kept free for it, and has its own point on the side
of each box. So no link runs behind a box, and no two share a stretch.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from thoughtlog.adapters.exporters.layout.geometry import Box, Layout, Link, Point, Rect, Route
from thoughtlog.adapters.exporters.layout.growing import Places
from thoughtlog.adapters.exporters.layout.ordering import Segment, Slot

MARGIN = 24
ROW_GAP = 44
PORT_GAP = 20
LOOP_REACH = 26


def arrange(
    rows: Sequence[Sequence[Box]],
    links: Sequence[Link],
    ranks: Mapping[str, int],
    *,
    rank_gap: float,
    sideways: bool = False,
    places: Places | None = None,
) -> Layout:
    """Lays out `rows`, whose boxes stay side by side. Routes come in the order of `links`.

    A link within a rank joins a box to itself or to the next in its row. Given the `places` of
    an earlier layout, it moves as little as it can, and leaves this layout's in them.
    """
    if not rows:
        return Layout({}, [], 2 * MARGIN, 2 * MARGIN)
    if not sideways:
        return _Placement(rows, links, ranks).finish(rank_gap, places or Places())
    turned_rows = [[b._replace(width=b.height, height=b.width) for b in row] for row in rows]
    turned_links = [link._replace(label_size=_turn(link.label_size)) for link in links]
    turned = arrange(turned_rows, turned_links, ranks, rank_gap=rank_gap, places=places)
    return Layout(
        {key: Rect(r.y, r.x, r.height, r.width) for key, r in turned.rects.items()},
        [Route(tuple((y, x) for x, y in r.points), _turn(r.label_centre)) for r in turned.routes],
        turned.height,
        turned.width,
    )


def _turn(point: Point | None) -> Point | None:
    return point and (point[1], point[0])


class _Placement:
    def __init__(
        self, rows: Sequence[Sequence[Box]], links: Sequence[Link], ranks: Mapping[str, int]
    ) -> None:
        self.links = links
        self.boxes = {box.key: box for row in rows for box in row}
        self.slots: list[Slot] = []
        self.homes: dict[str, tuple[Slot, float]] = {}
        self.bands: list[tuple[float, float]] = []
        # Labels need room of their own, so they get a rank between each two.
        stretch = 2 if any(link.label_size and link.source != link.target for link in links) else 1
        first = min(ranks.values())
        loops = {link.source: link for link in links if link.source == link.target}
        for row in rows:
            self._add_row(row, (ranks[row[0].key] - first) * stretch, loops)
        self.chains = [self._add_chain(link) for link in links]

    def _add_row(self, row: Sequence[Box], rank: int, loops: Mapping[str, Link]) -> None:
        width = sum(box.width for box in row) + ROW_GAP * (len(row) - 1)
        height = max(box.height for box in row)
        if loop := loops.get(row[-1].key):
            label_width, label_height = loop.label_size or (0, 0)
            width, height = width + LOOP_REACH + label_width, max(height, label_height)
        slot = Slot(row[0].key, rank, width, height)
        self.slots.append(slot)
        left = -width / 2
        for box in row:
            self.homes[box.key] = slot, left + box.width / 2
            left += box.width + ROW_GAP

    def _ends(self, link: Link) -> tuple[str, str]:
        """The link's keys, upper first."""
        runs_up = self.homes[link.source][0].rank > self.homes[link.target][0].rank
        return (link.target, link.source) if runs_up else (link.source, link.target)

    def _add_chain(self, link: Link) -> list[Segment]:
        upper, lower = (self.homes[key] for key in self._ends(link))
        if upper[0].rank == lower[0].rank:
            return []
        between = range(upper[0].rank + 1, lower[0].rank)
        passages = [Slot((link, rank), rank, 0, is_passage=True) for rank in between]
        if link.label_size:
            passages[0].width, passages[0].height = link.label_size
        self.slots += passages
        stops = [upper, *((passage, 0.0) for passage in passages), lower]
        chain = [Segment(*start, *end) for start, end in pairwise(stops)]
        for segment in chain:
            segment.upper.below.append(segment)
            segment.lower.above.append(segment)
        return chain

    def finish(self, rank_gap: float, places: Places) -> Layout:
        layers = places.assign(self.slots, len(self.boxes))
        shift = MARGIN - places.left
        for slot in (slot for layer in layers for slot in layer):
            slot.x = round(slot.x + shift)
            # A link that is all but straight looks like a mistake.
            if len(slot.above) == 1 and abs(slot.above[0].upper.x - slot.x) <= 3:
                slot.x = slot.above[0].upper.x
        self._spread_ports()
        top: float = MARGIN
        for rank, layer in enumerate(layers):
            bottom = top + max((slot.height for slot in layer), default=0)
            self.bands.append((top, bottom))
            top = bottom + places.gaps.setdefault(rank, _gap_below(layer, rank_gap))
        rects = {key: self._rect(box) for key, box in self.boxes.items()}
        routes = [
            self._route(link, chain, rects) if chain else _route_within_rank(link, rects)
            for link, chain in zip(self.links, self.chains, strict=True)
        ]
        width = max(slot.x + slot.width / 2 for slot in self.slots) + MARGIN
        return Layout(rects, routes, width, self.bands[-1][1] + MARGIN)

    def _spread_ports(self) -> None:
        """Fans out the links on each side of a box, in the order of where they lead."""
        leaving: defaultdict[str, list[Segment]] = defaultdict(list)
        entering: defaultdict[str, list[Segment]] = defaultdict(list)
        for link, chain in zip(self.links, self.chains, strict=True):
            if chain:
                upper, lower = self._ends(link)
                leaving[upper].append(chain[0])
                entering[lower].append(chain[-1])
        for key, segments in leaving.items():
            segments.sort(key=lambda segment: segment.lower.x + segment.lower_offset)
            for segment, port in zip(segments, self._ports(key, len(segments)), strict=True):
                segment.upper_offset += port
        for key, segments in entering.items():
            segments.sort(key=lambda segment: segment.upper.x + segment.upper_offset)
            for segment, port in zip(segments, self._ports(key, len(segments)), strict=True):
                segment.lower_offset += port

    def _ports(self, key: str, count: int) -> list[float]:
        box = self.boxes[key]
        gap = min(PORT_GAP, box.width * box.spread / max(1, count - 1))
        return [(index - (count - 1) / 2) * gap for index in range(count)]

    def _rect(self, box: Box) -> Rect:
        slot, offset = self.homes[box.key]
        top, bottom = self.bands[slot.rank]
        y = bottom - box.height if box.trailing else (top + bottom - box.height) / 2
        return Rect(slot.x + offset - box.width / 2, y, box.width, box.height)

    def _route(self, link: Link, chain: list[Segment], rects: Mapping[str, Rect]) -> Route:
        upper, lower = self._ends(link)
        points = [(chain[0].upper.x + chain[0].upper_offset, rects[upper].y + rects[upper].height)]
        for segment in chain:
            _extend(points, (points[-1][0], self.bands[segment.upper.rank][1]))
            _extend(
                points, (segment.lower.x + segment.lower_offset, self.bands[segment.lower.rank][0])
            )
        _extend(points, (points[-1][0], rects[lower].y))
        holder = chain[0].lower
        label = (holder.x, sum(self.bands[holder.rank]) / 2) if link.label_size else None
        return Route(tuple(points if upper == link.source else reversed(points)), label)


def _gap_below(layer: list[Slot], least: float) -> float:
    """Links that travel far sideways get more height, or they would lie flat on one another."""
    travels = [abs(s.upper.x - s.lower.x) for slot in layer for s in slot.below]
    return round(least + min(6 * least, 0.055 * max(travels, default=0) + 0.0016 * sum(travels)))


def _extend(points: list[Point], end: Point) -> None:
    """Adds a curve that leaves and arrives vertically. Straight runs join into one."""
    x, y = points[-1]
    # Rounding can leave a step too small to see, which would still turn the arrowhead round.
    if x == end[0] and abs(y - end[1]) < 0.01:
        return
    if len(points) > 1 and points[-4][0] == x == end[0]:
        del points[-3:]
        y = points[-1][1]
    middle = (y + end[1]) / 2
    points += [(x, middle), (end[0], middle), end]


def _route_within_rank(link: Link, rects: Mapping[str, Rect]) -> Route:
    source, target = rects[link.source], rects[link.target]
    x, y = source.x + source.width, source.y + source.height / 2
    if link.source != link.target:
        middle = ((x + target.x) / 2, y)
        return Route(((x, y), middle, middle, (target.x, y)))
    reach = x + LOOP_REACH * 1.2
    label = link.label_size and (x + LOOP_REACH + link.label_size[0] / 2, y)
    return Route(((x, y - 7), (reach, y - 20), (reach, y + 20), (x, y + 7)), label)
