"""What a reader sees on a page, as the browser has drawn it."""

import shutil
import time
from itertools import combinations

_BOXES = """cards => Object.fromEntries(cards.map(card => {
    const {x, y, width, height} = card.querySelector(".frame").getBoundingClientRect();
    return [card.dataset.key, [x, y, width, height].map(Math.round)];
}))"""
_NEXT_FRAME = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_UNTIL_PAINTED = """async key => {
    const frame = () => new Promise(requestAnimationFrame), end = Date.now() + 30_000;
    while (!document.querySelector(`.card[data-key=${key}]`)) {
        if (Date.now() > end) throw new Error(`${key} never came`);
        await frame();
    }
    await frame().then(frame);
}"""


def find_chromium(*, cheapest=False):
    """The headless shell has the same engine, and takes half the processor time."""
    names = ("chromium", "chromium-browser", "google-chrome", "chromium-headless-shell")
    return next(filter(None, map(shutil.which, reversed(names) if cheapest else names)), None)


def html_of(store, session, **more):
    parts = store.pages("export_session", sessionId=session, format="html", inline=True, **more)
    return "".join(part["document"] for part in parts)


def card(page, key):
    return page.locator(f".card[data-key={key}] .frame")


def keys(page, selector=""):
    """The numbers of the visible cards that match."""
    found = page.locator(f".card{selector}:visible").evaluate_all("x => x.map(y => y.dataset.key)")
    return [int(key[1:]) for key in found]


def boxes(page):
    page.evaluate(_NEXT_FRAME)  # the camera follows a change of size only when that is drawn
    return page.locator(".card:visible").evaluate_all(_BOXES)


def overlapping(page):
    return [
        (first, second)
        for (first, a), (second, b) in combinations(boxes(page).items(), 2)
        if all(a[n] < b[n] + b[n + 2] and b[n] < a[n] + a[n + 2] for n in (0, 1))
    ]


def badged(page, words):
    """The numbers of the cards that show a badge with these words."""
    return keys(page, f":has(.badge:visible:has-text('{words}'))")


def slide_to(page, call):
    page.get_by_role("slider").fill(str(call - 1))


def seconds_until_painted(page, key):
    """Playwright's own waits poll too seldom to time this, or need `eval`, which pages forbid."""
    started = time.perf_counter()
    page.evaluate(_UNTIL_PAINTED, key)
    return time.perf_counter() - started
