"""What saying a fact again, or citing its code, does to offers and marks."""

from tests.adapters.workspace.test_grounds import keep, stale_facts

OFF, CAP = "Retries are not made by default", "At most 3 retries are made by default"


def marked(agent, query):
    return [hit["text"] for hit in agent.call("recall", query=query)["hits"] if "newer" in hit]


def test_a_reference_reaffirms_its_fact(repo, agent):
    kept = keep(agent, "Ten fit", about="Pool", basedOn="src/db.py#MAX_SIZE")
    repo.edit("MAX_SIZE = 10", "MAX_SIZE = 5 + 5")
    reply = agent.call("remember", facts=[f"fact:{kept['id']}"])
    assert (reply["facts"][0]["id"], reply["message"]) == (kept["id"], "Reaffirmed 1 fact.")
    assert not stale_facts(agent)
    assert "is about" in agent.send("remember", {"text": kept["id"], "about": "Other"}).text
    keep(agent, "Twenty fit", replaces=[kept["id"]])
    assert "already replaced" in agent.send("remember", {"text": kept["id"]}).text
    assert "no fact" in agent.send("remember", {"text": "fact:f_00000000"}).text


def test_a_fact_that_loses_its_last_ground_is_named(repo, agent):
    kept = keep(agent, "Ten fit", basedOn="src/db.py")
    (repo.root / "src/db.py").unlink()
    warnings = agent.call("remember", text="Ten fit")["warnings"]
    assert f"{kept['id']} has lost its last ground" in warnings[-1]


def test_facts_that_cite_different_code_do_not_overtake_each_other(agent):
    keep(agent, OFF, basedOn="src/db.py#open_pool")
    assert "mayReplace" not in agent.call("remember", text=CAP, basedOn="src/db.py#Pool.acquire")
    assert not marked(agent, "retries")
    reply = agent.call("remember", text=CAP.replace("3", "5"), basedOn="src/db.py#Pool")
    assert [one["text"] for one in reply["mayReplace"]] == [CAP]


def test_reaffirming_one_of_two_facts_that_were_stated_together_marks_neither(agent):
    agent.call("remember", facts=[OFF, CAP])
    agent.call("remember", text=CAP)
    assert not marked(agent, "retries")
