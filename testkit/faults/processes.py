"""Real `thoughtlog` processes that start in milliseconds, so that a run can kill hundreds.

Each is forked from one that has done the imports, and from there on runs the command's own code.
"""

import json
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from multiprocessing.connection import wait
from multiprocessing.context import ForkServerContext
from pathlib import Path
from typing import Any, Self

from thoughtlog.adapters.cli import main
from thoughtlog.kernel.dispatch import long_writes

# multiprocessing reads any child's exit code whenever it starts another, and is not thread-safe.
_mutex = threading.Lock()
_PATIENCE = 120
CLOCK_SHIFT = "FAULTS_CLOCK_SHIFT"
"""Seconds by which a process's own clock is wrong."""
ALL_LONG = "FAULTS_ALL_LONG"
"""Makes a process take each of its writes for a long one, which may leave fillers."""


@cache
def _context() -> ForkServerContext:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["__main__", __name__, f"{__package__}.warming"])
    return context


def _run(environ: dict[str, str], arguments: list[str], pipe: socket.socket, errors: Path) -> None:
    os.dup2(pipe.fileno(), 0)
    os.dup2(pipe.fileno(), 1)
    os.dup2(os.open(errors, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), 2)
    pipe.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", closefd=False) for number in (1, 2))
    os.environ.clear()
    os.environ.update(environ)
    if shift := int(os.environ.pop(CLOCK_SHIFT, 0)):
        right = time.time_ns
        time.time_ns = lambda: right() + shift * 10**9
    if os.environ.pop(ALL_LONG, ""):
        long_writes.LONG_SECONDS = -1
    sys.argv[1:] = arguments
    main()


class Process:
    """`thoughtlog ARGUMENTS`. What it writes to stderr is added to the file `errors`."""

    def __init__(self, environ: Mapping[str, str], errors: Path, *arguments: object) -> None:
        self._pipe, theirs = socket.socketpair()
        self._pipe.settimeout(_PATIENCE)
        self._output = self._pipe.makefile("rb")
        job = (dict(environ), [*map(str, arguments)], theirs, errors)
        with _mutex, theirs:
            self._child = _context().Process(target=_run, args=job, daemon=True)
            self._child.start()
        self.pid: int = self._child.pid or 0
        self.errors = errors
        self.killed = False

    @property
    def is_running(self) -> bool:
        return not wait([self._child.sentinel], 0)

    def signal(self, number: int) -> None:
        self.killed |= number == signal.SIGKILL
        with _mutex, suppress(ProcessLookupError):
            if self._child.is_alive():
                os.kill(self.pid, number)

    def finish(self, given: bytes = b"") -> tuple[int | None, bytes]:
        """Ends its input with `given`. Gives its exit code and the rest of its output."""
        output = b""
        with self._pipe, self._output, suppress(ConnectionError):
            if given:
                self._pipe.sendall(given)
            self._pipe.shutdown(socket.SHUT_WR)
            output = self._output.read()
        wait([self._child.sentinel], _PATIENCE)
        with _mutex:
            return self._child.exitcode, output

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.signal(signal.SIGKILL)
        self._output.close()
        self._pipe.close()


class Server(Process):
    def __init__(self, environ: Mapping[str, str], errors: Path) -> None:
        super().__init__(environ, errors, "serve")

    def send(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any] | None:
        """The JSON-RPC result, or None if the server was killed before it gave one."""
        line = b""
        with suppress(ConnectionError):
            self._pipe.sendall(json.dumps(request(tool, arguments)).encode() + b"\n")
            line = self._output.readline()
        if line.endswith(b"\n"):
            return json.loads(line)["result"]
        if not self.killed:
            raise RuntimeError(f"a server ended by itself: {self.errors.read_text()[-3000:]}")
        return None


def request(tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """In the revision that needs no handshake."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
