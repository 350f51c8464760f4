from typing import Annotated, Literal

from msgspec import UNSET, UnsetType, json

from thoughtlog.adapters.tools.clear_thought._core import sessions
from thoughtlog.adapters.tools.clear_thought._core.family import Family
from thoughtlog.adapters.tools.clear_thought._core.shapes import SessionId
from thoughtlog.adapters.tools.clear_thought._saved.records import (
    Record,
    call_of,
    records_of,
    warn_of_left_out,
)
from thoughtlog.kernel import Call, Result, Shape, about, tool
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.wording import counted, one_line
from thoughtlog.projections.session.state import Session


class Arguments(Shape, frozen=True):
    format: Annotated[Literal["json", "summary"], about("json is what session_import takes")] = (
        "json"
    )
    session_id: SessionId = None


class Exported(Result, frozen=True):
    exact_text = True

    status: str
    session_id: str
    export: list[Record] | UnsetType = UNSET
    format: str | UnsetType = UNSET
    summary: str | UnsetType = UNSET

    def prose(self) -> str:
        return self.summary if isinstance(self.summary, str) else json.encode(self.export).decode()


@tool(example={"format": "summary"}, read_only=True, long_reply=True, refusal_text=sessions.failure)
def session_export(call: Call, args: Arguments) -> Exported:
    """The session's calls of Clear Thought's tools, as records for session_import or as a summary
    with a line for each. For a document or a diagram, use export_session."""
    session = sessions.named(call, args.session_id)
    warn_of_left_out(call, session)
    if args.format == "summary":
        return Exported("success", session.id, format="summary", summary=_summary(session))
    return Exported("success", session.id, export=records_of(session, call.now))


def _summary(session: Session) -> str:
    family = Family(session)
    steps = family.steps()
    lines = [f"Session {session.id}, begun {iso(session.created)}: {counted(len(steps), 'call')}."]
    for made in steps:
        node = family.worded(made)
        state = " (superseded)" if node.superseded else " (stale)" if node.stale else ""
        gist = " | ".join(node.step.content.split("\n\n", 2)[:2])
        lines.append(f"{node.id} {call_of(made)[0]}{state}: {one_line(gist, 240)}")
    return "\n".join(lines)
