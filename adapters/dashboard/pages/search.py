"""The project's steps, facts and tasks, ranked as `recall` ranks them, and whatever an id names."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.dashboard.visit import Visit, link
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.adapters.exporters.viewer.markdown import without_markup
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.search.finder import Finder, search_language
from thoughtlog.adapters.search.hits import Scored, hit_of
from thoughtlog.adapters.search.marking import marked
from thoughtlog.adapters.search.passages import fact_passage, passage_sources
from thoughtlog.adapters.search.query import KINDS, Hit, Query
from thoughtlog.adapters.search.ranking import terms_of
from thoughtlog.adapters.search.words import Stems
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.queries.outlines import Outlines
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.tasks.fold import board_at

PAGE_SIZE = 25
MOST_HITS = 1_000
_SHORTEST_ID = 6
_MOST_MARKED = 64


class Row(NamedTuple):
    id: str
    hit: Hit
    noun: str
    heading: str
    link: str
    text: str
    session: str = ""
    """The title of a step's session, unless that is the heading."""


def render(visit: Visit) -> Markup:
    words, most = visit.text("q").strip(), min(visit.number("most") or PAGE_SIZE, MOST_HITS)
    kinds = tuple(kind for kind in KINDS if kind == visit.text("kind"))
    rows: dict[str, Row] = {}
    hits: list[Hit] = []
    warnings: list[str] = []
    if words:
        outlines = watch_of(visit).outlines(visit.snapshot)
        finder, query = visit.runtime.service(Finder), Query(words, most, kinds)
        hits, warnings = finder.search(visit.snapshot, visit.project, query)
        named = (one for one in _named(visit, outlines, words) if one.kind in (kinds or KINDS))
        first = (hit_of(one, []) for one in islice(named, PAGE_SIZE))
        for row in map(partial(_row, visit, outlines), [*first, *hits]):
            rows.setdefault(row.id, row)
    return visit.fill(
        rows=list(rows.values()),
        warnings=warnings,
        kinds=KINDS,
        more=4 * most if len(hits) == most < MOST_HITS else None,
        runs=_runs(visit),
    )


def _runs(visit: Visit) -> Callable[[str], list[tuple[bool, str]]]:
    terms = terms_of(visit.text("q"))[:_MOST_MARKED]
    return partial(marked, terms=terms, stems=visit.runtime.service(_stems))


def _stems(host: Host) -> Stems:
    return Stems(search_language(host.settings))


def _named(visit: Visit, outlines: Outlines, given: str) -> Iterator[Scored]:
    """The fact, tasks, sessions or steps whose id is `given`, or starts with it."""
    snapshot, project, start = visit.snapshot, visit.project, given.lower()
    sources, memory = passage_sources(snapshot, project), memory_at(snapshot, project)
    if fact := memory.fact(memory.current_id(name := start.removeprefix("fact:"))):
        passage = fact_passage(memory, fact)
        asked_first = sorted(passage.replaced, key=lambda old: name not in old.ids)
        yield Scored("fact", passage._replace(replaced=tuple(asked_first)), 0)
    board, is_long = board_at(snapshot, project), len(start) >= _SHORTEST_ID
    for task in filter(None, board.starting_with(start) if is_long else [board.task(given)]):
        yield Scored("task", sources["task"].passage(task.id, 0), 0)
    start, _, step = start.partition("#")
    for name in outlines.by_id if len(start) >= _SHORTEST_ID else ():
        if name.startswith(start) and (session := snapshot.state(SESSION, name)).is_live:
            node = session.node(step) if step else session.root
            yield from [Scored("step", sources["step"].passage(name, node.slot), 0)] if node else []


def _row(visit: Visit, outlines: Outlines, hit: Hit) -> Row:
    row_id = f"hit-{label_part(hit.kind, hit.id or hit.ref)}"
    text = hit.excerpt or hit.text
    if hit.kind == "fact":
        target = link("memory", fact=hit.id) if hit.id else link("memory", entity=hit.ref)
        return Row(row_id, hit, "fact" if hit.id else "entity", hit.ref, target, text)
    if hit.kind == "task":
        heading = board_at(visit.snapshot, visit.project)[hit.ref].description
        rest = hit.excerpt or hit.text.removeprefix(heading)
        return Row(row_id, hit, "task", heading, link("tasks", task=hit.ref), rest)
    session_id, step = Reference.parse(hit.ref)
    title, text = outlines.by_id[session_id or step].title, without_markup(text)
    if not session_id:
        matches = distinct(run for is_match, run in _runs(visit)(text) if is_match)
        target = link("session", hit.ref, answer=matches[:_MOST_MARKED] or "*")
        return Row(row_id, hit, "answer", title, target, text)
    own = hit.title if hit.title and hit.title != title else ""
    target = link("session", session_id, step)
    return Row(row_id, hit, "step", own or title, target, text * (text != title), own and title)
