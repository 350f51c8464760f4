import json

import pytest

from thoughtlog.adapters.mcp.messages import read_message


def request(arguments):
    params = {"name": "begin_thinking", "arguments": arguments}
    return json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    ).encode()


@pytest.mark.slow
def test_arguments_past_the_limit_are_refused_without_being_decoded():
    read = read_message(request({"problem": [[{}] * 9_000] * 400}))
    assert (read.refusal.code, read.message.params["arguments"]) == ("request_too_large", {})


def test_escapes_do_not_count_towards_the_limit():
    arguments = {"texts": ["世" * 1_000_000] * 3}  # 9 MB, and 18 MB as escapes
    read = read_message(request(arguments))
    assert (read.refusal, read.message.params["arguments"]) == (None, arguments)
