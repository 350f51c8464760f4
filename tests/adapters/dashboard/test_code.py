"""Source lines are shown to a trusted visit of the present, and to nobody else."""

import pytest

from tests.adapters.workspace.conftest import agent, folder, repo  # noqa: F401
from thoughtlog.adapters.dashboard.code import cited_code
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.memory.fold import memory_at

ACQUIRE = "file:src/db.py#Pool.acquire"


@pytest.mark.parametrize("trusted", [True, False])
def test_cited_and_named_code_is_listed_and_only_trust_shows_its_lines(agent, repo, trusted):  # noqa: F811
    given = {"text": "`open_pool` reads `DATABASE_URL`", "basedOn": [ACQUIRE]}
    name = agent.call("remember", facts=[given])["facts"][0]["id"]
    repo.edit("is exhausted", "<is> full")
    runtime = agent.runtime
    snapshot = runtime.seen(runtime.caller("Pat"))
    visit = Visit(runtime, snapshot, runtime.project, "", [], {}, trusted)
    fact = memory_at(snapshot, runtime.project).observation(name)
    html = cited_code(visit, "x", [*fact.based_on, "n1"], [Owner("memory", name)])
    assert "Pool.acquire in src/db.py was edited" in html
    assert "src/db.py#open_pool" in html
    for lines in ("is exhausted", "&lt;is&gt; full", "os.environ", "wait_for_slot"):
        assert (lines in html) == trusted
    assert ("is exhausted" in cited_code(visit, "x", [ACQUIRE])) == trusted
    assert cited_code(visit, "x", ["n1"]) == ""
