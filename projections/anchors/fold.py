"""Folds a project's anchors, with the verdicts of every checkout."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec import to_builtins
from pyrsistent import PMap, pmap

from thoughtlog.kernel import Entry, Projection
from thoughtlog.projections.anchors import events
from thoughtlog.projections.anchors.shapes import Anchor, Verdict
from thoughtlog.projections.anchors.state import Anchors


class _Changes:
    """Changes to a persistent map, kept in a dict until they are all known. None removes a key."""

    def __init__(self, base: PMap[Any, Any]) -> None:
        self._base = base
        self.new: dict[Any, Any] = {}
        self.get: Callable[[Any], Any] = partial(_either, self.new, base) if base else self.new.get

    def freeze(self) -> PMap[Any, Any]:
        if not self._base:
            return pmap({key: value for key, value in self.new.items() if value is not None})
        changed = self._base.evolver()
        for key, value in self.new.items():
            if value is not None:
                changed[key] = value
            elif key in self._base:
                del changed[key]
        return changed.persistent()


def _either(new: dict[Any, Any], base: PMap[Any, Any], key: Any) -> Any:
    return new[key] if key in new else base.get(key)


class _Draft:
    def __init__(self, base: Anchors) -> None:
        self.base, self.alarms = base, base.alarms
        self.by_id, self.found = _Changes(base.by_id), _Changes(base.found)
        self.owners = _Changes(base.owners)
        self.verdicts = {checkout: _Changes(own) for checkout, own in base.verdicts.items()}
        self.added: list[str] = []

    def apply(self, event: events.AnchorsEvent) -> None:
        match event:
            case events.CodeFound():
                self._attach(event)
            case events.CodeCited():
                self._add(event.id, event.anchor)
            case events.CodeChecked():
                own = self.verdicts.setdefault(event.checkout, _Changes(pmap()))
                for name, verdict in zip(event.ids, event.verdicts, strict=False):
                    if self.by_id.get(name):
                        self.alarms += verdict.broken != _is_broken(own.get(name))
                        own.new[name] = None if verdict.state == "unchanged" else verdict

    def freeze(self) -> Anchors:
        changed = {name: own.freeze() for name, own in self.verdicts.items() if own.new}
        return Anchors(
            self.by_id.freeze(),
            self.base.added.extend(self.added),
            self.found.freeze(),
            self.owners.freeze(),
            self.base.verdicts.update(changed),
            self.alarms,
            self.base.checkout,
            self.base.today,
        )

    def _add(self, name: str, anchor: Anchor) -> None:
        if self.by_id.get(name) is None:
            self.by_id.new[name] = anchor
            self.added.append(name)

    def _attach(self, event: events.CodeFound) -> None:
        owner, new = event.owner, dict(zip(event.ids, event.anchors, strict=False))
        old, self.found.new[owner] = self.found.get(owner), tuple(new)
        for name in dict.fromkeys([*old, *new]) if old else new:
            if owners := self.owners.get(name) or ():
                owners = tuple(one for one in owners if one != owner)
            if name in new:
                self._add(name, new[name])
                owners += (owner,)
            self.owners.new[name] = owners or None
            if self.verdicts:
                self.alarms += any(_is_broken(own.get(name)) for own in self.verdicts.values())
            if not owners:
                self._forget(name)

    def _forget(self, name: str) -> None:
        self.by_id.new[name] = None
        for own in self.verdicts.values():
            if own.get(name):
                own.new[name] = None


def _is_broken(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict.broken


def evolve(anchors: Anchors, entries: Iterable[Entry]) -> Anchors:
    draft = _Draft(anchors)
    for entry in entries:
        draft.apply(entry.event)
    return draft.freeze()


def _canonical(anchors: Anchors) -> Any:
    verdicts = sorted((name, sorted(own.items())) for name, own in anchors.verdicts.items())
    return to_builtins([sorted(anchors.by_id.items()), sorted(anchors.found.items()), verdicts])


ANCHORS: Projection[Anchors] = Projection(
    "anchors", events.AnchorsEvent, Anchors(), evolve, _canonical
)
