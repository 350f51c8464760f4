"""The Tasks page and its actions."""

import re

import pytest
from playwright.sync_api import expect

from testkit.dashboard import PERSON
from testkit.graphs import chain
from tests.adapters.dashboard.lists import act, keep, subjects, submit, text_of
from tests.adapters.tools.tasks.boards import claim_and_let_lapse


def plan(store, *tasks):
    given = [{"description": one} if isinstance(one, str) else one for one in tasks]
    return [one["id"] for one in store.call("plan_tasks", tasks=given)["tasks"]]


def task(store, task_id):
    return next(one for one in store.call("list_tasks")["tasks"] if one["id"] == task_id)


def test_a_task_is_added_changed_and_closed_by_keyboard(store, dashboard):
    def changed():
        record = dashboard.last("update_tasks")
        assert record.body.agent == PERSON
        return {name: one for name, one in record.arguments["updates"][0].items() if name != "id"}

    page = dashboard.open("#/tasks")
    act(page, "Add task")
    submit(dashboard, Description="No", Tags="db, <b>ops</b>", Due="2031-01-15")
    expect(dashboard.form().get_by_role("alert")).to_contain_text("Description:")
    expect(dashboard.form().get_by_label("Tags")).to_have_value("db, <b>ops</b>")
    submit(dashboard, Description="Move the\ndatabase")
    expect(page.locator(".is-chosen")).to_contain_text("<b>ops</b>")
    assert dashboard.last("plan_tasks").body.agent == PERSON
    [whole] = [one["id"] for one in store.call("list_tasks")["tasks"]]

    act(page, "Raise priority")
    expect(page.locator(".is-chosen")).to_contain_text("high priority")
    assert changed() == {"priority": "high"}

    act(page, "Edit")
    dashboard.form().get_by_label("Assignee").fill("ann")
    store.call("update_tasks", id=whole, description="Move both databases")
    submit(dashboard, Due="")
    expect(dashboard.form()).to_contain_text(re.compile("changed this.*Move both", re.S))
    assert "assignee" not in task(store, whole)
    submit(dashboard)
    expect(page.locator(".is-chosen")).to_contain_text("for ann")
    assert changed() == {"due": "none", "assignee": "ann"}
    assert task(store, whole)["description"] == "Move both databases"

    act(page, "Add note")
    submit(dashboard, Note="Mind the replica")
    expect(page.locator(".note")).to_contain_text(re.compile(f"{PERSON}.*Mind the replica", re.S))
    assert changed() == {"note": "Mind the replica"}

    act(page, "Add subtask")
    submit(dashboard, Description="Take a dump")
    expect(page.locator(".is-chosen")).to_contain_text("part of Move both")
    act(page, "Finish")
    submit(dashboard, Result="It is in s3")
    expect(dashboard.said()).to_contain_text("Now ready")
    expect(page.get_by_role("region", name="Done")).to_contain_text(f"Finished by {PERSON}")
    assert dashboard.last("complete_task").arguments["result"] == "It is in s3"

    page.get_by_role("region", name="Ready").get_by_role("link").press("Enter")
    expect(page.locator(".is-chosen")).to_contain_text("1 of 1 subtask done")
    act(page, "Cancel task")
    submit(dashboard, Reason="We stay")
    expect(page.get_by_role("region", name="Cancelled")).to_contain_text("Because We stay")
    assert changed() == {"status": "cancelled", "note": "We stay"}
    act(page, "Reopen")
    expect(dashboard.said()).to_contain_text("is ready")


def test_what_needs_a_person_is_settled_from_the_list(store, dashboard):
    session = chain(store, 2)
    blocked = {"description": "Buy disks", "status": "blocked", "note": "No budget"}
    stale = {"description": "Tune the pool", "basedOn": [f"{session.id}#n2"], "priority": "low"}
    leased = {"description": "Write docs", "priority": "high"}
    ids = plan(store, blocked, stale, leased)
    plan(store, {"description": "Publish", "dependsOn": [ids[2]]})
    revised = session.call("revise_step", nodeId="n2", newContent="The pool is fine")["nodeId"]
    page = dashboard.open("#/tasks")
    expect(page.get_by_role("region", name="Blocked")).to_contain_text("No budget")
    expect(page.get_by_role("region", name="Ready")).to_contain_text("is now The pool is fine")

    # Nothing is written after this, so only the lease's end can bring the change.
    store.call("next_task", agent="worker", leaseSeconds=1)
    expect(page.get_by_role("region", name="Ready")).to_contain_text("Lease lapsed worker")
    ready = [one["description"] for one in store.call("list_tasks", ready=True)["tasks"]]
    expect(page.get_by_role("region", name="Ready").locator(".subject")).to_have_text(ready)
    assert "lease lapsed" in dashboard.html("tasks?show=diagram")

    act(page, "Release")
    expect(dashboard.said()).to_contain_text('"Write docs" is ready')
    act(page, "Confirm")
    expect(dashboard.said()).to_contain_text("Confirmed")
    act(page, "Unblock")
    submit(dashboard, Note="Approved")
    expect(page.locator(".alert")).to_have_count(0)
    assert [one.body.agent for one in dashboard.records("update_tasks")] == [PERSON] * 3
    assert [task(store, one)["status"] for one in ids] == ["todo"] * 3
    assert task(store, ids[1])["basedOn"] == [f"{session.id}#{revised}"]

    page.set_viewport_size({"width": 390, "height": 720})
    expect(page.locator(".subject").first).to_be_in_viewport()
    page.get_by_role("link", name="Diagram").click()
    expect(page.locator(".board .edge")).to_have_count(1)
    expect(page.locator(".board .stage")).to_have_css("touch-action", "pan-y")


def test_a_due_date_is_the_same_day_in_every_time_zone(store, dashboard, request):
    plan(
        store, *({"description": "Ship", "due": due} for due in ("2031-01-15", "2031-01-15T03:00Z"))
    )
    page = dashboard.open("#/tasks", trusted=False)
    emulation = page.context.new_cdp_session(page)
    request.addfinalizer(emulation.detach)
    emulation.send("Emulation.setTimezoneOverride", {"timezoneId": "America/Los_Angeles"})
    page.reload()
    expect(page.locator(".marks time")).to_have_text(["Jan 15, 2031", re.compile("Jan 14.*7:00")])
    expect(page.locator("main button")).to_have_count(0)


def test_an_edit_does_not_renew_a_lease_that_has_lapsed(store, dashboard):
    [lapsed] = plan(store, "Write docs")
    claim_and_let_lapse(store, agent="worker")
    assert dashboard.post("prioritise_task", lapsed, priority="low")["done"]
    assert "Part of the work may be done" in store.call("next_task", agent="other")["warnings"][0]


def test_an_edit_leaves_a_running_lease_as_it_is(store, dashboard):
    [held] = plan(store, "Write docs")
    until = store.call("next_task", agent="worker")["task"]["leaseExpires"]
    said = text_of(dashboard.post("prioritise_task", held, priority="high")["html"])
    assert 'worker holds "Write docs"' in said
    assert dashboard.post("note_task", held, note="Hurry")["done"]
    assert task(store, held)["leaseExpires"] == until


def test_a_reopened_task_does_not_pass_its_old_result_off_as_current(store, dashboard):
    [done] = plan(store, "Ship")
    store.call("complete_task", id=done, result="It worked")
    assert dashboard.post("requeue_task", done)["done"]
    assert dashboard.post("finish_task", done)["done"]
    assert "result" not in task(store, done)
    [note] = task(store, done)["notes"]
    assert (note["agent"], note["text"]) == (
        "thoughtlog",
        "No longer done. Its result was: It worked",
    )
    store.call("update_tasks", id=done, status="todo", result="It half worked")
    for route in ("tasks", f"tasks?task={done}"):
        assert re.search("Earlier result ?It half worked", text_of(dashboard.html(route)))


def test_reopening_names_the_subtasks_that_stay_cancelled(store, dashboard):
    [whole] = plan(store, "Move house")
    plan(store, {"description": "Pack the books", "parent": whole})
    dashboard.post("cancel_task", whole)
    said = text_of(dashboard.post("requeue_task", whole)["html"])
    assert re.search('subtasks .* stay cancelled.*: "Pack the books"', said)


def test_finishing_warns_beforehand_of_work_that_is_open(store, dashboard):
    [first] = plan(store, "Find a flat")
    [whole] = plan(store, {"description": "Move house", "dependsOn": [first]})
    plan(store, {"description": "Pack the books", "parent": whole})
    act(dashboard.open(f"#/tasks?task={whole}"), "Finish")
    expect(dashboard.form()).to_contain_text("1 open subtask, which will stay open")
    expect(dashboard.form()).to_contain_text("depends on 1 task that is not done")
    plan(store, {"description": "Pack the pans", "parent": whole})
    submit(dashboard)
    expect(dashboard.form().get_by_role("alert")).to_contain_text("Pack the pans")
    assert task(store, whole)["status"] == "todo"


def test_confirm_is_offered_only_where_it_would_clear_the_task(store, dashboard):
    root = keep(store, "The pool holds 10")
    middle = keep(store, "Ten clients fit", basedOn=[f"fact:{root}"])
    [stale] = plan(store, {"description": "Add clients", "basedOn": [f"fact:{middle}"]})
    keep(store, "The pool holds 5", replaces=[root])
    assert "confirm_task" not in dashboard.html("tasks")
    page = dashboard.open("#/tasks")
    expect(page.get_by_text("To confirm it, first settle Ten clients fit.")).to_be_visible()
    answer = dashboard.post("confirm_task", stale)
    assert not answer["done"]
    assert 'First settle "Ten clients fit"' in text_of(answer["html"])
    keep(store, "Five clients fit", replaces=[middle])
    assert "confirm_task" in dashboard.html("tasks")
    assert dashboard.post("confirm_task", stale)["done"]
    assert "stale" not in task(store, stale)


def test_a_lease_that_was_renewed_meanwhile_is_not_released(store, dashboard):
    [held] = plan(store, "Write docs")
    claim_and_let_lapse(store, agent="worker")
    seen = dashboard.seen("requeue_task", held)
    store.call("next_task", agent="other")
    answer = dashboard.post("requeue_task", held, _seen=seen)
    assert "other changed this" in text_of(answer["html"])
    assert task(store, held)["agent"] == "other"


def test_confirming_a_task_follows_its_code_and_lets_go_of_what_is_gone(
    connect, dashboard, tmp_path
):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("def pool(): return 1\ndef retry(): ...\ndef open_all(): ...\n")
    agent = connect(THOUGHTLOG_WORKSPACE=code)
    dashboard.start(THOUGHTLOG_WORKSPACE=code)
    cited = ["file:db.py#pool", "file:db.py#retry"]
    [stale] = plan(agent, {"description": "Speed up `open_all` in db.py", "basedOn": cited})
    (code / "db.py").write_text("def pool(): return 2\n")
    assert "Stale" in text_of(dashboard.html(f"tasks?task={stale}"))
    assert dashboard.post("prioritise_task", stale, priority="low")["done"]
    assert task(agent, stale)["stale"]
    assert dashboard.post("confirm_task", stale)["done"]
    assert (task(agent, stale).get("stale"), task(agent, stale)["basedOn"]) == (None, cited[:1])


@pytest.mark.parametrize(("names", "closer"), [({}, "builder"), ({"agent": "helper"}, "helper")])
def test_a_done_task_names_who_finished_it(store, dashboard, names, closer):
    [done] = plan(store, "Write docs")
    store.call("next_task", agent="builder")
    store.call("complete_task", id=done, **names)
    dashboard.post("note_task", done, note="Thanks")
    assert f"Finished by {closer}," in text_of(dashboard.html("tasks"))


def test_a_long_board_is_paged_and_filtered_in_the_address(store, dashboard):
    names = [f"Task {number}" for number in range(120)]
    ids = plan(store, *names, {"description": "Visit the Café", "tags": ["Zürich"]})
    assert subjects(dashboard.html("tasks")) == names[:15]
    assert subjects(dashboard.html(f"tasks?task={ids[99][:8]}")) == [*names[:15], names[99]]
    assert subjects(dashboard.html("tasks?show=ready&page=2")) == names[50:100]
    assert subjects(dashboard.html(f"tasks?show=ready&task={ids[99]}")) == names[50:100]
    assert subjects(dashboard.html("tasks?show=ready&page=9"))[0] == names[100]
    assert subjects(dashboard.html("tasks?q=zurich+cafe")) == ["Visit the Café"]
    assert "has no task" in dashboard.html("tasks?task=gone")


def test_a_person_is_credited_only_with_their_own_words(store, dashboard):
    [lapsed] = plan(store, "Write docs")
    claim_and_let_lapse(store, agent="worker")
    assert dashboard.post("note_task", lapsed, note="Any news?")["done"]
    assert dashboard.post("requeue_task", lapsed, note="Start again")["done"]
    assert [(one["agent"], one["text"]) for one in task(store, lapsed)["notes"]] == [
        (PERSON, "Any news?"),
        ("thoughtlog", "The lease of worker lapsed. Part of the work may be done."),
        (PERSON, "Start again"),
    ]


def test_cancelling_asks_again_if_a_subtask_was_added_meanwhile(store, dashboard):
    [whole] = plan(store, "Move house")
    seen = dashboard.seen("cancel_task", whole)
    [part] = plan(store, {"description": "Pack the books", "parent": whole})
    assert "Pack the books" in dashboard.post("cancel_task", whole, _seen=seen)["html"]
    assert task(store, part)["status"] == "todo"


def test_finishing_a_task_that_was_done_claims_nothing(store, dashboard):
    [done] = plan(store, "Ship")
    store.call("complete_task", id=done)
    said = text_of(dashboard.post("finish_task", done)["html"])
    assert said == '"Ship": It was done already, so nothing changed.'


def test_the_board_shows_a_handoff(store, dashboard):
    whole = {"description": "Whole", "key": "whole", "assignee": "ann", "note": "<b>Mind</b>"}
    whole, done, dropped = plan(store, whole, *[{"description": "Part", "parent": "whole"}] * 2)
    store.call("complete_task", id=done, result="It runs")
    store.call("update_tasks", id=dropped, status="cancelled", note="Not needed")
    lanes = "Ready 1 Whole for ann.*<b>Mind</b>.*Done 1.*Result It runs.*Because Not needed"
    assert re.search(lanes, text_of(dashboard.html(f"tasks?task={whole}", trusted=False)))


def test_the_diagram_has_subtasks_beside_dependencies(store, dashboard):
    whole = {"key": "whole", "description": "Move refunds"}
    plan(store, whole, {"description": "Map the codes", "parent": "whole"}, "Stands alone")
    drawn = dashboard.html("tasks?show=diagram")
    assert [text in drawn for text in ("Move refunds", "Map the codes", "Stands alone")] == [
        True,
        True,
        False,
    ]
