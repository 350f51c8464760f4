"""Renames and merges projects. History is never rewritten: a name is made to lead elsewhere."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.kernel import Call, Projection, Refusal, Result, Snapshot
from thoughtlog.kernel.dispatch.batch import Batch
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.request import Request
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.wording import listed, nearest, quoted
from thoughtlog.projections.anchors import moving as anchors
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.memory import moving as facts
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.memory.links import LINKS
from thoughtlog.projections.memory.rules import settle
from thoughtlog.projections.projects.events import ProjectMerged, ProjectMoved, ProjectRenamed
from thoughtlog.projections.projects.fold import PROJECTS, STREAM_KEY, names_at
from thoughtlog.projections.projects.moving import ItemEvent
from thoughtlog.projections.provenance.events import GroundsWidened
from thoughtlog.projections.provenance.grounds import citing
from thoughtlog.projections.provenance.spread import spread
from thoughtlog.projections.queries.projects import Holdings, holdings, is_used, projects_in
from thoughtlog.projections.tasks import moving as tasks
from thoughtlog.projections.tasks.fold import TASKS

_MERGE = "merge_projects"


def rename(host: Host, caller: Caller, name: str) -> None:
    """Gives the caller's project another name."""
    if name != name.strip() or name in ("", ".", "auto") or not name.isprintable():
        message = f"NEW: {quoted(name)} cannot name a project. Choose another name."
        raise Refusal("invalid_argument", message, "NEW")
    host.dispatcher.perform("rename_project", {"name": name}, partial(_rename, name), caller)


def _rename(name: str, call: Call) -> Result:
    names = names_at(call.snapshot)
    _require_used(call.snapshot, call.project, "OLD")
    if names.key(name) != call.project:
        if is_used(call.snapshot, name):
            message = (
                f"NEW: there is a project {quoted(name, 200)}. Choose another name, or join the "
                "two with `thoughtlog projects merge`."
            )
            raise Refusal("project_exists", message, "NEW")
        _close_streams(call, name)
    if names.title(call.project) != name:
        call.emit(PROJECTS, STREAM_KEY, ProjectRenamed(name, label_part(name)))
    return Result()


def merge(host: Host, caller: Caller, source: str) -> Holdings:
    """Moves all of `source` to the caller's project in one commit, and says how much that was."""
    return host.dispatcher.perform_batch(partial(_merge, caller, source))


def _merge(caller: Caller, given: str, batch: Batch) -> Holdings:
    before, names = batch.snapshot, names_at(batch.snapshot)
    source, target = names.key(given), names.key(caller.project)
    _require_used(before, source, "SOURCE")
    if source == target:
        message = f"SOURCE and TARGET are both the project {quoted(names.title(source), 200)}."
        raise Refusal("invalid_argument", message, "TARGET")
    old, new, now = label_part(source), label_part(target), max(clock.now(), before.head.time)
    memory, board = before.state(MEMORY, old), before.state(TASKS, old)
    is_cited = any(isinstance(one.event, GroundsWidened) for one in before.entries(MEMORY, old))
    request = Request(_MERGE, arguments={"source": names.title(source)})
    with batch.call(request, Caller(target, caller.agent), now) as call:
        call.emit(PROJECTS, STREAM_KEY, ProjectMerged(old))
        _close_streams(call, source)
        call.emit(MEMORY, new, *[GroundsWidened()] * is_cited)
        call.emit(ANCHORS, new, *anchors.moving(before.state(ANCHORS, old)))
        own_memory, own_board = call.state(MEMORY, new), call.state(TASKS, new)
    moves: list[tuple[Projection[Any], Any, list[ItemEvent]]] = [
        (MEMORY, memory, list(facts.moving(memory, own_memory, is_cited=is_cited))),
        (TASKS, board, list(tasks.moving(board, own_board, now))),
    ]
    # A fold takes an item's writer from its record, so each writer's items get a record.
    passed_on = replace(request, via=_MERGE)
    for projection, _, items in moves:
        for agent, run in groupby(items, lambda item: item.agent or caller.agent):
            with batch.call(passed_on, Caller(target, agent), now) as call:
                call.emit(projection, new, *(item.event for item in run))
    with batch.call(passed_on, Caller(target, caller.agent), now) as call:
        for projection, state, items in moves:
            verdicts = {ref: ref not in state.unsound for item in items for ref in item.cites}
            call.emit(projection, new, *citing(call, projection, verdicts))
        # Equal facts became one, which is stale if either was.
        settle(call, own_memory, "SOURCE")
        changed = call.state(MEMORY, new).changed_since(own_memory)
        spread(call, [LINKS.ref(new, fact) for fact in changed])
    return holdings(before, source)


def _close_streams(call: Call, name: str) -> None:
    call.emit(MEMORY, label_part(name), ProjectMoved())
    call.emit(TASKS, label_part(name), ProjectMoved())


def _require_used(snapshot: Snapshot, project: str, field: str) -> None:
    if not is_used(snapshot, project):
        raise unknown_project(snapshot, project, field)


def unknown_project(snapshot: Snapshot, given: str, field: str) -> Refusal:
    known = sorted(projects_in(snapshot))
    if near := nearest(given, known):
        hint = f"Did you mean {quoted(near, 200)}?"
    else:
        hint = f"There are: {listed([quoted(name, 200) for name in known], 5) or 'none'}."
    message = f"{field}: there is no project {quoted(given, 200)} with anything in it. {hint}"
    return Refusal("unknown_project", message, field)
