"""The page follows the log, the files and the clock, and keeps the reader's place."""

import re
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.dashboard import PACKAGES
from thoughtlog.adapters import dashboard as package

SECTIONS = ("Attention", "Sessions", "Tasks", "Memory", "Stale", "Search", "Log")


@contextmanager
def five_writes_a_second(agent):
    """Each new task goes to the top of the list and of the log."""
    stop = threading.Event()

    def write():
        for number in count():
            agent.call("plan_tasks", tasks=[{"description": f"Rush {number}", "priority": "high"}])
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


def go(page, section):
    page.get_by_role("navigation", name="Sections").get_by_role("link", name=section).click()
    expect(page.locator(".sections [aria-current]")).to_have_text(section)
    page.wait_for_function("() => shown.name === pageName()")


def test_nothing_is_lost_under_five_writes_a_second(store, connect, dashboard):
    for number in range(30):
        store.call("plan_tasks", tasks=[{"description": f"Calm {number}"}])
    page = dashboard.open("#/log")
    rows = page.locator("main details[id]")
    with five_writes_a_second(connect("busy")):
        # Each click is aimed first and made later, as a person's is.
        names = [rows.nth(number).get_attribute("id") for number in (8, 5, 2)]
        for name in names:
            (summary := page.locator(f"#{name} > summary")).hover()
            top = summary.bounding_box()["y"]
            page.wait_for_timeout(250)
            page.mouse.down()
            page.wait_for_timeout(250)
            page.mouse.up()
            assert summary.bounding_box()["y"] == top
        page.mouse.move(0, 0)
        arguments = page.locator(f"#{names[0]} pre").first
        arguments.select_text()
        selected = page.evaluate("String(getSelection())")
        arguments.evaluate("(part) => part.scrollIntoView()")
        top = arguments.bounding_box()["y"]
        wait_for_updates(page)
        assert "Calm" in selected == page.evaluate("String(getSelection())")
        assert arguments.bounding_box()["y"] == pytest.approx(top, abs=2)
        assert all(page.locator(f"#{name}").evaluate("(one) => one.open") for name in names)

        (menu := page.get_by_label("Outcome")).click()
        wait_for_updates(page)
        assert menu.evaluate("(menu) => menu.matches(':open')")
        page.keyboard.press("Escape")

        go(page, "Tasks")
        (box := page.get_by_role("searchbox")).press_sequentially("half typed", delay=50)
        page.keyboard.press("Shift+ArrowLeft")
        wait_for_updates(page)
        page.keyboard.type("s")
        expect(box).to_have_value("half types")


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


def test_a_dead_end_is_explained_and_has_a_way_on(dashboard):
    page = dashboard.open("#/session/ffff")
    expect(page.locator("main")).to_contain_text("There is no session")
    expect(page.locator("main")).not_to_contain_text("list_sessions")
    page.get_by_role("link", name="See all sessions").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sessions")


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


def test_axe_finds_nothing_serious_on_any_page(store, dashboard):
    session = sample_sessions.queue_choice(store)
    sample_sessions.what_follows(store, session)
    fork = sample_sessions.what_if(store, session)
    page = dashboard.open()
    expect(page.locator(".sections a")).to_have_text(SECTIONS)
    expect(page.locator(".sections [aria-current]")).to_have_text("Attention")
    routes = [name.lower() for name in SECTIONS]
    routes += [f"session/{session}/n7", f"compare?id={session}&id={fork}", "nowhere"]
    for number, route in enumerate(routes):
        page.emulate_media(color_scheme=("light", "dark")[number % 2])
        page.evaluate("(route) => { location.hash = route; }", f"/{route}")
        page.wait_for_function("() => shown.identity === pageIdentity()")
        dashboard.check_accessibility()


@pytest.mark.skipif(not (PACKAGES / "idiomorph").exists(), reason="idiomorph is not installed")
def test_the_vendored_library_is_the_pinned_package():
    vendor = Path(package.__file__).parent / "static" / "vendor"
    for ours, theirs in [
        ("idiomorph.min.js", "dist/idiomorph.min.js"),
        ("idiomorph.LICENSE", "LICENSE"),
    ]:
        assert (vendor / ours).read_bytes() == (PACKAGES / "idiomorph" / theirs).read_bytes()
