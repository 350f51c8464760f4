"""The part of the fold that keeps observations: their ids, their indexes and their ends."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from msgspec import structs

from thoughtlog.kernel import Entry
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.memory import state
from thoughtlog.projections.memory.events import FormerFactCarried
from thoughtlog.projections.memory.facts import Former, Observation, place_of, slot_of
from thoughtlog.projections.memory.ids import fact_id
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.provenance.events import Cited

_RECENT = 256


class Ledger:
    """The observations of a memory being changed."""

    def __init__(self, base: Memory) -> None:
        # The pages of `by_place` bound what a fact is compared with, so batches must not move them.
        self.by_place, self.by_id = base.by_place.edit(), base.by_id.buffer()
        self.by_text, self.citers = base.by_text.buffer(), base.citers.edit()
        self.formers = base.formers.buffer()
        self.unsound, self.pinned = base.unsound, base.pinned
        self.recent = deque(base.recent, _RECENT)
        self.places_used = base.places_used
        self.numbered_at, self.mentions = base.numbered_at, base.mentions
        self.changes: list[str] = []
        self._earlier_changes, self._earlier_slots = base.changes, base.slots_used

    def freeze(self) -> dict[str, Any]:
        """Its fields of a `Memory`."""
        return {
            "by_place": self.by_place.freeze(),
            "by_id": self.by_id.freeze(),
            "by_text": self.by_text.freeze(),
            "citers": self.citers.freeze(),
            "formers": self.formers.freeze(),
            "unsound": self.unsound,
            "pinned": self.pinned,
            "recent": tuple(self.recent),
            "places_used": self.places_used,
            "numbered_at": self.numbered_at,
            "mentions": self.mentions,
            "changes": self._earlier_changes.extend(self.changes),
        }

    def next_id(self, entry: Entry, carried: str | None) -> str:
        """Every text of an event takes one, new or not, so that no id depends on any text."""
        if self.numbered_at != entry.position:
            self.numbered_at, self.mentions = entry.position, 0
        position, time, mention = entry.position, entry.stored_time or entry.time, self.mentions
        self.mentions += 1
        chosen, attempt = carried or fact_id(position, time, mention), 0
        while self.by_id.get(chosen) is not None or self.formers.get(chosen):
            chosen = fact_id(position, time, mention, attempt := attempt + 1)
        return chosen

    def find(self, slot: int, text: str) -> tuple[int, Observation] | None:
        places = self._places(state.text_key(text, slot), slot)
        return state.with_text(self.by_place, places, text) if places else None

    def identified(self, fact: str) -> tuple[int, Observation] | None:
        place = self.by_id.get(fact)
        return None if place is None else (place, self.by_place[place])

    def of(self, slot: int) -> list[tuple[int, Observation]]:
        return list(zip(*self.by_place.between(place_of(slot), place_of(slot + 1)), strict=True))

    def add(self, slot: int, one: Observation) -> tuple[int, Observation] | None:
        """Put it last, unless the entity has its text. Then this gives the one that has."""
        places = self._places(key := state.text_key(one.text, slot), slot)
        if places and (twin := state.with_text(self.by_place, places, one.text)):
            return twin
        self.places_used += 1
        place = place_of(slot, self.places_used)
        self.by_text.put(key, (*places, place))
        self._put(place, one)
        return None

    def change(self, place: int, **fields: Any) -> None:
        one = structs.replace(self.by_place[place], **fields)
        self._put(place, one)
        self.changes += one.ids

    def join(self, place: int, twin: Observation) -> None:
        """Let the observation at `place` stand for an equal one too."""
        one = self.by_place[place]
        self.change(
            place,
            tags=distinct(one.tags + twin.tags),
            based_on=distinct(one.based_on + twin.based_on),
            pinned=one.pinned or twin.pinned,
            replaces=one.replaces + twin.replaces,
            aliases=one.aliases + twin.ids,
        )

    def take_out(self, place: int) -> Observation:
        one = self.by_place[place]
        key = state.text_key(one.text, slot_of(place))
        if others := tuple(other for other in self.by_text.get(key) or () if other != place):
            self.by_text.put(key, others)
        else:
            self.by_text.remove(key)
        self.by_place.remove(place)
        for name in one.ids:
            self.by_id.remove(name)
        if one.pinned:
            self.pinned = self.pinned.discard(one.id)
        return one

    def retire(self, place: int, entity: str, until: int, successor: str | None = None) -> None:
        self._keep(Former(self.take_out(place), entity, until, successor))

    def carry(self, event: FormerFactCarried, entry: Entry) -> None:
        stated = (event.text, event.time, entry.agent, entry.position, event.ids[0])
        own = (event.tags, event.based_on, event.since)
        one = Observation(*stated, *own, replaces=event.replaces, aliases=event.ids[1:])
        self._keep(Former(one, event.name, event.until, event.successor))
        if event.successor and (found := self.identified(event.successor)):
            self.change(found[0], replaces=(*found[1].replaces, one.id))

    def _keep(self, former: Former) -> None:
        for name in former.observation.ids:
            self.formers.put(name, former)
            self.changes.append(name)

    def index(self, refs: Iterable[str], place: int) -> None:
        for ref in refs:
            self.citers.put((ref, place), place)

    def hear(self, event: Cited) -> None:
        if event.sound == (event.ref in self.unsound):
            self.unsound = (self.unsound.discard if event.sound else self.unsound.add)(event.ref)
            for place in state.citing(self.citers, event.ref):
                if one := self.by_place.get(place):
                    self.changes += one.ids

    def _places(self, key: int, slot: int) -> tuple[int, ...]:
        is_new = slot >= self._earlier_slots
        return (self.by_text.get_new(key) if is_new else self.by_text.get(key)) or ()

    def _put(self, place: int, one: Observation) -> None:
        self.by_place.put(place, one)
        self.by_id.put(one.id, place)
        for name in one.aliases:
            self.by_id.put(name, place)
        if one.based_on:
            self.index(one.based_on, place)
        if one.pinned:
            self.pinned = self.pinned.add(one.id)
        elif self.pinned:
            self.pinned = self.pinned.discard(one.id)
