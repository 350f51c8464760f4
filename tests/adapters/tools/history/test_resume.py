"""The briefing: what comes first, and that it keeps to its budget."""

import pytest

from testkit.connections import Local, environment
from testkit.graphs import Graph, chain, plan, remember, stage_call


@pytest.fixture(scope="module")
def long_session(tmp_path_factory):
    store = Local(environment(tmp_path_factory.mktemp("long")), check_schemas=False)
    graph = Graph(store, "How should the crawler avoid traps?")
    graph.add("Hosts are polite", "n1")
    graph.add("EARLY: cap the depth at 16", "n1", type="conclusion")
    graph.add("DOUBTFUL: skip robots.txt", "n2", type="conclusion")
    graph.revise("n2", "CHANGED: some hosts are hostile")
    for number in range(6, 301):
        graph.add(f"detail {number} " + "filler " * 50, f"n{number - 1}" if number % 9 else "n1")
    plan(store, "READY: write the fetcher")
    remember(store, "Crawler", "KNOWN: runs on four machines")
    remember(store, "Billing", "UNRELATED")
    yield graph
    store.close()


@pytest.mark.slow
def test_conclusions_and_staleness_come_before_recent_detail(long_session):
    resumed = long_session.call("resume")
    text = resumed["briefing"]
    marks = ["avoid traps?", "EARLY", "CHANGED", "DOUBTFUL", "detail 300", "READY", "KNOWN"]
    places = [text.index(mark) for mark in marks]
    assert (places, "UNRELATED" in text) == (sorted(places), False)
    shown = sum(line.startswith("- n") for line in text.splitlines())
    assert shown + sum(resumed["leftOut"].values()) == 298  # all but the root and the superseded
    assert f"other steps ({resumed['leftOut']['other steps']})" in text.splitlines()[-1]
    assert "get_session" in text.splitlines()[-1]


@pytest.mark.parametrize("tokens", [50, 51, 100, 259, 260, 400, 1_500, 6_000])
def test_the_whole_reply_text_keeps_to_the_budget(long_session, tokens):
    text = long_session.connection.text("resume", maxTokens=tokens)
    assert tokens * 2 < len(text) <= tokens * 4
    assert long_session.id in text
    assert "avoid traps?" in text


def test_a_short_session_is_given_whole(store):
    graph = chain(store, 3)
    graph.add("a long one " * 200, "n1", type="subproblem")
    resumed = graph.call("resume")
    assert all(node["content"] in resumed["briefing"] for node in graph.nodes().values())
    assert (resumed["leftOut"], "Left out" in resumed["briefing"]) == ({}, False)


def test_it_says_which_stage_or_thought_comes_next(store):
    run = store.call("thinking_start_session", task_description="Fix it")["session_id"]
    store.call("thinking_execute_stage", **stage_call(run, "observe"))
    assert "Next stage: analyze, with patterns, assumptions, context" in store.text("resume")
    thought = {"thought": "t", "thoughtNumber": 1, "totalThoughts": 3, "nextThoughtNeeded": True}
    store.call("sequentialthinking", **thought)
    assert "Next thought: number 2" in store.text("resume")


def test_it_shows_a_change_in_another_session_and_the_stale_facts_and_tasks(store):
    source, graph = chain(store, 1), Graph(store)
    graph.add("rests elsewhere", "n1", basedOn=[source.ref("n2")])
    remember(store, "Billing", "is cheap", graph.ref("n2"))
    plan(store, "Buy it", graph.ref("n2"))
    source.revise("n2", "prices rose")
    text = graph.call("resume")["briefing"]
    assert f"{source.ref('n2')} is now n3: step 2: prices rose" in text
    assert text.index("Stale tasks") < text.index("Buy it") < text.index("Stale facts")
    assert " [stale] Billing: is cheap (tester, " in text.splitlines()[-1]


def test_a_project_without_sessions_still_has_its_tasks(store):
    plan(store, "Start somewhere")
    resumed = store.call("resume")
    assert (resumed["sessionId"], "Start somewhere" in resumed["briefing"]) == (None, True)


def test_stale_steps_are_to_be_checked_premises_first(store):
    graph = chain(store, 3)
    graph.add("Rests on n2 directly, and on n4", "n2", "n4", type="conclusion")
    revised = store.call("revise_step", sessionId=graph.id, nodeId="n2", newContent="changed")
    assert revised["dependents"] == ["n3", "n5", "n4"]
    assert revised["recheckOrder"] == ["n3", "n4", "n5"]
    graph.revise("n3")
    graph.revise("n6")
    graph.confirm("n4")  # from now on it rests on n7, a later step
    lines = store.call("resume")["briefing"].partition("## Stale")[2].splitlines()[1:4]
    assert [line.split()[1] for line in lines] == ["n7", "n4", "n5"]


def test_a_change_is_given_whole_and_shared_grounds_come_before_later_detail(store):
    graph = Graph(store)
    graph.add("GUESS that all rests on", "n1")
    graph.add("Old", "n1")
    for _ in range(4):
        graph.add("Follows " * 50, "n2", "n3")
    for number in range(8, 60):
        graph.add("Detail " * 50, f"n{number - 1}" if number > 8 else "n1")
    graph.revise("n3", "Longer " * 80 + "UNTESTED")
    text = store.call("resume")["briefing"]
    assert "UNTESTED" in text
    assert "GUESS" in text


def test_the_first_correction_stays_while_anything_is_stale_through_it(store):
    graph = chain(store, 4)
    graph.revise("n2", "THE USER'S CORRECTION")
    graph.revise("n3", "FOLLOWS")
    changed = store.call("resume")["briefing"].partition("## What changed")[2].partition("##")[0]
    assert changed.index("n2 is now n6") < changed.index("CORRECTION") < changed.index("FOLLOWS")


def test_a_step_is_checked_after_the_current_version_of_its_premise(store):
    graph = chain(store, 3)
    graph.revise("n3")  # n5, on which n4 will rest once it is confirmed
    assert graph.revise("n2")["dependents"] == ["n5", "n4"]
    lines = store.call("resume")["briefing"].partition("## Stale")[2].splitlines()[1:3]
    for line in lines:
        graph.confirm(line.split()[1])
    assert graph.stale() == []


def test_a_title_that_only_repeats_its_text_is_left_out(store):
    graph = Graph(store)
    graph.call("think", structuredReasoning="Zebras cross here. " + "More follows. " * 8)
    for tool, more in [("resume", {}), ("why", {}), ("diff_sessions", {"at": "n1"})]:
        assert store.text(tool, sessionId=graph.id, **more).count("Zebras") == 1
