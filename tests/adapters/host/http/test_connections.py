"""Silent connections, against each of the two servers in a process of its own."""

import re
import select
import signal
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

import pytest

from testkit.connections import environment

pytest.importorskip("resource")

SERVERS = {"mcp": (["serve", "--http"], "/health"), "dashboard": (["ui"], "/head")}
LAUNCH = """
import resource, runpy, sys
from thoughtlog.adapters.host.http import connections
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
connections.HEADER_SECONDS = connections.KEEP_ALIVE_SECONDS = float(sys.argv.pop())
try:
    runpy.run_module("thoughtlog", run_name="__main__")
finally:
    assert "ui" not in sys.argv or "mcp" not in sys.modules
"""


class Running:
    def __init__(self, name, timeout, folder, cleanup):
        flags, self.path = SERVERS[name]
        command = [sys.executable, "-c", LAUNCH, *flags, "--port", "0", str(timeout)]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.closing = cleanup.enter_context
        self.process = self.closing(subprocess.Popen(command, env=environment(folder), **output))
        cleanup.callback(self.process.kill)
        self.port = int(re.search(r"127.0.0.1:(\d+)", self.process.stdout.readline())[1])

    def connect(self):
        return self.closing(socket.create_connection(("127.0.0.1", self.port), timeout=30))

    def ask(self, opened):
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.sock = opened
        connection.request("GET", self.path)
        with connection.getresponse() as response:
            response.read()
            return response.status

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        output = self.process.communicate(timeout=30)[0]
        assert self.process.returncode == 0, output
        return output


@pytest.mark.slow
@pytest.mark.parametrize("name", SERVERS)
def test_more_silent_connections_than_files_leave_the_server_answering(name, tmp_path, cleanup):
    server = Running(name, 600, tmp_path, cleanup)
    silent = [server.connect() for _ in range(300)]
    assert server.ask(server.connect()) == 200
    assert [one.recv(1) for one in silent[:-128]] == [b""] * 172
    assert server.ask(silent[-1]) == 200
    (line,) = server.stop().splitlines()
    assert "128 connections are open" in line


@pytest.mark.slow
def test_slow_headers_are_cut_off_but_a_slow_body_is_not(tmp_path, cleanup):
    server = Running("mcp", 1, tmp_path, cleanup)
    uploading = server.connect()
    headers = b"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: 1\r\n"
    uploading.sendall(b"POST /mcp HTTP/1.1\r\n" + headers + b"\r\n")
    silent, reused = server.connect(), server.connect()
    assert server.ask(reused) == 200
    reused.sendall(b"GET /")
    deadline = time.monotonic() + 30
    while not select.select([reused], [], [], 0.3)[0]:
        assert time.monotonic() < deadline
        reused.sendall(b"a")
    assert silent.recv(1) == b""
    uploading.sendall(b"?")
    assert uploading.recv(12) == b"HTTP/1.1 400"
    assert server.stop() == ""
