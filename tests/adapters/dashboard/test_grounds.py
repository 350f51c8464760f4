"""How the dashboard's pages show what an item rests on."""

from starlette.applications import Starlette
from starlette.testclient import TestClient

from testkit.graphs import chain
from thoughtlog.adapters.dashboard.site import Site


def test_code_is_named_but_is_no_link_since_it_has_no_page(connect, tmp_path):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("def pool(): ...\n")
    agent, cited = connect(THOUGHTLOG_WORKSPACE=code), ["file:db.py#pool"]
    session = chain(agent, 2).id
    step = {"type": "evidence", "title": "Pool", "content": "It exists", "parents": ["n1"]}
    agent.call("add_thought", sessionId=session, basedOn=cited, **step)
    agent.call(
        "plan_tasks", tasks=[{"description": "Tune it", "basedOn": [*cited, f"{session}#n1"]}]
    )
    (code / "db.py").write_text("")
    [task] = agent.call("list_tasks")["tasks"]
    client = TestClient(Starlette(routes=Site(agent.runtime).routes()))
    names = (f"tasks?task={task['id']}", "stale", f"session/{session}")
    pages = [client.get(f"/page/{name}").text for name in names]
    for page in pages:
        assert "db.py#pool" in page
        assert "#/session/file" not in page
    assert f'<a href="#/session/{session}/n1">' in pages[0]
