import pytest

from testkit.connections import environment
from testkit.invoking import invoke


@pytest.fixture
def run(tmp_path):
    """Like `cli`, but within this process."""
    return lambda *arguments, **settings: invoke(environment(tmp_path, **settings), *arguments)
