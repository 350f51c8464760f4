"""What an item's versions give. The result depends on which there are, never on their order."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from hashlib import sha256
from typing import Any, NamedTuple

from thoughtlog.kernel.wording import distinct
from thoughtlog.projections.sync.events import SessionChanged, Version

_JOINED = {"tags", "based_on", "depends_on", "replaces"}
"""Where two stores set one of these, it holds the items of both."""
_BOOKKEEPING = {"author", "stated", "created", "updated", "reason", "found", "anchor", "notes"}
"""A difference in one of these is no conflict."""


class Merged(NamedTuple):
    fields: dict[str, Any]
    heads: tuple[str, ...]
    """The versions that no other follows."""
    contested: list[tuple[str, Version]]
    """Each field that a version set while another store set it otherwise."""
    conflicts: dict[str, list[Version]]
    """By field, the rivals that nothing has overwritten. The last is the one that shows."""
    writers: dict[str, str]
    """By field, the agent of the last version that set it."""


def merged(versions: Iterable[Version]) -> Merged:
    """Each field has the value of the last version that set it."""
    ordered, pasts = _in_order(versions)
    bits = {one.id: 1 << index for index, one in enumerate(ordered)}
    latest: dict[str, list[Version]] = defaultdict(list)
    setters: dict[str, list[Version]] = defaultdict(list)
    contested: dict[tuple[str, str], Version] = {}
    for one in ordered:
        past = pasts[one.id]
        for name in one.__struct_fields__[len(Version.__struct_fields__) :]:
            if getattr(one, name) is None:
                continue
            latest[name] = [*(old for old in latest[name] if not bits[old.id] & past), one]
            for other in setters[name] if len(latest[name]) > 1 else ():
                if not bits[other.id] & past and _disagree(name, one, other):
                    contested |= {(name, other.id): other, (name, one.id): one}
            setters[name].append(one)
    fields = {name: getattr(heads[-1], name) for name, heads in latest.items()}
    for name in _JOINED & fields.keys():
        fields[name] = distinct(each for one in latest[name] for each in getattr(one, name))
    if "notes" in fields:
        fields["notes"] = {note for one in setters["notes"] for note in one.notes}  # type: ignore[attr-defined]
    followed = {parent for one in ordered for parent in one.parents}
    return Merged(
        fields,
        tuple(one.id for one in ordered if one.id not in followed),
        [(name, one) for (name, _), one in contested.items()],
        {
            name: heads
            for name, heads in latest.items()
            if any(_disagree(name, one, heads[-1]) for one in heads[:-1])
        },
        {name: heads[-1].agent for name, heads in latest.items()},
    )


def _disagree(name: str, one: Version, other: Version) -> bool:
    values = getattr(one, name), getattr(other, name)
    if name == "end":
        return bool(values[0].successor != values[1].successor)
    return name not in _JOINED and name not in _BOOKKEEPING and values[0] != values[1]


def _in_order(versions: Iterable[Version]) -> tuple[list[Version], dict[str, int]]:
    """Each after all that it follows, then by time. Also, by id, a bit for each that it follows."""
    by_id, depths = {one.id: one for one in versions}, dict[str, int]()
    # A repair of the log may have lost a parent.
    graph = {name: [old for old in one.parents if old in by_id] for name, one in by_id.items()}
    for name in TopologicalSorter(graph).static_order() if len(graph) > 1 else graph:
        depths[name] = 1 + max((depths[parent] for parent in graph[name]), default=0)
    ordered = sorted(by_id.values(), key=lambda one: (depths[one.id], one.time, one.id))
    pasts: dict[str, int] = {}
    for index, one in enumerate(ordered):
        pasts[one.id] = 1 << index
        for parent in graph[one.id]:
            pasts[one.id] |= pasts[parent]
    return ordered, pasts


class Branches(NamedTuple):
    paths: dict[str, list[SessionChanged]]
    """By session id, its whole history."""
    owners: dict[str, str]
    """By a version's id, the session that made it. Others may inherit it."""


def branches(session_id: str, versions: Sequence[SessionChanged]) -> Branches:
    """Where a session went on in two stores, the earlier side keeps the id. The other is a copy."""
    following: dict[tuple[str, ...], list[SessionChanged]] = defaultdict(list)
    for one in sorted(versions, key=lambda one: (one.time, one.id)):
        following[one.parents].append(one)
    found = Branches({}, {})
    pending = [(session_id, list[SessionChanged](), following[()])] if versions else []
    while pending:
        name, path, rivals = pending.pop()
        while rivals:
            pending += [(made_id("rival", one.id), path.copy(), [one]) for one in rivals[1:]]
            path.append(first := rivals[0])
            found.owners[first.id], rivals = name, following[first.id,]
        found.paths[name] = path
    return found


def made_id(*parts: str) -> str:
    """The same UUID for the same parts."""
    return str(uuid.UUID(bytes=sha256("\0".join(parts).encode()).digest()[:16], version=4))
