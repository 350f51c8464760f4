"""What the eleven thought tools share: arguments, replies and limits."""

import json

import pytest

from tests.adapters.tools.deepthinking.calling import COMMON, Thinker, issues, links
from thoughtlog.adapters.audit.recompute import recompute
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.tools.deepthinking.core.catalogue import MODES

LISTED = toolbox().members("deepthinking")
WRONG_POSTERIOR = {"priorProbability": 0.01, "likelihood": 0.1, "posteriorProbability": 0.99}


def test_the_three_documented_calls_work_through_a_real_client(serve):
    client = serve(THOUGHTLOG_TOOLS="deepthinking", MCP_LOG_LEVEL="debug")
    names = [tool.name for tool in client.ask("list_tools").tools]
    assert len(names) == 13
    assert "deepthinking" not in names
    chain = [
        {"cause": "a", "effect": "b", "strength": 0.9},
        {"cause": "b", "effect": "c", "strength": 0.85},
    ]
    graph = json.loads(client.text("deepthinking_causal", **COMMON, causalLinks=chain))["computed"]
    assert (graph["nodeCount"], graph["effects"][0]["paths"][0]["strength"]) == (3, 0.765)
    evidence = [{"description": "The heap grows", "likelihood": 0.9}]
    belief = client.call(
        "deepthinking_probabilistic",
        **COMMON,
        hypothesis="There is a leak",
        priorProbability=0.6,
        evidence=evidence,
    )
    assert belief["computed"]["posterior"]["probability"] == 0.931
    diagram = client.text("deepthinking_session", action="export", format="mermaid")
    assert diagram.startswith("flowchart")
    assert "The heap grows" in diagram
    assert "0.931" in diagram
    assert client.text("deepthinking", **COMMON).startswith("⚠️ DEPRECATED:")
    prompt = client.ask("get_prompt", "think", {"problem": "bayesian Is the coin fair?"})
    assert "deepthinking_probabilistic" in prompt.messages[0].content.text


def test_log_lines_stay_out_of_the_protocol_stream(cli):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "deepthinking", "arguments": COMMON}},
    ]
    sent = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    done = cli(stdin=sent, MCP_LOG_LEVEL="debug")
    assert [json.loads(line)["id"] for line in done.out.splitlines()] == [1, 2]
    assert done.err


def test_each_mode_is_listed_by_its_tool():
    for mode in MODES.values():
        properties = toolbox()[mode.tool].input_schema["properties"]
        assert mode.name in properties["mode"]["enum"]
        assert set(mode.sound.arguments) <= set(properties)


@pytest.mark.parametrize("name", [*LISTED, "deepthinking"])
def test_a_tools_example_runs_without_a_warning(store, name):
    tool = toolbox()[name]
    assert "warnings" not in store.call(name, **tool.example)
    assert len(tool.description) <= 1024
    assert all(field["description"] for field in tool.input_schema["properties"].values())


def test_the_reply_counts_what_is_stored_and_completion_lasts(think):
    first = think(totalThoughts=9)
    assert (first["totalThoughts"], first["sessionComplete"]) == (1, False)
    assert think(nextThoughtNeeded=False)["sessionComplete"]
    later = think("critique")
    assert (later["totalThoughts"], later["sessionComplete"]) == (3, True)
    assert later["modeStatus"]["mode"] == "critique"


@pytest.mark.parametrize(
    ("tool", "given", "mode"),
    [
        ("deepthinking_core", {}, "inductive"),
        ("deepthinking_core", {"premises": ["P"], "conclusion": "P"}, "deductive"),
        ("deepthinking_core", {"observations": ["x"], "hypotheses": [{"id": "h"}]}, "abductive"),
        ("deepthinking_core", {"premises": [], "sample_size": 3}, "inductive"),
        ("deepthinking_standard", {"stage": "Problem Definition"}, "shannon"),
        ("deepthinking_probabilistic", {"mass_function": '{"a": 1}'}, "evidential"),
        ("deepthinking_causal", {"nodes": [{"id": "a"}]}, "causal"),
        ("deepthinking_causal", {"counterfactual": {"actual": "x"}}, "counterfactual"),
        ("deepthinking_strategic", {"mode": "Game Theory"}, "gametheory"),
        ("deepthinking", {}, "hybrid"),
        ("deepthinking", {"prior": {"probability": 0.2}}, "bayesian"),
    ],
)
def test_the_mode_is_inferred_from_the_fields(store, tool, given, mode):
    assert store.call(tool, **COMMON, **given)["mode"] == mode


@pytest.mark.parametrize(
    ("given", "field", "hint"),
    [
        ({"thought": " \n"}, "thought", "blank"),
        ({"thought": "a\0b"}, "thought", "NUL"),
        ({"thought": "x" * 100_001}, "thought", "100,000"),
        ({"thoughtNumber": -1}, "thoughtNumber", "at least 0"),
        ({"mode": "causal"}, "mode", "deepthinking_causal"),
        ({"mode": "baysian"}, "mode", "Did you mean bayesian"),
        ({"evidence": [{"likelihood": 2}]}, "evidence[0].likelihood", "at most 1"),
        ({"sessionId": "00000000-0000-4000-8000-000000000000"}, "sessionId", "no session"),
    ],
)
def test_a_malformed_argument_is_refused_by_its_path_and_stores_nothing(store, given, field, hint):
    answer = store.send("deepthinking_probabilistic", COMMON | given)
    assert (answer.refused, answer.data["field"]) == (True, field)
    assert answer.text.startswith("Error: ")
    assert hint in answer.text
    assert store.call("list_sessions")["sessions"] == []


def test_arguments_that_no_check_reads_are_kept_and_named(think):
    reply = think("bayesian", priorProbabilty=0.2, massFunction={"a": 1})
    other, typo = sorted(reply["warnings"])
    assert '"priorProbability"' in typo
    assert "evidential" in other
    stored = think.nodes()["n2"]["data"]
    assert (stored["priorProbabilty"], stored["massFunction"]) == (0.2, {"a": 1})


def test_prose_is_said_to_be_unchecked(think):
    reply = think("bayesian", thought="It is probably fine.")
    assert "Not checked" in issues(reply, "info")
    assert reply["validation"]["confidence"] is None
    assert set(reply["validation"]["strengthMetrics"].values()) == {None}


def test_a_flaw_shows_everywhere_until_its_thought_is_revised(store, think):
    reply = think("bayesian", **WRONG_POSTERIOR)
    assert reply["validation"]["isValid"] is False
    assert 'revisesThought "n2"' in reply["validation"]["suggestions"][-1]

    def places():
        yield store.call("resume", sessionId=think.session)["briefing"]
        yield think.act("summarize")["text"]

    assert all("claimed posterior 0.99" in text for text in places())
    for name in ("markdown", "html", "latex", "json"):
        pages = store.pages("export_session", format=name, inline=True)
        assert "claimed posterior 0.99" in "".join(page.get("document", "") for page in pages)
    think("bayesian", revisesThought=1, priorProbability=0.01, likelihood=0.1)
    assert not any("claimed posterior 0.99" in text for text in places())


def test_a_briefing_keeps_the_flaw_and_the_result_of_a_long_thought(store, think):
    think("bayesian", thought="A long story. " * 900, **WRONG_POSTERIOR)
    briefing = store.call("resume", sessionId=think.session, maxTokens=400)["briefing"]
    assert "claimed posterior 0.99" in briefing
    assert "moves from 0.01" in briefing


def test_issues_come_worst_first_and_are_capped(think):
    rows = [{"fromState": f"s{n}", "toState": "s0", "probability": 0.5} for n in range(25)]
    reply = think("stochastic", markovChain={"transitions": rows}, isRevision=True)
    validation = reply["validation"]
    assert {issue["severity"] for issue in validation["issues"]} == {"error"}
    assert (len(validation["issues"]), validation["totalIssues"]) == (20, 26)
    assert validation["issuesTruncated"]


def test_two_processes_that_alternate_lose_nothing(connect, serve):
    one, other = Thinker(serve()), Thinker(connect("other"))
    other.session = one(thought="Thought 0")["sessionId"]
    for number in range(1, 20):
        (other if number % 2 else one)(thought=f"Thought {number}", thoughtNumber=number + 1)
    exported = json.loads(Thinker(connect(), one.session).act("export")["document"])
    assert [t["content"] for t in exported["thoughts"]] == [f"Thought {n}" for n in range(20)]


def test_the_limits_on_sessions_lose_nothing(connect):
    store = connect(MCP_MAX_SESSIONS=2, MCP_SESSION_TIMEOUT_MS=1)
    oldest = Thinker(store)
    oldest()
    for _ in range(100):
        store.call("deepthinking_standard", **COMMON)
    assert oldest()["totalThoughts"] == 2


def test_the_limits_on_thoughts_apply_only_when_set(connect):
    think = Thinker(connect(MCP_MAX_THOUGHTS=1, MCP_MAX_CONTENT_LENGTH=10))
    long = think.connection.refused("deepthinking_standard", **COMMON | {"thought": "x" * 11})
    assert "MCP_MAX_CONTENT_LENGTH" in long["message"]
    think()
    full = think.connection.refused("deepthinking_standard", **think.arguments("sequential"))
    assert full["code"] == "session_full"
    assert Thinker(connect(), think.session)(thought="x" * 100_000)["totalThoughts"] == 2


def test_the_tolerance_for_sums_is_a_setting(connect):
    masses = {"massFunction": {"a": 0.5, "b": 0.47}}
    assert "0.97" in issues(Thinker(connect())("evidential", **masses))
    lenient = connect(MCP_VALIDATION_TOLERANCE=0.05)
    assert issues(Thinker(lenient)("evidential", **masses)) == ""
    strict = connect().runtime
    assert recompute(strict, strict.now()).mismatches == []


def test_a_check_that_runs_out_of_time_is_not_checked_and_the_thought_is_kept(
    connect, endless_solver
):
    think = Thinker(connect(THOUGHTLOG_SOLVER_SECONDS=0.001))
    reply = think("cryptanalytic", ciphertext="QWERTYUIOPASDFGHJKLZXCVBNM" * 3000)
    assert "limit" in reply["computed"]["notChecked"][0]["what"]
    assert reply["totalThoughts"] == 1


def test_stored_results_work_out_again(store, think):
    think("causal", causalLinks=links("ab"))
    think("counterfactual", treatment="a", branchId="what-if")
    think(assumptions=["The graph is whole"])
    think("causal", causalLinks=links("ac"), revisesThought=1)
    think.act("switch_mode", newMode="shannon")
    think("shannon", stage="model"), think("metareasoning"), think("hybrid")
    report = recompute(store.runtime, store.runtime.now())
    assert (report.checked, report.mismatches) == (7, [])


def test_the_older_tool_takes_every_mode_and_action(store):
    given = {"prior": {"probability": 0.2}, "likelihood": {"probability": 0.9}, "mechanisms": ["m"]}
    answer = store.send("deepthinking", COMMON | {"mode": "bayesian"} | given)
    notice, text = answer.text.split("\n\n")
    assert notice.startswith("⚠️ DEPRECATED:")
    assert json.loads(text) | {"guidance": notice} == answer.data
    assert answer.data["computed"]["posterior"]["probability"] == 0.6923
    assert answer.data["warnings"] == ["Stored, but not checked: mechanisms."]
    session = answer.data["sessionId"]
    summary = store.text("deepthinking", action="summarize", sessionId=session, **COMMON)
    assert "Total Thoughts: 1" in summary
    assert store.call("deepthinking", action="export_all")["successCount"] == 8
    deleted = store.text("deepthinking", action="delete_session", sessionId=session)
    assert deleted.endswith(f"\n\nSession {session} deleted successfully")
    assert store.refused("deepthinking", thought="Only text")["field"] == "thoughtNumber"
