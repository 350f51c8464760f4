"""The events that give one project's memory all that another's holds."""

from collections.abc import Iterable, Iterator

from msgspec import structs

from thoughtlog.projections.memory import events
from thoughtlog.projections.memory.facts import Entity, Former, Observation
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.projects.moving import ItemEvent


def moving(source: Memory, target: Memory, *, is_cited: bool) -> Iterator[ItemEvent]:
    """Two entities of one name become one, as `merge_entities` would join them.

    Deleted facts come along only if something may rest on them, or they replaced others.
    """
    for entity in source.entities():
        name, twin = entity.name, target.named(entity.name)
        while target.named(name) in target or (name != entity.name and name in source):
            name += " (merged)"
        yield from _entity_events(name, entity)
        if name != entity.name:
            yield ItemEvent(events.EntityMerged(name, twin))
    for relation in map(target.as_stored, source.relations()):
        if not target.has_relation(relation):
            yield ItemEvent(events.RelationCreated(*relation))
    formers = [one for fact, one in source.formers.items() if fact == one.observation.id]
    for former in sorted(formers, key=lambda one: one.until):
        one = former.observation
        is_needed = is_cited or former.successor or one.replaces
        if is_needed and not (target.former(one.id) or target.observation(one.id)):
            yield former_event(former)


def _entity_events(name: str, entity: Entity) -> Iterator[ItemEvent]:
    # An entity is as old as the observation that it is created with.
    created = events.EntityCreated(name, entity.type, (), entity.context, entity.tags)
    first = next(iter(entity.observations), None)
    if first and (first.agent, first.tags) == (entity.agent, entity.tags) and not entity.based_on:
        own = {"texts": (first.text,), "times": (first.time,), "ids": (first.id,)}
        created = structs.replace(created, **own, based_on=first.based_on)
    else:
        created = structs.replace(created, based_on=entity.based_on)
    yield ItemEvent(created, entity.agent, created.based_on)
    for one in entity.observations:
        yield from fact_events(name, one, [fact for fact in one.ids if fact not in created.ids])


def fact_events(name: str, one: Observation, ids: Iterable[str]) -> Iterator[ItemEvent]:
    """Stating a text again under another id gives the fact that id too."""
    for fact in ids:
        own = (one.tags, one.based_on, (one.time,), (fact,))
        yield ItemEvent(events.ObservationsAdded(name, (one.text,), *own), one.agent, one.based_on)
    if one.pinned or one.since is not None:
        yield ItemEvent(events.FactUpdated(one.id, one.since, one.pinned), one.agent)


def former_event(former: Former) -> ItemEvent:
    one = former.observation
    stated = (one.ids, former.entity, one.text, one.time, former.until, one.since)
    links = (one.tags, one.based_on, one.replaces, former.successor)
    return ItemEvent(events.FormerFactCarried(*stated, *links), one.agent)
