"""Chooses the session that a call goes to."""

import re
import uuid

from msgspec import json

from thoughtlog.kernel import Call, Refusal, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import UUID
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.session import rules
from thoughtlog.projections.session.catalogue import matching_ids
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.lookup import LAST_SESSION
from thoughtlog.projections.session.state import Session

_UUID = re.compile(UUID, re.IGNORECASE)
_RESERVED = "reserved_session"
LONGEST_PROBLEM = 2_000


def locate(call: Call, given: str | None) -> tuple[Session | None, str | None]:
    """The session named, else the connection's, else None; and `given` if it is only a label."""
    if given and any(call.state(SESSION, one).id for one in matching_ids(call.snapshot, given)):
        return rules.find_session(call, given), None
    if given == call.memo.get(_RESERVED):
        given = None
    if given and is_uuid(given):
        call.warn(
            f"sessionId {quoted(given)} names no session, so it was taken as your own label. "
            "list_sessions has the ids."
        )
    return rules.remembered_session(call), given


def named(call: Call, given: str | None) -> Session:
    """For the session tools: like `locate`, but an id that names no session is a mistake."""
    if given and is_uuid(given) and given != call.memo.get(_RESERVED):
        return rules.find_session(call, given)
    session, label = locate(call, given)
    if label:
        call.warn(f"sessionId {quoted(label)} is no session's id, so this connection's was used.")
    if session is None:
        if "stateless" in call.memo:
            call.warn("This connection keeps no state, so it has no session. Pass a sessionId.")
        call.remember(_RESERVED, _reserve(call.snapshot, call.memo))
    return session or Session(id=call.memo[_RESERVED], created=call.now, updated=call.now)


def of_connection(snapshot: Snapshot, memo: dict[str, str], now: int) -> Session:
    """What `named` gives without an id, outside a call."""
    session = snapshot.state(SESSION, memo[LAST_SESSION]) if LAST_SESSION in memo else Session()
    if session.is_live:
        return session
    memo[_RESERVED] = _reserve(snapshot, memo)
    return Session(id=memo[_RESERVED], created=now, updated=now)


def opened(call: Call, session: Session | None, problem: str) -> Session:
    """`session` if it is in the store, else a new one under the id that reads have promised."""
    if session and session.nodes:
        return session
    rules.warn_if_stateless(call)
    reserved = _reserve(call.snapshot, call.memo)
    return rules.open_session(call, problem[:LONGEST_PROBLEM], tool=call.tool, session_id=reserved)


def failure(refusal: Refusal) -> str:
    """How the session tools word a refusal."""
    return json.encode({"status": "error", "error": refusal.message}).decode()


def is_uuid(text: str) -> bool:
    return bool(_UUID.fullmatch(text))


def _reserve(snapshot: Snapshot, memo: dict[str, str]) -> str:
    """A read opens no session, so it reports the id that the first write will use."""
    promised = memo.get(_RESERVED)
    return promised if promised and not snapshot.state(SESSION, promised).id else str(uuid.uuid4())


def note_thread(call: Call, session: Session, mark: str) -> None:
    """Let a connection that knows only a thread's name find its session."""
    call.labels[_label(call, mark)] = session.id.encode()


def home_of_thread(call: Call, mark: str) -> Session | None:
    """The session of this project that last added to a thread."""
    filing = next(call.snapshot.filings(_label(call, mark)), None)
    session = call.state(SESSION, filing.note.decode()) if filing else Session()
    return session if session.is_live else None


def _label(call: Call, mark: str) -> str:
    return f"thread/{label_part(call.project, mark)}"
