"""Server processes that share a store, and are killed, stopped and starved of room."""

import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

if sys.platform != "linux":
    pytest.skip("these tests read /proc", allow_module_level=True)

from testkit.connections import environment
from testkit.faults import checker
from testkit.faults.ledger import Ledger
from testkit.faults.processes import Server
from testkit.faults.stores import Database, Lmdb, await_stop, stop_holder
from thoughtlog.projections.session.fold import SESSION


@pytest.fixture
def inside(backend, tmp_path, cleanup):
    url = backend.get("THOUGHTLOG_DATABASE_URL")
    return cleanup.enter_context(closing(Database(url))) if url else Lmdb(tmp_path / "store")


@pytest.fixture
def start(inside, tmp_path, cleanup):
    def start_one(writer=0, **settings):
        environ = environment(tmp_path, **inside.settings(writer), **settings)
        return cleanup.enter_context(Server(environ, tmp_path / "errors.txt"))

    return start_one


@pytest.fixture
def ledger(connect, backend):
    """Whatever went through it is compared with the log when the test ends."""
    ledger, runtime = Ledger(), connect(**backend).runtime
    yield ledger
    assert checker.check(runtime, ledger.calls) == []


def begin(ledger, server):
    return ledger.call(server.send, "begin_thinking", {"problem": "Why?"}).result["sessionId"]


def think(ledger, server, session, text="A thought", *, retry=False):
    arguments = {"sessionId": session, "structuredReasoning": f"{text}, and why"}
    return ledger.call(server.send, "think", arguments, retry=retry)


def steps(connection, session):
    return list(connection.runtime.now().state(SESSION, session).nodes)[1:]


def test_eight_writers_of_a_hundred_steps_in_one_session_lose_none(start, ledger, connect, backend):
    servers = [start(writer) for writer in range(8)]
    session = begin(ledger, servers[0])

    def write(writer):
        node = "n1"
        for number in range(100):
            step = {"title": "Step", "type": "evidence", "content": f"{writer}/{number}"}
            step |= {"sessionId": session, "parents": [node]}
            node = ledger.call(servers[writer].send, "add_thought", step, retry=False).result
            node = node["nodeId"]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    for server in servers:
        server.signal(signal.SIGKILL)  # or each would draw the session's files
    nodes = steps(connect(**backend), session)
    assert [node.id for node in nodes] == [f"n{number}" for number in range(2, 802)]
    for writer in range(8):
        own = [node for node in nodes if node.step.content.startswith(f"{writer}/")]
        assert [node.step.content for node in own] == [f"{writer}/{n}" for n in range(100)]
        assert [node.step.parents for node in own[1:]] == [(node.id,) for node in own[:-1]]


def test_fifty_kills_in_mid_write_lose_no_acknowledged_call_and_block_nobody(
    start, inside, ledger, connect, backend
):
    def write_until_killed(server, session, answered):
        while (sent := think(ledger, server, session)).reply:
            answered.set()
        answered.set()
        return sent

    session = begin(ledger, survivor := start(1))
    with ThreadPoolExecutor(1) as pool:
        for _ in range(50):
            victim, answered = start(), threading.Event()
            writing = pool.submit(write_until_killed, victim, session, answered)
            answered.wait()
            stop_holder(inside, lambda victim=victim: [victim]).signal(signal.SIGKILL)
            assert writing.result().unanswered
            assert think(ledger, survivor, session).result
    acknowledged = {sent.result["nodeId"] for sent in ledger.calls[1:] if sent.result}
    stored = {node.id for node in steps(connect(**backend), session)}
    assert len(acknowledged) >= 100
    assert acknowledged <= stored


def test_the_store_grows_while_others_read_and_write(start, ledger, tmp_path, backend):
    grower, writer, reader = (start(number) for number in range(3))
    large, small, grown = begin(ledger, grower), begin(ledger, writer), threading.Event()
    counts = []

    def write():
        while not grown.is_set():
            assert think(ledger, writer, small).result

    def read():
        while not grown.is_set():
            listed = ledger.call(reader.send, "list_sessions", {}, retry=False).result["sessions"]
            counts.append(sum(one["nodeCount"] for one in listed))

    with ThreadPoolExecutor(2) as pool:
        others = [pool.submit(write), pool.submit(read)]
        try:
            for number in range(12):  # the map starts at 1 MB, and doubles
                step = {"title": "Large", "type": "evidence", "content": f"{number} " * 300_000}
                step |= {"sessionId": large, "parents": ["n1"]}
                assert ledger.call(grower.send, "add_thought", step, retry=False).result
        finally:
            grown.set()
    assert [one.result() for one in others] == [None, None]
    assert counts == sorted(counts)
    assert think(ledger, writer, small).result
    assert backend or (tmp_path / "store" / "thoughtlog" / "data.mdb").stat().st_size > 2**22


def test_a_stopped_lock_holder_gives_others_a_clear_error_and_then_goes_on(start, inside, ledger):
    holder, other = start(0), start(1, THOUGHTLOG_LOCK_TIMEOUT=0.3)
    session, done = begin(ledger, holder), threading.Event()

    def write():
        while not done.is_set():
            assert think(ledger, holder, session).result

    def refusal():
        stop_holder(inside, lambda: [holder])
        try:
            return think(ledger, other, session).fault
        finally:
            holder.signal(signal.SIGCONT)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            # In PostgreSQL, a commit that was already sent frees the lock all the same.
            fault = next(filter(None, (refusal() for _ in range(20))))
        finally:
            done.set()
    writing.result()
    assert fault["code"] == "store_busy"
    assert "for 0.3 s, so nothing was changed" in fault["message"]
    assert "resume or end it" in fault["message"]
    assert fault["message"].startswith((f"Process {holder.pid} ", "writer0 "))
    # The holder may be writing the session's files for longer than this one waits.
    assert think(ledger, other, session, retry=True).result


def test_ctrl_z_never_stops_a_process_while_it_holds_the_lock(start, inside, ledger):
    session, done = begin(ledger, server := start()), threading.Event()

    def write():
        while not done.is_set():
            assert think(ledger, server, session).result

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            for _ in range(5):
                while not inside.holder([server]):
                    time.sleep(0.0005)
                server.signal(signal.SIGTSTP)
                await_stop(server)
                assert inside.holder([server]) is None
                server.signal(signal.SIGCONT)
                answered = len(ledger.calls)
                while len(ledger.calls) < answered + 2:
                    time.sleep(0.0005)
        finally:
            done.set()
            server.signal(signal.SIGCONT)
    writing.result()


def test_a_full_disk_refuses_writes_serves_reads_and_recovers(start, inside, ledger):
    server = start()
    session = begin(ledger, server)
    with inside.full([server]):
        fault = think(ledger, server, session, "Too much " * 50_000).fault
        asked = {"sessionId": session, "padding": "x" * 400_000}
        read = server.send("get_session", asked)["structuredContent"]
    assert (fault["code"], "Free some space" in fault["message"]) == ("disk_full", True)
    assert (read["recorded"], len(read["session"]["nodes"])) == (False, 1)
    assert "This call is not recorded" in read["warnings"][-1]
    assert think(ledger, server, session, "Too much " * 50_000).result["nodeId"] == "n2"
