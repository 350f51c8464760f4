"""The quick ways that `verify` takes on a large store, made to apply to a small one."""

import struct
from contextlib import closing
from random import Random

import lmdb
import pytest

from testkit.faults import bits
from tests.adapters.stores.records import append
from thoughtlog.adapters.audit import chain
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.stores import lmdb_pages, open_log
from thoughtlog.adapters.stores.lmdb_pages import Pages
from thoughtlog.adapters.workers import pool
from thoughtlog.kernel.log.record import stated_hash

RECORDS = 2_100
MIDDLE = 1_024


@pytest.fixture
def settings(tmp_path):
    return Settings({"SESSION_DIR": str(tmp_path)})


@pytest.fixture
def stored(settings):
    """Some are on overflow pages, and the tree of records has three levels."""
    with closing(open_log(settings)) as log:
        long = append(log, *[["long"]] * 20, text="x" * 5_000)
        return long + append(log, *[["short"]] * (RECORDS - 20), text="x" * 500)


@pytest.fixture
def check(settings, monkeypatch):
    """Gives the chain, and the positions after which this process read a batch itself."""
    monkeypatch.setattr(chain, "_WORTH_A_WORKER", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 2)

    def check(earlier=None, named=settings):
        with closing(open_log(settings)) as log:
            scan, read = log.scan, []
            log.scan = lambda after, upto: read.append(after) or scan(after, upto)
            return chain.check_chain(log, earlier, settings=named), read

    return check


def damage(folder, stored, position):
    record = stored[position - 1]
    bits.replace_record(folder, position, record, bits.flipped(record, len(record) - 9, 0))


def test_a_worker_hashes_the_second_half(settings, check, backend):
    settings.environ |= backend
    with closing(open_log(settings)) as log:
        stored = append(log, *[[]] * RECORDS)
    found, read = check()
    assert (found.findings.count, found.head.hash) == (0, stated_hash(stored[-1]))
    assert max(read) < MIDDLE


def test_damage_is_named_in_either_half_and_where_they_meet(stored, check, tmp_path):
    for position in (positions := [30, MIDDLE, MIDDLE + 1, RECORDS]):
        damage(tmp_path, stored, position)
    found, _ = check(earlier=stated_hash(stored[1_799]))
    assert [problem.position for problem in found.findings.listed] == positions
    assert found.earlier_at == 1_800


@pytest.mark.parametrize("failure", ["no process", "it ends", "another store"])
def test_what_the_worker_did_not_do_is_done_here(stored, check, tmp_path, monkeypatch, failure):
    named = Settings({"SESSION_DIR": str(tmp_path / "copy")})
    (copy := bits.data_file(tmp_path / "copy")).parent.mkdir(parents=True)
    copy.write_bytes(bits.data_file(tmp_path).read_bytes())
    damage(tmp_path, stored, 2_000)
    if failure == "no process":
        monkeypatch.setattr("sys.executable", str(tmp_path / "absent"))
    elif failure == "it ends":
        monkeypatch.setattr(pool._Worker, "start", lambda self, *_: self.process.kill())
    assert [problem.position for problem in check(named=named)[0].findings.listed] == [2_000]


def outcome(path, *, in_bulk):
    with closing(Pages(path)) as pages:
        try:
            trees = pages.trees().values()
            return [pages.check(tree, b"", None, 2_000, in_bulk=in_bulk) for tree in trees]
        except lmdb.CorruptedError as error:
            return str(error)


def test_the_sieve_passes_no_page_that_fails_by_itself(stored, tmp_path, monkeypatch):
    monkeypatch.setattr(lmdb_pages, "_WORTH_SIEVING", 0)
    sound, random, refused = (path := bits.data_file(tmp_path)).read_bytes(), Random(1), 0
    [size] = struct.unpack_from("I", sound, 40)
    for _ in range(100):
        page = random.randrange(2, len(sound) // size) * size
        node = struct.unpack_from("H", sound, page + 16)[0] % (size - 8)
        at = page + random.choice([random.randrange(22), node + random.randrange(8)])
        bits.overwrite(path, at, bits.flipped(sound[at : at + 1], 0, random.randrange(8)))
        found = outcome(path, in_bulk=True)
        assert found == outcome(path, in_bulk=False)
        refused += isinstance(found, str)
        bits.overwrite(path, at, sound[at : at + 1])
    assert 30 < refused < 100


def test_a_sound_page_on_the_wrong_level_is_damage(stored, tmp_path):
    content = (path := bits.data_file(tmp_path)).read_bytes()
    [size] = struct.unpack_from("I", content, 40)
    with closing(Pages(path)) as pages:
        root = pages.trees()[b"records"].root
    first_child = root * size + struct.unpack_from("H", content, root * size + 16)[0]
    [child] = struct.unpack_from("I", content, first_child)
    leaf = content.index(stored[-1]) // size
    if struct.unpack_from("H", content, child * size + 10) != (1,):
        pytest.skip("with pages this large the tree has two levels")
    bits.overwrite(path, first_child, struct.pack("I", leaf))
    assert outcome(path, in_bulk=False) == f"page {leaf} is damaged"
