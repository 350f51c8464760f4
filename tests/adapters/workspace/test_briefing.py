"""Broken code as a cause in the briefing."""


def test_resume_says_which_code_broke_a_fact_and_a_decision(repo, connect):
    agent = connect(THOUGHTLOG_WORKSPACE=repo.root)
    agent.call("remember", text="`Pool.acquire` takes a `retry_limit`")
    step = {"type": "conclusion", "content": "Retry", "basedOn": "file:src/db.py#Pool.acquire"}
    decided = agent.call("record_reasoning", problem="How to retry?", steps=[step], answer="Retry")
    agent.call("plan_tasks", tasks=[{"description": "Tune it", "basedOn": decided["cite"]}])
    assert "stale" not in agent.text("resume")
    repo.edit("retry_limit", "attempts")
    causes = agent.text("resume").partition("## Why facts")[2].partition("##")[0].splitlines()[1:]
    assert ["src/db.py no longer has" in line for line in causes] == [True]
    changed = agent.text("resume", sessionId=decided["sessionId"]).partition("## What changed")[2]
    assert "Pool.acquire" in changed.partition("##")[0]


def test_resume_marks_a_fact_whose_code_was_edited_and_gives_a_cause_once(repo, agent):
    agent.call("remember", text="`Pool.release` returns nothing")
    agent.call("remember", text="`open_pool` reads the environment", basedOn="src/db.py#open_pool")
    repo.edit("self.idle_slots.append(connection)", "return self.put(connection)")
    repo.edit("def open_pool(url):\n    return Pool(", "def start(address):\n    return Queue(")
    text = agent.text("resume")
    assert "[its code was edited] `Pool.release` returns nothing" in text
    assert text.count("open_pool is no longer in") == text.count("file:src/db.py#open_pool") == 1


def test_a_chain_of_changes_is_told_by_its_two_ends(repo, agent):
    steps = [
        {"key": "a", "type": "evidence", "content": "Ten fit", "basedOn": "src/db.py#MAX_SIZE"},
        {"key": "b", "type": "evaluation", "content": "Too few", "parents": ["a"]},
        {"type": "conclusion", "content": "Shard", "parents": ["b"]},
    ]
    session = agent.call("record_reasoning", problem="Size?", steps=steps)["sessionId"]
    agent.call("plan_tasks", tasks=[{"description": "Split it", "basedOn": f"{session}#n4"}])
    repo.edit("MAX_SIZE = 10", "MAX_SIZE = 99")
    for node in ("n2", "n3", "n4"):
        agent.call("revise_step", sessionId=session, nodeId=node, newContent=f"New {node}")
    changes = agent.call("list_tasks")["changes"]
    assert [one["ref"] for one in changes] == [f"{session}#n4", "file:src/db.py#MAX_SIZE"]
