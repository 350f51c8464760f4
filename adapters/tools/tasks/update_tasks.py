from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from thoughtlog.adapters.tools._arguments import BasedOn
from thoughtlog.adapters.tools.tasks._shapes import EXAMPLE_ID, Agent, Description, Priority, Status
from thoughtlog.kernel import UNLISTED, Call, Id, Refusal, Result, Shape, Text, Word, about, tool
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.projections.tasks import rules
from thoughtlog.projections.tasks.events import EDITABLE, TaskUpdated
from thoughtlog.projections.tasks.view import TaskView, changed_view


class Change(Shape, frozen=True):
    id: Annotated[Id, about("Task id", aliases=("taskId",))]
    description: Description | None = None
    status: Annotated[Status | None, about("todo ends a claim")] = None
    priority: Priority | None = None
    due: Annotated[Text | None, about("ISO time, or none", aliases=("dueDate",))] = None
    tags: tuple[Word, ...] | None = None
    depends_on: Annotated[
        tuple[Word, ...] | None, about("Ids to finish first", aliases=("dependencies",))
    ] = None
    based_on: BasedOn | None = None
    parent: Id | None = None
    assignee: Id | None = None
    note: Annotated[Text, about("Appended; why, if blocked", aliases=("notes", "reason"))] = ""
    result: Annotated[Text | None, UNLISTED] = None


class Arguments(Shape, frozen=True):
    updates: Annotated[list[Change], Meta(min_length=1), about("In order")]
    agent: Agent = None
    as_person: Annotated[bool, UNLISTED] = False
    """Set by the commands and the dashboard, whose edits leave a lease as it is."""


class Outcome(Shape, frozen=True):
    id: str
    success: bool
    task: TaskView | UnsetType = UNSET
    error: str | UnsetType = UNSET


class Updated(Result, frozen=True):
    updates: list[Outcome]
    success: int
    failed: int


@tool(
    example={"updates": [{"id": EXAMPLE_ID, "priority": "high", "due": "2027-01-15"}]},
    destructive=True,
    refusal_text=Refusal.as_json,
)
def update_tasks(call: Call, args: Arguments) -> Updated:
    """Replace fields of tasks; each item succeeds or fails alone. Any update renews a lease."""
    may_loop = rules.could_loop(rules.board_of(call), map(_event, args.updates))
    outcomes = [
        _apply(call, change, f"updates[{index}]", args, may_loop)
        for index, change in enumerate(args.updates)
    ]
    succeeded = sum(outcome.success for outcome in outcomes)
    return Updated(outcomes, succeeded, len(outcomes) - succeeded)


def _event(change: Change) -> TaskUpdated:
    return TaskUpdated(change.id, **{name: getattr(change, name) for name in EDITABLE})


def _apply(call: Call, change: Change, path: str, args: Arguments, may_loop: bool) -> Outcome:
    try:
        task = rules.update(
            call,
            _event(change),
            path,
            note=change.note,
            agent=args.agent,
            may_loop=may_loop,
            as_person=args.as_person,
        )
    except StoreFault:
        raise
    except Refusal as refusal:
        return Outcome(change.id, False, error=refusal.message)
    return Outcome(task.id, True, changed_view(rules.board_of(call), task))
