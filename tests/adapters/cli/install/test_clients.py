"""What each client needs beyond a right entry."""

import json
import tomllib
from contextlib import chdir

import pytest

from tests.adapters.cli.install.situations import SITUATIONS
from thoughtlog.adapters.cli.doctor import servers
from thoughtlog.adapters.cli.install.clients import known_clients
from thoughtlog.adapters.host.rule import RULE
from thoughtlog.adapters.host.settings import Settings

KEY = {"EXA_API_KEY": "exa-key-in-the-shell", "GEMINI_CLI_TRUST_WORKSPACE": "true"}


@pytest.fixture
def troubles(run, monkeypatch):
    """What `doctor` finds, short of the handshake, which costs a process."""
    monkeypatch.setattr(servers, "_check_command", lambda *arguments: iter(()))

    def find(client, **variables):
        checks = json.loads(run("doctor", client, "--json", **variables).out)["checks"]
        return [one["detail"] for one in checks if one["status"] != "ok"]

    return find


@pytest.mark.slow
@pytest.mark.parametrize("situation", SITUATIONS, ids=str)
def test_doctor_objects_exactly_where_the_client_starts_no_server(
    run, troubles, tmp_path, situation
):
    def install(folder, *words):
        with chdir(folder):
            assert run(*words).code == 0

    situation.prepare(tmp_path, install)
    with chdir(tmp_path / situation.started_in):
        assert (troubles(situation.client) == []) == situation.starts


@pytest.mark.parametrize("client", ["codex", "gemini"])
def test_install_says_that_the_folder_needs_trust(run, client):
    assert "trust" in run("install", client, "--project").out


@pytest.mark.parametrize(
    ("scope", "name"), [("project", "CLAUDE.md"), ("local", "CLAUDE.local.md")]
)
def test_a_new_claude_file_keeps_agents_md_loaded(run, project, scope, name):
    (project / "AGENTS.md").write_text("Use tabs.\n")
    for _ in range(2):
        run("install", "claude-code", f"--{scope}", "--rules")
    text = (project / name).read_text("utf-8")
    assert text.startswith("@AGENTS.md\n\n<!--")
    assert text.count(RULE) == 1
    run("install", "claude-code", f"--{scope}", "--remove")
    assert (project / name).read_text() == "@AGENTS.md\n"


def test_a_claude_file_with_only_our_rule_gains_the_import_and_the_users_own_does_not(run, project):
    run("install", "claude-code", "--project", "--rules")
    (project / "AGENTS.md").write_text("Use tabs.\n")
    run("install", "claude-code", "--project", "--rules")
    assert (project / "CLAUDE.md").read_text("utf-8").startswith("@AGENTS.md\n")
    (project / "CLAUDE.md").write_text("Ours.\n")
    for scope in ("--project", "--local"):
        run("install", "claude-code", scope, "--rules")
    assert not any("@AGENTS" in path.read_text("utf-8") for path in project.glob("CLAUDE*.md"))


def test_the_packaged_claude_desktop_has_its_own_folder(tmp_path):
    settings = Settings({"APPDATA": str(tmp_path / "Roaming"), "LOCALAPPDATA": str(tmp_path)})

    def folder():
        clients = known_clients(settings, tmp_path, "win32")
        return clients["claude-desktop"].places["user"].path.parent

    assert folder() == tmp_path / "Roaming" / "Claude"
    packaged = tmp_path / "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    assert folder() == packaged


def test_codex_and_gemini_are_asked_for_the_key_by_its_name(run, troubles, home):
    for client in ("codex", "gemini"):
        run("install", client, **KEY)
        assert troubles(client, **KEY) == []
    codex, gemini = (home / ".codex/config.toml", home / ".gemini/settings.json")
    entry = tomllib.loads(codex.read_text())["mcp_servers"]["thoughtlog"]
    assert "EXA_API_KEY" in entry["env_vars"]
    entry = json.loads(gemini.read_text())["mcpServers"]["thoughtlog"]
    assert entry["env"]["EXA_API_KEY"] == "${EXA_API_KEY}"
    assert KEY["EXA_API_KEY"] not in codex.read_text() + gemini.read_text()


@pytest.mark.parametrize("client", ["codex", "gemini", "claude-desktop"])
def test_doctor_warns_of_a_key_that_stays_in_the_shell(run, troubles, client):
    run("install", client, "--env", "EXA_API_KEY=")
    (warning,) = troubles(client, **KEY)
    assert "does not pass EXA_API_KEY" in warning
    assert troubles(client, **KEY | {"EXA_API_KEY": ""}) == []
