"""Fits sections of text into a number of characters, the most important first."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.wording import one_line

T = TypeVar("T")

_ALL = sys.maxsize
_FEWEST_SHARING = 3


class Rank(IntEnum):
    PINNED = 0
    ESSENTIAL = 1
    USEFUL = 2
    DETAIL = 3


# Each round lets every section of a rank show so many items, at so many characters each. Breadth
# comes before depth, and no section can crowd out another of its rank.
_FIRST_ROUNDS = [
    (Rank.ESSENTIAL, 1, 60),
    (Rank.PINNED, 12, 200),
    (Rank.ESSENTIAL, 1, 300),
    (Rank.ESSENTIAL, 3, 160),
    (Rank.PINNED, _ALL, 200),
    (Rank.USEFUL, 2, 120),
    (Rank.ESSENTIAL, 8, 160),
]
_STALE_ROUNDS = [(rank, count, 160) for count in (20, _ALL) for rank in Rank]
_ROUNDS = [
    *_FIRST_ROUNDS,
    (Rank.PINNED, _ALL, 2_000),
    (Rank.ESSENTIAL, 1, 900),
    (Rank.ESSENTIAL, 20, 160),
    (Rank.USEFUL, 6, 200),
    (Rank.ESSENTIAL, 1, 2_000),
    (Rank.DETAIL, 8, 160),
    (Rank.ESSENTIAL, 20, 400),
    (Rank.ESSENTIAL, _ALL, 160),
    (Rank.USEFUL, 15, 300),
    (Rank.DETAIL, 30, 200),
    *((rank, _ALL, length) for length in (200, 400, 1_000, _ALL // 16) for rank in Rank),
]


class Item(NamedTuple):
    """One entry of a section. Only its `text` is ever shortened."""

    lead: str
    text: str
    tail: str = ""
    place: int = 0
    """Those that fit are shown in this order."""
    signature: str = ""

    @property
    def ending(self) -> str:
        return f" ({self.signature}){self.tail}" if self.signature else self.tail

    def line(self, length: int) -> str:
        return f"{self.lead}{one_line(self.text, length)}{self.ending}"


def signature(agent: str, time: int) -> str:
    return f"{one_line(agent, 24)}, {iso(time)[:10]}"


class Items(Sequence[Item]):
    """An item for each source, made when it is first read: of thousands, only a few fit."""

    def __init__(self, make: Callable[[T], Item], sources: Sequence[T]) -> None:
        self._item = cache(lambda index: make(sources[index]))
        self._length = len(sources)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._item(index)


@dataclass
class Section:
    name: str
    """What its items are called, where they are left out."""
    heading: str
    rank: Rank
    items: Sequence[Item]
    """Most important first."""
    depth: int = 1
    """How many times the usual length its items may have."""
    is_sample: bool = False
    """It has the latest or the best of many, so those that do not fit are not counted."""
    is_recent: bool = False
    """Its items are here only for being recent, so it gets no room until all that is stale has."""
    stale_call: str = ""
    """If its items are stale, the call that lists them."""
    shown: list[str] = field(default_factory=list)

    @property
    def left_out(self) -> int:
        return 0 if self.is_sample else len(self.items) - len(self.shown)

    @property
    def is_cut(self) -> bool:
        pairs = zip(self.shown, self.items, strict=False)
        return any(line != item.line(len(item.text) + 1) for line, item in pairs)

    def lines(self) -> list[str]:
        """A signature that all have is given once, in the heading."""
        heading = self.heading if self.shown else ""
        pairs = sorted(zip(self.shown, self.items, strict=False), key=lambda pair: pair[1].place)
        shared, *others = {item.signature for _, item in pairs} or {""}
        if heading and shared and not others and len(pairs) >= _FEWEST_SHARING:
            unsigned = (line.removesuffix(item.ending) + item.tail for line, item in pairs)
            return [f"{heading} (all by {shared})", *unsigned]
        return [heading] * bool(heading) + [line for line, _ in pairs]

    def grow(self, count: int, length: int, room: int) -> int:
        """Show more, and give the room that is left."""
        for index, item in enumerate(islice(self.items, count)):
            line = item.line(length * self.depth if count > 1 else length)
            if index < len(self.shown):
                if 0 < (cost := len(line) - len(self.shown[index])) <= room:
                    self.shown[index], room = line, room - cost
                continue
            cost = len(line) + 1 + (len(self.heading) + 1 if self.heading and not index else 0)
            if cost > room:
                break
            self.shown.append(line)
            room -= cost
        return room


def fill(sections: Sequence[Section], room: int) -> None:
    for section in sections:
        section.shown.clear()
    stale = [one for one in sections if one.stale_call and one.items]
    if stale:
        pressing = [one for one in sections if not one.is_recent]
        room = _share(stale, _STALE_ROUNDS, _share(pressing, _FIRST_ROUNDS, room))
        if any(len(one.shown) < len(one.items) for one in stale):
            sections = pressing
    _share(sections, _ROUNDS, room)


def _share(sections: Sequence[Section], rounds: list[tuple[Rank, int, int]], room: int) -> int:
    for rank, count, length in rounds:
        for section in sections:
            if section.rank == rank:
                room = section.grow(count, length, room)
    return room
