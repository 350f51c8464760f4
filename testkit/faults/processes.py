"""Forks of `thoughtlog` with no launcher in between, so that a run can stop and kill hundreds."""

import json
import os
import select
import signal
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from testkit.forking import parent_address
from testkit.forking.launcher import ask_for_fork, receive

_PATIENCE = 120


class Process:
    """`thoughtlog ARGUMENTS`. What it writes to stderr is added to the file `errors`."""

    def __init__(self, environ: Mapping[str, str], errors: Path, *arguments: object) -> None:
        self._pipe, theirs = socket.socketpair()
        self._pipe.settimeout(_PATIENCE)
        self._output = self._pipe.makefile("rb")
        with theirs, errors.open("ab") as file:
            streams = [theirs.fileno(), theirs.fileno(), file.fileno()]
            self._link = ask_for_fork(parent_address(), streams, [*map(str, arguments)], environ)
        self._link.settimeout(_PATIENCE)
        self._closing = threading.Lock()  # one thread may signal it while another finishes it
        self.pid: int = receive(self._link)
        self.errors = errors
        self.killed = False

    @property
    def is_running(self) -> bool:
        with self._closing:
            if self._link.fileno() < 0:
                return False
            (exit_code := select.poll()).register(self._link, select.POLLIN)
            return not exit_code.poll(0)

    def signal(self, number: int) -> None:
        self.killed |= number == signal.SIGKILL
        with suppress(ProcessLookupError):
            if self.is_running:
                os.kill(self.pid, number)

    def finish(self, given: bytes = b"") -> tuple[int, bytes]:
        """Ends its input with `given`. Gives its exit code and the rest of its output."""
        output = b""
        with suppress(ConnectionError):
            if given:
                self._pipe.sendall(given)
            self._pipe.shutdown(socket.SHUT_WR)
            output = self._output.read()
        code = receive(self._link)
        self._close()
        return code, output

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.signal(signal.SIGKILL)
        self._close()

    def _close(self) -> None:
        with self._closing:
            for one in (self._output, self._pipe, self._link):
                one.close()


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
