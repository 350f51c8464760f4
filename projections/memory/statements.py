"""Every current fact may name code."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from thoughtlog.kernel import Entry, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory.events import FactUpdated
from thoughtlog.projections.memory.fold import MEMORY, memory_at
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.provenance.stating import Stated, Statement, Statements


class FactStatements(Statements):
    projection = MEMORY

    def made(
        self, before: Memory, after: Memory, events: Sequence[Any], now: int
    ) -> Iterator[Statement]:
        for event in events:
            for text in getattr(event, "texts", ()):
                one = after.stated(event.name, text)
                if one and one.time == now and not before.observation(one.id):
                    yield Statement(one.id, text, based_on=one.based_on)
            if not (isinstance(event, FactUpdated) and (one := before.observation(event.id))):
                continue
            # A change of its pin alone does not state it again.
            if (latest := after.observation(one.id)) and latest.position != one.position:
                yield Statement(one.id, one.text, is_repeated=True, based_on=latest.based_on)
                yield from map(Statement, one.aliases)
        yield from (Statement(fact) for fact in after.changed_since(before) if after.former(fact))

    def standing(self, snapshot: Snapshot, project: str) -> Iterator[Stated]:
        key = label_part(project)
        for _, one in memory_at(snapshot, project).by_place.items():
            yield Stated(key, one.id, one.text, one.time)

    def also_resting_on(self, state: Memory, refs: Mapping[str, Sequence[str]]) -> Memory:
        grounds: dict[str, tuple[str, ...]] = {}
        for fact, more in refs.items():
            if one := state.observation(fact):
                grounds[one.id] = (*grounds.get(one.id, one.based_on), *more)
        updates = (FactUpdated(fact, based_on=all_of) for fact, all_of in grounds.items())
        return MEMORY.evolve(state, [Entry(0, 0, "", "", update) for update in updates])


STATEMENTS = FactStatements()
