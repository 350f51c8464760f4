"""A redaction reaches every file and process, and leaves a whole store."""

import json
import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest

from testkit.folders import files_holding
from testkit.postgres import execute
from tests.adapters.audit.stories import (
    SECRET,
    add,
    begin,
    entity,
    revise,
    tell_story,
)
from thoughtlog.adapters.audit.redaction.redacting import redact
from thoughtlog.adapters.audit.redaction.secret import Secret
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.kernel.log.port import rows
from thoughtlog.kernel.log.record import read_record


def plant(store):
    session = begin(store, f"Why is {SECRET} refused?", idempotencyKey="first")
    add(store, session, f"The key {SECRET} has expired.", branch=SECRET)
    add(store, session, "Ask for a new key.", "n2")
    fork = store.call("fork_session", sessionId=session)["sessionId"]
    revise(store, fork, "n2", f"{SECRET} was revoked.")
    entities = [entity(SECRET, "Is a key"), entity("Billing", f"Signs with {SECRET}")]
    store.call("create_entities", entities=entities)
    relation = {"from": "Billing", "to": SECRET, "relationType": "uses"}
    store.call("create_relations", relations=[relation])
    store.call("plan_tasks", tasks=[{"description": f"Rotate {SECRET}", "tags": [SECRET]}])
    store.call("search_nodes", query=SECRET)
    store.call("recall", query=SECRET)
    store.refused("add_thought", sessionId=SECRET, **{SECRET: 1})
    store.refused("get_session", sessionId=f"{'x' * 70}{SECRET}")
    store.refused("run_tool", name=SECRET)
    for name in ("latex", "svg", "bundle"):
        store.call("export_session", sessionId=fork, format=name, outputDir=".")
    store.call("get_session", sessionId=fork)
    return session, fork


def all_that_it_returns(store, session, fork):
    asks = [("get_session", {"sessionId": one}) for one in (session, fork)]
    asks += [("get_session", {"sessionId": session, "at": "2"}), ("resume", {"sessionId": fork})]
    asks += [(tool, {}) for tool in ("read_graph", "list_tasks", "list_sessions")]
    asks += [("recall", {"query": "key expired revoked signs rotate"}), ("history", {"limit": 99})]
    answers = [store.send(*ask) for ask in asks]
    assert not any(answer.refused for answer in answers)
    return json.dumps(answers)


def test_no_file_holds_the_secret_and_no_running_server_returns_it(serve, cli, tmp_path, backend):
    server = serve(**backend)
    session, fork = plant(server)
    assert SECRET in all_that_it_returns(server, session, fork)
    head = cli("verify", "--json", **backend).json["head"]

    report = cli("redact", "-", "--yes", "--json", stdin=f"{SECRET}\n", **backend).json

    returned = all_that_it_returns(server, session, fork)
    assert SECRET[:8].lower() not in returned.lower()
    assert files_holding(tmp_path, SECRET[:8], "9fQ2xTz7Wv") == []
    token, graph = report["token"], server.call("read_graph")
    assert [one["name"] for one in graph["entities"]] == [token, "Billing"]
    assert graph["relations"] == [{"from": "Billing", "to": token, "relationType": "uses"}]
    assert f"{token} was revoked." in server.text("get_session", sessionId=fork)
    assert len(files_holding(tmp_path / "store" / "thoughtlog" / "sessions", "redacted")) == 6
    verdict = cli("verify", "--replay", "--head", head, "--json", **backend).json
    assert [(one["position"], one["records"]) for one in verdict["redactions"]] == [
        (report["position"], report["records"])
    ]


def test_checkpoints_and_search_indexes_lose_it_and_are_made_again(connect, run, tmp_path, backend):
    word, derived = "zqpassword", tmp_path / "store" / "thoughtlog" / "derived"

    def use_and_close():
        with closing(connect(**backend)) as store:
            return [store.call("search_nodes", query=word), store.call("recall", query=word)]

    with closing(connect(**backend)) as store:
        facts = [f"Fact {number} {'is long ' * 20}" for number in range(1200)]
        store.call("create_entities", entities=[entity("Many", *facts), entity("Key", word)])
    running = connect(**backend)
    assert running.call("recall", query=word)["hits"]
    use_and_close()
    kinds = {path.name.partition("-")[0] for path in files_holding(derived, word)}
    assert kinds == {"memory", "search"}

    run("redact", word, "--yes", **backend)
    running.close()  # it must not save what it still has in memory

    assert files_holding(tmp_path, word) == []
    named, recalled = use_and_close()
    assert named["entities"] == recalled["hits"] == []
    assert {path.name.partition("-")[0] for path in files_holding(derived, "redact")} == kinds


def test_another_machines_files_are_cleaned_by_running_it_there(
    connect, run, database_url, tmp_path
):
    here = {"THOUGHTLOG_DATABASE_URL": database_url}
    there = here | {"SESSION_DIR": tmp_path / "there"}
    with closing(connect(**there)) as store:
        plant(store)
    run("redact", SECRET, "--yes", **here)
    assert files_holding(tmp_path / "there", SECRET)
    run("redact", SECRET, "--yes", **there)
    assert files_holding(tmp_path, SECRET[:8], SECRET[-10:]) == []


def with_secret(value):
    if isinstance(value, dict):
        return {key: with_secret(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(with_secret, value)]
    return f"{SECRET} {value}" if isinstance(value, str) and " " in value else value


@pytest.mark.slow
def test_it_goes_from_whatever_any_tool_made_of_it(store, run, tmp_path):
    tools = [toolbox()[name] for name in toolbox().names()]
    answers = [
        store.send(tool.name, with_secret(dict(tool.example)) | {"idempotencyKey": tool.name})
        for tool in tools
        if not tool.open_world
    ]
    assert sum(not answer.refused for answer in answers) > 60
    run("redact", SECRET, "--yes")
    left = {
        record.body.tool
        for position, stored in rows(store.runtime.log, 0, len(answers))
        if re.search(b"(?i)sk.live|9fQ2xTz", stored) and (record := read_record(position, stored))
    }
    assert left == set()
    assert files_holding(tmp_path, "9fQ2xTz") == []
    assert run("verify", "--replay").code == 0
    for session in store.call("list_sessions", limit=100)["sessions"]:
        store.call("export_session", sessionId=session["id"], format="markdown")


def test_the_files_of_the_database_lose_it_too(connect, run, postgres, database_url):
    store = connect(THOUGHTLOG_DATABASE_URL=database_url)
    begin(store, f"Why is {SECRET} refused?")
    [(number,)] = execute(
        database_url, "SELECT oid FROM pg_database WHERE datname = current_catalog"
    )
    execute(database_url, "ANALYZE; CHECKPOINT")
    assert files_holding(postgres.data / "base" / str(number), SECRET)
    run("redact", SECRET, "--yes", THOUGHTLOG_DATABASE_URL=database_url)
    execute(database_url, "CHECKPOINT")
    assert files_holding(postgres.data / "base" / str(number), SECRET) == []


def test_without_yes_it_only_shows(store, run, tmp_path):
    plant(store)
    store.close()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    shown, preview = run("redact", SECRET).out, run("redact", SECRET, "--json").json
    assert "2  add_thought  The key [redacted] has expired." in shown
    assert "--yes" in shown
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    done = run("redact", SECRET, "--yes", "--json").json
    assert (done["records"], done["files"]) == (preview["records"], preview["files"])
    again = run("redact", SECRET, "--yes", "--json").json
    assert (again["records"], again["files"], again["position"]) == (0, [], None)


@pytest.mark.slow
def test_writers_meanwhile_lose_nothing(connect, backend):
    store, writer = connect(**backend), connect(**backend)
    session, written = begin(store, SECRET), []

    def write_between_records(done, total):
        if len(written) < 6:
            with ThreadPoolExecutor(1) as pool:
                written.append(pool.submit(add, writer, session, f"{SECRET} again").result())

    for _ in range(70):  # so many that they are copied outside the lock
        add(writer, session, "Before")
    redact(store.runtime, store.caller, Secret(SECRET), progress=write_between_records)
    written.append(add(writer, session, "After"))
    pages = writer.pages("get_session", sessionId=session)
    assert [node["id"] for page in pages for node in page["session"]["nodes"]][71:] == written
    assert SECRET not in json.dumps(pages)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_at_any_point_leaves_a_whole_store(connect, run, tmp_path):
    """The process dies before each of its file operations and commits in turn."""

    def killed_at(point, folder):
        if child := os.fork():
            return os.waitpid(child, 0)[1] != 0
        points = count(1)

        def die(frame, event, function):
            names = ("unlink", "replace", "fsync", "rmdir", "__exit__")
            owner = getattr(function, "__module__", "") or type(function.__self__).__name__
            is_point = function.__name__ in names and owner == "posix"
            is_commit = frame.f_code.co_name == "append" and owner == "Transaction"
            if (is_point or is_commit) and next(points) == point:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.setprofile(lambda frame, event, arg: event == "c_call" and die(frame, event, arg))
        try:
            run("redact", SECRET, "--yes", SESSION_DIR=folder)
        finally:
            os._exit(0)

    outcomes = []
    for point in count(1):
        folder = tmp_path / str(point)
        store = connect(SESSION_DIR=folder)
        add(store, begin(store, SECRET), SECRET)
        store.close()
        was_killed = killed_at(point, folder)
        verdict = run("verify", "--replay", "--json", SESSION_DIR=folder).json
        left = run("redact", SECRET, "--yes", "--json", SESSION_DIR=folder).json["records"]
        outcomes.append((verdict["records"], left))
        assert files_holding(folder, SECRET) == []
        if not was_killed:
            break
    assert set(outcomes) == {(2, 2), (3, 0)}
    assert len(outcomes) > 10


def test_a_project_and_an_agent_that_are_named_by_it_keep_their_history(connect, run, tmp_path):
    store = connect(SECRET, THOUGHTLOG_PROJECT=f"/home/{SECRET}")
    tell_story(store)
    run("redact", SECRET, "--yes", "--reason", f"{SECRET} leaked", THOUGHTLOG_PROJECT=SECRET)
    assert files_holding(tmp_path, SECRET) == []
    assert run("verify", "--replay").code == 0
    assert (
        len(store.call("list_sessions")["sessions"]) == len(store.call("list_tasks")["tasks"]) == 1
    )


def test_a_record_can_be_redacted_twice_and_no_further_change_hides_behind_that(store, run):
    begin(store, "alpha-key, beta-key and plain words")
    log = store.runtime.log
    [(_, original)] = log.scan(0, 1)
    for text in ("alpha-key", "beta-key"):
        run("redact", text, "--yes")
    assert len(run("verify", "--replay", "--json").json["redactions"]) == 2
    log.rewrite(lambda at, stored: stored.replace(b"plain", b"other"), lambda head: [])
    assert "Position 1: its content" in run("verify").err
    assert "does not verify" in run("redact", "other words", "--yes").err
    log.rewrite(lambda at, stored: original if at == 1 else stored, lambda head: [])
    assert "old content again" in run("verify").err


def test_in_the_users_export_folder_only_our_files_are_removed(connect, run, tmp_path):
    folder = tmp_path / "documents"
    store = connect(MCP_EXPORT_PATH=folder)
    session, clean = begin(store, SECRET), begin(store)
    ours, kept = (
        store.call("export_session", sessionId=one, format="latex", outputDir=".")["path"]
        for one in (session, clean)
    )
    theirs = folder / f"{session}_sequential_markdown.md"
    theirs.write_text(SECRET)
    os.utime(theirs, (1e9, 1e9))
    store.call("deepthinking_session", action="export", sessionId=session, outputDir=".")
    report = run("redact", SECRET, "--yes", "--json", MCP_EXPORT_PATH=folder).json
    assert (ours in report["files"], report["otherFiles"]) == (True, [str(theirs)])
    assert set(map(str, folder.rglob("*.*"))) == {kept, str(theirs)}


def test_no_tool_redacts(store):
    assert store.refused("redact", text=SECRET)["code"] == "unknown_tool"
