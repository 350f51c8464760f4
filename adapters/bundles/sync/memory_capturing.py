"""Turns the changes to facts, entities and relations into versions."""

from collections import defaultdict

from thoughtlog.adapters.bundles.sync.capturing import Capture, differences, found_in
from thoughtlog.adapters.bundles.sync.facts import (
    FACT_DEFAULTS,
    held_entity,
    held_fact,
    held_replaces,
    ids_of,
    joined,
    shared_entity,
    shared_fact,
)
from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.kernel import Entry
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.memory import events
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.memory.state import Memory, Relation
from thoughtlog.projections.sync.events import (
    ENTITY,
    FACT,
    RELATION,
    EntityChanged,
    FactChanged,
    RelationChanged,
)

_DELETING = (events.ObservationsDeleted, events.EntityDeleted, events.EntityReplaced)


def capture_memory(capture: Capture) -> None:
    entries = capture.entries(MEMORY)
    facts = {owner.item: entry for owner, entry in capture.found_for(MEMORY.name)}
    if not (entries or facts or capture.cited_facts):
        return
    changes = _Changes(
        capture.stored, memory := capture.snapshot.state(MEMORY, capture.key), entries
    )
    for name, entry in changes.names.items():
        fields = held_entity(capture.stored, memory, name)
        fields = differences(fields, shared_entity(capture.stored, name))
        capture.add_change(EntityChanged, (ENTITY, name), entry, fields, name=name)
    for relation, entry in changes.relations.items():
        shared = {"present": False} | capture.stored.merged((RELATION, *relation)).fields
        fields = differences({"present": memory.has_relation(relation)}, shared)
        capture.add_change(
            RelationChanged, (RELATION, *relation), entry, fields, **relation._asdict()
        )
    for fact, entry in (facts | changes.facts).items():
        _capture_fact(capture, memory, fact, entry)
    for fact in capture.cited_facts:  # it grows on the way
        is_shared = (FACT, fact) in capture.own.added or capture.stored.versions((FACT, fact))
        if not is_shared and (former := memory.former(fact)):
            entry = Entry(0, former.until, "", former.observation.agent, None)
            _capture_fact(capture, memory, fact, entry, is_cited=True)


def _capture_fact(
    capture: Capture, memory: Memory, fact: str, entry: Entry, *, is_cited: bool = False
) -> None:
    ids, here = held_fact(capture.stored, memory, fact)
    shared = {one: shared_fact(capture.stored, one) for one in sorted(ids)}
    replaces, end = held_replaces(memory, fact), here.get("end")
    # A fact that was deleted before anyone saw it is not shared.
    if not ids or (end and not (end.successor or replaces or is_cited or any(shared.values()))):
        return
    places = {(one.get("name"), one.get("text"), one.get("end")) for one in shared.values()}
    together = joined(list(shared.values())) if len(places) == 1 and all(shared.values()) else None
    for one, own in shared.items():
        mine = [
            old for old in replaces if (former := memory.former(old)) and former.successor == one
        ]
        found = found_in(capture.anchors, Owner(MEMORY.name, one))
        fields = here | {"replaces": tuple(mine), "found": found}
        baseline = FACT_DEFAULTS | own | (together if together and not end else {})
        capture.add_change(FactChanged, (FACT, one), entry, differences(fields, baseline), ref=one)


class _Changes:
    """What `entries` may have changed, each with the last entry that did."""

    def __init__(self, stored: KnownVersions, after: Memory, entries: list[Entry]) -> None:
        self.names: dict[str, Entry] = {}
        self.relations: dict[Relation, Entry] = {}
        self.facts: dict[str, Entry] = {}
        stated: dict[str, dict[str, Entry]] = defaultdict(dict)
        deletions: dict[int, Entry] = {}
        for entry in entries:
            if isinstance(event := entry.event, _DELETING):
                deletions[entry.time] = entry
            match event:
                case events.ObservationsAdded():
                    stated[event.name] |= dict.fromkeys(event.texts, entry)
                case events.RelationCreated() | events.RelationDeleted():
                    self.relations[Relation(event.source, event.target, event.type)] = entry
                case events.FactReplaced() | events.FactUpdated():
                    self.facts[event.id] = entry
                case events.FormerFactCarried():
                    self.facts |= dict.fromkeys(event.ids, entry)
                case events.ObservationsDeleted():
                    # If another store deleted the entity, only its facts kept it there.
                    if (entity := after.entity(event.name)) and not entity.size:
                        self.names.setdefault(event.name, entry)
                case _:
                    self.names |= dict.fromkeys(events.touched(event), entry)
        # A deletion names texts, and not ids. Those facts ended at its time.
        for fact, former in after.formers.items() if deletions else ():
            if former.until in deletions:
                self.facts.setdefault(fact, deletions[former.until])
        shared = [Relation(*item[1:]) for item in stored.relations()] if self.names else []
        for relation in (*shared, *after.relations_of(self.names)):
            if change := self.names.get(relation.source) or self.names.get(relation.target):
                self.relations.setdefault(relation, change)
        for name, entry in self.names.items():
            self.facts |= dict.fromkeys(ids_of(after, [name]), entry)
        for name, texts in stated.items():
            found = ((after.stated(name, text), entry) for text, entry in texts.items())
            self.facts |= {one.id: entry for one, entry in found if one}
