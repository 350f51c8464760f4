"""The two ways to get at a damaged store's records: through the store, or page by page."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Protocol

import lmdb

from thoughtlog.adapters.stores.lmdb_pages import Pages
from thoughtlog.kernel.log.port import Log, index_of
from thoughtlog.kernel.log.record import read_header
from thoughtlog.kernel.refusal import StoreFault

# A count that is further past the last record that was found is damaged itself.
_LONGEST_LOST_END = 1_000

Filings = dict[int, dict[str, bytes]]
"""By position, each label and its note."""


class Source(Protocol):
    end: int
    is_whole: bool
    """Whether its end and its index can be trusted."""

    def copies(self, position: int) -> list[bytes]: ...

    def filings(self, positions: Collection[int]) -> Filings: ...


class Scanned:
    is_whole = True

    def __init__(self, log: Log) -> None:
        log.check_storage()
        log.check_keys()
        self.end = log.head().position
        self._log = log
        self._batch: dict[int, bytes] = {}
        self._last = 0

    def copies(self, position: int) -> list[bytes]:
        if position not in self._batch:
            upto = self.end if position == self._last + 1 else min(position, self.end)
            self._batch = dict(self._log.scan(position - 1, upto))
        self._last = position
        return [self._batch[position]] if position in self._batch else []

    def filings(self, positions: Collection[int]) -> Filings:
        found: Filings = defaultdict(dict)
        for label, position, note in index_of(self._log) if positions else ():
            if position in positions:
                found[position][label] = note
        return found


class Salvaged:
    """Needs no sound page but a record's own. A freed page often has an older copy of it."""

    is_whole = False

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._records, self._filings = pages.remains()
        self.end = 0
        for key, nodes in list(self._records.items()):
            for node in list(nodes):
                with suppress(StoreFault):
                    stated = read_header(key, pages.read(node.offset, node.size))[1].position
                    if stated == key:
                        self.end = max(self.end, key)
                    else:
                        self._records[stated].append(node)
        with suppress(lmdb.Error, KeyError):
            if (count := pages.trees()[b"records"].entries) == self.end:
                return  # so a key beyond it is damaged
            if count <= self.end + _LONGEST_LOST_END:
                self.end = max(self.end, count)
        while self.end + 1 in self._records or self.end + 1 in self._filings:
            self.end += 1

    def copies(self, position: int) -> list[bytes]:
        nodes = self._records.get(position, ())
        return list(dict.fromkeys(self._pages.read(one.offset, one.size) for one in nodes))

    def filings(self, positions: Collection[int]) -> Filings:
        return {position: self._filings.get(position, {}) for position in positions}
