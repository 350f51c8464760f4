"""A fact's versions, each with who stated, reaffirmed, pinned, replaced or forgot it."""

import threading
from collections import defaultdict
from typing import NamedTuple

from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Entry, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.memory import events
from thoughtlog.projections.memory.facts import Observation
from thoughtlog.projections.memory.fold import MEMORY, memory_at


class Act(NamedTuple):
    position: int
    time: int
    verb: str
    agent: str


class Version(NamedTuple):
    fact: Observation
    until: int | None
    acts: list[Act]
    """Latest first. The first statement is not among them."""
    stated: int | None
    """When it was first stated, if that is known: a fact keeps only the time of the last."""


def timeline(visit: Visit, entity: str, latest: Observation) -> list[Version]:
    """`latest`, which may have been forgotten, and then all that it replaced."""
    memory = memory_at(visit.snapshot, visit.project)
    acts = visit.runtime.service(_Histories).of(visit.snapshot, visit.project)
    ends = memory.ends(latest)

    def version(one: Observation) -> Version:
        former = memory.former(one.id)
        own = [act for name in one.ids for act in acts.by_id.get(name, ())]
        own += acts.reaffirmations(former.entity if former else entity, one)
        if former and not former.successor and former.until in acts.deleting:
            own.append(acts.deleting[former.until])
        # A call that reaffirms some texts may state others for the first time.
        was_reaffirmed = one.since is not None
        kept = [
            act
            for act in own
            if act.position <= visit.snapshot.position
            and (act.verb != "Reaffirmed" or (was_reaffirmed and act.time != one.start))
        ]
        # One that came by sync or a merge of projects has left its reaffirmations behind.
        is_first = not was_reaffirmed or (
            all(act.verb != "Reaffirmed" for act in kept)
            and visit.snapshot.timeline.time_at(one.position) == one.time
        )
        until = ends.get(one.id, former.until) if former else None
        return Version(one, until, sorted(kept, reverse=True), one.time if is_first else None)

    return [*map(version, [latest, *(one.observation for one in memory.predecessors(latest))])]


class _Acts:
    """What a project's log says of its facts that their state does not keep."""

    def __init__(self, generation: bytes) -> None:
        self.generation, self.position = generation, 0
        self.by_id: dict[str, list[Act]] = defaultdict(list)
        self._reaffirming: dict[str, dict[str, list[Act]]] = defaultdict(dict)
        """Of current facts by entity and text, since that is how their events name them."""
        self._reaffirmed: dict[tuple[int, str], dict[str, list[Act]]] = defaultdict(dict)
        """The same lists by position and text, which a fact keeps whatever becomes of it."""
        self.deleting: dict[int, Act] = {}
        """By time, which a forgotten fact keeps."""
        self._stated_at = 0

    def reaffirmations(self, entity: str, one: Observation) -> list[Act]:
        by_entity = self._reaffirmed.get((one.position, one.text), {})
        # Its entity may have had another name then.
        return by_entity.get(entity) or next(iter(by_entity.values()), [])

    def read(self, entry: Entry) -> None:
        def act(verb: str) -> Act:
            return Act(entry.position, entry.time, verb, entry.agent)

        match event := entry.event:
            case events.ObservationsAdded():
                self._stated_at = entry.position
                for text in event.texts if event.reaffirms and not event.times else ():
                    acts = self._reaffirming[event.name].setdefault(text, [])
                    acts.append(act("Reaffirmed"))
                    self._reaffirmed[entry.position, text][event.name] = acts
            case events.FactUpdated() if self._stated_at != entry.position and event.since is None:
                if event.pinned is not None:
                    self.by_id[event.id].append(act("Pinned" if event.pinned else "Unpinned"))
            case events.FactReplaced():
                self.by_id[event.id].append(act("Replaced"))
            case events.ObservationsDeleted():
                self.deleting[entry.time] = act("Forgotten")
                for text in event.texts:
                    self._reaffirming[event.name].pop(text, None)
            case events.EntityReplaced():
                self.deleting[entry.time] = act("Forgotten")
                for text in self._reaffirming[event.name].keys() - event.texts:
                    del self._reaffirming[event.name][text]
            case events.EntityDeleted():
                self.deleting[entry.time] = act("Forgotten")
                self._reaffirming.pop(event.name, None)
            case events.EntityRenamed(old, new) | events.EntityMerged(old, new):
                self._reaffirming[new] = self._reaffirming.pop(old, {}) | self._reaffirming[new]


class _Histories:
    """Each project's log is read once, and from then on only what is new."""

    def __init__(self, _: object) -> None:
        self._projects: dict[str, _Acts] = {}
        self._mutex = threading.Lock()

    def of(self, snapshot: Snapshot, project: str) -> _Acts:
        with self._mutex:
            acts = self._projects.get(project)
            if acts is None or acts.generation != snapshot.head.generation:
                acts = self._projects[project] = _Acts(snapshot.head.generation)
            if acts.position < snapshot.position:
                for entry in snapshot.entries(MEMORY, label_part(project), acts.position):
                    acts.read(entry)
                acts.position = snapshot.position
            return acts
