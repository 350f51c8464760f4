"""Calls a second and p99 for 1, 8 and 48 clients of one HTTP server, on both stores.

Each client has its own MCP session and its own graph. It sends `add_thought` with 400 characters
and an idempotency key, and the next one as soon as that is answered, so p99 is mostly queueing.
Both stores sync every commit; PostgreSQL runs on this machine, behind a socket. The peer is an
SDK server whose tool does nothing. The three take turns.

Real agents pause, and the server draws a session's files in each pause. So 48 clients also send
one call every 2 s each, to graphs of 30 steps.

A log has one writer at a time, however many servers share it. That ceiling is one over the median
time for which a call holds the lock when another connection has just written, so that it must
decide again.
"""

import asyncio
import json
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from benchmarks.harness import Figure, duration, python_peer, show
from testkit.http import HELLO
from testkit.postgres import Postgres, find_programs
from testkit.stdio import THOUGHTLOG, environment, scratch
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.wording import counted

CROWDS = (1, 8, 48)
_TURNS, _SECONDS_A_TURN = 3, 1.5
_PAUSE, _PACED_CALLS, _PACED_STEPS = 2, 6, 30
_CONTENDED_CALLS = 300
_PEER = "an empty SDK server"
_STEP = {"title": "Load", "content": "Orders peak. " * 31, "type": "evidence", "parents": ["n1"]}
_keys = count()


def run() -> Iterator[Figure]:
    with scratch() as folder, ExitStack() as stack:
        stores = {"LMDB": environment(SESSION_DIR=folder / "lmdb")}
        if find_programs():
            database = stack.enter_context(closing(Postgres(durable=True))).new_database()
            stores["PostgreSQL"] = environment(
                SESSION_DIR=folder / "postgres", THOUGHTLOG_DATABASE_URL=database
            )
        else:
            yield Figure("Clients on PostgreSQL", "not measured: it is not installed")
        ports = {_PEER: stack.enter_context(http_server(python_peer("empty_http"), environment()))}
        for store, environ in stores.items():
            command = [*THOUGHTLOG, "serve", "--http", "--port", "0"]
            ports[store] = stack.enter_context(http_server(command, environ))
        for clients in CROWDS:
            yield from _throughput(ports, clients)
        for store, environ in stores.items():
            waits = asyncio.run(paced_turn(ports[store], CROWDS[-1]))
            result = f"median {duration(statistics.median(waits))}, p99 {_p99(waits)}"
            yield Figure(f"{CROWDS[-1]} HTTP clients that pause {_PAUSE} s, {store}", result)
            held = _lock_held(environ)
            result = f"{1 / held:,.0f} calls a second (the lock is held {duration(held)})"
            yield Figure(f"Ceiling of one log's writer, {store}", result)


def _throughput(ports: dict[str, int], clients: int) -> Iterator[Figure]:
    waits: dict[str, list[float]] = {name: [] for name in ports}
    seconds = dict.fromkeys(ports, 0.0)
    for _ in range(_TURNS):
        for name, port in ports.items():
            seconds[name] += asyncio.run(crowded_turn(port, clients, waits[name]))
    rates = {name: len(waits[name]) / seconds[name] for name in ports}
    for name in list(ports)[1:]:
        result = f"{rates[name]:,.0f} calls a second, p99 {_p99(waits[name])}"
        beside = f"{rates[name] / rates[_PEER]:.2f}× the {rates[_PEER]:,.0f} of {_PEER}"
        yield Figure(f"{counted(clients, 'HTTP client')}, {name}", f"{result} ({beside})")


async def crowded_turn(port: int, clients: int, waits: list[float]) -> float:
    """Adds each call's time to `waits`, and gives the time of them all."""

    async def work(client: _Client, session: str) -> None:
        while (sent := time.perf_counter()) < started + _SECONDS_A_TURN:
            await client.call("add_thought", _step(session))
            waits.append(time.perf_counter() - sent)

    crowd, sessions = await _crowd(port, clients)
    started = time.perf_counter()
    await asyncio.gather(*map(work, crowd, sessions))
    seconds = time.perf_counter() - started
    for client in crowd:
        client.writer.close()
    await asyncio.sleep(1.5)  # the sessions' files are written now, and not in a rival's turn
    return seconds


async def paced_turn(port: int, clients: int) -> list[float]:
    async def work(client: _Client, session: str, number: int) -> None:
        await asyncio.sleep(_PAUSE * number / clients)
        for _ in range(_PACED_CALLS):
            await asyncio.sleep(_PAUSE)
            sent = time.perf_counter()
            await client.call("add_thought", _step(session))
            waits.append(time.perf_counter() - sent)
        client.writer.close()

    crowd, sessions = await _crowd(port, clients, _PACED_STEPS)
    waits: list[float] = []
    await asyncio.gather(*map(work, crowd, sessions, count()))
    return waits


async def _crowd(port: int, size: int, steps: int = 0) -> tuple[list["_Client"], list[str]]:
    """Each connects when its turn comes, since the server closes a connection that says nothing."""
    crowd, sessions = [], []
    for _ in range(size):
        crowd.append(_Client(*await asyncio.open_connection("127.0.0.1", port)))
        sessions.append(await crowd[-1].begin(steps))
    return crowd, sessions


def _p99(waits: list[float]) -> str:
    return duration(statistics.quantiles(waits, n=100)[-1])


def _step(session: str) -> dict[str, Any]:
    return _STEP | {"sessionId": session, "idempotencyKey": f"key{next(_keys)}"}


class _Client:
    """Bare HTTP, so that the clients leave the processors to the server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self._headers = {
            "Host": "127.0.0.1",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }

    async def begin(self, steps: int = 0) -> str:
        await self._post({"id": 0, "method": "initialize", "params": HELLO})
        await self._post({"method": "notifications/initialized"})
        session = str((await self.call("begin_thinking", {"problem": "Which queue?"}))["sessionId"])
        for _ in range(steps):
            await self.call("add_thought", _step(session))
        return session

    async def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        params = {"name": tool, "arguments": arguments}
        result = json.loads(await self._post({"id": 1, "method": "tools/call", "params": params}))
        assert not result["result"].get("isError"), result
        return result["result"]["structuredContent"]

    async def _post(self, message: dict[str, Any]) -> bytes:
        body = json.dumps({"jsonrpc": "2.0", **message})
        lines = [f"{name}: {value}\r\n" for name, value in self._headers.items()]
        head = f"POST /mcp HTTP/1.1\r\n{''.join(lines)}Content-Length: {len(body)}\r\n\r\n"
        self.writer.write((head + body).encode())
        answer = (await self.reader.readuntil(b"\r\n\r\n")).decode().splitlines()[1:-1]
        headers = dict(line.lower().split(": ", 1) for line in answer)
        self._headers["Mcp-Session-Id"] = headers["mcp-session-id"]
        return await self.reader.readexactly(int(headers["content-length"]))


@contextmanager
def http_server(command: Sequence[str], environ: dict[str, str]) -> Iterator[int]:
    with subprocess.Popen(command, env=environ, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield urlsplit(process.stderr.readline().split()[1]).port or 0
        finally:
            process.terminate()
            process.communicate()


def _lock_held(environ: dict[str, str]) -> float:
    with Runtime(Settings(environ)) as ours, Runtime(Settings(environ)) as rival:
        exclusive, holds = ours.log.exclusive, []

        @contextmanager
        def contended() -> Iterator[None]:
            rival.dispatcher.call("thinking_get_protocol", {}, rival.caller("rival"))
            started = time.perf_counter()
            with exclusive():
                yield
            holds.append(time.perf_counter() - started)

        caller = ours.caller("benchmark")
        opened = ours.dispatcher.call("begin_thinking", {"problem": "Which queue?"}, caller)
        with patch.object(ours.log, "exclusive", contended):
            for _ in range(_CONTENDED_CALLS):
                step = _step(opened.data["sessionId"])
                assert not ours.dispatcher.call("add_thought", step, caller).refused
    return statistics.median(holds)


if __name__ == "__main__":
    show(run())
