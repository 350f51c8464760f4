"""`launcher.py SOCKET ARGUMENTS` stands in for a fork: it passes on signals, and ends as that does.

It imports little, and nothing of the project, so that it starts in milliseconds.
"""

import marshal
import os
import signal
import socket
import sys

if __name__ == "__main__":
    link = socket.socket(socket.AF_UNIX)
    link.connect(sys.argv[1])
    socket.send_fds(link, [b"\0"], [0, 1, 2, os.open(".", os.O_RDONLY)])
    link.sendall(marshal.dumps((sys.argv[2:], dict(os.environ))))
    for passed_on in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(passed_on, lambda number, _: link.send(bytes([number])))
    code = marshal.load(link.makefile("rb"))
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    os._exit(code)
