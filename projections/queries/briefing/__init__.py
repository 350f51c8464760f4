"""The briefing from which an agent resumes a project or a session, within a size budget."""

from collections.abc import Sequence
from typing import NamedTuple

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.queries.briefing import sessions
from thoughtlog.projections.queries.briefing.budget import Section, fill
from thoughtlog.projections.queries.briefing.steps import StepSections
from thoughtlog.projections.queries.briefing.work import Focus as Focus
from thoughtlog.projections.queries.briefing.work import Newer, WorkSections
from thoughtlog.projections.session.state import Session

_SMALL = 1_000
"""With less room than this, the title and the closing line are cut to the least."""


class Briefing(NamedTuple):
    text: str
    left_out: dict[str, int]
    session_id: str | None


def project_briefing(
    snapshot: Snapshot,
    project: str,
    now: int,
    room: int,
    newer: Newer,
    focus: Sequence[Focus] | None = None,
) -> Briefing:
    """At most `room` characters. `focus` is what a search for the work at hand found."""
    recent = sessions.recent(snapshot, project)
    latest = recent[0] if recent else None
    # The latest session is given in full while it is under way, unless the work lies elsewhere.
    shown = latest if latest and sessions.is_under_way(latest) else None
    if shown and focus and not any(one.ref.startswith(shown.id) for one in focus):
        shown = None
    steps = StepSections(snapshot, shown, is_recent=True) if shown else None
    heading = f"# Latest session: {sessions.described(shown)}" if shown and room >= _SMALL else ""
    own = [*steps.essential(heading), *steps.open_ends(), *steps.rest()] if steps else []
    work = WorkSections(snapshot, project, now, room, focus or (), shown, newer)
    others = recent[1:] if shown else recent
    sections = [
        work.pinned(),
        *work.stale(steps.told if steps else set(), everywhere=True),
        *sessions.other_stale(recent, {*work.stale_sessions, shown.id if shown else ""}),
        work.in_focus(),
        *work.tasks(),
        *sessions.listings([one for one in others if one.id not in work.matched_sessions]),
        work.related(),
        work.recent_facts(),
        *own,
    ]
    lines = [f"# Project {one_line(names_at(snapshot).title(project))}"] * (room >= _SMALL)
    lines += [f"Latest sessionId: {latest.id}"] if latest else []
    if not any(one.items for one in sections):
        lines.append("Nothing is recorded yet. Start with remember or record_reasoning.")
    elif focus is not None and not focus:
        lines.append("Nothing matches the query.")
    return _assembled("\n".join(lines), sections, room, latest)


def session_briefing(
    snapshot: Snapshot,
    session: Session,
    now: int,
    room: int,
    newer: Newer,
    focus: Sequence[Focus] | None = None,
) -> Briefing:
    """The same for one session, with the tasks of its project and the facts that bear on it."""
    steps = StepSections(snapshot, session)
    own = [*steps.essential(), *steps.open_ends()]
    project = names_at(snapshot).key(session.project)
    work = WorkSections(snapshot, project, now, room, focus or (), session, newer)
    sections = [
        *own,
        work.pinned(),
        *work.stale(steps.told, everywhere=False),
        work.in_focus(),
        *work.tasks(),
        work.related(),
        *steps.rest(),
    ]
    title = f"# {sessions.described(session)}\n" * (room >= _SMALL) + f"sessionId: {session.id}"
    return _assembled(title, sections, room, session)


def _assembled(title: str, sections: list[Section], room: int, session: Session | None) -> Briefing:
    # The closing line depends on what fits, and what fits on its length.
    closing, reserved = "", -1
    while len(closing) > reserved:
        reserved = len(closing)
        fill(sections, room - len(title) - reserved - 1)
        closing = _closing(sections, room)
    lines = [title, *(line for one in sections for line in one.lines()), closing]
    left_out = {one.name: one.left_out for one in sections if one.left_out}
    return Briefing("\n".join(filter(None, lines)), left_out, session.id if session else None)


def _closing(sections: list[Section], room: int) -> str:
    short = [one for one in sections if one.left_out]
    stale = [f"{one.name} ({one.left_out:,}: {one.stale_call})" for one in short if one.stale_call]
    gaps = stale + [f"{one.name} ({one.left_out:,})" for one in short if not one.stale_call]
    gaps += ["the ends of long texts"] * any(one.is_cut for one in sections)
    if not gaps:
        return ""
    line = (
        f"Left out: {', '.join(gaps)}. Raise maxTokens, or call why (grounds), recall "
        "(search), list_tasks or get_session (whole steps, by nodeIds)."
    )
    if room >= max(_SMALL, 3 * len(line)):
        return line
    if not stale:
        return "Much is left out: raise maxTokens."
    # However small the budget, what is left out must not pass for sound.
    line = f"Left out: {', '.join(stale)} and more. Raise maxTokens."
    count = sum(one.left_out for one in short if one.stale_call)
    return line if room >= 3 * len(line) else f"{count:,} stale left out: raise maxTokens."
