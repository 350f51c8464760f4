"""Makes the manual's pictures. Run it with `python -m`; it needs Chromium."""

import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from testkit.connections import COMMAND, ROOT, Local, environment
from testkit.pages import find_chromium, html_of


def order_events(architect, reviewer):
    """Gives the session and its revised estimate."""
    problem = "Every order must reach the warehouse exactly once. What should carry them?"
    session = architect.call("begin_thinking", problem=problem, title="Order events")["sessionId"]

    def add(writer, kind, title, content, *parents, **more):
        fields = {"type": kind, "title": title, "content": content, "parents": list(parents)}
        return writer.call("add_thought", sessionId=session, **fields, **more)["nodeId"]

    def estimate(writer, shoppers, **more):
        factors = [("Shoppers online", shoppers, 30), ("Orders a second, each", 0.0025, 20)]
        assumptions = [{"label": a, "value": b, "uncertainty_pct": c} for a, b, c in factors]
        fields = {"target": "Peak orders a second", "assumptions": assumptions}
        return writer.call("fermi_estimate", sessionId=session, **fields, **more)["nodeId"]

    once = add(architect, "subproblem", "Delivery", "No order may be lost or sent twice.", "n1")
    load = estimate(architect, 20_000)
    broker = add(reviewer, "hypothesis", "Kafka", "Publish to a log that can be replayed.", once)
    outbox = add(architect, "hypothesis", "Outbox table", "Write it with the order.", once)
    cost = add(reviewer, "evaluation", "Costly to run", "Three brokers, and a rota.", broker)
    fit = add(architect, "evaluation", "Polling keeps up", "It moves 900 a second.", outbox, load)
    add(
        architect, "conclusion", "Use the outbox", "Enough, and simpler.", cost, fit, confidence=0.8
    )
    answer = "Write each order to an **outbox table**, and poll it."
    architect.call("finalize_thinking", sessionId=session, answer=answer)
    return session, estimate(reviewer, 800_000, revises=load)


def viewer(page, folder):
    settings, path = environment(folder), folder / "session.html"
    with closing(Local(settings, "architect")) as a, closing(Local(settings, "reviewer")) as b:
        session, revised = order_events(a, b)
        path.write_text(html_of(a, session), encoding="utf-8")
    page.goto(f"{path.as_uri()}#{revised}")
    page.screenshot(path=ROOT / "docs" / "reference" / "viewer.png")


def dashboard(page, folder):
    """The front page, after the demo."""
    store = folder / "demo"
    subprocess.run([*COMMAND, "demo", "--keep", store], check=True, capture_output=True)
    settings = environment(folder, SESSION_DIR=store, THOUGHTLOG_WORKSPACE=store / "shop")
    command = [*COMMAND, "ui", "--port", "0"]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.stdout.readline()
            page.set_viewport_size({"width": 1280, "height": 900})
            page.goto(server.stdout.readline().split()[-1])
            page.get_by_text("ThreadPoolExecutor").wait_for()
            page.screenshot(path=ROOT / "docs" / "guides" / "dashboard.png")
        finally:
            server.terminate()


def main():
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=find_chromium())
        size = {"width": 1280, "height": 860}
        page = browser.new_page(viewport=size, device_scale_factor=1.25, reduced_motion="reduce")
        viewer(page, Path(folder))
        dashboard(page, Path(folder))


if __name__ == "__main__":
    main()
