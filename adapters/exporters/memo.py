"""Keeps the parts of a document or a drawing, since a write leaves nearly all as they were."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

Made = TypeVar("Made")
Sources = TypeVarTuple("Sources")


class Memo:
    """Holds each part's last result. Unlike a cache, it takes arguments that have no hash."""

    def __init__(self) -> None:
        self._last: dict[tuple[object, Hashable], tuple[object, Any]] = {}

    def part(self, name: Hashable, make: Callable[[*Sources], Made], *sources: *Sources) -> Made:
        """`make(*sources)`, unless the part of this name was last made from the same."""
        last = self._last.get((make, name))
        if last is None or last[0] != sources:
            last = self._last[make, name] = sources, make(*sources)
        made: Made = last[1]
        return made
