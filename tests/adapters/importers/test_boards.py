"""beads and Task Master."""

import json

import pytest

from tests.adapters.tools.tasks.boards import claim, tasks
from thoughtlog.adapters.runtime.importing import import_file


@pytest.fixture
def load(store, tmp_path):
    def run(*values, end=""):
        (path := tmp_path / "board.json").write_text("\n".join(map(json.dumps, values)) + end)
        return import_file(store.runtime, store.caller, path)

    return run


def issue(code, *links, **fields):
    needs = [{"depends_on_id": f"orchard-{other}", "type": kind} for kind, other in links]
    times = {"created_at": "2026-01-05T10:00:00.123456789+01:00"}
    common = {"id": f"orchard-{code}", "title": f"Issue {code}", "status": "open", "priority": 2}
    return common | times | {"dependencies": needs} | fields


def by_id(store):
    return {task["id"]: task for task in tasks(store)}


def test_a_closed_issue_keeps_its_title_and_is_not_handed_out(store, load):
    line = {"id": "p-1", "title": "Drop the table", "description": "Done in March"}
    assert load(line | {"status": "closed", "priority": 0}).format == "beads"
    [task] = tasks(store)
    assert task["description"] == "Drop the table\n\nDone in March"
    assert (task["status"], task["priority"], claim(store)) == ("done", "high", None)


def test_beads_keeps_times_links_and_comments_and_reports_the_rest(store, load):
    comment = {"author": "ann", "text": "Seen twice", "created_at": "2026-01-06T00:00:00Z"}
    issues = [
        issue("a", ("blocks", "a.1"), issue_type="epic", labels=["api"], estimated_minutes=30),
        issue("a.1", ("parent-child", "a"), ("blocks", "b"), ("related", "c"), comments=[comment]),
        issue("b", status="closed", close_reason="In v2", closed_at="2026-02-01T00:00:00Z"),
        issue("c", ("blocks", "d"), status="deferred", assignee="bob"),
        issue("d", status="tombstone"),
    ]
    report = load(*issues)
    assert report.oddities == [
        "These fields were left out: estimated_minutes.",
        "Left out: 1 deleted task.",
        "Task orchard-c depended on orchard-d, which is missing. That was dropped.",
    ]
    board = by_id(store)
    assert board["orchard-a"]["created"] == "2026-01-05T09:00:00.123Z"
    assert board["orchard-a"]["tags"] == ["api", "epic"]
    assert board["orchard-b"]["updated"] == "2026-02-01T00:00:00.000Z"
    assert board["orchard-c"]["reason"] == "Its status in beads is deferred."
    assert not load(*issues, end="\n").added
    assert by_id(store) == board

    claimed = store.call("next_task")
    link, said = claimed["task"]["notes"]
    assert link["text"] == "Link: related orchard-c"
    assert said == {"agent": "ann", "text": "Seen twice", "time": "2026-01-06T00:00:00.000Z"}
    assert claimed["handover"]["results"][0]["result"] == "In v2"
    assert "(orchard-a.1)" in store.call("next_task")["message"]


def test_a_later_version_of_an_issue_wins(store, load):
    load(issue("a"), issue("b"))
    later = {"updated_at": "2026-03-01T00:00:00Z"}
    load(issue("a", status="closed", **later), issue("a"), issue("b", status="tombstone", **later))
    assert [task["status"] for task in tasks(store)] == ["done", "cancelled"]


def test_links_that_would_deadlock_are_dropped(store, load):
    report = load(
        issue("a"),
        issue("b", ("parent-child", "a"), ("blocks", "a")),
        issue("c", ("parent-child", "d")),
        issue("d", ("parent-child", "c")),
    )
    assert len(report.oddities) == 2
    assert by_id(store)["orchard-b"]["parent"] == "orchard-a"
    assert len(tasks(store, ready=True)) == 2


def step(number, status="pending", needs=(), **fields):
    common = {"id": number, "title": f"Step {number}", "description": "", "details": ""}
    return common | {"status": status, "dependencies": list(needs)} | fields


def test_task_master_keeps_ids_subtasks_and_tags(store, load):
    parts = [step(1, "done"), step(2, needs=[1, "1.1"], details="Use a map"), step(3, needs=["2"])]
    main = [
        step(1, "done", subtasks=[step(1)]),
        step(2, needs=[1], priority="high", subtasks=parts, complexity=3),
        step(3, "cancelled"),
    ]
    document = {
        "master": {"tasks": main, "metadata": {"created": "2025-06-01T00:00:00.000Z"}},
        "ui": {"tasks": [step(1, "deferred"), step(2, needs=[1])]},
    }
    report = load(document)
    assert (report.format, len(report.oddities)) == ("task-master", 2)
    board = by_id(store)
    assert {key: (task["status"], task["dependsOn"]) for key, task in board.items()} == {
        "1": ("done", []),
        "1.1": ("done", []),
        "2": ("todo", ["1"]),
        "2.1": ("done", []),
        "2.2": ("todo", ["2.1", "1.1"]),
        "2.3": ("todo", ["2.2"]),
        "3": ("cancelled", []),
        "ui:1": ("blocked", []),
        "ui:2": ("todo", ["ui:1"]),
    }
    assert not load(document, end="\n").added
    task = store.call("next_task")["task"]
    assert (task["id"], task["priority"]) == ("2.2", "high")
    assert task["created"] == "2025-06-01T00:00:00.000Z"
    assert task["notes"][0]["text"] == "Details: Use a map"


def test_a_change_without_a_time_is_reported(store, load):
    load({"tasks": [step(1)]})
    assert "stay as they are here: 1." in load({"tasks": [step(1, "done")]}).oddities[0]


def test_a_whole_number_may_have_a_point(store, load):
    assert not load({"tasks": [step(1.0), step(2.0) | {"dependencies": [1.0]}]}).oddities
    assert {key: task["dependsOn"] for key, task in by_id(store).items()} == {"1": [], "2": ["1"]}


def test_each_of_several_deadlocks_loses_one_link(store, load):
    pairs = {"a": "b", "b": "a", "c": "d", "d": "c"}
    blocking = [issue(code, ("blocks", other)) for code, other in pairs.items()]
    report = load(*blocking, issue("e", ("parent-child", "f")), issue("f", ("parent-child", "e")))
    assert ["waits on it in turn" in one for one in report.oddities] == [True] * 3
    assert len(store.call("list_tasks", ready=True)["tasks"]) == 3
