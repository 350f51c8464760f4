"""The ASGI application: our checks and our JSON reader, in front of the SDK's transport."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import mcp_types as types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from thoughtlog.adapters.host.http.body import LARGEST_BODY, read_body
from thoughtlog.adapters.host.version import __version__
from thoughtlog.adapters.mcp.http import clients
from thoughtlog.adapters.mcp.http.admission import Admission, Rejection, read_choice
from thoughtlog.adapters.mcp.http.clients import Clients, Exchange
from thoughtlog.adapters.mcp.http.settings import HEALTH_PATH, HttpSettings
from thoughtlog.adapters.mcp.messages import read_message, write_message
from thoughtlog.adapters.mcp.server import build_server
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Refusal

_HEALTH_SECONDS = 3
_METHODS = "GET, POST, DELETE"


class App:
    def __init__(self, runtime: Runtime, http: HttpSettings) -> None:
        self._runtime, self._http = runtime, http
        self._admission, self._clients = Admission(http), Clients(runtime)
        server = build_server(runtime, self._clients.connection_of)
        server.middleware.append(clients.unpack_exchange)
        self.transport = StreamableHTTPSessionManager(
            server,
            json_response=True,
            session_idle_timeout=clients.IDLE_SECONDS,
            max_sessions=None,
            max_request_body_size=3 * LARGEST_BODY,  # ours applies first, and encodes anew
        )
        self.stopping = asyncio.Event()
        self._probe: asyncio.Future[bool] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, answer = Request(scope, receive), _Answer(send)
        try:
            self._admission.check_host(request.headers)
            answer.origin = self._admission.check_origin(request.headers)
            response = await self._route(request, answer)
        except Rejection as rejection:
            error = {"code": types.INVALID_REQUEST, "message": rejection.message}
            body = {"jsonrpc": "2.0", "id": None, "error": error}
            response = _json(body, rejection.status, rejection.headers)
        except ClientDisconnect:
            response = Response(status_code=400)
        if response:
            await response(scope, receive, answer.send)

    async def _route(self, request: Request, answer: "_Answer") -> Response | None:
        path = "/" + request.scope["path"].strip("/")
        if request.method == "OPTIONS" and answer.origin:  # a browser asks without the token
            return _preflight(request.headers)
        if path == HEALTH_PATH and request.method in ("GET", "HEAD"):
            return await self._health()
        self._admission.check_token(request.headers)
        if path != self._http.path:
            raise Rejection(404, f"MCP is served at {self._http.path}, as Streamable HTTP.")
        if request.method not in _METHODS.split(", "):
            raise Rejection(405, f"Use one of {_METHODS}.", {"Allow": _METHODS})
        choice = read_choice(request.scope["query_string"])
        if not (session_id := _session_id(request.headers)):
            answer.on_session = self._clients.admit
        with self._clients.visit(session_id, choice) as client:
            exchange = Exchange(client, lambda: self._hang_up(request.receive))
            response = await self._exchange(request, exchange, answer)
        if answer.status == (200 if request.method == "DELETE" else 404):
            self._clients.forget(session_id)
        await self._make_room()
        return response

    async def _make_room(self) -> None:
        """The SDK would turn new clients away instead, until sessions expired hours later."""

        async def receive() -> Message:
            return {"type": "http.request"}

        async def discard(message: Message) -> None:
            pass

        while session_id := self._clients.longest_idle_past(self._http.most_sessions):
            self._clients.forget(session_id)
            headers = [(b"mcp-session-id", session_id.encode())]
            ending = {"type": "http", "method": "DELETE", "headers": headers}
            await self.transport.handle_request(ending, receive, discard)

    async def _exchange(
        self, request: Request, exchange: Exchange, answer: "_Answer"
    ) -> Response | None:
        body, is_stream = b"", request.method == "GET"
        client, message = exchange.client, None
        if request.method == "POST":
            read = read_message(await _body(request))
            if (message := read.message) is None:
                return _json(read.error, 400)
            if not read.refusal and (
                reply := await client.shortcut.answer(request.scope, message, exchange.hang_up)
            ):
                return _json(reply, 200, {"Mcp-Session-Id": _session_id(request.headers)})
            params = getattr(message, "params", None) or {}
            method = getattr(message, "method", None)
            if method == "tools/call":
                exchange.arguments, exchange.refusal = params.pop("arguments", None), read.refusal
            body = write_message(message.model_dump(by_alias=True, exclude_unset=True))
            is_stream = method == "subscriptions/listen"
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            if unread:
                return unread.pop()
            return await (self._hang_up(request.receive) if is_stream else request.receive())

        scope = {**request.scope, clients.EXCHANGE: exchange}
        await self.transport.handle_request(scope, receive, answer.send)
        await answer.finish()
        if exchange.result and client.connection and isinstance(message, types.JSONRPCRequest):
            client.shortcut.learn(request.scope, message, exchange.result, client.connection)
        return None

    async def _hang_up(self, receive: Receive) -> Message:
        """Streams and waiting calls outlast a shutdown unless their client seems to have left."""

        async def left() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        causes = [asyncio.create_task(left()), asyncio.create_task(self.stopping.wait())]
        try:
            await asyncio.wait(causes, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for cause in causes:
                cause.cancel()
        return {"type": "http.disconnect"}

    async def _health(self) -> Response:
        """Open to all, so it tells nothing of the store, and has one probe running at most."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.ensure_future(asyncio.to_thread(self._store_answers))
        done, _ = await asyncio.wait([self._probe], timeout=_HEALTH_SECONDS)
        is_well = any(probe.result() for probe in done)
        report = {
            "status": "ok" if is_well else "unavailable",
            "service": "thoughtlog",
            "version": __version__,
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
        }
        return _json(report, 200 if is_well else 503, {"Cache-Control": "no-store"})

    def _store_answers(self) -> bool:
        with suppress(Refusal):
            self._runtime.now()
            return True
        return False


class _Answer:
    """Wraps ASGI's `send` to note the status and session id, and to add the CORS headers."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._is_open = False
        self.origin: str | None = None
        self.status: int | None = None
        self.on_session: Callable[[str], None] | None = None

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            headers = MutableHeaders(scope=message)
            if self.on_session and self.status == 200 and "mcp-session-id" in headers:
                self.on_session(headers["mcp-session-id"])
            if self.origin:
                headers["Access-Control-Allow-Origin"] = self.origin
                headers["Access-Control-Expose-Headers"] = "Mcp-Session-Id, WWW-Authenticate"
                headers.add_vary_header("Origin")
        self._is_open = message["type"] == "http.response.start" or message.get("more_body", False)
        await self._send(message)

    async def finish(self) -> None:
        if self._is_open:
            await self.send({"type": "http.response.body"})


def _session_id(headers: Headers) -> str:
    """The stateless revisions have none, whatever a header says."""
    version = headers.get("mcp-protocol-version")
    has_sessions = version is None or version in HANDSHAKE_PROTOCOL_VERSIONS
    return headers.get("mcp-session-id", "") if has_sessions else ""


async def _body(request: Request) -> bytes:
    try:
        return await read_body(request, "application/json")
    except HTTPException as error:
        raise Rejection(error.status_code, error.detail, dict(error.headers or {})) from None


def _preflight(headers: Headers) -> Response:
    allowed = {
        "Access-Control-Allow-Methods": _METHODS,
        "Access-Control-Allow-Headers": headers.get("access-control-request-headers", ""),
        "Access-Control-Max-Age": "600",
    }
    return Response(status_code=204, headers=allowed)


def _json(body: Any, status: int, headers: dict[str, str] | None = None) -> Response:
    return Response(write_message(body), status, headers, "application/json")
