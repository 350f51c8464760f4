"""What every call gets: a record, idempotency, `at`, and pages."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from testkit.graphs import Graph, chain
from thoughtlog.kernel.dispatch.paging import Cursor, page
from thoughtlog.projections.session import rules

STEP = {"title": "t", "content": "c", "type": "evidence", "parents": ["n1"]}


def test_writes_reads_and_refusals_each_take_the_next_position(store):
    graph = Graph(store)
    replies = [graph.call("get_session"), graph.refused("add_thought"), store.refused("nothing")]
    assert [reply["position"] for reply in replies] == [2, 3, 4]
    calls = store.call("history")["calls"]
    assert [(one["tool"], one["outcome"], one["agent"]) for one in calls] == [
        ("begin_thinking", "ok", "tester"),
        ("get_session", "ok", "tester"),
        ("add_thought", "refused", "tester"),
        ("nothing", "refused", "tester"),
    ]


def test_a_fault_in_mid_call_keeps_nothing_that_the_call_did(store, monkeypatch):
    graph = chain(store, 1)
    monkeypatch.setattr(rules, "spread_since", lambda *given: 1 / 0)
    answer = store.send("revise_step", {"sessionId": graph.id, "nodeId": "n2", "newContent": "x"})
    assert answer.data["code"] == "internal_error"
    assert [node["status"] for node in graph.nodes().values()] == ["active", "active"]


def test_a_repeat_from_any_connection_returns_the_first_result(store, connect):
    graph = Graph(store)
    first = graph.call("add_thought", **STEP, idempotencyKey="k")
    respelled = STEP | {"parents": "n1", "idempotency_key": "k"}
    assert graph.through(connect("other")).call("add_thought", **respelled) == first
    assert list(graph.nodes()) == ["n1", "n2"]
    other = graph.refused("add_thought", **STEP | {"title": "new"}, idempotencyKey="k")
    assert other["code"] == "idempotency_conflict"


def test_a_refusal_does_not_use_up_its_key(store):
    graph = Graph(store)
    graph.refused("add_thought", **STEP | {"parents": ["n7"]}, idempotencyKey="k")
    assert graph.call("add_thought", **STEP, idempotencyKey="k")["nodeId"] == "n2"


def test_at_takes_a_position_or_a_time(store, monkeypatch):
    from thoughtlog.kernel.log import clock

    hours = iter(range(1_800_000_000_000, 1_900_000_000_000, 3_600_000))
    monkeypatch.setattr(clock, "now", lambda: next(hours))
    graph = chain(store, 2)
    times = [node["createdAt"] for node in graph.nodes().values()]
    for size, time in enumerate(times, 1):
        assert len(graph.nodes(at=size)) == len(graph.nodes(at=time)) == size
    assert store.call("list_sessions", at="2001-01-01")["sessions"] == []
    assert graph.refused("get_session", at=0)["code"] == "unknown_session"
    assert [graph.refused("get_session", at=at)["field"] for at in (999, "soon")] == ["at", "at"]


@pytest.mark.slow
def test_a_long_read_comes_in_pages_of_the_store_as_it_was(connect):
    store = connect(THOUGHTLOG_MAX_REPLY=8_000)
    graph = Graph(store)
    contents = [f"{number} " + "é" * 300 for number in range(40)]
    for content in contents:
        graph.add(content, "n1")
    found, cursor = [], None
    while cursor or not found:
        answer = connect(THOUGHTLOG_MAX_REPLY=8_000).send(
            "get_session", {"sessionId": graph.id, "cursor": cursor}
        )
        assert len(answer.text.encode()) <= 8_000
        assert answer.data["totals"]["session.nodes"] == 41
        found += answer.data["session"]["nodes"]
        cursor = answer.data.get("nextCursor")
        graph.add("written between pages", "n1")
    assert [node["content"] for node in found[1:]] == contents
    assert graph.refused("get_session", cursor="9-9-x")["code"] == "invalid_cursor"


@pytest.mark.slow
def test_a_cursor_on_a_write_pages_its_result_and_repeats_nothing(connect):
    store = connect(THOUGHTLOG_MAX_REPLY=4_000)
    graph = chain(store, 900)
    pages = store.pages("revise_step", sessionId=graph.id, nodeId="n2", newContent="x")
    assert len(pages) > 1
    assert [one for part in pages for one in part["dependents"]] == [f"n{n}" for n in range(3, 902)]
    assert store.call("list_sessions")["sessions"][0]["nodeCount"] == 902


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from('a"é🎉\n'), st.integers(0, 3_000)), max_size=6))
def test_pages_lose_no_character_however_long_an_item_is(runs):
    texts = [character * length for character, length in runs]
    found, cursor = [], Cursor(1, 1)
    while cursor:
        cut = page({"id": "same", "texts": texts}, cursor, 4_000)
        assert cut["id"] == "same"
        assert len(json.dumps(cut, ensure_ascii=False).encode()) <= 4_000
        pieces = list(cut["texts"])
        if "continues" in cut:
            found[-1] += pieces.pop(0)
        found += pieces
        cursor = "nextCursor" in cut and Cursor.parse(cut["nextCursor"])
    assert found == texts


@pytest.mark.slow
def test_a_writes_reply_does_not_grow_with_the_session(store):
    graph = Graph(store)
    sizes = [len(store.text("add_thought", sessionId=graph.id, **STEP)) for _ in range(150)]
    assert sizes[-1] - sizes[0] == len("n151") - len("n2") + len("151") - len("2")


@pytest.mark.parametrize("through", [[], ["run_tool"]])
def test_only_allowed_tools_run(connect, through):
    store = connect(THOUGHTLOG_ALLOW="list_sessions")
    call = ("begin_thinking", {"problem": "p"})
    name, arguments = ("run_tool", {"name": call[0], "arguments": call[1]}) if through else call
    assert store.send(name, arguments).data["code"] == "not_allowed"
    assert store.call("list_sessions")["sessions"] == []


def test_a_retry_over_a_new_connection_goes_on_in_the_same_chain(store, connect):
    thought = {"thought": "t", "totalThoughts": 2, "nextThoughtNeeded": True}
    first = store.call("sequentialthinking", **thought, thoughtNumber=1, idempotencyKey="k")
    again = connect()
    again.call("sequentialthinking", **thought, thoughtNumber=1, idempotencyKey="k")
    second = again.call("sequentialthinking", **thought, thoughtNumber=2)
    assert (second["sessionId"], second["thoughtHistoryLength"]) == (first["sessionId"], 2)


def test_arguments_that_change_beside_a_cursor_are_warned_of(connect):
    store = connect(THOUGHTLOG_MAX_REPLY=4_000)
    store.call("plan_tasks", tasks=[{"description": f"task {number}"} for number in range(40)])
    cursor = store.call("list_tasks", status="todo", priority="medium")["nextCursor"]
    same = [store.call("list_tasks", cursor=cursor, **given) for given in ({}, {"status": "TODO"})]
    changed = store.call("list_tasks", cursor=cursor, status="done")
    assert ["warnings" in one for one in same] == [False, False]
    assert "changed arguments had no effect" in changed["warnings"][0]
    assert changed["tasks"][0] == same[0]["tasks"][0]


def test_only_a_read_that_succeeds_says_which_position_it_saw(store):
    graph = chain(store, 1)
    assert graph.call("get_session", at=1)["asOf"] == 1
    assert "asOf" not in graph.refused("get_session", at=0)
    assert "a position or a time" in graph.refused("get_session", at="n2")["message"]
