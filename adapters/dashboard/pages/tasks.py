"""The tasks as a list by state, or as a diagram of their dependencies."""

from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.dashboard.diagrams import Stop, linked_diagram
from thoughtlog.adapters.dashboard.paging import Paging
from thoughtlog.adapters.dashboard.rows import TaskRow
from thoughtlog.adapters.dashboard.visit import Visit, link
from thoughtlog.adapters.exporters.structures import draw_structure
from thoughtlog.kernel.figures import Edge, Node
from thoughtlog.kernel.letters import basic_letters
from thoughtlog.projections.tasks.fold import board_at, time_of
from thoughtlog.projections.tasks.state import Board, Task

LANES = {
    "blocked": "Blocked",
    "in-progress": "In progress",
    "ready": "Ready",
    "waiting": "Waiting",
    "done": "Done",
    "cancelled": "Cancelled",
}
PAGE_SIZE = 50
MOST_OPEN, MOST_CLOSED = 15, 5
"""Of each lane, when all are shown together."""
MOST_DRAWN = 80


class Lane(NamedTuple):
    name: str
    title: str
    rows: list[TaskRow]
    total: int


def render(visit: Visit) -> Markup:
    board, now = board_at(visit.snapshot, visit.project), time_of(visit.snapshot, visit.now)
    if lapse := board.next_lapse(now):
        visit.expires(lapse)
    chosen, wanted = _chosen(board, visit.text("task")), visit.text("show")
    ready = {task.slot for task in board.ready(now)}
    found = _matching(board, visit.text("q"), chosen)
    lanes: dict[str, list[Task]] = {name: [] for name in LANES}
    for task in found:
        lanes[_lane(task, ready)].append(task)
    shown = {task.slot for task in found}
    lanes["stale"] = [task for task in board.stale() if not task.closed and task.slot in shown]
    titles = LANES | {"stale": "Stale"}
    paging, diagram, drawn = None, None, []
    if wanted == "diagram":
        drawn = _drawn(board, found, chosen)
        diagram = _diagram(board, drawn, chosen, ready, now) if drawn else None
        listed = []
    elif wanted in titles:
        tasks = _in_order(wanted, lanes[wanted])
        place = next((index for index, task in enumerate(tasks) if task is chosen), None)
        paging = Paging.asked(visit, PAGE_SIZE, len(tasks), place or 0)
        rows = _rows(visit, tasks[paging.start : paging.end], chosen)
        listed = [Lane(wanted, titles[wanted], rows, len(tasks))] if rows else []
    else:
        listed = [
            _start_of(visit, name, lanes[name], chosen, ready) for name in LANES if lanes[name]
        ]
    return visit.fill(
        board=board,
        chosen=chosen,
        counts=[(name, title, len(lanes[name])) for name, title in titles.items()],
        total=len(found),
        lanes=listed,
        holders=board.holder_names() if lanes["in-progress"] else {},
        paging=paging,
        diagram=diagram,
        is_partial=len(drawn) == MOST_DRAWN,
    )


def _chosen(board: Board, given: str) -> Task | None:
    """By its id, or by the start of it that pages and commands show."""
    if (task := board.task(given)) or not given:
        return task
    alike = board.starting_with(given.lower())
    return alike[0] if len(alike) == 1 else None


def _matching(board: Board, query: str, chosen: Task | None) -> list[Task]:
    """Those that have all the words, in any case and with or without accents."""
    if not (words := basic_letters(query).casefold().split()):
        return list(board.tasks)

    def has_words(task: Task) -> bool:
        people = (one.agent for one in (task.holder, task.closing) if one)
        own = (task.id, task.description, task.assignee, task.result, *task.tags, *people)
        text = basic_letters(" ".join([*own, *(note.text for note in task.notes)])).casefold()
        return all(word in text for word in words)

    return [task for task in board.tasks if task is chosen or has_words(task)]


def _lane(task: Task, ready: set[int]) -> str:
    """A task whose lease has lapsed is ready, as it is for `next_task`."""
    if task.slot in ready:
        return "ready"
    return task.status if task.status in LANES else "waiting"


def _in_order(lane: str, tasks: list[Task]) -> list[Task]:
    """Open ones in the order in which they are claimed, and closed ones latest first."""
    if lane in ("done", "cancelled"):
        return sorted(
            tasks, key=lambda task: -(task.closing.time if task.closing else task.updated)
        )
    return sorted(tasks, key=lambda task: task.turn)


def _start_of(
    visit: Visit, lane: str, tasks: list[Task], chosen: Task | None, ready: set[int]
) -> Lane:
    first = _in_order(lane, tasks)[: MOST_CLOSED if tasks[0].closed else MOST_OPEN]
    own = chosen if chosen and _lane(chosen, ready) == lane else None
    return Lane(lane, LANES[lane], _rows(visit, first, own), len(tasks))


def _rows(visit: Visit, tasks: list[Task], chosen: Task | None) -> list[TaskRow]:
    """The chosen task stays in sight when a change takes it off the page."""
    is_off = chosen is not None and all(task is not chosen for task in tasks)
    return [TaskRow(visit, task) for task in [*tasks, *[chosen] * is_off] if task]


def _drawn(board: Board, tasks: list[Task], chosen: Task | None) -> list[Task]:
    """Tasks that have links. If they are too many: those near the chosen one, then open ones."""
    drawn: dict[str, Task] = {}
    linked = (
        task for task in tasks if task.depends_on or task.parent or task.id in board.followers
    )
    for start in [*filter(None, [chosen]), *sorted(linked, key=lambda t: (t.closed, t.turn))]:
        queue = [start]
        for task in queue:
            if len(drawn) == MOST_DRAWN:
                break
            near = [*filter(None, map(board.task, (*task.depends_on, task.parent)))]
            near += [*board.following(task), *board.subtasks(task)]
            if near and task.id not in drawn:
                drawn[task.id] = task
                queue += near
    return sorted(drawn.values(), key=lambda task: task.slot)


def _diagram(
    board: Board, tasks: list[Task], chosen: Task | None, ready: set[int], now: int
) -> Markup:
    stops = []
    for task in tasks:
        stale = board.is_stale(task)
        state = "✓ done" if task.done else LANES[_lane(task, ready)].lower()
        holder = "! lease lapsed" if task.has_lapsed(now) else task.holder and task.holder.agent
        note = " · ".join(mark for mark in (state, holder, stale and "! stale") if mark)
        node = Node(
            task.id, task.description, note, "round" if task.closed else "box", task is chosen
        )
        stops.append(Stop(node, link("tasks", task=task.id), stale))
    edges = [Edge(needed, task.id) for task in tasks for needed in task.depends_on]
    edges += [Edge(task.id, task.parent, dashed=True) for task in tasks if task.parent]
    return linked_diagram("Dependencies", stops, edges, draw_structure)
