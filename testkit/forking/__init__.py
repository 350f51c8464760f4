"""Starts `thoughtlog` by forking a process that has done the imports, which is ten times quicker.

The fork is a process of its own, with the caller's streams, folder and environment, and it runs
the command's own code from `main` to its exit.
"""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

from testkit.stdio import THOUGHTLOG, environment

CLOCK_SHIFT = "FAULTS_CLOCK_SHIFT"
"""A variable: the seconds by which a fork's own clock is wrong."""
ALL_LONG = "FAULTS_ALL_LONG"
"""A variable that makes a fork take each of its writes for a long one, which may leave fillers."""

_HERE = Path(__file__).parent
# Benchmarks time the real start.
_MAY_FORK = sys.platform == "linux" and "PYTEST_VERSION" in os.environ
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
_starting = threading.Lock()


def quick_command(environ):
    """The command for `environ`. It is the plain one wherever a fork might behave differently."""
    if not _MAY_FORK or any(name.startswith(_READ_AT_START) for name in environ):
        return THOUGHTLOG
    return launcher_command(parent_address())


def parent_address():
    with _starting:
        return _parent()


def launcher_command(address):
    return [sys.executable, "-I", "-S", str(_HERE / "launcher.py"), address]


@cache
def _parent():
    """Starts it, and gives its socket. It ends when its input does, so with this process."""
    folder = tempfile.mkdtemp(prefix="forking-", dir="/tmp")  # a socket's path must be short
    atexit.register(shutil.rmtree, folder)
    address, pipe = f"{folder}/socket", subprocess.PIPE
    parent = subprocess.Popen(
        [sys.executable, "-m", f"{__name__}.parent", address],
        cwd=_HERE.parents[1],
        env=environment(HOME=folder, OMP_NUM_THREADS=1),
        stdin=pipe,
        stdout=pipe,
    )
    atexit.register(parent.stdin.close)
    assert parent.stdout.readline(), "the process to fork from did not start"
    return address
