"""Finds, cites and follows grounds of any kind."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, get_args

from thoughtlog.kernel import Call, Event, Projection, Snapshot
from thoughtlog.kernel.log.references import STEP_VIEW, Reference, is_outside
from thoughtlog.projections.projects.fold import Names, names_at
from thoughtlog.projections.provenance.events import Cited, GroundsWidened
from thoughtlog.projections.provenance.protocol import DELETED, Dependent, Ground, Standing

_USUAL_STEP = re.compile(r"[nN]?[0-9]+")


class Grounds:
    """The grounds in a snapshot, or in a call with what it has emitted so far."""

    def __init__(self, source: Call | Snapshot, states: dict[str, Any] | None = None) -> None:
        """`states` has, by their references' `home`, streams that are folded already. It grows."""
        self._source = source
        self._snapshot = source.snapshot if isinstance(source, Call) else source
        self._links = self._snapshot.views.links
        self._states = {} if states is None else states

    def of(self, ref: Reference) -> Ground:
        """What no view claims is taken for a step, since an imported id may have a colon."""
        if kind := ref.kind:
            for links in self._links.values():
                if isinstance(links, Ground) and links.kind == kind:
                    return links
        steps: Ground = self._links[STEP_VIEW]
        return steps

    def standing(self, ref: Reference) -> Standing | None:
        """None if its stream is not in this store, as after a bundle."""
        return self.of(ref).standing(self._state(ref), ref.item)

    def heard_unsound(self, ref: Reference) -> Container[str]:
        """The references that were last reported as unsound to the stream of `ref`."""
        return self._state(ref).unsound if isinstance(self.of(ref), Dependent) else ()

    def _state(self, ref: Reference) -> Any:
        ground, ref = self.of(ref), self.at_home(ref)
        if isinstance(self._source, Call) or ref.home not in self._states:
            self._states[ref.home] = self._source.state(ground.projection, ref.key)
        return self._states[ref.home]

    def at_home(self, ref: Reference) -> Reference:
        """A reference keeps the key that it was made with, also if that project is merged away."""
        return ref.under(self._names.home(ref.key)) if ":" in ref.home else ref

    def spellings(self, ref: str) -> list[str]:
        """`ref`, and the references made to its item in projects that were merged into its own."""
        own = Reference.parse(ref)
        earlier = self._names.leading_to(own.key) if ":" in own.home else []
        return [ref, *(str(own.under(key)) for key in earlier)]

    @cached_property
    def _names(self) -> Names:
        return names_at(self._snapshot)

    def is_sound(self, ref: str) -> bool | None:
        found = self.standing(Reference.parse(ref))
        return found.sound if found else None

    def versions(self, ref: Reference) -> list[Reference]:
        """`ref`, then each later version. The last is the current one."""
        return list(self._following(ref, "successor"))

    def current(self, ref: str) -> str | None:
        """The full reference to its current version. None if that was deleted.

        Only a call can ask, since code is cited anew.
        """
        found = self.standing(last := self.versions(Reference.parse(ref))[-1])
        assert isinstance(self._source, Call)
        if found and found.status == DELETED:
            self._source.warn(f"It no longer rests on {last.public}, because that was deleted.")
            return None
        return self.of(last).renewed(self._source, last)

    def meant_by(self, call: Call, given: str) -> Ground:
        """The view of what a caller wrote, which may lack its kind."""
        ground = self.of(ref := Reference.parse(given))
        if ground.kind or _USUAL_STEP.fullmatch(ref.item.strip()):
            return ground
        others = (links for links in self._links.values() if isinstance(links, Ground))
        return next((other for other in others if other.claims(call, given)), ground)

    def first_resting_on(self, ref: Reference, supports: Iterable[str]) -> str | None:
        """The first of `supports` that rests on `ref`, so that `ref` must not rest on it.

        Whole lineages are compared, because revising and confirming move an edge from one version
        to the next: a loop between lineages would become a real one later.
        """
        own = set(self._following(self.versions(ref)[-1], "predecessor"))
        seen: set[Reference] = set()
        for support in supports:
            pending = [Reference.parse(support, ref.home)]
            while pending:
                if (one := self.at_home(pending.pop())) in own:
                    return support
                if one not in seen and (found := self.standing(one)):
                    seen.add(one)
                    related = [*found.rests_on, found.predecessor, found.successor]
                    pending += [Reference.parse(other, one.home) for other in related if other]
        return None

    def _following(self, ref: Reference, link: str) -> Iterator[Reference]:
        yield (ref := self.at_home(ref))
        while (found := self.standing(ref)) and (item := getattr(found, link)):
            yield (ref := Reference(ref.home, item))


def find(call: Call, given: str, field: str) -> Reference:
    """The item that a caller named, whatever its kind."""
    return Reference.parse(Grounds(call).meant_by(call, given).find(call, given, field))


def is_reference(call: Call, given: str) -> bool:
    """Whether it says where its item is: by a session, by a kind, or by its form."""
    return is_outside(given) or bool(Grounds(call).meant_by(call, given).kind)


def cite(
    call: Call, projection: Projection[Any], key: str, refs: Iterable[str], field: str = "basedOn"
) -> tuple[str, ...]:
    """Check that an item of a stream may rest on `refs`, and give them as full references.

    The stream gets a `Cited` event now, and another whenever one of the grounds changes.
    """
    return _cite(call, projection, key, [find(call, given, field) for given in refs])


def cite_current(
    call: Call, projection: Projection[Any], key: str, refs: Iterable[str]
) -> tuple[str, ...]:
    """Like `cite`, for the current versions of the full references `refs`, bar deleted ones."""
    current = filter(None, map(Grounds(call).current, refs))
    return _cite(call, projection, key, map(Reference.parse, current))


def citing(call: Call, projection: Projection[Any], verdicts: Mapping[str, bool]) -> list[Event]:
    """The events by which a stream of `projection` follows full references, each sound or not."""
    mark_cited(call, verdicts)
    is_wider = any(Reference.parse(ref).kind for ref in verdicts)
    cited = [Cited(ref, sound) for ref, sound in verdicts.items()]
    return [*(_widening(projection) if is_wider else []), *cited]


def mark_cited(call: Call, refs: Iterable[str]) -> None:
    """Keep a release that knows only steps from changing the other grounds among `refs`."""
    grounds = Grounds(call)
    wider = (grounds.at_home(ref) for ref in map(Reference.parse, refs) if ref.kind)
    for ref in {ref.home: ref for ref in wider if grounds.standing(ref)}.values():
        home = grounds.of(ref).projection
        call.emit(home, ref.key, *_widening(home))


def _cite(
    call: Call, projection: Projection[Any], key: str, refs: Iterable[Reference]
) -> tuple[str, ...]:
    verdicts = {str(ref): check_sound(call, ref, ref.public) for ref in refs}
    call.emit(projection, key, *citing(call, projection, verdicts))
    return tuple(verdicts)


def _widening(projection: Projection[Any]) -> list[Event]:
    """Only the views that the first release knows take the event."""
    return [GroundsWidened()] if GroundsWidened in get_args(projection.events) else []


def check_sound(call: Call, ref: Reference, name: str) -> bool:
    """Warns if it is not."""
    grounds = Grounds(call)
    found = grounds.standing(ref)
    if found is None or found.sound:
        return True
    if found.status == "active":
        mend = "Replace or reaffirm" if ref.kind else "Revise or confirm"
        call.warn(f"{name} is stale, so what rests on it is too. {mend} {name} first.")
    else:
        current = grounds.versions(ref)[-1]
        newer = f" Its current version is {current.item}." if found.successor else ""
        call.warn(f"{name} is {found.status}, so what rests on it is stale.{newer}")
    return False
