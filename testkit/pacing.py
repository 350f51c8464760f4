"""Settings of the tests' own process that make outcomes the same on a machine of any speed."""

import math
import time

from thoughtlog.adapters.exporters import artifacts
from thoughtlog.kernel.dispatch.dispatcher import Dispatcher
from thoughtlog.kernel.log import clock

PATIENT = {
    "MAX_OPERATION_TIME": 100_000,
    "THOUGHTLOG_LOCK_TIMEOUT": 100,
    "THOUGHTLOG_SOLVER_SECONDS": 100,
}
"""Time limits that a busy machine does not reach. A test of one sets its own."""


def pace():
    # A session's files are drawn for a reply or by `close`, and never behind a test's back.
    artifacts._QUIET_SECONDS = artifacts._DRAWING_AT_EXIT = math.inf
    _keep_calls_apart()


def _keep_calls_apart():
    """Times are whole milliseconds, and of two calls in one, neither counts as the later."""
    read, call, latest = clock.now, Dispatcher.call, 0

    def now():
        nonlocal latest
        return (latest := read())

    def call_in_a_new_millisecond(*arguments, **options):
        used = latest
        while read() == used:
            time.sleep(0.0001)
        return call(*arguments, **options)

    clock.now, Dispatcher.call = now, call_in_a_new_millisecond
