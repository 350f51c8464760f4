"""References: the names by which one stream's items are known to the others."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

STEP_VIEW = "session"
"""The view whose references need no `kind:`."""

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
"""The pattern of a session's id."""
KEYED_HOME = r"[a-z]+:[0-9a-f]{24}"
"""The pattern of a kind and a stream's key. In `file:db.py#Pool`, a path stands for the key."""
_KEYED_HOME = re.compile(KEYED_HOME)


class Reference(NamedTuple):
    """A full reference is `<sessionId>#n4` for a step, and otherwise `<kind>:<key>#<item>`.

    The key is that of the item's stream. Events store full references as text, and inside its
    own stream an item goes by its bare id, which has no `#`.
    """

    home: str
    """What names the stream. Empty for a bare id."""
    item: str

    @classmethod
    def parse(cls, text: str, home: str = "") -> Self:
        """`home` is that of a bare id."""
        before, mark, after = text.partition("#")
        return cls(before, after) if mark else cls(home, text)

    @property
    def kind(self) -> str:
        """Empty for a step."""
        kind, colon, _ = (self.home or self.item).partition(":")
        return kind if colon else ""

    @property
    def key(self) -> str:
        return self.home.rpartition(":")[2]

    @property
    def is_keyed(self) -> bool:
        """Whether it has a kind and a stream's key, which its public form lacks."""
        return bool(_KEYED_HOME.fullmatch(self.home))

    @property
    def version(self) -> str:
        """The id in an item such as `<id>#<name>`, and otherwise the whole item."""
        return self.item.partition("#")[0]

    @property
    def public(self) -> str:
        """The form that callers use. Only a step's keeps the key of its stream.

        An item such as `<id>#<name>` is one version of something that callers know by its name.
        """
        return f"{self.kind}:{self.item.split('#', 1)[-1]}" if ":" in self.home else str(self)

    def under(self, key: str) -> Self:
        """The same item of the same kind in another stream."""
        return self._replace(home=f"{self.kind}:{key}")

    def within(self, home: str) -> str:
        """Its bare id if it is of that stream, and else the full reference."""
        return self.item if self.home == home else str(self)

    def __str__(self) -> str:
        return f"{self.home}#{self.item}" if self.home else self.item


def is_outside(ref: str) -> bool:
    """Whether it is a full reference, and no bare id."""
    return "#" in ref


def public(refs: Iterable[str]) -> tuple[str, ...]:
    """Stored references as callers write and read them."""
    return tuple(Reference.parse(ref).public if ":" in ref else ref for ref in refs)


def short_ref(text: str) -> str:
    """A full or a public reference, for display.

    Tools take it too, as long as only one session starts that way.
    """
    ref = Reference.parse(text)
    if not ref.kind:
        return str(Reference(ref.home[:8], ref.item))
    return ref.public if ref.is_keyed else text
