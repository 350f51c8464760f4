"""The decisions that change a project's tasks."""

import re
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import structs

from thoughtlog.kernel import Call, Event, Refusal
from thoughtlog.kernel.log.clock import iso, parse_time
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import public
from thoughtlog.kernel.wording import distinct, listed, one_line, quoted
from thoughtlog.projections.provenance.changes import changes_under
from thoughtlog.projections.provenance.grounds import cite
from thoughtlog.projections.tasks.events import (
    TaskClaimed,
    TaskNoted,
    TaskPlanned,
    TaskUpdated,
    widening,
)
from thoughtlog.projections.tasks.fold import TASKS
from thoughtlog.projections.tasks.holders import as_holder, has_lost, name_at, warn_if_held
from thoughtlog.projections.tasks.loops import find_deadlock
from thoughtlog.projections.tasks.state import SHORT_ID, Board, Task
from thoughtlog.projections.tasks.view import named

_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", re.ASCII)
_MOST_NAMED = 5
_NONE = ("", "none", "null")
_STOPPED = ("blocked", "cancelled")
_BOARD = "thoughtlog"
"""Signs the notes that no caller wrote."""


def board_of(call: Call) -> Board:
    """The project's tasks, with what this call has done to them so far."""
    return call.state(TASKS, label_part(call.project))


def record(call: Call, *events: Event) -> Board:
    """Emit events that were already checked."""
    wider = [] if board_of(call).is_widened else widening(events)
    return call.emit(TASKS, label_part(call.project), *events, *wider)


def find_task(board: Board, given: str, field: str = "id") -> Task:
    """The task that an id or a prefix names."""
    prefix = given.lower()
    if task := board.task(given) or board.task(prefix):
        return task
    matches = board.starting_with(prefix) if len(prefix) >= SHORT_ID else []
    if len(matches) == 1:
        return matches[0]
    if matches:
        ids = listed([task.id for task in matches], _MOST_NAMED)
        message = f"{field}: {quoted(given)} starts several ids: {ids}. Give more of it."
        raise Refusal("ambiguous_task", message, field)
    message = f"{field}: this project has no task {quoted(given)}. list_tasks has the ids."
    raise Refusal("unknown_task", message, field)


def read_due(given: str, field: str) -> str:
    """A UTC date-time, spelled as it was given if it is one. Empty for `none`."""
    if given.lower() in _NONE:
        return ""
    moment = parse_time(given, field)
    return given if _UTC_TIME.fullmatch(given) else iso(moment).replace(".000Z", "Z")


def plan(call: Call, drafts: Sequence[TaskPlanned], notes: Sequence[str] = ()) -> list[Task]:
    """Create all of `drafts` or none. A draft's `id` is its key within the call, or empty.

    `notes` has a text, which may be empty, for each draft.
    """
    board = board_of(call)
    ids = [str(uuid.uuid4()) for _ in drafts]
    by_key: dict[str, int] = {}
    for index, draft in enumerate(drafts):
        if draft.id and by_key.setdefault(draft.id, index) != index:
            field = f"tasks[{index}].key"
            message = f"{field}: {quoted(draft.id)} is used twice. Give each task its own key."
            raise Refusal("duplicate_key", message, field)

    def resolve(given: str, field: str) -> str:
        if given in by_key:
            return ids[by_key[given]]
        try:
            return find_task(board, given, field).id
        except Refusal as refusal:
            refusal.message += " To name a task of this call, give that task a `key`."
            raise

    planned = {
        ids[index]: structs.replace(
            draft,
            id=ids[index],
            due=read_due(draft.due, f"tasks[{index}].due"),
            tags=distinct(draft.tags),
            depends_on=distinct(
                resolve(given, f"tasks[{index}].dependsOn") for given in draft.depends_on
            ),
            parent=_or_none(draft.parent) and resolve(draft.parent, f"tasks[{index}].parent"),
            assignee=_or_none(draft.assignee),
            holder=as_holder(call, None) if draft.status == "in-progress" else None,
            based_on=_cite(call, draft.based_on, f"tasks[{index}].basedOn"),
        )
        for index, draft in enumerate(drafts)
    }
    _refuse_cycle_of_plan(board, planned, [draft.id for draft in drafts])
    noted = [
        TaskNoted(one.id, note, is_reason=one.status in _STOPPED)
        for one, note in zip(planned.values(), notes, strict=False)
        if note
    ]
    board = record(call, *planned.values(), *noted)
    for one in planned.values():
        _warn_if_early(call, board, board[one.id], one.status)
    return [board[task_id] for task_id in ids]


def update(
    call: Call,
    given: TaskUpdated,
    path: str,
    *,
    note: str = "",
    agent: str | None = None,
    may_loop: bool = True,
    as_person: bool = False,
) -> Task:
    """Check and apply one change. If it is refused, nothing of it was emitted."""
    board = board_of(call)
    task = find_task(board, given.id, f"{path}.id")
    change = structs.replace(
        _linked(board, given, path),
        id=task.id,
        assignee=given.assignee and _or_none(given.assignee),
    )
    if given.due is not None:
        change = structs.replace(change, due=read_due(given.due, f"{path}.due"))
    if given.tags is not None:
        change = structs.replace(change, tags=distinct(given.tags))
    if may_loop and (change.depends_on or change.parent):
        _refuse_cycle(board, task, change, f"{path}.{'parent' if change.parent else 'dependsOn'}")
    if given.based_on is not None:  # last, because citing emits
        change = structs.replace(change, based_on=_cite(call, given.based_on, f"{path}.basedOn"))
    if as_person and task.lease:
        if change.status is None:  # a person's edit is no sign that the holder is still at work
            change = structs.replace(change, renews=False)
        elif change.status == "todo" and task.has_lapsed(call.now):
            # With the lease goes the warning that the next holder would have had.
            lapse = f"The lease of {task.lease.agent} lapsed. Part of the work may be done."
            record(call, TaskNoted(task.id, lapse, _BOARD))
    return _change(call, task, change, note, agent)


def could_loop(board: Board, changes: Iterable[TaskUpdated]) -> bool:
    """False if all their dependencies fit beside the board's, which spares a search for each."""
    widest: dict[str, Task] = {}
    for change in changes:
        if change.parent is not None:
            return True
        with suppress(Refusal):  # such a change will not be made
            if needed := _linked(board, change, "").depends_on:
                task = widest.get((found := find_task(board, change.id)).id, found)
                widest[task.id] = structs.replace(task, depends_on=(*task.depends_on, *needed))
    return bool(find_deadlock(board, widest))


def complete(call: Call, task: Task, result: str | None = None, agent: str | None = None) -> Task:
    if task.cancelled:
        message = (
            f"id: {named(task)} was cancelled{_because(task)}. If it is wanted after all, set its "
            "status with update_tasks."
        )
        raise Refusal("task_cancelled", message, "id")
    if task.done and result in (None, task.result):
        return task
    return _change(call, task, TaskUpdated(task.id, status="done", result=result), "", agent)


def claim(call: Call, agent: str | None, lease: int, tag: str | None = None) -> Task | None:
    """Lease the first ready task that is nobody else's for `lease` milliseconds."""
    board, own = board_of(call), ("", (agent or call.agent).casefold())
    tagged = (task for task in board.ready(call.now) if task.has_tag(tag))
    task = next((one for one in tagged if board.assignee_of(one).casefold() in own), None)
    if task is None:
        return None
    if task.lease:
        call.warn(
            f"{task.lease.agent} held this task until {iso(task.lease.until)} and did not finish "
            "it. Part of the work may be done."
        )
    for one in (task, *board.ancestors(task)):
        warn_if_stale(call, board, one)
    earlier = (board[needed] for needed in task.depends_on)
    if stale := [one for one in earlier if board.worth_a_warning(one)]:
        call.warn(f"This task follows stale work, which may need doing again: {names(stale)}.")
    holder = as_holder(call, agent)
    return record(call, TaskClaimed(task.id, holder.agent, lease, holder.connection))[task.id]


def warn_if_stale(call: Call, board: Board, task: Task) -> None:
    if not (refs := board.worth_a_warning(task)):
        return
    causes = "".join(f"{one.line}. " for one in changes_under(call, refs)[:1])
    lost = f"{listed(public(refs), _MOST_NAMED)}, which no longer stands"
    if task.done:
        # Whoever did the work may not have heard of the change.
        cause = causes or f"It rests on {lost}. "
        call.warn(f"{named(task)} is done, but its grounds have changed. {cause}".rstrip())
    else:
        call.warn(
            f"{named(task)} is stale: it rests on {lost}. {causes}See `why`, then give the task a "
            "current description or basedOn with update_tasks."
        )


def names(tasks: Sequence[Task]) -> str:
    return listed([named(task) for task in tasks], _MOST_NAMED)


def _or_none(given: str) -> str:
    return "" if given.lower() in _NONE else given


def _because(task: Task) -> str:
    return f" ({one_line(task.reason, 200)})" if task.reason else ""


def _linked(board: Board, change: TaskUpdated, path: str) -> TaskUpdated:
    """With the full ids of its parent and its dependencies."""
    parent = change.parent and _or_none(change.parent)
    needed = change.depends_on and distinct(
        find_task(board, one, f"{path}.dependsOn").id for one in change.depends_on
    )
    parent = parent and find_task(board, parent, f"{path}.parent").id
    return structs.replace(change, parent=parent, depends_on=needed)


def _change(call: Call, task: Task, change: TaskUpdated, note: str, agent: str | None) -> Task:
    warn_if_held(call, task, agent, change.status, renews=change.renews)
    if change.status == "in-progress" and not task.holder:
        change = structs.replace(change, holder=as_holder(call, agent))
    elif change.status in (None, "in-progress") and has_lost(call, task, agent):
        change = structs.replace(change, renews=False)
        if not note and structs.replace(change, status=None) == TaskUpdated(task.id, renews=False):
            return task
    elif change.status in ("done", "cancelled"):
        change = structs.replace(change, agent=name_at(call, task, agent))
    if task.done and task.result and change.status not in (None, "done") and change.result is None:
        # Or else it would be handed on as the result of the next attempt.
        change = structs.replace(change, result="")
        record(call, TaskNoted(task.id, f"No longer done. Its result was: {task.result}", _BOARD))
    noted = TaskNoted(task.id, note, agent, is_reason=change.status in _STOPPED)
    board = record(call, change, *[noted] * bool(note))
    _warn_if_early(call, board, board[task.id], change.status)
    if change.status == "done" and not task.done:
        warn_if_stale(call, board, board[task.id])
    elif change.status == "cancelled":
        _cancel_subtasks(call, board, board[task.id], agent)
    elif task.cancelled and change.status:
        # Nothing that changed while it was cancelled has named it.
        warn_if_stale(call, board, board[task.id])
        if left := [one for one in board.family(task)[1:] if one.cancelled]:
            call.warn(
                f"The subtasks of {named(task)} stay cancelled until you reopen them: "
                f"{names(left)}."
            )
    elif task.cancelled:
        call.warn(f"{named(task)} was cancelled{_because(task)}.")
    return board[task.id]


def _cancel_subtasks(call: Call, board: Board, task: Task, agent: str | None) -> None:
    subtasks = [one for one in board.family(task) if not one.closed]
    for one in subtasks:
        warn_if_held(call, one, agent, "cancelled")
    if subtasks:
        ended = (TaskUpdated(one.id, status="cancelled", agent=agent) for one in subtasks)
        board = record(call, *ended)
        call.warn(f"The open subtasks of {named(task)} are cancelled too: {names(subtasks)}.")
    followers = {one.id: one for own in (task, *subtasks) for one in board.following(own)}
    if waiting := [one for one in followers.values() if not one.closed]:
        call.warn(
            f"These depend on cancelled work, and wait until you change their dependsOn or cancel "
            f"them: {names(waiting)}."
        )


def _warn_if_early(call: Call, board: Board, task: Task, status: str | None) -> None:
    if status in ("done", "in-progress") and (waiting := board.not_done(task.depends_on)):
        call.warn(
            f"{named(task)} is {status}, but its dependencies are not done: {names(waiting)}."
        )
    if status == "done" and (left := [one for one in board.subtasks(task) if not one.closed]):
        call.warn(f"{named(task)} is done, but it has open subtasks: {names(left)}.")


def _refuse_cycle_of_plan(board: Board, planned: dict[str, TaskPlanned], keys: list[str]) -> None:
    # Only a new subtask makes a task on the board wait for a new one.
    is_attached = any(board.task(one.parent) for one in planned.values())
    if not (loop := find_deadlock(board if is_attached else TASKS.empty, planned)):
        return
    places = {task_id: index for index, task_id in enumerate(planned)}
    shown = [
        quoted(keys[places[one]] or one_line(planned[one].description, 50))
        if one in planned
        else named(board[one])
        for one in loop
    ]
    last = next((one for one in reversed(loop[:-1]) if one in planned), next(iter(planned)))
    field = "dependsOn" if planned[last].depends_on else "parent"
    is_nested = any(planned[one].parent for one in loop if one in planned)
    raise _cycle(shown, f"tasks[{places[last]}].{field}", is_nested)


def _refuse_cycle(board: Board, task: Task, change: TaskUpdated, field: str) -> None:
    changed = structs.replace(
        task,
        depends_on=task.depends_on if change.depends_on is None else change.depends_on,
        parent=task.parent if change.parent is None else change.parent,
    )
    if loop := find_deadlock(board, {task.id: changed}):
        is_nested = any(one.parent for one in (changed, *(board[one] for one in loop)))
        raise _cycle([named(board[task_id]) for task_id in loop], field, is_nested)


def _cycle(loop: list[str], field: str, is_nested: bool) -> Refusal:
    if len(loop) == 2:
        return Refusal("cycle", f"{field}: {loop[0]} cannot depend on itself. Leave it out.", field)
    shown = loop if len(loop) <= 8 else [*loop[:6], "…", loop[-1]]
    message = f"{field}: these would wait on each other: {' -> '.join(shown)}. Drop one dependency."
    if is_nested:
        message += " A parent waits for its subtasks, and they for what it depends on."
    return Refusal("cycle", message, field)


def _cite(call: Call, refs: Sequence[str], field: str) -> tuple[str, ...]:
    return cite(call, TASKS, label_part(call.project), refs, field) if refs else ()
