"""Compares every reply that a client was given with the final log. Each check yields problems."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any

from msgspec import json

from testkit.faults.ledger import MARK, Send, Sent
from thoughtlog.adapters.audit.verifying import verify
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.host.views import projection_named
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.dispatch.long_writes import FILLER
from thoughtlog.kernel.log.port import records
from thoughtlog.kernel.log.record import Record
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.session.catalogue import live_sessions
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.sheet import Sheet
from thoughtlog.projections.tasks.fold import board_at

SECRET = "zq7planted9xk"
"""What a campaign redacts. Texts are compared with it in place of its token."""

_TOKEN = re.compile(r"\[redacted-[0-9a-f-]+\]")
_MARKS = re.compile(r"mark\d{7}")
_NAMES_OF_CALL = ("idempotencyKey", MARK)
_OF_THE_MOMENT = ("position", "asOf", "warnings")
# They cut or weigh texts by their length, which a redaction changes.
_MEASURE_TEXTS = ("recall", "resume", "why")
_KEEP_THEIR_MARK = ("add_observations", "plan_tasks", "remember", "update_tasks", "complete_task")
# No client sends these: an operator's commands do, and a server that sees code change.
_UNSENT = ("sync", "rename_project", "merge_projects", "check_code")


def check(runtime: Runtime, calls: Sequence[Sent]) -> list[str]:
    """`runtime` is a new one, on a store that nobody writes any more."""
    verdict = verify(runtime, replay=True)
    if not verdict.ok:
        return [f"verify: {problem}" for problem in verdict.problems]
    snapshot = runtime.now()
    log = list(records(runtime.log, 0, snapshot.position))
    return [*against_log(log, calls), *in_order(calls), *against_views(snapshot, calls)]


def against_log(log: Sequence[Record], calls: Sequence[Sent]) -> Iterator[str]:
    by_mark: dict[str | None, list[Record]] = defaultdict(list)
    redacted: set[int] = set()
    for record in log:
        if redaction := record.body.details.redaction:
            redacted.update(redaction.digests)
        elif record.body.tool == FILLER:
            if record.body.changes or record.header.labels:
                yield f"invented: the filler at {record.header.position} is not empty"
        elif (record.body.details.via or record.body.tool) not in _UNSENT:
            arguments = record.arguments
            by_mark[arguments.get("idempotencyKey", arguments.get(MARK))].append(record)
    for sent in calls:
        own = by_mark.pop(sent.mark, [])
        positions = [record.header.position for record in own]
        if sum(bool(record.body.changes) for record in own) > 1:
            yield f"doubled: {sent.mark} took effect more than once, among {positions}"
        elif len(own) > sent.unanswered + bool(sent.reply):
            yield f"doubled: {sent.mark} has more records than attempts, at {positions}"
        if sent.reply is None:
            continue
        if (position := sent.reply["position"]) not in positions:
            yield f"lost: {sent.mark} was acknowledged at {position}, and is at {positions}"
        elif part := _differing(own[positions.index(position)], sent, position in redacted):
            yield f"changed: the {part} of {sent.mark} ({sent.tool}) at {position}"
        elif sent.reply.get("code") == "internal_error":
            yield f"crashed: {sent.tool} at {position}"
    for own in by_mark.values():
        yield f"invented: nobody sent the call at {own[0].header.position}"


def in_order(calls: Sequence[Sent]) -> Iterator[str]:
    """A call comes after every call, of any client, that was answered before it was sent."""
    answered = [(sent, sent.reply["position"]) for sent in calls if sent.reply]
    moments = [(sent.began, False, at) for sent, at in answered]
    moments += [(sent.ended, True, at) for sent, at in answered]
    latest = 0
    for _, is_end, position in sorted(moments):
        if is_end:
            latest = max(latest, position)
        elif position <= latest:
            yield f"out of order: the call at {position} was sent after {latest} was answered"


def against_views(snapshot: Snapshot, calls: Sequence[Sent]) -> Iterator[str]:
    kept: set[str] = set()
    for name in ("memory", "tasks"):
        projection = projection_named(name)
        for filing in snapshot.filings(projection.stream("")):
            state = snapshot.state(projection, filing.label.partition("/")[2])
            kept.update(_MARKS.findall(json.encode(projection.canonical(state)).decode()))
    claims: Counter[str] = Counter()
    for sent in calls:
        if (result := sent.result) is None:
            continue
        texts = str({key: one for key, one in sent.arguments.items() if key not in _NAMES_OF_CALL})
        if sent.tool in _KEEP_THEIR_MARK and sent.mark in texts and sent.mark not in kept:
            yield f"lost: what {sent.tool} wrote at {result['position']} is in no view"
        if sent.tool == "next_task" and result["task"]:
            claims[result["task"]["id"]] += 1
        steps = result["steps"] if sent.tool == "record_reasoning" else [result]
        for step in steps if "sessionId" in result and sent.tool != "confirm_step" else ():
            if name := step.get("nodeId"):
                node = snapshot.state(SESSION, result["sessionId"]).node(name)
                if node is None or node.position != result["position"]:
                    yield f"lost: {name} is not the step of position {result['position']}"
    yield from (f"doubled: task {one} was claimed {n} times" for one, n in claims.items() if n > 1)


def against_truth(
    snapshot: Snapshot, project: str, calls: Sequence[Sent], anchored: Mapping[str, bool]
) -> Iterator[str]:
    """What a checkout is told is stale, replaced or recomputed is what the writers made so."""
    memory = memory_at(snapshot, project)
    for name, is_broken in anchored.items():
        if (fact := memory.fact(name)) is None or memory.is_stale(fact) != is_broken:
            yield f"misjudged: the code of {name} is {'broken' if is_broken else 'whole'}"
    results = [(sent, sent.result) for sent in calls if sent.result]
    for sent, result in results:
        given = sent.arguments["facts"] if sent.tool == "remember" else ()
        for old in (old for fact in given for old in fact.get("replaces", ())):
            if (former := memory.former(old)) is None or former.successor != result["facts"][0][
                "id"
            ]:
                yield f"lost: {old} was replaced at {result['position']}"
    for session in {result["sessionId"] for sent, result in results if sent.tool == "calculate"}:
        sheet = Sheet(snapshot.state(SESSION, session))
        users, load = (step and step.result for step in map(sheet.named, ("users", "load")))
        if users and load and load["value"] != 3 * users["value"]:
            yield f"misjudged: load is not three times users in {session}"


def holdings(snapshot: Snapshot, project: str) -> dict[str, Any]:
    """By id, each fact, task and session as every store that syncs the project must have it."""
    memory, board, held = memory_at(snapshot, project), board_at(snapshot, project), {}
    for one in (one for entity in memory.entities() for one in entity.observations):
        held[one.id] = [one.text, sorted(one.replaces), memory.is_stale(one)]
    for task in board.tasks:
        notes = sorted(note.text for note in task.notes)
        held[task.id] = [task.description, task.closed, task.result, notes, board.is_stale(task)]
    for name, _ in live_sessions(snapshot, project):
        nodes = snapshot.state(SESSION, name).nodes
        held |= {f"{name}#{one.id}": [one.step.content, one.superseded, one.stale] for one in nodes}
    return dict(_plain(held))


def repeatable_reads(calls: Sequence[Sent], redacted_at: int) -> list[Sent]:
    reads = [
        sent
        for sent in calls
        if sent.result
        and "nextCursor" not in sent.result
        and "at" in toolbox()[sent.tool].common_arguments
        # Otherwise it read its connection's session, which a new connection does not have.
        and ("sessionId" in sent.arguments or "sessionId" not in sent.result)
        and (sent.tool not in _MEASURE_TEXTS or _seen(sent) >= redacted_at)
        # An export escapes the token that takes the secret's place, and states its own size.
        and SECRET not in sent.result.get("document", "")
    ]
    return sorted(reads, key=_seen)


def against_replay(send: Send, reads: Sequence[Sent]) -> Iterator[str]:
    """What a warm server answered must be what a new one finds at that position."""
    for sent in reads:
        answer = send(sent.tool, sent.arguments | {"at": str(_seen(sent))})
        assert answer
        assert sent.result
        then, now = (_timeless(one) for one in (sent.result, answer["structuredContent"]))
        if _TOKEN.search(json.encode(answer).decode()):
            then, now = _without_excerpts(then), _without_excerpts(now)
        if then != now:
            keys = [key for key in then | now if then.get(key) != now.get(key)]
            yield f"changed: {sent.tool} at {sent.result['position']} replays with other {keys}"


def _differing(record: Record, sent: Sent, is_redacted: bool) -> str | None:
    assert sent.reply
    details = record.body.details
    if (details.via or record.body.tool) != sent.tool:
        return "tool"
    # A toolset drops or renames the argument that chose the tool.
    recorded, given = _plain(record.arguments), _plain(sent.arguments)
    keys = recorded.keys() & given.keys() if details.via else recorded.keys() | given.keys()
    if any(recorded.get(key) != given.get(key) for key in keys):
        return "arguments"
    if (record.header.outcome == "refused") != sent.refused:
        return "outcome"
    if details.refusal:
        return None if details.refusal["code"] == sent.reply["code"] else "refusal"
    if "nextCursor" in sent.reply:
        return None
    if details.reply:
        return None if _timeless(details.reply.data) == _timeless(sent.reply) else "reply"
    # A redaction changes the salt, and a warning about files is added after the record is made.
    if details.result_digest and not is_redacted and "is stored, but" not in str(sent.reply):
        digest = sha256(record.body.salt + json.encode(sent.reply)).digest()
        return None if digest == details.result_digest else "result"
    return None


def _seen(sent: Sent) -> int:
    assert sent.reply
    return int(sent.reply.get("asOf", sent.reply["position"] - 1))


def _plain(value: Any) -> Any:
    return json.decode(_TOKEN.sub(SECRET, json.encode(value).decode()))


def _without_excerpts(value: Any) -> Any:
    """What a changed ground was and is now is cut to a length, which a redaction moves."""
    if isinstance(value, dict):
        return {key: _without_excerpts(value[key]) for key in value if key not in ("was", "now")}
    return [*map(_without_excerpts, value)] if isinstance(value, list) else value


def _timeless(reply: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in _plain(reply).items() if key not in _OF_THE_MOMENT}
