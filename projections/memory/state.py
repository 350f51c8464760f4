"""The state of a project's memory, and the queries on it."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple
from unicodedata import normalize
from zlib import crc32

from msgspec import Struct
from msgspec.structs import astuple
from pyrsistent import PSet, PVector, pset, pvector

from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.memory.facts import Entity as Entity
from thoughtlog.projections.memory.facts import Fact as Fact
from thoughtlog.projections.memory.facts import Former, Heading, place_of, slot_of
from thoughtlog.projections.memory.facts import Observation as Observation
from thoughtlog.projections.memory.sieve import Sieve
from thoughtlog.projections.memory.table import Table

_SPELLING_LENGTH = 500
_MOST_HOLDERS = 8

Triple = tuple[str, str, str]


class Relation(NamedTuple):
    source: str
    target: str
    type: str


def spelling(name: str) -> str:
    """What names that differ only in case, spacing or the encoding of accents have in common."""
    return "".join(normalize("NFC", name[:_SPELLING_LENGTH]).casefold().split())


class Memory(Struct, frozen=True):
    by_slot: Table[int, Heading] = Table.of(int, Heading)
    by_spelling: Table[tuple[str, str], int] = Table.of(tuple[str, str], int)
    """The slot of each (spelling, name). Names that start alike are neighbours."""
    by_ending: Table[tuple[str, str], int] = Table.of(tuple[str, str], int)
    """The same with the spelling reversed, so that names that end alike are."""
    outgoing: Table[Triple, int] = Table.of(Triple, int)
    """The serial number of each (source, target, type)."""
    incoming: Table[Triple, int] = Table.of(Triple, int)
    """The same by (target, source, type)."""
    by_place: Table[int, Observation] = Table.of(int, Observation)
    """The current observations."""
    by_id: Table[str, int] = Table.of(str, int)
    """Their places."""
    by_text: Table[int, tuple[int, ...]] = Table.of(int, tuple[int, ...])
    """Their places by `text_key`."""
    formers: Table[str, Former] = Table.of(str, Former)
    citers: Table[tuple[str, int], int] = Table.of(tuple[str, int], int)
    """The place of each (reference, place) at which something rests on that ground, or once did."""
    sieves: PVector[Sieve] = pvector()
    unsound: PSet[str] = pset()
    """The cited grounds that were last reported as not sound."""
    pinned: PSet[str] = pset()
    recent: tuple[str, ...] = ()
    """The ids of the facts that were stated last, latest last."""
    changes: PVector[str] = pvector()
    """The id of each fact that changed or whose grounds did, since this process began to fold."""
    places_used: int = 0
    numbered_at: int = 0
    mentions: int = 0
    """How many texts the record at `numbered_at` has given so far."""
    slots_used: int = 0
    serials_used: int = 0
    entity_count: int = 0
    relation_count: int = 0

    def entity(self, name: str) -> Entity | None:
        slot = self.slot(name)
        return None if slot is None else self.entity_at(slot)

    def entity_at(self, slot: int) -> Entity | None:
        heading = self.by_slot.get(slot)
        return self._whole(heading) if heading else None

    def named(self, name: str) -> str:
        """The name as it is stored, if one differs from it only in the encoding of accents."""
        if name.isascii() or name in self:
            return name
        joined = normalize("NFC", name)
        return next(
            (one for one in self.spelled_like(name) if normalize("NFC", one) == joined), name
        )

    def spelled_like(self, name: str) -> Iterator[str]:
        """The names of entities with the same `spelling`."""
        spelled = spelling(name)
        alike = takewhile(lambda row: row[0][0] == spelled, self.by_spelling.items((spelled, "")))
        return (one for (_, one), _ in alike)

    def slot(self, name: str) -> int | None:
        return self.by_spelling.get((spelling(name), name))

    def __contains__(self, name: str) -> bool:
        return self.slot(name) is not None

    def entities(self) -> Iterator[Entity]:
        """Oldest first."""
        return (self._whole(heading) for _, heading in self.by_slot.items())

    def latest_entities(self, skipped: int = 0) -> Iterator[Entity]:
        """Newest first."""
        return map(self._whole, islice(self.by_slot.backwards(0, self.slots_used), skipped, None))

    def latest_of(self, entity: Entity) -> Iterator[Observation]:
        """Its observations, the one that was added last first."""
        return self.by_place.backwards(place_of(entity.slot), place_of(entity.slot + 1))

    def observation(self, fact: str) -> Observation | None:
        """The current observation with this id."""
        place = self.by_id.get(fact)
        return None if place is None else self.by_place[place]

    def fact(self, fact: str) -> Fact | None:
        """The same, with its entity."""
        place = self.by_id.get(fact)
        return None if place is None else self._fact_at(place)

    def stated(self, name: str, text: str) -> Observation | None:
        slot = self.slot(name)
        places = None if slot is None else self.by_text.get(text_key(text, slot))
        found = with_text(self.by_place, places or (), text)
        return found[1] if found else None

    def sole_holder(self, text: str) -> str | None:
        """The name of the entity that has this observation, if exactly one has."""
        start = text_key(text, 0)
        rows = takewhile(lambda row: slot_of(row[0]) == slot_of(start), self.by_text.items(start))
        places = (place for _, some in islice(rows, _MOST_HOLDERS) for place in some)
        holders = [place for place in places if self.by_place[place].text == text]
        return self.by_slot[slot_of(holders[0])].name if len(holders) == 1 else None

    def former(self, fact: str) -> Former | None:
        return self.formers.get(fact)

    def current_id(self, fact: str) -> str:
        """The id of its last successor, or its own. That fact may since have been deleted."""
        while (former := self.former(fact)) and former.successor:
            fact = former.successor
        return one.id if (one := self.observation(fact)) else fact

    def predecessors(self, one: Observation) -> list[Former]:
        """All that it replaced, and that those replaced, nearest first."""
        found = [self.formers[fact] for fact in one.replaces]
        for former in found:
            found += [self.formers[fact] for fact in former.observation.replaces]
        return found

    def ends(self, one: Observation) -> dict[str, int]:
        """By id, when each predecessor ceased to hold.

        A replacement that reaches back past the start of a fact also ends what that one replaced.
        """
        earlier = self.predecessors(one)
        found = {former.observation.id: former.until for former in earlier}
        for former in earlier:
            for fact in (self.formers[name].observation.id for name in former.observation.replaces):
                found[fact] = min(found[fact], found[former.observation.id])
        return found

    def true_on(self, one: Observation, moment: int) -> list[Observation]:
        """Its predecessors that held at `moment` or, if none did, itself if it did."""
        ended = ((self.formers[fact].observation, end) for fact, end in self.ends(one).items())
        earlier = [old for old, end in ended if old.start <= moment < end]
        return earlier or [one] * (one.start <= moment)

    def pinned_facts(self) -> list[Fact]:
        """Oldest entity first."""
        return self._facts_at(sorted(self.by_id[fact] for fact in self.pinned))

    def recent_facts(self, most: int | None = None) -> list[Fact]:
        """The current ones among those that were stated last, latest first."""
        places = dict.fromkeys(map(self.by_id.get, reversed(self.recent)))
        return self._facts_at(islice((place for place in places if place is not None), most))

    def changed_since(self, before: "Memory") -> tuple[str, ...]:
        """The ids of the facts that have changed since an earlier state of the same fold."""
        return distinct(self.changes[at] for at in range(len(before.changes), len(self.changes)))

    def holds(self, fact: str) -> bool:
        """Whether the fact with this id is current and not stale."""
        one = self.observation(fact)
        return one is not None and not self.is_stale(one)

    def as_stored(self, relation: Relation) -> Relation:
        return Relation(self.named(relation.source), self.named(relation.target), relation.type)

    def has_relation(self, relation: Relation) -> bool:
        return self.outgoing.get(relation) is not None

    def are_related(self, name: str, other: str) -> bool:
        """By any type, in either direction."""
        following = (one.first_from((name, other, "")) for one in (self.outgoing, self.incoming))
        return any(row and row[0][:2] == (name, other) for row in following)

    def relations(self) -> list[Relation]:
        """Oldest first."""
        return _in_order((serial, Relation(*triple)) for triple, serial in self.outgoing.items())

    def relations_of(self, names: Iterable[str]) -> list[Relation]:
        """Those with at least one end among `names`, oldest first."""
        return _in_order(
            {found for name in names for found in touching(self.outgoing, self.incoming, name)}
        )

    def is_stale(self, subject: Entity | Observation | Fact) -> bool:
        """An entity is stale if any of its observations is."""
        if not self.unsound:
            return False
        refs = subject.supports if isinstance(subject, Entity) else subject.based_on
        return any(ref in self.unsound for ref in refs)

    def resting_on(self, refs: Iterable[str]) -> list[Fact]:
        """The facts that rest directly on any of these full references, oldest entity first."""
        wanted = set(refs)
        places = {place for ref in wanted for place in citing(self.citers, ref)}
        facts = self._facts_at(sorted(places))
        return [fact for fact in facts if not wanted.isdisjoint(fact.based_on)]

    def stale_facts(self) -> list[Fact]:
        return self.resting_on(self.unsound)

    def _whole(self, heading: Heading) -> Entity:
        return Entity(*astuple(heading), table=self.by_place)

    def _facts_at(self, places: Iterable[int]) -> list[Fact]:
        return [fact for fact in map(self._fact_at, places) if fact]

    def _fact_at(self, place: int) -> Fact | None:
        entity, one = self.entity_at(slot_of(place)), self.by_place.get(place)
        return Fact(entity, one) if entity and (one or place == place_of(entity.slot)) else None


def text_key(text: str, slot: int) -> int:
    """Equal texts of all entities are neighbours. Unequal ones may share a key."""
    return place_of(crc32(text.encode()), slot)


def with_text(
    by_place: Table[int, Observation], places: Iterable[int], text: str
) -> tuple[int, Observation] | None:
    """The observation at one of `places` that has this text, after its place."""
    for place in places:
        if (one := by_place[place]).text == text:
            return place, one
    return None


def citing(citers: Table[tuple[str, int], int], ref: str) -> list[int]:
    """The places at which something rests on `ref`, or once did."""
    return citers.between((ref, 0), (ref + "\0", 0))[1]


def touching(
    outgoing: Table[Triple, int], incoming: Table[Triple, int], name: str
) -> list[tuple[int, Relation]]:
    """The relations at either end of which `name` stands, each after its serial number."""

    def under(table: Table[Triple, int]) -> Iterator[tuple[Triple, int]]:
        return takewhile(lambda row: row[0][0] == name, table.items((name, "", "")))

    found = {serial: Relation(*triple) for triple, serial in under(outgoing)}
    found |= {serial: Relation(source, name, kind) for (_, source, kind), serial in under(incoming)}
    return list(found.items())


def _in_order(numbered: Iterable[tuple[int, Relation]]) -> list[Relation]:
    return [relation for _, relation in sorted(numbered)]
