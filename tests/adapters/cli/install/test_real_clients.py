"""The real Claude Code, Codex and Gemini CLI, signed in nowhere and with their reporting off.

These run only if REAL_CLIENTS names the folder of their commands:

    npm install --prefix ../clients @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    export REAL_CLIENTS=$PWD/../clients/node_modules/.bin
"""

import os
import re
import sysconfig

import pytest

from testkit.connections import ROOT
from testkit.http import HttpServer
from testkit.real_clients import FOLDER, Machine
from testkit.repositories import make_repository
from tests.adapters.cli.install.situations import SITUATIONS, Situation
from thoughtlog.adapters.host.rule import RULE

pytestmark = pytest.mark.skipif(not FOLDER, reason="REAL_CLIENTS is not set")

# Claude Code and Gemini CLI start the server to list it. Codex only reads its entry.
LISTED = re.compile(r"thoughtlog\b.*\b(Connected|enabled)\b")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("situation", SITUATIONS, ids=str)
def test_the_client_lists_the_server_where_it_should(machine, situation):
    situation.prepare(machine.base, machine.install)
    said = machine.run(situation.client, situation.started_in, "mcp", "list")
    assert bool(LISTED.search(said)) == situation.starts, said


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_the_client_lists_a_server_that_it_was_given_by_url(machine, cleanup, client):
    machine.environ |= {"THOUGHTLOG_TOKEN": "open-sesame", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    server = HttpServer(machine.environ)
    cleanup.callback(server.stop)
    Situation(f"{client} --url {server.url}", True).prepare(machine.base, machine.install)
    assert LISTED.search(said := machine.run(client, "shop/api", "mcp", "list")), said


@pytest.mark.parametrize("scope", ["--project", "--local"])
def test_claude_code_sends_its_model_both_agents_md_and_the_rule(machine, scope):
    def install(folder, *words):
        (folder / "AGENTS.md").write_text("Indent with three tabs.\n")
        machine.install(folder, *words)

    Situation(f"claude-code {scope} --rules", True).prepare(machine.base, install)
    sent = machine.sent_by_claude_code("shop", "Hello")
    assert b"Indent with three tabs." in sent
    assert RULE.splitlines()[2][:30].encode() in sent


@pytest.mark.parametrize("way", ["--user", "--project", "--local", "plugin"])
def test_claude_code_sends_its_model_what_the_hooks_say(machine, way):
    shop, words = make_repository(machine.base / "shop"), []
    if way == "plugin":
        machine.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        words = ["--plugin-dir", str(ROOT / "deploy" / "claude-plugin")]
    else:
        machine.install(shop, "install", "claude-code", way, "--hooks")
    machine.install(shop, "call", "remember", '{"text": "Prices are stored as integer cents."}')
    sent = machine.sent_by_claude_code("shop", "Hello", *words)
    assert b"[thoughtlog] Recorded notes" in sent
    assert b"Prices are stored as integer cents. (" in sent
