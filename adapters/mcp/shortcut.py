"""Answers an ordinary tool call without the SDK, whose handling costs as much as storing the call.

The SDK still judges the protocol. A call takes the shortcut only if its envelope is that of the
last one that the SDK served, and its result gets what the SDK put around that one's.
"""

import logging
from collections.abc import Callable
from typing import Any

import mcp_types as types

from thoughtlog.adapters.mcp.connection import Connection
from thoughtlog.adapters.mcp.server import result_of
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.dispatch.call import Caller

logger = logging.getLogger(__name__)

_PARAMS = {"name", "arguments", "_meta"}
_OWN_FIELDS = ("content", "structuredContent", "isError")
_RESERVED = "io.modelcontextprotocol/"


class Shortcut:
    """For a transport with one connection, which is in `connections` once it has been made."""

    def __init__(self, runtime: Runtime, connections: list[Connection]) -> None:
        self._runtime, self._connections = runtime, connections
        self._envelope: dict[str, Any] | None = None
        self._around: dict[str, Any] = {}

    def learn(self, request: types.JSONRPCRequest, result: dict[str, Any]) -> None:
        """Hears of each result of the SDK."""
        if request.method == "initialize":
            self._envelope = None
        elif (envelope := _envelope_of(request)) is not None:
            self._envelope = envelope
            self._around = {key: value for key, value in result.items() if key not in _OWN_FIELDS}

    def takes(self, request: types.JSONRPCRequest) -> bool:
        if self._envelope is None or _envelope_of(request) != self._envelope:
            return False
        name = (request.params or {}).get("name")
        return isinstance(name, str) and self._runtime.tools.resolve(name) is not None

    async def answer(
        self, request: types.JSONRPCRequest, send: Callable[[dict[str, Any]], None] | None = None
    ) -> dict[str, Any]:
        """The whole response. `send` gets it in the call's own thread, which is sooner."""

        def work(caller: Caller) -> dict[str, Any]:
            response = {"jsonrpc": "2.0", "id": request.id} | self._outcome(request, caller)
            if send:
                send(response)
            return response

        return await self._connections[0].in_turn(work)

    def _outcome(self, request: types.JSONRPCRequest, caller: Caller) -> dict[str, Any]:
        params = request.params or {}
        try:
            reply = self._runtime.dispatcher.call(params["name"], params.get("arguments"), caller)
            result = result_of(reply)
        except Exception as error:
            logger.exception("%s failed", params["name"])
            return {"error": {"code": types.INTERNAL_ERROR, "message": str(error)}}
        return {"result": {key: result[key] for key in _OWN_FIELDS} | self._around}


def _envelope_of(request: types.JSONRPCRequest) -> dict[str, Any] | None:
    """The protocol's own part of a tool call's `_meta`. None if the request is anything more."""
    params = request.params or {}
    meta = params.get("_meta", {})
    if request.method != "tools/call" or params.keys() - _PARAMS or not isinstance(meta, dict):
        return None
    if type(meta.get("progressToken", 0)) not in (int, str):
        return None
    return {key: value for key, value in meta.items() if key.startswith(_RESERVED)}
