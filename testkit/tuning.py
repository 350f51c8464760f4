"""Settings of the tests' own process that save time and change no outcome."""

import gc
import os
import sys
import tempfile

DISK = tempfile.gettempdir()
"""Where a test keeps a store whose writes must take their real time."""
MEMORY = "/dev/shm"
_ROOM_BYTES = 2 * 1024**3


def tune():
    # As the command does: there are many objects and few cycles.
    gc.set_threshold(50_000)
    # The workers fill the cores already, and idle BLAS threads spin.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if "TMPDIR" not in os.environ and _memory_is_usable():
        tempfile.tempdir = MEMORY  # there, fsync does not wait


def _memory_is_usable():
    if sys.platform != "linux" or not os.access(MEMORY, os.W_OK):
        return False
    status = os.statvfs(MEMORY)
    return status.f_bavail * status.f_frsize >= _ROOM_BYTES and not status.f_flag & os.ST_NOEXEC
