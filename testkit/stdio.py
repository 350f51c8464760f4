"""A thin stdio client, and the environment and folder that its server runs in."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

THOUGHTLOG = [sys.executable, "-m", "thoughtlog"]
_KEPT = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "PYTHONPATH", "PYTHONPYCACHEPREFIX")
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def environment(**settings: object) -> dict[str, str]:
    """Bytecode caching stays on, as it is for an installed package."""
    inherited = {name: os.environ[name] for name in _KEPT if name in os.environ}
    inherited["THOUGHTLOG_WORKSPACE"] = "none"  # else it would be this repository
    return inherited | {name: str(value) for name, value in settings.items()}


@contextmanager
def scratch() -> Iterator[Path]:
    # The process that draws a large session may outlive its server, and still be writing here.
    with TemporaryDirectory(prefix="thoughtlog-bench-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


class Client:
    """JSON-RPC over a server's stdio, with nothing in between that would dilute a ratio."""

    def __init__(self, command: Sequence[str] = THOUGHTLOG, **settings: object) -> None:
        pipe, self._sent = subprocess.PIPE, 0
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment(**settings)
        )
        self.request("initialize", _HELLO)
        self._write({"method": "notifications/initialized"})

    def request(self, method: str, params: Mapping[str, Any] | None = None) -> Any:
        return self.reply_to(self.send(method, params))

    def send(self, method: str, params: Mapping[str, Any] | None = None) -> int:
        self._sent += 1
        self._write({"id": self._sent, "method": method, "params": params or {}})
        return self._sent

    def reply_to(self, request: int) -> Any:
        assert self.process.stdout
        while (reply := json.loads(self.process.stdout.readline())).get("id") != request:
            pass
        return reply["result"]

    def call(self, tool: str, /, **arguments: Any) -> Any:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return result.get("structuredContent")

    def memory(self) -> float:
        """Resident megabytes, mapped file pages aside. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("RssAnon:")[2].split()[0]) / 1024

    def close(self) -> None:
        self.process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _write(self, message: Mapping[str, Any]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
