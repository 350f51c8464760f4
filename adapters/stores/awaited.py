"""A log for those who only read, and so must not start a store in a mistyped place."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from thoughtlog.kernel.log.port import Filing, Log, Row
from thoughtlog.kernel.log.record import Head
from thoughtlog.kernel.refusal import StoreFault

CHECK_PLACE = "Check SESSION_DIR and THOUGHTLOG_DATABASE_URL."
_POLL_SECONDS = 0.25


def no_store(log: Log) -> StoreFault:
    return StoreFault("no_store", f"There is no store in {log.location}. {CHECK_PLACE}")


class AwaitedLog:
    """Is empty, and refuses writes, until someone else has created the store, or `create`."""

    def __init__(self, log: Log) -> None:
        self._log, self._found = log, False
        self.location = log.location

    def exists(self) -> bool:
        self._found = self._found or self._log.exists()
        return self._found

    def create(self) -> None:
        """Stop waiting. The log below makes the store when it is next used."""
        self._found = True

    def head(self) -> Head:
        return self._log.head() if self.exists() else Head()

    def wait(self, seen: Head, timeout: float) -> Head:
        end = time.monotonic() + timeout
        while not self.exists():
            if (left := end - time.monotonic()) <= 0:
                return Head()
            time.sleep(min(left, _POLL_SECONDS))
        return self._log.wait(seen, max(0, end - time.monotonic()))

    def scan(self, after: int, upto: int) -> list[Row]:
        return self._log.scan(after, upto) if self._found else []

    def labelled(self, label: str, after: int, upto: int) -> list[Row]:
        return self._log.labelled(label, after, upto) if self._found else []

    def latest(self, prefix: str, upto: int, after_label: str = "") -> list[Filing]:
        return self._log.latest(prefix, upto, after_label) if self._found else []

    def index(self, after: Filing | None) -> list[Filing]:
        return self._log.index(after) if self._found else []

    def exclusive(self) -> AbstractContextManager[None]:
        return self._existing().exclusive()

    def append(self, records: Sequence[bytes]) -> None:
        self._existing().append(records)

    def rewrite(
        self, edit: Callable[[int, bytes], bytes], closing: Callable[[Head], Sequence[bytes]]
    ) -> None:
        self._existing().rewrite(edit, closing)

    def reindex(self) -> None:
        self._existing().reindex()

    def check_storage(self) -> None:
        self._existing().check_storage()

    def check_keys(self) -> None:
        if self._found:
            self._log.check_keys()

    def close(self) -> None:
        self._log.close()

    def _existing(self) -> Log:
        if not self.exists():
            raise no_store(self)
        return self._log
