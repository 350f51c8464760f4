"""The events that recreate an item, when projects are merged or a sync brings it."""

from typing import NamedTuple

from thoughtlog.kernel import Event


class ItemEvent(NamedTuple):
    """An event, with what its record needs."""

    event: Event
    agent: str | None = None
    """Who first wrote the item, if the view shows that."""
    cites: tuple[str, ...] = ()
    """The grounds that the stream must follow from then on."""
