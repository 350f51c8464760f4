"""The decisions that state a fact, reaffirm it, and let it replace others."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from thoughtlog.kernel import Call, Event, Refusal
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import distinct, listed, one_line, quoted
from thoughtlog.projections.memory import events, rules
from thoughtlog.projections.memory.facts import Fact, Observation
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.memory.ids import FACT_ID
from thoughtlog.projections.memory.links import LINKS
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.provenance.grounds import Grounds, cite_current
from thoughtlog.projections.provenance.protocol import DELETED, NAMED_CODE
from thoughtlog.projections.provenance.spread import Reached

NOTES = "Project notes"
"""The entity of the facts that are about no other."""


class FactRequest(NamedTuple):
    text: str
    about: str | None = None
    replaces: tuple[str, ...] = ()
    based_on: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    since: int | None = None
    pinned: bool | None = None


class Remembered(NamedTuple):
    fact: Fact
    outcome: Literal["new", "reaffirmed", "pinned", "unpinned"]
    reached: list[Reached]
    """What rests on the facts that it made unsound."""


def remember(call: Call, request: FactRequest, field: str) -> Remembered:
    """`field` is the path of the argument that gave `request`."""
    request = _spelt_out(call, request, field)
    memory, text = rules.memory_of(call), request.text
    overtaken = [LINKS.find_id(call, one, f"{field}.replaces") for one in request.replaces]
    name = _subject(memory, request, overtaken)
    known = memory.stated(name, text)
    if known and request == FactRequest(text, request.about, pinned=not known.pinned):
        return _repin(call, known)
    refs = rules.Citations(call).of(request.based_on, field)
    if known and not refs:
        refs = cite_current(call, MEMORY, label_part(call.project), known.based_on)
    before, tags = rules.memory_of(call), distinct(request.tags)
    stated: list[Event] = []
    if name not in memory:
        stated.append(events.EntityCreated(name, "notes" if name == NOTES else "topic"))
    stated.append(events.ObservationsAdded(name, (text,), tags, refs, reaffirms=bool(known)))
    one = rules.emit(call, stated).stated(name, text)
    assert one
    # All that it rested on may have been deleted, which an empty `based_on` above cannot say.
    freed = () if one.based_on and not refs else None
    rules.emit(call, replacements(call, one, overtaken, field, request.since))
    if known or request.since is not None or request.pinned is not None:
        rules.emit(call, [events.FactUpdated(one.id, request.since, request.pinned, freed)])
    reached = rules.settle(call, before, f"{field}.basedOn")
    fact = rules.memory_of(call).fact(one.id)
    assert fact
    if known and known.based_on and not fact.based_on:
        _warn_of_no_grounds(call, known)
    elif not fact.based_on:
        _warn_of_lost_grounds(call, memory, fact, overtaken)
    return Remembered(fact, "reaffirmed" if known else "new", reached)


def _spelt_out(call: Call, request: FactRequest, field: str) -> FactRequest:
    """A fact's reference in place of a text stands for that fact's text."""
    if not FACT_ID.fullmatch(request.text.strip().removeprefix("fact:")):
        return request
    memory, name = rules.memory_of(call), LINKS.find_id(call, request.text.strip(), field)
    if (fact := memory.fact(name)) is None:
        raise _already_gone(memory, name, field)
    if request.about and memory.named(request.about) != fact.entity.name:
        cause = f"{name} is about {quoted(fact.entity.name)}. Leave out `about`, or give a text."
        raise Refusal("invalid_argument", f"{field}.about: {cause}", f"{field}.about")
    return request._replace(text=fact.text, about=fact.entity.name)


def _warn_of_no_grounds(call: Call, known: Observation) -> None:
    grounds = Grounds(call)
    found = (grounds.standing(Reference.parse(ref)) for ref in known.based_on)
    if any(one and one.type != NAMED_CODE for one in found):
        call.warn(
            f"{known.id} has lost its last ground, so no change will make it stale. "
            f"Remember fact:{known.id} with a basedOn that shows it today."
        )


def _repin(call: Call, one: Observation) -> Remembered:
    """A pin says nothing of whether the fact holds, so it keeps its age and its grounds."""
    fact = rules.emit(call, [events.FactUpdated(one.id, pinned=not one.pinned)]).fact(one.id)
    assert fact
    return Remembered(fact, "unpinned" if one.pinned else "pinned", [])


def replacements(
    call: Call, successor: Observation, ids: Sequence[str], field: str, since: int | None = None
) -> list[Event]:
    """The events by which `successor` overtakes the facts `ids`. Doing it again changes nothing."""
    memory, found = rules.memory_of(call), list[Event]()
    for old in distinct(ids):
        if memory.current_id(old) == successor.id:
            continue
        if (fact := memory.fact(old)) is None:
            raise _already_gone(memory, old, f"{field}.replaces")
        # The deletion changes nothing here. It is for a release that knows no replacement.
        found += [
            events.FactReplaced(old, successor.id, since),
            events.ObservationsDeleted(fact.entity.name, (fact.text,)),
        ]
    return found


def _warn_of_lost_grounds(call: Call, before: Memory, new: Fact, overtaken: Sequence[str]) -> None:
    """A new fact may have another source, so it inherits none. But then no change reaches it."""
    cited = (ref for old in map(before.fact, overtaken) if old for ref in old.based_on)
    grounds = Grounds(call)
    latest = (grounds.versions(Reference.parse(ref))[-1] for ref in cited)
    found = ((ref, one) for ref in latest if ref.item != new.id and (one := grounds.standing(ref)))
    # Code that the old text merely named is no loss: the new text is read for its own.
    lost = (ref.public for ref, one in found if one.type != NAMED_CODE and one.status != DELETED)
    if names := listed(distinct(lost)):
        call.warn(
            f"{new.id} has no basedOn, but what it replaces rested on {names}. "
            "To have it follow them, remember the same text with basedOn."
        )


def _subject(memory: Memory, request: FactRequest, overtaken: Sequence[str]) -> str:
    """The entity: the one named, that of the replaced fact, or the only one with this text."""
    if request.about:
        return memory.named(request.about)
    if overtaken and (fact := memory.fact(memory.current_id(overtaken[0]))):
        return fact.entity.name
    return memory.sole_holder(request.text) or NOTES


def _already_gone(memory: Memory, old: str, field: str) -> Refusal:
    if fact := memory.fact(memory.current_id(old)):
        advice = f"{fact.id} ({quoted(one_line(fact.text))}). Replace that, if it is wrong too."
        return Refusal("superseded", f"{field}: {old} was already replaced by {advice}", field)
    return Refusal("unknown_fact", f"{field}: {old} was deleted. Leave it out.", field)
