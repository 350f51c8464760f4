"""Memory as a list of facts by entity, or as a diagram of the entities' relations."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.dashboard.diagrams import Stop, linked_diagram
from thoughtlog.adapters.dashboard.paging import Paging
from thoughtlog.adapters.dashboard.resting import Basis, grounds_of
from thoughtlog.adapters.dashboard.rows import FactRow
from thoughtlog.adapters.dashboard.visit import SECOND, Visit, link
from thoughtlog.adapters.exporters.structures import draw_network
from thoughtlog.adapters.search.finder import Finder
from thoughtlog.adapters.search.query import Query
from thoughtlog.kernel.figures import Edge, Node
from thoughtlog.kernel.log.references import public
from thoughtlog.kernel.wording import counted
from thoughtlog.projections.anchors.state import id_in
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.state import Entity, Fact, Memory

ENTITIES_ON_A_PAGE = 20
FACTS_ON_A_PAGE = 50
FEWEST_OF_AN_ENTITY = 3
MOST_HITS = 500
MOST_DRAWN = 40
MOST_EDGES = 120
_AGES_REDRAWN = 600 * SECOND


class Group(NamedTuple):
    entity: Entity
    rows: list[FactRow]


def render(visit: Visit) -> Markup:
    memory, wanted = memory_at(visit.snapshot, visit.project), visit.text("show")
    chosen = FactRow.of(visit, visit.text("fact").removeprefix("fact:"))
    stale, words, warnings = memory.stale_facts(), visit.text("q").strip(), list[str]()
    # A fact that is opened in a list has that list's page in its address.
    is_linked = chosen and not (words or wanted or visit.text("page"))
    name = chosen.entity if chosen and is_linked else visit.text("entity")
    entity = memory.entity(memory.named(name)) if name else None
    if entity:
        groups, paging = _of_entity(visit, memory, entity, chosen)
    elif name:
        groups, paging = [], Paging(1, FACTS_ON_A_PAGE, 0)
    elif words:
        groups, paging, warnings = _found(visit, memory, words)
    elif wanted in ("recent", "pinned", "stale"):
        kinds = {"recent": memory.recent_facts, "pinned": memory.pinned_facts}
        groups, paging = _page_of(visit, kinds[wanted]() if wanted in kinds else stale)
    else:
        groups, paging = _latest(visit, memory)
    visit.expires(visit.now + _AGES_REDRAWN)
    is_drawn = wanted == "diagram"
    starts: Iterable[str] = [group.entity.name for group in groups]
    if not (name or words):  # the newest entities may be related to none
        starts = chain(starts, (source for (source, _, _), _ in memory.outgoing.items()))
    drawn = _neighbourhood(memory, starts, spreads=not entity) if is_drawn else []
    return visit.fill(
        memory=memory,
        entity=entity,
        chosen=chosen,
        groups=[] if is_drawn else _with_chosen(groups, chosen),
        grounds_of=partial(_grounds_of, visit),
        paging=paging,
        stale=len(stale),
        warnings=warnings,
        drawn=len(drawn),
        diagram=_diagram(memory, drawn, entity) if drawn else None,
    )


def _grounds_of(visit: Visit, entity: Entity) -> list[Basis]:
    places = public([ref for ref in entity.based_on if id_in(ref)])
    code = [Basis("code", "", one.removeprefix("file:"), "", "") for one in places]
    return grounds_of(visit, entity.based_on) + code


def _latest(visit: Visit, memory: Memory) -> tuple[list[Group], Paging]:
    """The newest entities, which share a page's facts between them."""
    paging = Paging.asked(visit, ENTITIES_ON_A_PAGE, memory.entity_count)
    entities = list(islice(memory.latest_entities(paging.start), paging.size))
    most = max(FEWEST_OF_AN_ENTITY, FACTS_ON_A_PAGE // max(len(entities), 2))
    return [_group(visit, memory, one, 0, most) for one in entities], paging


def _of_entity(
    visit: Visit, memory: Memory, entity: Entity, chosen: FactRow | None
) -> tuple[list[Group], Paging]:
    place = 0
    if chosen and not visit.text("page"):
        numbered = enumerate(memory.latest_of(entity))
        place = next((index for index, one in numbered if one.id == chosen.fact.id), 0)
    paging = Paging.asked(visit, FACTS_ON_A_PAGE, entity.size, place)
    return [_group(visit, memory, entity, paging.start, paging.end)], paging


def _group(visit: Visit, memory: Memory, entity: Entity, start: int, end: int) -> Group:
    facts = islice(memory.latest_of(entity), start, end)
    return Group(entity, [FactRow(visit, entity.name, one) for one in facts])


def _found(visit: Visit, memory: Memory, words: str) -> tuple[list[Group], Paging, list[str]]:
    """What Search finds among the facts, or else the fact that has this id."""
    if (named := FactRow.of(visit, words.removeprefix("fact:"))) and named.current:
        return *_page_of(visit, [named.current]), []
    limit = min(Paging.asked(visit, FACTS_ON_A_PAGE, None).end + 1, MOST_HITS)
    finder = visit.runtime.service(Finder)
    hits, warnings = finder.search(visit.snapshot, visit.project, Query(words, limit, ("fact",)))
    facts = [
        Fact(entity, memory.observation(hit.id) if hit.id else None)
        for hit in hits
        if (entity := memory.entity(hit.ref))
    ]
    groups, paging = _page_of(visit, facts)
    if len(hits) == MOST_HITS:
        warnings.append(f"Only the best {MOST_HITS} are listed. Add a word to narrow them.")
    is_cut = len(hits) == limit < MOST_HITS
    return groups, paging._replace(total=None) if is_cut else paging, warnings


def _page_of(visit: Visit, facts: Sequence[Fact]) -> tuple[list[Group], Paging]:
    """Each entity stands where its first fact does."""
    paging, groups = Paging.asked(visit, FACTS_ON_A_PAGE, len(facts)), dict[int, Group]()
    for entity, one in facts[paging.start : paging.end]:
        rows = groups.setdefault(entity.slot, Group(entity, [])).rows
        rows += [FactRow(visit, entity.name, one)] if one else []
    return list(groups.values()), paging


def _with_chosen(groups: list[Group], chosen: FactRow | None) -> list[Group]:
    """The chosen fact stays in sight when a change takes it off the page."""
    if not (chosen and chosen.current):
        return groups
    own = next((group for group in groups if group.entity.name == chosen.entity), None)
    if own is None:
        return [*groups, Group(chosen.current.entity, [chosen])]
    if all(row.fact.id != chosen.fact.id for row in own.rows):
        own.rows.append(chosen)
    return groups


def _neighbourhood(memory: Memory, starts: Iterable[str], spreads: bool) -> list[Entity]:
    """Each of `starts` with what it leads to, nearest first, for as long as there is room.

    Unless it `spreads`, only direct neighbours are taken.
    """
    drawn: dict[str, Entity] = {}
    for start in starts:
        if len(drawn) == MOST_DRAWN:
            break
        queue = [start]
        for name in queue:
            if len(drawn) < MOST_DRAWN and name not in drawn and (entity := memory.entity(name)):
                relations = memory.relations_of([name])
                if spreads or name == start:
                    queue += [end for one in relations for end in (one.source, one.target)]
                if relations:
                    drawn[name] = entity
    return sorted(drawn.values(), key=lambda entity: entity.slot)


def _diagram(memory: Memory, entities: list[Entity], chosen: Entity | None) -> Markup:
    stops = []
    for entity in entities:
        stale = memory.is_stale(entity)
        note = f"{entity.type} · {'! stale' if stale else counted(entity.size, 'fact')}"
        node = Node(entity.name, entity.name, note, "round", entity == chosen)
        stops.append(Stop(node, link("memory", entity=entity.name), stale))
    names = {entity.name for entity in entities}
    edges = [
        Edge(one.source, one.target, one.type)
        for one in memory.relations_of(names)
        if one.source in names and one.target in names
    ]
    return linked_diagram("Entities and relations", stops, edges[:MOST_EDGES], draw_network)
