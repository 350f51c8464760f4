"""The self-contained page, in Chromium with the network off."""

import re
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.connections import shared
from testkit.pages import badged, boxes, card, keys, overlapping, slide_to
from tests.adapters.exporters.documents import AWKWARD, awkward
from thoughtlog.adapters.exporters import render
from thoughtlog.adapters.exporters.viewer import assets

SAMPLES = [
    "rate-limit-service-design-26c0cf67.json",
    "web-crawler-system-design-bote-estimation-b8cf4764.json",
]
EVERY_STEP = list(range(1, 11))

# Each edge is walked in steps of about 6 pixels. It must start and end on its own cards, pass
# through no card, and never run along another edge for 20 steps.
_BAD_EDGES = """() => {
    const frames = [...document.querySelectorAll(".world .card")].map(card => {
        const {e: x, f: y} = card.transform.baseVal.getItem(0).matrix;
        const {width, height} = card.querySelector(".frame").getBBox();
        return {key: card.dataset.key, x, y, width, height};
    });
    const within = (p, f, by) => p.x > f.x - by && p.x < f.x + f.width + by
        && p.y > f.y - by && p.y < f.y + f.height + by;
    // getPointAtLength measures the whole path again for every point.
    function* along(wire) {
        const n = wire.getAttribute("d").match(/-?[\\d.]+/g).map(Number);
        for (let i = 0; i + 7 < n.length; i += 6) {
            const steps = Math.ceil(Math.hypot(n[i + 6] - n[i], n[i + 7] - n[i + 1]) / 6);
            for (let step = 0; step < steps; step++) {
                const t = step / steps, u = 1 - t;
                const at = j => u ** 3 * n[j] + 3 * u * t * (u * n[j + 2] + t * n[j + 4])
                    + t ** 3 * n[j + 6];
                yield {x: at(i), y: at(i + 1)};
            }
        }
    }
    const bad = [], owners = new Map();
    for (const edge of document.querySelectorAll(".world .edge")) {
        const {from, to} = edge.dataset, wire = edge.querySelector(".wire");
        const name = `${from}>${to}`, length = wire.getTotalLength(), shared = {};
        const touches = (at, key) =>
            within(wire.getPointAtLength(at), frames.find(frame => frame.key == key), 1);
        const isTagged = document.querySelector(`.tag[data-from=${from}][data-to=${to}]`);
        if (!(isTagged || touches(0, from)) || !touches(length, to)) bad.push(`${name} is loose`);
        const box = wire.getBBox();
        const near = frames.filter(f => f.y < box.y + box.height && box.y < f.y + f.height);
        for (const point of along(wire)) {
            if (near.some(frame => within(point, frame, -1))) bad.push(`${name} is under a card`);
            const cell = `${Math.round(point.x / 3)} ${Math.round(point.y / 3)}`;
            const other = owners.get(cell);
            if (other && (shared[other] = (shared[other] ?? 0) + 1) == 20)
                bad.push(`${name} runs along ${other}`);
            owners.set(cell, name);
        }
    }
    return bad;
}"""
_SPILT_TEXT = """() => [...document.querySelectorAll(".world .card > text")].filter(text => {
    const {x, width} = text.getBBox();
    return x < 0 || x + width > text.parentNode.querySelector(".frame").getBBox().width;
}).map(text => text.textContent)"""


def panel(page):
    return page.locator("aside")


def test_the_header_and_cards_say_what_each_step_is(queue):
    expect(queue.get_by_role("heading", level=1)).to_have_text("Pick a queue")
    expect(queue.locator(".name p")).to_have_text(
        re.compile(r"10 steps · 3 stale · 1 superseded · [0-9a-f]{8}$")
    )

    def lines(key):
        return queue.locator(f".card[data-key={key}] > text").all_text_contents()

    assert lines("n4") == [
        *("n4 · hypothesis", "Outbox table", "Write it in the transaction."),
        *("tester", "↳ sql"),
    ]
    assert {"60%", "reviewer"} <= set(lines("n3"))
    assert lines("n10")[0] == "n10 · evidence, revised"
    expect(queue.locator(".edge.revision[data-from=n3][data-to=n10]")).to_have_count(1)
    assert (badged(queue, "stale"), badged(queue, "superseded")) == ([5, 7, 9], [3])
    colours = queue.locator(".card").evaluate_all("x => x.map(y => getComputedStyle(y).color)")
    assert len(set(colours)) == 6


def test_clicking_opens_a_step_with_its_history_and_author(queue):
    card(queue, "n10").click()
    expect(panel(queue).locator("del")).to_have_text("50")
    expect(panel(queue).locator("ins")).to_have_text("900")
    expect(panel(queue)).to_contain_text("Written byreviewer")

    panel(queue).get_by_role("button", name="n3 Load").click()
    expect(panel(queue).get_by_text("Superseded")).to_be_visible()
    expect(panel(queue).locator("dd:has(.meter)")).to_have_text("60%")
    card(queue, "n9").click()
    expect(panel(queue).locator(".when-stale")).to_have_text("! Stale: rests on superseded n3")
    card(queue, "n6").click()
    expect(panel(queue).get_by_text("900 is under 2,000.")).to_be_visible()

    queue.context.grant_permissions(["clipboard-read", "clipboard-write"])
    queue.get_by_role("button", name="Revise…").click()
    expect(queue.locator(".toast")).to_contain_text("Copied")
    copied = queue.evaluate("navigator.clipboard.readText()")
    assert (
        f"n6 of thoughtlog session {queue.locator('.name code').get_attribute('title')}" in copied
    )
    queue.get_by_role("button", name="Close").click()
    expect(panel(queue)).to_be_hidden()


def test_the_slider_replays_each_call_and_no_card_moves(queue):
    places = boxes(queue)
    for call in range(1, 10):
        slide_to(queue, call)
        assert boxes(queue) == {f"n{n}": places[f"n{n}"] for n in range(1, call + 1)}
    answer = queue.locator(".answer summary")
    expect(answer).to_contain_text("not given yet")
    slide_to(queue, 10)
    expect(answer).to_have_text("Final answer Use an outbox table.", use_inner_text=True)
    assert badged(queue, "stale") == badged(queue, "superseded") == []
    slide_to(queue, 11)
    assert badged(queue, "stale") == [5, 6, 7, 9]
    expect(answer.get_by_text("outdated")).to_be_visible()
    expect(queue.locator(".caption")).to_contain_text("11/12 · revise_step n10 · reviewer")
    queue.get_by_role("button", name="Replay").click()
    expect(queue.locator(".caption")).to_contain_text("12/12 · confirm_step")
    assert (badged(queue, "stale"), boxes(queue)) == ([5, 7, 9], places)


def test_search_legend_hover_and_collapsing_narrow_the_graph(queue):
    search = queue.get_by_role("searchbox")
    search.fill("PEAK second")
    expect(queue.locator(".find output")).to_have_text("2 found")
    assert keys(queue, ":not(.faint)") == [3, 10]
    search.press("Enter")
    search.press("Enter")
    assert keys(queue, ".chosen") == [10]
    for words, found in (
        ("stale", [5, 7, 9]),
        ("stale evaluation", [7]),
        ("reviewer sec", [3, 6, 10]),
    ):
        search.fill(words)
        assert keys(queue, ":not(.faint)") == found
    search.fill("")

    card(queue, "n4").hover()
    assert keys(queue, ".lit") == [2, 4, 6]
    expect(queue.locator(".edge.lit")).to_have_count(2)
    evaluations = queue.locator(".legend").get_by_role("button", name="evaluation")
    evaluations.hover()
    assert keys(queue, ".lit") == [6, 7]
    evaluations.click()
    assert keys(queue) == [1, 2, 3, 4, 5, 8, 9, 10]
    evaluations.click()

    card(queue, "n5").click()
    queue.get_by_role("button", name="Collapse 1 below").click()
    assert keys(queue) == [1, 2, 3, 4, 5, 6, 8, 9, 10]
    queue.get_by_role("button", name="Expand").click()
    assert keys(queue) == EVERY_STEP

    queue.get_by_role("button", name="Path to the answer").click()
    assert keys(queue, ".faint") == []
    expect(queue.locator(".toast")).to_have_text("The answer rests on every step shown.")


def test_the_keyboard_reaches_every_feature(queue):
    def press(*names):
        for name in names:
            queue.keyboard.press(name)

    press("ArrowDown", "ArrowDown")
    assert keys(queue, ".chosen")[0] in (2, 3, 8, 10)
    press("ArrowUp", "c")
    assert (keys(queue, ".chosen"), keys(queue)) == ([1], [1])
    press("c", "Escape", "[", "[")
    assert (keys(queue, ".chosen"), keys(queue)) == ([], EVERY_STEP[:-1])
    press("/", *"sunday", "Enter", "Escape", "a")
    expect(panel(queue).get_by_role("heading")).to_have_text("An aside")
    expect(queue.locator(".answer strong")).to_be_visible()

    def ground():
        return queue.evaluate("getComputedStyle(document.body).backgroundColor")

    light = ground()
    press("t")
    dark = ground()
    press("t", "?")
    expect(queue.get_by_role("dialog")).to_contain_text("Previous or next call")
    assert dark != light == ground()
    queue.emulate_media(color_scheme="dark")
    expect(queue.locator("body")).to_have_css("background-color", dark)
    press("Escape", "t")
    assert ground() == light


def test_the_canvas_pans_zooms_and_lays_out_again(queue):
    home = boxes(queue)

    def drag(x, y):
        queue.mouse.move(x, y)
        queue.mouse.down()
        queue.mouse.move(x + 40, y + 30)
        queue.mouse.up()

    def shifted(box):
        return pytest.approx([box[0] + 40, box[1] + 30, *box[2:]], abs=1)

    drag(home["n1"][0] + 20, home["n1"][1] + 20)
    assert boxes(queue) == home | {"n1": shifted(home["n1"])}
    expect(panel(queue)).to_be_hidden()
    queue.get_by_role("button", name="Lay out again").click()
    assert boxes(queue) == home
    drag(5, 120)
    assert boxes(queue) == {key: shifted(box) for key, box in home.items()}
    queue.get_by_role("button", name="Zoom in").click()
    assert boxes(queue)["n1"][2] > 1.2 * home["n1"][2]
    queue.get_by_role("button", name="Fit").click()
    assert boxes(queue) == home


def test_the_graph_downloads_as_it_is_shown(queue):
    def download(name):
        with queue.expect_download() as started:
            queue.get_by_role("button", name=name).click()
        assert re.fullmatch(
            f"thoughtlog-[0-9a-f]{{8}}.{name.lower()}", started.value.suggested_filename
        )
        return Path(started.value.path()).read_bytes()

    slide_to(queue, 4)
    svg = ElementTree.fromstring(download("SVG"))
    assert [x.get("data-key") for x in svg.iter() if x.get("data-key")] == ["n1", "n2", "n3", "n4"]
    png = download("PNG")
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (
        2 * int(svg.get("width")),
        2 * int(svg.get("height")),
    )
    assert len(png) > 20_000  # a blank picture of this size packs into far less


def test_text_stays_text_and_results_are_tables(show):
    page = show(render(awkward(), "html"), "#n21")
    assert panel(page).locator("td:first-child").all_text_contents() == AWKWARD
    expect(panel(page).locator(".diagram .node")).to_have_count(len(AWKWARD))
    shown = page.evaluate("""() => [...document.querySelectorAll("template")]
        .map(one => one.content.querySelector("h2").textContent)""")
    assert shown[1 : len(AWKWARD) + 1] == AWKWARD
    expect(page.get_by_role("heading", level=1).first).to_have_text(AWKWARD[0] + AWKWARD[2])
    expect(page.locator(".answer .markdown")).to_contain_text("<img src=x onerror=a()>")
    expect(page.locator("img, a, b:text-is('x')")).to_have_count(0)
    assert page.evaluate(_SPILT_TEXT) == []


def test_a_stage_shows_its_keys_at_the_width_of_a_phone(store, tab, show, page_of):
    tab.set_viewport_size({"width": 360, "height": 700})
    page = show(page_of(sample_sessions.incident(store)))
    card(page, "n2").click()
    expect(panel(page).locator(".prose b")).to_have_text(["Facts", "Signals", "State"])
    expect(card(page, "n2")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert badged(page, "stale") == [5]


def test_a_computed_step_leads_with_its_finding_and_figures(store, tab, show, page_of):
    gates = [{"id": f"disk {n}", "type": "basic", "probability": 0.5} for n in range(8)]
    gates += [{"id": "lost", "type": "and", "inputs": [gate["id"] for gate in gates]}]
    reply = store.call("fault_tree", top_event="Data is lost", gates=gates)
    tab.set_viewport_size({"width": 800, "height": 700})
    page = show(page_of(reply["sessionId"]), "#n2")
    expect(panel(page).locator(".finding")).to_contain_text(f"{0.5**8}")
    expect(page.locator("[data-key=n2] .label").first).to_contain_text(f"{0.5**8}")
    expect(panel(page).locator("figure:visible")).to_contain_text(["Fault tree", "Basic events"])
    page.set_viewport_size({"width": 300, "height": 700})
    page.reload()
    panel(page).get_by_role("button", name="Enlarge").first.click()
    expect(page.get_by_role("dialog").locator(".node")).to_have_count(9)


def test_the_buttons_cover_no_card_of_a_fitted_graph(store, tab, show, page_of):
    tab.set_viewport_size({"width": 800, "height": 800})
    page = show(page_of(sample_sessions.incident(store)))
    buttons = page.locator(".zoom").bounding_box()
    left = [box for box in boxes(page).values() if box[0] < buttons["x"] + buttons["width"]]
    assert max(y + height for _, y, _, height in left) < buttons["y"]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_small_and_each_edge_can_be_followed(name, store, show, page_of):
    html = page_of(sample_sessions.retold(store, shared("thought-graph", name)))
    assert len(html.encode()) < 100_000
    page = show(html)
    assert overlapping(page) == page.evaluate(_BAD_EDGES) == page.evaluate(_SPILT_TEXT) == []


def test_twenty_steps_take_under_100_kb(store, page_of):
    assert len(page_of(sample_sessions.sprawl(store, 20)).encode()) < 100_000


def test_in_a_long_session_no_cards_overlap_and_search_goes_far(store, show, page_of):
    page = show(page_of(sample_sessions.sprawl(store, 300)))
    assert len(keys(page)) == 300
    assert overlapping(page) == page.evaluate(_BAD_EDGES) == []
    expect(card(page, "n299")).not_to_be_in_viewport()
    page.get_by_role("searchbox").fill("n299")
    expect(card(page, "n299")).to_be_in_viewport()
    expect(page.locator("[data-key=n299] .title")).to_be_visible()


def test_the_script_of_a_page_is_the_same_program_as_its_sources(npm):
    def minified(script):
        command = [npm(".bin/esbuild"), "--minify-whitespace"]
        return subprocess.check_output(command, input=script.encode())

    folder = Path(assets.__file__).parent / "static"
    sources = [(folder / f"{name}.js").read_text("utf-8") for name in assets._VIEWER_SCRIPTS]
    assert minified(assets.shared_script()) == minified("\n".join(sources))


def test_the_scripts_pass_a_strict_type_check(npm):
    command = [npm(".bin/tsc"), "--project", Path(__file__).parent]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
