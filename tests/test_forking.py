"""What the other tests take for granted of a forked command."""

import signal
import sys

import pytest

from testkit.connections import COMMAND, environment
from testkit.forking import quick_command
from testkit.http import HttpServer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_a_variable_that_python_reads_at_its_start_gives_a_plain_start(tmp_path):
    assert quick_command(environment(tmp_path)) != COMMAND
    assert quick_command(environment(tmp_path, PYTHONHASHSEED=1)) == COMMAND


@pytest.mark.parametrize("arguments", [("call", "think", "-"), ("import", "none.json"), ("what",)])
def test_a_fork_answers_as_a_plain_start_does(cli, arguments):
    forked = cli(*arguments, stdin='{"é": ')
    assert forked == cli(*arguments, stdin='{"é": ', PYTHONHASHSEED=1)
    assert forked.code and forked.err


@pytest.mark.parametrize(("how", "code"), [("SIGTERM", 0), ("SIGKILL", -9)])
def test_a_signal_to_the_launcher_ends_the_fork(tmp_path, how, code):
    server = HttpServer(environment(tmp_path))
    # This returns only once every holder of the error stream has gone.
    assert server.stop(signal.Signals[how]) == ""
    assert server.process.returncode == code
