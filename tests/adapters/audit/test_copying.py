"""`backup` and `migrate`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from testkit.folders import files_holding
from tests.adapters.audit.stories import add, begin, tell_story
from tests.adapters.stores.records import append
from thoughtlog.adapters.audit.copying import copy_log, copy_to_folder
from thoughtlog.adapters.stores.lmdb_log import LmdbLog
from thoughtlog.kernel.log.port import rows


def everything(store):
    return list(rows(store.runtime.log, 0, store.runtime.log.head().position))


def test_a_backup_taken_under_four_writers_opens_and_verifies(connect, cli, run, tmp_path, backend):
    store, copy, stop = connect(**backend), tmp_path / "a copy", threading.Event()
    session = store.call("thinking_start_session", task_description="Back up")["session_id"]
    under_way = threading.Barrier(5, timeout=60)

    def write(writer):
        add(writer, session, "Before the backup")
        under_way.wait()
        while not stop.wait(0.02):
            add(writer, session, "Perhaps during it")
        add(writer, session, "After it")

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, connect(**backend)) for _ in range(4)]
        try:
            under_way.wait()
            done = cli("backup", copy, "--json", **backend).json
        finally:
            stop.set()
    assert [one.result() for one in writers] == [None] * 4
    verdict = run("verify", "--replay", "--json", SESSION_DIR=copy).json
    assert (verdict["records"], verdict["head"]) == (done["records"], done["head"])
    restored = connect(SESSION_DIR=copy)
    assert 4 < done["records"] < len(everything(store))
    assert everything(restored) == everything(store)[: done["records"]]
    assert add(restored, session, "Goes on") == f"n{done['records'] + 1}"


def test_a_later_backup_copies_what_is_new_and_loses_what_was_redacted(store, run, tmp_path):
    session, copy = tell_story(store), tmp_path / "copy"
    assert run("backup", copy, "--json").json["copied"] == 8
    add(store, session, "Later")
    assert run("backup", copy, "--json").json["copied"] == 1
    run("redact", "5,000 a second", "--yes")
    assert files_holding(copy, "5,000 a second")
    run("backup", copy)
    assert not files_holding(copy, "5,000 a second")
    assert run("verify", "--json", SESSION_DIR=copy).json == run("verify", "--json").json


def test_a_redaction_in_the_middle_of_a_backup_reaches_the_copy(store, run, tmp_path):
    tell_story(store)
    once = [lambda: run("redact", "5,000 a second", "--yes")]
    done = copy_to_folder(store.runtime.log, tmp_path / "copy", lambda *_: once and once.pop()())
    assert done.records == 9
    assert not files_holding(tmp_path / "copy", "5,000 a second")


def test_a_backup_that_is_broken_off_leaves_no_store(store, tmp_path):
    tell_story(store)
    with pytest.raises(ZeroDivisionError):
        copy_to_folder(store.runtime.log, tmp_path / "copy", lambda *_: 1 / 0)
    assert not list((tmp_path / "copy").rglob("*.mdb"))


def test_a_backup_never_replaces_another_history(store, connect, run, tmp_path):
    tell_story(store)
    other = connect(SESSION_DIR=tmp_path / "other")
    begin(other)
    before = everything(other)
    assert "holds calls that" in run("backup", tmp_path / "other").err
    assert "is the store itself" in run("backup", tmp_path / "store").err
    assert everything(other) == before


def test_a_damaged_store_makes_no_backup(store, run, tmp_path):
    tell_story(store)
    store.runtime.log.rewrite(
        lambda _, stored: stored.replace(b"One table", b"Two table"), lambda _: []
    )
    assert "Position 3" in run("backup", tmp_path / "copy").err
    assert not list((tmp_path / "copy").rglob("*.mdb"))


def test_migrating_there_and_back_keeps_every_byte(
    store, connect, cli, run, database_url, tmp_path
):
    session, there = tell_story(store), {"THOUGHTLOG_DATABASE_URL": database_url}
    run("redact", "50 a second", "--yes")
    before = run("verify", "--replay", "--json").json
    assert cli("migrate", database_url, "--json").json["head"] == before["head"]
    assert run("verify", "--replay", "--json", **there).json == before
    add(store, session, "Written before the servers were switched")
    assert run("migrate", database_url, "--json", **there).json["copied"] == 1
    database = connect(**there)
    assert everything(database) == everything(store)

    add(database, session, "Written in the database")
    assert "holds calls that" in run("migrate", database_url).err
    for folder in (tmp_path / "store", tmp_path / "new"):
        run("migrate", folder, **there)
        assert everything(connect(SESSION_DIR=folder)) == everything(database)


def test_a_copy_that_was_broken_off_goes_on_where_it_was(connect, database_url, tmp_path):
    target = connect(THOUGHTLOG_DATABASE_URL=database_url).runtime.log
    with closing(LmdbLog(tmp_path / "source")) as source:
        append(source, *[["a"]] * 5, text="x" * 2**21)
        with pytest.raises(ZeroDivisionError):
            copy_log(source, target, lambda *_: 1 / 0)
        assert target.head().position == 2
        assert copy_log(source, target).copied == 3
        assert target.head()[:3] == source.head()[:3]


def test_another_kind_of_url_is_not_taken_for_a_folder(cli, tmp_path):
    done = cli("migrate", "mysql://me:hunter2@db/x")
    assert (done.code, "hunter2" in done.err, list(tmp_path.iterdir())) == (2, False, [])
