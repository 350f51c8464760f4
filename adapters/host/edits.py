"""The tool call for each change that a person makes to an item, by a command or the dashboard."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.kernel import Call, Snapshot
from thoughtlog.kernel.dispatch.call import Caller, SlowWork
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import id_in
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.protocol.run import run_of
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.session.events import Step
from thoughtlog.projections.session.readings import is_line, with_arguments
from thoughtlog.projections.session.state import Node, Session
from thoughtlog.projections.tasks.state import Task

ToolCall = tuple[str, dict[str, Any]]
"""A tool's name and its arguments."""
Way = Literal["revise_step", "revise_stage", "revise_input", "change_number"]


def dry_call(host: Host, snapshot: Snapshot, project: str, now: int) -> Call:
    """A call that is never stored, with which to ask the rules that the tools ask."""
    return Call(host, Caller(project, ""), snapshot, now, "", {}, SlowWork())


def current_grounds(call: Call, refs: Iterable[str]) -> list[str]:
    """A `basedOn` for the same grounds as they are now, without those that are gone.

    Intact code keeps its full reference, since other code may be in its place today.
    """
    anchors = call.snapshot.state(ANCHORS, label_part(call.project)).by_id
    current = filter(None, map(Grounds(call).current, refs))
    return [ref if id_in(ref) in anchors else Reference.parse(ref).public for ref in current]


def confirm_step(session: Session, node: Node, reason: str) -> ToolCall:
    return "confirm_step", {"sessionId": session.id, "nodeId": node.id, "reason": reason}


def way_to_revise(host: Host, session: Session, node: Node) -> Way:
    """A step that a tool made is revised through that tool, which keeps what it computes."""
    step = node.step
    if is_line(step):
        return "change_number"
    if step.data and step.stage and run_of(session).done.get(step.stage) == node:
        return "revise_stage"
    tool = host.tools.find(step.tool) if step.tool and step.data else None
    takes = getattr(tool and tool.arguments, "__struct_fields__", ())
    is_bandit = (step.data or {}).get("algorithm") == "bandit"  # its pulls cannot be taken back
    return "revise_input" if "revises" in takes and not is_bandit else "revise_step"


def arguments_of(step: Step) -> dict[str, Any]:
    """With `=name` wherever the call had it, so that the step goes on following that number."""
    given = with_arguments(step, [f"={one.name}" for one in step.inputs])
    return {name: value for name, value in given.items() if name != "sessionId"}


def revise_input(session: Session, node: Node, arguments: Mapping[str, Any]) -> ToolCall:
    return node.step.tool or "", {**arguments, "sessionId": session.id, "revises": node.id}


def revise_stage(session: Session, node: Node, data: Mapping[str, Any]) -> ToolCall:
    stage = {"session_id": session.id, "stage": node.step.stage}
    return "thinking_execute_stage", {**stage, "data": data, "revise": True}


def revise_step(
    session: Session,
    node: Node,
    text: str,
    title: str | None,
    based_on: Sequence[str] | None = None,
) -> ToolCall:
    step = {"sessionId": session.id, "nodeId": node.id}
    return "revise_step", {**step, "newContent": text, "newTitle": title, "basedOn": based_on}


def give_answer(session: Session, text: str, based_on: Sequence[str] | None) -> ToolCall:
    return "finalize_thinking", {"sessionId": session.id, "answer": text, "basedOn": based_on}


def remember(**fields: Any) -> ToolCall:
    fact = {name: value for name, value in fields.items() if value not in (None, [])}
    return "remember", {"facts": [fact]}


def restate_fact(fact: Fact, **fields: Any) -> ToolCall:
    """States a fact again. Without `fields`, that reaffirms it."""
    # By id, since the tool trims a text and a name, and those of `create_entities` are untrimmed.
    return remember(text=f"fact:{fact.id}", **fields)


def replace_fact(fact: Fact, text: str, **fields: Any) -> ToolCall:
    """The new fact keeps the old one's entity, tags and pin."""
    old = fact.observation
    assert old
    return remember(text=text, replaces=[old.id], tags=list(old.tags), **fields)


def forget_facts(facts: Iterable[Fact]) -> ToolCall:
    deletions = [{"entityName": one.entity.name, "observations": [one.text]} for one in facts]
    return "delete_observations", {"deletions": deletions}


def update_task(task: Task, **fields: Any) -> ToolCall:
    change = {name: value for name, value in fields.items() if value is not None}
    return "update_tasks", {"updates": [{"id": task.id, **change}], "asPerson": True}
