"""The stdio transport.

The SDK's own hands every line to a thread and back, cancels the calls in flight when input ends,
and dies on half a surrogate pair. This one does none of that.
"""

import asyncio
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any, Self

import anyio
import mcp_types as types
from mcp.shared.message import ServerMessageMetadata, SessionMessage

from thoughtlog.adapters.mcp import messages
from thoughtlog.adapters.mcp.connection import Connection, Context, client_name, hang_up
from thoughtlog.adapters.mcp.messages import Read
from thoughtlog.adapters.mcp.opening import open_workspace
from thoughtlog.adapters.mcp.server import build_server
from thoughtlog.adapters.mcp.shortcut import Shortcut
from thoughtlog.adapters.runtime.wiring import Runtime

_KEPT_OF_A_LONG_LINE = 1_000


def serve_stdio(runtime: Runtime) -> None:
    """Returns when input has ended and every call has been answered."""
    tools = runtime.listed()
    source, sink = _claim_standard_streams()
    connections: list[Connection] = []

    def connection_of(context: Context) -> Connection:
        if not connections:
            opening = partial(open_workspace, runtime, context)
            caller = runtime.caller(client_name(context))
            connections.append(Connection(caller, tools, opening=opening))
        return connections[0]

    async def serve() -> None:
        server = build_server(runtime, connection_of)
        wire = _Wire(source, sink, Shortcut(runtime, connections))
        hang_up.set(wire.ended.wait)
        await server.run(wire, wire, server.create_initialization_options())

    asyncio.run(serve())


def _claim_standard_streams() -> tuple[IO[bytes], int]:
    """From now on a stray print goes to stderr, and a child process cannot read the requests."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return source, sink


def _messages(source: IO[bytes]) -> Iterator[Read]:
    while line := source.readline(messages.LONGEST_LINE):
        if len(line) < messages.LONGEST_LINE:
            if not line.isspace():
                yield messages.read_message(line)
            continue
        start, end, size = line[:_KEPT_OF_A_LONG_LINE], line[-_KEPT_OF_A_LONG_LINE:], len(line)
        while not end.endswith(b"\n") and (more := source.readline(1 << 20)):
            end, size = (end + more)[-_KEPT_OF_A_LONG_LINE:], size + len(more)
        yield messages.too_long(start, end, size)


class _Wire:
    """The read stream and the write stream that the SDK uses, in one object."""

    def __init__(self, source: IO[bytes], sink: int, shortcut: Shortcut) -> None:
        self._sink, self._shortcut = sink, shortcut
        self._loop = asyncio.get_running_loop()
        self._arrived: asyncio.Queue[Read | None] = asyncio.Queue()
        self._unanswered: dict[int | str | None, types.JSONRPCRequest] = {}
        """The requests that the SDK has."""
        self._on_shortcut: dict[asyncio.Task[None], str] = {}
        """The id of each as text, which is how the SDK matches a cancellation."""
        self._writing = threading.Lock()
        self.ended = asyncio.Event()
        threading.Thread(target=self._read, args=(source,), name="stdin", daemon=True).start()
        with suppress(NotImplementedError):  # Windows
            self._loop.add_signal_handler(signal.SIGTERM, self._arrived.put_nowait, None)

    async def receive(self) -> SessionMessage:
        while not self.ended.is_set() or self._unanswered or self._on_shortcut:
            read = await self._arrived.get()
            if read is None:
                self.ended.set()
            elif read.error:
                self._write(read.error)
            elif read.message and not (self.ended.is_set() or self._takes_shortcut(read)):
                return self._admit(read.message, read)
        raise anyio.EndOfStream

    async def send(self, item: SessionMessage, /) -> None:
        message = item.message
        if isinstance(message, types.JSONRPCResponse):
            self._write({"jsonrpc": "2.0", "id": message.id, "result": message.result})
            if request := self._unanswered.get(message.id):
                self._shortcut.learn(request, message.result)
        else:
            self._write(message.model_dump(by_alias=True, exclude_unset=True))
        if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
            await self._settle(message.id)

    async def aclose(self) -> None:
        pass

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage:
        try:
            return await self.receive()
        except anyio.EndOfStream:
            raise StopAsyncIteration from None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        pass

    def _takes_shortcut(self, read: Read) -> bool:
        """Only while the SDK has no request, so that no call overtakes one of those."""
        match message := read.message:
            case types.JSONRPCRequest() if not (read.refusal or self._unanswered):
                if not self._shortcut.takes(message):
                    return False
                task = self._loop.create_task(self._answer(message))
                self._on_shortcut[task] = str(message.id)
                task.add_done_callback(self._forget)
                return True
            case types.JSONRPCNotification(method="notifications/cancelled", params=dict(params)):
                for task, request_id in self._on_shortcut.items():
                    if request_id == str(params.get("requestId")):
                        task.cancel()
        return False

    async def _answer(self, request: types.JSONRPCRequest) -> None:
        task = asyncio.current_task()

        def send(response: dict[str, Any]) -> None:
            if task and not task.cancelling():
                self._write(response)

        await self._shortcut.answer(request, send)

    def _admit(self, message: types.JSONRPCMessage, read: Read) -> SessionMessage:
        # A listening stream has no answer to wait for.
        if (
            not isinstance(message, types.JSONRPCRequest)
            or message.method == "subscriptions/listen"
        ):
            return SessionMessage(message)
        self._unanswered[message.id] = message
        metadata = ServerMessageMetadata(
            request_context=read.refusal, on_request_unanswered=partial(self._settle, message.id)
        )
        return SessionMessage(message, metadata)

    async def _settle(self, request_id: int | str | None) -> None:
        self._unanswered.pop(request_id, None)
        self._wake_if_ended()

    def _forget(self, task: asyncio.Task[None]) -> None:
        del self._on_shortcut[task]
        self._wake_if_ended()

    def _wake_if_ended(self) -> None:
        if self.ended.is_set():
            self._arrived.put_nowait(None)

    def _read(self, source: IO[bytes]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            try:
                for read in _messages(source):
                    self._deliver(read)
            finally:
                self._deliver(None)

    def _deliver(self, read: Read | None) -> None:
        self._loop.call_soon_threadsafe(self._arrived.put_nowait, read)

    def _write(self, message: dict[str, Any]) -> None:
        rest = memoryview(messages.write_message(message) + b"\n")
        try:
            with self._writing:
                while rest:
                    rest = rest[os.write(self._sink, rest) :]
        except OSError:  # the client is gone
            self._deliver(None)
