"""Explains what an entity or a task rests on."""

from msgspec import structs

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.wording import one_line, quoted
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.rules import find_entity
from thoughtlog.projections.provenance.explanation import Explanation, explain
from thoughtlog.projections.queries.code import CodeUnder
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.rules import find_task


def explain_entity(snapshot: Snapshot, project: str, name: str) -> Explanation:
    entity = find_entity(memory := memory_at(snapshot, project), name, "entityName")
    found = explain(snapshot, f"Entity {quoted(entity.name)}", entity.supports, memory.unsound)
    code = CodeUnder(snapshot, unchanged=True).facts(entity.observations)
    return structs.replace(found, anchors=code)


def explain_task(snapshot: Snapshot, project: str, given: str) -> Explanation:
    task = find_task(board := board_at(snapshot, project), given, "taskId")
    subject = f"Task {task.id} ({one_line(task.description)})"
    found = explain(snapshot, subject, task.based_on, board.unsound)
    if task.cancelled:  # what changed beneath it is still told, for whoever would reopen it
        found = structs.replace(found, stale=False, status=task.status)
    return structs.replace(found, anchors=CodeUnder(snapshot, unchanged=True).task(task))
