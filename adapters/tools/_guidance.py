"""Guidance that several families give."""

from thoughtlog.kernel import Call
from thoughtlog.kernel.wording import counted, quoted
from thoughtlog.projections.provenance.affected import Affected
from thoughtlog.projections.session.state import Session

MAY_REPLACE = (
    "The older facts in `mayReplace` still count as true. If what you wrote overtakes one, send "
    "your fact again to remember or add_observations, with that id in `replaces`. "
    "If both hold, nothing is needed; remember both in one call if one is later marked `newer`."
)
_REMEDIES = {
    "step": "revise_step where one changes, and confirm_step where it holds",
    "answer": "finalize_thinking again",
    "fact": "remember, with `replaces` where one changes, or the same text where it holds",
    "task": "update_tasks, with a new basedOn",
}


def remedies(*kinds: str) -> str:
    """How stale items of these kinds are settled."""
    return " ".join(f"For {kind}s, use {how}." for kind, how in _REMEDIES.items() if kind in kinds)


def settle(affected: Affected, *own_steps: str) -> str | None:
    """What a change made stale, and what to do. `own_steps` are those that `affected` omits."""
    kinds = ["step"] * len(own_steps) + [one.kind for one in affected.details]
    if not kinds:
        return None
    counts = ", ".join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
    return f"Stale until re-checked: {counts}. {remedies(*kinds)}".rstrip()


def warn_if_finished(call: Call, session: Session, given: str | None) -> None:
    """Call it when a step is added to `session`. `given` is the id that the caller gave, if any."""
    if session.answer and not (given and session.id.startswith(given.lower())):
        call.warn(
            f"This step joined the finished session {session.id}, {quoted(session.title)}. "
            "For another problem, pass a sessionId from begin_thinking."
        )
