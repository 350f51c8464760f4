"""Serialises a memory as a few byte arrays, which load without being folded or decoded."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, get_args

from msgspec import Struct, msgpack, structs
from pyrsistent import pset, pvector

from thoughtlog.projections.memory.events import MemoryEvent
from thoughtlog.projections.memory.sieve import Sieve
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.memory.table import Table

_EMPTY = structs.asdict(Memory())
_TABLES = [name for name, value in _EMPTY.items() if isinstance(value, Table)]
_COUNTERS = [name for name, value in _EMPTY.items() if isinstance(value, int)]
# Raise the number when the state, the sieve or the fold changes. The tags tell apart a release
# that folds more kinds of event.
_LAYOUT = " ".join(["3", *(kind.__struct_config__.tag for kind in get_args(MemoryEvent))]).encode()


class _Contents(Struct, array_like=True):
    counters: dict[str, int]
    unsound: list[str]
    pinned: list[str]
    recent: tuple[str, ...]
    tables: list[tuple[bytes, int]]
    """The keys that part each table's pages, and how many pages it has."""
    blocks: list[int]
    """How many blocks each sieve has."""


def pack(memory: Memory) -> list[bytes]:
    tables = [getattr(memory, name).pack() for name in _TABLES]
    contents = _Contents(
        {name: getattr(memory, name) for name in _COUNTERS},
        sorted(memory.unsound),
        sorted(memory.pinned),
        memory.recent,
        [(firsts, len(pages)) for firsts, pages in tables],
        [len(sieve.blocks) for sieve in memory.sieves],
    )
    return [
        _LAYOUT,
        msgpack.encode(contents),
        *chain.from_iterable(pages for _, pages in tables),
        *chain.from_iterable((sieve.bits, *sieve.blocks) for sieve in memory.sieves),
    ]


def unpack(parts: Sequence[memoryview]) -> Memory | None:
    """None if another release packed it."""
    rest = map(bytes, parts)
    if next(rest) != _LAYOUT:
        return None
    contents = msgpack.decode(next(rest), type=_Contents)
    fields: dict[str, Any] = dict(contents.counters)
    for name, (firsts, count) in zip(_TABLES, contents.tables, strict=True):
        fields[name] = _EMPTY[name].unpack(firsts, list(islice(rest, count)))
    fields |= {"unsound": pset(contents.unsound), "pinned": pset(contents.pinned)}
    sieves = [Sieve(next(rest), tuple(islice(rest, count))) for count in contents.blocks]
    return Memory(**fields, sieves=pvector(sieves), recent=contents.recent)
