"""Lets the tool calls of an MCP session take the shortcut around the SDK, as they do on stdio."""

import time
from collections.abc import Awaitable, Callable
from typing import Any

import mcp_types as types
from anyio import CancelScope
from mcp.server.streamable_http import REQUEST_CANCELLED
from starlette.types import Scope

from thoughtlog.adapters.mcp.connection import Connection, hang_up
from thoughtlog.adapters.mcp.shortcut import Shortcut
from thoughtlog.adapters.runtime.wiring import Runtime

_LASTS_SECONDS = 30
"""Then the SDK serves a call again, or it would take the session for idle."""


class SessionShortcut:
    """Open to a request with the query and the protocol's headers of one that the SDK served."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._shortcut: Shortcut | None = None
        self._form: object = None
        self._until = 0.0
        self._running: dict[str, CancelScope] = {}
        """By id as text, which is how the SDK matches a cancellation."""

    def learn(
        self, scope: Scope, request: types.JSONRPCRequest, result: Any, connection: Connection
    ) -> None:
        """Hears of each result of the SDK."""
        self._shortcut, self._form = Shortcut(self._runtime, [connection]), _form_of(scope)
        self._shortcut.learn(request, result)
        self._until = time.monotonic() + _LASTS_SECONDS

    async def answer(
        self, scope: Scope, message: types.JSONRPCMessage, left: Callable[[], Awaitable[object]]
    ) -> dict[str, Any] | None:
        """The whole response. None leaves the message to the SDK."""
        match message:
            case types.JSONRPCNotification(method="notifications/cancelled", params=dict(params)):
                if cancelled := self._running.get(str(params.get("requestId"))):
                    cancelled.cancel()
            case types.JSONRPCRequest() if shortcut := self._taking(scope, message):
                hang_up.set(left)
                self._running[key := str(message.id)] = call = CancelScope()
                with call:
                    try:
                        return await shortcut.answer(message)
                    finally:
                        del self._running[key]
                error = {"code": REQUEST_CANCELLED, "message": "Request cancelled"}
                return {"jsonrpc": "2.0", "id": message.id, "error": error}
        return None

    def close(self) -> None:
        for call in self._running.values():
            call.cancel()

    def _taking(self, scope: Scope, request: types.JSONRPCRequest) -> Shortcut | None:
        is_open = time.monotonic() < self._until and str(request.id) not in self._running
        if is_open and self._shortcut and _form_of(scope) == self._form:
            return self._shortcut if self._shortcut.takes(request) else None
        return None


def _form_of(scope: Scope) -> object:
    judged = (b"accept", b"content-type", b"mcp-")
    return scope["query_string"], [one for one in scope["headers"] if one[0].startswith(judged)]
