"""Recorded calls in plain words, with the title and the page of each item that they changed."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.adapters.bundles.sync.placing import SYNC_TOOL
from thoughtlog.adapters.bundles.sync.session_placing import copied_origins
from thoughtlog.adapters.dashboard.visit import Visit, link, step_link
from thoughtlog.adapters.dashboard.watch import watch_of
from thoughtlog.kernel.log.port import record_at
from thoughtlog.kernel.log.record import Record, label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.queries.effects import Effect, effects_of
from thoughtlog.projections.queries.outlines import Outlines
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.tasks.fold import board_at

_SYNC = "A sync"
_MOST_SHOWN = 12
_LONGEST_RUN_LISTED = 2


class Phrase(NamedTuple):
    verb: str
    text: str
    link: str
    more: int
    session: str
    """The title of a step's session."""


class Write(NamedTuple):
    position: int
    time: int
    agent: str
    effects: list[Effect]
    is_synced: bool = False
    """Its agent made it in another store, and its time is when it arrived."""
    earlier: int = 0
    """How many like calls just before it get no line of their own."""


def write_at(visit: Visit, position: int) -> Write:
    def read() -> Write:
        record = record_at(visit.snapshot.log, position)
        body, time = record.body, record.header.time
        effects = effects_of(record, is_sync=body.tool == SYNC_TOOL)
        if body.details.via == SYNC_TOOL and (rival := _copied_into(visit, record, effects)):
            begins = any(one.verb == "began the session" for one in effects)
            return Write(position, time, _SYNC, [Effect("split off", "session", rival)] * begins)
        # Of all that a sync places, only a change to a task is recorded under its own writer.
        if body.tool == SYNC_TOOL and any(one.kind != "task" for one in effects):
            return Write(position, time, _SYNC, effects)
        return Write(
            position, time, body.agent, effects, SYNC_TOOL in (body.tool, body.details.via)
        )

    return watch_of(visit).once(("write", position), read)


def _copied_into(visit: Visit, record: Record, effects: list[Effect]) -> str:
    """The other version of a session, if the record only copies shared history into it."""
    progress = visit.snapshot.state(SYNC, key := label_part(visit.project))
    rival = effects[0].ref.partition("#")[0] if effects else ""
    if not (first := progress.rivals.get(rival)):
        return ""
    copied = watch_of(visit).once(
        ("copied", rival, progress.position),
        lambda: copied_origins(KnownVersions(visit.snapshot, key), first, rival),
    )
    return rival if record.body.details.origin in copied else ""


def recent_activity(visit: Visit, outlines: Outlines) -> list[tuple[Write, list[Phrase]]]:
    """Latest first. Of a long run of like calls by one agent, only the last has a line."""
    positions = reversed(watch_of(visit).calls(visit.snapshot).writes)
    writes = (one for one in map(partial(write_at, visit), positions) if one.effects)
    return [(one, phrases(visit, outlines, one)) for one in islice(_joined(writes), _MOST_SHOWN)]


def phrases(visit: Visit, outlines: Outlines, write: Write) -> list[Phrase]:
    return [_phrase(visit, outlines, effect) for effect in write.effects]


def _joined(writes: Iterator[Write]) -> Iterator[Write]:
    def likeness(write: Write) -> object:
        effect, *others = write.effects
        session = Reference.parse(effect.ref).home if effect.kind == "step" else ""
        return write.position if others else (write.agent, write.is_synced, effect.verb, session)

    for _, run in groupby(writes, likeness):
        latest, *earlier = run
        if len(earlier) < _LONGEST_RUN_LISTED:
            yield from (latest, *earlier)
        else:
            yield latest._replace(earlier=len(earlier))


def _phrase(visit: Visit, outlines: Outlines, effect: Effect) -> Phrase:
    verb, kind, ref, text, more = effect
    target = session = ""
    if kind in ("session", "step"):
        outline = outlines.by_id.get(session_id := Reference.parse(ref).home or ref)
        title = outline.title if outline else session_id[:8]
        if kind == "step" and not text:
            text = watch_of(visit).once(("title", ref), partial(_step_title, visit, ref))
        text, session = (text, title) if kind == "step" else (title, "")
        target = step_link(ref)
    elif kind == "task":
        task = board_at(visit.snapshot, visit.project).task(ref)
        text, target = text or (task.description if task else ref), link("tasks", task=ref)
    elif kind == "fact":
        memory = memory_at(visit.snapshot, visit.project)
        fact = former.observation if (former := memory.former(ref)) else memory.observation(ref)
        text, target = fact.text if fact else ref, link("memory", fact=ref)
    elif kind == "entity":
        fact = memory_at(visit.snapshot, visit.project).stated(ref, text)
        target = link("memory", fact=fact.id) if fact else link("memory", entity=ref)
    return Phrase(verb, text, target, more, session)


def _step_title(visit: Visit, ref: str) -> str:
    session_id, step = Reference.parse(ref)
    node = visit.snapshot.state(SESSION, session_id).node(step)
    return (node.step.title if node else "") or step
