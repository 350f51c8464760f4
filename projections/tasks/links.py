"""Tasks rest on grounds."""

from collections.abc import Iterator

from thoughtlog.projections.provenance.protocol import Dependent, Resting
from thoughtlog.projections.tasks.fold import TASKS
from thoughtlog.projections.tasks.state import Board


class Tasks(Dependent):
    projection = TASKS

    def resting_on(self, state: Board, key: str, ref: str, seen: set[str]) -> Iterator[Resting]:
        for task in state.resting_on(ref):
            yield Resting(
                "task", task.id, task.description, task.based_on, listed=not task.cancelled
            )


LINKS = Tasks()
