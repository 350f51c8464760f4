"""Source lines are shown to a trusted visit of the present, and to nobody else."""

import pytest

from testkit.graphs import chain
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


def test_code_is_named_but_is_no_link_since_it_has_no_page(connect, tmp_path, dashboard):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("def pool(): ...\n")
    writer, cited = connect(THOUGHTLOG_WORKSPACE=code), ["file:db.py#pool"]
    session = chain(writer, 2).id
    step = {"type": "evidence", "title": "Pool", "content": "It exists", "parents": ["n1"]}
    writer.call("add_thought", sessionId=session, basedOn=cited, **step)
    writer.call(
        "plan_tasks", tasks=[{"description": "Tune it", "basedOn": [*cited, f"{session}#n1"]}]
    )
    (code / "db.py").write_text("")
    [task] = writer.call("list_tasks")["tasks"]
    dashboard.start(THOUGHTLOG_WORKSPACE=code)
    names = (f"tasks?task={task['id']}", "stale", f"session/{session}")
    pages = [dashboard.html(name, trusted=False) for name in names]
    for page in pages:
        assert "db.py#pool" in page
        assert "#/session/file" not in page
    assert f'<a href="#/session/{session}/n1">' in pages[0]


@pytest.mark.parametrize(
    ("meanwhile", "done"), [("\n\ndef pool(most): ...\n", True), ("def other(): ...\n", False)]
)
def test_code_that_only_shifts_under_an_open_form_is_no_conflict(
    connect, tmp_path, dashboard, meanwhile, done
):
    (code := tmp_path / "code").mkdir()
    (file := code / "db.py").write_text("def pool(size): ...\n")
    writer, given = connect(THOUGHTLOG_WORKSPACE=code), {"basedOn": ["file:db.py#pool"]}
    [fact] = writer.call("remember", facts=[{"text": "It is lazy"} | given])["facts"]
    file.write_text("def pool(most): ...\n")
    seen = dashboard.start(THOUGHTLOG_WORKSPACE=code).seen("reaffirm_fact", fact["id"])
    file.write_text(meanwhile)
    assert dashboard.post("reaffirm_fact", fact["id"], _seen=seen)["done"] == done
