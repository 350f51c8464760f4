import pytest

from tests.adapters.cli.hooks.support import Shop


@pytest.fixture
def shop(tmp_path, connect, monkeypatch):
    return Shop(tmp_path, connect, monkeypatch)
