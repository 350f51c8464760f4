"""A session on the dashboard, while others write to it."""

import re

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.pages import boxes, card, keys, slide_to

_DRAWING = """() => [...document.querySelector(".world svg").children].map(part =>
    [part.dataset.key, part.dataset.from, part.getAttribute("transform"), part.textContent,
     part.firstChild.getAttribute("d")].join()).sort()"""


def write(store, page, session, *parents, content="50 a second"):
    """Adds a step, and waits until the page has it."""
    fields = {"type": "evidence", "title": "More", "content": content, "parents": list(parents)}
    step = store.call("add_thought", sessionId=session, **fields)["nodeId"]
    card(page, step).wait_for(state="attached")
    return step


def test_a_write_disturbs_nothing_that_the_reader_is_doing(store, dashboard):
    gates = [{"id": f"disk {n}", "type": "basic", "probability": 0.5} for n in range(8)]
    gates += [{"id": "lost", "type": "and", "inputs": [gate["id"] for gate in gates]}]
    session = store.call("fault_tree", top_event="Data is lost", gates=gates)["sessionId"]
    page = dashboard.open(f"#/session/{session}/n2")
    detail = page.locator(".detail")

    detail.get_by_text("Input", exact=True).click()
    detail.locator("h2").select_text()
    scrolled, place = detail.evaluate("x => (x.scrollTop = 150, x.scrollTop)"), boxes(page)["n2"]
    write(store, page, session, "n1")
    store.call("revise_step", sessionId=session, nodeId="n1", newContent="Which disks?")
    expect(detail.locator(".when-stale")).to_be_attached()
    assert boxes(page)["n2"][:2] == pytest.approx(place[:2], abs=1)
    assert page.evaluate("String(getSelection())") == detail.locator("h2").inner_text()
    assert detail.evaluate("x => x.scrollTop") >= scrolled > 0
    expect(detail.locator("details[open] summary")).to_have_text("Input")
    expect(detail.locator("details[open] summary")).to_be_focused()

    page.keyboard.press("f")
    x, y, *_ = boxes(page)["n3"]
    page.mouse.move(x + 20, y + 20)
    page.mouse.down()
    page.mouse.move(x + 40, y + 40)
    write(store, page, session, "n3")
    page.mouse.move(x + 60, y + 50)
    page.mouse.up()
    assert boxes(page)["n3"][:2] == pytest.approx([x + 40, y + 30], abs=1)

    page.mouse.move(x + 61, y + 50)
    page.mouse.down()
    store.call("revise_step", sessionId=session, nodeId="n3", newContent="900 a second")
    card(page, "n6").wait_for(state="attached")
    page.mouse.up()
    assert keys(page, ".chosen") == [3]

    page.keyboard.type("/zebr")
    write(store, page, session, "n4", content="A zebra")
    page.keyboard.type("a")
    expect(page.locator(".find output")).to_have_text("1 found")
    page.keyboard.press("Escape")
    page.evaluate("() => { setInterval = () => -1; }")  # or the replay might reach its end
    page.keyboard.press("p")
    last = write(store, page, session, "n4")
    expect(page.get_by_role("button", name="Replay", pressed=True)).to_be_visible()
    expect(card(page, last)).to_be_hidden()

    page.keyboard.type("pl")
    patched = page.evaluate(_DRAWING)
    page.reload()
    card(page, last).wait_for(state="attached")
    assert patched == page.evaluate(_DRAWING)


def test_the_address_follows_and_a_tag_leads_to_its_session(store, dashboard):
    first = sample_sessions.queue_choice(store)
    second = store.call("begin_thinking", problem="Which poller?")["sessionId"]
    fields = {"type": "evidence", "title": "Known", "content": "Yes", "basedOn": [f"{first}#n2"]}
    store.call("add_thought", sessionId=second, parents=["n1"], **fields)
    page = dashboard.open(f"#/session/{second}")
    page.locator(".world .tag .frame").click()
    expect(page.locator("aside h2")).to_have_text("Delivery")

    card(page, "n7").click()
    slide_to(page, 11)
    expect(page).to_have_url(re.compile(rf"#/session/{first}/n7\?call=11$"))
    page.reload()
    expect(page.locator("aside h2")).to_have_text("Too much to run")
    expect(page.get_by_role("slider")).to_have_value("10")

    fork = sample_sessions.what_if(store, first)
    dashboard.go(f"compare?id={first}&id={fork}&step2=n12")
    page.locator(".differences summary").click()
    left, right = page.locator(".view").all()
    card(left, "n4").click()
    expect(page.locator("aside h2")).to_have_text(["Outbox table", "Use Kafka"])
    expect(page).to_have_url(re.compile("&step=n4&step2=n12$"))
    assert right.locator(".detail").bounding_box()["height"] > 250


def test_a_long_session_holds_still_and_offers_its_new_steps(store, dashboard):
    session = sample_sessions.sprawl(store, 60)
    assert "<template" not in dashboard.html(f"session/{session}")
    page = dashboard.open(f"#/session/{session}")
    place = boxes(page)["n1"]
    for _ in range(2):
        step = write(store, page, session, "n60")
    assert boxes(page)["n1"] == place
    page.get_by_role("button", name="2 new steps").click()
    expect(card(page, step)).to_be_in_viewport()
    expect(page.locator(".newest")).to_be_hidden()


def test_typing_in_a_panel_outlasts_writes_and_fires_no_key(store, dashboard):
    session = store.call("calculate", lines=["users = 200", "twice = 2 * users"])["sessionId"]
    page = dashboard.open(f"#/session/{session}/n2")
    field = page.locator(".detail").get_by_role("textbox")
    field.fill("")
    for letters in ("1 / ", "[ps", "ct]"):
        page.keyboard.type(letters)
        write(store, page, session, "n2")
    store.call("calculate", sessionId=session, lines=["users = 300"])
    expect(page.locator(".detail .when-superseded")).to_be_visible()
    expect(page.locator("input:focus")).to_have_value("1 / [psct]")
    expect(page).to_have_url(re.compile("/n2$"))


def test_a_search_is_sent_the_words_of_each_step_and_not_its_panel(store, dashboard):
    gates = [{"id": name, "type": "basic", "probability": 0.5} for name in ("<disk>", "tape")]
    gates += [{"id": "lost", "type": "and", "inputs": ["<disk>", "tape"]}]
    session = store.call("fault_tree", top_event="Data is lost", gates=gates)["sessionId"]
    html = dashboard.html(f"panels/{session}?from=1")
    assert re.findall(r"<(\w+)", html) == ["template", "p"]
    for words in ("Data is lost", "&lt;disk&gt;", "0.25", "fault_tree", "tester"):
        assert words in html
