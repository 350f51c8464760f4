"""Gives the texts that a call has written their found anchors, whichever tool wrote them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from weakref import WeakSet

from thoughtlog.kernel import Call
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.anchors.code import code_of
from thoughtlog.projections.anchors.events import CodeFound, Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.shapes import ID_LENGTH, Anchor
from thoughtlog.projections.anchors.state import CITED, FOUND, Anchors, id_in
from thoughtlog.projections.provenance.stating import Statement

MOST_TEXTS = 2_000
_anchored: WeakSet[Call] = WeakSet()


def owner_of(view: str, key: str, item: str, project: str) -> Owner:
    return Owner(view, item, "" if key == label_part(project) else key)


def anchor_texts(call: Call) -> None:
    """It runs after every tool, unless the tool has run it as its last change, to report on it."""
    said = {} if call in _anchored else dict(_statements(call))
    _anchored.add(call)
    if not said:
        return
    anchors = call.state(ANCHORS, key := label_part(call.project))
    written = (one for one in said.values() if one.text is not None and not one.source)
    texts = tuple(dict.fromkeys(one.text for one in islice(written, MOST_TEXTS) if one.text))
    cited = {owner: _cited(anchors, one) for owner, one in said.items()}
    sources = (*texts, *dict.fromkeys(chain.from_iterable(cited.values())))
    results = call.outside_lock(code_of(call).find, sources) if sources else None
    if results is not None and next(written, None):
        call.warn(
            f"Only the first {MOST_TEXTS:,} texts were searched for the code that they name. "
            "`thoughtlog check --adopt` anchors the rest."
        )
    found = dict(zip(sources, results or (), strict=False))
    events: list[CodeFound] = []
    for owner, one in said.items():
        if one.source:
            event = _copied(call, owner, *one.source)
        elif one.is_repeated and one.text not in found:
            continue
        else:
            named = found.get(one.text or "", ())
            taken = {each.ref for each in (*named, *cited[owner])}
            called = {each.ref: each for by in cited[owner] for each in found.get(by, ())}
            called = {ref: each for ref, each in called.items() if ref not in taken}
            event = _found(call, owner, (*named, *called.values()))
        if one.is_repeated:
            _warn_of_dropped(call, anchors, event)
        if event.ids or anchors.found.get(owner):
            events.append(event)
    call.emit(ANCHORS, key, *events)


def anchors_of(call: Call, owner: Owner, based_on: Iterable[str]) -> list[str]:
    """The public references of an item's cited anchors, and then of its found ones."""
    anchors = call.state(ANCHORS, label_part(call.project))
    names = [*filter(None, map(id_in, based_on)), *anchors.found.get(owner, ())]
    return list(distinct(anchors.by_id[name].ref for name in names if name in anchors.by_id))


def attach(call: Call, found: Mapping[Owner, Sequence[Anchor]]) -> None:
    """Stores the anchors that a command has found itself, perhaps as of a commit."""
    events = (_found(call, owner, anchors) for owner, anchors in found.items())
    call.emit(ANCHORS, label_part(call.project), *events)


def share_anchors(call: Call, view: str, original: Reference, copy: Reference) -> bool:
    """Give `copy` the found anchors of `original`. False if it has them already."""
    key, owner = label_part(call.project), Owner(view, copy.item, copy.key)
    event = _copied(call, owner, original.key, original.item, None)
    if differs := event.ids != call.state(ANCHORS, key).found.get(owner, ()):
        call.emit(ANCHORS, key, event)
    return differs


def _statements(call: Call) -> Iterator[tuple[Owner, Statement]]:
    views = code_of(call).statements
    for _, draft in call.changed():
        if (name := draft.projection.name) in views:
            events = list(map(draft.projection.decode, draft.events))
            for one in views[name].made(draft.before.state, draft.state, events, call.now):
                yield owner_of(name, draft.key, one.item, call.project), one


def _cited(anchors: Anchors, said: Statement) -> list[Anchor]:
    names = (name for name in map(id_in, said.based_on) if name.startswith(CITED))
    return [anchors.by_id[name] for name in names if name in anchors.by_id]


def _found(call: Call, owner: Owner, anchors: Sequence[Anchor]) -> CodeFound:
    """An id is made from no text, so that a redaction leaves nothing to guess from."""
    origin = f"{call.now} {call.position} {owner.view} {owner.key} {owner.item}"
    ids = (FOUND + label_part(origin, str(index))[:ID_LENGTH] for index in range(len(anchors)))
    return CodeFound(owner, tuple(ids), tuple(anchors))


def _copied(call: Call, owner: Owner, key: str, item: str, position: int | None) -> CodeFound:
    source = call if position is None else call.snapshot.at(position)
    then = source.state(ANCHORS, label_part(call.project))
    ids = then.found.get(Owner(owner.view, item, key), ())
    return CodeFound(owner, ids, tuple(then.by_id[name] for name in ids))


def _warn_of_dropped(call: Call, anchors: Anchors, event: CodeFound) -> None:
    """Anchoring again silences an alarm, so the caller must know if its cause remains."""
    for name in anchors.found.get(event.owner, ()):
        if (verdict := anchors.verdict(name)).broken:
            call.warn(
                f"It is taken to hold, although {verdict.cause}. If its text is out of date, "
                "replace it."
            )
