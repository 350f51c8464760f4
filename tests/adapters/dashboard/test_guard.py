"""Who may write through the dashboard, and who may see the workspace."""

import re
import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from testkit.connections import COMMAND, environment
from testkit.dashboard import FORM, ask
from thoughtlog.adapters.workspace.workspace import Workspace
from thoughtlog.kernel.dispatch.limits import REQUEST_BYTES

ADD = ("/act/add_task", "POST", "description=Planted")
PAGES = ("attention", "sessions", "tasks", "memory", "stale", "search?q=pool", "log")


@pytest.fixture
def code(tmp_path):
    (folder := tmp_path / "code").mkdir()
    (folder / "db.py").write_text("def pool(size):\n    return 'only in the source'\n")
    return folder


def remember_pool(agent):
    fact = {"text": "The pool has a size", "basedOn": ["file:db.py#pool"]}
    return agent.call("remember", facts=[fact])["facts"][0]["id"]


def test_a_write_needs_the_token_and_our_own_origin(dashboard):
    right = dashboard.headers()
    token = right["Authorization"]
    for name, wrong in [
        ("Authorization", None),
        ("Authorization", "Bearer "),
        ("Authorization", token[:-1]),
        ("Authorization", f"{token}é"),
        ("Origin", None),
        ("Origin", "null"),
        ("Origin", f"http://127.0.0.1:{dashboard.port + 1}"),
    ]:
        headers = {key: value for key, value in (right | {name: wrong}).items() if value}
        assert ask(dashboard.port, *ADD, **headers)[0] == 403, (name, wrong)
    assert ask(dashboard.port, *ADD, **right | {"Host": "example.org"})[0] == 421
    assert ask(dashboard.port, f"{ADD[0]}?{ADD[2]}", **right)[0] == 405
    assert dashboard.records() == []
    assert ask(dashboard.port, *ADD, **right)[0] == 200
    assert [one.body.tool for one in dashboard.records()] == ["plan_tasks"]


def test_a_request_that_is_no_form_is_refused(dashboard):
    send, right = partial(ask, dashboard.start().port), dashboard.headers()
    assert send("/act/_tasks", "POST", "", **right)[0] == 404
    assert send(*ADD, **right | {"Content-Type": "text/plain"})[0] == 415
    assert send(*ADD, **right | {"Content-Length": str(2 * REQUEST_BYTES)})[0] == 413
    for body in ("description=%ff", b"description=\xff", "a=1&" * 2_000):
        assert send(ADD[0], "POST", body, **right)[0] == 400
    assert dashboard.records() == []


def test_only_its_own_page_may_read(dashboard):
    def status(path="/head", **headers):
        return ask(dashboard.start().port, path, **headers)[0]

    assert status() == status(Origin=dashboard.url[:-1]) == status(Host="localhost:9000") == 200
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80", ""):
        assert status(Host=host) == 421
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        assert status(Origin=origin) == 403
    assert status("/../data.mdb") == 404
    assert dashboard.guard.token not in ask(dashboard.port, "/")[1]


@pytest.mark.slow
@pytest.mark.parametrize("read_only", [False, True])
def test_without_trust_there_is_no_form_no_code_and_no_record(
    read_only, code, connect, dashboard, monkeypatch
):
    agent = connect(THOUGHTLOG_WORKSPACE=code)
    fact = remember_pool(agent)
    session = agent.call("begin_thinking", problem="Size?", basedOn=["file:db.py"])["sessionId"]
    [task] = agent.call("plan_tasks", tasks=[{"description": "Tune `pool`"}])["tasks"]
    (code / "db.py").write_text("def pool():\n    return 'only in the source'\n")
    dashboard.start(read_only, THOUGHTLOG_WORKSPACE=code)
    before, checks = len(dashboard.records()), []
    monkeypatch.setattr(Workspace, "check", lambda self, anchors: checks.append(anchors))
    headers = dashboard.headers(trusted=read_only)  # there, "Bearer None"
    items = (f"memory?fact={fact}", f"tasks?task={task['id']}", f"panels/{session}?step=n1")
    for path in (*PAGES, f"session/{session}", *items):
        page = dashboard.html(path, trusted=read_only)
        assert not re.search("data-action|only in the source|Nothing to show", page), path
    assert ask(dashboard.port, "/head", **headers)[0] == 200
    assert ask(dashboard.port, *ADD, **headers)[0] == 403
    assert (len(dashboard.records()), checks) == (before, [])


def test_a_trusted_visit_sees_the_files_and_records_only_a_new_verdict(code, connect, dashboard):
    page = f"memory?fact={remember_pool(connect(THOUGHTLOG_WORKSPACE=code))}"
    assert "only in the source" in dashboard.start(THOUGHTLOG_WORKSPACE=code).html(page)
    assert dashboard.records("check_code") == []
    (code / "db.py").write_text("")
    for _ in range(2):
        assert "The pool has a size" in dashboard.html("stale")
    assert len(dashboard.records("check_code")) == 1


def test_another_projects_code_is_not_looked_for_in_this_workspace(
    code, tmp_path, connect, dashboard
):
    fact = remember_pool(connect(THOUGHTLOG_WORKSPACE=code, THOUGHTLOG_PROJECT="shop"))
    (other := tmp_path / "other").mkdir()
    (other / "db.py").write_text("def open_socket():\n    return 'only in the source'\n")
    dashboard.start(THOUGHTLOG_WORKSPACE=other)
    assert "only in the source" not in dashboard.html(f"memory?fact={fact}&project=shop")
    body = "text=`open_socket` in db.py is slow"
    ask(dashboard.port, "/act/add_fact?project=shop", "POST", body, **dashboard.headers())
    assert [(one.body.tool, one.body.project) for one in dashboard.records()] == [
        ("remember", "shop")
    ] * 2
    assert "open_socket():" not in dashboard.html("memory?project=shop")
    streams = [change.stream for change in dashboard.last("remember").body.changes]
    assert not any(stream.startswith("anchors") for stream in streams)


def test_the_project_of_this_checkout_is_known_without_its_setting(code, connect, dashboard):
    fact = remember_pool(connect(THOUGHTLOG_WORKSPACE=code, THOUGHTLOG_PROJECT="shop"))
    dashboard.start(THOUGHTLOG_WORKSPACE=code)
    assert "only in the source" in dashboard.html(f"memory?fact={fact}&project=shop")


def test_a_page_of_another_origin_changes_and_reads_nothing(browser, dashboard, tmp_path, cleanup):
    (folder := tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    other = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
    threading.Thread(target=other.serve_forever, args=[0.01]).start()
    cleanup.callback(other.shutdown)
    target = f"{dashboard.start().url}act/add_task"
    (folder / "index.html").write_text(
        f'<form method="post" action="{target}"><button name="description" value="Planted">Go'
    )
    page = cleanup.enter_context(browser.new_page())
    page.goto(dashboard.guard.link(dashboard.url))
    page.locator("main > *").wait_for()
    page.goto(f"http://127.0.0.1:{other.server_port}/")
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]
    attempts = """async ([url, token]) => {
      const post = {method: "POST", body: new URLSearchParams({description: "Planted"})};
      const tries = [
        fetch(url + "head"),
        fetch(url + "act/add_task", {...post, mode: "no-cors"}),
        fetch(url + "act/add_task", {...post, headers: {Authorization: `Bearer ${token}`}}),
      ];
      return (await Promise.allSettled(tries)).map((one) => one.value?.status ?? 0);
    }"""
    assert page.evaluate(attempts, [dashboard.url, dashboard.guard.token]) == [0, 0, 0]
    with page.expect_response(target) as sent:
        page.get_by_role("button").click()
    assert sent.value.status == 403
    assert dashboard.records() == []


@pytest.mark.skipif(not Path("/bin/sh").exists(), reason="the stand-in browser is a shell script")
def test_the_command_hides_the_token_from_others_and_makes_a_store_only_to_write(
    tmp_path, cleanup, browser, cli
):
    given = tmp_path / "arguments"
    (opener := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$@" > "{given}"\n')
    opener.chmod(0o700)
    command, variables = (
        [*COMMAND, "ui", "--port", "0", "--open"],
        environment(tmp_path, BROWSER=opener),
    )
    process = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
    cleanup.enter_context(process)
    cleanup.callback(process.terminate)
    url = re.search(r"(http://[\d.:]+/) ", process.stdout.readline())[1]
    token = re.search(rf"{url}#token=(\S{{32}})$", process.stdout.readline())[1]
    while not (given.exists() and (opened := given.read_text().strip())):
        time.sleep(0.02)
    private = Path(url2pathname(urlsplit(opened).path)).parent
    assert token not in opened
    assert private.stat().st_mode & 0o077 == 0

    page = cleanup.enter_context(browser.new_page())
    page.goto(opened, wait_until="commit")
    page.get_by_role("link", name="Tasks", exact=True).click()
    page.get_by_role("button", name="Add task").wait_for()
    assert page.url == f"{url}#/tasks"
    port, headers = urlsplit(url).port, {"Origin": url[:-1], "Content-Type": FORM}
    assert ask(port, *ADD, **headers)[0] == 403
    assert not (tmp_path / "store").exists()
    assert ask(port, *ADD, **headers, Authorization=f"Bearer {token}")[0] == 200
    page.get_by_text("Planted").wait_for()

    assert "--port: cannot listen" in cli("ui", "--port", port).err
    process.terminate()
    assert process.wait() == 0
    assert not private.exists()
