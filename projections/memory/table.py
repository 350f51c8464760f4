"""An immutable sorted map that costs almost nothing to load, however large it is.

Rows are kept in pages. A change copies one page, and only now and then the list of pages.
A page that was packed stays as compressed bytes until one of its rows is asked for.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from msgspec import msgpack

K = TypeVar("K", bound=Any)
V = TypeVar("V")
S = TypeVar("S")

Rows = tuple[list[Any], list[Any]]
"""A page's keys, in order, and their values."""

_PAGE_ROWS = 96
_OPEN_PAGES = 1024
_SUMMARIES = 160
_MOST_PATCHES = 32


class _Page:
    __slots__ = ("__weakref__", "content")

    def __init__(self, content: Rows | bytes) -> None:
        self.content = content


@cache
def _decoder(key: Any, value: Any) -> msgpack.Decoder[Rows]:
    return msgpack.Decoder(tuple[list[key], list[value]])


@lru_cache(_OPEN_PAGES)
def _opened(decoder: msgpack.Decoder[Rows], packed: bytes) -> Rows:
    return decoder.decode(zlib.decompress(packed))


# Weak, since each write replaces a page, and a summary is many times its size.
_summaries: WeakKeyDictionary[_Page, tuple[object, Any]] = WeakKeyDictionary()


def _summarised(decoder: msgpack.Decoder[Rows], page: _Page, summary: Callable[[Rows], Any]) -> Any:
    if (kept := _summaries.get(page)) is None or kept[0] is not summary:
        if len(_summaries) >= _SUMMARIES:
            _summaries.clear()
        content = page.content
        rows = _opened(decoder, content) if isinstance(content, bytes) else content
        kept = _summaries[page] = summary, summary(rows)
    return kept[1]


class Table(Generic[K, V]):
    __slots__ = ("_decoder", "_firsts", "_pages", "_patches")

    def __init__(
        self,
        decoder: msgpack.Decoder[Rows],
        firsts: list[K],
        pages: list[_Page],
        patches: dict[int, _Page],
    ) -> None:
        self._decoder = decoder
        self._firsts = firsts
        """The key at which each page but the first begins."""
        self._pages = pages
        self._patches = patches
        """By number, the pages that take the place of those in the list, which tables share."""

    @staticmethod
    def of(key: Any, value: Any) -> "Table[Any, Any]":
        """An empty table with keys and values of these types."""
        return Table(_decoder(key, value), [], [_Page(([], []))], {})

    def get(self, key: K) -> V | None:
        keys, values = self._rows(bisect_right(self._firsts, key))
        row = bisect_left(keys, key)
        return values[row] if row < len(keys) and keys[row] == key else None

    def __getitem__(self, key: K) -> V:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def first_from(self, key: K) -> tuple[K, V] | None:
        """The first of `items(key)`."""
        for page in range(bisect_right(self._firsts, key), len(self._pages)):
            keys, values = self._rows(page)
            if (row := bisect_left(keys, key)) < len(keys):
                return keys[row], values[row]
        return None

    def between(self, low: K, high: K) -> tuple[list[K], list[V]]:
        """The keys from `low` up to but without `high`, and their values."""
        found: Rows = ([], [])
        for page in range(bisect_right(self._firsts, low), bisect_left(self._firsts, high) + 1):
            keys, values = self._rows(page)
            start, end = bisect_left(keys, low), bisect_left(keys, high)
            found[0].extend(keys[start:end])
            found[1].extend(values[start:end])
        return found

    def summaries(self, low: K, high: K, summary: Callable[[Rows], S]) -> Iterator[S]:
        """A cached summary of each page that covers the keys from `low` to `high`, last first."""
        for page in range(bisect_left(self._firsts, high), bisect_right(self._firsts, low) - 1, -1):
            yield _summarised(self._decoder, self._patches.get(page) or self._pages[page], summary)

    def items(self, start: K | None = None) -> Iterator[tuple[K, V]]:
        """In order, from the first key that is not below `start`."""
        first = 0 if start is None else bisect_right(self._firsts, start)
        for page in range(first, len(self._pages)):
            keys, values = self._rows(page)
            row = bisect_left(keys, start) if page == first and start is not None else 0
            yield from zip(keys[row:], values[row:], strict=True)

    def backwards(self, low: K, high: K) -> Iterator[V]:
        """The values of `between`, last first. A page is opened only when it is reached."""
        for page in range(bisect_left(self._firsts, high), bisect_right(self._firsts, low) - 1, -1):
            keys, values = self._rows(page)
            yield from reversed(values[bisect_left(keys, low) : bisect_left(keys, high)])

    def around(self, key: K, reach: int) -> list[K]:
        """The `reach` keys below `key`, and as many from it on."""
        low = high = bisect_right(self._firsts, key)
        keys = self._rows(low)[0]
        row = bisect_left(keys, key)
        below, above = keys[max(row - reach, 0) : row], keys[row : row + reach]
        while len(below) < reach and (low := low - 1) >= 0:
            below = self._rows(low)[0][len(below) - reach :] + below
        while len(above) < reach and (high := high + 1) < len(self._pages):
            above += self._rows(high)[0][: reach - len(above)]
        return below + above

    def edit(self) -> "Editor[K, V]":
        return Editor(self)

    def buffer(self) -> "Buffer[K, V]":
        return Buffer(self)

    def pack(self) -> tuple[bytes, list[bytes]]:
        """The keys that part the pages, and the pages, which from now on stay packed."""
        packed = []
        for page in self._patched():
            if not isinstance(content := page.content, bytes):
                content = page.content = zlib.compress(msgpack.encode(content), 1)
            packed.append(content)
        return msgpack.encode((self._firsts, [])), packed

    def unpack(self, firsts: bytes, pages: Sequence[bytes]) -> "Table[K, V]":
        """What `pack` gave for a table of this one's types."""
        return Table(self._decoder, self._decoder.decode(firsts)[0], list(map(_Page, pages)), {})

    def _patched(self) -> list[_Page]:
        pages = self._pages.copy()
        for number, page in self._patches.items():
            pages[number] = page
        return pages

    def _rows(self, page: int) -> Rows:
        content = (self._patches.get(page) or self._pages[page]).content
        return _opened(self._decoder, content) if isinstance(content, bytes) else content


class Editor(Table[K, V]):
    """A table being changed. Each page is copied once, however many of its rows change."""

    __slots__ = ("_base", "_own")

    def __init__(self, base: Table[K, V]) -> None:
        self._decoder, self._firsts = base._decoder, base._firsts
        self._pages, self._patches = base._pages, base._patches
        self._base = base
        self._own: dict[_Page, Rows] = {}

    def put(self, key: K, value: V) -> None:
        page = bisect_right(self._firsts, key)
        keys, values = self._own_rows(page)
        row = bisect_left(keys, key)
        if row < len(keys) and keys[row] == key:
            values[row] = value
            return
        keys.insert(row, key)
        values.insert(row, value)
        if len(keys) > _PAGE_ROWS:
            half = len(keys) // 2
            self._own_pages().insert(page + 1, self._new_page(keys[half:], values[half:]))
            self._own_firsts().insert(page, keys[half])
            del keys[half:], values[half:]

    def remove(self, key: K) -> None:
        page = bisect_right(self._firsts, key)
        keys, values = self._own_rows(page)
        row = bisect_left(keys, key)
        if row < len(keys) and keys[row] == key:
            del keys[row], values[row]
        if not keys and self._firsts:
            del self._own_pages()[page], self._own_firsts()[max(page - 1, 0)]

    def freeze(self) -> Table[K, V]:
        """The editor must not be used afterwards."""
        if not self._own:
            return self._base
        return Table(self._decoder, self._firsts, self._pages, self._patches)

    def _own_firsts(self) -> list[K]:
        if self._firsts is self._base._firsts:
            self._firsts = self._firsts.copy()
        return self._firsts

    def _own_pages(self) -> list[_Page]:
        if self._pages is self._base._pages:
            self._pages, self._patches = self._patched(), {}
        return self._pages

    def _own_rows(self, number: int) -> Rows:
        if rows := self._own.get(self._patches.get(number) or self._pages[number]):
            return rows
        keys, values = self._rows(number)
        page = self._new_page(keys.copy(), values.copy())
        if self._pages is self._base._pages and len(self._patches) < _MOST_PATCHES:
            self._patches = self._patches | {number: page}
        else:
            self._own_pages()[number] = page
        return self._own[page]

    def _new_page(self, keys: list[K], values: list[V]) -> _Page:
        page = _Page(rows := (keys, values))
        self._own[page] = rows
        return page


class Buffer(Generic[K, V]):
    """An editor that gathers its changes in a dict, which is several times quicker for many.

    Where the pages are parted then depends on how the changes were batched.
    """

    __slots__ = ("_base", "_changes", "_is_empty")

    def __init__(self, base: Table[K, V]) -> None:
        self._base = base
        self._is_empty = not (base._firsts or base._rows(0)[0])
        self._changes: dict[K, V | None] = {}

    def get(self, key: K) -> V | None:
        if self._is_empty or key in self._changes:
            return self._changes.get(key)
        return self._base.get(key)

    def get_new(self, key: K) -> V | None:
        """For a key that the table cannot have had before, which saves opening a page."""
        return self._changes.get(key)

    def put(self, key: K, value: V) -> None:
        self._changes[key] = value

    def remove(self, key: K) -> None:
        self._changes[key] = None

    def freeze(self) -> Table[K, V]:
        if not self._changes:
            return self._base
        if self._is_empty:
            return self._as_pages()
        editor = self._base.edit()
        for key in sorted(self._changes):  # neighbours find their page in the processor's cache
            if (value := self._changes[key]) is None:
                editor.remove(key)
            else:
                editor.put(key, value)
        return editor.freeze()

    def _as_pages(self) -> Table[K, V]:
        keys = sorted(key for key, value in self._changes.items() if value is not None)
        size = _PAGE_ROWS * 2 // 3
        runs = [keys[start : start + size] for start in range(0, len(keys) or 1, size)]
        pages = [_Page((run, list(map(self._changes.get, run)))) for run in runs]
        return Table(self._base._decoder, keys[size::size], pages, {})
