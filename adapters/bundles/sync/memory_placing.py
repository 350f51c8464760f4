"""Makes a project's memory what the versions give: a fact that differs is written again."""

from collections import defaultdict
from collections.abc import Iterator

from thoughtlog.adapters.bundles.sync import facts
from thoughtlog.adapters.bundles.sync.facts import Fields
from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.adapters.bundles.sync.placing import Placing
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.memory import events, moving
from thoughtlog.projections.memory.facts import Former, Observation
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.memory.links import LINKS
from thoughtlog.projections.memory.state import Memory, Relation
from thoughtlog.projections.projects.moving import ItemEvent
from thoughtlog.projections.sync.events import ENTITY, FACT, RELATION

Ids = tuple[str, ...]


def place_memory(placing: Placing, stored: KnownVersions) -> None:
    if not any(map(placing.items, (FACT, ENTITY, RELATION))):
        return
    known, memory = placing.known, placing.state(MEMORY)
    names = [name for _, name in placing.items(ENTITY)]
    redone = [name for name in names if name in memory and _entity_differs(known, memory, name)]
    starts = [*(fact for _, fact in placing.items(FACT)), *facts.ids_of(memory, redone)]
    shared = _with_neighbours(known, stored, memory, starts)
    wanted = _observations(shared)
    wrong = {
        ids: fields
        for ids, fields in wanted.items()
        if fields["name"] in redone or _differs(known, memory, ids, fields, shared)
    }
    relations = {Relation(*item[1:]) for item in placing.items(RELATION)}
    relations.update(memory.relations_of(redone))
    emptied = [one.entity.name for ids in wrong for one in map(memory.fact, ids) if one]

    placing.write(MEMORY, _removals(memory, wrong, redone))
    placing.write(MEMORY, _additions(known, placing.state(MEMORY), wrong, shared, names))
    placing.write(MEMORY, _replacement_links(placing.state(MEMORY), wanted, shared))
    memory = placing.state(MEMORY)
    gone = [name for name in dict.fromkeys([*names, *emptied]) if _is_gone(known, memory, name)]
    relations.update(memory.relations_of(gone))
    placing.write(MEMORY, (ItemEvent(events.EntityDeleted(name)) for name in gone))
    placing.write(MEMORY, _relation_changes(known, placing.state(MEMORY), relations))

    placing.changed += [LINKS.ref(placing.key, fact) for ids in wrong for fact in ids]
    for fact, fields in shared.items():
        placing.anchor(Owner(MEMORY.name, fact), fields["found"])


def _entity_differs(known: KnownVersions, memory: Memory, name: str) -> bool:
    shared = facts.shared_entity(known, name)
    return facts.held_entity(known, memory, name) != shared | {"present": True}


def _is_gone(known: KnownVersions, memory: Memory, name: str) -> bool:
    """An entity that one store deleted stays as long as it has a fact from another."""
    entity = memory.entity(name)
    return bool(entity and not entity.size and not facts.shared_entity(known, name)["present"])


def _with_neighbours(
    known: KnownVersions, stored: KnownVersions, memory: Memory, starts: list[str]
) -> dict[str, Fields]:
    """These facts, and all whose observation or whose place among versions they may change."""
    shared: dict[str, Fields] = {}
    pending = list(starts)
    while pending:
        if (fact := pending.pop()) in shared or not (fields := facts.shared_fact(known, fact)):
            continue
        shared[fact] = fields
        twin = None if fields["end"] else memory.stated(fields["name"], fields["text"])
        pending += [*facts.held_fact(known, memory, fact)[0], *(twin.ids if twin else ())]
        links = (facts.successor(each.merged((FACT, fact)).fields) for each in (known, stored))
        pending += filter(None, links)
    return dict(sorted(shared.items()))


def _observations(shared: dict[str, Fields]) -> dict[Ids, Fields]:
    """Oldest first. Equal texts of one entity are one observation, with all of their ids."""
    groups: dict[object, list[str]] = defaultdict(list)
    for fact, fields in shared.items():
        groups[fact if fields["end"] else (fields["name"], fields["text"])].append(fact)
    found = {tuple(ids): facts.joined([shared[one] for one in ids]) for ids in groups.values()}
    return dict(sorted(found.items(), key=lambda item: item[1]["stated"]))


def _replaces(ids: Ids, shared: dict[str, Fields]) -> Ids:
    return tuple(sorted(old for fact in ids for old in shared[fact]["replaces"]))


def _differs(
    known: KnownVersions, memory: Memory, ids: Ids, fields: Fields, shared: dict[str, Fields]
) -> bool:
    held = facts.held_fact(known, memory, ids[0])
    return held != (ids, fields) or facts.held_replaces(memory, ids[0]) != _replaces(ids, shared)


def _removals(memory: Memory, wrong: dict[Ids, Fields], redone: list[str]) -> Iterator[ItemEvent]:
    held = [fact for ids in wrong for fact in ids if memory.fact(fact) or memory.former(fact)]
    for one in filter(None, map(memory.fact, held)):
        yield ItemEvent(events.ObservationsDeleted(one.entity.name, (one.text,)))
    yield from (ItemEvent(events.EntityDeleted(name)) for name in redone)
    if held:
        yield ItemEvent(events.FormerFactsDropped(tuple(held)))


def _additions(
    known: KnownVersions,
    memory: Memory,
    wrong: dict[Ids, Fields],
    shared: dict[str, Fields],
    names: list[str],
) -> Iterator[ItemEvent]:
    needed = [one["name"] for one in wrong.values() if not one["end"]]
    needed += [name for name in names if facts.shared_entity(known, name)["present"]]
    for name in (name for name in dict.fromkeys(needed) if name not in memory):
        own, versions = facts.shared_entity(known, name), known.versions((ENTITY, name)).values()
        first = min(versions, key=lambda one: (one.time, one.id), default=None)
        described = (own["type"], (), own["context"] or None, own["tags"], own["based_on"])
        created = events.EntityCreated(name, *described, time=first.time if first else None)
        yield ItemEvent(created, first.agent if first else None, own["based_on"])
    for ids, fields in wrong.items():
        one = Observation(
            text=fields["text"],
            time=fields["stated"],
            agent=fields["author"],
            position=0,
            id=ids[0],
            aliases=ids[1:],
            replaces=_replaces(ids, shared),
            **{name: fields[name] for name in ("tags", "based_on", "since", "pinned")},
        )
        if end := fields["end"]:
            former = Former(one, fields["name"], end.until, end.successor)
            yield moving.former_event(former)._replace(cites=one.based_on)
        else:
            yield from moving.fact_events(fields["name"], one, ids)


def _replacement_links(
    memory: Memory, wanted: dict[Ids, Fields], shared: dict[str, Fields]
) -> Iterator[ItemEvent]:
    for ids in wanted:
        one, replaces = memory.observation(ids[0]), _replaces(ids, shared)
        if one and tuple(sorted(one.replaces)) != replaces:
            yield ItemEvent(events.FactUpdated(ids[0], replaces=replaces))


def _relation_changes(
    known: KnownVersions, memory: Memory, relations: set[Relation]
) -> Iterator[ItemEvent]:
    for relation in sorted(relations):
        present = known.merged((RELATION, *relation)).fields.get("present", False)
        if present != memory.has_relation(relation):
            yield ItemEvent(
                (events.RelationCreated if present else events.RelationDeleted)(*relation)
            )
