"""The fields of a fact or an entity: `shared` as its versions give them, `held` as stored here.

Facts are known by their ids, and entities and relations by their names.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.sync.events import (
    ENTITY,
    FACT,
    End,
    Found,
)

Fields = dict[str, Any]

FACT_DEFAULTS = {
    "found": Found(),
    "since": None,
    "pinned": False,
    "tags": (),
    "based_on": (),
    "replaces": (),
    "end": None,
}
_ENTITY_DEFAULTS = {"present": False, "type": "", "context": "", "tags": (), "based_on": ()}
_OWN = ("replaces", "found")
"""The fields that each id of one observation has for itself."""


def successor(fields: Fields) -> str | None:
    end: End | None = fields.get("end")
    return end.successor if end else None


def shared_fact(known: KnownVersions, fact: str) -> Fields:
    """What its versions give, in this store's references. Empty if it has none."""
    if not (fields := known.merged((FACT, fact)).fields):
        return {}
    fields = FACT_DEFAULTS | fields
    replaced = (one for one in fields["replaces"] if successor({"end": _end(known, one)}) == fact)
    own = {"based_on": known.local_refs(fields["based_on"]), "replaces": tuple(sorted(replaced))}
    return fields | own | {"end": _end(known, fact)}


def _end(known: KnownVersions, fact: str) -> End | None:
    """Of facts that replaced each other, one stands."""
    is_spared = known.loop((FACT, fact), successor)[:1] == (fact,)
    return None if is_spared else known.merged((FACT, fact)).fields.get("end")


def joined(facts: list[Fields]) -> Fields:
    """The one observation that equal texts of one entity become. They are in the order of ids."""
    fields = {name: value for name, value in facts[0].items() if name not in _OWN}
    for name in ("tags", "based_on"):
        fields[name] = distinct(each for one in facts for each in one[name])
    return fields | {
        "stated": max(one["stated"] for one in facts),
        "since": min((one["since"] for one in facts if one["since"] is not None), default=None),
        "pinned": any(one["pinned"] for one in facts) and not fields["end"],
    }


def held_fact(known: KnownVersions, memory: Memory, fact: str) -> tuple[tuple[str, ...], Fields]:
    """All ids of the observation that has this one, and its fields as `joined` gives them."""
    if (current := memory.fact(fact)) and current.observation:
        one, name, end = current.observation, current.entity.name, None
    elif former := memory.former(fact):
        one, name, end = former.observation, former.entity, End(former.until, former.successor)
    else:
        return (), {}
    said = {"name": name, "text": one.text, "author": one.agent, "stated": one.time}
    marks = {"since": one.since, "pinned": one.pinned and not end, "tags": one.tags}
    return one.ids, said | marks | {"based_on": known.rekeyed(one.based_on), "end": end}


def held_replaces(memory: Memory, fact: str) -> tuple[str, ...]:
    former = memory.former(fact)
    one = former.observation if former else memory.observation(fact)
    return tuple(sorted(set(one.replaces))) if one else ()


def shared_entity(known: KnownVersions, name: str) -> Fields:
    fields: Fields = _ENTITY_DEFAULTS | known.merged((ENTITY, name)).fields
    fields.pop("name", None)
    return fields | {"based_on": known.local_refs(fields["based_on"])}


def held_entity(known: KnownVersions, memory: Memory, name: str) -> Fields:
    if (one := memory.entity(name)) is None:
        return {"present": False}
    own = {"type": one.type, "context": one.context or "", "tags": one.tags}
    return own | {"present": True, "based_on": known.rekeyed(one.based_on)}


def ids_of(memory: Memory, names: Iterable[str]) -> Iterator[str]:
    """The ids of these entities' facts."""
    entities = filter(None, map(memory.entity, names))
    return (one.id for entity in entities for one in entity.observations)
