"""Tells whether a caller is the one who holds a task."""

import uuid

from thoughtlog.kernel import Call
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.tasks.events import Holder
from thoughtlog.projections.tasks.state import Task
from thoughtlog.projections.tasks.view import named

_CONNECTION = "connection"


def as_holder(call: Call, agent: str | None) -> Holder:
    """The caller as a task's holder. `agent` is the name that the call gives, if any."""
    if _CONNECTION not in call.memo:
        call.remember(_CONNECTION, uuid.uuid4().hex[:6])
    return Holder(agent or call.agent, call.memo[_CONNECTION])


def name_at(call: Call, task: Task, agent: str | None) -> str | None:
    """The name under which the caller works on `task`, unless that is the call's own."""
    holder = task.holder
    name = holder.agent if holder and _is_caller(call, holder, agent) else agent
    return None if name == call.agent else name


def has_lost(call: Call, task: Task, agent: str | None) -> bool:
    """Whether the caller's lease lapsed, and another has the task."""
    was_holder = any(_is_caller(call, one, agent) for one in task.lapsed)
    return was_holder and not (task.holder and _is_caller(call, task.holder, agent))


def warn_if_held(
    call: Call, task: Task, agent: str | None, status: str | None, *, renews: bool = True
) -> None:
    """Warns if another agent holds `task`. Call it before a change, which sets `status`."""
    if (holder := task.holder) is None or _is_caller(call, holder, agent):
        return
    is_lost = has_lost(call, task, agent)
    if task.lease and task.lease.until <= call.now and not is_lost:
        return
    who = one_line(holder.agent)
    if holder.agent == (agent or call.agent):
        who += f" (another connection, {holder.connection})"
    until = f" until {iso(task.lease.until)}" if task.lease else ""
    if status not in (None, "in-progress"):
        outcome = f"This set it to {status} and ended that claim."
    elif is_lost:
        outcome = "Nothing was renewed."
    elif task.lease and renews:
        until = f" until {iso(call.now + task.lease.length)}"
        outcome = "The update was made all the same. It renewed the lease."
    else:
        outcome = "The update was made all the same."
    if is_lost:
        call.warn(
            f"Your lease lapsed, and {who} holds {named(task)} now{until and ','}{until}. {outcome}"
        )
    else:
        call.warn(f"{who} holds {named(task)}{until}. {outcome}")


def _is_caller(call: Call, holder: Holder, agent: str | None) -> bool:
    if agent:
        return agent == holder.agent
    connection = call.memo.get(_CONNECTION)
    if connection and holder.connection:
        return connection == holder.connection
    # A connection that has taken no task may be the holder, started again.
    return call.agent == holder.agent
