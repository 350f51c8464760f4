"""What the rules need of the user's files. The process provides it."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, cast

from thoughtlog.kernel import Call
from thoughtlog.projections.anchors.shapes import Anchor
from thoughtlog.projections.provenance.stating import Statements


class Place(NamedTuple):
    ref: str
    parts: int = 0
    """How many members and keys lie inside it."""


class Code(Protocol):
    statements: Mapping[str, Statements]
    """By name, the views whose texts get anchors."""

    def cite(self, ref: str, field: str) -> Anchor:
        """A reference's anchor in the files as they are now, or a `Refusal`."""

    def place_of(self, anchor: Anchor) -> Place:
        """Where to cite its code today, or a `Refusal`."""

    def find(self, sources: tuple[str | Anchor, ...]) -> list[tuple[Anchor, ...]] | None:
        """What each text names, or each cited symbol uses. None if there is no workspace."""

    def has_file(self, path: str) -> bool: ...


class _Provider(Protocol):
    checkout: Code


def code_of(call: Call) -> Code:
    return cast(_Provider, call.services).checkout
