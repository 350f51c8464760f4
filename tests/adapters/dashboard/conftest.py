import pytest

from testkit.dashboard import Dashboard


@pytest.fixture
def dashboard(tmp_path, request, cleanup):
    """The dashboard of the test's store. Chromium starts only if the test calls `open`."""
    return Dashboard(tmp_path, cleanup, request)
