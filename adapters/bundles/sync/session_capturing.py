"""Turns each new call of a session into a version, as a bundle carries it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast, get_args

from msgspec.structs import replace

from thoughtlog.adapters.bundles.sync.capturing import Capture, require_complete
from thoughtlog.adapters.bundles.sync.session_events import (
    inherited,
    with_references,
)
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.port import record_at, rows
from thoughtlog.kernel.log.record import read_header
from thoughtlog.kernel.log.references import is_outside
from thoughtlog.projections.anchors.events import CodeFound
from thoughtlog.projections.projects.fold import PROJECTS, STREAM_KEY
from thoughtlog.projections.provenance.events import Cited, citers_prefix
from thoughtlog.projections.session import events
from thoughtlog.projections.session.catalogue import project_tags
from thoughtlog.projections.session.fold import SESSION, project_tag
from thoughtlog.projections.session.lineage import Made, history, own_history
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.sync.events import (
    SessionChanged,
    SharedSessionEvent,
)

_SHARED = tuple(kind for kind in get_args(SharedSessionEvent) if kind is not Cited)


class _Change(NamedTuple):
    order: tuple[int, int]
    """A step is shared before anything that cites it."""
    session: Session
    made: Made
    found: list[CodeFound]


def capture_sessions(capture: Capture) -> None:
    snapshot, changes = capture.snapshot, list[_Change]()
    found: dict[str, dict[int, list[CodeFound]]] = defaultdict(lambda: defaultdict(list))
    for owner, entry in capture.found_for(SESSION.name):
        found[owner.key][entry.position].append(replace(entry.event, owner=replace(owner, key="")))
    tags = project_tags(snapshot, capture.project)
    for session_id in sorted({*_written_since(snapshot, capture.since), *found}):
        session = snapshot.state(SESSION, session_id)
        if session.id and project_tag(session.project) in tags:
            require_complete(snapshot, SESSION, session_id)
            changes += _changes(capture, session, found[session_id])
    for change in sorted(changes, key=lambda change: change.order):
        _share(capture, change)


def _written_since(snapshot: Snapshot, position: int) -> set[str]:
    prefix = SESSION.stream("")
    # A project that was merged in brings sessions that are older than the last sync.
    if not position or snapshot.folded(PROJECTS, STREAM_KEY).changed_at > position:
        labels: Iterator[str] = (filing.label for filing in snapshot.filings(prefix))
    else:
        stored = rows(snapshot.log, position, snapshot.position)
        labels = (label for row in stored for label in read_header(*row)[1].labels)
    return {label.removeprefix(prefix) for label in labels if label.startswith(prefix)}


def _changes(
    capture: Capture, session: Session, found: dict[int, list[CodeFound]]
) -> Iterator[_Change]:
    snapshot = capture.snapshot
    if capture.head(session.id).parents:
        calls = list(own_history(snapshot, session.id, capture.since))
    elif session.is_live or _is_cited(snapshot, session):
        calls = list(history(snapshot, session.id))
    else:
        return
    alone = found.keys() - {made.record.header.position for made in calls}
    calls += [Made(session.id, record_at(snapshot.log, position), []) for position in alone]
    for made in calls:
        position = made.record.header.position
        order = (max(position, session.opened_at), position)
        yield _Change(order, session, made, found.get(position, []))


def _is_cited(snapshot: Snapshot, session: Session) -> bool:
    prefixes = (citers_prefix(session.ref(node.id)) for node in session.nodes)
    return any(next(snapshot.filings(prefix), None) for prefix in prefixes)


def _share(capture: Capture, change: _Change) -> None:
    session, made, record = change.session, change.made, change.made.record
    own = [entry.event for entry in made.entries if isinstance(entry.event, _SHARED)]
    if made.session_id != session.id:
        own = [inherited(event, made.session_id, session.id, session.title) for event in own]
    if any(isinstance(event, events.AnswerGiven) for event in own):
        # An answer is outdated only by what goes stale after it.
        then = capture.snapshot.at(record.header.position).state(SESSION, made.session_id)
        refs = {*then.citers, *filter(is_outside, then.answer_supports())}
        at = next(n for n, event in enumerate(own) if isinstance(event, events.AnswerGiven))
        own[at:at] = [Cited(ref, then.is_sound(ref)) for ref in sorted(refs)]
    if own or change.found:
        head, time = (
            capture.head(session.id),
            (made.entries[0] if made.entries else record.header).time,
        )
        shared = tuple(with_references(event, capture.shared_ref) for event in own)
        stamp = ("", time, record.body.agent, head.first_id, head.parents, record.body.tool)
        version = SessionChanged(*stamp, shared, tuple(change.found))
        named = capture.add(version, record.body.details.origin or record.hash)
        head.follow(cast(SessionChanged, named), named.id)
