"""Finding the workspace, and the grounds in one of its files."""

from contextlib import chdir


def test_why_on_a_file_finds_what_rests_on_its_symbols(repo, agent):
    for symbol in ("MAX_SIZE", "Pool.release"):
        agent.call("remember", text=f"Note {len(symbol)}", basedOn=[f"file:src/db.py#{symbol}"])
    repo.edit("MAX_SIZE = 10", "MAX_SIZE = 20")
    why = agent.call("why", ref="file:src/db.py")
    assert why["status"] == "broken"
    assert why["subject"].startswith("file:src/db.py#MAX_SIZE")
    assert "file:src/db.py#Pool.release" in why["warnings"][0]


def test_code_is_broken_only_until_all_that_rests_on_it_is_settled(repo, agent):
    place = "file:src/db.py#MAX_SIZE"
    agent.call("remember", text="The pool is bounded", basedOn=[place])
    steps = [{"type": "conclusion", "content": "It cannot grow for ever", "basedOn": [place]}]
    session = agent.call("record_reasoning", problem="Size", steps=steps)["sessionId"]
    repo.edit("MAX_SIZE = 10", "MAX_SIZE = 20")
    agent.call("remember", text="The pool is bounded")
    assert agent.call("why", ref=place)["status"] == "broken"
    agent.call("confirm_step", sessionId=session, nodeId="n2", reason="Still bounded")
    for ref in (place, "file:src/db.py"):
        assert "is not stale" in agent.text("why", ref=ref)


def test_a_workspace_that_the_client_did_not_fill_in_counts_as_unset(repo, connect):
    with chdir(repo.root):
        agent = connect(THOUGHTLOG_WORKSPACE="${workspaceFolder}")
        [kept] = agent.call("remember", text="Ten", basedOn=["file:src/db.py#MAX_SIZE"])["facts"]
    assert kept["anchors"] == ["file:src/db.py#MAX_SIZE"]


def test_a_conclusion_that_names_code_is_not_said_to_rest_on_nothing(agent):
    texts = ["`Pool.acquire` takes a `retry_limit`", "Lunch is at noon"]
    steps = [{"type": "conclusion", "content": text} for text in texts]
    [warning] = agent.call("record_reasoning", problem="Retries", steps=steps)["warnings"]
    assert warning.startswith("No change can make n3 stale")


def test_code_whose_name_was_redacted_is_not_said_to_be_unchanged(repo, agent, cli):
    [kept] = agent.call("remember", text="Ten", basedOn=["file:src/db.py#MAX_SIZE"])["facts"]
    assert cli("redact", "MAX_SIZE", "--yes").code == 0
    repo.edit("MAX_SIZE = 10", "MAX_SIZE = 20")
    why = agent.call("why", ref=kept["id"])
    assert (why["stale"], why["anchors"][0]["state"]) == (False, "unchecked")
    assert "is unchanged" not in agent.text("why", ref=kept["id"])


def test_the_why_command_takes_code_as_the_tool_does(repo, agent, cli):
    def why(*arguments):
        return cli("why", *arguments, THOUGHTLOG_WORKSPACE=repo.root)

    for symbol in ("MAX_SIZE", "Pool.release"):
        agent.call("remember", text=f"Note {len(symbol)}", basedOn=[f"file:src/db.py#{symbol}"])
    then = agent.runtime.now().position
    repo.edit("MAX_SIZE = 10", "MAX_SIZE = 20")
    found = why("file:src/db.py", "--json")
    assert found.json["status"] == "broken"
    assert "file:src/db.py#Pool.release" in found.err
    assert "is not stale" in why("src/db.py#MAX_SIZE", "--at", then).out
    assert "nothing rests on" in why("file:src/db.py#open_pool").err
