import json
import sys

import pytest

from testkit.connections import environment
from testkit.http import HttpServer


def report(done):
    found = json.loads(done.out)
    assert found["ok"] == (done.code == 0)
    return found["checks"]


def troubles(done):
    return [(one["status"], one["detail"]) for one in report(done) if one["status"] != "ok"]


def configure(folder, entry, **others):
    (folder / ".cursor").mkdir()
    servers = {"mcpServers": {"thoughtlog": entry, **others}}
    (folder / ".cursor" / "mcp.json").write_text(json.dumps(servers))


@pytest.mark.slow
def test_a_fresh_install_is_well_and_gains_no_record(run, store):
    store.call("list_sessions")
    run("install", "cursor")
    done = run("doctor", "--json")
    assert troubles(done) == []
    handshakes = [one["check"] for one in report(done) if one["detail"].startswith("MCP ")]
    assert handshakes == ["stdio", "cursor (user)"]
    assert "has 1 record." in report(done)[1]["detail"]
    assert store.runtime.now().position == 1


def test_every_wrong_or_misspelt_setting_is_named(run):
    done = run("doctor", "--json", AUTO_LINK="maybe", TOOL_LIMIT="-1", THOUGHTLOG_PROJEKT="x")
    (_, misspelt), (_, first), (_, second) = troubles(done)
    assert "Did you mean THOUGHTLOG_PROJECT?" in misspelt
    assert (first.split(":")[0], second.split(":")[0], done.code) == ("AUTO_LINK", "TOOL_LIMIT", 1)


@pytest.mark.parametrize("path", ["store", "store/thoughtlog/data.mdb"])
def test_a_store_that_cannot_be_opened_fails(run, tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_bytes(b"not a store" * 1000)
    assert [(one["check"], one["status"]) for one in report(run("doctor", "--json"))][1:] == [
        ("store", "failed")
    ]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "/moved/thoughtlog"}, "thoughtlog install cursor"),
        ({"args": ["-c", "import sys; sys.exit('No module named x')"]}, "ended: No module named x"),
        ({"args": ["-c", "print('Welcome!')"]}, 'wrote "Welcome!" to stdout'),
        ({"env": {"THOUGHTLOG_TOOLS": "memroy"}}, "Did you mean memory"),
        ({"env": {"MCP_TRANSPORT": "http"}}, "needs stdio"),
        ({"url": "ftp://127.0.0.1"}, "expected a URL"),
    ],
)
def test_a_broken_entry_is_explained(run, home, entry, cause):
    configure(home, {"command": sys.executable} | entry)
    [(status, detail)] = troubles(run("doctor", "cursor", "--json"))
    assert status == "failed"
    assert cause in detail


def test_a_client_without_an_entry_fails_when_asked_for(run):
    assert "thoughtlog install codex" in run("doctor", "codex").err


def test_a_projects_command_runs_only_when_asked_for(run, project):
    configure(project, {"command": sys.executable, "args": ["-c", "open('ran', 'w')"]})
    assert "doctor cursor" in run("doctor", AUTO_LINK="skip the handshake").out
    assert not (project / "ran").exists()
    run("doctor", "cursor")
    assert (project / "ran").exists()


def test_a_running_server_is_checked_in_both_eras(run, tmp_path, cleanup):
    token = {"THOUGHTLOG_TOKEN": "open-sesame"}
    server = HttpServer(environment(tmp_path, **token))
    cleanup.callback(server.stop)
    done = run("doctor", "--url", f"{server.url}?tools=sequential", "--json", **token)
    assert [one["detail"].split(" in ")[0] for one in report(done)] == [
        "MCP 2025-11-25 gave 1 tool",
        "MCP 2026-07-28 gave 1 tool",
    ]
    assert "HTTP 401" in run("doctor", "--url", server.url).err
    token["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    for client in ("codex", "gemini"):
        run("install", client, "--url", server.url, **token)
        assert troubles(run("doctor", client, "--json", **token)) == []
    assert "THOUGHTLOG_TOKEN" in troubles(run("doctor", "codex", "--json"))[0][1]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("THOUGHTLOG_SOLVER_SECONDS", "5000"),
        ("THOUGHTLOG_SOLVER_SECONDS", "0"),
        ("REQUEST_TIMEOUT", "99999"),
        ("EXA_BASE_URL", "nonsense"),
        ("EXA_API_KEY", "two words"),
    ],
)
def test_a_value_that_a_tool_would_refuse_later_fails_now(run, name, value):
    [(status, detail)] = troubles(run("doctor", "--json", **{name: value}))
    assert (status, detail.split(":")[0]) == ("failed", name)
