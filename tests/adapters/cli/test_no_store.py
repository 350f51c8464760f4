"""Reading where there is no store."""

import pytest

from testkit.connections import environment
from thoughtlog.adapters.cli.doctor.settings import check_settings
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.stores import open_log
from thoughtlog.adapters.stores.awaited import AwaitedLog


@pytest.mark.parametrize(
    "command",
    "sessions;log;tasks;search a;projects;replay;check;export memory;resume;resume a;memory".split(
        ";"
    ),
)
def test_reading_starts_no_store(run, tmp_path, command):
    (workspace := tmp_path / "code").mkdir()
    done = run(*command.split(), THOUGHTLOG_WORKSPACE=workspace)
    assert (done.code, done.err.count("There is no store in")) == (0, 1)
    assert not (tmp_path / "store").exists()


def test_a_failure_says_that_there_is_no_store(run, tmp_path):
    for command in (["show", "ab"], ["forget", "f_00000000"], ["task", "done", "abcdefab"]):
        assert "There is no store in" in run(*command).err
    assert not (tmp_path / "store").exists()


def test_the_doctor_starts_no_store_and_calls_a_project_by_its_name(run, cli, tmp_path):
    assert "There is no store" in cli("doctor").out
    assert list(tmp_path.iterdir()) == []
    (folder := tmp_path / "code").mkdir()
    run("remember", "A fact", THOUGHTLOG_PROJECT=folder)
    run("projects", "rename", ".", "shop", THOUGHTLOG_PROJECT=folder)
    settings = Settings(environment(tmp_path, THOUGHTLOG_PROJECT=folder))
    assert 'Project "shop"' in list(check_settings(settings, "settings"))[-1].detail


def test_a_reader_sees_the_store_once_someone_has_made_it(connect, tmp_path, cleanup, backend):
    log = AwaitedLog(open_log(Settings(environment(tmp_path, **backend))))
    cleanup.callback(log.close)
    assert (empty := log.wait(log.head(), 0.01)).position == 0
    assert not log.exists()
    connect(**backend).call("remember", text="A fact")
    assert [position for position, _ in log.scan(0, log.wait(empty, 5).position)] == [1]
