"""The viewer's search, path, keys, address and small screens, in a file."""

import re
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.dashboard import serious_violations
from testkit.pages import card, keys, slide_to


def ten_branches(store, **more):
    """n2 to n11 each begin a branch. n2 and the answer are long."""
    session = store.call("begin_thinking", problem="Ten ways to cut the bill")["sessionId"]
    for n in range(10):
        fields = {"title": f"Way {n}", "content": "Words.\n\n" * (1 if n else 99), **more}
        fields |= {"type": "hypothesis", "parents": ["n1"], "branch": f"the-alternative-{n}"}
        store.call("add_thought", sessionId=session, **fields)
    store.call("finalize_thinking", sessionId=session, answer="The first.\n\n" * 99)
    return session


def test_the_path_is_that_of_the_answer_shown_and_is_downloaded(store, show, page_of):
    session = sample_sessions.queue_choice(store)
    store.call("finalize_thinking", sessionId=session, answer="Not on Sundays", basedOn=["n8"])
    store.call("finalize_thinking", sessionId=session, answer="The outbox", basedOn=["n6"])
    store.call("revise_step", sessionId=session, nodeId="n4", newContent="In batches")
    store.call("confirm_step", sessionId=session, nodeId="n6", reason="Still quick")
    page = show(page_of(session))
    page.get_by_role("button", name="Path to the answer").click()
    paths = {16: [1, 2, 6, 10, 11], 14: [1, 2, 4, 6, 10], 9: list(range(1, 10)), 13: [1, 8]}
    for call, path in paths.items():
        slide_to(page, call)
        assert keys(page, ":not(.faint)") == path
    with page.expect_download() as started:
        page.get_by_role("button", name="SVG").click()
    drawn = ElementTree.parse(Path(started.value.path())).iter()
    clear = [x.get("data-key") for x in drawn if x.get("data-key") and not x.get("opacity")]
    assert clear == ["n1", "n8"]


def test_a_search_opens_only_the_branch_of_its_hit_and_escape_clears_it(queue):
    for key in ("n5", "n1"):
        card(queue, key).click()
        queue.keyboard.press("c")
    queue.keyboard.type("/sundays")
    assert keys(queue) == [1, 2, 3, 4, 5, 6, 8, 9, 10]
    expect(card(queue, "n8")).to_be_in_viewport()
    queue.keyboard.press("Escape")
    expect(queue.locator(".find")).to_have_text("")
    assert (keys(queue), keys(queue, ".faint")) == ([1], [])
    queue.keyboard.type("/sundays\n")
    queue.keyboard.press("Escape")
    assert (keys(queue, ".chosen"), 7 in keys(queue)) == ([8], False)


def test_the_address_follows_the_reader_and_a_reload_loses_nothing(queue):
    card(queue, "n3").click()
    expect(queue).to_have_url(re.compile("html#n3$"))
    queue.context.grant_permissions(["clipboard-read", "clipboard-write"])
    queue.get_by_role("button", name="Revise n10…").click()
    expect(queue.locator(".toast")).to_contain_text("revise step n10 of")
    slide_to(queue, 10)
    queue.keyboard.type("s/a & b?")
    expect(queue).to_have_url(re.compile(r"html#n3\?call=10&find=a\+%26\+b%3F&path=1$"))
    queue.reload()
    expect(queue.get_by_role("searchbox")).to_have_value("a & b?")
    expect(queue.get_by_role("slider")).to_have_value("9")
    expect(queue.get_by_role("button", name="Path", pressed=True)).to_be_visible()
    assert keys(queue, ".chosen") == [3]
    queue.evaluate("location.hash = 'n10?call=x'")
    expect(queue).to_have_url(re.compile("html#n10$"))
    assert (keys(queue, ".chosen"), keys(queue, ".faint")) == ([10], [])


def test_keys_work_from_the_text_and_everything_is_in_reach(store, show, page_of):
    outside = f"{sample_sessions.incident(store)}#n1"
    page = show(page_of(ten_branches(store, basedOn=[outside])), "#n2")
    chips = page.locator("[data-group^=branch]").all()
    assert len(chips) == 10
    for button in (*chips, page.get_by_role("button", name="Path to the answer")):
        expect(button).to_be_in_viewport(ratio=1)

    page.keyboard.press("PageDown")
    expect(page.locator(".detail")).not_to_have_js_property("scrollTop", 0)
    page.locator("aside h2").click()
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()
    expect(page.locator(".stage")).to_have_css("outline-style", "solid")
    page.keyboard.press("Tab")
    expect(page.locator(".answer summary")).to_be_focused()
    page.keyboard.press("a")
    page.keyboard.press("PageDown")
    expect(page.locator(".answers")).not_to_have_js_property("scrollTop", 0)
    page.locator("h1").click()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()

    page.locator(".tag[data-to=n3] .frame").click()
    expect(page.locator("aside .grounds")).to_contain_text("Checkout times out nightly")

    page.set_viewport_size({"width": 390, "height": 720})
    page.evaluate("location.hash = 'n9'")
    expect(card(page, "n9")).to_be_in_viewport(ratio=0.99)
    assert page.locator(".detail").bounding_box()["height"] > 350


def test_axe_finds_nothing_serious_in_either_theme(queue):
    card(queue, "n9").click()
    queue.locator(".legend button").first.click()
    queue.keyboard.press("a")
    for _ in range(2):
        assert serious_violations(queue) == []
        queue.keyboard.press("t")
