"""Imports a bundle: one record for each call that the store lacks, all in one commit."""

import uuid
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import groupby

from msgspec import Raw, structs
from msgspec.msgpack import encode
from pyrsistent import pvector

from thoughtlog.adapters.bundles import NAME
from thoughtlog.adapters.bundles.anchors import rehomed, take_anchors
from thoughtlog.adapters.bundles.checking import require_sound
from thoughtlog.adapters.bundles.document import (
    Carried,
    anchors_in,
    calls_in,
    require_unchanged,
    unusable,
)
from thoughtlog.adapters.bundles.exporting import carried
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.importers.outcome import Outcome, Report
from thoughtlog.adapters.importers.source import Source
from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.dispatch.batch import Batch
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.credentials import about_secrets, warn_of_secrets
from thoughtlog.kernel.dispatch.request import Request
from thoughtlog.kernel.log.references import is_outside
from thoughtlog.projections.anchors.events import CodeCited, CodeFound
from thoughtlog.projections.provenance.events import Cited
from thoughtlog.projections.provenance.grounds import Grounds, mark_cited
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.lineage import own_history
from thoughtlog.projections.session.links import spread_since


def import_bundle(host: Host, caller: Caller, source: Source) -> Report:
    name = str(source.path)
    require_unchanged(source.original, name)
    calls, anchors = calls_in(source.text, name), anchors_in(source.text, name)
    require_sound(calls, name)
    report = host.dispatcher.perform_batch(partial(_plan, caller.project, name, calls))
    report.added = +report.added  # without the counts that are zero
    host.dispatcher.perform(
        "import",
        {"path": source.censor(name), "format": NAME},
        partial(_settle, report.session_ids, anchors),
        caller,
    )
    return report


def _plan(project: str, name: str, calls: list[Carried], batch: Batch) -> Report:
    plan = _Plan(batch, project, Report(name, NAME))
    for session_id, own in groupby(calls, lambda call: call.session_id):
        plan.take(session_id, list(own))
    return plan.report


@dataclass
class _Plan:
    """Adds to a batch the calls that the store lacks."""

    batch: Batch
    project: str
    report: Report
    parent: str = ""
    at: int = 0
    """Where in this store the calls so far have ended, and so where a fork of them starts."""

    def take(self, session_id: str, calls: list[Carried]) -> None:
        held = [
            (carried(one), one.record.header.position)
            for one in own_history(self.batch.snapshot, session_id)
        ]
        positions = {call.origin: position for call, position in held}
        ours = [call.origin for call, _ in held if not call.is_citation_update]
        theirs = [call.origin for call in calls if not call.is_citation_update]
        pairs = enumerate(zip(ours, theirs, strict=False))
        shared = next((n for n, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
        if held and not shared:
            raise Refusal(
                "session_exists",
                f"{self.report.path}: this store has a session {session_id} with another history. "
                "Nothing was imported. Import the bundle with another SESSION_DIR.",
                "path",
            )
        known = 0
        if held:
            known = 1 + next(n for n, call in enumerate(calls) if call.origin == theirs[shared - 1])
            while known < len(calls) and calls[known].origin in positions:
                known += 1
            self.at = positions[calls[known - 1].origin]
        if shared < min(len(ours), len(theirs)):
            self.parent = session_id
            self._take_as_fork(session_id, calls[known:])
            return
        if shared == len(ours) and calls[known:]:
            self.report.added["sessions"] += not held
            for call in calls[known:]:
                self._add(call)
        self.parent = session_id
        self.report.session_ids.append(session_id)

    def _take_as_fork(self, session_id: str, calls: list[Carried]) -> None:
        """Both stores went on from the same point. The same bundle always gives the same fork."""
        first = next(call for call in calls if not call.is_citation_update)
        origin = sha256(b"fork" + first.origin.encode())
        fork_id = str(uuid.UUID(bytes=origin.digest()[:16], version=4))
        title = self.batch.snapshot.state(SESSION, session_id).title
        forked = {"event": "session.forked", "title": f"{title} (from a bundle)", "id": fork_id}
        opening = Carried(
            origin.hexdigest(), fork_id, calls[0].time, first.agent, "import", {}, [forked]
        )
        self.report.oddities.append(
            f"Session {session_id} went on in both stores, so the bundle's side is the fork "
            f"{fork_id}. Compare them with diff_sessions, and join them with merge_sessions."
        )
        self.take(fork_id, [opening, *(structs.replace(one, session_id=fork_id) for one in calls)])

    def _add(self, one: Carried) -> None:
        here = {"parent": self.parent, "at": self.at}
        events = [
            Raw(encode(event | here if event["event"] == "session.forked" else event))
            for event in rehomed(one.events, self.project)
        ]
        origin = bytes.fromhex(one.origin)
        request = Request(one.tool, arguments=one.arguments, via="import", origin=origin)
        with self.batch.call(request, Caller(self.project, one.agent), one.time) as call:
            try:
                after = call.emit_encoded(SESSION, one.session_id, events)
            except LookupError:
                raise unusable(self.report.path, "its steps do not fit this store's") from None
        warn_of_secrets(call)
        self.report.oddities += [
            one for one in about_secrets(call.warnings) if one not in self.report.oddities
        ]
        self.at = call.position
        before = call.drafts[SESSION.stream(one.session_id)].before.state
        self.report.added.update(calls=1, steps=len(after.nodes) - len(before.nodes))


def _settle(session_ids: list[str], anchors: list[CodeCited | CodeFound], call: Call) -> Outcome:
    """Where this store has both a step and what cites it, they must agree on whether it holds."""
    take_anchors(call, session_ids[-1], anchors)
    for session_id in session_ids:
        session = call.state(SESSION, session_id)
        # A ground that only the answer rests on has no citing step.
        refs = sorted({*session.citers, *filter(is_outside, session.answer_supports())})
        mark_cited(call, refs)
        for ref in refs:
            if (sound := Grounds(call).is_sound(ref)) not in (None, session.is_sound(ref)):
                call.emit(SESSION, session_id, Cited(ref, bool(sound)))
        spread_since(call, structs.replace(session, flips=pvector()))
    return Outcome()
