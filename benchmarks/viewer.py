"""The page's size and speed, what its files cost a write, and how soon the dashboard follows.

The sessions are seeded random graphs with 40 words a step, written through a real server.
Showing is `thoughtlog export` plus Chromium's time to its first painted frame. Panning sends one
wheel event a frame for 180 frames. Writes to a small and a large session take turns, back to back
and then 0.6 s after `get_session`, while another process draws the large one's files. The
dashboard's delay runs from a write's reply to the frame that shows its card. Then five steps
a second are written for 10 s, while cards are clicked in turn, each timed until its panel shows.
All are medians, but for the frame rates.
"""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.harness import Figure, duration, medians, show, timed, within
from testkit.pages import find_chromium, seconds_until_painted
from testkit.sample_sessions import sprawl
from testkit.stdio import THOUGHTLOG, Client, environment, scratch

_THOUGHT = {"type": "evidence", "title": "Load", "content": "50 a second", "parents": ["n1"]}
_PAN = """async step => {
    const stage = document.querySelector(".stage"), gaps = [];
    let last = await new Promise(requestAnimationFrame);
    for (let frame = 0; frame < 180; frame++) {
        stage.dispatchEvent(new WheelEvent("wheel", {deltaY: frame < 90 ? step : -step}));
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""

_CLICK = """async () => {
    const waits = [], end = performance.now() + 9000, detail = document.querySelector(".detail");
    for (let number = 2; performance.now() < end; number++) {
        const due = performance.now() + 330, key = `n${number}`;
        await new Promise(resolve => setTimeout(resolve, 330));
        document.querySelector(`[data-key=${key}]`)
            .dispatchEvent(new MouseEvent("click", {bubbles: true}));
        do await new Promise(requestAnimationFrame); while (detail.dataset.shows != key);
        waits.push(performance.now() - due);
    }
    return waits;
}"""


def run() -> Iterator[Figure]:
    with scratch() as folder, Client(SESSION_DIR=folder) as server:
        small, large = sprawl(server, 20), sprawl(server, 1000)
        size = export(folder, small).stat().st_size
        yield Figure("Page of 20 steps", f"{size / 1000:.0f} KB", "under 100 KB", size < 100_000)
        yield from _in_chromium(folder, server, small, large)
        yield from _writes(server, small, large)


def export(folder: Path, session: str) -> Path:
    path = folder / f"{session}.html"
    command = [*THOUGHTLOG, "export", session, "-o", str(path)]
    subprocess.run(command, env=environment(SESSION_DIR=folder), check=True, capture_output=True)
    return path


def _writes(server: Client, small: str, large: str) -> Iterator[Figure]:
    def write_to(session: str) -> Any:
        return lambda: server.call("add_thought", sessionId=session, **_THOUGHT)

    ours, peer = medians(50, write_to(large), write_to(small))
    yield within("add_thought at 1,000 steps, against 20", ours, peer, 1.2)

    def after_a_pause(session: str) -> float:
        write_to(session)()
        server.call("get_session", sessionId=session)
        time.sleep(0.6)
        seconds = timed(write_to(session))
        time.sleep(2)
        return seconds

    pairs = [(after_a_pause(large), after_a_pause(small)) for _ in range(9)]
    ours, peer = map(statistics.median, zip(*pairs, strict=True))
    yield within("The same, while the large session's files are drawn", ours, peer, 1.5)


def _in_chromium(folder: Path, server: Client, small: str, large: str) -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    if not (program := find_chromium()):
        yield Figure("The viewer in a browser", "not measured: Chromium is not installed")
        return
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        yield from _large_page(page, folder, large)
        yield from _dashboard(page, folder, server, {"20": small, "1,000": large})


def _large_page(page: Any, folder: Path, session: str) -> Iterator[Figure]:
    address = export(folder, session).as_uri()

    def open_page() -> None:
        page.goto(address)
        seconds_until_painted(page, "n1")

    writing, opening = medians(5, lambda: export(folder, session), open_page)
    result = f"{duration(writing + opening)} ({duration(opening)} of it in Chromium)"
    yield Figure("Export 1,000 steps and show them", result, "under 3 s", writing + opening < 3)
    for measure, step in (("at reading size", 30), ("all in view", 2)):
        rate = 1000 / statistics.mean(page.evaluate(_PAN, step))
        result = f"{rate:.0f} frames a second, without a GPU"
        yield Figure(f"Panning 1,000 steps, {measure}", result, "30 or more", rate >= 30)
        page.get_by_role("button", name="Fit").click()
        page.wait_for_timeout(1000)


def _dashboard(
    page: Any, folder: Path, server: Client, sessions: dict[str, str]
) -> Iterator[Figure]:
    def delay(session: str) -> float:
        time.sleep(2)
        step = server.call("add_thought", sessionId=session, **_THOUGHT)["nodeId"]
        return seconds_until_painted(page, step)

    command, variables = [*THOUGHTLOG, "ui", "--port", "0"], environment(SESSION_DIR=folder)
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            process.stdout.readline()  # the address without the token
            [address] = re.findall(r"http://\S+", process.stdout.readline())
            for size, session in sessions.items():
                page.goto(f"{address}#/session/{session}")
                page.get_by_text(session[:8]).wait_for()
                seconds = statistics.median(delay(session) for _ in range(7))
                measure = f"Another process's step on the dashboard, at {size} steps"
                yield Figure(measure, duration(seconds), "under 0.5 s", seconds < 0.5)
            yield from _under_load(page, server, sessions["1,000"])
        finally:
            process.terminate()


def _under_load(page: Any, server: Client, session: str) -> Iterator[Figure]:
    def write() -> str:
        began = time.perf_counter()
        for number in range(50):
            time.sleep(max(0, began + number / 5 - time.perf_counter()))
            step: str = server.call("add_thought", sessionId=session, **_THOUGHT)["nodeId"]
        return step

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        waits = page.evaluate(_CLICK)
        behind = seconds_until_painted(page, writing.result())
    wait, measure = statistics.median(waits) / 1000, "1,000 steps and five more a second"
    yield Figure(f"{measure}: a click opens its step", duration(wait), "under 0.5 s", wait < 0.5)
    yield Figure(f"{measure}: the last one shows", duration(behind), "under 1 s", behind < 1)


if __name__ == "__main__":
    show(run())
