"""An MCP session's first tool call goes through the SDK, and later ones take the shortcut."""

import json
import time
from contextlib import closing

import pytest

from testkit.http import message


def call(server, headers, tool, arguments=None, path="/mcp?project=shortcut", **more):
    body = message("tools/call", {"name": tool, "arguments": arguments, **more})
    return server.request("POST", path, body, headers)


def test_it_answers_as_the_sdk_does(server):
    headers, given = server.open_session(), {"problem": "A link, é", "idempotencyKey": "a"}
    slow, quick = (call(server, headers, "begin_thinking", given) for _ in range(2))
    assert (quick.status, quick.json) == (slow.status, slow.json)
    for name in ("Content-Type", "Mcp-Session-Id"):
        assert quick.headers[name] == slow.headers[name]
    assert call(server, headers, "add_thought").json["result"]["isError"]
    refused = call(server, headers, "resume", "text").json["result"]["structuredContent"]
    assert refused["field"] == "arguments"
    assert call(server, headers, "no_such_tool").json["error"]["code"] == -32602


def test_other_headers_or_another_project_are_judged_anew(server):
    headers = server.open_session()
    call(server, headers, "begin_thinking", {"problem": "Ours"})
    assert call(server, headers | {"Accept": "text/html"}, "resume").status == 406
    assert call(server, headers | {"MCP-Protocol-Version": "1999-01-01"}, "resume").status == 400
    assert call(server, headers | {"Origin": "https://example.org"}, "resume").status == 403
    elsewhere = call(server, headers, "list_sessions", path="/mcp?project=elsewhere")
    assert elsewhere.json["result"]["structuredContent"]["sessions"] == []
    call(server, headers, "resume")
    assert server.request("DELETE", "/mcp", None, headers).status == 200
    assert call(server, headers, "resume").status == 404


@pytest.mark.parametrize("how", ["cancelled", "ended", "left"])
def test_a_wait_ends_when_nobody_wants_its_reply(server, how):
    headers, path = server.open_session(), f"/mcp?project=wait-{how}"
    params = {"name": "next_task", "arguments": {"waitSeconds": 600}}
    request = {"jsonrpc": "2.0", "id": "waits", "method": "tools/call", "params": params}
    notice = {"method": "notifications/cancelled", "params": {"requestId": "waits"}}

    def outcomes():
        calls = server.call("history", {}, path)["calls"]
        return [one["outcome"] for one in calls if one["tool"] == "next_task"]

    call(server, headers, "list_tasks", path=path)
    with closing(server.connect()) as waiting:
        waiting.request("POST", path, json.dumps(request), headers)
        call(server, headers, "list_tasks", path=path)  # its turn comes once the other waits
        if how == "cancelled":
            server.request("POST", path, json.dumps({"jsonrpc": "2.0"} | notice), headers)
        elif how == "ended":
            server.request("DELETE", path, None, headers)
        if how != "left":
            assert json.load(waiting.getresponse())["error"]["code"] == -32800
    deadline = time.monotonic() + 30
    while not outcomes() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert outcomes() == ["refused"]
