"""Reads the pages of `data.mdb` without LMDB, which trusts them.

Given a damaged page, LMDB may leave entries out without a word, or crash. `lmdb.verify` needs the
whole file at rest, whereas these checks take a few pages at a time.
"""

import mmap
import os
import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import lmdb
import msgspec

if TYPE_CHECKING:
    from thoughtlog.adapters.stores.lmdb_leaves import LeafSieve

# The layouts of LMDB 0.9's mdb.c, in this machine's byte order.
_HEADER = struct.Struct("NHHHH")  # number, padding, flags, end of the pointers, start of the nodes
_NODE = struct.Struct("IHH")  # size of the value or a child's number, flags, size of the key
_TREE = struct.Struct("IHH5N")  # ..., depth, ..., entries, root
_META = struct.Struct(f"IIPN{_TREE.size}s{_TREE.size}sNN")
_Meta = tuple[int, int, int, int, bytes, bytes, int, int]  # magic, ..., two trees, end, commit
_NUMBER = struct.Struct("N")
_BRANCH, _LEAF, _OVERFLOW = 1, 2, 4
_SPILLED = 1  # the value is on overflow pages
_MAGIC = 0xBEEFC0DE
_PAGE_SIZES = (4096, 8192, 16384, 32768)
_DEEPEST = 32
_PAGES_REMEMBERED = 32
_WORTH_SIEVING = 100_000  # entries of a tree
_RECORD_START = b"\x94\xc4\x20"
_RECORD = re.compile(rb"\x94\xc4\x20.{32}\xc4\x20.{32}\x94", re.DOTALL)
_END_OF_VALUE = re.compile(r"trailing characters \(byte (\d+)\)")


class Tree(NamedTuple):
    depth: int
    entries: int
    root: int


class Node(NamedTuple):
    key: bytes
    offset: int
    """Of its value, in the file."""
    size: int


class Remains(NamedTuple):
    """What any page still holds, also one that no tree leads to. None of it is checked."""

    records: dict[int, list[Node]]
    """By position. Those that no page points at are under 0."""
    filings: dict[int, dict[str, bytes]]


class Pages:
    """The caller holds the store's lock. Damage is an `lmdb.CorruptedError`."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        self._size = next(filter(self._is_meta, _PAGE_SIZES), 0) or self._stated_size()
        self._sound: dict[int, tuple[bytes, int, list[int]]] = {}
        """The pages that were checked last. Every check of a tree starts with the same few."""

    def trees(self) -> dict[bytes, Tree]:
        """The file's trees by name. The list of free pages has the empty name."""
        newer = self._newer_meta()
        found, main = {b"": _tree(newer[4])}, _tree(newer[5])
        for number, _, _ in self._leaves([main.root], main.depth, b""):
            page, _, pointers = self._checked(number)
            for node in (self._node(number, page, at) for at in pointers):
                found[node.key] = _tree(self.read(node.offset, _TREE.size))
        return found

    def ends_early(self) -> bool:
        """Whether the last commit states more pages than the file has."""
        return self._length() < (self._newer_meta()[-2] + 1) * self._size

    def check(
        self, tree: Tree, start: bytes, end: bytes | None, entries: int, *, in_bulk: bool = False
    ) -> bytes | None:
        """Check the leaves of so many entries from `start`. Gives the key to go on from, if any.

        `in_bulk` is quicker over a whole tree, and cannot stop at an `end`.
        """
        sieve = self._sieve if in_bulk and tree.entries >= _WORTH_SIEVING else None
        leaves = self._leaves([tree.root], tree.depth, start, sieve) if tree.entries else ()
        for count, (number, held, last_key) in enumerate(leaves):
            if count and entries <= 0:
                page, _, pointers = self._checked(number)
                return _key(page, pointers[0])
            if end is not None and last_key >= end:
                break
            entries -= held if count else 0
        return None

    def remains(self) -> Remains:
        found = Remains(defaultdict(list), defaultdict(dict))
        for number in range(2, -(-self._length() // self._size)):
            for node in self._nodes(number, self.read(number * self._size, self._size)):
                position = int.from_bytes(node.key[-8:])
                if len(node.key) == 8:
                    start = self.read(node.offset, len(_RECORD_START))
                    if sum(map(int.__eq__, start, _RECORD_START)) > 1:
                        found.records[position].append(node)
                elif node.key[-9:-8] == b"\0" and node.key[:-9].isascii():
                    found.filings[position][node.key[:-9].decode()] = self.read(*node[1:])
        known = {node[1:] for nodes in found.records.values() for node in nodes}
        found.records[0] += [Node(b"", *one) for one in self._whole_records() if one not in known]
        return found

    def read(self, offset: int, size: int) -> bytes:
        if size > self._size or offset >> 32:
            size = min(size, self._length() - offset)
            if size <= 0:
                return b""
        self._file.seek(offset)
        return self._file.read(size)

    def close(self) -> None:
        self._file.close()

    def _whole_records(self) -> Iterator[tuple[int, int]]:
        """The offset and size of each, found by how a record starts."""
        if not self._length():
            return
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            for offset in [found.start() for found in _RECORD.finditer(content)]:
                try:
                    with memoryview(content)[offset:] as rest:
                        size = len(msgspec.msgpack.decode(rest, type=msgspec.Raw))
                except (msgspec.DecodeError, RecursionError) as error:
                    # Only this message tells where a value ends that more bytes follow.
                    size = int(end[1]) if (end := _END_OF_VALUE.search(str(error))) else 0
                if size:
                    yield offset, size

    def _length(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def _is_meta(self, offset: int) -> bool:
        self._file.seek(offset + _HEADER.size)
        return self._file.read(4) == struct.pack("I", _MAGIC)

    def _stated_size(self) -> int:
        self._file.seek(_HEADER.size)
        with suppress(struct.error):
            size: int = _TREE.unpack(_META.unpack(self._file.read(_META.size))[4])[0]
            if size in _PAGE_SIZES:
                return size
        return _PAGE_SIZES[0]

    def _newer_meta(self) -> _Meta:
        older, newer = sorted(map(self._meta, (0, 1)), key=lambda meta: meta[-1])
        if newer[-1] - older[-1] > 1:
            raise lmdb.CorruptedError("its first two pages disagree about the last commit")
        return newer

    def _meta(self, number: int) -> _Meta:
        page = self.read(number * self._size, _HEADER.size + _META.size)
        if len(page) < _HEADER.size + _META.size or not self._is_meta(number * self._size):
            raise _damaged(number)
        return _META.unpack_from(page, _HEADER.size)

    @cached_property
    def _sieve(self) -> "LeafSieve":
        from thoughtlog.adapters.stores.lmdb_leaves import LeafSieve

        return LeafSieve(self._file, self._size)

    def _leaves(
        self, numbers: Iterable[int], levels: int, start: bytes, sieve: "LeafSieve | None" = None
    ) -> Iterator[tuple[int, int, bytes]]:
        """Those under these pages, from `start` on: the number, entries and last key of each.

        `levels` is 1 if they should be leaves. One that passes the sieve comes without its key.
        """
        if not 0 < levels <= _DEEPEST:
            raise _damaged(next(iter(numbers)))
        sieved = sieve.entries(numbers := list(numbers)) if sieve and levels == 1 else repeat(0)
        for number, held in zip(numbers, sieved, strict=False):
            if held:
                yield number, held, b""
                continue
            page, kind, pointers = self._checked(number)
            if (kind == _LEAF) != (levels == 1):  # LMDB aborts at a page on the wrong level
                raise _damaged(number)
            if kind == _LEAF:
                yield number, len(pointers), _key(page, pointers[-1])
                continue
            first = bisect_right(pointers, start, 1, key=partial(_key, page)) - 1
            nodes = map(partial(_NODE.unpack_from, page), pointers[first:])
            children = (low | high << 32 for low, high, _ in nodes)
            yield from self._leaves(children, levels - 1, start, sieve)

    def _checked(self, number: int) -> tuple[bytes, int, list[int]]:
        """Its bytes, kind and pointers."""
        page = self.read(number * self._size, self._size)
        if (known := self._sound.get(number)) and known[0] == page:
            return known
        if len(self._sound) >= _PAGES_REMEMBERED:
            self._sound.clear()
        try:
            known = self._sound[number] = page, *self._layout(number, page)
        except (struct.error, IndexError, TypeError):
            raise _damaged(number) from None
        return known

    def _layout(self, number: int, page: bytes) -> tuple[int, list[int]]:
        """LMDB packs the nodes, so they must fill the space in use. `LeafSieve` asks the same."""
        stated, _, kind, lower, upper = _HEADER.unpack_from(page)
        if stated != number or not _HEADER.size < lower <= upper <= self._size == len(page):
            raise _damaged(number)
        pointers = memoryview(page)[_HEADER.size : lower].cast("H").tolist()
        if kind not in (_BRANCH, _LEAF) or min(pointers) != upper:
            raise _damaged(number)
        unpack, is_leaf = _NODE.unpack_from, kind == _LEAF
        for at in pointers:
            size, flags, key_size = unpack(page, at)
            if not is_leaf:
                size = 0
            elif flags == _SPILLED:
                if not self._holds_value(page, at + _NODE.size + key_size, size):
                    raise _damaged(number)
                size = _NUMBER.size
            upper += (key_size + size + 9) & -2  # with its head, and padded to be even
        if upper != self._size:
            raise _damaged(number)
        return kind, pointers

    def _holds_value(self, page: bytes, at: int, size: int) -> bool:
        [number] = _NUMBER.unpack_from(page, at)
        start = self.read(number * self._size, _HEADER.size)
        stated, _, kind = _HEADER.unpack(start)[:3]
        room = struct.unpack("I", start[-4:])[0] * self._size
        fits = _HEADER.size + size <= room <= self._length() - number * self._size
        return (stated, kind) == (number, _OVERFLOW) and bool(fits)

    def _nodes(self, number: int, page: bytes) -> Iterator[Node]:
        """Of a leaf. The header may be the damaged part, so pointers are taken while they fit."""
        lowest, misses = len(page), 0
        for slot in range(_HEADER.size, len(page) - 1, 2):
            [at] = struct.unpack_from("H", page, slot)
            if slot >= lowest or misses > 1:
                return
            if at % 2 or not slot < at <= len(page) - _NODE.size:
                misses += 1
                continue
            lowest = min(lowest, at)
            yield self._node(number, page, at)

    def _node(self, number: int, page: bytes, at: int) -> Node:
        size, flags, key_size = _NODE.unpack_from(page, at)
        value_at = at + _NODE.size + key_size
        if flags & _SPILLED and value_at + _NUMBER.size <= len(page):
            [first] = _NUMBER.unpack_from(page, value_at)
            return Node(_key(page, at), first * self._size + _HEADER.size, size)
        size = max(min(size, len(page) - value_at), 0)
        return Node(_key(page, at), number * self._size + value_at, size)


def _key(page: bytes, at: int) -> bytes:
    return page[at + _NODE.size : at + _NODE.size + _NODE.unpack_from(page, at)[2]]


def _tree(stored: bytes) -> Tree:
    _, _, depth, *_, entries, root = _TREE.unpack(stored.ljust(_TREE.size, b"\0"))
    return Tree(depth, entries, root)


def _damaged(number: int) -> lmdb.CorruptedError:
    return lmdb.CorruptedError(f"page {number} is damaged")
