"""The second half of a sync, which writes the events that bring items in line with versions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import groupby
from typing import Any

from thoughtlog.adapters.bundles.sync.capturing import found_in
from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.kernel import Call, Projection
from thoughtlog.kernel.dispatch.batch import Batch
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.request import Request
from thoughtlog.kernel.log.events import State
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.projections.anchors.events import CodeCited, CodeFound, Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.projects.moving import ItemEvent
from thoughtlog.projections.provenance.events import Cited
from thoughtlog.projections.provenance.grounds import Grounds, citing
from thoughtlog.projections.provenance.protocol import Ground
from thoughtlog.projections.provenance.spread import Citers, spread
from thoughtlog.projections.sync.events import ANCHOR, Found, Item

SYNC_TOOL = "sync"


class Placing:
    def __init__(
        self, batch: Batch, caller: Caller, known: KnownVersions, items: set[Item]
    ) -> None:
        self.batch, self.caller, self.known, self.key = batch, caller, known, known.key
        self.now = batch.snapshot.present()
        self.changed: list[str] = []
        """Full references to the grounds that are new, or may have changed."""
        self.conflicts: list[str] = []
        self._items = sorted(items)
        self._cites: dict[tuple[Projection[Any], str], dict[str, None]] = defaultdict(dict)
        self._found: dict[Owner, Found] = {}

    def items(self, kind: str) -> list[Item]:
        return [item for item in self._items if item[0] == kind]

    def state(self, projection: Projection[State], key: str = "") -> State:
        return self.batch.so_far().state(projection, key or self.key)

    def call(self, agent: str = "") -> AbstractContextManager[Call]:
        caller = Caller(self.caller.project, agent or self.caller.agent)
        return self.batch.call(Request(SYNC_TOOL), caller, self.now)

    def write(self, projection: Projection[Any], moves: Iterable[ItemEvent]) -> None:
        """A fold takes an item's writer from its record, so each writer's items get a record."""
        for agent, run in groupby(moves, lambda move: move.agent or ""):
            with self.call(agent) as call:
                call.emit(
                    projection,
                    self.key,
                    *(one.event for one in self._with_citations_kept(projection, run)),
                )

    def cite(self, projection: Projection[Any], key: str, refs: Iterable[str]) -> None:
        self._cites[projection, key].update(dict.fromkeys(filter(is_outside, refs)))

    def anchor(self, owner: Owner, found: Found) -> None:
        self._found[owner] = found

    def write_anchors(self) -> None:
        anchors, events = self.state(ANCHORS), list[ItemEvent]()
        for item in self.items(ANCHOR):
            if item[1] not in anchors.by_id:
                events.append(
                    ItemEvent(CodeCited(item[1], self.known.merged(item).fields["anchor"]))
                )
        for owner, found in self._found.items():
            if found.ids != found_in(anchors, owner).ids:
                events.append(ItemEvent(CodeFound(owner, found.ids, found.anchors)))
        self.write(ANCHORS, events)

    def settle(self, call: Call) -> None:
        """Staleness is never carried: it follows from what is here now."""
        grounds, changed = Grounds(call), dict.fromkeys(self.changed)
        for (projection, key), refs in self._cites.items():
            unsound = call.state(projection, key).unsound
            found = {ref: grounds.is_sound(ref) for ref in refs}
            told = {ref: ref not in unsound if one is None else one for ref, one in found.items()}
            changed |= refs | self._emit_flipping(
                call, projection, key, citing(call, projection, told)
            )
        spread(call, [ref for ref in changed if grounds.is_sound(ref) is not None])
        self._mark_loops(call)

    def _mark_loops(self, call: Call) -> None:
        """Two stores can each add half of a loop of grounds. All that is on one is stale."""
        grounds, citers = Grounds(call), Citers(call)
        for ref in map(Reference.parse, dict.fromkeys(self.changed)):
            found = grounds.standing(ref)
            outside = [one for one in found.rests_on if is_outside(one)] if found else []
            if not (outside and citers.of(str(ref))):
                continue
            projection = grounds.of(ref).projection
            for one in (one for one in outside if grounds.first_resting_on(ref, [one])):
                spread(
                    call, self._emit_flipping(call, projection, ref.key, [Cited(one, sound=False)])
                )
                spread(call, [one])  # undoes it, if the loop is only between versions
                self.conflicts.append(
                    f"{ref.public} has come to rest on itself, through "
                    f"{Reference.parse(one).public}. State one of them with another basedOn."
                )

    def _emit_flipping(
        self, call: Call, projection: Projection[Any], key: str, events: list[Any]
    ) -> dict[str, None]:
        """Emits the events, and returns the grounds that they made sound or unsound."""
        before, after = call.state(projection, key), call.emit(projection, key, *events)
        links = call.snapshot.views.links[projection.name]
        return dict.fromkeys(links.flipped(key, before, after) if isinstance(links, Ground) else ())

    def _with_citations_kept(
        self, projection: Projection[Any], moves: Iterable[ItemEvent]
    ) -> Iterator[ItemEvent]:
        for move in moves:
            if move.cites:
                self.cite(projection, self.key, move.cites)
            yield move
