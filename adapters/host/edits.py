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
# Of a DeepThinking thought. A revision takes the old one's place, and keeps its grounds.
_NUMBERING = ("thoughtNumber", "totalThoughts", "nextThoughtNeeded")
_LINKS = """isRevision revisesThought revisionReason branchFrom branchId dependencies
    imported""".split()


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
    if is_checked_thought(step) and set(step.data or ()) - {*_NUMBERING, *_LINKS}:
        return "revise_input"
    tool = host.tools.find(step.tool) if step.tool and step.data else None
    takes = getattr(tool and tool.arguments, "__struct_fields__", ())
    is_bandit = (step.data or {}).get("algorithm") == "bandit"  # its pulls cannot be taken back
    return "revise_input" if "revises" in takes and not is_bandit else "revise_step"


def is_checked_thought(step: Step) -> bool:
    return step.version is not None and f"mode:{step.mode}" in step.marks


def arguments_of(host: Host, session: Session, node: Node) -> dict[str, Any]:
    """Those that a person may change, with what the step took from its earlier versions.

    They have `=name` wherever the call had it, so that the step goes on following that number.
    """
    step = node.step
    given = with_arguments(step, [f"={one.name}" for one in step.inputs])
    if is_checked_thought(step):
        own = {name: value for name, value in given.items() if name not in (*_NUMBERING, *_LINKS)}
        return {"thought": step.content} | own
    given.pop("sessionId", None)
    for name, value in _in_full(host, session, node).items():
        if isinstance(value, list):
            given[name] = [*given.get(name, ()), *value]
        else:
            given.pop(name, None)
    return given


def continued(session: Session, node: Node) -> list[str]:
    """The earlier steps that its tool reads too, when it runs again in that step's place."""
    step, place = node.step, min(one.slot for one in session.versions(node))
    if is_checked_thought(step):
        earlier = [one for one in session.marked(f"mode:{step.mode}") if one.slot < place]
    else:
        earlier = [session[one] for one in step.parents if session[one].step.data]
    current = (session.current(one) for one in earlier if one.step.tool == step.tool)
    return list(dict.fromkeys(one.id for one in current))


def revise_input(
    host: Host, session: Session, node: Node, arguments: Mapping[str, Any]
) -> ToolCall:
    """`arguments` are all that it has. What they lack is not taken from the old version."""
    step = node.step
    if is_checked_thought(step):
        place = {name: value for name, value in (step.data or {}).items() if name in _NUMBERING}
        given = {"mode": step.mode, **place, **arguments, "isRevision": True}
        return step.tool or "", {**given, "sessionId": session.id, "revisesThought": node.id}
    switches = {name: True for name, one in _in_full(host, session, node).items() if one is True}
    return step.tool or "", {**arguments, **switches, "sessionId": session.id, "revises": node.id}


def _in_full(host: Host, session: Session, node: Node) -> dict[str, Any]:
    tool = host.tools.find(node.step.tool or "")
    in_full = getattr(tool and tool.computation, "in_full", None)
    return dict(in_full(session, node)) if in_full else {}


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
