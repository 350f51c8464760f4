"""The commands with which a person works the board."""

import json
from functools import partial

from tests.adapters.tools.tasks.boards import claim_and_let_lapse


def add(run, *arguments):
    return run("task", "add", *arguments, "--json").json["tasks"][0]["id"][:8]


def test_a_person_hands_a_task_over_to_an_agent(run, store):
    fact = run("remember", "Orders go through an outbox", "--json").json["facts"][0]["id"]
    first = add(run, "Add", "the", "table")
    second = add(run, "Write the poller", "--depends-on", first, "--based-on", fact, "--tag", "db")
    run("task", "note", second, "Mind the \x1b[2Jlocks", THOUGHTLOG_AGENT="Ada")
    assert "Now ready" in run("task", "done", first, "It is called outbox").out
    claimed = store.call("next_task")
    assert [(one["agent"], one["text"][:8]) for one in claimed["task"]["notes"]] == [
        ("Ada", "Mind the")
    ]
    assert claimed["handover"]["results"][0]["result"] == "It is called outbox"
    run("revise", fact, "Orders go through Kafka")
    shown = run("task", "show", second).out
    for text in ("Held by: tester", "\\x1b[2Jlocks", "called outbox", "through Kafka", "Tags: db"):
        assert text in shown
    assert "still stale" not in run("confirm", second, "It polls either").out
    run("task", "edit", second, "Write a consumer", "--tag", "none", "--status", "todo")
    task = run("task", "show", second, "--json").json["task"]
    assert (task["description"], task["tags"], task["status"]) == ("Write a consumer", [], "todo")
    assert (len(task["basedOn"]), len(task["dependsOn"]), "stale" in task) == (1, 1, False)


def test_a_change_that_the_board_refuses_fails(run):
    first = add(run, "One")
    second = add(run, "Two", "--depends-on", first)
    refused = run("task", "edit", first, "--depends-on", second)
    assert (refused.code, refused.err.split(":")[0]) == (1, "dependsOn")
    assert run("task", "edit", first).code == 2
    assert run("task", "done", "0123456789").code == 1


def test_the_board_is_exported_and_an_empty_one_replaces_no_file(run, tmp_path):
    whole = add(run, "Ship <b>it</b>", "--assignee", "ada")
    add(run, "A part", "--parent", whole)
    run("task", "cancel", add(run, "Rewrite it"), "Too", "dear")
    run("export", "tasks", "-o", path := tmp_path / "TASKS.md")
    text = path.read_text("utf-8")
    for part in ("- [ ] Ship \\<b>it", "for ada", f"part of `{whole}`", "## Cancelled", "Too dear"):
        assert part in text
    assert run("export", "tasks", "-f", "json").json == run("tasks", "--json").json
    assert run("export", "tasks", "-o", path, THOUGHTLOG_PROJECT="other").code == 1
    assert run("export", "tasks", "-f", "svg").code == 2
    assert path.read_text("utf-8") == text


def test_a_task_on_code_that_changed_is_confirmed_on_the_code_as_it_is(run, tmp_path):
    (code := tmp_path / "code").mkdir()
    run = partial(run, THOUGHTLOG_WORKSPACE=code)
    (code / "db.py").write_text("def open_pool():\n    return 1\n")
    task = add(run, "Tune it", "--based-on", "file:db.py#open_pool")
    for size in (20, 300):
        (code / "db.py").write_text(f"def open_pool():\n    return {size}\n")
        assert "file:db.py#open_pool  [broken]" in run("task", "show", task).out
        run("confirm", task)
        assert run("check").code == 0


def test_confirming_a_task_keeps_code_that_moved_and_drops_code_that_is_gone(run, tmp_path):
    (code := tmp_path / "code").mkdir()
    run = partial(run, THOUGHTLOG_WORKSPACE=code)
    (code / "db.py").write_text("SIZE = 10\nWAIT = 30\n")
    (code / "old.py").write_text("def legacy():\n    return 1\n")
    task = add(run, "Tune it", "--based-on", "file:db.py:1", "--based-on", "file:old.py#legacy")
    (code / "db.py").write_text("RETRIES = 3\nSIZE = 10\nWAIT = 30\n")
    (code / "old.py").unlink()
    confirmed = run("confirm", task)
    assert (confirmed.code, "no longer rests on file:old.py#legacy" in confirmed.err) == (0, True)
    (code / "db.py").write_text("RETRIES = 44\nSIZE = 10\nWAIT = 30\n")
    assert run("check").code == 0
    (code / "db.py").write_text("RETRIES = 44\nSIZE = 200\nWAIT = 30\n")
    assert run("check").code == 1


def test_a_note_does_not_renew_a_lease_that_has_lapsed(run, store):
    task = add(run, "Write docs")
    claim_and_let_lapse(store, agent="worker")
    run("task", "note", task, "Any news?")
    [ready] = store.call("list_tasks", ready=True)["tasks"]
    assert [note["text"] for note in ready["notes"]] == ["Any news?"]


def test_check_names_an_imported_task_by_an_id_that_commands_take(run, tmp_path):
    issue = {"id": "shop-api-a1b2", "title": "Tune it", "status": "open", "issue_type": "task"}
    (path := tmp_path / "issues.jsonl").write_text(json.dumps(issue | {"priority": 2}))
    run("import", path)
    fact = run("remember", "Orders go through an outbox", "--json").json["facts"][0]["id"]
    run("task", "edit", issue["id"], "--based-on", fact)
    run("forget", fact)
    assert run("check").out.startswith("task shop-api-a1b2: Tune it")
