"""The log in an LMDB file that the processes of one machine share."""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from contextlib import closing as closed
from itertools import islice, repeat, takewhile
from pathlib import Path
from typing import TypeVar

import lmdb

from thoughtlog.adapters.host.ownership import make_folder
from thoughtlog.adapters.stores.continuity import Seen, gone
from thoughtlog.adapters.stores.lmdb_file import (
    LmdbFile,
    create,
    filing_key,
    position_key,
    sync_folder,
)
from thoughtlog.adapters.stores.lmdb_pages import Pages
from thoughtlog.adapters.stores.lock import Lock
from thoughtlog.adapters.stores.mounts import network_type
from thoughtlog.adapters.stores.pausing import pauses
from thoughtlog.adapters.stores.rewriting import catch_up
from thoughtlog.kernel.log.port import BATCH_BYTES, BATCH_ROWS, Filing, Row
from thoughtlog.kernel.log.record import MEND, Head, damaged
from thoughtlog.kernel.refusal import StoreFault

T = TypeVar("T")

DATA_FILE = "data.mdb"
_ENTRIES_PER_CHECK = 20_000
# The filings of the last few calls are on pages that were only just written.
_FRESH_RECORDS = 16
_NO_ROOM = {errno.ENOSPC, errno.EFBIG, errno.EDQUOT}
_DAMAGE = (
    lmdb.BadTxnError,
    lmdb.CorruptedError,
    lmdb.IncompatibleError,
    lmdb.InvalidError,
    lmdb.KeyExistsError,
    lmdb.NotFoundError,
    lmdb.PageNotFoundError,
    lmdb.VersionMismatchError,
)


class _Shared:
    """LMDB allows one open of a file per process, so logs on one folder share this."""

    def __init__(self, folder: Path, timeout: float) -> None:
        self.lock = Lock(folder / "lock", timeout)
        self.file: LmdbFile | None = None
        self.was_opened = False
        self.seen = Seen()
        self.process = os.getpid()
        self.users = 0

    def close_file(self) -> None:
        if self.file:
            self.file.close()
        self.file, self.process = None, os.getpid()


_shared: dict[Path, _Shared] = {}
_shared_mutex = threading.Lock()


class LmdbLog:
    """The LMDB log, opened or created on first use. `anywhere` allows a network file system."""

    def __init__(self, folder: Path, lock_timeout: float = 10.0, *, anywhere: bool = False) -> None:
        self.folder = Path(os.path.realpath(folder))
        self.location = str(self.folder)
        self._may_open = anywhere
        self._path = self.folder / DATA_FILE
        self._closed = False
        with _shared_mutex:
            self._shared = _shared.setdefault(self.folder, _Shared(self.folder, lock_timeout))
            self._shared.users += 1

    def exists(self) -> bool:
        try:
            return bool(self._path.stat())
        except FileNotFoundError:
            return False
        except OSError as error:
            raise self._fault(error) from None

    def head(self) -> Head:
        with self.opened() as file:
            seen = self._shared.seen
            if (head := file.head(seen.head)) != seen.head:
                if seen.is_undone_by(head, file.hash_at):
                    file.renew_generation()
                    head, seen = file.head(), Seen()
                self._shared.seen = seen.followed_by(head, file.hash_at, self.location)
            return head

    def wait(self, seen: Head, timeout: float) -> Head:
        deadline = time.monotonic() + timeout
        if (head := self.head()) != seen:
            return head
        with pauses(self._path) as pause:
            while (head := self.head()) == seen and time.monotonic() < deadline:
                pause(deadline)
        return head

    def scan(self, after: int, upto: int) -> list[Row]:
        def read(file: LmdbFile, transaction: "lmdb.Transaction[bytes]") -> list[Row]:
            cursor, start = transaction.cursor(file.records), position_key(after + 1)
            if after >= upto or not cursor.set_range(start):
                return []
            values = _batch(islice(cursor.iternext(keys=False), upto - after))
            # Counting is much quicker than reading each key, and is right unless there is a gap.
            if cursor.key() == position_key(after + len(values)):
                return list(enumerate(values, after + 1))
            cursor.set_range(start)
            positions = map(int.from_bytes, cursor.iternext(values=False))
            return [row for row in zip(positions, values, strict=False) if row[0] <= upto]

        return self._read(read)

    def labelled(self, label: str, after: int, upto: int) -> list[Row]:
        def read(file: LmdbFile, transaction: "lmdb.Transaction[bytes]") -> list[Row]:
            cursor, last = transaction.cursor(file.labels), filing_key(label, upto)
            first = filing_key(label, after + 1)
            if upto - after > _FRESH_RECORDS:
                file.pages.check(file.pages.trees()[b"labels"], first, last, BATCH_ROWS)
            filed = cursor.iternext(values=False) if cursor.set_range(first) else ()
            keys = [key[-8:] for key in takewhile(last.__ge__, islice(filed, BATCH_ROWS))]
            values = _batch(map(transaction.cursor(file.records).get, keys, repeat(b"")))
            if not all(values):
                raise damaged(int.from_bytes(keys[values.index(b"")]), "it is missing")
            return list(zip(map(int.from_bytes, keys), values, strict=False))

        return self._read(read)

    def latest(self, prefix: str, upto: int, after_label: str = "") -> list[Filing]:
        def read(file: LmdbFile, transaction: "lmdb.Transaction[bytes]") -> list[Filing]:
            cursor, wanted = transaction.cursor(file.labels), prefix.encode()
            beyond = b"\0" + position_key(upto + 1)
            found: list[Filing] = []
            start = max(wanted, after_label.encode() + b"\1")
            while len(found) < BATCH_ROWS and cursor.set_range(start):
                label = cursor.key()[:-9]
                if not label.startswith(wanted):
                    break
                stepped_back = cursor.prev() if cursor.set_range(label + beyond) else cursor.last()
                key, note = cursor.item()
                if stepped_back and key[:-9] == label:
                    found.append(Filing(label.decode(), int.from_bytes(key[-8:]), note))
                start = label + b"\1"
            return found

        return self._read(read)

    def index(self, after: Filing | None) -> list[Filing]:
        def read(file: LmdbFile, transaction: "lmdb.Transaction[bytes]") -> list[Filing]:
            cursor = transaction.cursor(file.labels)
            start = filing_key(after.label, after.position + 1) if after else b"\0"
            return [
                Filing(key[:-9].decode(errors="replace"), int.from_bytes(key[-8:]), note)
                for key, note in islice(cursor if cursor.set_range(start) else (), BATCH_ROWS)
            ]

        return self._read(read)

    def exclusive(self) -> AbstractContextManager[None]:
        def require_file() -> None:
            self._current_file()

        return self._holding(require_file)

    def append(self, records: Sequence[bytes]) -> None:
        with self.opened() as file:
            file.append(records)
            # So that the loss of these records is noticed too.
            if seen := self._shared.seen.extended_by(records):
                self._shared.seen = seen
            else:
                self.head()

    def rewrite(
        self, edit: Callable[[int, bytes], bytes], closing: Callable[[Head], Sequence[bytes]]
    ) -> None:
        # LMDB leaves replaced values in its free pages, so only a new file is rid of them.
        self.head()
        with self._draft() as file:
            copied = catch_up(self, 0, edit, file.append)
            with self.opened():
                catch_up(self, copied, edit, file.append)
                file.append(closing(self.head()))
                file.close()
                self.replace_with(file.path)

    def replace_records(self, records: Iterable[bytes]) -> None:
        """For the holder of the lock: a new file with these takes the place of a damaged one."""
        with self._draft() as file:
            rest = iter(records)
            while batch := _batch(rest):
                file.append(batch)
            file.close()
            self.replace_with(file.path)
            self._shared.seen = Seen()

    def reindex(self) -> None:
        with self.opened() as file:
            file.reindex()

    def check_storage(self) -> None:
        checked: dict[bytes, bytes | None] = {}
        while True:
            with self.locked(), closed(Pages(self._path)) as pages:
                trees = pages.trees()
                name = next((one for one in trees if checked.get(one, b"") is not None), None)
                if name is None:
                    return
                start = checked.get(name) or b""
                # The free list's keys sort as numbers, so it cannot be resumed by their bytes.
                most = _ENTRIES_PER_CHECK if name else sys.maxsize
                checked[name] = onward = pages.check(trees[name], start, None, most, in_bulk=True)
                if onward is not None and onward <= start:
                    raise lmdb.CorruptedError("its keys are out of order")

    def check_keys(self) -> None:
        for name in (b"records", b"labels"):
            start: bytes | None = b""
            while start is not None:
                with self.opened() as file:
                    start = file.check_keys(name, start, _ENTRIES_PER_CHECK)

    def close(self) -> None:
        with _shared_mutex:
            if not self._closed:
                self._closed = True
                self._shared.users -= 1
                if not self._shared.users:
                    self._shared.lock.close()
                    self._shared.close_file()
                    del _shared[self.folder]

    def locked(self) -> AbstractContextManager[None]:
        """The lock alone, which is all that a damaged file allows."""
        return self._holding(lambda: None)

    def opened(self) -> AbstractContextManager[LmdbFile]:
        """The file that is at the store's path now, under the lock."""
        return self._holding(self._current_file)

    @contextmanager
    def _holding(self, obtain: Callable[[], T]) -> Iterator[T]:
        shared = self._shared
        self._require_open()
        try:
            if not self._may_open:
                self._require_local_disk()
            if not shared.was_opened:
                make_folder(self.folder)
            with shared.lock:
                self._require_open()  # a thread in `wait` may come just as another closes it
                try:
                    yield obtain()
                except lmdb.Error:
                    shared.close_file()  # LMDB may refuse all further work on this handle
                    raise
        except (lmdb.Error, OSError) as error:
            raise self._fault(error) from None

    @contextmanager
    def _draft(self) -> Iterator[LmdbFile]:
        current = self._path.resolve()
        draft = current.with_name(current.name + ".next")
        one_at_a_time = Lock(
            self.folder / "rewrite.lock", self._shared.lock.timeout, may_suspend=True
        )
        try:
            with closed(one_at_a_time), one_at_a_time:
                try:
                    create(draft)
                    with closed(LmdbFile(draft)) as file:
                        yield file
                finally:
                    draft.unlink(missing_ok=True)
        except (lmdb.Error, OSError) as error:
            raise self._fault(error) from None

    def _read(self, work: Callable[[LmdbFile, "lmdb.Transaction[bytes]"], T]) -> T:
        with self.opened() as file:
            return file.read(lambda transaction: work(file, transaction))

    def _current_file(self) -> LmdbFile:
        shared = self._shared
        if shared.file and shared.lock.depth > 1:
            return shared.file
        try:
            identity = self._path.stat()
        except FileNotFoundError:
            shared.close_file()
            if shared.was_opened:
                raise
            create(self._path)
        else:
            # Writes to a file that was replaced would be lost. One that shrank was copied over.
            if (file := shared.file) and (
                not os.path.samestat(identity, file.identity)
                or identity.st_size < file.identity.st_size
                or shared.process != os.getpid()
            ):
                shared.close_file()
            elif file:
                file.identity = identity
        if not shared.file:
            shared.close_file()
            shared.file, shared.was_opened = LmdbFile(self._path), True
        return shared.file

    def replace_with(self, draft: Path) -> None:
        """For the holder of the lock. Whoever takes it next looks which file is at the path."""
        current = self._path.resolve()
        old = current.stat()
        draft.chmod(old.st_mode)
        if sys.platform != "win32":
            with suppress(PermissionError):
                os.chown(draft, old.st_uid, old.st_gid)
        self._shared.close_file()
        try:
            draft.replace(current)
        except PermissionError:
            raise StoreFault(
                "store_busy",
                f"{current} cannot be replaced, so nothing was changed. On Windows, stop every "
                "server that uses it first.",
            ) from None
        sync_folder(current.parent)

    def _require_open(self) -> None:
        if self._closed:
            raise StoreFault("store_closed", "The store was closed. Open it again.")

    def _require_local_disk(self) -> None:
        if kind := network_type(self.folder):
            raise StoreFault(
                "network_file_system",
                f"{self.folder} is on a network file system ({kind}), where LMDB can corrupt "
                "its data. Set SESSION_DIR to a folder on a local disk, or share a history "
                "between machines through PostgreSQL (THOUGHTLOG_DATABASE_URL).",
            )
        self._may_open = True

    def _fault(self, error: Exception) -> StoreFault:
        cause = error.strerror if isinstance(error, OSError) else str(error)
        is_absent = isinstance(error, FileNotFoundError | NotADirectoryError)
        if is_absent and self._shared.was_opened and not self._path.exists():
            return gone(self.location)
        if _is_out_of_room(error):
            return StoreFault(
                "disk_full",
                f"The disk that holds {self.folder} is full or cannot be written ({cause}), so "
                "nothing was stored. Free some space and try again; reads still work.",
            )
        if isinstance(error, _DAMAGE):
            return StoreFault(
                "store_damaged",
                f"{self._path} is not a readable thoughtlog store ({cause}). {MEND}",
            )
        if isinstance(error, PermissionError) and str(error.filename).endswith(".lock"):
            cause = f"{cause}: {error.filename}"
        return StoreFault(
            "store_unavailable",
            f"The store in {self.folder} cannot be used ({cause}). Check the folder's "
            "permissions, or set SESSION_DIR to a folder that you can write.",
        )


def _is_out_of_room(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in _NO_ROOM
    # LMDB reports a write that the disk cut short as an I/O error.
    causes = [os.strerror(number) for number in (*_NO_ROOM, errno.EIO)]
    return isinstance(error, lmdb.DiskError) or any(cause in str(error) for cause in causes)


def _batch(records: Iterator[bytes]) -> list[bytes]:
    batch, size = [], 0
    for stored in islice(records, BATCH_ROWS):
        batch.append(stored)
        if (size := size + len(stored)) >= BATCH_BYTES:
            break
    return batch
