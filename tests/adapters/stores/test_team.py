"""Several HTTP servers on one database, while one is killed and the database crashes."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException
from itertools import cycle

import pytest

if sys.platform != "linux":
    pytest.skip("this test reads /proc", allow_module_level=True)

from testkit.connections import COMMAND, environment
from testkit.faults import checker
from testkit.faults.ledger import Ledger
from testkit.faults.stores import Database, stop_holder
from testkit.http import HttpServer
from thoughtlog.projections.session.fold import SESSION

CLIENTS, STEPS = 48, 6


class Member(HttpServer):
    @property
    def pid(self):
        return self.process.pid

    def signal(self, number):
        self.process.send_signal(number)

    def send(self, tool, arguments):
        try:
            return self.ask("tools/call", {"name": tool, "arguments": arguments}).json["result"]
        except (ConnectionError, HTTPException):
            return None


def test_48_clients_of_three_servers_lose_and_duplicate_nothing(
    postgres, database_url, connect, cleanup, tmp_path
):
    database, ledger = cleanup.enter_context(closing(Database(database_url))), Ledger()
    servers = []
    for number in range(3):
        environ = environment(tmp_path / str(number), **database.settings(number))
        servers.append(Member(environ, command=COMMAND))  # a launcher cannot pass on SIGSTOP
        cleanup.callback(servers[-1].stop, signal.SIGKILL)
    sessions = [
        ledger.call(one.send, "begin_thinking", {"problem": "Why?"}).result["sessionId"]
        for one in servers
    ]
    answered, struck = threading.Semaphore(0), threading.Event()

    def work(client):
        turns, nodes = cycle(servers[client % 3 :] + servers[: client % 3]), ["n1"]
        while len(nodes) <= STEPS or not struck.is_set():
            step = {"title": "Step", "type": "evidence", "content": f"{client}/{len(nodes)}"}
            step |= {"sessionId": sessions[client // 16], "parents": nodes[-1:]}
            sent = ledger.call(lambda *call: next(turns).send(*call), "add_thought", step)
            nodes.append(sent.result["nodeId"])
            answered.release()
        return nodes[1:]

    def await_answers():
        assert all(answered.acquire(timeout=60) for _ in range(CLIENTS))

    with ThreadPoolExecutor(CLIENTS) as pool:
        working = pool.map(work, range(CLIENTS))
        try:
            await_answers()
            stop_holder(database, lambda: servers).signal(signal.SIGKILL)
            await_answers()
            postgres.restart()
        finally:
            struck.set()
        acknowledged = list(working)

    runtime = connect(THOUGHTLOG_DATABASE_URL=database_url).runtime
    assert checker.check(runtime, ledger.calls) == []
    assert any(sent.unanswered for sent in ledger.calls)
    stored = [
        (session, node.id, node.step.content)
        for session in sessions
        for node in list(runtime.now().state(SESSION, session).nodes)[1:]
    ]
    assert sorted(stored) == sorted(
        (sessions[client // 16], node, f"{client}/{number}")
        for client, nodes in enumerate(acknowledged)
        for number, node in enumerate(nodes, 1)
    )
    assert [one.process.poll() for one in servers].count(None) == 2
