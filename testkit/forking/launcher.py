"""`launcher.py SOCKET ARGUMENTS` stands in for a fork: it passes on signals, and ends as that does.

It imports little, and nothing of the project, so that it starts in milliseconds.
"""

import marshal
import os
import signal
import socket
import sys


def ask_for_fork(address, streams, arguments, environ):
    """Gives a connection, on which `receive` gets the fork's id and then its exit code."""
    link = socket.socket(socket.AF_UNIX)
    link.connect(address)
    socket.send_fds(link, [b"\0"], [*streams, folder := os.open(".", os.O_RDONLY)])
    os.close(folder)
    link.sendall(marshal.dumps((arguments, dict(environ))))
    return link


def receive(link):
    with link.makefile("rb", buffering=0) as news:
        return marshal.load(news)


if __name__ == "__main__":
    link = ask_for_fork(sys.argv[1], [0, 1, 2], sys.argv[2:], os.environ)
    for passed_on in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(passed_on, lambda number, _: link.send(bytes([number])))
    _, code = receive(link), receive(link)
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    os._exit(code)
