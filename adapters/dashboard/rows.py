"""A task and a fact as a list shows them. Whatever costs time is worked out when it is drawn."""

from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from thoughtlog.adapters.dashboard.code import cited_code
from thoughtlog.adapters.dashboard.resting import Basis, current_grounds, dependents, grounds_of
from thoughtlog.adapters.dashboard.step_forms import to_settle_first
from thoughtlog.adapters.dashboard.tags import as_typed
from thoughtlog.adapters.dashboard.timeline import Version, timeline
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.search.overtaking import newer
from thoughtlog.kernel.log.clock import iso, parse_time
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import listed, one_line
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import id_in, is_found
from thoughtlog.projections.memory.facts import Fact, Observation
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.provenance.affected import Detail
from thoughtlog.projections.tasks.fold import board_at, time_of
from thoughtlog.projections.tasks.state import Board, Task

_DAY = 86_400_000


@dataclass
class TaskRow:
    visit: Visit
    task: Task

    @cached_property
    def board(self) -> Board:
        return board_at(self.visit.snapshot, self.visit.project)

    @cached_property
    def now(self) -> int:
        return time_of(self.visit.snapshot, self.visit.now)

    @property
    def is_stale(self) -> bool:
        return self.board.is_stale(self.task)

    @property
    def has_lapsed(self) -> bool:
        return self.task.has_lapsed(self.now)

    @property
    def dependencies(self) -> list[Task]:
        return [*filter(None, map(self.board.task, self.task.depends_on))]

    @property
    def due(self) -> int:
        return parse_time(self.task.due, "due")

    @property
    def typed_due(self) -> str:
        """A date alone, or a moment, which the browser puts in its own time zone."""
        return self.task.due and iso(self.due).removesuffix("T00:00:00.000Z")

    @property
    def typed_tags(self) -> str:
        return as_typed(self.task.tags)

    @property
    def is_overdue(self) -> bool:
        """A date alone is stored as midnight in UTC, and lasts until it has ended everywhere."""
        return self.now > self.due + (0 if self.due % _DAY else _DAY * 3 // 2)

    @cached_property
    def to_settle_first(self) -> list[tuple[str, str]]:
        return to_settle_first(self.visit, self.task.based_on)

    def grounds(self) -> list[Basis]:
        return grounds_of(self.visit, self.task.based_on)

    def code(self) -> Markup:
        owners = [Owner("tasks", self.task.id)]
        return cited_code(self.visit, f"task-{self.task.slot}", self.task.based_on, owners)


@dataclass
class FactRow:
    visit: Visit
    entity: str
    fact: Observation
    """A current one, or one that was forgotten."""

    @classmethod
    def of(cls, visit: Visit, fact_id: str) -> "FactRow | None":
        """The latest version of the fact with this id."""
        memory = memory_at(visit.snapshot, visit.project)
        latest = memory.current_id(fact_id)
        if (fact := memory.fact(latest)) and fact.observation:
            return cls(visit, fact.entity.name, fact.observation)
        former = memory.former(latest)
        return cls(visit, former.entity, former.observation) if former else None

    @cached_property
    def current(self) -> Fact | None:
        return memory_at(self.visit.snapshot, self.visit.project).fact(self.fact.id)

    @property
    def is_stale(self) -> bool:
        memory = memory_at(self.visit.snapshot, self.visit.project)
        return self.current is not None and memory.is_stale(self.fact)

    @property
    def cites(self) -> list[str]:
        """Its grounds, without the code that its text merely names."""
        return [ref for ref in self.fact.based_on if not is_found(ref)]

    @cached_property
    def gone(self) -> list[str]:
        """Those of its grounds that nothing can rest on any more."""
        return [ref for ref in self.cites if self._is_gone(ref)]

    def _is_gone(self, ref: str) -> bool:
        anchors = self.visit.snapshot.state(ANCHORS, label_part(self.visit.project))
        # Citing code anew reads its file, which is too slow for each row of a list.
        if (anchor := anchors.by_id.get(name := id_in(ref))) and not anchor.last_line:
            verdict = anchors.verdict(name)
            return verdict.broken and not (verdict.line if anchor.symbol else verdict.path)
        return not current_grounds(self.visit, [ref])

    def gone_in_words(self) -> str:
        code = [
            Reference.parse(ref).public.removeprefix("file:") for ref in self.gone if id_in(ref)
        ]
        texts = [f"“{one_line(one.text, 60)}”" for one in grounds_of(self.visit, self.gone)]
        return f"{listed(code + texts, 5)}, which {'are' if self.gone[1:] else 'is'} gone"

    @cached_property
    def newer(self) -> Fact | None:
        """The later look-alike that may have overtaken it."""
        memory = memory_at(self.visit.snapshot, self.visit.project)
        return newer(memory, self.current) if self.current else None

    def grounds(self) -> list[Basis]:
        return grounds_of(self.visit, self.fact.based_on)

    def code(self) -> Markup:
        owners = [Owner("memory", name) for name in self.fact.ids]
        return cited_code(self.visit, self.fact.id, self.fact.based_on, owners)

    @cached_property
    def dependents(self) -> list[Detail]:
        return dependents(self.visit, [self.fact])

    @cached_property
    def left_behind(self) -> list[Detail]:
        """What still rests on the facts that it replaced."""
        earlier = memory_at(self.visit.snapshot, self.visit.project).predecessors(self.fact)
        found = dependents(self.visit, (one.observation for one in earlier))
        return [one for one in found if one.id != self.fact.id]

    def earlier_text(self, fact_id: str) -> str:
        former = memory_at(self.visit.snapshot, self.visit.project).former(fact_id)
        return former.observation.text if former else ""

    def timeline(self) -> list[Version]:
        return timeline(self.visit, self.entity, self.fact)
