from typing import Any

from thoughtlog.adapters.host.protocol import host_of
from thoughtlog.adapters.tools._arguments import BasedOn
from thoughtlog.adapters.tools._guidance import warn_if_finished
from thoughtlog.adapters.tools._revising import MayRevise, unsettled
from thoughtlog.adapters.tools.clear_thought._core import sessions
from thoughtlog.adapters.tools.clear_thought._core.family import THOUGHTS, Family, ToolCalls, brief
from thoughtlog.adapters.tools.clear_thought._core.shapes import SessionId
from thoughtlog.adapters.tools.clear_thought._core.stats import remaining_thoughts
from thoughtlog.kernel import Call, tool
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.session import chain, rules
from thoughtlog.projections.session.state import Node, Session

_HISTORY = 20


class Arguments(chain.Thought, frozen=True):
    session_id: SessionId = None
    based_on: BasedOn = ()


class Recorded(MayRevise, frozen=True, kw_only=True, omit_defaults=True):
    status: str
    thought: str
    thought_number: int
    total_thoughts: int
    next_thought_needed: bool
    is_revision: bool | None = None
    revises_thought: int | None = None
    branch_from_thought: int | None = None
    branch_id: str | None = None
    needs_more_thoughts: bool | None = None
    branches: list[str]
    thought_history: list[dict[str, Any]]
    thought_history_length: int
    session_id: str
    node_id: str | None = None
    session_context: dict[str, Any]


@tool(
    example={
        "thought": "The timeouts began with the last deploy.",
        "thoughtNumber": 1,
        "totalThoughts": 4,
        "nextThoughtNeeded": True,
    }
)
def sequential_thinking(call: Call, args: Arguments) -> Recorded:
    """Think in numbered steps, in the same session as the other reasoning methods. Branch to try
    an alternative; revise a thought that proved wrong, which marks what followed from it stale."""
    settings = host_of(call).settings
    found, label = sessions.locate(call, args.session_id)
    session, node = sessions.opened(call, found, one_line(args.thought, 200)), None
    thought = chain.without_filler(session, args)
    if remaining_thoughts(settings, Family(session)) == 0:
        call.warn(
            "The session has as many thoughts as THOUGHTLOG_MAX_THOUGHTS allows, so this one was "
            "not added. Conclude, or begin another session."
        )
    else:
        warn_if_finished(call, session, args.session_id)
        node = add_thought(call, session, args, label)
    family = Family(rules.find_session(call, session.id))
    so_far = ToolCalls(family, THOUGHTS)
    history = family.history(so_far.calls[-_HISTORY:])
    return Recorded(
        status="success" if node else "limit_reached",
        **{name: getattr(thought, name) for name in chain.Thought.__struct_fields__},
        branches=_branches(family),
        thought_history=[{key: brief(value) for key, value in one.items()} for one in history],
        thought_history_length=so_far.count,
        session_id=label or session.id,
        node_id=node.id if node else None,
        session_context={
            "sessionId": session.id,
            "totalThoughts": so_far.count,
            "remainingThoughts": remaining_thoughts(settings, family),
            "recentThoughts": so_far.recent("thoughtNumber", "isRevision"),
        },
        **unsettled(call, session.id, node),
    )


def add_thought(
    call: Call, session: Session, args: Arguments, label: str | None, time: int | None = None
) -> Node:
    extra = {"sessionId": label} if label else None
    return chain.add_thought(
        call, session, args, args.based_on, time=time, extra=extra, tool=THOUGHTS
    )


def _branches(family: Family) -> list[str]:
    lines = {
        name: family.within(chain.line(family.session, name))
        for name in chain.branches(family.session)
    }
    return sorted((name for name in lines if lines[name]), key=lambda name: lines[name][0].slot)
