"""Chromium, for the tests of the viewer and of the dashboard."""

import asyncio

import pytest

from testkit.pages import find_chromium

_QUIET = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def chromium(pytestconfig):
    """The browser, a page that tests share, and Playwright's loop. Take `browser` or `tab`."""
    if pytestconfig.option.markexpr == "not slow":
        pytest.skip("a test that uses the browser is slow")  # and it may be half installed
    playwright = pytest.importorskip("playwright.sync_api")
    program = find_chromium(cheapest=True) or pytest.skip("Chromium is not installed")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        loop = asyncio.get_running_loop()
        launched = driver.chromium.launch(executable_path=program, args=_QUIET)
        yield launched, launched.new_page(), loop
        asyncio._set_running_loop(loop)


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright keeps its loop marked as running, which the other modules must not meet."""
    launched, _, loop = chromium
    asyncio._set_running_loop(loop)
    yield launched
    asyncio._set_running_loop(None)


@pytest.fixture
def tab(chromium, browser):
    """A page with the network off. The test fails if it logs an error."""
    (_, page, _), problems = chromium, []
    page.context.set_offline(True)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.emulate_media(color_scheme="light", reduced_motion="reduce")
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda one: one.type in ("error", "warning") and problems.append(one.text),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    if page.url != "about:blank":
        page.evaluate("localStorage.clear()")
    page.mouse.move(0, 0)
    assert problems == []
