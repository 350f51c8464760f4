"""Passes sound leaves of `data.mdb` many at a time, which pays for NumPy on a large store."""

import os
from io import FileIO
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

# The layouts and flags that `lmdb_pages` describes.
_HEADER = np.dtype(
    [("number", np.uintp), *((name, np.uint16) for name in ("pad", "kind", "lower", "upper"))]
)
_NODE = np.dtype([("size", np.uint32), ("flags", np.uint16), ("key_size", np.uint16)])
_LEAF, _SPILLED = 2, 1


class LeafSieve:
    def __init__(self, file: FileIO, page_size: int) -> None:
        self._file, self._size = file, page_size
        self._buffer = memoryview(b"")

    def entries(self, numbers: list[int]) -> list[int]:
        """How many each page has, if it is a sound leaf without a value on overflow pages.

        Any other gets 0. That is no verdict: the page has to be checked by itself.
        """
        size, wanted = self._size, np.array(numbers, np.uint64)
        if wanted.max() >= os.fstat(self._file.fileno()).st_size // size:
            return [0] * len(numbers)
        content = self._read(wanted)
        headers = np.ndarray(len(numbers), _HEADER, content, strides=size).copy()
        lower, upper = headers["lower"].astype(int), headers["upper"]
        is_leaf = (headers["number"] == wanted) & (headers["kind"] == _LEAF) & (lower % 2 == 0)
        is_leaf &= (_HEADER.itemsize < lower) & (lower <= upper) & (upper <= size)
        if not is_leaf.all():
            return [0] * len(numbers)

        # From here an array has an item for each node, and `firsts` tells where a page's begin.
        counts = (lower - _HEADER.itemsize) // 2
        firsts = counts.cumsum() - counts
        pages = np.arange(0, len(content), size).repeat(counts)
        slots = np.arange(len(pages)) - firsts.repeat(counts)
        pointers = np.frombuffer(content, np.uint16)[(pages + _HEADER.itemsize) // 2 + slots]
        if pointers.max() > size - _NODE.itemsize:
            return [0] * len(numbers)
        at_each_byte = np.ndarray(len(content) - _NODE.itemsize + 1, np.uint64, content, strides=1)
        nodes = np.frombuffer(at_each_byte[pages + pointers], _NODE)
        room = (nodes["size"].astype(np.int64) + nodes["key_size"] + (_NODE.itemsize + 1)) & -2
        is_plain = np.minimum.reduceat(pointers, firsts) == upper
        is_plain &= np.add.reduceat(room, firsts) + upper == size
        is_plain &= ~np.logical_or.reduceat(nodes["flags"] == _SPILLED, firsts)
        found: list[int] = (counts * is_plain).tolist()
        return found

    def _read(self, numbers: NDArray[np.uint64]) -> memoryview:
        """Neighbours in one call. With a map, an error of the disk would kill the process."""
        size = self._size
        if len(self._buffer) < len(numbers) * size:
            self._buffer = memoryview(bytearray(len(numbers) * size))
        breaks = np.flatnonzero(numbers[1:] != numbers[:-1] + 1) + 1
        offsets = (numbers * size).tolist()
        for first, end in pairwise([0, *breaks.tolist(), len(numbers)]):
            self._file.seek(offsets[first])
            self._file.readinto(self._buffer[first * size : end * size])
        return self._buffer[: len(numbers) * size]
