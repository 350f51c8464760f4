"""The .json, .md and .html files beside each session."""

import json
import re
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from testkit import sample_sessions
from thoughtlog.adapters.exporters import artifacts, sessions

THOUGHT = {"type": "evidence", "title": "Load", "content": "50 a second", "parents": ["n1"]}


def files(reply):
    return [Path(reply["artifacts"][name]) for name in ("jsonPath", "markdownPath", "htmlPath")]


def steps_in(path):
    return len(json.loads(path.read_text(encoding="utf-8"))["nodes"])


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def in_background(monkeypatch):
    """The other tests have it turned off."""
    monkeypatch.setattr(artifacts, "_QUIET_SECONDS", 0.01)


def test_the_files_are_named_after_the_title_and_link_to_each_other(connect, tmp_path):
    store = connect(THOUGHT_GRAPH_DIR="graphs")
    reply = store.call("begin_thinking", problem="Wie schwer?", title="Größe & Gewicht")
    stem = tmp_path / "home/graphs/thoughtlog/sessions" / f"gr-e-gewicht-{reply['sessionId'][:8]}"
    assert files(reply) == [stem.with_suffix(suffix) for suffix in (".json", ".md", ".html")]
    assert sorted(stem.parent.iterdir()) == sorted(files(reply))
    assert f"(<{stem.name}.html>)" in files(reply)[1].read_text(encoding="utf-8")


def test_the_json_file_is_the_session_that_get_session_gives(store):
    session = sample_sessions.queue_choice(store)
    fork = sample_sessions.what_if(store, session)
    store.call("revise_step", sessionId=session, nodeId="n4", newContent="Write it twice.")
    assert store.call("merge_sessions", sessionId=session, fromId=fork)["conflicts"]
    for one in (session, fork, sample_sessions.incident(store)):
        reply = store.call("get_session", sessionId=one)
        assert json.loads(files(reply)[0].read_text(encoding="utf-8")) == reply["session"]


def test_they_catch_up_after_a_quiet_moment_and_at_exit(connect, in_background):
    first, second = connect(), connect()
    reply = first.call("begin_thinking", problem="Which queue?")
    session, path = reply["sessionId"], files(reply)[0]
    first.call("add_thought", sessionId=session, **THOUGHT)
    eventually(lambda: steps_in(path) == 2)
    first.call("add_thought", sessionId=session, **THOUGHT)
    second.call("add_thought", sessionId=session, **THOUGHT)
    second.close()
    assert steps_in(path) == 4
    first.close()
    assert steps_in(path) == 4


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_a_reader_keeps_a_whole_file_while_it_is_replaced(store):
    reply = store.call("begin_thinking", problem="Which queue?")
    path = files(reply)[0]
    with path.open(encoding="utf-8") as reader:
        store.call("add_thought", sessionId=reply["sessionId"], **THOUGHT)
        store.call("get_session", sessionId=reply["sessionId"])
        assert (len(json.load(reader)["nodes"]), steps_in(path)) == (1, 2)


def test_a_write_does_not_wait_for_the_files_to_be_drawn(store, monkeypatch, in_background):
    reply, threads = store.call("begin_thinking", problem="Which queue?"), set()
    document_of = sessions.document_of

    def watched(*arguments):
        threads.add(threading.current_thread())
        return document_of(*arguments)

    monkeypatch.setattr(sessions, "document_of", watched)
    store.call("add_thought", sessionId=reply["sessionId"], **THOUGHT)
    store.call("revise_step", sessionId=reply["sessionId"], nodeId="n2", newContent="500 a second")
    eventually(lambda: steps_in(files(reply)[0]) == 3)
    assert len(threads) == 1
    assert threading.current_thread() not in threads


def test_the_report_marks_what_is_stale_and_what_a_revision_replaces(store):
    reply = store.call("get_session", sessionId=sample_sessions.queue_choice(store))
    report = files(reply)[1].read_text(encoding="utf-8")
    marked = re.findall(r"^## (n\d+): .* \((\w+)\)$", report, re.MULTILINE)
    assert marked == [("n3", "superseded"), ("n5", "stale"), ("n7", "stale"), ("n9", "stale")]
    assert "**Type:** evidence (revision) · **Parents:** n1 · **Revises:** n3" in report
    assert 'n3 -.->|"revised to"| n10' in report
    assert "class n3 is_superseded" in report
    assert "## Final answer\n\n> **Outdated" in report


def test_a_card_shows_its_branch(store):
    session = sample_sessions.queue_choice(store)
    drawing = store.call("export_session", sessionId=session, format="svg", inline=True)
    assert re.findall(r"↳ (\w+)", drawing["document"])[:2] == ["sql", "kafka"]


def test_current_files_are_left_alone_and_damaged_ones_are_drawn_again(store):
    reply = store.call("begin_thinking", problem="Which queue?")
    _, report, page = files(reply)
    texts, stamp = (report.read_bytes(), page.read_bytes()), page.stat().st_mtime_ns
    store.call("get_session", sessionId=reply["sessionId"])
    assert page.stat().st_mtime_ns == stamp
    for damage in (report.unlink, lambda: page.write_text("damaged")):
        damage()
        store.call("get_session", sessionId=reply["sessionId"], at=1)
        assert (report.read_bytes(), page.read_bytes()) == texts


def test_other_tools_get_files_only_when_asked_and_deleting_removes_them(connect, in_background):
    store = connect()
    folder = store.runtime.settings.artifact_dir
    session = sample_sessions.incident(store)
    store.close()
    assert not folder.exists()
    store = connect()
    store.call("export_session", sessionId=session)
    eventually(lambda: len(list(folder.glob("checkout-*"))) == 3)
    store.call("delete_session", sessionId=session)
    store.close()
    assert list(folder.iterdir()) == []


@pytest.mark.slow
def test_a_large_session_is_drawn_by_another_process_that_outlives_the_server(store, monkeypatch):
    session = sample_sessions.sprawl(store, 510)
    monkeypatch.setattr(sessions, "document_of", None)
    monkeypatch.setattr(artifacts, "_EXIT_SECONDS", 0)
    reply = store.call("finalize_thinking", sessionId=session, answer="Shard it.")
    store.close()
    eventually(lambda: "Shard it." in files(reply)[2].read_text(encoding="utf-8"))
    assert steps_in(files(reply)[0]) == 510


@pytest.mark.slow
def test_a_large_session_rests_between_drawings_and_holds_up_no_other(
    store, monkeypatch, in_background
):
    started, may_end = [], threading.Event()

    def start_drawing(self, *session_ids):
        started.append(session_ids)
        return SimpleNamespace(wait=lambda: not may_end.wait(60))

    def grow(session):
        return store.call("add_thought", sessionId=session, **THOUGHT)

    def let_the_files_catch_up():
        reply = grow(store.call("begin_thinking", problem="Small")["sessionId"])
        eventually(lambda: steps_in(files(reply)[0]) == 2)
        return reply["sessionId"]

    monkeypatch.setattr(artifacts.Artifacts, "_start_drawing", start_drawing)
    for name, value in {"_LARGE": 2, "_REST": 1e9}.items():
        monkeypatch.setattr(artifacts, name, value)
    grow(large := let_the_files_catch_up())
    eventually(lambda: started)
    grow(large)
    let_the_files_catch_up()
    may_end.set()
    let_the_files_catch_up()
    assert started == [(large,)]
    store.call("get_session", sessionId=large)
    eventually(lambda: len(started) == 2)
    grow(large)
    store.close()
    assert started == [(large,)] * 3


def test_a_folder_that_cannot_be_written_only_warns(connect, tmp_path):
    (tmp_path / "taken").write_text("a file")
    store = connect(THOUGHT_GRAPH_DIR=tmp_path / "taken")
    reply = store.call("begin_thinking", problem="Which queue?")
    assert "Check THOUGHT_GRAPH_DIR" in reply["warnings"][0]
    assert store.call("add_thought", sessionId=reply["sessionId"], **THOUGHT)["nodeId"] == "n2"
