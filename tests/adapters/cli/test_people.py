"""The commands with which a person keeps and corrects knowledge."""

import json

from testkit import sample_sessions
from tests.adapters.tools.test_revising_methods import LEAK, V1, decide
from thoughtlog.projections.session.fold import SESSION


def remember(run, *arguments):
    return run("remember", *arguments, "--json").json["facts"][0]["id"]


def facts(store):
    hits = store.call("memory_query")["observations"]
    return {hit["observation"]["text"]: hit["observation"] for hit in hits}


def test_a_call_is_recorded_under_the_name_that_git_knows(run, store, tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    (tmp_path / "name").write_text("[user]\nname = Zoë Test\n", encoding="utf-8")
    git = {"GIT_CONFIG_GLOBAL": tmp_path / "name", "GIT_DIR": tmp_path / "none"}
    run("remember", "We", "use", "Postgres", **git)
    run("remember", "Deploys are daily", THOUGHTLOG_AGENT="ops", **git)
    writers = {text: one["agent"] for text, one in facts(store).items()}
    assert writers == {"We use Postgres": "Zoë Test", "Deploys are daily": "ops"}


def test_revising_a_fact_keeps_its_pin_and_confirming_settles_what_rested_on_it(run, store):
    old = remember(run, "We run Postgres 15", "--about", "DB", "--pin", "--tag", "ops")
    built = remember(run, "MERGE is available", "--based-on", old)
    assert f"{built}  MERGE is available" in run("revise", old, "We run Postgres 16").out
    new = facts(store)["We run Postgres 16"]
    assert (new["pinned"], new["tags"], new["replaces"]) == (True, ["ops"], [old])
    assert built in run("memory", "--stale").out
    assert '"We run Postgres 15" was replaced' in run("memory", "show", built).out
    assert f"was replaced by {new['id']}" in run("forget", old).err
    run("confirm", built)
    assert facts(store)["MERGE is available"]["basedOn"] == [f"fact:{new['id']}"]
    assert "No fact matches" in run("memory", "list", "--stale").out


def test_forgetting_is_all_or_nothing(run, store):
    first, _ = (remember(run, text, "--about", "DB") for text in ("One", "Two"))
    assert run("forget", first, "f_00000000").code == 1
    assert first in run("forget", "DB").err
    assert run("forget", "--entity", "DB", "Nope").code == 1
    assert set(facts(store)) == {"One", "Two"}
    run("forget", first)
    assert set(facts(store)) == {"Two"}
    run("forget", "--entity", "DB")
    assert facts(store) == {}


def test_steps_and_answers_are_revised_and_confirmed(run, store):
    session = sample_sessions.queue_choice(store)
    assert run("confirm", f"{session[:4]}#n5").code == 2
    assert "still stale" in run("confirm", session[:4]).out
    assert "#n7" in run("confirm", f"{session[:4]}#n5", "Load is no matter").out
    run("confirm", f"{session[:4]}#n9", "It is enough")
    assert "still stale" not in run("confirm", session[:4]).out
    out = run("revise", f"{session[:4]}#n4", "Write it in batches.").out
    assert [line.split()[0][8:] for line in out.splitlines()[2:-1]] == ["#n6", "#n9", ""]
    run("revise", session[:4], "Use Kafka.")
    assert store.call("get_session", sessionId=session)["session"]["finalAnswer"] == "Use Kafka."
    assert "Use Kafka." in run("resume").out


def test_a_long_memory_is_listed_whole(run, store):
    texts = [f"Host {number} has {number * 7919} files. " + "x" * 200 for number in range(200)]
    store.call(
        "create_entities", entities=[{"name": "A", "entityType": "t", "observations": texts}]
    )
    assert len(run("memory", "--json").json["observations"]) == 200
    assert "--limit 0" in run("memory").out.splitlines()[-1]


def test_stored_control_characters_are_shown_and_only_a_terminal_gets_colour(
    run, store, monkeypatch
):
    bad = "a\x1b]0;title\x07\x1b[31mb\rc\x9b"
    fact = store.call("remember", text=bad, about=bad, tags=["t\x1b"])["facts"][0]["id"]
    commands = [["memory"], ["memory", "show", bad], ["memory", "show", fact], ["resume"]]
    for command in [*commands, ["confirm", fact], ["forget", fact]]:
        out = run(*command).out
        assert "\\x1b[31m" in out
        assert not set(out) & set("\x1b\x07\r\x9b")
    remember(run, "Plain")
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True)
    assert "\x1b[36m" in run("memory").out
    assert "\x1b" not in run("memory", NO_COLOR=1).out


def test_a_step_that_a_tool_made_is_revised_through_that_tool(run, store):
    session = store.call("calculate", lines=["p = 0.5"])["sessionId"]
    gates = [{"id": name, "type": "basic", "probability": "=p"} for name in "ab"]
    gates += [{"id": "lost", "type": "and", "inputs": ["a", "b"]}]
    store.call("fault_tree", sessionId=session, top_event="Data is lost", gates=gates)
    step = {"type": "conclusion", "title": "Safe", "content": "Rare enough", "parents": ["n3"]}
    store.call("add_thought", sessionId=session, **step)
    for words in (["It is 75%"], ["[]"], ["{}", "--title", "Mine"]):
        refused = run("revise", f"{session}#n3", *words)
        assert (refused.code, "fault_tree" in refused.err) == (2, True)
    gates[-1]["type"] = "or"
    out = run("revise", f"{session}#n3", json.dumps({"gates": gates})).out
    assert ("0.75" in out, "Rare enough" in out) == (True, True)
    assert run("revise", f"{session}#n2", "0.1").code == 0
    *_, tree = store.call("get_session", sessionId=session)["session"]["nodes"]
    assert "0.19" in tree["content"]
    as_text = store.call("revise_step", sessionId=session, nodeId=tree["id"], newContent="Rare")
    assert "without what fault_tree computed" in as_text["warnings"][0]

    staged = sample_sessions.incident(store)
    changed = run("revise", f"{staged}#n2", '{"facts": "p99 is 40 s"}').out
    assert f"{staged[:8]}#n3" in changed.partition("Now stale")[2]
    assert "p99 is 40 s" in store.text("thinking_get_status", session_id=staged)


def test_an_input_that_is_removed_stays_removed_and_a_thought_is_checked_again(run, store):
    session = decide(store)["sessionId"]
    out = run("revise", f"{session}#n2", json.dumps({"criteriaEvaluations": [V1]})).out
    assert "v1 leads with 2" in out
    session = store.call("deepthinking_probabilistic", **LEAK)["sessionId"]
    run("revise", f"{session}#n2", '{"posteriorProbability": 0.1538}')
    assert store.runtime.now().state(SESSION, session)["n3"].step.flaws == ()
    assert run("revise", f"{session}#n3", "There is no leak.").code == 0
