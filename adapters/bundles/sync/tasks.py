"""Tasks are shared field by field. Leases are not, so a leased task is shared as to do."""

from collections.abc import Iterator
from typing import Any

from thoughtlog.adapters.bundles.sync.capturing import Capture, differences, found_in
from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.adapters.bundles.sync.placing import Placing
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.projects.moving import ItemEvent
from thoughtlog.projections.sync.conflicts import task_fields_set
from thoughtlog.projections.sync.events import TASK, Found, Note, TaskChanged, Version
from thoughtlog.projections.tasks import events
from thoughtlog.projections.tasks.fold import TASKS
from thoughtlog.projections.tasks.state import Task

Fields = dict[str, Any]

_EDITED = (*events.EDITABLE, "reason")
_EMPTY = {name: getattr(events.TaskPlanned("", ""), name) for name in events.EDITABLE}
_EMPTY |= {"reason": "", "notes": set(), "found": Found()}


def _parent(fields: Fields) -> str | None:
    return fields.get("parent")


def _shared(known: KnownVersions, task_id: str) -> Fields:
    """What its versions give, in this store's references."""
    merged = known.merged(item := (TASK, task_id))
    fields: Fields = _EMPTY | merged.fields
    notes = {_conflict_note(name, version) for name, version in merged.contested}
    fields |= {"based_on": known.local_refs(fields["based_on"]), "notes": fields["notes"] | notes}
    is_top = known.loop(item, _parent)[:1] == (task_id,)
    return fields | {"parent": ""} if is_top else fields


def _conflict_note(name: str, version: Version) -> Note:
    value = quoted(getattr(version, name), 2_000)
    return Note(version.time, version.agent, f"{events.CONFLICT_NOTE}{name}, this one to {value}.")


def _held(known: KnownVersions, task: Task, shared: Fields) -> Fields:
    fields = {name: getattr(task, name) for name in _EDITED}
    if task.lease and shared["status"] != "in-progress":
        fields["status"] = "todo"
    return fields | {"based_on": known.rekeyed(task.based_on)}


def _notes(task: Task | None) -> set[Note]:
    return {Note(one.time, one.agent, one.text) for one in task.notes} if task else set()


def capture_tasks(capture: Capture) -> None:
    changed = {owner.item: entry for owner, entry in capture.found_for(TASKS.name)}
    entries = capture.entries(TASKS)
    changed |= {one.event.id: one for one in entries if hasattr(one.event, "id")}
    board = capture.snapshot.state(TASKS, capture.key) if changed else TASKS.empty
    setters = task_fields_set(board, entries)
    for task in filter(None, map(board.task, changed)):
        shared = _shared(capture.stored, task.id)
        here = _held(capture.stored, task, shared)
        found = found_in(capture.anchors, Owner(TASKS.name, task.id))
        fields = differences(here | {"found": found}, shared)
        # Choosing the value that is in use changes nothing here, but settles the conflict for all.
        contested = capture.stored.merged((TASK, task.id)).conflicts
        fields |= {name: here[name] for name in contested if (task.id, name) in setters}
        # Whoever claimed it or left a note afterwards did not make the edit.
        edits = [setters[task.id, name] for name in fields if (task.id, name) in setters]
        entry = max(edits, key=lambda one: one.position, default=changed[task.id])
        if "created" not in shared:
            fields |= {"description": task.description, "author": task.agent}
            fields |= {"created": task.created}
        if "status" in fields or "reason" in fields:  # they win or lose together
            fields |= {"status": here["status"], "reason": here["reason"]}
        if notes := _notes(task) - shared["notes"]:
            fields["notes"] = tuple(sorted(notes))
        if fields:
            fields["updated"] = task.updated
        capture.add_change(TaskChanged, (TASK, task.id), entry, fields, ref=task.id)


def place_tasks(placing: Placing, stored: KnownVersions) -> None:
    known, items = placing.known, placing.items(TASK)
    looped = (one for item in items for each in (stored, known) for one in each.loop(item, _parent))
    ids = {*(task_id for _, task_id in items), *looped}
    wanted = {one: _shared(known, one) for one in sorted(ids) if known.versions((TASK, one))}
    board, moves = placing.state(TASKS) if wanted else TASKS.empty, list[ItemEvent]()
    for task_id, shared in sorted(wanted.items(), key=lambda item: item[1]["created"]):
        moves += _task_events(known, task_id, board.task(task_id), shared)
        placing.anchor(Owner(TASKS.name, task_id), shared["found"])
    placing.write(TASKS, [*moves, *map(ItemEvent, events.widening(one.event for one in moves))])


def _task_events(
    known: KnownVersions, task_id: str, task: Task | None, shared: Fields
) -> Iterator[ItemEvent]:
    fields, reason = {name: shared[name] for name in events.EDITABLE}, shared["reason"]
    if task is None:
        times = {"created": shared["created"], "updated": shared["updated"]}
        planned = events.TaskPlanned(task_id, **fields, **times)
        yield ItemEvent(planned, shared["author"], planned.based_on)
    else:
        fields = differences(fields, _held(known, task, shared))
        is_reset = task.reason not in ("", reason)  # only a change of status clears it
        if is_reset:
            fields["status"] = shared["status"]
        writers = known.merged((TASK, task_id)).writers
        own = {"updated": shared["updated"], "renews": not task.lease}
        for writer in dict.fromkeys(map(writers.get, fields)):
            theirs = {name: one for name, one in fields.items() if writers.get(name) == writer}
            if is_reset and "status" in theirs:
                yield ItemEvent(events.TaskUpdated(task_id, status="todo"), writer)
            update = events.TaskUpdated(task_id, **theirs, **own)
            yield ItemEvent(update, writer, shared["based_on"])
    held, lacks_reason = _notes(task), task is None or task.reason != reason or "status" in fields
    for note in sorted(shared["notes"]):
        is_reason = lacks_reason and note.text == reason
        if is_reason or note not in held:
            noted = events.TaskNoted(task_id, note.text, note.agent, note.time, is_reason)
            yield ItemEvent(noted, note.agent)
