"""The examples in docs/internals/extending.md work when they are saved where that page says."""

import sys
from importlib import import_module

import pytest

from testkit.connections import ROOT
from tests.docs.test_manual import fenced, tokens
from thoughtlog.adapters.host import views
from thoughtlog.adapters.host.toolbox import toolbox

PAGE = ROOT / "docs" / "internals" / "extending.md"


@pytest.fixture
def store(tmp_path, cleanup, connect):
    # Closing a connection looks for views, so they are forgotten only after that.
    cleanup.callback(forget_the_examples)
    monkeypatch = cleanup.enter_context(pytest.MonkeyPatch.context())
    files = {one.info[7:]: one.content for one in tokens(PAGE) if one.info.startswith("python ")}
    files["adapters/tools/risks/note_doubt.py"] = fenced(PAGE, "python")[0]
    files["adapters/tools/risks/__init__.py"] = ""
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    for folder in ("projections", "adapters/tools"):
        package = import_module(f"thoughtlog.{folder.replace('/', '.')}")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path / folder)])
    forget_what_was_found()
    return connect()


def forget_the_examples():
    forget_what_was_found()
    for name in [name for name in sys.modules if "risks" in name.split(".")]:
        del sys.modules[name]


def forget_what_was_found():
    toolbox.cache_clear()
    for found in (views.FOLDS, views.LINKS, views.STATEMENTS):
        vars(found).pop("_modules", None)
        found._loaded.clear()


@pytest.fixture
def chain(store):
    """A doubt, the risk that rests on it, and another session's step that rests on the risk."""
    first = store.call("note_doubt", doubt="Orders may peak at 50/s")["sessionId"]
    assert store.call("note_risk", text="One node may not cope", basedOn=["n2"])["ref"] == "risk:r1"
    second = store.call("begin_thinking", problem="Plan capacity")["sessionId"]
    step = {"type": "conclusion", "title": "Buy a second node", "content": "To be safe."}
    store.call("add_thought", sessionId=second, parents=["n1"], basedOn=["risk:r1"], **step)
    return first, second


def listed(affected):
    return [(one["kind"], one["ref"]) for one in affected["details"]]


def test_a_revision_reaches_the_view_and_what_rests_on_it(store, chain):
    first, second = chain
    assert not store.call("why", nodeId="risk:r1")["stale"]
    revised = store.call("revise_step", sessionId=first, nodeId="n2", newContent="500/s")
    assert listed(revised["affected"]) == [("risk", "risk:r1"), ("step", f"{second}#n2")]
    risk = store.call("why", nodeId="risk:r1")
    assert (risk["stale"], risk["staleBecause"]) == (True, [f"{first}#n2"])
    step = store.call("why", sessionId=second, nodeId="n2")
    assert step["restsOn"] == [f"{second}#n1", "risk:r1"]
    assert step["staleBecause"] == [f"{first}#n2"]
    assert "- risk:r1 [risk, by tester, stale]" in store.text("why", sessionId=second, nodeId="n2")


def test_a_ground_that_changes_makes_steps_tasks_and_its_own_kind_stale(store, chain):
    _, second = chain
    store.call("note_risk", text="Failover is untested", basedOn=["risk:r1"])
    store.call("plan_tasks", tasks=[{"description": "Test failover", "basedOn": ["risk:r2"]}])
    task = store.call("list_tasks")["tasks"][0]["id"]
    affected = store.call("drop_risk", ref="risk:r1")["affected"]
    assert listed(affected) == [("risk", "risk:r2"), ("step", f"{second}#n2"), ("task", task)]
    assert store.call("list_tasks")["tasks"][0]["stale"]
    assert store.call("why", taskId=task)["staleBecause"] == ["risk:r1"]
    late = store.call("note_risk", text="Too late", basedOn=["risk:r1"])
    assert late["warnings"] == ["risk:r1 is dropped, so what rests on it is stale."]
    assert store.call("resume", sessionId=second)["sessionId"] == second


def test_a_cycle_through_the_view_is_refused(store, chain):
    first, second = chain
    for ref in ("risk:r1", f"{second}#n2"):
        revision = {"sessionId": first, "nodeId": "n2", "newContent": "Circular", "basedOn": [ref]}
        assert store.refused("revise_step", **revision)["code"] == "cycle"


def test_its_references_are_per_project(connect, chain):
    elsewhere = connect(THOUGHTLOG_PROJECT="other")
    assert elsewhere.refused("why", nodeId="risk:r1")["code"] == "unknown_risk"
    assert elsewhere.call("why", sessionId=chain[1], nodeId="n2")["support"][1]["ref"] == "risk:r1"


def test_a_kind_that_no_view_has_is_an_unknown_step(store, chain):
    assert store.refused("note_risk", text="Rain", basedOn=["weather:1"])["code"] == "unknown_step"
