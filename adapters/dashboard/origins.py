"""The change behind a cause: what it was, from what to what, where, when and by whom."""

from functools import partial
from typing import NamedTuple

from thoughtlog.adapters.dashboard.visit import SECOND, Visit, link, step_link
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.adapters.workspace.git import Edit
from thoughtlog.kernel.log.port import record_at, records
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import contrasted
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import KIND
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.provenance.changes import Change, changes_under
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.queries.causes import Cause
from thoughtlog.projections.queries.outlines import title_of
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.readings import is_line, name_of

_EDITS_BELIEVED = 60 * SECOND


class Origin(NamedTuple):
    kind: str
    """`code`, `step`, `number`, `fact` or `unknown`."""
    name: str
    verb: str
    link: str = ""
    place: str = ""
    """A path with its line, a session's title or an entity's name."""
    time: int | None = None
    """For code, when the change was noticed."""
    agent: str = ""
    was: str = ""
    now: str | None = None
    earlier: tuple[Change, ...] = ()
    """What had changed beneath it, such as the input of a result that was computed again."""
    edit: Edit | None = None
    """The last commit that changed the code's file. An earlier one may have changed the code."""
    is_uncommitted: bool = False


def origin_of(visit: Visit, cause: Cause) -> Origin:
    if not cause.grounds:
        return Origin("unknown", "Something", "changed, and has been settled since")
    grounds = Grounds(visit.snapshot)
    ref = grounds.at_home(next(iter(cause.grounds)))
    if (standing := grounds.standing(ref)) is None:
        return Origin("unknown", short_ref(str(ref)), "changed in another store")
    if ref.kind == KIND:
        return _of_code(visit, ref, cause.name)
    origin = _of_fact(visit, ref) if ref.kind else _of_step(visit, ref)
    beneath = (str(Reference.parse(one, ref.home)) for one in standing.rests_on)
    return origin._replace(earlier=changes_under(visit.snapshot, beneath)[-2:])


def _of_code(visit: Visit, ref: Reference, name: str) -> Origin:
    anchors = visit.snapshot.state(ANCHORS, ref.key)
    anchor, verdict = anchors.by_id[ref.version], anchors.verdict(ref.version)
    time = watch_of(visit).broken_at(visit.snapshot, anchors.checkout, ref.version)
    if verdict.path:
        verb = "is gone" if anchor.symbol and not verdict.line else "changed"
        place = f"{verdict.path}:{verdict.line}" if verdict.line else verdict.path
        origin = Origin(
            "code", anchor.symbol or name.removeprefix(f"{KIND}:"), verb, "", place, time
        )
    else:
        origin = Origin("code", anchor.path, "is gone", time=time)
    if not (workspace := visit.workspace) or visit.text("at") or not workspace.owns(anchor):
        return origin
    asked = anchor.commit, verdict.path or anchor.path
    key = ("edits", asked, workspace.commit(), time, visit.now // _EDITS_BELIEVED)
    edit, is_uncommitted = watch_of(visit).once(key, partial(workspace.edits, *asked))
    return origin._replace(edit=edit, is_uncommitted=is_uncommitted)


def _of_step(visit: Visit, ref: Reference) -> Origin:
    session = visit.snapshot.state(SESSION, ref.key)
    old = session[ref.item]
    new = session.current(old)
    said = ("step", old.step.title or old.id)
    where = step_link(session.ref(new.id)), title_of(session)
    if new.superseded:
        return Origin(*said, "was withdrawn", *where, was=old.step.content)
    texts = old.step.content, new.step.content
    if is_line(old.step) and is_line(new.step):
        said, texts = ("number", name_of(new.step)), contrasted(*texts)
    if session[old.replaced_by or old.id].step.revision_of == old.id:
        verb = "was computed again" if new.step.inputs else "was revised"
        return Origin(*said, verb, *where, new.time, new.agent, *texts)
    record = record_at(visit.snapshot.log, old.superseded_at)
    return Origin(*said, "lost a conflict", *where, record.header.time, record.body.agent, *texts)


def _of_fact(visit: Visit, ref: Reference) -> Origin:
    snapshot = visit.snapshot
    memory = snapshot.state(MEMORY, ref.key)
    former = memory.formers[ref.item]
    last = memory.current_id(ref.item)
    new, ended = memory.observation(last), memory.former(last)
    said = ("fact", "A fact", "was replaced" if new else "was forgotten")
    where = link("memory", fact=ref.item), former.entity
    if new:
        # A start at which nothing was written was given as `since`, and is not when it was told.
        at = snapshot.position_at
        time = new.start if new.since is None or at(new.start - 1) < at(new.start) else None
        return Origin(*said, *where, time, new.agent, former.observation.text, new.text)
    # Only its time is kept, and one that came by sync or import has no record at that time.
    until = (ended or former).until
    moment = snapshot.position_at(until - 1), snapshot.position_at(until)
    agents = {one.body.agent for one in records(snapshot.log, *moment, MEMORY.stream(ref.key))}
    agent = agents.pop() if len(agents) == 1 else ""
    return Origin(*said, *where, until, agent, former.observation.text)
