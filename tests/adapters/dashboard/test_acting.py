"""What all actions share: the person's name, the conflict check, refusals and outcomes."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from testkit.connections import COMMAND, environment
from testkit.dashboard import PERSON
from tests.adapters.dashboard.lists import go, plan
from thoughtlog.adapters.dashboard.refusals import for_person
from thoughtlog.adapters.host.toolbox import toolbox


def descriptions(agent):
    return [task["description"] for task in agent.call("list_tasks")["tasks"]]


def test_a_form_that_is_sent_twice_acts_once(dashboard):
    form = {"description": "Tidy", "_once": "1"}
    dashboard.start()
    with ThreadPoolExecutor() as pool:
        sent = [pool.submit(dashboard.post, "add_task", **form) for _ in range(2)]
    assert sent[0].result() == sent[1].result()
    assert sent[0].result()["done"], sent[0].result()
    assert [one.body.agent for one in dashboard.records()] == [PERSON]
    assert dashboard.post("add_task", description="Tidy", _once="2")["done"]
    assert len(dashboard.records()) == 2


def test_a_change_just_before_the_lock_is_taken_is_not_overwritten(
    backend, connect, dashboard, monkeypatch
):
    task = plan(agent := connect("rival", **backend), "Write the guide")
    log = dashboard.start(**backend).runtime.log
    exclusive = log.exclusive

    def lose_the_race():
        agent.call("update_tasks", id=task, description="Theirs")
        return exclusive()

    monkeypatch.setattr(log, "exclusive", lose_the_race)
    answer = dashboard.post("edit_task", task, description="Mine")
    assert not answer["done"]
    assert re.search("rival changed this.*Theirs", answer["html"], re.S)
    assert descriptions(agent) == ["Theirs"]


@pytest.mark.parametrize(
    ("message", "field", "words"),
    [
        ("tasks[0].due: it is no date. Give one.", "tasks[0].due", "It is no date. Give one."),
        ("newContent is blank. Give it text.", "newContent", "It is blank. Give it text."),
        ("n4 is superseded. Call get_session to see it.", None, "n4 is superseded."),
        ("bob holds it until 2027-01-15T09:30:00.000Z. Done.", None, "bob holds it. Done."),
        ("n2 has no value. Define it with calculate.", None, "n2 has no value."),
        (
            "It is wrong. Keep retry_limit.",
            None,
            "It is wrong. Keep retry_limit.",
        ),
    ],
)
def test_a_refusal_is_reworded_for_a_person(message, field, words):
    assert for_person(message, toolbox(), field) == words


def test_a_form_keeps_its_text_through_a_refusal_a_conflict_and_escape(connect, dashboard):
    task = plan(agent := connect("rival"), "Write the guide")
    page, form = dashboard.open(f"#/tasks?task={task}"), dashboard.form()
    edit, text = page.get_by_role("button", name="Edit"), form.get_by_label("Description")
    edit.press("Enter")
    expect(text).to_be_focused()
    text.fill("  ")
    page.keyboard.press("Control+Enter")
    expect(form.get_by_role("alert")).to_contain_text("Description: ")
    expect(text).to_have_attribute("aria-invalid", "true")
    text.fill("Write the guide")
    page.keyboard.press("Control+Enter")
    expect(form.get_by_role("alert")).to_contain_text("Nothing is different")

    text.fill("Mine")
    agent.call("update_tasks", id=task, description="<b>Theirs</b>")
    expect(page.locator("main")).to_contain_text("<b>Theirs</b>")
    page.keyboard.press("Escape")
    expect(edit).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Control+Enter")
    expect(form.get_by_role("alert")).to_contain_text(re.compile("rival changed.*<b>Theirs", re.S))
    expect(text).to_have_value("Mine")
    assert descriptions(agent) == ["<b>Theirs</b>"]

    form.get_by_role("button", name="Save anyway").click()
    expect(dashboard.said()).to_contain_text("Mine")
    expect(edit).to_be_focused()
    assert descriptions(agent) == ["Mine"]
    page.keyboard.press("Escape")
    expect(dashboard.said()).to_be_empty()


def test_a_person_and_a_real_client_work_together_on_postgres(
    database_url, serve, tmp_path, cleanup, browser, dashboard
):
    settings = {"THOUGHTLOG_DATABASE_URL": database_url}
    variables = environment(tmp_path, THOUGHTLOG_AGENT=PERSON, **settings)
    command = [*COMMAND, "ui", "--port", "0"]
    process = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
    cleanup.enter_context(process)
    cleanup.callback(process.terminate)
    agent, page = (
        serve(**settings),
        cleanup.enter_context(browser.new_page(reduced_motion="reduce")),
    )
    process.stdout.readline()
    page.goto(re.search(r"http://\S+", process.stdout.readline())[0])
    form, said = page.locator("#form-dialog"), page.locator("#outcome")

    session = agent.call("begin_thinking", problem="Plan for 50/s", title="Load")["sessionId"]
    grounds = [f"{session}#n1"]
    agent.call("remember", facts=[{"text": "One broker is enough", "basedOn": grounds}])
    agent.call("plan_tasks", tasks=[{"description": "Order one broker", "basedOn": grounds}])
    go(page, "Sessions")
    page.get_by_role("link", name="Load", exact=True).click()
    page.locator(".card .frame").click()
    page.get_by_role("button", name="Revise: n1").click()
    form.locator("textarea").fill("Plan for 900/s")
    page.keyboard.press("Control+Enter")
    expect(said).to_contain_text("1 fact and 1 task are now stale")

    said.get_by_role("link", name="One broker is enough").click()
    page.get_by_role("button", name="Replace").click()
    form.locator("textarea").fill("Three brokers are needed")
    page.keyboard.press("Control+Enter")
    expect(said).to_contain_text("Replaced")
    go(page, "Tasks")
    page.get_by_role("link", name="Order one broker").click()
    page.get_by_role("button", name="Finish").click()
    page.keyboard.press("Control+Enter")
    expect(said).to_contain_text("Order one broker")

    assert "Three brokers are needed" in agent.text("recall", query="brokers")
    own = [one for one in dashboard.start(**settings).records() if one.body.agent == PERSON]
    assert [one.body.tool for one in own] == ["revise_step", "remember", "complete_task"]
