"""Adds a saved file to the store as a session of its own, for `thoughtlog import`."""

import uuid
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import json

from thoughtlog.adapters.importers.outcome import ImportStep, Outcome
from thoughtlog.adapters.tools.clear_thought._core.family import THOUGHTS, Family
from thoughtlog.adapters.tools.clear_thought._core.sessions import LONGEST_PROBLEM, is_uuid
from thoughtlog.adapters.tools.clear_thought._saved.reading import (
    SavedCall,
    is_record,
    read_record,
    records_in,
)
from thoughtlog.adapters.tools.clear_thought._saved.records import Metadata, call_of
from thoughtlog.adapters.tools.clear_thought._saved.restoring import Restorer, problem_of
from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.dispatch import limits
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.kernel.wording import shortened
from thoughtlog.projections.session import events, rules
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Node, Session

_UNREAD = "ct:unread"
"""Marks a step that holds, as it was, a record that is no valid call."""

Records = list[tuple[str, Any]]


def import_steps(document: Any, name: str) -> list[ImportStep]:
    records = list(records_in(document, "data"))
    return [partial(_merge, _session_id(document, records), name, records)] if records else []


def _session_id(document: Any, records: Records) -> str:
    first = records[0][1]
    holders = (one for one in (document, first) if isinstance(one, dict))
    given = str(next((one["sessionId"] for one in holders if one.get("sessionId")), ""))
    if is_uuid(given):
        return given.lower()
    # A name such as "default" may stand for many sessions, which their first calls tell apart.
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"clear-thought/{given}/{_text_of(first)}"))


def _merge(session_id: str, name: str, records: Records, call: Call) -> Outcome:
    """Adds the calls that the session lacks, so a later save of it can be imported too."""
    session = call.state(SESSION, session_id)
    if session.deleted_at is not None:
        return Outcome(oddities=[f"Session {session_id} was deleted here, and stays deleted."])
    if is_new := not session.id:
        session = _open(call, session_id, name, records)
    present, restorer = _by_content(session), Restorer(call, session_id)
    unread = {node.step.content for node in session.marked(_UNREAD)}
    oddities = []
    for path, record in records:
        try:
            saved = read_record(path, record)
            args = saved.arguments()
            if same := present.get(_content(saved.tool, args)):
                restorer.met(saved, same.popleft())
            else:
                restorer.add(saved, args, saved.time)
        except StoreFault:
            raise
        except Refusal as refusal:
            if (text := _text_of(record)) not in unread:
                oddities.append(f"{refusal.message} The record is kept as a plain step.")
                _keep_unread(call, session_id, text)
    added = len(call.state(SESSION, session_id).nodes) - len(session.nodes)
    counts = {"sessions": int(is_new), "steps": added}
    return Outcome(counts, oddities + restorer.warnings, [session_id])


def _open(call: Call, session_id: str, name: str, records: Records) -> Session:
    problem, time = name, None
    for path, record in records:
        with suppress(Refusal):
            saved = read_record(path, record)
            problem, time = problem_of(saved, saved.arguments()), saved.time
            break
    problem = problem[:LONGEST_PROBLEM]
    return rules.open_session(call, problem, name, session_id=session_id, time=time)


def _by_content(session: Session) -> dict[bytes, deque[Node]]:
    found: dict[bytes, deque[Node]] = {}
    family = Family(session, whole=True)
    for node in family.steps():
        tool, given = call_of(node)
        # A thought may have been saved before its text was corrected, or after.
        corrected = family.thought(node) if tool == THOUGHTS else given
        for sent in [given] if corrected == given else [given, corrected]:
            with suppress(Refusal):  # a redaction may have left it unreadable
                args = SavedCall("", tool, sent, Metadata(), None).arguments()
                found.setdefault(_content(tool, args), deque()).append(node)
    return found


def _content(tool: str, args: Any) -> bytes:
    return json.encode([tool, args], order="deterministic")


def _text_of(record: Any) -> str:
    """Without what changes from one save to the next."""
    kept = (
        {key: record.get(key) for key in ("sessionType", "data")} if is_record(record) else record
    )
    return shortened(json.encode(kept).decode(), limits.TEXT_CHARACTERS)


def _keep_unread(call: Call, session_id: str, text: str) -> None:
    parents = (call.state(SESSION, session_id).root.id,)
    step = events.Step(
        type="evidence", title="Imported record", content=text, parents=parents, marks=(_UNREAD,)
    )
    rules.add_step(call, session_id, step, quoted=True)
