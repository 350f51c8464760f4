"""The briefing's lines on a project's latest sessions."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.wording import counted, listed, one_line, quoted
from thoughtlog.projections.queries.briefing.budget import Item, Rank, Section, signature
from thoughtlog.projections.session.catalogue import latest_sessions
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session

# Each of them has to be folded, so these bound the briefing's cost.
_MOST_SESSIONS = 30
_MOST_STEPS = 1_500
_MOST_NAMED = 3


def recent(snapshot: Snapshot, project: str) -> list[Session]:
    """Latest first. A very long one is passed over, unless it is the latest."""
    found: list[Session] = []
    steps = 0
    for session_id, note in latest_sessions(snapshot, project, _MOST_SESSIONS):
        if not found or steps + note.size <= _MOST_STEPS:
            steps += note.size if found else 0
            found.append(snapshot.state(SESSION, session_id))
    return found


def is_under_way(session: Session) -> bool:
    """Whether it has no answer, or has been worked on since its answer."""
    answer = session.answer
    return (
        not answer or session.nodes[-1].position > answer.position or bool(session.open_conflicts())
    )


def described(session: Session) -> str:
    last = f"last by {one_line(session.writers()[-1], 40)} at {iso(session.updated)[:16]}Z"
    origin = f", a fork of {session.origin.session[:8]}" if session.origin else ""
    return f"{one_line(session.title)} ({counted(len(session.nodes), 'step')}, {last}{origin})"


def decision(session: Session) -> Item | None:
    """Its answer or, for the tools that give none, the conclusion with which it ends."""
    last = session.nodes[-1]
    if answer := session.answer:
        text, mark = answer.text, " [outdated]" * answer.outdated
    elif last.kind == "conclusion" and not last.superseded:
        text, mark = last.step.content, " [stale]" * last.stale
    else:
        return None
    lead = f"- {session.id[:8]}{mark} {one_line(session.title, 60)} => "
    return Item(lead, text, signature=_signature(session))


def unfinished(session: Session) -> Item:
    lead = f"- {session.id[:8]} [{counted(len(session.nodes), 'step')} so far] "
    return Item(lead, session.title, signature=_signature(session))


def listings(sessions: Sequence[Session]) -> Iterator[Section]:
    sheets = {one.id: unfinished(one) for one in sessions if _only_calculates(one)}
    undecided = [unfinished(one) for one in sessions if not (one.id in sheets or decision(one))]
    latest = partial(Section, is_sample=True, is_recent=True)
    heading = "## Unfinished sessions (resume one by its sessionId)"
    yield latest("unfinished sessions", heading, Rank.USEFUL, undecided)
    decided = list(filter(None, map(decision, sessions)))
    yield latest("decisions", "## Recent decisions", Rank.USEFUL, decided)
    yield latest("calculations", "## Recent calculations", Rank.DETAIL, list(sheets.values()))


def _only_calculates(session: Session) -> bool:
    """Nobody posed a problem in it, so it waits for no answer."""
    if session.nodes[0].step.tool != "calculate" or decision(session):
        return False
    return all(node.step.outcome for node in session.nodes if node.slot)


def other_stale(sessions: Sequence[Session], told: Collection[str]) -> Iterator[Section]:
    """Fixing a fault rightly outdates the session that found it, so these share one line."""
    if stale := [one for one in sessions if one.id not in told and one.stale()]:
        names = [f"{one.id[:8]} {quoted(one_line(one.title), 40)}" for one in stale]
        line = f"Other sessions with stale steps: {listed(names, _MOST_NAMED)}."
        yield Section("stale sessions", "", Rank.USEFUL, [Item(line, "")], is_sample=True)


def _signature(session: Session) -> str:
    agent = (session.answer or session.nodes[-1]).agent
    return signature(agent, session.updated)
