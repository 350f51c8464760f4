"""Applies the settings to a write: a deadline, near-duplicate warnings and guessed links."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from thoughtlog.adapters.host.protocol import host_of
from thoughtlog.adapters.search.query import Wording
from thoughtlog.kernel import Call, Event, Refusal, Shape
from thoughtlog.kernel.wording import distinct, filled
from thoughtlog.projections.memory import guesses, rules
from thoughtlog.projections.memory.events import RelationCreated
from thoughtlog.projections.memory.similar import similar_names
from thoughtlog.projections.memory.state import Entity, Memory, Relation
from thoughtlog.projections.memory.view import RelationView, relation_views
from thoughtlog.projections.provenance.affected import Affected, affected
from thoughtlog.projections.provenance.spread import Reached

T = TypeVar("T")

_MOST_SIMILAR = 3
_FEW_FACTS = 10


class Similar(Shape, frozen=True):
    name: str
    existing: str
    score: float


class Batch:
    """One call's changes to memory. Its time runs from when the memory is loaded."""

    def __init__(self, call: Call) -> None:
        self._before = rules.memory_of(call)
        self.reached: list[Reached] = []
        """What rests on the facts that it has made unsound."""
        self.citations = rules.Citations(call)
        self._call = call
        self._settings = host_of(call).settings
        self._limit = self._settings.number("MAX_OPERATION_TIME", 5000)
        self._started = time.perf_counter()

    @property
    def memory(self) -> Memory:
        return rules.memory_of(self._call)

    def record(self, events: Iterable[Event], field: str = "basedOn") -> Memory:
        before = self.memory
        rules.emit(self._call, events)
        self.reached += rules.settle(self._call, before, field)
        self._check_time()
        return self.memory

    def affected(self) -> Affected | None:
        """None if nothing is, so that the reply stays that of the reference server."""
        found = affected(self._call, self.reached) if self.reached else None
        return found if found and found.details else None

    def texts(self, given: Iterable[str], field: str) -> tuple[str, ...]:
        """Each once, and none that is blank."""
        texts = distinct(given)
        if len(kept := tuple(filled(texts))) < len(texts):
            self._call.warn(f"{field}: a blank observation was skipped.")
        return kept

    def link(self, relations: Sequence[Relation]) -> list[rules.Linking]:
        outcomes = rules.link(self._call, relations)
        self._check_time()
        return outcomes

    def each(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            yield item
            self._check_time()

    def similar(self, new: Iterable[Entity]) -> tuple[Similar, ...]:
        least = self._settings.number("MIN_SIMILARITY_SCORE", 0.85)
        found = []
        for entity in self.each(new):
            alike = similar_names(self.memory, entity.name, least, _MOST_SIMILAR, entity.slot)
            found += [Similar(entity.name, *one) for one in alike]
        return tuple(found)

    def may_replace(self) -> tuple[Wording, ...]:
        """The older facts that those of this call seem to overtake. None after a bulk write."""
        memory, before = self.memory, self._call.snapshot.position
        stated = []
        for fact in map(memory.fact, reversed(memory.recent[-_FEW_FACTS - 1 :])):
            if fact and fact.observation:
                if fact.observation.position <= before:
                    break
                stated.append(fact)
        if not 0 < len(stated) <= _FEW_FACTS:
            return ()
        from thoughtlog.adapters.search.overtaking import overtaken

        found = {
            old.id: old.text
            for fact in reversed(stated)
            for old in overtaken(memory, fact, is_restated=bool(self._before.fact(fact.id or "")))
        }
        return tuple(Wording.of(fact, text) for fact, text in found.items() if fact)

    def auto_link(
        self, new: Iterable[Entity], texts: Mapping[str, Sequence[str]]
    ) -> tuple[RelationView, ...]:
        """`texts` has the observations that each entity has gained."""
        if not self._settings.flag("AUTO_LINK"):
            return ()
        found: list[Relation] = []
        for name in self.each(texts):
            found += guesses.from_texts(self.memory, name, texts[name])
        for entity in self.each(new):
            found += guesses.around_new(self.memory, entity)
        found = guesses.worth_adding(self.memory, found)
        self.record(RelationCreated(*relation, guessed=True) for relation in found)
        return tuple(relation_views(found))

    def _check_time(self) -> None:
        if 0 < self._limit < (time.perf_counter() - self._started) * 1000:
            raise Refusal(
                "operation_timeout",
                f"The batch took longer than MAX_OPERATION_TIME, {self._limit:g} ms, so none of it "
                "was stored. Send fewer items in each call, or raise the setting.",
            )
