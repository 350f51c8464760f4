"""Writes a session's calls as records."""

from typing import Any

from thoughtlog.adapters.tools.clear_thought._core.family import FRESH, THOUGHTS, Family, thread_in
from thoughtlog.adapters.tools.clear_thought._core.method import method_named
from thoughtlog.kernel import Call, Id, Shape
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.references import public
from thoughtlog.kernel.wording import counted
from thoughtlog.projections.session import chain
from thoughtlog.projections.session.state import Node, Session

TOOL_OF_TYPE = {
    "sequential": THOUGHTS,
    "mental-model": "mental_model",
    "debugging": "debugging_approach",
    "collaborative": "collaborative_reasoning",
    "decision": "decision_framework",
    "metacognitive": "metacognitive_monitoring",
    "socratic": "socratic_method",
    "creative": "creative_thinking",
    "systems": "systems_thinking",
    "scientific": "scientific_method",
    "visual": "visual_reasoning",
}
TOOL_CALL = "tool-call"

_TYPE_OF_TOOL = {tool: kind for kind, tool in TOOL_OF_TYPE.items()}


class Metadata(Shape, frozen=True, omit_defaults=True):
    """What links a call to the others. A bare id is the `node_id` of an earlier record."""

    node_id: Id | None = None
    created_at: str | None = None
    based_on: list[Id] = []
    revises: Id | None = None
    thread: Id | None = None
    """The id that the call used or was given, such as `decision-1`."""


class Record(Shape, frozen=True):
    version: str
    timestamp: str
    session_id: str
    session_type: str
    data: dict[str, Any]
    metadata: Metadata


def call_of(node: Node) -> tuple[str, dict[str, Any]]:
    """The tool and the arguments of one of the family's steps."""
    if node.step.result is None:
        return THOUGHTS, chain.arguments_of(node)
    return node.step.tool or "", node.step.data or {}


def records_of(session: Session, now: int) -> list[Record]:
    family = Family(session)
    steps = family.steps()
    exported, stamp = {node.id for node in steps}, iso(now)
    records = []
    for node in steps:
        tool, arguments = call_of(node)
        arguments = family.thought(node) if tool == THOUGHTS else arguments
        kind = _TYPE_OF_TOOL.get(tool, TOOL_CALL)
        data = {"tool": tool, "arguments": arguments} if kind == TOOL_CALL else arguments
        revised = node.step.revision_of if tool != THOUGHTS else None
        metadata = Metadata(
            node_id=node.id,
            created_at=iso(node.time),
            based_on=list(
                public(r if r in exported else session.ref(r) for r in node.step.based_on)
            ),
            revises=_earlier_version(session, revised, exported),
            thread=thread_of(node),
        )
        records.append(Record("1.0.0", stamp, session.id, kind, data, metadata))
    return records


def thread_of(node: Node) -> str | None:
    """Only for the tools that make up an id when none is given."""
    defined = method_named(tool := node.step.tool or "")
    return thread_in(node, tool) if defined and defined.ids else None


def warn_of_left_out(call: Call, session: Session) -> None:
    """Other tools may have added steps that no record can hold."""
    family = Family(session)
    own = family.total + len(family.within(session.marked(FRESH))) + (not family.start)
    if (others := len(session.nodes) - family.start - own) > 0:
        call.warn(
            f"This leaves out {counted(others, 'step')} that other tools added. export_session "
            "with the format bundle keeps everything."
        )


def _earlier_version(session: Session, node_id: str | None, exported: set[str]) -> str | None:
    versions = session.versions(session[node_id]) if node_id else ()
    return next((version.id for version in versions if version.id in exported), None)
