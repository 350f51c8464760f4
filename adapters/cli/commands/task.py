from collections.abc import Callable, Iterator
from typing import Any, get_args

import click
from msgspec import to_builtins

from thoughtlog.adapters.cli.options import TEXT, json_option, open_views, seen_at
from thoughtlog.adapters.cli.output import styled
from thoughtlog.adapters.cli.person import (
    Data,
    based_on_option,
    call,
    listing,
    report,
    row,
    update_task,
)
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.kernel.wording import one_line, titled
from thoughtlog.projections.provenance.changes import changes_under
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.handover import Handover, handover
from thoughtlog.projections.tasks.rules import find_task
from thoughtlog.projections.tasks.state import Board, Priority, Status, Task, short_id

_FIELDS = (
    click.option("--priority", type=click.Choice(get_args(Priority)), help="A new one's: medium."),
    click.option("--due", metavar="TIME", type=TEXT, help="An ISO date or time."),
    click.option("--assignee", metavar="NAME", type=TEXT, help="The only one who may claim it."),
    click.option("--parent", metavar="TASK", type=TEXT, help="The task that it is part of."),
    click.option("--tag", "tags", type=TEXT, multiple=True, help="May be repeated."),
    click.option(
        "--depends-on", metavar="TASK", type=TEXT, multiple=True, help="A task to finish first."
    ),
    based_on_option,
    click.option("--note", type=TEXT, help="A note to add."),
)
_NAMES = {"depends_on": "dependsOn", "based_on": "basedOn"}
_task_argument = click.argument("given", metavar="TASK", type=TEXT)


def _field_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_FIELDS):
        function = option(function)
    return function


def _given(fields: dict[str, Any]) -> Data:
    """The options that were given, as a tool's fields. For a list, `none` is the empty one."""
    lists = {name: value for name, value in fields.items() if isinstance(value, tuple)}
    fields |= {name: [] if one == ("none",) else list(one) or None for name, one in lists.items()}
    return {_NAMES.get(name, name): value for name, value in fields.items() if value is not None}


@click.group("task")
def command() -> None:
    """Add, show, change and close a task.

    TASK is a task's id, as `thoughtlog tasks` shows it.
    """


@command.command("add")
@click.argument("words", metavar="TEXT", nargs=-1, required=True, type=TEXT)
@_field_options
@json_option
def add(words: tuple[str, ...], as_json: bool, **fields: Any) -> None:
    """Put a task on the board."""
    task = {"description": " ".join(words), **_given(fields)}
    data = call(open_views(create=True), "plan_tasks", {"tasks": [task]})
    report(data, as_json, [f"Added {_row(data['tasks'][0])}"])


@command.command("edit")
@_task_argument
@click.argument("words", metavar="[TEXT]", nargs=-1, type=TEXT)
@click.option("--status", type=click.Choice(get_args(Status)), help="todo ends a claim.")
@_field_options
@json_option
def edit(given: str, words: tuple[str, ...], as_json: bool, **fields: Any) -> None:
    """Change a task's text or fields.

    Each option replaces the old value, and the word `none` clears it.
    """
    if not (change := _given(fields | {"description": " ".join(words) or None})):
        raise click.UsageError("Give a new TEXT, or an option to change.")
    _update(given, as_json, "Changed", **change)


@command.command("note")
@_task_argument
@click.argument("words", metavar="TEXT", nargs=-1, required=True, type=TEXT)
@json_option
def note(given: str, words: tuple[str, ...], as_json: bool) -> None:
    """Add a note, for whoever works on it next."""
    if not (text := " ".join(words).strip()):
        raise click.BadParameter("it is blank. Give some words.", param_hint="TEXT")
    _update(given, as_json, "Noted on", note=text)


@command.command("cancel")
@_task_argument
@click.argument("words", metavar="[REASON]", nargs=-1, type=TEXT)
@json_option
def cancel(given: str, words: tuple[str, ...], as_json: bool) -> None:
    """Close a task that will not be done, and its open subtasks."""
    _update(given, as_json, "Closed", status="cancelled", note=" ".join(words) or None)


@command.command("done")
@_task_argument
@click.argument("words", metavar="[RESULT]", nargs=-1, type=TEXT)
@json_option
def done(given: str, words: tuple[str, ...], as_json: bool) -> None:
    """Mark a task done. The tasks that wait on it get RESULT."""
    runtime = open_views()
    task = _find(runtime, given)
    data = call(runtime, "complete_task", {"id": task.id, "result": " ".join(words) or None})
    report(data, as_json, [_row(data["task"]), styled(data["message"])])


@command.command("show")
@_task_argument
@json_option
def show(given: str, as_json: bool) -> None:
    """Show a task with its notes, and all that an agent is handed with it."""
    runtime = open_views()
    task_id = _find(runtime, given).id
    view = next(one for one in call(runtime, "list_tasks", {})["tasks"] if one["id"] == task_id)
    board = board_at(snapshot := seen_at(runtime), runtime.project)
    handed = handover(snapshot, board, task := board[task_id])
    changes = changes_under(snapshot, board.stale_because(task))
    lines = [*_details(view), *_related(board, task, handed)]
    lines += listing("Stale:", (styled(one.line) for one in changes), "yellow")
    report(to_builtins({"task": view, "handover": handed, "changes": changes}), as_json, lines)


def _find(runtime: Runtime, given: str) -> Task:
    return find_task(board_at(runtime.now(), runtime.project), given, "TASK")


def _update(given: str, as_json: bool, verb: str, **change: Any) -> None:
    runtime = open_views()
    data = update_task(runtime, _find(runtime, given), **change)
    report(data, as_json, [f"{verb} {_row(data['updates'][0]['task'])}"])


def _row(view: Data) -> str:
    stale = "stale" * view.get("stale", False)
    return row(short_id(view["id"]), view["description"], view["status"], stale)


def _details(view: Data) -> Iterator[str]:
    state = styled(f"{view['status']}, {view['priority']} priority", fg="yellow")
    yield f"{styled(short_id(view['id']), fg='cyan')}  {state}"
    yield styled(view["description"], bold=True)
    until = f", until {_minute(view['leaseExpires'])}" if "leaseExpires" in view else ""
    fields = {
        "Held by": view.get("agent", "") + until,
        "Assignee": view.get("assignee"),
        "Due": view.get("due"),
        "Tags": ", ".join(view["tags"]),
        "Created": _minute(view["created"]),
    }
    yield from (styled(f"{name}: {one_line(text, 200)}") for name, text in fields.items() if text)
    yield from listing("Result:", map(styled, view.get("result", "").splitlines()))
    yield from listing("Notes:", (line for one in view.get("notes", ()) for line in _note(one)))


def _note(one: Data) -> Iterator[str]:
    yield styled(f"{one_line(one['agent'], 40)}, {_minute(one['time'])}", dim=True)
    yield from (f"  {styled(line)}" for line in one["text"].splitlines())


def _minute(time: str) -> str:
    return f"{time[:16].replace('T', ' ')} UTC"


def _related(board: Board, task: Task, handed: Handover) -> Iterator[str]:
    groups = {
        "Part of:": board.ancestors(task),
        "Depends on:": filter(None, map(board.task, task.depends_on)),
        "Subtasks:": board.subtasks(task),
    }
    for heading, tasks in groups.items():
        yield from listing(heading, (row(x.short_id, x.description, x.status) for x in tasks))
    yield from listing("Results so far:", (row(short_id(x.id), x.result) for x in handed.results))
    grounds = (
        row(
            short_ref(one.ref),
            "" if one.ref.startswith("file:") else titled(one.title, one.text),
            "stale" * one.stale if one.status == "active" else one.status,
        )
        for one in handed.rests_on
    )
    yield from listing("Rests on:", grounds)
