"""The process that has done the imports. For each launcher it forks a command, and a watcher."""

import atexit
import marshal
import os
import select
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress

import testkit.forking.warming  # noqa: F401
from testkit.forking import ALL_LONG, CLOCK_SHIFT, launcher_command
from thoughtlog.adapters.cli import demo, main
from thoughtlog.kernel.dispatch import long_writes
from thoughtlog.kernel.log import clock


def await_launcher(address):
    """Returns only in a fork, with the connection to its launcher."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            link, _ = listener.accept()
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return link
            link.close()
    os._exit(0)


def take_over(link):
    """Gives this process the launcher's streams, folder, arguments and environment."""
    *streams, folder = received = socket.recv_fds(link, 1, 4)[1]
    with link.makefile("rb", buffering=0) as job:
        sys.argv[1:], environ = marshal.load(job)
    os.environ.clear()
    os.environ.update(environ)
    tempfile.tempdir = None
    os.fchdir(folder)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        old, buffering = getattr(sys, name), 1 if name == "stderr" else -1
        new = os.fdopen(number, old.mode, buffering, old.encoding, old.errors, closefd=False)
        setattr(sys, name, new)
    for descriptor in received:
        os.close(descriptor)


def watch(link, child):
    """Reports the child's id and exit code, passes on signals, and kills it with its launcher."""

    def pass_on():
        with suppress(OSError):
            while number := link.recv(1):
                os.kill(child, number[0])
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)

    os.closerange(0, 3)  # the streams end with the child
    with suppress(OSError):
        link.sendall(marshal.dumps(child))
    threading.Thread(target=pass_on, daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(OSError):
        link.sendall(marshal.dumps(code))
    os._exit(0)


def arrange_faults():
    if shift := int(os.environ.pop(CLOCK_SHIFT, 0)):
        right, installed = time.time_ns, clock.now()  # however old this checkout is
        time.time_ns, clock.installed = lambda: right() + shift * 10**9, lambda: installed
    if os.environ.pop(ALL_LONG, ""):
        long_writes.LONG_SECONDS = -1


def run_command():
    """Ends as Python would, but frees nothing: that would copy every page of the parent."""
    code = 0
    try:
        main()
    except SystemExit as ending:
        if not isinstance(code := ending.code or 0, int):
            raise
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


if __name__ == "__main__":
    demo._THOUGHTLOG = launcher_command(sys.argv[1])  # it starts processes of its own
    with await_launcher(sys.argv[1]) as launcher:
        take_over(launcher)
        if command := os.fork():
            watch(launcher, command)
    arrange_faults()
    run_command()
