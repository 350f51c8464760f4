"""The protocol by which a view's texts get anchors: the `STATEMENTS` of its `statements.py`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from thoughtlog.kernel import Projection, Snapshot


class Statement(NamedTuple):
    """What a call did to an item whose text may name code."""

    item: str
    text: str | None = None
    """None if the item no longer claims anything: it is replaced, deleted or under way."""
    is_repeated: bool = False
    """The same text was said to hold still."""
    source: tuple[str, str, int | None] | None = None
    """For a copy, the key and item of its original, and the position at which it was taken."""
    based_on: tuple[str, ...] = ()
    """Its grounds, if it is also to follow what the functions among them call."""


class Stated(NamedTuple):
    key: str
    item: str
    text: str
    time: int


class Statements(ABC):
    projection: Projection[Any]

    @abstractmethod
    def made(self, before: Any, after: Any, events: Sequence[Any], now: int) -> Iterable[Statement]:
        """What one call's `events` did. Texts that come with an earlier time are left out."""

    @abstractmethod
    def standing(self, snapshot: Snapshot, project: str) -> Iterable[Stated]:
        """All of a project's texts that claim something."""

    @abstractmethod
    def also_resting_on(self, state: Any, refs: Mapping[str, Sequence[str]]) -> Any:
        """`state`, with these further grounds under each item that still claims something."""
