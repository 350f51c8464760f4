"""One open `data.mdb`: its tables, its format and its growing map. The caller holds the lock."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from operator import lt
from pathlib import Path
from typing import TypeVar

import lmdb

from thoughtlog.adapters.host.ownership import keep_owner
from thoughtlog.adapters.stores.lmdb_pages import Pages
from thoughtlog.kernel.log.port import filings_in
from thoughtlog.kernel.log.record import (
    CLOCK_LABEL,
    FORMAT,
    Head,
    damaged,
    newer_format,
    read_header,
    stated_hash,
)

T = TypeVar("T")

# Windows gives the file the size of the map. So the map starts small, and is never smaller than
# the file, which cannot be cut while another process has mapped it.
_FIRST_MAP = 1024 * 1024
_LARGEST_GROWTH = 1024 * 1024 * 1024
_CHECKED_ON_OPENING = 2_000


def position_key(position: int) -> bytes:
    return position.to_bytes(8)


def filing_key(label: str, position: int) -> bytes:
    return label.encode() + b"\0" + position_key(position)


def _environment(path: Path, size: int = 0, *, readonly: bool = False) -> lmdb.Environment:
    # LMDB's own lock stays off: on macOS a killed writer never releases it.
    return lmdb.Environment(
        str(path),
        subdir=False,
        lock=False,
        readonly=readonly,
        map_size=max(_FIRST_MAP, size),
        max_dbs=8,
        mode=0o700,
        lib_version=0,
    )


def create(path: Path) -> None:
    """Make an empty store. It appears whole or not at all."""
    unfinished = path.with_name(path.name + ".new")
    unfinished.unlink(missing_ok=True)
    with _environment(unfinished) as environment, environment.begin(write=True) as transaction:
        meta = environment.open_db(b"meta", transaction)
        transaction.put(b"format", str(FORMAT).encode(), db=meta)
        transaction.put(b"generation", os.urandom(16), db=meta)
        environment.open_db(b"records", transaction)
        environment.open_db(b"labels", transaction)
    keep_owner(unfinished)
    unfinished.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a rename in `folder` durable. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _require_whole(path: Path) -> None:
    """LMDB maps as much as the file states, and reading past the real end kills the process."""
    with closing(Pages(path)) as pages:
        if not pages.ends_early():
            return
    from lmdb.verify import VerifyError, verify

    # A sound file may end early too, if its last pages are free.
    try:
        is_cut = bool(verify(str(path), subdir=False))  # type: ignore[no-untyped-call]
    except VerifyError:
        is_cut = True
    if is_cut:
        raise lmdb.CorruptedError("its end is missing")


class LmdbFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.identity = path.stat()
        if not self.identity.st_size:
            raise lmdb.CorruptedError("it is empty")  # LMDB would start a new store in it
        _require_whole(path)
        readonly = not os.access(path, os.W_OK)
        self.environment = _environment(path, self.identity.st_size, readonly=readonly)
        self.pages = Pages(path)
        try:
            # A write that starts from a damaged page may free one that is still in use.
            for name, tree in self.pages.trees().items():
                start = b"\xff" if name == b"records" else b""
                self.pages.check(tree, start, None, _CHECKED_ON_OPENING)
            self.meta = self.environment.open_db(b"meta", create=False)
            self.read(self.check_format)
            self.records = self.environment.open_db(b"records", create=False)
            try:
                self.labels = self.environment.open_db(b"labels", create=False)
            except lmdb.NotFoundError:
                self.reindex()
        except BaseException:
            self.close()
            raise

    def check_format(self, transaction: "lmdb.Transaction[bytes]") -> bytes:
        """Refuse a format that this release cannot read. Gives the store's generation."""
        stated = bytes(transaction.get(b"format", b"", db=self.meta))
        if stated != str(FORMAT).encode():
            if not stated.isdigit():
                raise lmdb.CorruptedError("it states no format")
            raise newer_format(str(self.path.parent), int(stated))
        return bytes(transaction.get(b"generation", b"", db=self.meta))

    def head(self, likely: Head | None = None) -> Head:
        """If it is the `likely` one, the last record is not decoded again."""
        return self._transact(partial(self._head, likely), write=False, in_place=True)

    def _head(self, likely: Head | None, transaction: "lmdb.Transaction[bytes]") -> Head:
        generation, cursor = self.check_format(transaction), transaction.cursor(self.records)
        position = int.from_bytes(cursor.key()) if cursor.last() else 0
        # Otherwise new records would be put over those that a damaged page hides.
        if transaction.stat(self.records)["entries"] > position:
            raise lmdb.CorruptedError("its last records cannot be found")
        if not position:
            return Head(generation=generation)
        if likely and likely == (position, stated_hash(cursor.value()), likely.time, generation):
            return likely
        record_hash, header = read_header(position, cursor.value())
        if header.position != position:
            raise damaged(position, f"it says that it is at {header.position}")
        return Head(position, record_hash, header.time, generation)

    def hash_at(self, position: int) -> bytes | None:
        def read(transaction: "lmdb.Transaction[bytes]") -> bytes | None:
            stored = transaction.get(position_key(position), db=self.records)
            return None if stored is None else bytes(stated_hash(stored))

        return self._transact(read, write=False, in_place=True)

    def renew_generation(self) -> None:
        self.write(lambda transaction: transaction.put(b"generation", os.urandom(16), db=self.meta))

    def read(self, work: Callable[["lmdb.Transaction[bytes]"], T]) -> T:
        return self._transact(work, write=False)

    def write(self, work: Callable[["lmdb.Transaction[bytes]"], T]) -> T:
        """`work` may run more than once, if the map has to grow."""
        return self._transact(work, write=True)

    def append(self, records: Sequence[bytes]) -> None:
        def put(transaction: "lmdb.Transaction[bytes]") -> None:
            cursor = transaction.cursor(self.records)
            after = int.from_bytes(cursor.key()) if cursor.last() else 0
            for label, position, note in filings_in(records, after):
                transaction.put(filing_key(label, position), note, db=self.labels)
                if label == CLOCK_LABEL:
                    transaction.put(b"generation", os.urandom(16), db=self.meta)
            for position, stored in enumerate(records, after + 1):
                transaction.put(position_key(position), stored, db=self.records, append=True)

        self._transact(put, write=True, room=sum(map(len, records)))

    def reindex(self) -> None:
        def rebuild(transaction: "lmdb.Transaction[bytes]") -> None:
            labels = self.environment.open_db(b"labels", transaction)
            transaction.drop(labels, delete=False)
            for key, stored in transaction.cursor(self.records):
                position = int.from_bytes(key)
                for label, note in read_header(position, stored)[1].labels.items():
                    transaction.put(filing_key(label, position), note, db=labels)

        self.write(rebuild)
        self.labels = self.environment.open_db(b"labels", create=False)

    def check_keys(self, name: bytes, start: bytes, count: int) -> bytes | None:
        """So many keys of a tree must be in order, and be found. Gives the key to go on from."""

        def check(transaction: "lmdb.Transaction[bytes]") -> bytes | None:
            database = self.records if name == b"records" else self.labels
            cursor = transaction.cursor(database)
            is_there = cursor.set_range(start)
            keys = list(islice(cursor.iternext(values=False), count)) if is_there else []
            # A cursor would find a key on the page where it stands, without the pages above.
            values = (transaction.get(key, db=database) for key in keys)
            if not all(map(lt, keys, keys[1:])) or None in values:
                raise lmdb.CorruptedError(f"the keys of its {name.decode()} are out of order")
            return keys[-1] if len(keys) == count else None

        return self.read(check)

    def close(self) -> None:
        self.pages.close()
        self.environment.close()

    def _transact(
        self,
        work: Callable[["lmdb.Transaction[bytes]"], T],
        *,
        write: bool,
        room: int = 0,
        in_place: bool = False,
    ) -> T:
        """A full map grows by `room` bytes more, so that a large record is not put many times.

        With `in_place`, values are views of the map, of which `work` must copy what it keeps.
        """
        while True:
            try:
                # The stubs have no overload for a flag that is not a literal.
                with self.environment.begin(write=write, buffers=in_place) as transaction:  # type: ignore[call-overload]
                    return work(transaction)
            except (lmdb.MapFullError, lmdb.MapResizedError):
                size = self.environment.info()["map_size"]
                grown = size + min(size, _LARGEST_GROWTH) + room // _FIRST_MAP * _FIRST_MAP
                self.environment.set_mapsize(max(grown, self.path.stat().st_size))
