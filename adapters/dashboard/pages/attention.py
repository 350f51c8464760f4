"""The front page: what needs a person, and what has been happening."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.dashboard.activity import recent_activity
from thoughtlog.adapters.dashboard.causes import cards
from thoughtlog.adapters.dashboard.conflicts import conflicts_in
from thoughtlog.adapters.dashboard.paging import Paging
from thoughtlog.adapters.dashboard.rows import FactRow, TaskRow
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.adapters.search.overtaking import newer, overtaken
from thoughtlog.projections.memory.facts import Fact, place_of, slot_of
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.queries.causes import causes_in
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.state import Board, Task

MOST_OF_EACH = 5
PAGE_SIZE = 15
MOST_ROWS = 6


class Stuck(NamedTuple):
    row: TaskRow
    why: str
    """`blocked`, `lapsed`, or `stranded` if it waits on a task that was cancelled."""
    cancelled: Task | None = None


def render(visit: Visit) -> Markup:
    snapshot, project = visit.snapshot, visit.project
    outlines = watch_of(visit).outlines(snapshot)
    memory, board = memory_at(snapshot, project), board_at(snapshot, project)
    causes, other_sessions = causes_in(snapshot, project, outlines, everything=False)
    conflicts = conflicts_in(visit, outlines)
    # Two replacements of one fact look alike, but have a card already.
    rivals = [{side.ref for side in one.sides} for one in conflicts if one.kind == "fact"]
    lists: dict[str, Sequence[Any]] = {
        "causes": causes,
        "overtaken": list(_overtaken(visit, memory, rivals)),
        "conflicts": conflicts,
        "stuck": _stuck(visit, board),
    }
    show = visit.text("show") if lists.get(visit.text("show")) else ""
    paging = Paging.asked(visit, PAGE_SIZE, len(lists[show])) if show else None
    part = slice(paging.start, paging.end) if paging else slice(MOST_OF_EACH)
    shown = {name: items[part] if show in ("", name) else [] for name, items in lists.items()}
    shown["causes"] = list(cards(visit, outlines, shown["causes"], MOST_ROWS))
    return visit.fill(
        **shown,
        counts={name: len(items) for name, items in lists.items()},
        show=show,
        paging=paging,
        other_sessions=other_sessions,
        activity=recent_activity(visit, outlines),
        sessions=sum(one.deleted_at is None for one in outlines.by_id.values()),
        entities=memory.entity_count,
        has_tasks=bool(board.tasks),
        open_tasks=sum(task.status not in ("done", "cancelled") for task in board.tasks),
        project_title=names_at(snapshot).title(project),
    )


def _overtaken(visit: Visit, memory: Memory, rivals: list[set[str]]) -> Iterator[FactRow]:
    """Each fact that `recall` would mark for one of the latest facts."""
    watch, seen = watch_of(visit), set()
    for new in memory.recent_facts():
        assert new.observation
        stated = new.observation.position
        for name in watch.once(("overtakes", new.id, stated), partial(_marked, memory, new)):
            old = None if any({name, new.id} <= ids for ids in rivals) else memory.fact(name)
            if old and old.observation and old.observation.position < stated and name not in seen:
                seen.add(name)
                if not memory.is_stale(old):  # it has a card of its own
                    row = FactRow(visit, old.entity.name, old.observation)
                    row.newer = new
                    yield row


def _marked(memory: Memory, new: Fact) -> list[str]:
    """A fact that was only stated again is no news: someone has said that both hold."""

    def serial(fact: Fact) -> int:
        place = memory.by_id[fact.id or ""]
        return place - place_of(slot_of(place))

    olds = (old for old in overtaken(memory, new) if serial(old) < serial(new))
    return [old.id or "" for old in olds if (one := newer(memory, old, [new])) and one.id == new.id]


def _stuck(visit: Visit, board: Board) -> list[Stuck]:
    """The most urgent first."""
    if lapse := board.next_lapse(visit.now):
        visit.expires(lapse)
    found: dict[str, Stuck] = {}
    for task in board.tasks:
        if task.status == "blocked":
            found[task.id] = Stuck(TaskRow(visit, task), "blocked")
        elif task.lease and task.has_lapsed(visit.now):
            found[task.id] = Stuck(TaskRow(visit, task), "lapsed")
        elif task.status == "cancelled":
            for waiting in (one for one in board.following(task) if one.status == "todo"):
                found[waiting.id] = Stuck(TaskRow(visit, waiting), "stranded", task)
    return sorted(found.values(), key=lambda one: one.row.task.turn)
