from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from testkit.connections import environment
from testkit.tuning import DISK
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.stores import open_log


@pytest.fixture
def tmp_path():
    """On a disk, so that a kill or a rival can come while a write waits for it."""
    with TemporaryDirectory(dir=DISK, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@pytest.fixture
def open_store(backend, tmp_path, cleanup):
    """Each call opens the same store again."""

    def open_one(**variables):
        log = open_log(Settings(environment(tmp_path, **backend, **variables)))
        cleanup.callback(log.close)
        return log

    return open_one


@pytest.fixture
def log(open_store):
    return open_store()
