import pickle
import time

import pytest

from tests.adapters.tools.deepthinking.calling import Thinker
from thoughtlog.adapters.workers.pool import Pool


@pytest.fixture
def think(store):
    """`think(mode, **fields)` adds the next thought to one session."""
    return Thinker(store)


@pytest.fixture
def endless_solver(monkeypatch):
    """Any real job might be done before the timer's thread has had its turn."""
    run, job = Pool.run, pickle.dumps((time.sleep, (600,)))
    monkeypatch.setattr(Pool, "run", lambda pool, _, seconds: run(pool, job, seconds))
