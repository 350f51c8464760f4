"""The first text that names code waits for the index, which takes long in a huge repository."""

import time

import pytest

from thoughtlog.adapters.workspace.index import Index

TEXT = "`open_pool` takes a `url`"
ENTITY = {"name": "DB", "entityType": "store", "observations": [TEXT]}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("remember", {"facts": [{"text": TEXT, "basedOn": ["src/db.py#Pool"]}, {"text": "Small"}]}),
        ("create_entities", {"entities": [ENTITY]}),
    ],
)
def test_that_wait_is_not_held_against_its_time_limit(
    folder, connect, monkeypatch, tool, arguments
):
    sweeps, sweep, clock = [], Index.sweep, time.perf_counter
    monkeypatch.setattr(Index, "sweep", lambda index: sweeps.append(index) or sweep(index))
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + 3600 * len(sweeps))
    store = connect(THOUGHTLOG_WORKSPACE=folder.root, MAX_OPERATION_TIME=600_000)
    store.call(tool, **arguments)
    assert sweeps
