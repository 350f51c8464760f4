"""Within one test, every fixture here reaches the same temporary store."""

import os
import sys
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from testkit.connections import Local, Remote, environment, run_command
from testkit.pacing import PATIENT, pace
from testkit.postgres import Postgres, find_programs
from testkit.tuning import tune

pytest_plugins = ["tests.selection"]

tune()
pace()
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# For what reads the process's own environment: else this repository would be its workspace.
os.environ["THOUGHTLOG_WORKSPACE"] = "none"


@pytest.fixture(autouse=True)
def _recursion_limit():
    """A large fault tree raises it for good, and tests of deep nesting count on it."""
    limit = sys.getrecursionlimit()
    yield
    sys.setrecursionlimit(limit)


@pytest.fixture
def cleanup(tmp_path):
    """Closes what a test opened, before its folder goes."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(tmp_path, cleanup):
    """`connect(agent, **settings)` opens a connection within this process."""

    def open_one(agent="tester", **variables):
        connection = Local(environment(tmp_path, **PATIENT | variables), agent)
        cleanup.callback(connection.close)
        return connection

    return open_one


@pytest.fixture
def store(connect):
    return connect()


@pytest.fixture
def serve(tmp_path, cleanup):
    """`serve(mode, **settings)` starts a server process and the SDK's client."""

    def start(mode="legacy", **variables):
        connection = Remote(environment(tmp_path, **PATIENT | variables), mode)
        cleanup.callback(connection.close)
        return connection

    return start


@pytest.fixture
def cli(tmp_path):
    """`cli(*arguments, stdin=None, **settings)` runs the command."""

    def run(*arguments, stdin=None, **variables):
        return run_command(
            environment(tmp_path, **variables), *arguments, stdin=stdin, cwd=tmp_path
        )

    return run


@pytest.fixture(scope="session")
def postgres():
    """A private PostgreSQL server. Skips the test if none is installed."""
    if not find_programs():
        pytest.skip("PostgreSQL is not installed")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["lmdb", "postgres"])
def backend(request):
    """Runs a test on each store. Gives the settings to pass to `connect`, `serve` or `cli`."""
    if request.param == "lmdb":
        return {}
    return {"THOUGHTLOG_DATABASE_URL": request.getfixturevalue("database_url")}
