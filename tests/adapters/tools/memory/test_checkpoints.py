import logging
import shutil

import pytest

from tests.adapters.tools.memory.graphs import (
    create,
    entity,
    graph,
    names,
    observe,
    relate,
    relation,
)
from thoughtlog.adapters.stores.checkpoints import MemoryCheckpoints
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.projections.memory import fold


@pytest.fixture
def saved(connect, tmp_path, eager_checkpoints):
    """The checkpoint of a memory that was written at positions 1 and 2."""
    writer = connect()
    create(writer, *(entity(f"e{n}", f"fact {n}") for n in range(200)))
    relate(writer, relation("e1", "knows", "e2"))
    writer.close()
    [path] = (tmp_path / "store" / "thoughtlog" / "derived").glob("memory-*")
    return path


def answers(store):
    found = store.call("search_nodes", query="FACT 2")
    return names(found), found["relations"], graph(store), graph(store, at=1)


def test_a_new_process_folds_only_what_came_after_the_checkpoint(saved, connect, monkeypatch):
    earlier = saved.read_bytes()
    writer = connect()
    observe(writer, "e7", "later")
    writer.close()
    saved.write_bytes(earlier)
    folded, apply = [], fold._Draft.apply
    monkeypatch.setattr(fold._Draft, "apply", lambda d, e: (folded.append(e.position), apply(d, e)))
    assert connect().call("open_nodes", names=["e7"])["entities"] == [
        entity("e7", "fact 7", "later")
    ]
    assert folded == [3]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"fact", b"fake"),
        lambda data: data[:200] + bytes(50) + data[250:],
    ],
    ids=["emptied", "cut", "reworded", "zeroed"],
)
def test_a_damaged_checkpoint_changes_no_answer(saved, connect, damage):
    reader = connect()
    expected = answers(reader)
    reader.close()
    saved.write_bytes(damage(saved.read_bytes()))
    assert answers(connect()) == expected


def test_a_checkpoint_gives_the_same_answers_on_each_store(
    connect, backend, tmp_path, eager_checkpoints
):
    writer = connect(**backend)
    create(writer, entity("e1", "fact 1"), entity("e2", "fact 2"))
    relate(writer, relation("e1", "knows", "e2"))
    expected = answers(writer)
    writer.close()
    [path] = (tmp_path / "store").rglob("memory-*")
    assert answers(connect(**backend)) == expected
    path.unlink()
    assert answers(connect(**backend)) == expected


def test_the_checkpoint_of_another_log_is_not_used(saved, connect, tmp_path):
    other = connect(SESSION_DIR=tmp_path / "other")
    for name in "abc":
        create(other, entity(name))
    other.close()
    shutil.copy(saved, tmp_path / "other" / "thoughtlog" / "derived")
    assert names(graph(connect(SESSION_DIR=tmp_path / "other"))) == ["a", "b", "c"]


def test_a_store_that_is_busy_when_one_is_due_is_no_crash(
    store, eager_checkpoints, monkeypatch, caplog
):
    def busy(*_):
        raise StoreFault("store_busy", "Another process holds the lock.")

    monkeypatch.setattr(MemoryCheckpoints, "_save", busy)
    with caplog.at_level(logging.INFO, "thoughtlog"):
        create(store, entity("e", "fact"))
        store.close()
    [said] = (one for one in caplog.records if "holds the lock" in one.getMessage())
    assert (said.levelname, said.exc_info) == ("INFO", None)
