"""The first tool call of a connection goes through the SDK, and later ones take the shortcut."""

import json
import subprocess

import pytest

from testkit.connections import COMMAND, environment

CLIENT = {"name": "raw", "version": "1"}
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.mark.parametrize("version", ["2024-11-05", "2026-07-28"])
def test_the_shortcut_answers_as_the_sdk_does(tmp_path, version):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    envelope = MODERN if version == "2026-07-28" else {}

    def ask(method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline())

    def call(tool, arguments, meta=envelope, **more):
        return ask("tools/call", name=tool, arguments=arguments, _meta=meta, **more)

    with subprocess.Popen(COMMAND, env=environment(tmp_path), **pipes) as server:
        if not envelope:
            ask("initialize", protocolVersion=version, capabilities={}, clientInfo=CLIENT)
            server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        # A key makes a write answer the same twice. An unknown parameter leaves a call to the SDK.
        entity = {"name": "é", "entityType": "x"}
        for tool, arguments in [
            ("begin_thinking", {"problem": "A result with a link", "idempotencyKey": "a"}),
            ("create_entities", {"entities": [entity], "idempotencyKey": "b"}),
        ]:
            assert (
                call(tool, arguments, unknown=1) == call(tool, arguments) == call(tool, arguments)
            )
        slow, quick = call("add_thought", None, unknown=1), call("add_thought", None)
        slow["result"]["structuredContent"]["position"] += 1
        assert quick == slow
        assert quick["result"]["isError"]
        assert call("no_such_tool", {})["error"]["code"] == -32602
        assert "error" in call("resume", {}, {} if envelope else MODERN)
        assert "error" in call("resume", {}, envelope | {"progressToken": []})
