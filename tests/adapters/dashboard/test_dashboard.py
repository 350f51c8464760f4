"""The dashboard's pages, watched in Chromium while others write."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.pages import badged, boxes, card, keys, seconds_until_painted
from tests.adapters.dashboard.lists import go, keep, plan, text_of
from tests.adapters.exporters.documents import AWKWARD


@pytest.fixture
def page(dashboard):
    return dashboard.open("#/sessions", trusted=False)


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


def test_every_section_shows_the_store_and_changes_nothing(store, dashboard, page):
    session = sample_sessions.queue_choice(store)
    sample_sessions.what_follows(store, session)
    store.call("next_task", agent="builder")
    store.refused("revise_step", sessionId=session, nodeId="n3", newContent="Again")
    head = store.runtime.now().head

    lanes = "In progress 1.*Held by builder.*Ready 1.*Stale.*Waiting 1.*Waits on Add the table"
    assert re.search(lanes, text_of(dashboard.html("tasks", trusted=False)))
    assert "3 stale" in dashboard.html("sessions", trusted=False)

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
    expect(page.locator("tr summary")).to_have_text([re.compile("revise_step.*refused", re.S)])
    go(page, "Log")
    page.locator("tr", has_text="finalize_thinking").locator("a.chip:visible").click()
    expect(page.get_by_text("As of position 10.")).to_be_visible()
    assert (keys(page), badged(page, "stale")) == (list(range(1, 10)), [])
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


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def test_text_stays_text_in_every_section_and_no_id_is_used_twice(connect, dashboard):
    text = "\"'><img src=x onerror=a()> ' onerror='a() \" onerror=\"a() </textarea><img>"
    store = connect(text, THOUGHTLOG_PROJECT=text)
    session = store.call("begin_thinking", problem=text, title=text)["sessionId"]
    fact, tags = keep(store, text, about=text, tags=[text]), {"tags": [text]}
    rests = {"basedOn": [f"{session}#n1", fact]}
    for title in (text, "\n".join(AWKWARD)):
        step = {"type": "evidence", "title": title, "content": title, "branch": title}
        store.call("add_thought", sessionId=session, parents=["n1"], **step, **rests)
    store.call("finalize_thinking", sessionId=session, answer=text)
    other = {"name": "#/?&%", "entityType": text, "observations": [text], "context": text}
    store.call("upsert_entities", entities=[other | tags | rests])
    store.call("create_relations", relations=[{"from": text, "to": "#/?&%", "relationType": text}])
    task = plan(store, text, status="blocked", note=text, assignee=text, **tags, **rests)
    plan(store, text, dependsOn=[task], **rests)
    fork = store.call("fork_session", sessionId=session, title=text)["sessionId"]
    for side in (session, fork):
        store.call("revise_step", sessionId=side, nodeId="n1", newContent=f"{text} {side}")
    store.call("merge_sessions", sessionId=session, fromId=fork)
    keep(store, f"{text}!", replaces=[fact])
    store.refused("get_session", sessionId=text)

    paths = ["attention?", "stale?", "sessions?", "log?", f"session/{session}?"]
    paths += [f"panels/{session}?step=n2", f"panels/{session}?from=0"]
    paths += [f"compare?id={session}&id={fork}", f"tasks?task={task}", f"memory?fact={fact}"]
    paths += [f"{name}?show=diagram" for name in ("tasks", "memory")]
    for name, key in (("search", "q"), ("tasks", "q"), ("memory", "entity"), ("log", "session")):
        paths.append(f"{name}?{urlencode({key: text})}")
    for path in paths:
        html = dashboard.html(f"{path}&{urlencode({'project': text})}")
        found = Elements(html)
        assert "onerror" in html and "Nothing to show" not in html, path
        assert "img" not in found.tags and not found.values("onerror"), path
        assert all(href.startswith(("#/", "/?")) for href in found.values("href")), path
        assert [name for name, n in Counter(found.values("id")).items() if n > 1] == [], path

    page = dashboard.open("#/memory")
    page.get_by_role("heading").get_by_role("link", name="#/?&%").click()
    expect(page.locator(".relation a")).to_contain_text(text[:50])
    expect(page.get_by_label("Project").locator("option")).to_have_text([text])
    dashboard.go(f"session/{session}/n2")
    expect(page.locator("aside h2")).to_have_text(text)
    assert (len(keys(page)), page.locator("img").count()) == (5, 0)


def test_an_address_that_leads_nowhere_says_why(dashboard):
    assert "There is no session" in dashboard.html("session/a%0Ab%2Fc")
    assert "Expected a number" in dashboard.html("log?upto=x")
    assert "Tick two sessions" in dashboard.html("compare")
