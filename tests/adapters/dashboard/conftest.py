import pytest

from testkit.dashboard import Dashboard
from tests.adapters.bundles.sync.team import Member


@pytest.fixture
def dashboard(tmp_path, request, cleanup):
    """The dashboard of the test's store. Chromium starts only if the test calls `open`."""
    return Dashboard(tmp_path, cleanup, request)


@pytest.fixture
def team(connect, tmp_path, dashboard):
    """Two stores that sync, and a function that exchanges their changes. The dashboard is Ann's."""
    ann, bob = (Member(connect, tmp_path, name) for name in ("ann", "bob"))
    dashboard.start(**ann.settings)

    def exchange():
        for one, other in ((ann, bob), (bob, ann), (ann, bob)):
            one.pull(other)
            one.sync()

    return ann, bob, exchange
