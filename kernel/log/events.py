"""Events, and the projections that fold one stream of them into a state."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, get_args

import msgspec
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder

State = TypeVar("State")


class Event(Struct, frozen=True, omit_defaults=True, tag_field="event"):
    """The base of events: past tense, a fixed `tag`. Add fields with defaults, never a bound."""

    def labels(self, stream: str) -> Iterable[str]:
        """Further labels to file the record under. They must hold no user text."""
        return ()


class Entry(Struct, frozen=True, gc=False):
    """An event, with the call that caused it."""

    position: int
    time: int
    project: str
    agent: str
    event: Any
    stored_time: int | None = None
    """The time that the record holds, if a clock was set back since and `time` was corrected."""


class _Tagged(Struct):
    event: str


_tag_decoder = Decoder(_Tagged)


@dataclass(frozen=True, eq=False)
class Projection(Generic[State]):
    """A kind of stream. Its streams are named `<name>/<key>`; a key holds no user text."""

    name: str
    events: Any
    """The union of its event types."""
    empty: State
    evolve: Callable[[State, Iterable[Entry]], State]
    """Never refuses, and gives the same state however the entries are split into batches."""
    canonical: Callable[[State], Any]
    """All of a state as JSON values in a fixed order, for the digest of `verify --replay`."""
    note: Callable[[State], bytes] = lambda state: b""
    """A few bytes kept in the index with each write, so that listings need no fold."""
    origin: Callable[[Any], tuple[str, int] | None] = lambda event: None
    """The key and position whose state a stream starts from, given its first event."""

    def stream(self, key: str) -> str:
        return f"{self.name}/{key}"

    def decode(self, event: Raw) -> Any:
        """The event, or None if only a later release knows its type."""
        try:
            return self.decoder.decode(event)
        except msgspec.ValidationError:
            known = {kind.__struct_config__.tag for kind in get_args(self.events) or [self.events]}
            if _tag_decoder.decode(event).event in known:
                raise
            return None

    @cached_property
    def decoder(self) -> Decoder[Any]:
        """Refuses an event of an unknown type, too."""
        return Decoder(self.events)
