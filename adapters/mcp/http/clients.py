"""Gives each request its `Connection`: one per MCP session, or a new one if it has no session."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from mcp.server.context import CallNext, HandlerResult

from thoughtlog.adapters.mcp.connection import Connection, Context, client_name, hang_up
from thoughtlog.adapters.mcp.http.admission import Choice, Rejection
from thoughtlog.adapters.mcp.http.shortcut import SessionShortcut
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Refusal

IDLE_SECONDS = 8 * 3600
"""A working day, since many clients do not open a new session when theirs has expired."""

EXCHANGE = "thoughtlog.exchange"


@dataclass
class Client:
    choice: Choice
    tools: list[str]
    has_session: bool
    shortcut: SessionShortcut
    connection: Connection | None = None
    """Made when first needed, by which time the client has given its name."""


@dataclass
class Exchange:
    """A request's context, passed around the SDK in the ASGI scope under `EXCHANGE`."""

    client: Client
    hang_up: Callable[[], Awaitable[object]]
    arguments: dict[str, Any] | None = None
    """A tool call's, which the SDK's stricter JSON reader never sees."""
    refusal: Refusal | None = None
    result: HandlerResult = None
    """What the SDK answered, unless that was an error."""


_current: ContextVar[Client] = ContextVar("client")


async def unpack_exchange(ctx: Context, call_next: CallNext) -> HandlerResult:
    """Server middleware that makes a request look as it would from stdio."""
    assert ctx.request
    exchange: Exchange = ctx.request.scope[EXCHANGE]
    _current.set(exchange.client)
    hang_up.set(exchange.hang_up)
    params = ctx.params
    if exchange.arguments is not None:
        params = {**(params or {}), "arguments": exchange.arguments}
    exchange.result = await call_next(replace(ctx, params=params, request=exchange.refusal))
    return exchange.result


def _new_scratch(project: str, agent: str) -> dict[str, float]:
    return {}


@dataclass
class _Session:
    shortcut: SessionShortcut
    clients: dict[Choice, Client] = field(default_factory=dict)
    open_requests: int = 0
    expiry: asyncio.TimerHandle | None = None

    def close(self) -> None:
        self.shortcut.close()
        if self.expiry:
            self.expiry.cancel()
        for client in self.clients.values():
            if client.connection:
                client.connection.close()


class Clients:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._listed = lru_cache(256)(runtime.listed)
        self._sessions: dict[str, _Session] = {}
        """The least recently used comes first."""
        self._scratch_of = lru_cache(1024)(_new_scratch)
        self._listed(None)  # a wrong THOUGHTLOG_TOOLS stops the start

    def admit(self, session_id: str) -> None:
        """The SDK has opened this session."""
        self._sessions.setdefault(session_id, _Session(SessionShortcut(self._runtime)))

    def forget(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            session.close()

    def longest_idle_past(self, most: int) -> str | None:
        """The session to end if there are too many, as clients that never end theirs leave."""
        newest = next(reversed(self._sessions), None)
        idle = (
            key for key, one in self._sessions.items() if not one.open_requests and key != newest
        )
        return next(idle, None) if len(self._sessions) > most else None

    @contextmanager
    def visit(self, session_id: str, choice: Choice) -> Iterator[Client]:
        """Without a known `session_id`, the client lasts only for this request."""
        is_known = session_id in self._sessions
        tools = self._tools(choice)
        session = self._sessions.pop(session_id, None) or _Session(SessionShortcut(self._runtime))
        fresh = Client(choice, tools, is_known, session.shortcut)
        if is_known:
            self._sessions[session_id] = session
        if session.expiry:
            session.expiry.cancel()
        session.open_requests += 1
        try:
            yield session.clients.setdefault(choice, fresh)
        finally:
            session.open_requests -= 1
            if session_id not in self._sessions:
                session.close()
            elif not session.open_requests:
                loop = asyncio.get_running_loop()
                session.expiry = loop.call_later(IDLE_SECONDS + 60, self.forget, session_id)

    def connection_of(self, context: Context) -> Connection:
        client = _current.get()
        if client.connection is None:
            caller = self._runtime.caller(client_name(context), client.choice.project)
            agent = client.choice.agent or caller.agent
            memo = {} if client.has_session else {"stateless": "yes"}
            if not client.has_session:  # so that TOOL_LIMIT counts beyond one request
                caller.scratch = self._scratch_of(caller.project, agent)
            client.connection = Connection(replace(caller, agent=agent, memo=memo), client.tools)
        return client.connection

    def _tools(self, choice: Choice) -> list[str]:
        try:
            return self._listed(choice.tools, "tools")
        except Refusal as refusal:
            raise Rejection(400, refusal.message) from None
