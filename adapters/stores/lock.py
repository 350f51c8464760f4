"""A lock between threads and processes that the system releases when its holder dies."""

import os
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path

from thoughtlog.adapters.host.ownership import keep_owner
from thoughtlog.adapters.stores.holders import holder_of, note_holder
from thoughtlog.adapters.stores.suspension import suspension
from thoughtlog.kernel.refusal import StoreFault

_WINDOWS_POLL = 0.001

# filelock takes a tenth of a quick command's time to load, and cannot wait without polling.
if sys.platform == "win32":
    from filelock import lock_descriptor
    from filelock import unlock_descriptor as _unlock

    def _lock(descriptor: int, *, blocking: bool) -> bool:
        return lock_descriptor(descriptor, blocking=blocking, poll_interval=_WINDOWS_POLL)
else:
    import fcntl

    def _lock(descriptor: int, *, blocking: bool) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if blocking else fcntl.LOCK_NB))
        except (BlockingIOError, PermissionError):  # some file systems tell of a holder this way
            if blocking:
                raise
            return False
        return True

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class _Turn:
    """A pending wait for the file lock. That wait has no time limit, so a thread does it."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._is_wanted = True
        self._error: OSError | None = None
        self._ended = threading.Event()
        self._mutex = threading.Lock()
        threading.Thread(target=self._run, name="lock", daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether the descriptor is locked. If not, it will be closed as soon as it is."""
        try:
            self._ended.wait(seconds)
        except BaseException:  # such as Ctrl-C
            if self._settle():
                os.close(self.descriptor)
            raise
        return self._settle()

    def resume(self) -> bool:
        """Whether it is still in the queue. Then it is wanted again."""
        with self._mutex:
            self._is_wanted = not self._ended.is_set()
            return self._is_wanted

    def _settle(self) -> bool:
        with self._mutex:
            self._is_wanted = False
            if self._error:
                raise self._error
            return self._ended.is_set()

    def _run(self) -> None:
        try:
            _lock(self.descriptor, blocking=True)
        except OSError as error:
            self._error = error
        with self._mutex:
            if self._error or not self._is_wanted:
                os.close(self.descriptor)
            self._ended.set()


class Lock:
    """Re-entrant. Gives up after `timeout` seconds, since the holder may be suspended."""

    def __init__(self, path: Path, timeout: float, *, may_suspend: bool = False) -> None:
        """With `may_suspend`, Ctrl-Z does not wait for its release."""
        self._suspension = nullcontext() if may_suspend else suspension
        self.path = path
        self.timeout = timeout
        self.depth = 0
        self._mutex = threading.RLock()
        self._descriptor: int | None = None
        self._turn: _Turn | None = None
        self._process = os.getpid()

    def __enter__(self) -> None:
        if self._process != os.getpid():
            # A forked child shares its parent's descriptor, and so would share its lock.
            self._process, self._mutex, self.depth = os.getpid(), threading.RLock(), 0
            self._turn = None
            self._close()
        deadline = time.monotonic() + self.timeout
        if not self._mutex.acquire(timeout=self.timeout):
            raise self._busy()
        self._suspension.__enter__()
        try:
            if not self.depth:
                self._acquire(deadline)
        except BaseException:
            self._mutex.release()
            self._suspension.__exit__(None, None, None)
            raise
        self.depth += 1

    def __exit__(self, *exception: object) -> None:
        self.depth -= 1
        try:
            if not self.depth and self._descriptor is not None:
                note_holder(self._descriptor, "")
                _unlock(self._descriptor)
        finally:
            self._mutex.release()
            self._suspension.__exit__(None, None, None)

    def close(self) -> None:
        with self._mutex:
            self._close()

    def _acquire(self, deadline: float) -> None:
        while True:
            if self._descriptor is None:
                self._descriptor = self._open()
            if not _lock(self._descriptor, blocking=False):
                waiting, self._descriptor = self._descriptor, None
                self._descriptor = self._queue_up(waiting, deadline)
            if self._is_at_path(self._descriptor):
                note_holder(self._descriptor, self._process)
                return
            self._close()  # the file was deleted, and others would lock a new one
            if time.monotonic() >= deadline:
                raise self._busy()

    def _queue_up(self, descriptor: int, deadline: float) -> int:
        """Gives a locked descriptor. With polling, chance would make some wait many turns."""
        # However long the holder is suspended, one thread waits for it.
        if self._turn and self._turn.resume():
            os.close(descriptor)
        else:
            self._turn = _Turn(descriptor)
        if not self._turn.wait(deadline - time.monotonic()):
            raise self._busy()
        return self._turn.descriptor

    def _open(self) -> int:
        try:
            descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError:
            if not self.path.exists():
                raise
            return os.open(self.path, os.O_RDONLY)  # a read-only copy can still be audited
        keep_owner(self.path)
        return descriptor

    def _is_at_path(self, descriptor: int) -> bool:
        try:
            return os.path.samestat(os.fstat(descriptor), self.path.stat())
        except FileNotFoundError:
            return False

    def _close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _busy(self) -> StoreFault:
        return StoreFault(
            "store_busy",
            f"{holder_of(self.path)} has held the lock {self.path} for {self.timeout:g} s, so "
            "nothing was changed. It may be suspended: resume or end it, then try again.",
        )
