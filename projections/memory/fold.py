"""Folds a project's memory. Each event costs what it touches, whatever the size of the rest."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import structs, to_builtins

from thoughtlog.kernel import Entry, Projection, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.memory import events, state
from thoughtlog.projections.memory.facts import Entity, Heading, Observation, place_of, slot_of
from thoughtlog.projections.memory.ledger import Ledger
from thoughtlog.projections.memory.sieve import with_texts
from thoughtlog.projections.memory.state import Memory, Relation
from thoughtlog.projections.projects.events import ProjectMoved
from thoughtlog.projections.provenance.events import Cited

_Stating = events.EntityCreated | events.EntityReplaced | events.ObservationsAdded


class _Draft:
    """A memory being changed. It freezes once, however many events it takes."""

    def __init__(self, base: Memory) -> None:
        self.by_slot, self.ledger = base.by_slot.buffer(), Ledger(base)
        self.by_spelling, self.by_ending = base.by_spelling.buffer(), base.by_ending.buffer()
        self.outgoing, self.incoming = base.outgoing.edit(), base.incoming.edit()
        self.sieves = base.sieves
        self.slots_used, self.serials_used = base.slots_used, base.serials_used
        self.entity_count, self.relation_count = base.entity_count, base.relation_count
        self.new_texts: dict[int, list[str]] = defaultdict(list)

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case events.RelationCreated():
                self._link((event.source, event.target, event.type), self.serials_used)
                self.serials_used += 1
            case events.EntityCreated() | events.EntityReplaced() | events.ObservationsAdded():
                self._state(event, entry)
            case events.RelationDeleted():
                self._unlink(Relation(event.source, event.target, event.type))
            case events.FactUpdated():
                self._update(event)
            case events.FactReplaced():
                self._overtake(event, entry.time if event.until is None else event.until)
            case events.FormerFactCarried():
                self.ledger.carry(event, entry)
            case events.FormerFactsDropped():
                for fact in filter(self.ledger.formers.get, event.ids):
                    self.ledger.formers.remove(fact)
            case Cited():
                self.ledger.hear(event)
            case events.ObservationsDeleted() if entity := self._entity(event.name):
                self._remove(entity, event.texts, entry.time)
            case events.EntityDeleted() if entity := self._entity(event.name):
                self._delete(entity, entry.time)
            case events.EntityRenamed() if entity := self._entity(event.name):
                self._rename(entity, event.new_name)
            case events.EntityMerged() if entity := self._entity(event.name):
                self._merge(entity, event.into)

    def freeze(self) -> Memory:
        return Memory(
            by_slot=self.by_slot.freeze(),
            by_spelling=self.by_spelling.freeze(),
            by_ending=self.by_ending.freeze(),
            outgoing=self.outgoing.freeze(),
            incoming=self.incoming.freeze(),
            sieves=with_texts(self.sieves, self.new_texts),
            slots_used=self.slots_used,
            serials_used=self.serials_used,
            entity_count=self.entity_count,
            relation_count=self.relation_count,
            **self.ledger.freeze(),
        )

    def _state(self, event: _Stating, entry: Entry) -> None:
        if not isinstance(event, events.EntityReplaced) and event.agent:
            entry = structs.replace(entry, agent=event.agent)
        given, entity = self._observations(event, entry), self._entity(event.name)
        if entity:
            size = entity.size + self._add(entity.slot, given, event)
            self.by_slot.put(entity.slot, entity := structs.replace(entity, size=size))
            if isinstance(event, events.EntityReplaced):
                self._replace(entity, event, entry.time)
        elif isinstance(event, events.EntityCreated):
            slot, self.slots_used = self.slots_used, self.slots_used + 1
            time = min([one.time for one in given]) if given else event.time or entry.time
            own = (self._add(slot, given, event), event.context, event.tags)
            based_on = () if given else event.based_on
            self._introduce(
                Heading(event.name, event.type, slot, time, entry.agent, *own, based_on)
            )

    def _observations(self, event: _Stating, entry: Entry) -> list[Observation]:
        times = iter(() if isinstance(event, events.EntityReplaced) else event.times)
        ids, given = iter(event.ids), []
        agent, position, tags, based_on = entry.agent, entry.position, event.tags, event.based_on
        for text in event.texts:
            time, fact = next(times, None), self.ledger.next_id(entry, next(ids, None))
            time = entry.time if time is None else time
            given.append(Observation(text, time, agent, position, fact, tags, based_on))
        return given

    def _add(self, slot: int, given: list[Observation], event: _Stating) -> int:
        """Tells how many of the texts were new."""
        added = 0
        for one in given:
            if twin := self.ledger.add(slot, one):
                self._restate(*twin, one, event)
            else:
                self.ledger.recent.append(one.id)
                added += 1
        if given:
            self.new_texts[slot] += event.texts + event.tags
        return added

    def _restate(self, place: int, old: Observation, one: Observation, event: _Stating) -> None:
        fields: dict[str, Any] = {"based_on": one.based_on or old.based_on}
        if one.id in event.ids:
            fields["aliases"] = (*old.aliases, one.id)
        if isinstance(event, events.ObservationsAdded) and event.reaffirms:
            fields |= {"time": one.time, "position": one.position, "since": old.start}
            self.ledger.recent.append(old.id)
        self.ledger.change(place, tags=distinct(old.tags + one.tags), **fields)

    def _replace(self, entity: Heading, event: events.EntityReplaced, time: int) -> None:
        """The event's texts have been added. Only they stay, and in its order."""
        places = {one.text: place for place, one in self.ledger.of(entity.slot)}
        kept = [self.ledger.take_out(places.pop(text)) for text in distinct(event.texts)]
        for place in places.values():
            self.ledger.retire(place, entity.name, time)
        for one in kept:
            self.ledger.add(entity.slot, one)
        entity = structs.replace(
            entity,
            type=event.type,
            size=len(kept),
            context=entity.context if event.context is None else event.context,
            tags=distinct(entity.tags + event.tags),
            based_on=() if kept else event.based_on,
        )
        self._store(entity)

    def _update(self, event: events.FactUpdated) -> None:
        if found := self.ledger.identified(event.id):
            fields = {"since": event.since, "pinned": event.pinned, "based_on": event.based_on}
            fields["replaces"] = event.replaces
            self.ledger.change(found[0], **{k: v for k, v in fields.items() if v is not None})

    def _overtake(self, event: events.FactReplaced, until: int) -> None:
        old, new = self.ledger.identified(event.id), self.ledger.identified(event.by)
        if old and new and old[0] != new[0]:
            replaces, pinned = (*new[1].replaces, old[1].id), new[1].pinned or old[1].pinned
            self.ledger.change(new[0], replaces=replaces, pinned=pinned)
            self._retire(old[0], until, new[1].id)

    def _remove(self, entity: Heading, texts: tuple[str, ...], time: int) -> None:
        for text in texts:
            if found := self.ledger.find(entity.slot, text):
                self._retire(found[0], time)

    def _retire(self, place: int, until: int, successor: str | None = None) -> None:
        entity = self.by_slot.get(slot_of(place))
        assert entity
        self.ledger.retire(place, entity.name, until, successor)
        self.by_slot.put(entity.slot, structs.replace(entity, size=entity.size - 1))

    def _delete(self, entity: Heading, time: int) -> None:
        for _, relation in state.touching(self.outgoing, self.incoming, entity.name):
            self._unlink(relation)
        for place, _ in self.ledger.of(entity.slot):
            self.ledger.retire(place, entity.name, time)
        self._forget(entity)

    def _rename(self, entity: Heading, name: str) -> None:
        if self._entity(name):
            self._merge(entity, name)
            return
        self._forget(entity)
        self._introduce(structs.replace(entity, name=name))
        self._move_relations(entity.name, name, keep_loops=True)

    def _merge(self, entity: Heading, into: str) -> None:
        target = self._entity(into)
        if target is None or target.slot == entity.slot:
            return
        size = target.size
        for place, one in self.ledger.of(entity.slot):
            self.ledger.take_out(place)
            self.new_texts[target.slot] += (one.text, *one.tags)
            if twin := self.ledger.add(target.slot, one):
                self.ledger.join(twin[0], one)
            else:
                size += 1
        contexts = dict.fromkeys(one.context for one in (target, entity) if one.context)
        target = structs.replace(
            target,
            size=size,
            context="\n".join(contexts) or None,
            tags=distinct(target.tags + entity.tags),
            based_on=distinct(target.based_on + entity.based_on),
        )
        self._forget(entity)
        self._store(target)
        self._move_relations(entity.name, into, keep_loops=False)

    def _entity(self, name: str) -> Heading | None:
        slot = self.by_spelling.get((state.spelling(name), name))
        return None if slot is None else self.by_slot.get(slot)

    def _introduce(self, entity: Heading) -> None:
        spelled = state.spelling(entity.name)
        self.by_spelling.put((spelled, entity.name), entity.slot)
        self.by_ending.put((spelled[::-1], entity.name), entity.slot)
        self.entity_count += 1
        self._store(entity)

    def _forget(self, entity: Heading) -> None:
        spelled = state.spelling(entity.name)
        self.by_spelling.remove((spelled, entity.name))
        self.by_ending.remove((spelled[::-1], entity.name))
        self.by_slot.remove(entity.slot)
        self.entity_count -= 1

    def _store(self, entity: Heading) -> None:
        self.by_slot.put(entity.slot, entity)
        self.new_texts[entity.slot] += (entity.name, entity.type)
        if entity.based_on:
            self.ledger.index(entity.based_on, place_of(entity.slot))

    def _link(self, relation: state.Triple, serial: int) -> None:
        source, target, kind = relation
        if self.outgoing.get(relation) is None:
            self.outgoing.put(relation, serial)
            self.incoming.put((target, source, kind), serial)
            self.relation_count += 1

    def _unlink(self, relation: Relation) -> None:
        source, target, kind = relation
        if self.outgoing.get(relation) is not None:
            self.outgoing.remove(relation)
            self.incoming.remove((target, source, kind))
            self.relation_count -= 1

    def _move_relations(self, old: str, new: str, *, keep_loops: bool) -> None:
        """Without `keep_loops`, a relation between the two names is dropped."""
        for serial, relation in sorted(state.touching(self.outgoing, self.incoming, old)):
            self._unlink(relation)
            if keep_loops or new not in relation[:2]:
                source, target = (new if end == old else end for end in relation[:2])
                self._link((source, target, relation.type), serial)


def evolve(memory: Memory, entries: Iterable[Entry]) -> Memory:
    draft = _Draft(memory)
    for entry in entries:
        if isinstance(entry.event, ProjectMoved):
            draft = _Draft(MEMORY.empty)
        else:
            draft.apply(entry)
    return draft.freeze()


def _canonical(memory: Memory) -> Any:
    """Ids follow from the records. What the first release could hold keeps the form it had."""
    relations = [list(relation) for relation in memory.relations()]
    parts = [list(map(_canonical_entity, memory.entities())), relations, sorted(memory.unsound)]
    marked = [one for _, one in memory.by_place.items() if one.since is not None or one.pinned]
    replaced = [former for _, former in memory.formers.items() if former.successor]
    return to_builtins([*parts, marked, replaced] if marked or replaced else parts)


def _canonical_entity(entity: Entity) -> list[Any]:
    observations = [
        (one.text, one.time, one.agent, one.position, one.tags, one.based_on)
        for one in entity.observations
    ]
    written = (entity.name, entity.type, entity.slot, entity.time, entity.agent)
    return [*written, observations, entity.context, entity.tags, entity.based_on]


MEMORY: Projection[Memory] = Projection("memory", events.MemoryEvent, Memory(), evolve, _canonical)


def memory_at(snapshot: Snapshot, project: str) -> Memory:
    return snapshot.state(MEMORY, label_part(project))
