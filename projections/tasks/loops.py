"""Finds tasks that would wait on each other, through dependencies and subtasks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import TypeVar

from thoughtlog.projections.tasks.events import TaskPlanned
from thoughtlog.projections.tasks.state import Board, Task

T = TypeVar("T")
Moment = tuple[str, bool]
"""A task's id, with True for its end and False for its start."""


def find_deadlock(board: Board, changed: Mapping[str, Task | TaskPlanned]) -> list[str] | None:
    """Ids that wait on each other, such as `[a, b, a]`, once `changed` is on the board."""
    return next(deadlocks(board, changed), None)


def deadlocks(board: Board, changed: Mapping[str, Task | TaskPlanned]) -> Iterator[list[str]]:
    """Each deadlock in turn. Take one of its links out of `changed` before asking for the next.

    A task starts after its dependencies end and after its parent may start. It ends after its
    subtasks do. Keys are the ids by which the changed tasks name each other.
    """
    adopted: dict[str, list[str]] = {}
    for task_id, one in changed.items():
        adopted.setdefault(one.parent, []).append(task_id)

    def needs(moment: Moment) -> Iterator[Moment]:
        task_id, is_end = moment
        stored = board.task(task_id)
        if is_end:
            yield task_id, False
            kept = (one.id for one in board.subtasks(stored)) if stored else ()
            yield from ((one, True) for one in kept if one not in changed)
            yield from ((one, True) for one in adopted.get(task_id, ()) if changed[one].parent)
        elif task := changed.get(task_id) or stored:
            yield from ((needed, True) for needed in task.depends_on)
            yield from [(task.parent, False)] if task.parent else []

    for loop in _loops(((task_id, True) for task_id in changed), needs):
        ids = [task_id for task_id, _ in groupby(task_id for task_id, _ in loop)]
        yield ids if len(ids) > 1 else ids * 2


def _loops(starts: Iterable[T], needs: Callable[[T], Iterator[T]]) -> Iterator[list[T]]:
    finished: set[T] = set()
    for start in starts:
        path = {} if start in finished else {start: needs(start)}
        while path:
            needed = next(path[next(reversed(path))], None)
            if needed is None:
                finished.add(path.popitem()[0])
            elif needed in path:
                walked = list(path)
                yield [*walked[walked.index(needed) :], needed]
                path = {start: needs(start)}
            elif needed not in finished:
                path[needed] = needs(needed)
