"""Code as a ground, through the tools."""

import subprocess
from pathlib import Path

import pytest

TIMEOUT = "`Pool.acquire` takes a `retry_limit`"
ACQUIRE = "file:src/db.py#Pool.acquire"


def keep(agent, text, **fields):
    return agent.call("remember", facts=[{"text": text, **fields}])["facts"][0]


def stale_facts(agent, **arguments):
    found = agent.call("memory_query", stale=True, **arguments)["observations"]
    return sorted(one["observation"]["text"] for one in found)


def stale_tasks(agent):
    return [task["description"] for task in agent.call("list_tasks", stale=True)["tasks"]]


def stale_steps(agent, session):
    nodes = agent.call("get_session", sessionId=session)["session"]["nodes"]
    return [node["id"] for node in nodes if node.get("stale")]


def conclude(agent, text, session=None, parent="n1", **fields):
    session = session or agent.call("begin_thinking", problem="How to retry")["sessionId"]
    step = {"type": "conclusion", "title": "Decision", "content": text, "parents": [parent]}
    agent.call("add_thought", sessionId=session, **step, **fields)
    return session


def verdict_records(agent):
    return len(agent.call("history", tool="check_code", limit=1000)["calls"])


def break_it(repo):
    repo.edit("retry_limit", "attempts")


def test_an_edit_reaches_all_that_rests_on_the_code_and_a_revert_heals_it(repo, agent):
    kept = keep(agent, TIMEOUT)
    fact = kept["id"]
    assert kept["anchors"] == [ACQUIRE]
    session = conclude(agent, "Retry in the pool", basedOn=[fact])
    agent.call("finalize_thinking", sessionId=session, answer="The pool retries")
    keep(agent, "Callers need not retry", basedOn=[f"{session}#n2"])
    keep(agent, "Lunch is at noon")
    agent.call("plan_tasks", tasks=[{"description": "Drop retries", "basedOn": [f"{session}#n2"]}])
    break_it(repo)
    assert stale_facts(agent) == ["Callers need not retry", TIMEOUT]
    assert stale_tasks(agent) == ["Drop retries"]
    assert stale_steps(agent, session) == ["n2"]
    assert agent.call("get_session", sessionId=session)["session"]["answerOutdated"]
    why = agent.call("why", sessionId=session)
    assert why["staleBecause"] == [ACQUIRE]
    assert "no longer has" in why["changes"][0]["was"]
    then = why["position"]
    repo.git("checkout", ".")
    assert stale_facts(agent) == stale_tasks(agent) == stale_steps(agent, session) == []
    assert "answerOutdated" not in agent.call("get_session", sessionId=session)["session"]
    assert len(stale_facts(agent, at=then)) == 2


@pytest.mark.slow
@pytest.mark.parametrize("ref", [ACQUIRE, "src/db.py#acquire", "src/db.py", "src/db.py:7-9"])
def test_cited_code_breaks_at_any_change_of_behaviour(repo, agent, ref):
    keep(agent, "Waiting is bounded", basedOn=[ref])
    session = conclude(agent, "No watchdog", basedOn=[ref])
    agent.call("plan_tasks", tasks=[{"description": "Document it", "basedOn": [ref]}])
    repo.edit("Wait for a free one", "Block")
    assert stale_facts(agent) == []
    repo.edit("timeout=30", "timeout=None")
    assert stale_facts(agent) == ["Waiting is bounded"]
    assert (stale_steps(agent, session), stale_tasks(agent)) == (["n2"], ["Document it"])
    assert agent.call("why", ref=ref)["status"] == "broken"

    keep(agent, "Waiting is bounded")
    assert agent.call("confirm_step", sessionId=session, nodeId="n2", reason="ok")["cleared"]
    assert stale_facts(agent) == stale_steps(agent, session) == []
    repo.edit("timeout=None", "timeout=5")
    assert (stale_facts(agent), stale_steps(agent, session)) == (["Waiting is bounded"], ["n2"])


def test_a_citation_that_does_not_resolve_is_refused_with_the_nearest_name(agent, store):
    def refusal(connection, ref):
        return connection.refused("remember", facts=[{"text": "x", "basedOn": [ref]}])

    assert "Pool.acquire" in refusal(agent, "file:src/db.py#Pool.aquire")["message"]
    assert "src/db.py" in refusal(agent, "src/dbb.py")["message"]
    assert refusal(store, "src/db.py")["code"] == "no_workspace"
    keep(agent, "It is the runtime", about="Node.js")
    assert "is an entity" in refusal(agent, "Node.js")["message"]


ENTITIES = {"entities": [{"name": "a", "entityType": "t", "observations": [TIMEOUT]}]}
LAST = {"thoughtNumber": 1, "totalThoughts": 1, "nextThoughtNeeded": False}
STEPS = [{"key": "a", "type": "evidence", "title": "t", "content": "c"}]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_entities", ENTITIES),
        ("upsert_entities", ENTITIES),
        ("plan_tasks", {"tasks": [{"description": TIMEOUT}]}),
        ("sequentialthinking", {"thought": TIMEOUT, **LAST}),
        ("record_reasoning", {"problem": "p", "steps": STEPS, "answer": TIMEOUT}),
    ],
)
def test_every_tool_s_texts_are_anchored(repo, agent, tool, arguments):
    agent.call(tool, **arguments)
    assert not agent.call("recall", query="retry_limit")["hits"][0]["stale"]
    break_it(repo)
    assert agent.call("recall", query="retry_limit")["hits"][0]["stale"]


def test_stating_or_confirming_again_anchors_again(repo, agent):
    text = "`Pool.acquire` has a `retry_limit` and raises `TimeoutError`"
    keep(agent, text)
    session = conclude(agent, text)
    conclude(agent, "So do nothing", session, "n2")
    break_it(repo)
    again = agent.call("remember", facts=[{"text": text}])
    assert "no longer has" in again["warnings"][0]
    assert "stale" not in again["facts"][0]
    confirmed = agent.call("confirm_step", sessionId=session, nodeId="n2", reason="Renamed only")
    assert (confirmed["cleared"], confirmed["restsOn"]) == (["n2", "n3"], ["n1"])
    assert stale_facts(agent) == stale_steps(agent, session) == []
    repo.edit("TimeoutError", "OSError")
    assert (stale_facts(agent), stale_steps(agent, session)) == ([text], ["n2", "n3"])


def test_a_task_is_anchored_only_until_it_is_started(repo, agent):
    agent.call(
        "plan_tasks",
        tasks=[{"description": f"Rename {name}"} for name in ("`open_pool`", "`MAX_SIZE`")],
    )
    agent.call("next_task")
    repo.edit("open_pool", "connect")
    assert stale_tasks(agent) == []
    repo.edit("MAX_SIZE", "LIMIT")
    assert stale_tasks(agent) == ["Rename `MAX_SIZE`"]
    claimed = agent.call("next_task")
    assert claimed["task"]["stale"]
    assert "MAX_SIZE" in claimed["warnings"][0]


def test_forks_and_merges_take_their_steps_anchors_along(repo, agent):
    session = conclude(agent, TIMEOUT)
    fork = agent.call("fork_session", sessionId=session)["sessionId"]
    conclude(agent, "Call `open_pool` once", fork)
    agent.call("merge_sessions", sessionId=session, fromId=fork)
    break_it(repo)
    assert stale_steps(agent, session) == stale_steps(agent, fork) == ["n2"]
    later = agent.call("fork_session", sessionId=session)["sessionId"]
    agent.call("confirm_step", sessionId=fork, nodeId="n2", reason="ok")
    repo.edit("open_pool", "connect")
    assert stale_steps(agent, fork) == ["n3"]
    assert stale_steps(agent, session) == stale_steps(agent, later) == ["n2", "n3"]
    repo.git("checkout", ".")
    assert stale_steps(agent, later) == []


@pytest.mark.slow
def test_two_worktrees_disagree_and_the_log_gains_no_verdict_after_the_first(repo, agent, connect):
    keep(agent, TIMEOUT)
    keep(agent, "Start with `open_pool`")
    repo.git("worktree", "add", "-b", "other", "../other")
    other = connect(THOUGHTLOG_WORKSPACE=repo.root.parent / "other")
    break_it(repo)
    repo.edit("open_pool", "connect", "../other/src/db.py")
    for _ in range(50):
        assert stale_facts(agent) == [TIMEOUT]
        assert stale_facts(other) == ["Start with `open_pool`"]
    assert verdict_records(agent) == 2
    repo.edit("MAX_SIZE = 10", "\n\nMAX_SIZE = 10")
    assert stale_facts(connect(THOUGHTLOG_WORKSPACE=repo.root)) == [TIMEOUT]
    assert verdict_records(agent) == 2


def test_what_is_written_on_broken_code_is_sound_in_other_checkouts(repo, agent, store):
    session = conclude(agent, TIMEOUT)
    break_it(repo)
    written = agent.call("remember", facts=[{"text": "So", "basedOn": [f"{session}#n2"]}])
    assert written["facts"][0]["stale"]
    assert (stale_facts(agent), stale_facts(store)) == (["So"], [])
    agent.call("revise_step", sessionId=session, nodeId="n2", newContent="It takes attempts")
    assert stale_facts(agent) == stale_facts(store) == ["So"]


def test_every_read_says_where_edited_and_moved_code_is_today(repo, agent):
    fact = keep(agent, TIMEOUT, about="Pool")["id"]
    session = conclude(agent, TIMEOUT)
    agent.call("plan_tasks", tasks=[{"description": TIMEOUT}])

    def notes():
        shown = [
            *agent.call("recall", query="acquire")["hits"],
            agent.call("memory_query")["observations"][0]["observation"],
            agent.call("open_nodes", names=["Pool"])["entities"][0],
            agent.call("get_session", sessionId=session)["session"]["nodes"][1],
            agent.call("list_tasks")["tasks"][0],
            (why := agent.call("why", ref=fact)) | {"code": why["anchors"]},
        ]
        assert why["anchors"][0].pop("diff").startswith("git diff ")
        tie, _, why["anchors"][0]["cause"] = why["anchors"][0]["cause"].partition(": ")
        assert tie == "The text names Pool.acquire"
        assert len(shown) == 8
        [[note]] = {tuple(tuple(note.items()) for note in one["code"]) for one in shown}
        assert {bool(one.get("stale")) for one in shown} == {dict(note)["state"] == "broken"}
        return tuple(dict(note).get(field) for field in ("ref", "state", "path", "line"))

    assert agent.call("why", ref=fact)["anchors"][0]["state"] == "unchanged"
    repo.git("mv", "src/db.py", "src/pool.py")
    assert notes() == (ACQUIRE, "moved", "src/pool.py", 7)
    repo.git("mv", "src/pool.py", "src/db.py")
    repo.edit("timeout=30", "timeout=60")
    assert notes() == (ACQUIRE, "edited", "src/db.py", 7)
    repo.edit("MAX_SIZE = 10", "\n\nMAX_SIZE = 10")
    assert notes() == (ACQUIRE, "edited", "src/db.py", 9)
    break_it(repo)
    assert notes() == (ACQUIRE, "broken", "src/db.py", 9)
    assert agent.call("next_task")["task"]["code"][0]["state"] == "broken"
    assert "no longer has" in agent.text("export_session", sessionId=session, format="markdown")
    page = agent.call("export_session", sessionId=session, format="html")["path"]
    assert '"stale": ["n2"]' in Path(page).read_text("utf-8")
    assert "no longer has" in agent.text("resume")


def test_a_project_that_serves_two_repositories_keeps_their_code_apart(repo, agent, connect):
    keep(agent, TIMEOUT)
    repo.git("clone", ".", "../clone")
    repo.write("../unrelated/src/db.py", "class Pool: ...")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        repo.git("-C", "../unrelated", *words)
    repo.edit("retry_limit", "attempts", "../clone/src/db.py")
    assert stale_facts(connect(THOUGHTLOG_WORKSPACE=repo.root.parent / "clone")) == [TIMEOUT]
    assert stale_facts(connect(THOUGHTLOG_WORKSPACE=repo.root.parent / "unrelated")) == []


def test_finishing_a_task_warns_of_a_replaced_fact_but_not_of_changed_code(repo, agent):
    fact = keep(agent, TIMEOUT)["id"]
    rename = {"description": f"Rename it: {TIMEOUT}", "key": "a", "basedOn": [ACQUIRE, fact]}
    planned = agent.call("plan_tasks", tasks=[rename, {"description": "Ship", "dependsOn": ["a"]}])
    task = planned["tasks"][0]["id"]
    break_it(repo)
    assert stale_tasks(agent) == [rename["description"]]
    assert "warnings" not in agent.call("complete_task", id=task)
    assert "stale" not in agent.text("next_task")
    assert stale_facts(agent) == [TIMEOUT]

    agent.call("update_tasks", id=task, status="todo")
    assert ACQUIRE in agent.call("next_task")["warnings"][0]
    keep(agent, "Retries are the caller's job", replaces=[fact])
    [warning] = agent.call("complete_task", id=task)["warnings"]
    assert f"is done, but its grounds have changed. fact:{fact} " in warning


def test_closing_a_task_never_asks_for_new_grounds(repo, agent):
    fact = keep(agent, TIMEOUT)["id"]
    tasks = [{"description": "Tune", "basedOn": [one]} for one in (ACQUIRE, fact, fact)]
    coded, done, dropped = (one["id"] for one in agent.call("plan_tasks", tasks=tasks)["tasks"])
    break_it(repo)
    keep(agent, "Retries are the caller's job", replaces=[fact])
    [warning] = agent.call("update_tasks", id=done, status="done")["warnings"]
    assert "Retries are the caller's job" in warning
    assert "basedOn" not in warning
    for task, status in ((coded, "done"), (done, "done"), (dropped, "cancelled")):
        assert "warnings" not in agent.call("update_tasks", id=task, status=status)


def test_why_gives_a_command_that_shows_the_change(repo, agent):
    path = "src/it's $(touch x) here.py"
    repo.write(path, "LIMIT = 20\n")
    repo.commit()
    fact = keep(agent, "At most twenty", basedOn=[f"file:{path}#LIMIT"])["id"]
    assert "diff" not in agent.call("why", ref=fact)["anchors"][0]
    repo.edit("20", "10", path)
    repo.commit()
    [note] = agent.call("why", ref=fact)["anchors"]
    shown = subprocess.check_output(["sh", "-c", note["diff"]], cwd=repo.root, text=True)
    assert shown.endswith("-LIMIT = 20\n+LIMIT = 10\n")
    assert not (repo.root / "x").exists()
    assert f"See how: {note['diff']}" in agent.text("why", ref=fact)
