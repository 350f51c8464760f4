"""The Sessions, Log and Search pages."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from testkit.graphs import chain
from testkit.pages import card
from tests.adapters.dashboard.lists import decide, keep, plan, text_of


def rows(html, start):
    return [
        text_of(one) for one in re.findall(rf'<(?:tr|li) id="{start}-.*?</(?:tr|li)>', html, re.S)
    ]


def test_sessions_are_filtered_sorted_and_paged(connect, dashboard, monkeypatch):
    monkeypatch.setattr("thoughtlog.adapters.dashboard.pages.sessions.PAGE_SIZE", 2)
    long_name = "the-nightly-dependency-review-agent"
    ann, reviewer = connect("ann"), connect(long_name)
    flagged = decide(ann, "Café in Zürich", "Yes")
    reviewer.call("revise_step", sessionId=flagged, nodeId="n1", newContent="Café in Basel")
    for problem in ("B", "A", "C"):
        ann.call("begin_thinking", problem=problem)

    def titles(**query):
        return [
            one.split()[0]
            for one in rows(dashboard.html(f"sessions?{urlencode(query)}"), "session")
        ]

    assert titles() == ["C", "A"]
    assert titles(sort="title", state="open") == ["A", "B"]
    for query in (
        {"state": "flagged"},
        {"agent": long_name},
        {"q": "zurich cafe"},
        {"q": flagged[:8]},
    ):
        assert titles(**query) == ["Café"]
    second = dashboard.html("sessions?from=2")
    assert "All 4 Flagged 1 Open 3 Answered 1" in text_of(second)
    assert f"ann, {long_name}" in text_of(second)
    assert 'page=1">← Previous' in second


@pytest.mark.parametrize(
    ("tool", "given"),
    [("finalize_thinking", {"answer": "Yes"}), ("confirm_step", {"nodeId": "n3", "reason": "So"})],
)
def test_whoever_answers_or_confirms_has_written_in_a_session(connect, dashboard, tool, given):
    (graph := chain(ann := connect("ann"), 2)).revise("n2")
    connect("bob").call(tool, sessionId=graph.id, **given)
    assert graph.id in dashboard.html("sessions?agent=bob")
    assert "last by bob" in ann.text("resume", sessionId=graph.id)


def test_an_id_of_a_replaced_fact_shows_that_version(store, dashboard):
    ids = []
    for size in (10, 20, 30):
        [fact] = store.call("remember", text=f"The pool has {size}", replaces=ids[-1:])["facts"]
        ids.append(fact["id"])
    assert "Replaced: The pool has 10" in dashboard.html(f"search?q={ids[0]}")


def test_the_log_says_what_each_call_changed(store, dashboard):
    task = plan(store, "Add the table")
    store.call("next_task")
    store.call("next_task", tag="none")
    store.send("update_tasks", {"updates": [{"id": "nope", "status": "done"}]})
    store.call("complete_task", id=task)
    fact = keep(store, "It has one index")
    keep(store, "It has two indexes", replaces=[fact])
    store.call("list_tasks")
    expected = [
        "plan_tasks .* planned Add the table",
        "next_task .* claimed Add the table",
        "next_task changed nothing",
        "update_tasks changed nothing",
        "complete_task .* finished Add the table",
        "remember .* remembered It has one index tester",
        "remember .* remembered It has two indexes, and replaced It has one index tester",
        "list_tasks {}",
    ]
    for pattern, row in zip(expected, rows(dashboard.html("log"), "row")[::-1], strict=True):
        assert re.search(pattern, row)


def test_the_log_is_filtered_by_exact_names_from_lists_and_by_a_title(connect, dashboard):
    one, ten = connect("worker-1"), connect("worker-10")
    one.call("begin_thinking", problem="Pick a queue")
    ten.call("begin_thinking", problem="Pick a host")
    page = dashboard.html("log?agent=worker-1")
    assert len(rows(page, "row")) == 1
    assert re.findall(r'<option value="(worker[^"]*)"( selected)?', page) == [
        ("worker-1", " selected"),
        ("worker-10", ""),
    ]
    (row,) = rows(dashboard.html("log?session=a+host"), "row")
    assert "worker-10" in row
    assert "2 sessions match “pick”" in text_of(dashboard.html("log?session=pick"))
    unknown = dashboard.html("log?session=nothing")
    assert 'value="nothing"' in unknown
    assert "Show the calls of all sessions" in unknown


def test_hits_have_titles_and_ids_are_found(store, dashboard):
    session = store.call("begin_thinking", problem="Which outbox pattern?")["sessionId"]
    step = {"type": "evidence", "title": "Load", "content": "Fifty orders", "parents": ["n1"]}
    store.call("add_thought", sessionId=session, **step)
    old, task = keep(store, "It has one index"), plan(store, "Add the table")
    keep(store, "It has two indexes", replaces=[old])

    def first(query):
        return rows(dashboard.html(f"search?{urlencode({'q': query})}"), "hit")[0]

    assert first("outbox") == first(session[:8])
    assert first("outbox").startswith("step Which outbox pattern?")
    assert first("orders").startswith("step Load Fifty orders in Which outbox pattern?")
    assert first(f"{session[:8]}#n2") == first("orders")
    assert "It has two indexes" in first(f"fact:{old}")
    assert first(task[:8]).startswith("task Add the table")


@pytest.mark.parametrize(
    ("text", "query", "marks"),
    [
        ("Das Café in Zürich", "cafe zurich", ["Café", "Zürich"]),
        ("Cafe\u0301 in der Straße", "café strasse", ["Cafe\u0301", "Straße"]),
        ("我们使用消息队列处理订单", "队列", ["队列"]),
        ("The DB is a good feedback store", "the db", ["DB"]),
        ("It retries in retryLimit", "retry", ["retries", "retry"]),
        ("Lorem ipsum. " * 60 + "Near Łódź", "lodz", ["Łódź"]),
    ],
)
def test_matches_are_marked_as_they_are_found(store, dashboard, text, query, marks):
    keep(store, text)
    page = dashboard.html(f"search?{urlencode({'q': query})}")
    assert re.findall("<mark>(.*?)</mark>", page) == marks


_MARK_IN_VIEW = """() => {
    const [range] = CSS.highlights.get("match") ?? [];
    const box = range?.getBoundingClientRect();
    const top = box && document.elementFromPoint(box.x + 2, box.y + box.height / 2);
    return top?.contains(range.startContainer) && String(range);
}"""


def test_hits_and_mistakes_lead_on(store, dashboard):
    answer = "\n\n".join([*(f"Paragraph {n}." for n in range(80)), "Mind the **Zürich** office."])
    session = decide(store, "Where?", "Here")
    store.call("finalize_thinking", sessionId=session, answer=answer)
    store.call("begin_thinking", problem="When?")
    gone = store.call("begin_thinking", problem="Dropped")["sessionId"]
    store.call("delete_session", sessionId=gone)

    page = dashboard.open("#/search?q=zurich")
    page.get_by_role("link", name="Where?").click()
    expect(page.locator(".answers strong")).to_be_in_viewport()
    assert page.evaluate(_MARK_IN_VIEW) == "Zürich"

    page.get_by_role("link", name="Sessions", exact=True).click()
    page.get_by_role("button", name="Compare two").click()
    expect(page.locator("#session-list output")).to_have_text("Tick two sessions first.")

    page.set_viewport_size({"width": 390, "height": 720})
    page.get_by_role("link", name="Log", exact=True).click()
    page.get_by_label("Tool").select_option("delete_session")
    expect(page.locator("tr[id]")).to_have_count(1)
    page.locator("a.chip:visible").click()
    expect(card(page, "n1")).to_be_visible()
    page.get_by_role("link", name="Show the latest").click()
    expect(page.get_by_text("This session was deleted")).to_be_visible()
    page.get_by_role("link", name="Read it as it was").click()
    expect(card(page, "n1")).to_be_visible()
