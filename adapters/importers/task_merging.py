"""Reads the tasks of another board's file, and merges them into the project's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, get_args

from msgspec import structs

from thoughtlog.adapters.importers.outcome import Outcome
from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.dispatch.normalise import choose
from thoughtlog.kernel.log.clock import parse_time
from thoughtlog.kernel.wording import counted, distinct, listed, quoted
from thoughtlog.projections.tasks import rules, state
from thoughtlog.projections.tasks.events import TaskNoted, TaskPlanned, TaskUpdated
from thoughtlog.projections.tasks.loops import deadlocks
from thoughtlog.projections.tasks.state import Board


class Brought(NamedTuple):
    task: TaskPlanned
    notes: Sequence[TaskNoted] = ()
    """One without a time is taken for as old as the task's version."""
    is_deleted: bool = False
    """It is not added, but it cancels the task if an earlier import brought that."""


class TaskReader:
    """Reads one task. A bad field is reported and takes its default, so that the task is kept."""

    def __init__(self, value: Any, place: str, oddities: list[str]) -> None:
        if isinstance(value, dict):
            value = {name: _whole(one) for name, one in value.items()}
        self.value, self._place, self._oddities = value, place, oddities

    def id(self) -> str | None:
        if isinstance(self.value, ValueError):
            self.report(f"is not valid JSON ({self.value}), and was left out")
        elif not isinstance(self.value, dict) or not is_text(self.value.get("id")):
            self.report("is no task with an id, and was left out")
        else:
            return self.text("id")
        return None

    def text(self, name: str) -> str:
        if (given := self.value.get(name)) and isinstance(given, list | dict):
            self.report(f"has {quoted(given)} for {name}, which is no text and was dropped")
        return str(given).strip() if is_text(given) else ""

    def titled(self) -> str:
        """The title, and under it the description."""
        both = distinct(filter(None, (self.text("title"), self.text("description"))))
        if not both:
            self.report("has no title, and was left out")
        return "\n\n".join(both)

    def sections(self, task_id: str, headings: Mapping[str, str]) -> list[TaskNoted]:
        """A note for each of these fields that is filled."""
        texts = ((heading, self.text(name)) for name, heading in headings.items())
        return [TaskNoted(task_id, f"{heading}: {text}") for heading, text in texts if text]

    def status(self, own_words: Mapping[str, str] | None = None, unknown: str = "todo") -> str:
        synonyms = {**state.STATUS_SYNONYMS, **(own_words or {})}
        return self._choice("status", state.Status, synonyms, "todo", unknown)

    def priority(self, own_words: Mapping[str, str] | None = None, absent: str = "medium") -> str:
        synonyms = {**state.PRIORITY_SYNONYMS, **(own_words or {})}
        return self._choice("priority", state.Priority, synonyms, absent, absent)

    def time(self, name: str) -> int | None:
        try:
            return parse_time(str(self.value[name]), name) if self.value.get(name) else None
        except Refusal:
            self._report_dropped(name)
            return None

    def due(self, name: str) -> str:
        try:
            return rules.read_due(str(self.value.get(name) or ""), name)
        except Refusal:
            self._report_dropped(name)
            return ""

    def items(self, name: str) -> list[Any]:
        given = self.value.get(name) or []
        return given if isinstance(given, list) else [given]

    def texts(self, name: str) -> tuple[str, ...]:
        if not all(map(is_text, items := self.items(name))):
            self.report(f"has items in {name} that are not text, and they were dropped")
        return distinct(str(item) for item in items if is_text(item))

    def within(self, value: Any, name: str) -> "TaskReader":
        return TaskReader(value, f"{self._place}, {name}", self._oddities)

    def report(self, what: str) -> None:
        self._oddities.append(f"{self._place} {what}.")

    def _choice(
        self, name: str, choices: Any, synonyms: Mapping[str, str], absent: str, unknown: str
    ) -> str:
        if (given := self.value.get(name)) in (None, ""):
            return absent
        try:
            return str(choose(given, get_args(choices), name, synonyms))
        except Refusal:
            self.report(f"has the {name} {quoted(given)}, which became {unknown}")
            return unknown

    def _report_dropped(self, name: str) -> None:
        self.report(f"has {quoted(self.value[name])} for {name}, which is no time and was dropped")


def _whole(value: Any) -> Any:
    """A file that went through a spreadsheet or a script may have the id 1 as 1.0."""
    if isinstance(value, list):
        return [*map(_whole, value)]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def is_text(value: Any) -> bool:
    return type(value) in (str, int) and bool(str(value).strip())


def unread_fields(values: Iterable[Any], read: Iterable[str]) -> list[str]:
    """The remark on the filled fields that an importer has no place for, if there are any."""
    tasks = (value for value in values if isinstance(value, dict))
    names = sorted({name for task in tasks for name in task if task[name]}.difference(read))
    return [f"These fields were left out: {listed(names)}."] if names else []


def merge(brought: Sequence[Brought], fields: Sequence[str], call: Call) -> Outcome:
    """Adds the tasks that are new, and updates those that the file changed later than we did.

    `fields` are those that the format has. The others stay as they are here.
    """
    board, oddities = rules.board_of(call), list[str]()
    kept = [one for one in brought if not one.is_deleted or one.task.id in board.slots]
    if deleted := len(brought) - len(kept):
        oddities.append(f"Left out: {counted(deleted, 'deleted task')}.")
    newer = {one.task.id: one.task for one in kept if _is_newer(one.task, board)}
    if edited := [task.id for task, *_ in kept if task.id not in newer and _is_other(task, board)]:
        oddities.append(
            f"These tasks differ in the file, whose version is not later, and stay as they are "
            f"here: {listed(edited, 10)}."
        )
    _drop_unsound_links(newer, board, fields, oddities)
    added = [task for task in newer.values() if task.id not in board.slots]
    changes = [_change(task, fields) for task in newer.values() if _differs(task, board, fields)]
    notes = [note for one in kept for note in _new_notes(one, board, one.task.id in newer)]
    rules.record(call, *added, *changes, *notes)
    counts = {"tasks": len(added), "task updates": len(changes), "notes": len(notes)}
    return Outcome(counts, oddities)


def _is_newer(task: TaskPlanned, board: Board) -> bool:
    return (known := board.task(task.id)) is None or (task.updated or 0) > known.updated


def _is_other(task: TaskPlanned, board: Board) -> bool:
    """Without a time it cannot be told which side changed, unless the work only began here."""
    known = board[task.id]
    differs = task.description != known.description or task.status not in ("todo", known.status)
    return differs and task.updated in (None, task.created)


def _differs(task: TaskPlanned, board: Board, fields: Sequence[str]) -> bool:
    known = board.task(task.id)
    return bool(known) and any(getattr(task, name) != getattr(known, name) for name in fields)


def _change(task: TaskPlanned, fields: Sequence[str]) -> TaskUpdated:
    values = {name: getattr(task, name) for name in fields}
    return TaskUpdated(task.id, **values, updated=task.updated, holder=task.holder)


def _new_notes(brought: Brought, board: Board, is_current: bool) -> Iterator[TaskNoted]:
    task, known = brought.task, board.task(brought.task.id)
    dated = {(note.text, note.time) for note in known.notes} if known else set()
    texts = {text for text, _ in dated}
    for note in brought.notes:
        if note.time is not None:
            yield from [note] * ((note.text, note.time) not in dated)
        elif is_current and note.text not in texts:
            yield structs.replace(note, agent=note.agent or task.agent, time=task.updated)


def _drop_unsound_links(
    tasks: dict[str, TaskPlanned], board: Board, fields: Sequence[str], oddities: list[str]
) -> None:
    def drop(task: TaskPlanned, other: str, reason: str) -> None:
        if other in task.depends_on:
            needed = tuple(one for one in task.depends_on if one != other)
            tasks[task.id], link = structs.replace(task, depends_on=needed), "depended on"
        else:
            tasks[task.id], link = structs.replace(task, parent=""), "was a subtask of"
        oddities.append(f"Task {task.id} {link} {other}, {reason}. That was dropped.")

    for task_id, task in list(tasks.items()):
        for other in filter(None, (*task.depends_on, task.parent)):
            if other not in tasks and other not in board.slots:
                drop(tasks[task_id], other, "which is missing")
        # A parent waits for its subtasks anyway.
        own = {one for one in task.depends_on if one in tasks and tasks[one].parent == task_id}
        needed = tuple(one for one in tasks[task_id].depends_on if one not in own)
        known = None if "parent" in fields else board.task(task_id)
        parent = known.parent if known else tasks[task_id].parent
        tasks[task_id] = structs.replace(task, depends_on=needed, parent=parent)
    for loop in deadlocks(board, tasks):
        steps = [(tasks[one], other) for one, other in pairwise(loop) if one in tasks]
        links = [(task, other) for task, other in steps if other in task.depends_on]
        links = links or [(tasks[one], tasks[one].parent) for one in loop if one in tasks]
        if not (links := [link for link in links if link[1] in loop]):
            break  # the board had it already
        drop(*links[-1], "which waits on it in turn")
