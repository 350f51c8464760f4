"""One revision reaches other sessions, facts and tasks; `why` explains it; confirming clears it."""

from types import SimpleNamespace

import pytest

from testkit.graphs import Graph, chain, plan, remember


@pytest.fixture
def story(store, connect):
    design, reviewer = chain(store, 2), connect("reviewer")
    budget = Graph(reviewer, "What will it cost?")
    budget.add("nothing", "n1", basedOn=[design.ref("n3")], type="conclusion")
    remember(reviewer, "Orders", "uses an outbox", budget.ref("n2"))
    remember(reviewer, "Team", "has four people")
    task = plan(reviewer, "Write the poller", design.ref("n3"))
    return SimpleNamespace(design=design, budget=budget, reviewer=reviewer, task=task)


def test_a_revision_lists_all_that_rested_on_the_step(story):
    revised = story.design.revise("n2")
    affected = revised["affected"]
    assert (revised["dependents"], affected["steps"]) == (["n3"], [story.budget.ref("n2")])
    assert (affected["facts"], affected["tasks"]) == (["Orders"], [story.task])
    assert story.budget.stale() == ["n2"]
    assert "n2" in story.budget.call("finalize_thinking", answer="free")["warnings"][0]
    assert "stale" in story.reviewer.text("next_task")


def test_why_follows_a_fact_across_sessions_to_the_step_at_fault(story):
    design, budget = story.design, story.budget
    position = design.revise("n2")["position"]
    found = story.reviewer.call("why", entityName="Orders")
    assert (found["stale"], found["staleBecause"]) == (True, [design.ref("n2")])
    assert [
        (one["ref"], one["status"], one["stale"], one["agent"]) for one in found["support"]
    ] == [
        (budget.ref("n2"), "active", True, "reviewer"),
        (budget.ref("n1"), "active", False, "reviewer"),
        (design.ref("n3"), "active", True, "tester"),
        (design.ref("n2"), "superseded", False, "tester"),
        (design.ref("n1"), "active", False, "tester"),
    ]
    assert story.reviewer.call("why", taskId=story.task[:8])["staleBecause"] == [design.ref("n2")]
    assert not story.reviewer.call("why", entityName="Orders", at=position - 1)["stale"]
    assert story.reviewer.call("why", entityName="Team")["support"] == []


def test_confirming_clears_what_was_stale_only_through_the_step(story):
    design = story.design
    design.add("on both", "n2", "n3")
    design.revise("n2")
    confirmed = design.confirm("n3")
    assert (confirmed["cleared"], confirmed["restsOn"], design.stale()) == (["n3"], ["n5"], ["n4"])
    elsewhere = confirmed["clearedElsewhere"]
    assert (elsewhere["facts"], elsewhere["tasks"]) == (["Orders"], [story.task])
    assert story.budget.stale() == []
    design.revise("n5")
    assert story.budget.stale() == ["n2"]


def test_confirming_on_a_stale_parent_says_where_to_start(store):
    graph = chain(store, 3)
    graph.revise("n2")
    confirmed = graph.confirm("n4")
    assert (confirmed["stale"], "rests on n3" in confirmed["warnings"][0]) == (True, True)


def test_an_answer_rests_on_the_leaves_of_its_time_unless_it_names_its_own(store):
    graph = chain(store, 2)
    graph.add("aside", "n1")
    assert graph.call("why")["restsOn"] == [graph.ref("n3"), graph.ref("n4")]
    graph.call("finalize_thinking", answer="yes")
    graph.add("an afterthought", "n3")
    graph.revise("n4")
    found = graph.call("why")
    assert found["restsOn"] == [graph.ref("n3"), graph.ref("n4")]
    assert found["staleBecause"] == [graph.ref("n4")]
    graph.call("finalize_thinking", answer="yes", basedOn=["n3"])
    assert (graph.call("why")["restsOn"], graph.call("why")["stale"]) == ([graph.ref("n3")], False)


def test_no_reference_can_close_a_cycle_through_another_session(story):
    refusal = story.design.refused(
        "revise_step", nodeId="n2", newContent="x", basedOn=[story.budget.ref("n2")]
    )
    assert (refusal["code"], refusal["field"]) == ("cycle", "basedOn")


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({}, "sessionId"),
        ({"entityName": "Nobody"}, "entityName"),
        ({"taskId": "12345678"}, "taskId"),
        ({"entityName": "A", "taskId": "B"}, "taskId"),
    ],
)
def test_why_needs_one_thing_that_exists(store, arguments, field):
    assert store.refused("why", **arguments)["field"] == field


def test_adding_a_stale_fact_again_on_current_grounds_says_that_it_is_cleared(store):
    graph = chain(store, 1)
    remember(store, "Orders", "50 a second", graph.ref("n2"))
    graph.revise("n2")
    again = {"entityName": "Orders", "contents": ["50 a second"], "basedOn": [graph.ref("n3")]}
    assert "1 no longer stale" in store.call("add_observations", observations=[again])["message"]


def test_what_is_affected_in_another_project_is_named_with_it(store, connect):
    graph, other = chain(store, 1), connect(THOUGHTLOG_PROJECT="billing")
    remember(store, "Queue", "here", graph.ref("n2"))
    remember(other, "Queue", "there", graph.ref("n2"))
    plan(other, "Pay for it", graph.ref("n2"))
    details = graph.revise("n2")["affected"]["details"]
    found = {one["text"]: one.get("project") for one in details}
    assert found == {"here": None, "there": "billing", "Pay for it": "billing"}


def test_merging_or_deleting_a_fork_names_what_still_rests_on_it(store):
    graph = chain(store, 1)
    fork = graph.fork()
    remember(store, "Queue", "is an outbox", fork.ref(fork.add("an outbox", "n2")))
    assert "fact Queue" in graph.merge(fork)["warnings"][0]
    assert "fact Queue" in fork.call("delete_session")["warnings"][0]
    assert store.call("why", entityName="Queue")["support"][0]["deleted"]
    assert "warnings" not in graph.call("delete_session")


def test_why_takes_a_whole_reference_and_a_name_exactly_as_it_is_stored(store):
    graph = chain(store, 2)
    remember(store, "Queue ", "ends with a space", graph.ref("n2"))
    assert store.call("why", sessionId=graph.ref("n3"))["restsOn"] == [graph.ref("n2")]
    assert store.call("why", entityName="Queue ")["restsOn"] == [graph.ref("n2")]


def test_a_change_late_in_a_long_text_is_the_part_that_is_quoted(store):
    start = "The importer reads each row and checks it against the schema. " * 5
    old = store.call("remember", text=f"{start}It retries 3 times.")["facts"][0]["id"]
    store.call("plan_tasks", tasks=[{"description": "Set the timeout", "basedOn": [old]}])
    store.call("remember", text=f"{start}It retries 9 times.", replaces=[old])
    [change] = store.call("list_tasks")["changes"]
    assert change["was"].endswith("It retries 3 times.")
    assert change["now"].endswith("It retries 9 times.")
