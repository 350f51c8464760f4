"""The worker processes, kept between calls because their imports take longer than most solvers."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar, cast

from thoughtlog.adapters.host.upgrade import require_same_installation
from thoughtlog.adapters.workers import worker

T = TypeVar("T")

_MOST_WORKERS = 4
_IDLE_WORKERS = 2
_IMPORT_SECONDS = 60
_BACKGROUND_SECONDS = 3600
_LARGEST_CACHED = 256 * 1024
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Worker:
    def __init__(self) -> None:
        require_same_installation()
        # A fixed hash seed makes a stored result reproducible even where a library walks a set.
        path = os.pathsep.join(entry for entry in sys.path if entry)
        environ = os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONPATH": path}
        command = [sys.executable, "-P", "-m", worker.__name__]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environ)
        self.timed_out = False

    def start(self, job: bytes, seconds: float) -> None:
        assert self.process.stdin
        worker.send(self.process.stdin, str(seconds).encode())
        worker.send(self.process.stdin, job)

    def outcome(self, seconds: float) -> bytes:
        self._receive(_IMPORT_SECONDS)
        return self._receive(seconds)

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()

    def _receive(self, seconds: float) -> bytes:
        def expire() -> None:
            self.timed_out = True
            self.process.kill()

        assert self.process.stdout
        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            return worker.receive(self.process.stdout)
        finally:
            timer.cancel()


class Pool:
    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._mutex = threading.Lock()
        self._places = threading.Semaphore(_MOST_WORKERS)

    def run(self, job: bytes, seconds: float) -> bytes:
        with self._places:
            process = self._take()
            try:
                process.start(job, seconds)
                outcome = process.outcome(seconds)
            except BaseException as error:
                process.stop()
                if not isinstance(error, EOFError | OSError):
                    raise
                late = f"took more than its limit of {seconds:g} s"
                raise worker.too_large(late if process.timed_out else "ended its process") from None
            with self._mutex:
                if len(self._idle) < _IDLE_WORKERS:
                    self._idle.append(process)
                    return outcome
            process.stop()
            return outcome

    def close(self) -> None:
        with self._mutex:
            while self._idle:
                self._idle.pop().stop()

    def _take(self) -> _Worker:
        with self._mutex:
            while self._idle:
                if (process := self._idle.pop()).process.poll() is None:
                    return process
                process.stop()
        return _Worker()


@cache
def _shared_pool() -> Pool:
    pool = Pool()
    atexit.register(pool.close)
    return pool


@contextmanager
def in_background(function: Callable[..., T], *args: Any) -> Iterator[Callable[[], T | None]]:
    """Runs a job that the caller could also do itself, in a worker of its own.

    Gives a function that waits for the result, which is None if the job or its process failed.
    """
    process = None

    def result() -> T | None:
        with suppress(EOFError, OSError):
            return process and cast(T, pickle.loads(process.outcome(_BACKGROUND_SECONDS))[0])
        return None

    try:
        with suppress(OSError):
            process = _Worker()
            process.start(pickle.dumps((function, args)), _BACKGROUND_SECONDS)
        yield result
    finally:
        if process:
            process.stop()


class Solver:
    """Solves through the process's pool, and keeps the last few results: solvers are pure."""

    def __init__(self, seconds: float, cache_size: int) -> None:
        self._seconds = seconds
        self._cache_size = cache_size
        self._cache: OrderedDict[bytes, bytes] = OrderedDict()
        self._mutex = threading.Lock()

    def solve(self, function: Callable[..., T], *args: Any) -> T:
        job = pickle.dumps((function, args))
        key = sha256(job).digest()
        with self._mutex:
            outcome = self._cache.pop(key, None)
        outcome = outcome or _shared_pool().run(job, self._seconds)
        result, error = pickle.loads(outcome)
        if error:
            raise error
        if len(outcome) <= _LARGEST_CACHED:
            with self._mutex:
                self._cache[key] = outcome
                while len(self._cache) > self._cache_size:
                    self._cache.popitem(last=False)
        return cast(T, result)
