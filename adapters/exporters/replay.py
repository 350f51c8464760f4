"""Lists the changes that each recorded call made to a session."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import structs

from thoughtlog.adapters.exporters.document import Call
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.references import is_outside
from thoughtlog.projections.session.events import ConflictSettled, StepConfirmed
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.lineage import Made, history, own_history
from thoughtlog.projections.session.state import Session


class Replay:
    """Folds a session again, one record at a time. A fork begins with its parent's calls."""

    def __init__(self) -> None:
        self._calls: list[Call] = []
        self._state = SESSION.empty
        self._history: object = None
        self._position = 0

    def calls_of(self, snapshot: Snapshot, session: Session) -> tuple[Call, ...]:
        """Asked about the same session later, it reads only the records that are new."""
        this_history = (session.id, session.restarted_at, snapshot.head.generation)
        if this_history == self._history and snapshot.position >= self._position:
            calls, state = list(self._calls), self._state
            unread = own_history(snapshot, session.id, self._position)
        else:
            calls, state, unread = [], SESSION.empty, history(snapshot, session.id)
        for made in unread:
            before, state = state, SESSION.evolve(state, made.entries)
            calls += _calls_in(made, before, state)
        self._calls, self._state = calls, state
        self._history, self._position = this_history, snapshot.position
        return (*calls, *_code_check(calls[-1], state, session)) if calls else ()


def support_of(session: Session) -> tuple[str, ...]:
    """The session's own steps among those that `why` lists for its answer."""
    pending, found = list(session.answer_supports()), set[str]()
    while pending:
        if (step := pending.pop()) not in found and not is_outside(step):
            found.add(step)
            pending += session[step].supports
    return tuple(node.id for node in session.nodes if node.id in found) if found else ()


def _calls_in(made: Made, before: Session, after: Session) -> Iterator[Call]:
    _, record, entries = made
    events = [entry.event for entry in entries]
    call = Call(
        position=record.header.position,
        time=iso(entries[0].time if entries else record.header.time),
        agent=record.body.agent,
        tool=record.body.tool,
        confirmed=tuple(event.id for event in events if isinstance(event, StepConfirmed)),
    )
    settled = [event.dropped for event in events if isinstance(event, ConflictSettled)]
    return _changes(call, before, after, settled)


def _code_check(last: Call, recorded: Session, seen: Session) -> Iterator[Call]:
    """Broken code is in no record of the session, since it holds in one checkout only."""
    stale = tuple(node.id for node in seen.stale() if not recorded[node.id].stale)
    if stale or seen.answer != recorded.answer:
        yield Call(
            position=last.position,
            time=last.time,
            tool="check_code",
            turned_stale=stale,
            answer_outdated=bool(seen.answer and seen.answer.outdated),
        )


def _changes(call: Call, before: Session, after: Session, settled: list[str]) -> Iterator[Call]:
    added = [after.nodes[slot] for slot in range(len(before.nodes), len(after.nodes))]
    flipped = after.flipped_since(before)
    # A stale step that is revised was not sound before either, so it is not among the flips.
    ousted = [*(node.step.revision_of for node in added), *settled]
    replaced = [after[step] for step in ousted if step]
    touched = list({node.id: node for node in (*flipped, *added, *replaced)}.values())
    # An import or a merge brings a history in one call. It is replayed step by step all the same.
    if any(earlier.time != later.time for earlier, later in pairwise(added)):
        for node in added[:-1]:
            old = (node.step.revision_of,) if node.step.revision_of else ()
            yield structs.replace(call, time=iso(node.time), added=(node.id,), superseded=old)
        call, added = structs.replace(call, time=iso(added[-1].time)), added[-1:]
    answer = after.answer
    given = answer if answer and answer.position == call.position else None
    yield structs.replace(
        call,
        added=tuple(node.id for node in added),
        superseded=tuple(node.id for node in touched if node.superseded),
        turned_stale=tuple(node.id for node in touched if node.stale),
        cleared=tuple(
            node.id
            for node in touched
            if node.sound and node.slot < len(before.nodes) and before.nodes[node.slot].stale
        ),
        answer=given.text if given else None,
        support=support_of(after) if given else (),
        answer_outdated=bool(answer and answer.outdated),
    )
