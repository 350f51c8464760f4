"""Damaged records and pages: they are never served or copied, and `repair` gives a way out."""

import json
import mmap
import struct
from contextlib import closing
from random import Random

import pytest

from testkit.faults import bits
from testkit.folders import files_holding
from testkit.histories import add_sessions
from testkit.postgres import execute
from tests.adapters.audit.stories import add, begin, read, tell_story
from tests.adapters.audit.test_verify import tamper
from thoughtlog.adapters.stores.lmdb_file import filing_key, position_key
from thoughtlog.adapters.stores.lmdb_pages import Pages
from thoughtlog.kernel.log.port import unchecked_rows
from thoughtlog.projections.session.fold import SESSION


def everything(store):
    log = store.runtime.log
    return dict(unchecked_rows(log, 0, log.head().position))


def remember(store, name, *facts):
    entity = {"name": name, "entityType": "service", "observations": list(facts)}
    return store.call("create_entities", entities=[entity])["position"]


def facts(store):
    return {one["name"]: one["observations"] for one in store.call("read_graph")["entities"]}


@pytest.fixture
def damage(tmp_path):
    def replace(store, position, old, new, url=None):
        [(_, stored)] = store.runtime.log.scan(position - 1, position)
        assert old in stored
        bits.replace_record(
            url or tmp_path / "store", position, stored, stored.replace(old, new, 1)
        )

    return replace


def test_a_changed_digit_is_never_served_or_copied_and_a_backup_mends_it(
    connect, run, damage, backend, tmp_path
):
    store, copy = connect(**backend), tmp_path / "copy"
    remember(store, "Orders", "Peaks at 5000")
    run("backup", copy, **backend)
    remember(store, "Billing", "Owns invoices")
    before, saved = everything(store), bits.data_file(copy).read_bytes()
    damage(store, 1, b"5000", b"5001", backend.get("THOUGHTLOG_DATABASE_URL"))
    for tool, arguments in [("read_graph", {}), ("recall", {"query": "peaks"}), ("history", {})]:
        refusal = connect(**backend).refused(tool, **arguments)
        assert (refusal["code"], "thoughtlog repair" in refusal["message"]) == (
            "store_damaged",
            True,
        )
    assert [run(*one, **backend).code for one in (["log"], ["backup", copy])] == [1, 1]
    assert bits.data_file(copy).read_bytes() == saved

    assert "Would mend 1 record (position 1)" in run("repair", "--from", copy, **backend).out
    assert run("verify", **backend).code == 1
    report = run("repair", "--from", copy, "--yes", "--json", **backend).json
    assert (report["mended"], report["lost"], report["position"]) == ([1], [], 3)
    assert files_holding(tmp_path / "store", "5001") == [tmp_path / report["keptFile"]]
    assert before.items() < everything(store).items()
    assert facts(store)["Orders"] == ["Peaks at 5000"]
    assert "nothing to repair" in run("repair", "--yes", **backend).out


def test_a_lost_call_is_named_and_the_calls_after_it_keep_their_sense(store, connect, run, damage):
    session = tell_story(store)
    store.call("add_observations", observations=[{"entityName": "Orders", "contents": ["Later"]}])
    [task] = store.call("list_tasks")["tasks"]
    store.call("plan_tasks", tasks=[{"description": "Fill it", "dependsOn": [task["id"]]}])
    head = run("verify", "--json").json["head"]
    for position, text in [(2, b"peak"), (4, b"Uses"), (5, b"Create")]:
        damage(store, position, text, b"\xff" + text[1:])
    text = run("repair", "--yes").out
    assert "Set aside 3 records (positions 2, 4, 5)" in text
    assert f"changed session {session}" in text
    assert "at 50 a second" in text
    assert "still proves all records up to it, except the content of those set aside" in text
    verdict = run("verify", "--replay", "--head", head, "--json").json
    assert (verdict["redactions"], verdict["repairs"][0]["lost"]) == ([], [2, 4, 5])
    for one in (store, connect()):
        nodes = read(one, session)["nodes"]
        assert [(node["id"], node["status"]) for node in nodes] == [
            *[("n1", "active"), ("n2", "superseded"), ("n3", "active"), ("n4", "active")]
        ]
        assert (nodes[1]["title"], nodes[2]["stale"]) == ("[lost]", True)
        assert facts(one) == {"Orders": ["Later"]}
        assert [task["status"] for task in one.call("list_tasks")["tasks"]] == ["blocked", "todo"]


def test_a_backup_keeps_what_a_repair_set_aside_until_it_is_fetched(store, run, damage, tmp_path):
    session, copy = tell_story(store), tmp_path / "copy"
    run("backup", copy)
    damage(store, 3, b"One table", b"Two table")
    run("repair", "--yes")
    assert not files_holding(tmp_path / "store" / "thoughtlog" / "sessions", "table is enough")
    assert "repair --from" in run("backup", copy).err
    assert run("repair", "--from", copy, "--yes", "--json").json["mended"] == [3]
    assert read(store, session)["nodes"][2]["content"] == "One table is enough."
    assert run("backup", copy).code == run("verify", "--replay", SESSION_DIR=copy).code == 0


def test_a_backup_never_brings_back_a_redacted_text(store, run, damage, tmp_path):
    tell_story(store)
    run("backup", tmp_path / "copy")
    run("redact", "One table", "--yes")
    damage(store, 3, b"enough", b"Enough")
    for _ in range(2):
        run("repair", "--from", tmp_path / "copy", "--yes")
        assert not files_holding(tmp_path / "store", "One table")


def test_a_damaged_redaction_does_not_take_the_redacted_records_with_it(store, run, damage):
    session = tell_story(store)
    run("redact", "One table", "--yes")
    damage(store, 9, b"token", b"\xffoken")
    assert [one["position"] for one in run("repair", "--yes", "--json").json["lost"]] == [9]
    assert read(store, session)["nodes"][2]["content"].endswith("] is enough.")


def test_a_missing_record_breaks_the_chain_and_verify_says_so(connect, run, backend, tmp_path):
    session = begin(store := connect(**backend))
    for number in range(3):
        add(store, session, f"Step {number}", f"n{number + 1}")
    before = everything(store)
    head = run("verify", "--json", **backend).json["head"]
    if backend:
        execute(*backend.values(), "DELETE FROM thoughtlog_records WHERE position = 2")
    else:
        bits.replace_record(tmp_path / "store", 2, before[2], bytes(len(before[2])))
    assert "The chain is broken at 3" in run("repair", "--yes", **backend).out
    assert "The chain is broken at 3" in run("verify", "--head", head, "--replay", **backend).out
    assert [at for at, stored in before.items() if everything(store)[at] != stored] == [2]
    nodes = read(connect(**backend), session)["nodes"]
    assert [(one["id"], one["parents"]) for one in nodes[2:]] == [("n3", ["n2"]), ("n4", ["n3"])]


def test_a_flip_outside_the_body_loses_nothing(store, run, tmp_path):
    tell_story(store)
    state = run("verify", "--replay", "--json").json["state"]
    for offset in (0, 2, 20, 36, 50, 69, 70, 100):
        stored = everything(store)[3]
        bits.replace_record(tmp_path / "store", 3, stored, bits.flipped(stored, offset, 7))
        assert run("repair", "--yes", "--json").json["lost"] == []
        assert run("verify", "--replay", "--json").json["state"] == state


def test_a_time_that_is_far_out_is_not_served(store, connect, tmp_path):
    remember(store, "Orders", "Peaks at 5000")
    remember(store, "Billing", "Owns invoices")
    stored = everything(store)[1]
    bits.replace_record(tmp_path / "store", 1, stored, bits.flipped(stored, 74, 0))
    assert connect().refused("read_graph")["code"] == "store_damaged"


@pytest.mark.slow
def test_damaged_page_headers_are_reported_and_lose_nothing(connect, run, tmp_path):
    session = begin(store := connect())
    for number in range(60):
        add(store, session, f"Step {number}")
    expected, random, found = read(store, session), Random(1), 0
    store.close()
    sound = (path := bits.data_file(tmp_path / "store")).read_bytes()
    for _ in range(25):
        path.write_bytes(sound)
        bits.flip_page_header(tmp_path / "store", random)
        if run("verify").code:
            found += 1
            assert run("repair", "--yes", "--json").json["lost"] == []
        store = connect()
        assert read(store, session) == expected
        store.close()
    assert found


def test_a_long_record_outlives_the_page_that_points_at_it(store, connect, run, tmp_path):
    add(store, session := begin(store), "Long " * 2_000)
    stored = everything(store)
    store.close()
    content = (path := bits.data_file(tmp_path / "store")).read_bytes()
    for offset in range(0, len(content), mmap.PAGESIZE):
        if stored[1] in content[offset : offset + mmap.PAGESIZE]:
            bits.overwrite(path, offset, bytes(mmap.PAGESIZE))
    assert [one["position"] for one in run("repair", "--yes", "--json").json["lost"]] == [1]
    assert everything(connect())[2] == stored[2]
    assert [node["title"] for node in read(connect(), session)["nodes"]] == ["[lost]", "Step"]


def test_a_file_that_is_cut_short_gets_its_end_from_a_backup(store, connect, run, tmp_path):
    session = tell_story(store)
    expected = read(store, session)
    run("backup", tmp_path / "copy")
    store.close()
    bits.data_file(tmp_path / "store").write_bytes(b"")
    assert "No record is left" in run("repair", "--yes").err
    assert run("repair", "--from", tmp_path / "copy", "--yes").code == 0
    assert read(connect(), session) == expected


@pytest.mark.parametrize("bit", [20, 36, 63])
def test_an_end_stated_far_beyond_the_file_is_damage(store, connect, run, tmp_path, bit):
    expected = read(store, session := tell_story(store))
    store.close()
    content = (path := bits.data_file(tmp_path / "store")).read_bytes()
    for offset in (136, mmap.PAGESIZE + 136):  # where each meta page states the last page
        [last] = struct.unpack_from("N", content, offset)
        bits.overwrite(path, offset, struct.pack("N", last | 1 << bit))
    assert connect().send("list_sessions", {}).data["code"] == "store_damaged"
    assert run("repair", "--yes", "--json").json["lost"] == []
    assert read(connect(), session) == expected


def test_a_wrong_index_is_built_again(store, run):
    tamper(store, "labels", filing_key(f"session/{tell_story(store)}", 3))
    assert run("repair", "--yes", "--json").json["applied"]
    assert run("verify", "--replay").code == 0


def test_only_a_backup_of_this_store_is_taken(store, connect, run, tmp_path):
    tell_story(store)
    tell_story(connect(SESSION_DIR=tmp_path / "other"))
    tamper(store, "records", position_key(3), b"junk")
    for folder, cause in [("other", "another history"), ("store", "itself"), ("no", "no backup")]:
        assert cause in run("repair", "--from", tmp_path / folder, "--yes").err
    assert not json.loads(run("verify", "--json").out)["ok"]


@pytest.mark.parametrize("tree", [b"records", b"labels"])
@pytest.mark.parametrize("page", ["leaf", "branch"])
def test_a_flipped_bit_in_a_key_is_found_and_repaired(connect, run, tmp_path, tree, page):
    [session] = add_sessions(tmp_path / "store", 1, 200)
    content = (path := bits.data_file(tmp_path / "store")).read_bytes()
    [size] = struct.unpack_from("I", content, 40)
    with closing(Pages(path)) as pages:
        root = pages.trees()[tree].root * size
    node = root + struct.unpack_from("H", content, root + 18)[0]
    if page == "leaf":
        leaf = struct.unpack_from("I", content, node)[0] * size
        node = leaf + struct.unpack_from("H", content, leaf + 18)[0]
    at = node + 8 + struct.unpack_from("H", content, node + 6)[0] - 2
    bits.overwrite(path, at, bits.flipped(content[at : at + 1], 0, 0))
    assert "are out of order" in run("verify", "--replay").err
    assert run("repair", "--yes", "--json").json["lost"] == []
    assert run("verify", "--replay").code == 0
    assert len(connect().runtime.now().state(SESSION, session).nodes) == 200


def test_a_key_that_is_damaged_into_the_next_position_adds_no_call(run, tmp_path):
    add_sessions(tmp_path / "store", 1, 40)
    path = bits.data_file(tmp_path / "store")
    bits.overwrite(path, path.read_bytes().index(position_key(9) + b"\x94"), position_key(41))
    assert run("repair", "--yes", "--json").json["position"] == 41
