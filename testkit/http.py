"""A real HTTP server on a free loopback port, and plain requests to it."""

import json
import signal
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from testkit.forking import quick_command

JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
STATELESS = "2026-07-28"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "plain", "version": "1"},
}


class Answer(NamedTuple):
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def cause(self):
        return self.json["error"]["message"]


def message(method, params=None):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}})


def stateless(method, params=None):
    """The body and headers of a request in the revision that has no handshake."""
    params = dict(params or {})
    params["_meta"] = {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    headers = JSON | {"MCP-Protocol-Version": STATELESS, "Mcp-Method": method}
    name = params.get("name") or params.get("uri")
    return message(method, params), headers | ({"Mcp-Name": name} if name else {})


class HttpServer:
    def __init__(self, environ, flags=("--http", "--port", "0"), command=None):
        command = [*(command or quick_command(environ)), "serve", *flags]
        self.process = subprocess.Popen(command, env=environ, stderr=subprocess.PIPE, text=True)
        first = self.process.stderr.readline()
        assert first.startswith("Serving "), first + self.process.communicate()[1]
        self.url = first.split()[1]
        self.port = urlsplit(self.url).port

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, method, path, body=None, headers=None):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def ask(self, method, params=None, path="/mcp", headers=None):
        body, own = stateless(method, params)
        return self.request("POST", path, body, own | (headers or {}))

    def call(self, tool, arguments, path="/mcp"):
        answer = self.ask("tools/call", {"name": tool, "arguments": arguments}, path)
        return answer.json["result"]["structuredContent"]

    def open_session(self, path="/mcp"):
        """The headers for a session's later requests."""
        answer = self.request("POST", path, message("initialize", HELLO), JSON)
        headers = JSON | {"Mcp-Session-Id": answer.headers["Mcp-Session-Id"]}
        done = json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
        assert self.request("POST", path, done, headers).status == 202
        return headers

    def stop(self, how=signal.SIGTERM):
        """Gives what it wrote to stderr after its first line."""
        if self.process.stderr.closed:
            return ""
        self.process.send_signal(how)
        return self.process.communicate(timeout=60)[1]
