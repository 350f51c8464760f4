"""The types in which a tool declares its arguments and its result."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct


def about(description: str, *, aliases: tuple[str, ...] = ()) -> Meta:
    """Describes an argument to the model. `aliases` are further names that it is taken under."""
    return Meta(description=description, extra={"aliases": aliases} if aliases else None)


UNLISTED = Meta(extra={"unlisted": True})
"""An argument that is taken but left out of the schema."""

Prose = Annotated[str, Meta(extra={"not_blank": True})]
"""Text that must not be blank, kept exactly as given."""

Text = Annotated[str, Meta(extra={"not_blank": True, "trim": True})]
"""Text that must not be blank, trimmed. An optional one that is blank is absent."""

Note = Annotated[str, Meta(extra={"trim": True})]
"""A trimmed text that may be blank. `wording.filled` drops those."""

Id = Annotated[str, Meta(extra={"not_blank": True, "trim": True, "id": True})]
"""Like `Text`, and a whole number is read as its digits."""

Word = Annotated[str, Meta(extra={"not_blank": True, "trim": True, "id": True, "commas": True})]
"""An `Id` as a list's item. One text that is sent for the whole list is split at its commas."""

Moment = Id
"""A position or an ISO time, for `Snapshot.at`."""

Ordinal = Annotated[int, Meta(ge=1, extra={"zero_is_absent": True})]
"""Counts from 1. An optional one of 0 is absent."""

Probability = Annotated[float, Meta(ge=0, le=1)]

Rest = Annotated[dict[str, Any], Meta(extra={"rest": True, "unlisted": True})]
"""A field of this type collects the keys that no other field takes, without a warning."""

_NUMBERS = frozenset({int, float})
"""A row of a matrix has only these, and is passed over whole."""


def texts_in(value: Any, *, keys: bool = False) -> Iterator[str]:
    """Every text in a JSON value, in order. With `keys`, those of each object too."""
    pending = [iter([value])]
    while pending:
        for item in pending[-1]:
            if isinstance(item, str):
                yield item
            elif isinstance(item, dict):
                pending.append(iter([*item, *item.values()] if keys else item.values()))
                break
            elif isinstance(item, (list, tuple)) and not _NUMBERS.issuperset(map(type, item)):
                pending.append(iter(item))
                break
        else:
            pending.pop()


class Link(Struct, frozen=True):
    """A file for the user to open."""

    uri: str
    name: str
    title: str
    mime_type: str


class Shape(Struct, frozen=True, rename="camel"):
    """Arguments, or a part of arguments or of a result. Fields are camelCase on the wire."""


class Snake(Shape, frozen=True, rename=None):
    """A `Shape` whose fields are snake_case on the wire."""


class Result(Shape, frozen=True):
    """What a tool returns. A field that is `UNSET` is left out; `None` is sent as null."""

    exact_text: ClassVar[bool] = False
    """True if `prose` is a document, to which warnings and the position must not be added."""

    def prose(self) -> str | None:
        """The fields in words, for clients that show only text. None means the result as JSON."""
        return None

    def guidance(self) -> str | None:
        """What the fields do not tell the model: what they mean, and what to do next.

        Some clients show only the fields and some only the text, so the reply has it in both.
        """
        return None

    def links(self) -> tuple[Link, ...]:
        return ()
