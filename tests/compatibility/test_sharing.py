"""The first release, taken from git, serves the same store as this one."""

import pytest

from testkit.connections import Remote, environment
from testkit.graphs import Graph, plan
from testkit.release import RELEASE, unpack_release
from tests.adapters.tools.memory.graphs import create, entity, graph, observe
from thoughtlog.kernel.log.port import rows


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    if not unpack_release(folder := tmp_path_factory.mktemp("release")):
        pytest.skip(f"this checkout lacks the commit {RELEASE}")
    return folder / "src"


@pytest.fixture
def start_release(source, tmp_path, cleanup):
    def start():
        release = Remote(environment(tmp_path, PYTHONPATH=source))
        cleanup.callback(release.close)
        return release

    return start


def ids(store):
    found = store.call("memory_query")["observations"]
    return {hit["observation"]["text"]: hit["observation"].get("id") for hit in found}


def stored(store):
    return [bytes(row) for _, row in rows(store.runtime.log, 0, store.runtime.now().position)]


def test_it_writes_until_something_new_is_used_and_then_only_reads(start_release, store, cli):
    old = start_release()
    create(old, entity("DB", "Postgres 14", "One node"))
    assert set(ids(old).values()) == {None}
    before, known = stored(store), ids(store)
    assert len(set(known.values()) - {None}) == 2

    session = Graph(store)
    step = session.add("It fits in memory", "n1")
    observe(store, "DB", "One node", "Small", basedOn=[session.ref(step)])
    store.call("remember", text="Backups are nightly", about="DB")
    plan(store, "Measure it", session.ref(step))
    assert session.through(old).revise(step)["affected"]["facts"] == ["DB"]
    observe(old, "DB", "Written by the release")
    assert ids(store).items() >= known.items()

    fork = session.fork()
    cited = session.add("No MERGE", "n1", basedOn=[known["Postgres 14"]])
    task = plan(store, "Work around it", known["Postgres 14"])
    refusals = [
        old.refused("delete_entities", entityNames=["DB"]),
        old.refused("complete_task", id=task),
        old.refused("merge_sessions", sessionId=fork.id, fromId=session.id),
        session.through(old).refused("confirm_step", nodeId=cited, reason="It holds"),
    ]
    assert {one["code"] for one in refusals} == {"upgrade_needed"}

    store.call("remember", text="Postgres 16", replaces=[known["Postgres 14"]])
    assert ids(old).keys() == ids(store).keys()
    assert cited in session.through(old).stale()
    assert "Upgrade" in old.call("read_graph")["warnings"][0]
    assert stored(store)[: len(before)] == before
    assert cli("verify", "--replay").code == 0


def test_neither_reads_the_checkpoint_of_the_other(start_release, connect, tmp_path):
    entities = [entity(f"e{n}", f"{n} {'x' * 700}") for n in range(200)]
    first = start_release()
    create(first, *entities)
    first.close()
    [checkpoint] = (tmp_path / "store" / "thoughtlog" / "derived").glob("memory-*")
    theirs, store = checkpoint.read_bytes(), connect()
    assert graph(store)["entities"] == entities
    store.close()
    assert checkpoint.read_bytes() != theirs
    assert start_release().call("open_nodes", names=["e7"])["entities"] == [entities[7]]


def test_it_hands_out_nothing_that_is_cancelled_or_assigned(start_release, connect):
    old, store = start_release(), connect()
    items = [{"description": name} for name in ("First", "Second", "Third")]
    first, second, third = (task["id"] for task in old.call("plan_tasks", tasks=items)["tasks"])
    store.call("next_task")
    store.call("update_tasks", id=third, status="in-progress")
    old.call("complete_task", id=first)
    store.call("update_tasks", id=second, status="cancelled")
    assert old.call("list_tasks", ready=True)["tasks"] == []
    assert old.call("list_tasks")["tasks"][1]["status"] == "cancelled"
    store.call("update_tasks", id=third, status="todo", assignee="ann")
    assert old.refused("next_task")["code"] == "upgrade_needed"


def test_it_only_reads_what_cites_code(start_release, connect, cli, tmp_path):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("MAX_SIZE = 10\n")
    old, store, ref = start_release(), connect(THOUGHTLOG_WORKSPACE=code), "file:db.py#MAX_SIZE"
    session, naming = Graph(store), Graph(store)
    fork = session.fork()
    cited = session.add("Ten is enough", "n1", basedOn=[ref])
    store.call("remember", text="The pool is small", about="DB", basedOn=[ref])
    task = plan(store, "Raise it", ref)
    store.call("finalize_thinking", sessionId=naming.id, answer="Keep `MAX_SIZE`")
    (code / "db.py").write_text("MAX_SIZE = 20\n")
    assert session.stale() == [cited]
    refusals = [
        old.refused("delete_entities", entityNames=["DB"]),
        old.refused("complete_task", id=task),
        old.refused("merge_sessions", sessionId=fork.id, fromId=session.id),
        session.through(old).refused("confirm_step", nodeId=cited, reason="It holds"),
    ]
    assert {one["code"] for one in refusals} == {"upgrade_needed"}
    assert list(ids(old)) == ["The pool is small"]
    assert "Upgrade" in old.call("get_session", sessionId=session.id)["warnings"][0]
    naming.through(old).add("What only names code stays open to it", "n1")
    assert cli("verify", "--replay").code == 0
