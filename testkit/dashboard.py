"""A dashboard that runs in a thread, and ways to use it with or without a browser."""

import asyncio
import threading
import uuid
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from json import loads
from urllib.parse import urlencode

import pytest

from testkit.connections import ROOT, environment
from thoughtlog.adapters.dashboard.guard import Guard
from thoughtlog.adapters.dashboard.server import App
from thoughtlog.adapters.dashboard.site import Site
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host.http.listener import Server, listen
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.log.port import records

PERSON = "Pat"
PACKAGES = ROOT / "tests/adapters/exporters/viewer/node_modules"
FORM = "application/x-www-form-urlencoded"
_AXE = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .flatMap(({id, nodes}) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))"""
_COUNT_SENDING = """() => {
  if ("sending" in window) return;
  const plain = send;
  window.sending = 0;
  send = (form) => (sending++, plain(form).finally(() => sending--));
}"""


@contextmanager
def answered(page):
    """Waits for the answer to any form that is sent within, and for the page that follows it.

    A live update can show the change sooner, while the form's dialog still takes every key.
    """
    page.evaluate(_COUNT_SENDING)
    yield
    page.wait_for_function("() => !sending")


def serious_violations(page):
    """What axe-core finds. Skips the test if it is not installed."""
    if not (script := PACKAGES / "axe-core/axe.min.js").exists():
        pytest.skip("axe-core is not installed")
    if not page.evaluate("'axe' in window"):
        page.evaluate(script.read_text(encoding="utf-8"))
    return page.evaluate(_AXE)


def ask(port, path, method="GET", body=None, **headers):
    """The status, the text and the headers of a reply."""
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request(method, path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


class Dashboard:
    def __init__(self, folder, cleanup, request):
        self._folder, self._cleanup, self._request = folder, cleanup, request
        self.runtime = self.page = None

    def start(self, read_only=False, **settings):
        """The other methods call it, so a test needs to only in order to give settings."""
        if self.runtime:
            return self
        own = {"THOUGHTLOG_AGENT": PERSON, "THOUGHTLOG_MAX_REPLY": 0}
        runtime = Runtime(Settings(environment(self._folder, **own | settings)))
        self.runtime = self._cleanup.enter_context(runtime)
        listening = listen("127.0.0.1", 0)
        self.port, self.guard = listening.getsockname()[1], Guard(read_only=read_only)
        self.url = f"http://127.0.0.1:{self.port}/"
        server = Server(App(Site(runtime, self.guard).routes(), self.url), lambda: None)
        # `serve` would ask for the signals, which only the main thread may have.
        thread = threading.Thread(target=asyncio.run, args=[server._serve([listening])])
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(setattr, server, "should_exit", True)
        return self

    def open(self, route="", trusted=True, **settings):
        """The page at `route`, such as `#/tasks` or `?project=shop#/tasks`, once it is drawn."""
        self.start(**settings)
        if not self.page:
            self.page = self._request.getfixturevalue("tab")
            self._request.addfinalizer(partial(self.page.goto, "about:blank"))
            # The page's policy lets it reach only its server, and logs an error for anything else.
            self.page.context.set_offline(False)
        query, mark, fragment = route.partition("#")
        token = f"#token={self.guard.token if trusted else ''}"
        if self.page.url.startswith(self.url):
            self.page.goto("about:blank")
        self.page.goto(f"{self.url}{query}{token}{mark}{fragment}")
        self.page.locator("main > *").first.wait_for(state="attached")
        return self.page

    def go(self, route):
        """Shows another page, such as `tasks?show=ready`, without loading the dashboard again."""
        self.page.evaluate("(route) => { location.hash = route; }", f"/{route}")
        self.page.wait_for_function("() => shown.identity === pageIdentity()")

    def form(self):
        return self.page.locator("#form-dialog")

    def said(self):
        return self.page.locator("#outcome [role=status]")

    def check_accessibility(self):
        found = serious_violations(self.page)
        assert not found, "\n".join(found)

    def headers(self, trusted=True):
        self.start()
        token = {"Authorization": f"Bearer {self.guard.token}"} if trusted else {}
        return {"Origin": self.url.rstrip("/"), "Content-Type": FORM, **token}

    def html(self, path, trusted=True):
        """What the server draws for `path`, such as `tasks?task=1a2b`."""
        headers = self.headers(trusted)
        status, text, _ = ask(self.port, f"/page/{path}", **headers)
        assert status == 200, text
        return text

    def seen(self, action, item=""):
        """The state that a form drawn now would name."""
        runtime = self.start().runtime
        snapshot = runtime.seen(runtime.caller(PERSON))
        return Visit(runtime, snapshot, runtime.project, action, [], {}, True).seen(action, item)

    def post(self, action, item="", /, **fields):
        """Sends a form. The answer has `done` and `html`. Give `_seen` to send an older form."""
        fields = {"_item": item, "_once": uuid.uuid4().hex, **fields}
        if "_seen" not in fields:
            fields["_seen"] = self.seen(action, item)
        body, headers = urlencode(fields, doseq=True), self.headers()
        status, text, _ = ask(self.port, f"/act/{action}", "POST", body, **headers)
        assert status == 200, text
        return loads(text)

    def records(self, tool=None):
        now = self.start().runtime.now()
        return [one for one in records(now.log, 0, now.position) if tool in (None, one.body.tool)]

    def last(self, tool):
        return self.records(tool)[-1]
