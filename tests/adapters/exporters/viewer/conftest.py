from functools import partial
from pathlib import Path

import pytest

from testkit import sample_sessions
from testkit.pages import html_of


@pytest.fixture
def show(tab, tmp_path):
    """`show(html)` opens it as a file. The test fails if that asks for anything else."""
    path, asked = tmp_path / "session.html", []

    def note(request):
        asked.append(request.url)

    def open_file(html, fragment=""):
        path.write_text(html, encoding="utf-8")
        tab.goto(path.as_uri() + fragment)
        return tab

    tab.on("request", note)
    yield open_file
    tab.remove_listener("request", note)
    assert [url for url in asked if not url.startswith(("data:", "blob:", path.as_uri()))] == []


@pytest.fixture
def npm():
    """`npm(path)` is a file of the packages in package.json. Skips the test without them."""

    def installed(path):
        found = Path(__file__).parent / "node_modules" / path
        return found if found.exists() else pytest.skip(f"{path} is not installed")

    return installed


@pytest.fixture
def page_of(store):
    return partial(html_of, store)


@pytest.fixture
def queue(store, connect, show, page_of):
    """The page of `sample_sessions.queue_choice`."""
    return show(page_of(sample_sessions.queue_choice(store, connect("reviewer"))))
