import json
from contextlib import closing
from unittest.mock import Mock

import pytest

from tests.adapters.cli.evaluation.endpoint import STALL, Endpoint, calls, says, scores, stream
from thoughtlog.adapters.cli.evaluation import chat
from thoughtlog.adapters.cli.evaluation.chat import Model, ModelFailed
from thoughtlog.adapters.cli.evaluation.judge import judge
from thoughtlog.adapters.cli.evaluation.roles import Role, read_roles
from thoughtlog.adapters.cli.evaluation.tasks import Criterion, EvalTask, read_tasks
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.kernel import Refusal

RUBRIC = [{"criterion": "right", "weight": 7}, {"criterion": "clear", "weight": 3}]
TASK = EvalTask("t", "Why?", [Criterion(**one) for one in RUBRIC])
KEY = "sk-test-0123456789"


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(chat, "_FIRST_PAUSE", 0)
    with closing(Endpoint()) as running:
        yield running


@pytest.fixture
def model(endpoint):
    with closing(Model(Role("judge", "judge", endpoint.url, "enabled", KEY), 30)) as made:
        yield made


@pytest.fixture
def evaluate(cli, endpoint, tmp_path):
    tasks = [
        {"id": name, "prompt": "Why?", "expects_tools": ["begin_thinking"], "rubric": RUBRIC}
        for name in ("a|b", "second", "third")
    ]
    (tmp_path / "mine.json").write_text(json.dumps({"tasks": tasks}))
    dotenv = f"export EVAL_API_KEY='{KEY}'\nEVAL_MODEL=overruled\nEVAL_JUDGE_MODEL=judge # apart\n"
    (tmp_path / ".env").write_text(dotenv, "utf-8-sig")

    def run(*flags, **variables):
        own = {"EVAL_BASE_URL": endpoint.url, "EVAL_MODEL": "actor"}
        return cli("eval", "--tasks", "mine.json", *flags, **own | variables)

    return run


def written(tmp_path):
    [folder] = (tmp_path / "evals" / "results").iterdir()
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_a_run_scores_both_sides_and_counts_tokens_and_refusals(evaluate, endpoint, tmp_path):
    begin = {"name": "begin_thinking", "arguments": {"problem": "Why?"}}
    endpoint.script["actor"] = [
        says("Alone\u2028中文"),
        calls(("run_tool", begin), ("add_thought", {}), ("nothing", {}), ("resume", "{cut")),
        calls(("find_tools", {"query": "session", "limit": 20})),
        says("x" * 13_000),
        says("Alone", usage=False),
        calls(("list_sessions", {})),
        says("Helped"),
    ]
    marks = [scores(right=1, clear=2), scores(clear=3, right=4), scores(right=4, clear=4)]
    endpoint.script["judge"] = [*marks, says("Good!"), says("{}")]
    done = evaluate("--max-tasks", 2, "--json", EVAL_MAX_TOOL_ROUNDS=2, EVAL_JUDGE_THINKING="")

    assert done.json["baseline"] == {"meanScore": 13 / 40, "tokens": 110}
    assert done.json["with_server"] == {"meanScore": 37 / 40, "tokens": 330}
    assert (done.json["scored"], done.json["refusedShare"], done.err) == (1, 3 / 6, "")
    files = written(tmp_path)
    first, second = json.loads(files["report.json"])
    assert first["baseline"]["answer"] == "Alone\u2028中文"
    assert first["with_server"]["toolsUsed"][:2] == ["begin_thinking", "add_thought"]
    assert len(first["with_server"]["toolCalls"][-1]["result"]) == 500
    assert "No sessions yet" in second["with_server"]["toolCalls"][0]["result"]
    assert second["baseline"]["tokens"] is second["with_server"]["judge"]["total"] is None
    assert r"| a\|b | 13/40 | 37/40 | +24 | 110 | 330 | 3 of 5 |" in files["report.md"]
    actor = {"model": "actor", "baseUrl": endpoint.url, "thinking": "disabled"}
    assert json.loads(files["config.json"])["actor"] == actor
    assert KEY not in str(files)
    assert not (tmp_path / "store").exists()

    asked, judged = endpoint.asked["actor"], endpoint.asked["judge"]
    assert ["tools" in one for one in asked[:4]] == [False, True, True, False]
    assert (asked[0]["thinking"], asked[0]["key"]) == ({"type": "disabled"}, f"Bearer {KEY}")
    assert [one.get("tool_call_id") for one in asked[2]["messages"][3:]] == ["c0", "c1", "c2", "c3"]
    assert asked[2]["messages"][2]["reasoning_content"] == "Hm."
    assert len(asked[3]["messages"][-2]["content"]) == 8000
    assert "thinking" not in judged[0]
    assert f"\n{'x' * 12_000}\n" in judged[1]["messages"][1]["content"]


def test_a_rejected_key_ends_the_run_in_one_line(evaluate, endpoint):
    endpoint.script["actor"] = [(401, f"Incorrect key {KEY}")]
    done = evaluate(EVAL_JUDGE_MODEL="actor")
    warning, cause = done.err.splitlines()
    assert "same model" in warning
    assert (done.code, "EVAL_ACTOR_API_KEY" in cause, KEY in cause) == (1, True, False)


@pytest.mark.parametrize(
    ("flags", "variables", "cause"),
    [
        ((), {"EVAL_API_KEY": ""}, "OPENAI_API_KEY"),
        (("--max-tasks", 0), {}, "--max-tasks"),
        (("--tasks", "absent.json"), {}, "absent.json"),
    ],
)
def test_a_missing_key_or_a_bad_flag_exits_with_two(evaluate, tmp_path, flags, variables, cause):
    done = evaluate(*flags, **variables)
    assert (done.code, cause in done.err) == (2, True)
    assert not (tmp_path / "evals").exists()


def test_the_judge_falls_back_on_the_actor_and_the_actor_on_the_defaults():
    actor, marker = read_roles(Settings({"OPENAI_API_KEY": "a", "EVAL_API_KEY": "b"}))
    usual = {"model": "gpt-4o-mini", "baseUrl": "https://api.openai.com/v1"}
    assert (actor.key, actor.public) == ("b", usual | {"thinking": ""})
    assert (marker.key, marker.public) == ("b", usual | {"thinking": ""})


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({"EVAL_BASE_URL": "https://models.example/v1"}, ["disabled", "enabled"]),
        ({"EVAL_JUDGE_BASE_URL": "https://models.example/v1"}, ["", "enabled"]),
        ({"EVAL_ACTOR_THINKING": "enabled"}, ["enabled", ""]),
    ],
)
def test_openai_gets_the_thinking_field_only_if_it_is_asked_for(variables, sent):
    roles = read_roles(Settings({"EVAL_API_KEY": "b"} | variables))
    assert [role.thinking for role in roles] == sent


@pytest.mark.parametrize(
    "failure", [(429, ""), (503, ""), says("cut", done=False), (200, "data: {oops\n\n")]
)
def test_a_passing_failure_gets_three_attempts(endpoint, model, failure):
    endpoint.script["judge"] = [failure, failure, says("Fine"), *[failure] * 3]
    assert model.ask([]).content == "Fine"
    with pytest.raises(ModelFailed, match="3 times"):
        model.ask([])
    assert endpoint.script["judge"] == []


def test_a_timeout_is_tried_again(endpoint, monkeypatch):
    endpoint.script["judge"] = [STALL, says("Fine")]

    def be_patient(pause):
        hasty._http.timeout = 60

    monkeypatch.setattr("thoughtlog.adapters.cli.evaluation.chat.time", Mock(sleep=be_patient))
    with closing(Model(Role("judge", "judge", endpoint.url, "", KEY), 0.4)) as hasty:
        assert hasty.ask([]).content == "Fine"


def test_an_endpoint_that_knows_no_thinking_field_is_explained(endpoint, model):
    endpoint.script["judge"] = [(400, "Unrecognized request argument supplied: thinking")]
    with pytest.raises(Refusal, match="EVAL_JUDGE_THINKING"):
        model.ask([])


def test_replies_that_are_not_streamed_or_number_no_calls_are_read(endpoint, model):
    parts = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    whole = json.dumps({"choices": [{"message": {"content": None, "tool_calls": parts}}]})
    endpoint.script["judge"] = [(200, whole), stream(*({"tool_calls": [part]} for part in parts))]
    for _ in range(2):
        assert [one.name for one in model.ask([]).requests.values()] == ["a", "b"]


@pytest.mark.parametrize("bad", [says("4/4"), scores(right=4), scores(right=5, clear=0)])
def test_an_unusable_verdict_gets_one_retry(endpoint, model, bad):
    endpoint.script["judge"] = [bad, scores(Clear="1", correct=2), bad, bad]
    assert judge(model, TASK, "Because.").total == 2 * 7 + 1 * 3
    verdict = judge(model, TASK, "Because.")
    assert (verdict.total, "twice" in verdict.error) == (None, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not JSON"),
        ({"tasks": []}, "tasks"),
        ({"tasks": [{"id": 1, "prompt": "?"}]}, "rubric"),
        ([{"id": 1, "prompt": "?", "rubric": [{"criterion": "c", "weight": 0}]}], "weight"),
        ([{"id": 1, "prompt": "?", "rubric": RUBRIC}] * 2, "2 tasks have the id"),
    ],
)
def test_a_wrong_task_file_is_explained(tmp_path, content, cause):
    (tmp_path / "t.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(Refusal, match=cause):
        read_tasks(tmp_path / "t.json", [])
