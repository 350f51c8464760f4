"""The page follows the log, the files and the clock, and keeps the reader's place."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.dashboard import PACKAGES, ask
from tests.adapters.dashboard.lists import act, keep, plan, submit
from tests.adapters.tools.tasks.boards import claim_and_let_lapse
from thoughtlog.adapters import dashboard as package

SECTIONS = ("Attention", "Sessions", "Tasks", "Memory", "Stale", "Search", "Log")


@contextmanager
def five_writes_a_second(agent):
    """Each new task and fact goes to the top of its lists, and of the log."""
    stop = threading.Event()

    def write():
        for number in count():
            if number % 2:
                agent.call("remember", text=f"Rush {number}", about=uuid4().hex)
            else:
                plan(agent, "Rush", priority="high", status="blocked")
            if stop.wait(0.2):
                return

    (thread := threading.Thread(target=write)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def wait_for_updates(page, wanted=2):
    page.evaluate(
        """(wanted) => new Promise((resolve) => document.querySelector("main")
            .addEventListener("placed", () => --wanted || resolve()))""",
        wanted,
    )


def click_slowly(page, target):
    """Aims first, and clicks that spot once an update is waiting, as a person would."""
    target.hover()
    page.evaluate("pointer.movedAt = Infinity")  # a busy machine may outlast any real aim
    top = target.bounding_box()["y"]
    expect(page.locator(".bar .position")).to_have_text(", paused")
    page.mouse.down()
    with page.expect_response(re.compile("/head")):
        assert target.bounding_box()["y"] == top
    page.mouse.up()
    page.mouse.move(0, 0)


def selection_outlasts_updates(page, part):
    part.select_text()
    selected = page.evaluate("String(getSelection())")
    part.evaluate("(part) => part.scrollIntoView()")
    top = part.bounding_box()["y"]
    wait_for_updates(page)
    assert "Calm" in selected == page.evaluate("String(getSelection())")
    return part.bounding_box()["y"] - top


def typing_outlasts_updates(page, box):
    box.press_sequentially("half typed")
    page.keyboard.press("Shift+ArrowLeft")
    wait_for_updates(page)
    page.keyboard.type("s")
    expect(box).to_have_value("half types")


def test_nothing_is_lost_on_the_log_or_on_tasks_under_five_writes_a_second(
    store, connect, dashboard, monkeypatch
):
    # However long this takes, the rows in use stay on the first page.
    monkeypatch.setattr("thoughtlog.adapters.dashboard.pages.log.PAGE_SIZE", 10_000)
    for number in range(30):
        plan(store, f"Calm {number}")
    page = dashboard.open("#/log")
    with five_writes_a_second(connect("busy")):
        for name in ("#call-25", "#call-22"):
            click_slowly(page, page.locator(f"{name} > summary"))
        moved = selection_outlasts_updates(page, page.locator("#call-22 pre"))
        assert moved == pytest.approx(0, abs=2)
        expect(page.locator("details[open]:is(#call-22, #call-25)")).to_have_count(2)

        (menu := page.get_by_label("Outcome")).click()
        wait_for_updates(page)
        assert menu.evaluate("(menu) => menu.matches(':open')")
        page.keyboard.press("Escape")

        dashboard.go("tasks")
        typing_outlasts_updates(page, page.get_by_role("searchbox"))


def test_nothing_is_lost_on_the_front_page_or_on_memory_under_five_writes_a_second(
    store, connect, dashboard
):
    fact = keep(store, "Calm waters", about="Sea")
    task = plan(store, "Calm down", status="blocked")
    page, busy = dashboard.open("#/memory"), connect("busy")
    (row := page.locator(f"#fact-{fact} .subject")).hover()
    with five_writes_a_second(busy):
        click_slowly(page, row)
        expect(page.locator(".is-chosen")).to_contain_text("Timeline")
        selection_outlasts_updates(page, row)
        typing_outlasts_updates(page, page.get_by_role("searchbox"))

    rush = [one["id"] for one in store.call("list_tasks")["tasks"] if one["id"] != task]
    store.call("update_tasks", updates=[{"id": one, "status": "done"} for one in rush])
    dashboard.go("attention")
    (unblock := page.get_by_role("button", name="Unblock: Calm down")).hover()
    with five_writes_a_second(busy):
        click_slowly(page, unblock)
        typing_outlasts_updates(page, dashboard.form().get_by_role("textbox"))
        expect(unblock).to_have_count(0)  # more urgent ones have taken its place
    page.keyboard.press("Escape")
    dashboard.said().get_by_role("button", name="Open the draft").click()
    submit(dashboard)
    expect(dashboard.said()).to_contain_text("is ready")
    assert dashboard.last("update_tasks").arguments["updates"][0]["note"] == "half types"


def test_a_draft_that_was_put_aside_is_offered_when_its_item_goes(store, dashboard):
    fact = keep(store, "The limit is 10")
    page = dashboard.open(f"#/memory?fact={fact}")
    act(page, "Replace")
    dashboard.form().get_by_role("textbox").first.fill("The limit is 30")
    page.keyboard.press("Escape")
    keep(store, "The limit is 20", replaces=[fact])
    dashboard.said().get_by_role("button", name="Open the draft").press("Enter")
    expect(dashboard.form().get_by_role("textbox").first).to_have_value("The limit is 30")


def test_the_head_is_held_back_only_while_it_is_the_one_named(store, dashboard, monkeypatch):
    monkeypatch.setattr("thoughtlog.adapters.dashboard.site._SECONDS_HELD", 600)
    keep(store, "One")

    def head(after):
        return json.loads(ask(dashboard.start().port, f"/head?after={after}")[1])

    first = head("another")
    with ThreadPoolExecutor() as pool:
        held = pool.submit(head, first["head"])
        assert head("") == first
        keep(store, "Two")
        assert held.result()["position"] == first["position"] + 1


def test_an_edited_file_shows_by_itself(tmp_path, connect, dashboard):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("def pool(size): ...\n")
    fact = {"text": "The pool has a size", "basedOn": ["file:db.py#pool"]}
    connect(THOUGHTLOG_WORKSPACE=code).call("remember", facts=[fact])
    page = dashboard.open("#/stale", THOUGHTLOG_WORKSPACE=code)
    expect(page.locator("main")).not_to_contain_text(fact["text"])
    (code / "db.py").write_text("")
    expect(page.locator("main")).to_contain_text(fact["text"])
    assert [one.body.tool for one in dashboard.records()] == ["remember", "check_code"]


def test_the_project_is_in_the_address(connect, dashboard):
    page = dashboard.open("#/sessions")
    shop = connect(THOUGHTLOG_PROJECT="shop & co")
    shop.call("begin_thinking", problem="Which queue?", title="Queues")
    page.get_by_role("link", name="Queues", exact=True).click()
    expect(page).to_have_url(re.compile(r"/\?project=shop\+%26\+co#/session/"))
    connect().call("begin_thinking", problem="Which cache?", title="Caches")
    page.get_by_label("Project").select_option("default")
    expect(page).to_have_url(f"{dashboard.url}?project=default#/sessions")
    expect(page.locator("main")).to_contain_text("Caches")
    page.go_back()
    expect(page.get_by_label("Project")).to_have_value("shop & co")

    page.evaluate("location.hash = '/sessions'")
    page.reload()
    expect(page.locator("main")).to_contain_text("Queues")
    assert "project=shop" in page.locator(".sections a").last.evaluate("(link) => link.href")


def test_an_old_link_says_what_to_do_and_the_new_one_mends_the_open_page(dashboard):
    page = dashboard.open("#/tasks", trusted=False)
    expect(page.get_by_text("Read-only", exact=True)).to_be_visible()
    page.goto(f"{dashboard.url}#token=earlier#/tasks")
    expect(page.locator(".banner")).to_contain_text("open the link that thoughtlog ui printed")
    expect(page.get_by_role("button", name="Add task")).to_have_count(0)
    page.goto(f"{dashboard.guard.link(dashboard.url)}#/tasks")
    expect(page.get_by_role("button", name="Add task")).to_be_visible()
    expect(page.locator(".banner")).to_be_empty()
    assert page.url == f"{dashboard.url}#/tasks"


def test_axe_finds_nothing_serious_on_any_page_or_form(store, dashboard):
    session = sample_sessions.queue_choice(store)
    sample_sessions.what_follows(store, session)
    fork = sample_sessions.what_if(store, session)
    store.call("revise_step", sessionId=session, nodeId="n4", newContent="Write it twice.")
    assert store.call("merge_sessions", sessionId=session, fromId=fork)["conflicts"]
    old = keep(store, "The API runs on port 8080", tags=["net"])
    task = plan(store, "Open the port", status="blocked", note="No access", basedOn=[old])
    plan(store, "Ask for access", parent=task, due="2020-01-15", priority="high")
    claim_and_let_lapse(store)
    keep(store, "The API runs on port 9090", replaces=[old], pinned=True)
    page = dashboard.open()
    expect(page.locator(".sections a")).to_have_text(SECTIONS)
    expect(page.locator(".sections [aria-current]")).to_have_text("Attention")
    themes = cycle(("light", "dark"))

    def check(route=None):
        page.emulate_media(color_scheme=next(themes))
        if route:
            dashboard.go(route)
        dashboard.check_accessibility()

    for route in ("attention", "stale", "search?q=outbox", "log", "sessions", "tasks?show=diagram"):
        check(route)
    dashboard.go(f"session/{session}/n7")
    expect(page.locator("aside h2")).to_be_visible()
    check()
    check(f"compare?id={session}&id={fork}")
    check(f"memory?fact={old}")
    act(page.locator(".is-chosen"), "Forget")
    check()
    submit(dashboard)
    expect(dashboard.said()).to_contain_text("Forgot")

    page.set_viewport_size({"width": 390, "height": 720})
    check(f"tasks?task={task}")
    act(page.locator(".is-chosen"), "Edit")
    store.call("update_tasks", id=task, priority="low")
    submit(dashboard, Tags="ops")
    expect(dashboard.form().get_by_role("alert")).to_contain_text("changed this")
    expect(dashboard.form().locator("[aria-disabled]")).to_have_count(0)
    check()

    check("session/ffffffff")
    expect(page.locator("main")).to_contain_text("There is no session")
    expect(page.locator("main")).not_to_contain_text("list_sessions")
    page.get_by_role("link", name="See all sessions").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sessions")


@pytest.mark.skipif(not (PACKAGES / "idiomorph").exists(), reason="idiomorph is not installed")
def test_the_vendored_library_is_the_pinned_package():
    vendor = Path(package.__file__).parent / "static" / "vendor"
    for ours, theirs in [
        ("idiomorph.min.js", "dist/idiomorph.min.js"),
        ("idiomorph.LICENSE", "LICENSE"),
    ]:
        assert (vendor / ours).read_bytes() == (PACKAGES / "idiomorph" / theirs).read_bytes()
