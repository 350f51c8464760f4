"""Merges a file's new entities, observations and relations into a project's memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, product
from typing import Any, NamedTuple
from unicodedata import normalize

from thoughtlog.adapters.importers.outcome import ImportStep, Outcome
from thoughtlog.adapters.importers.source import Source
from thoughtlog.kernel import Call
from thoughtlog.kernel.dispatch.sanitise import whole_characters
from thoughtlog.kernel.log.port import records
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.wording import distinct, quoted
from thoughtlog.projections.memory import events, rules
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.memory.state import Memory, Relation
from thoughtlog.projections.projects.fold import names_at

# A large file goes in over several records, so that other writers never wait long. An import that
# is cut short is finished by the next one.
_ITEMS_A_STEP = 5_000

_composed = partial(normalize, "NFC")


class Remembered(NamedTuple):
    name: str
    type: str
    context: str | None
    times: dict[str, int | None]
    """Each observation, and when it was made if the file says."""
    agent: str | None = None
    time: int | None = None
    tags: Mapping[str, tuple[str, ...]] = {}
    """By observation."""


class _Past:
    """Everything that the records under a label added to a memory, even if since removed."""

    def __init__(self, call: Call, labels: Iterable[str]) -> None:
        self._texts: dict[str, set[str]] = {}
        self._relations: set[Relation] = set()
        self._former: dict[str, set[str]] = {}
        streams, log = _streams(call), call.snapshot.log
        for label in labels:
            for record in records(log, 0, call.snapshot.position, label):
                changes = (one for one in record.body.changes if one.stream in streams)
                for raw in (raw for change in changes for raw in change.events):
                    self._note(MEMORY.decode(raw))

    def texts(self, name: str) -> set[str] | None:
        """None if there was no such entity."""
        if not self._texts:
            return None
        known = [self._texts[one] for one in self._names(name) if one in self._texts]
        return set().union(*known) if known else None

    def had(self, relation: Relation) -> bool:
        if not self._relations:
            return False
        ends = product(self._names(relation.source), self._names(relation.target))
        return any((*pair, relation.type) in self._relations for pair in ends)

    def _names(self, name: str) -> Iterable[str]:
        return self._former.get(name := _composed(name), (name,))

    def _note(self, event: object) -> None:
        match event:
            case events.RelationCreated(source, target, kind):
                self._relations.add(Relation(_composed(source), _composed(target), kind))
            case events.EntityCreated() | events.EntityReplaced() | events.ObservationsAdded():
                self._texts.setdefault(_composed(event.name), set()).update(event.texts)
            case events.EntityRenamed(old, new) | events.EntityMerged(old, new):
                self._former[_composed(new)] = {*self._names(new), *self._names(old)}


class Merger:
    """Imports a memory file. If it was imported before, only its additions are taken.

    So what was since deleted, renamed or replaced here does not come back. A file that is read at
    every start may also be an export of this memory, and brings back nothing that it ever held.
    """

    def __init__(self, source: Source) -> None:
        self._path = whole_characters(str(source.path.resolve()))
        self._occasion = source.occasion
        self._past: _Past | None = None
        self._created: set[str] = set()

    def steps(self, entities: list[Remembered], relations: list[Relation]) -> list[ImportStep]:
        if len(entities) + len(relations) <= _ITEMS_A_STEP:
            return [partial(self._merge, entities, relations)]
        return [
            *(partial(self._merge, some, []) for some in _batches(entities)),
            *(partial(self._merge, [], some) for some in _batches(relations)),
        ]

    def _merge(
        self, entities: Sequence[Remembered], relations: Sequence[Relation], call: Call
    ) -> Outcome:
        label = f"memory-file/{label_part(call.project, self._path)}"
        heeded = {"found": _streams(call), "named": [label], "restoring": []}[self._occasion]
        past = self._past = self._past or _Past(call, heeded)
        memory, oddities = rules.memory_of(call), list[str]()
        changes: list[events.EntityCreated | events.ObservationsAdded] = []
        for some in _without_twins(entities):
            made = [
                change
                for entity in some
                for change in _changes(memory, entity, past.texts(entity.name), oddities)
            ]
            memory = rules.record(call, made)
            changes += made
        self._created.update(one.name for one in changes if isinstance(one, events.EntityCreated))
        stored = dict.fromkeys(map(memory.as_stored, relations))
        new = [one for one in stored if not (past.had(one) or memory.has_relation(one))]
        # In order, so that no page of names is opened twice.
        ends = sorted({end for one in new for end in one[:2]} - self._created)
        absent = {end for end in ends if end not in memory}
        for one in new if absent else ():
            oddities += [
                f"The relation {quoted(one.source)} {quoted(one.type)} {quoted(one.target)} "
                f"was kept, though there is no entity {quoted(end)}."
                for end in distinct(one[:2])
                if end in absent
            ]
        rules.record(call, (events.RelationCreated(*one) for one in new))
        if changes or new:
            call.labels[label] = b""
        added = {
            "entities": sum(isinstance(change, events.EntityCreated) for change in changes),
            "observations": sum(len(change.texts) for change in changes),
            "relations": len(new),
        }
        return Outcome(added, oddities)


def _batches(items: list[Any]) -> Iterator[list[Any]]:
    return (items[start : start + _ITEMS_A_STEP] for start in range(0, len(items), _ITEMS_A_STEP))


def _without_twins(entities: Iterable[Remembered]) -> list[list[Remembered]]:
    """Names that differ only in the encoding of accents go in turn, so each finds the first."""
    rounds, seen = defaultdict[int, list[Remembered]](list), Counter[str]()
    for entity in entities:
        seen[name := _composed(entity.name)] += 1
        rounds[seen[name]].append(entity)
    return list(rounds.values())


def _changes(
    memory: Memory, entity: Remembered, brought: set[str] | None, oddities: list[str]
) -> Iterator[events.EntityCreated | events.ObservationsAdded]:
    known = memory.entity(name := memory.named(entity.name))
    old = {*(brought or ()), *(known.texts if known else ())}
    new = [text for text in entity.times if text not in old]
    runs: list[dict[str, Any]] = [{"agent": entity.agent}] if not new and brought is None else []
    for tags, run in groupby(new, lambda text: entity.tags.get(text, ())):
        texts = tuple(run)
        times = tuple(map(entity.times.get, texts))
        times = () if times.count(None) == len(times) else times
        runs.append({"texts": texts, "times": times, "tags": tags, "agent": entity.agent})
    if known is None and runs:
        # The tags of the event that creates an entity would become the entity's own.
        first = {"agent": entity.agent} if runs[0].get("tags") else runs.pop(0)
        yield events.EntityCreated(
            entity.name, entity.type, context=entity.context, time=entity.time, **first
        )
    if known and known.type != entity.type and brought is None:
        oddities.append(
            f"{quoted(entity.name)} has the type {quoted(entity.type)} in the file, "
            f"and keeps {quoted(known.type)}."
        )
    yield from (events.ObservationsAdded(name, **run) for run in runs if new)


def _streams(call: Call) -> list[str]:
    """The project's memory, and that of each project that was merged into it."""
    return sorted(map(MEMORY.stream, names_at(call.snapshot).labels(call.project)))
