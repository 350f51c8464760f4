"""The events of a project's tasks. They are stored, so they only ever gain fields."""

from collections.abc import Iterable

from msgspec import Struct

from thoughtlog.kernel import Event
from thoughtlog.projections.projects.events import ProjectMoved
from thoughtlog.projections.provenance.events import Cited, GroundsWidened


class Holder(Struct, frozen=True, gc=False):
    """Who works on a task."""

    agent: str
    connection: str = ""
    """Tells apart the connections that go by one name."""


class TaskPlanned(Event, frozen=True, tag="task.planned"):
    """`depends_on` may name a task that is planned later in the same record."""

    id: str
    description: str
    status: str = "todo"
    priority: str = "medium"
    due: str = ""
    tags: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    based_on: tuple[str, ...] = ()
    created: int | None = None
    """Set by imports, like `updated`. Otherwise both are the record's time."""
    updated: int | None = None
    assignee: str = ""
    parent: str = ""
    result: str = ""
    holder: Holder | None = None
    agent: str | None = None
    """Who planned it, if not the record's writer."""


class TaskUpdated(Event, frozen=True, tag="task.updated"):
    """A field that is None stays as it was."""

    id: str
    description: str | None = None
    status: str | None = None
    priority: str | None = None
    due: str | None = None
    tags: tuple[str, ...] | None = None
    depends_on: tuple[str, ...] | None = None
    based_on: tuple[str, ...] | None = None
    updated: int | None = None
    assignee: str | None = None
    parent: str | None = None
    result: str | None = None
    holder: Holder | None = None
    """Who set it in progress, without a lease."""
    renews: bool = True
    """Whether it renews the task's lease."""
    agent: str | None = None
    """Who closed it, if that was under another name than the record's writer's."""


class TaskClaimed(Event, frozen=True, tag="task.claimed"):
    id: str
    agent: str
    lease: int
    """In milliseconds."""
    connection: str = ""


class TaskNoted(Event, frozen=True, tag="task.noted"):
    """A note that the task has already, by text, writer and time, is not added again."""

    id: str
    text: str
    agent: str | None = None
    """Set by imports, like `time`. Otherwise both are the record's."""
    time: int | None = None
    is_reason: bool = False
    """It says why the task is blocked or cancelled, until the status changes."""


class BoardWidened(Event, frozen=True, tag="board.widened"):
    """The board has assignees, subtasks, results or cancelled tasks.

    A release without them would hand out the wrong work. It does not know this event, so it
    leaves the board alone.
    """


TaskEvent = (
    TaskPlanned
    | TaskUpdated
    | TaskClaimed
    | TaskNoted
    | BoardWidened
    | Cited
    | GroundsWidened
    | ProjectMoved
)

CONFLICT_NOTE = "Conflict: two stores set "
"""Begins the note that a sync leaves on a task for each side of a conflict."""

EDITABLE = (
    *("description", "status", "priority", "due", "tags", "depends_on", "based_on"),
    *("assignee", "parent", "result"),
)


def widening(events: Iterable[Event]) -> list[Event]:
    """The `BoardWidened` that must go with `events`, if one must."""
    return [BoardWidened()] if any(map(_is_wider, events)) else []


def _is_wider(event: Event) -> bool:
    if isinstance(event, TaskUpdated) and not event.renews:
        return True
    return isinstance(event, TaskPlanned | TaskUpdated) and bool(
        event.assignee or event.parent or event.result or event.status == "cancelled"
    )
