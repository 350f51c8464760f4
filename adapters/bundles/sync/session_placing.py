"""Replays the versions of sessions. Each path through a session's versions is one session."""

from hashlib import sha256

from msgspec.structs import replace

from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.adapters.bundles.sync.placing import SYNC_TOOL, Placing
from thoughtlog.adapters.bundles.sync.session_events import (
    inherited,
    references_in,
    with_references,
)
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.request import Request
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.session import events
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.links import LINKS
from thoughtlog.projections.sync.events import (
    SESSION_KIND,
    Found,
    SessionChanged,
)

_RIVAL = " (other version)"


def _history(known: KnownVersions, first_id: str, session_id: str) -> list[SessionChanged]:
    """A session's versions, with their events as this store holds them."""
    paths, owners = known.branches(first_id)
    found = []
    for version in paths.get(session_id, ()):
        own, home = (
            [with_references(one, known.local_ref) for one in version.events],
            owners[version.id],
        )
        if home != session_id:
            own = [inherited(one, home, session_id, getattr(one, "title", "")) for one in own]
        if session_id != first_id and not version.parents:
            own[0] = replace(own[0], id=session_id, title=own[0].title + _RIVAL)
        found.append(replace(version, events=tuple(own)))
    return found


def copied_origins(known: KnownVersions, first_id: str, rival_id: str) -> set[bytes]:
    """The origins of the records that only give a rival version the history before the split."""
    paths, owners = known.branches(first_id)
    return {_origin(one) for one in paths.get(rival_id, ()) if owners[one.id] != rival_id}


def _origin(version: SessionChanged) -> bytes:
    return sha256(version.id.encode()).digest()


def has_moved_steps(before: KnownVersions, after: KnownVersions) -> bool:
    """Whether steps that this store has now belong to another session, as does what cites them."""
    ids = (item[1] for item in after.added if item[0] == SESSION_KIND)
    return any(
        not before.branches(one).owners.items() <= after.branches(one).owners.items() for one in ids
    )


def place_sessions(placing: Placing, before: KnownVersions) -> dict[str, str]:
    """Returns the new sessions that are rival versions, each with the one that it split from."""
    rivals = {}
    for _, first_id in placing.items(SESSION_KIND):
        for session_id in placing.known.branches(first_id).paths:
            held = _history(before, first_id, session_id)
            wanted = _history(placing.known, first_id, session_id)
            if held == wanted:
                continue
            was_deleted_unshared = not held and placing.state(SESSION, session_id).id
            if was_deleted_unshared or held != wanted[: len(held)]:
                held = _restart(placing, session_id)
            for version in wanted[len(held) :]:
                _replay(placing, session_id, version)
            if session_id != first_id and session_id not in before.branches(first_id).paths:
                rivals[session_id] = first_id
    placing.conflicts += filter(None, (_conflict(placing, *pair) for pair in rivals.items()))
    return rivals


def _conflict(placing: Placing, rival_id: str, first_id: str) -> str | None:
    first, rival = placing.state(SESSION, first_id), placing.state(SESSION, rival_id)
    if not rival.is_live:
        return None
    last = placing.known.branches(first_id).paths[rival_id][-1]
    return (
        f"Session {first_id}, {quoted(first.title)}, went on in two stores. The side of "
        f"{quoted(last.agent)} is now the session {rival_id}. Compare them with diff_sessions, "
        "join them with merge_sessions, and then delete the second."
    )


def _restart(placing: Placing, session_id: str) -> list[SessionChanged]:
    with placing.call() as call:
        call.emit(SESSION, session_id, events.SessionDeleted(), events.SessionRestarted())
    for owner in sorted(one for one in placing.state(ANCHORS).found if one.key == session_id):
        placing.anchor(owner, Found())
    return []


def _replay(placing: Placing, session_id: str, version: SessionChanged) -> None:
    for one in version.found:
        placing.anchor(replace(one.owner, key=session_id), Found(one.ids, one.anchors))
    if not version.events:
        return
    request = Request(version.tool, via=SYNC_TOOL, origin=_origin(version))
    caller = Caller(placing.caller.project, version.agent)
    with placing.batch.call(request, caller, version.time) as call:
        before = call.state(SESSION, session_id)
        after = call.emit(SESSION, session_id, *version.events)
    added = (after.nodes[slot].id for slot in range(len(before.nodes), len(after.nodes)))
    confirmed = (one.id for one in version.events if isinstance(one, events.StepConfirmed))
    placing.changed += map(after.ref, [*added, *confirmed])
    placing.changed += LINKS.flipped(session_id, before, after)
    for event in version.events:
        placing.cite(SESSION, session_id, references_in(event))
