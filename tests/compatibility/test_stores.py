"""What a release stored opens, whole, in every later one."""

import json
import lzma
from contextlib import closing
from typing import get_args

import pytest
from msgspec import msgpack

from testkit.connections import Local, environment
from testkit.faults.checker import holdings
from testkit.invoking import invoke
from tests.compatibility.specimen import KEYED, SPECIMENS
from thoughtlog.adapters.host.views import FOLDS as PROJECTION_NAMES
from thoughtlog.adapters.host.views import projection_named
from thoughtlog.kernel.log.port import records
from thoughtlog.kernel.log.record import FORMAT

NAMES = sorted(path.name for path in SPECIMENS.iterdir())


def unpack(name, folder):
    path = folder / "store" / "thoughtlog" / "data.mdb"
    path.parent.mkdir(parents=True)
    path.write_bytes(lzma.decompress((SPECIMENS / name / "data.mdb.xz").read_bytes()))
    return json.loads(lzma.decompress((SPECIMENS / name / "expected.json.xz").read_bytes()))


def narrowed(now, then):
    """`now` without the fields that it has gained since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: narrowed(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(narrowed, now, then))
    return now


@pytest.mark.parametrize("name", NAMES)
def test_a_released_store_verifies_reads_as_it_did_and_takes_writes(name, tmp_path, cli, connect):
    expected = unpack(name, tmp_path)
    verified = cli("verify", "--replay", "--head", expected["head"], "--json").json
    assert verified["records"] == expected["records"]

    store = connect(THOUGHTLOG_MAX_REPLY=0)
    for tool, arguments, then in expected["reads"]:
        assert narrowed(store.call(tool, **arguments), then) == then
    assert store.call("plan_tasks", **KEYED)["position"] < expected["records"]
    for session in store.call("list_sessions")["sessions"]:
        step = {"type": "evidence", "title": "New", "content": "Written later", "parents": ["n1"]}
        store.call("add_thought", sessionId=session["id"], **step)
        assert "Written later" in store.text("export_session", sessionId=session["id"])


@pytest.fixture
def grounds(tmp_path):
    """What its recorded reads leave out is expected as specimen.py wrote it."""
    unpack("format-1-grounds", tmp_path)


def test_former_facts_and_a_merged_projects_names_are_kept(grounds, connect):
    def facts(store, query, **when):
        return [
            hit["text"] for hit in store.call("recall", query=query, kinds=["fact"], **when)["hits"]
        ]

    assert facts(connect(), "Postgres", trueOn="2021-01-01") == ["Postgres 14"]
    assert facts(connect(), "Postgres", trueOn="2019-01-01") == []
    for name in ("side", "aside"):
        store = connect(THOUGHTLOG_PROJECT=name)
        [found] = store.call("memory_query", keyword="flag")["observations"]
        [former] = found["observation"]["replaces"]
        assert "The flag is on" in store.text("why", ref=f"fact:{former}")


def test_stored_anchors_still_tell_layout_from_a_change(grounds, connect, tmp_path):
    (code := tmp_path / "code").mkdir()
    store = connect(THOUGHTLOG_WORKSPACE=code)
    for parameter, stale in (("retry_limit", 0), ("attempts", 1)):
        (code / "db.py").write_text(f"# Pools\ndef open_pool( {parameter} ):\n    ...\n")
        assert store.call("memory_query", keyword="open_pool", stale=True)["count"] == stale
    assert "no longer has the parameter retry_limit" in store.text("resume")


def test_stored_lines_are_recomputed(grounds, store):
    [hit, *_] = store.call("recall", query="rest load GB", kinds=["step"])["hits"]
    given = {"sessionId": hit["ref"].partition("#")[0], "lines": ["load = 4 GB"]}
    values = {one["name"]: one["value"] for one in store.call("calculate", **given)["values"]}
    assert values == {"load": 4, "rest": 0.25, "fits": True}


def test_stored_versions_reach_a_new_teammate(grounds, connect, tmp_path):
    stores = [{}, {"SESSION_DIR": tmp_path / "teammate"}]
    for settings in stores:
        assert invoke(environment(tmp_path, **settings), "sync", tmp_path / "shared").code == 0
    ours, theirs = (holdings(connect(**one).runtime.now(), "default") for one in stores)
    assert ours == theirs
    assert "The limit is 20" in str(theirs)


def test_the_specimens_hold_this_format_and_every_type_of_event(tmp_path):
    held = set()
    for name in NAMES:
        unpack(name, tmp_path / name)
        with closing(Local(environment(tmp_path / name))) as store:
            for record in records(store.runtime.log, 0, store.runtime.now().position):
                for change in record.body.changes:
                    kind = change.stream.partition("/")[0]
                    held |= {(kind, msgpack.decode(event)["event"]) for event in change.events}
    declared = {
        (name, event.__struct_config__.tag)
        for name in PROJECTION_NAMES
        for events in [projection_named(name).events]
        for event in get_args(events) or [events]
    }
    assert held == declared
    assert any(name.startswith(f"format-{FORMAT}") for name in NAMES)
