"""The decisions that change a session. Every tool family goes through these."""

import uuid
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from thoughtlog.kernel import Call, Event, Refusal
from thoughtlog.kernel.log.references import Reference, is_outside, public
from thoughtlog.kernel.wording import distinct, listed, one_line
from thoughtlog.projections.provenance.events import GroundsWidened
from thoughtlog.projections.provenance.grounds import (
    Grounds,
    check_sound,
    citing,
    find,
    is_reference,
)
from thoughtlog.projections.provenance.spread import Reached, spread
from thoughtlog.projections.session import earlier, slips
from thoughtlog.projections.session.events import (
    AnswerGiven,
    SessionOpened,
    Step,
    StepAdded,
    StepConfirmed,
)
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.lineage import relatives
from thoughtlog.projections.session.links import LINKS, spread_since
from thoughtlog.projections.session.lookup import LAST_SESSION, find_step
from thoughtlog.projections.session.lookup import find_node as find_node
from thoughtlog.projections.session.lookup import find_session as find_session
from thoughtlog.projections.session.state import Node, Session

_WARNED_OF = "outdated answer"
_TITLE_LENGTH = 60
_EXCERPT = "excerpt"
"""Marks a step whose title is the start of its text."""
RESTATED = "restated"
"""Marks a version that kept the text of the one before it, and so its data and result."""


class Revision(NamedTuple):
    old: Node
    new: Node
    dependents: list[Node]
    """The active steps of the session that rest on any earlier version, breadth first."""
    reached: list[Reached]
    """What rests on those versions or steps from outside the session."""
    computed: Sequence[Step] = ()
    """If it is a line of `calculate`: its new version, and all that was recomputed with it."""


class Placed(NamedTuple):
    node: Node
    dependents: list[Node]
    """As of a `Revision`. Empty if the step replaced none."""


def default_title(text: str) -> str:
    return text.strip()[:_TITLE_LENGTH].strip()


def with_excerpt_title(step: Step, lead: str = "") -> Step:
    """For a step that was given no title."""
    title = lead + one_line(step.content, _TITLE_LENGTH).rstrip("…")
    return structs.replace(step, title=title, marks=distinct((_EXCERPT, *step.marks)))


def _with_title_of(old: Step, step: Step) -> Step:
    """A title that a tool cut from the old text would go on saying what was corrected."""
    label, colon, rest = old.title.partition(": ")
    if old.tool or _EXCERPT in old.marks:
        whole = one_line(old.content, len(old.title) + 1)
        for lead, excerpt in (("", old.title), (label + colon, rest)):
            is_cut = _EXCERPT in old.marks or excerpt.endswith("…") or excerpt == whole
            if excerpt and is_cut and whole.startswith(excerpt.rstrip("…")):
                return with_excerpt_title(step, lead)
    return structs.replace(step, title=old.title)


def restated(old: Step, title: str, content: str) -> Step:
    """The next version of a step whose text stays, with all that was found about that text."""
    return structs.replace(
        old,
        title=title,
        content=content,
        # Without a tool, its flaws are slips in its sums, which are found anew.
        flaws=old.flaws if old.tool else (),
        # The other marks would count it as a further call, and as the last of its line.
        marks=(RESTATED, *(mark for mark in old.marks if mark == f"mode:{old.mode}")),
        outcome=None,
    )


def as_made(session: Session, node: Node) -> Node:
    """The version that `node` only restates, or else `node`."""
    return next((one for one in session.versions(node) if RESTATED not in one.step.marks), node)


def copied_from(before: Session, step: Step) -> Step | None:
    """The step whose result `step` took over. Working it out in its later place may differ."""
    old = before[step.revision_of].step if step.revision_of and RESTATED in step.marks else None
    return old if old and old.data == step.data else None


def open_session(
    call: Call,
    problem: str,
    title: str | None = None,
    *,
    tool: str | None = None,
    session_id: str | None = None,
    time: int | None = None,
) -> Session:
    """A new session with its root. Imports give `session_id`, a new lower-case UUID, and `time`."""
    session_id = session_id or str(uuid.uuid4())
    root = Step(id="n1", type="root", title="Problem", content=problem.strip(), tool=tool)
    opened = SessionOpened(title or default_title(problem), problem, session_id, time)
    call.remember(LAST_SESSION, session_id)
    return call.emit(SESSION, session_id, opened, StepAdded(root, time))


def session_for(call: Call, given: str | None, problem: str) -> Session:
    """The session named, else the one that this connection last wrote, else a new one."""
    if given:
        return find_session(call, given)
    warn_if_stateless(call)
    return remembered_session(call) or open_session(call, problem, tool=call.tool)


def warn_if_stateless(call: Call) -> None:
    if "stateless" in call.memo:
        call.warn("This connection keeps no state, so a session was opened. Pass on its sessionId.")


def remembered_session(call: Call, name: str = LAST_SESSION) -> Session | None:
    session = call.state(SESSION, call.memo[name]) if name in call.memo else None
    return session if session and session.is_live else None


def record(call: Call, session_id: str, *events: Event) -> Session:
    """Emit events that were already checked, and pass on any staleness that they cause."""
    before = call.state(SESSION, session_id)
    _write(call, session_id, *events)
    spread_since(call, before)
    return call.state(SESSION, session_id)


def add_step(
    call: Call, session_id: str, step: Step, *, time: int | None = None, quoted: bool = False
) -> Node:
    """Give `step` the next id and add it. Its parents and `based_on` are checked here.

    So are its sums, unless it is imported, with its `time`, or its text is `quoted` from others.
    """
    session = call.state(SESSION, session_id)
    parents = [find_node(session, parent, "parents") for parent in step.parents]
    for parent in parents:
        if not parent.sound:
            check_sound(call, Reference(session.id, parent.id), parent.id)
    step = structs.replace(
        step,
        id=session.next_id,
        parents=distinct(parent.id for parent in parents),
        based_on=read_refs(call, session, step.based_on),
    )
    if time is None and not quoted:
        step = slips.with_slips(call, step)
    events = [*citations(call, session, step.based_on), StepAdded(step, time)]
    return record(call, session_id, *events)[step.id]


def revise_step(
    call: Call,
    session_id: str,
    node_id: str,
    step: Step,
    *,
    based_on: Sequence[str] | None = None,
    time: int | None = None,
    field: str = "nodeId",
) -> Revision:
    """Replace a step with `step`, which takes its place in the graph.

    It gets the current versions of the old step's parents and, unless `based_on` is given, of its
    other supports. It keeps the old title, branch and mode where it has none, and the stage
    unless the same tool was called without one.
    """
    session = call.state(SESSION, session_id)
    old = active_node(session, node_id, "revised", field)
    if based_on is None:
        refs = current_versions(call, session, old.step.based_on)
    else:
        refs = read_refs(call, session, based_on)
        if looping := Grounds(call).first_resting_on(Reference(session.id, old.id), refs):
            raise Refusal(
                "cycle",
                f"basedOn: {public([looping])[0]} rests on {old.id}, so {old.id} cannot rest on "
                "it. Leave it out, or add a new step instead.",
                "basedOn",
            )
    if RESTATED in step.marks:
        refs = distinct([*refs, *current_versions(call, session, (one.ref for one in step.inputs))])
    step = structs.replace(
        step if step.title else _with_title_of(old.step, step),
        id=session.next_id,
        type="revision",
        revision_of=old.id,
        parents=current_versions(call, session, old.step.parents),
        based_on=refs,
        branch=step.branch or old.step.branch,
        mode=step.mode or old.step.mode,
        stage=step.stage or (None if step.tool and step.tool == old.step.tool else old.step.stage),
    )
    if time is None:
        step = slips.with_slips(call, step)
    _write(call, session_id, *citations(call, session, refs), StepAdded(step, time))
    recomputed = []
    if any(user.step.inputs for user in session.resting_on(old.id)) or session.failed:
        recomputed = recalculate(call, session_id, [old.id, step.id])
    reached = spread_since(call, session, [old.id, *recomputed])
    session = call.state(SESSION, session_id)
    new = session[step.id]
    _warn_if_still_stale(call, session, new)
    warn_of_outdated_answer(call, session)
    dependents = earlier.dependents(call, session, old.id, recomputed)
    return Revision(session[old.id], new, dependents, reached)


def warn_of_outdated_answer(call: Call, session: Session) -> None:
    """Once for each answer and connection, since settling a session takes several revisions."""
    answer = session.answer and f"{session.id} {session.answer.position}"
    if answer and call.memo.get(_WARNED_OF) != answer:
        call.remember(_WARNED_OF, answer)
        call.warn("The final answer is now outdated. Call finalize_thinking again when done.")


def recalculate(call: Call, session_id: str, changed: Sequence[str]) -> list[str]:
    """Recompute what uses the steps `changed`, and give the versions that are outdated by it."""
    # Most sessions have no numbers, and need not load the evaluator.
    from thoughtlog.projections.session.recalculation import Recalculation

    return Recalculation(call, call.state(SESSION, session_id)).follow(changed)


def put_step(
    call: Call, session_id: str, step: Step, *, time: int | None = None, field: str = "nodeId"
) -> Placed:
    """Add `step`, or replace the one in its `revision_of`, which the argument `field` named."""
    if not step.revision_of:
        return Placed(add_step(call, session_id, step, time=time), [])
    old, refs = step.revision_of, step.based_on or None
    revision = revise_step(call, session_id, old, step, based_on=refs, time=time, field=field)
    return Placed(revision.new, revision.dependents)


def confirm_step(call: Call, session_id: str, node_id: str, reason: str) -> list[Reached]:
    """Let a step rest on its supports' current versions. Gives what rests on all that it clears."""
    session = call.state(SESSION, session_id)
    node = active_node(session, node_id, "confirmed")
    if node.id in session.failed:
        fix = "Define it or its inputs again with calculate, or call its tool with `revises`."
        message = f"nodeId: {node.id} has an outdated result. {node.step.flaws[0]} {fix}"
        raise Refusal("not_recomputed", message, "nodeId")
    supports = current_versions(call, session, node.supports)
    events = [*citations(call, session, supports), StepConfirmed(node.id, reason, supports)]
    flipped = LINKS.flipped(session_id, session, _write(call, session_id, *events))
    reached = spread(call, flipped, flipped)
    session = call.state(SESSION, session_id)
    _warn_if_still_stale(call, session, session[node.id])
    return reached


def finalize(call: Call, session_id: str, answer: str, based_on: Sequence[str] = ()) -> Session:
    """Without `based_on`, the answer is taken to rest on the whole session."""
    session = call.state(SESSION, session_id)
    refs = read_refs(call, session, based_on)
    session = record(call, session_id, *citations(call, session, refs), AnswerGiven(answer, refs))
    slips.warn_of_slips(call, answer, "the answer", "Give the answer again.")
    if not refs and (stale := session.stale()):
        call.warn(
            f"The answer rests on stale steps: {listed([node.id for node in stale])}. "
            "Revise or confirm them, then finalize again."
        )
    if conflicts := session.open_conflicts():
        rivals = listed([f"{one.ours} or {one.theirs}" for one in conflicts])
        call.warn(f"A merge left rival versions: {rivals}. Choose with merge_sessions and `keep`.")
    return session


def citations(call: Call, session: Session, supports: Iterable[str]) -> list[Event]:
    """The events that make `session` follow those of `supports` that lie outside it."""
    found = {ref: Grounds(call).is_sound(ref) for ref in supports if is_outside(ref)}
    news = {
        ref: sound
        for ref, sound in found.items()
        if sound is not None and (ref not in session.citers or sound != session.is_sound(ref))
    }
    if _has_other_kinds(news) and not _has_other_kinds(session.citers):
        # A release that knows only steps would merge these citations in, and not follow them.
        for other in relatives(call.snapshot, session):
            call.emit(SESSION, other, GroundsWidened())
    return citing(call, SESSION, news)


def _has_other_kinds(refs: Iterable[str]) -> bool:
    return any(Reference.parse(ref).kind for ref in refs)


def inherited_citations(call: Call, session: Session) -> list[Event]:
    """The same for a new stream that starts with steps, whose outside supports may have changed."""
    named = filter(is_outside, session.answer.based_on if session.answer else ())
    found = {ref: Grounds(call).is_sound(ref) for ref in sorted({*session.citers, *named})}
    verdicts = {ref: session.is_sound(ref) if one is None else one for ref, one in found.items()}
    return citing(call, SESSION, verdicts)


def _write(call: Call, session_id: str, *events: Event) -> Session:
    call.remember(LAST_SESSION, session_id)
    return call.emit(SESSION, session_id, *events)


def active_node(session: Session, node_id: str, verb: str, field: str = "nodeId") -> Node:
    node = find_node(session, node_id, field)
    if node.replaced_by:
        raise Refusal(
            "superseded",
            f"{field}: {node.id} is superseded and cannot be {verb}. "
            f"Its current version is {session.current(node).id}.",
            field,
        )
    return node


def read_refs(call: Call, session: Session, refs: Iterable[str]) -> tuple[str, ...]:
    read = []
    for given in refs:
        if is_reference(call, given) and not session.node(given):
            ref = find(call, given, "basedOn")
        else:
            ref = find_step(call, given, session.id, "basedOn")
        # A step of the same session is kept as a bare id, which a fork reads as its own.
        read.append(ref.within(session.id))
        check_sound(call, ref, Reference.parse(read[-1]).public)
    return distinct(read)


def current_versions(call: Call, session: Session, supports: Iterable[str]) -> tuple[str, ...]:
    """Each of a step's supports, moved on to its current version. A deleted fact is left out."""
    current = (
        Grounds(call).current(one) if is_outside(one) else session.current(session[one]).id
        for one in supports
    )
    return distinct(filter(None, current))


def _warn_if_still_stale(call: Call, session: Session, node: Node) -> None:
    if node.stale:
        unsound = listed(public(one for one in node.supports if not session.is_sound(one)))
        call.warn(
            f"{node.id} is stale, because it rests on {unsound}. Revise or confirm that first."
        )
