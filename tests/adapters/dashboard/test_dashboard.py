"""The dashboard's pages, watched in Chromium while others write."""

import re

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.pages import badged, boxes, card, keys, seconds_until_painted
from tests.adapters.exporters.documents import AWKWARD


@pytest.fixture
def page(dashboard):
    return dashboard.open("#/sessions", trusted=False)


def go(page, section):
    page.get_by_role("navigation", name="Sections").get_by_role("link", name=section).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(section)


def test_another_processs_step_shows_within_a_second(page, serve):
    server = serve()
    expect(page.get_by_text("No sessions in this project yet")).to_be_visible()
    session = server.call("begin_thinking", problem="Which queue?", title="Live")["sessionId"]
    page.get_by_role("link", name="Live").click()
    card(page, "n1").click()
    page.get_by_role("button", name="Zoom out").click()
    place, waits = boxes(page)["n1"], []
    for number in (2, 3, 4):
        fields = {"type": "evidence", "title": "Load", "content": "50 a second", "parents": ["n1"]}
        server.call("add_thought", sessionId=session, **fields)
        waits.append(seconds_until_painted(page, f"n{number}"))
    # The quickest, because a busy machine may hold up any one. benchmarks/viewer.py has the rest.
    assert min(waits) < 1
    assert keys(page, ".hit") == [4]
    assert boxes(page)["n1"][:2] == pytest.approx(place[:2], abs=1)
    expect(page.locator("aside h2")).to_have_text("Problem")
    server.call("revise_step", sessionId=session, nodeId="n1", newContent="Which database?")
    expect(page.locator(".tally")).to_have_text("5 steps · 3 stale · 1 superseded")


def test_the_board_shows_a_handoff(store, page):
    whole = {"description": "Whole", "key": "whole", "assignee": "ann", "note": "<b>Mind</b>"}
    parts = [{"description": "Part", "parent": "whole"}] * 2
    _, done, dropped = store.call("plan_tasks", tasks=[whole, *parts])["tasks"]
    store.call("complete_task", id=done["id"], result="It runs")
    store.call("update_tasks", id=dropped["id"], status="cancelled", note="Not needed")
    go(page, "Tasks")
    expect(page.get_by_role("region", name="Done")).to_contain_text("Result It runs")
    expect(page.get_by_role("region", name="Cancelled")).to_contain_text("Because Not needed")
    ready = page.get_by_role("region", name="Ready")
    expect(ready).to_contain_text("for ann")
    ready.get_by_role("link", name="Whole").click()
    expect(ready).to_contain_text("<b>Mind</b>")


def test_every_section_shows_the_store_and_changes_nothing(store, page):
    session = sample_sessions.queue_choice(store)
    sample_sessions.what_follows(store, session)
    store.call("next_task", agent="builder")
    store.refused("revise_step", sessionId=session, nodeId="n3", newContent="Again")
    head = store.runtime.now().head

    go(page, "Tasks")
    expect(page.get_by_role("region", name="In progress")).to_contain_text("Held by builder")
    expect(page.get_by_role("region", name="Waiting")).to_contain_text("Waits on Add the table")
    expect(page.get_by_role("region", name="Ready")).to_contain_text("Stale")
    page.get_by_role("link", name="Diagram").click()
    expect(page.locator(".board .edge")).to_have_count(1)

    go(page, "Memory")
    page.get_by_role("link", name="Diagram").click()
    expect(page.locator(".board .edge")).to_have_text(["sends to"] * 2)
    page.locator(".board .node.stale .frame").click()
    expect(page.locator(".entry")).to_contain_text("Needs three machines")

    go(page, "Stale")
    expect(page.locator("h3")).to_contain_text("1 fact, 1 decision, 1 task, 3 steps")
    page.get_by_role("link", name="Too much to run").click()
    expect(page.locator("aside h2")).to_have_text("Too much to run")

    go(page, "Search")
    page.keyboard.type("outbox")
    page.keyboard.press("Enter")
    # Two steps, the answer and a fact.
    expect(page.locator("li:has(mark), li:has(a:has-text('outbox'))")).to_have_count(4)
    page.get_by_label("Kind").select_option("fact")
    expect(page.locator("li a")).to_have_text(["Orders"])

    go(page, "Log")
    expect(page.locator("tr")).to_have_count(1 + head.position)
    page.get_by_label("Outcome").select_option("refused")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tr summary")).to_have_text([re.compile("revise_step.*refused", re.S)])
    go(page, "Log")
    page.locator("tr", has_text="finalize_thinking").locator("a.chip:visible").click()
    expect(page.get_by_text("As of position 10.")).to_be_visible()
    assert (keys(page), badged(page, "stale")) == (list(range(1, 10)), [])

    go(page, "Sessions")
    expect(page.locator("tr", has_text="Pick a queue")).to_contain_text("3 stale")
    assert store.runtime.now().head == head


def test_two_forks_lie_side_by_side(store, page):
    fork = sample_sessions.what_if(store, sample_sessions.queue_choice(store))
    for title in ("What if load doubles", "Pick a queue"):
        page.get_by_role("checkbox", name=title).check()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(
        ["Pick a queue", "What if load doubles"]
    )
    left, right = page.locator(".view").all()
    assert (keys(left, ".hit"), keys(right, ".hit")) == ([4], [11, 12])
    page.get_by_text("1 added · 0 removed · 1 revised").click()
    expect(page.locator(".differences ins")).to_contain_text(["Kafka", "batches"])
    store.call("add_thought", sessionId=fork, type="evidence", title="Cost", content="High")
    expect(page.get_by_text("2 added")).to_be_visible()
    expect(page.locator(".differences ins").first).to_be_visible()


# Tested over HTTP, because Chromium now and then drops what a `file:` page stored before a reload.
def test_a_chosen_theme_outlasts_a_reload(page):
    for theme in ("dark", "light"):
        page.locator(".bar [data-do=theme]").click()
        page.reload()
        expect(page.locator("html")).to_have_attribute("data-theme", theme)


def test_text_stays_text_in_every_section(connect, page):
    text = " ".join(AWKWARD[:2])
    store = connect(text, THOUGHTLOG_PROJECT=text)
    session = store.call("begin_thinking", problem=text, title=text)["sessionId"]
    rests = {"basedOn": [f"{session}#n1"], "tags": [text]}
    store.call(
        "add_thought", sessionId=session, type="evidence", title=text, content=text, parents=["n1"]
    )
    entities = [{"name": x, "entityType": x, "observations": [x], **rests} for x in (text, "#/?&%")]
    store.call("upsert_entities", entities=entities)
    store.call("create_relations", relations=[{"from": text, "to": "#/?&%", "relationType": text}])
    store.call("plan_tasks", tasks=[{"description": text, **rests}])
    store.call("revise_step", sessionId=session, nodeId="n1", newContent=f"{text}!")
    expect(page).to_have_url(re.compile("project="))
    for section in ("Attention", "Sessions", "Tasks", "Stale", "Log", "Memory"):
        go(page, section)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("img, b:text-is('x')")).to_have_count(0)
    page.get_by_role("heading").get_by_role("link", name="#/?&%").click()
    expect(page.locator(".relation a")).to_have_text(text)
    go(page, "Search")
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("li").first).to_contain_text(text)
    expect(page.locator("img, b:text-is('x')")).to_have_count(0)


def test_an_address_that_leads_nowhere_says_why(dashboard):
    assert "There is no session" in dashboard.html("session/a%0Ab%2Fc")
    assert "Expected a number" in dashboard.html("log?upto=x")
    assert "Tick two sessions" in dashboard.html("compare")
