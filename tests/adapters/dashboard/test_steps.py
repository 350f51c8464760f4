"""A step's panel on the dashboard: what it shows, and what a person does there."""

# ruff: noqa: F811 (fixtures are imported)

import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.connections import shared
from testkit.dashboard import PERSON, answered
from testkit.pages import badged, card, html_of
from tests.adapters.tools.clear_thought.support import recomputed
from tests.adapters.tools.test_revising_methods import LEAK, THOUGHTS, V1, V2, decide
from tests.adapters.workspace.conftest import agent, folder, repo  # noqa: F401
from thoughtlog.projections.session.fold import SESSION

ACQUIRE = "file:src/db.py#Pool.acquire"
MARKDOWN = """\
| Queue | Cost |
|---|--:|
| **SQS** | $4 |

- a*b*c and __init__
- [docs](https://example.com/) [run](javascript:document.title='ran') ![x](https://example.com/x.png)

```html
<script>document.title = "ran"</script>
```
<img src=x onerror="document.title='ran'"><script>document.title = "ran"</script>"""


def begin(writer):
    return writer.call("begin_thinking", problem="Which queue?")["sessionId"]


def add(writer, session, title, content, parent="n1", **more):
    step = {"type": "evidence", "title": title, "content": content, "parents": [parent]}
    return writer.call("add_thought", sessionId=session, **step, **more)["nodeId"]


def panel(page):
    return page.locator("aside")


def enter(page):
    with answered(page):
        page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).focus()
    enter(page)


def retype(page, text):
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def send(page):
    """Tabs on from a field to the form's button."""
    while not page.evaluate("document.activeElement.matches('[data-label]')"):
        page.keyboard.press("Tab")
    enter(page)


def made(dashboard, tool):
    record = dashboard.last(tool)
    assert record.body.agent == PERSON
    return record.arguments


def offered(dashboard, session, step, **more):
    html = dashboard.html(f"panels/{session}?step={step}", **more)
    return [part.partition('"')[0] for part in html.split('data-action="')[1:]]


def typed_in(html):
    fields = dict(re.findall(r'<input name="(\w+)" type="text" value="([^"]*)"', html))
    fields |= dict(re.findall(r'<textarea name="(\w+)"[^>]*>\n([^<]*)', html))
    return {name: unescape(text) for name, text in fields.items()}


def run_again(dashboard, session, step, **changes):
    fields = typed_in(dashboard.html(f"panels/{session}?step={step}")) | changes
    answer = dashboard.post("revise_input", f"{session}#{step}", **fields)
    assert answer["done"], answer["html"]
    return answer["html"]


def newest(store, session):
    return store.runtime.now().state(SESSION, session).nodes[-1].step


def test_a_person_revises_confirms_and_recomputes_by_keyboard(store, dashboard):
    session = begin(store)
    add(store, session, "Load", "Orders peak at $1,200,000")
    add(store, session, "Choice", MARKDOWN, "n2")
    store.call("finalize_thinking", sessionId=session, answer="Use SQS", basedOn=["n3"])
    page = dashboard.open(f"#/session/{session}/n3")
    expect(panel(page).locator("td strong")).to_have_text("SQS")
    expect(panel(page).locator(".prose li").first).to_have_text("a*b*c and __init__")
    expect(panel(page).locator("pre")).to_have_text('<script>document.title = "ran"</script>')
    links = panel(page).locator("a").evaluate_all("x => x.map(y => y.protocol)")
    assert set(links) == {"https:"}
    expect(page.locator("main img, aside script")).to_have_count(0)
    expect(page.locator("[data-key=n3]")).to_contain_text("Queue, Cost · SQS, $4")
    assert page.title() != "ran"

    card(page, "n2").click()
    press(page, "Revise: n2")
    retype(page, "Orders peak at $1,500,000")
    dashboard.check_accessibility()
    send(page)
    expect(dashboard.said()).to_contain_text("Its new version is n4. 1 step")
    assert made(dashboard, "revise_step")["newContent"] == "Orders peak at $1,500,000"
    expect(panel(page).locator("del, ins")).to_have_text(["$1,200,000", "$1,500,000"])
    expect(page.locator(".settle-first")).to_have_text("To confirm it, first settle n3 Choice.")

    card(page, "n3").click()
    press(page, "Confirm: n3")
    page.keyboard.type("SQS copes")
    send(page)
    expect(panel(page).locator(".when-confirmed")).to_contain_text("SQS copes")
    assert made(dashboard, "confirm_step")["nodeId"] == "n3"
    assert badged(page, "stale") == []

    press(page, "Confirm answer")
    expect(dashboard.said()).to_contain_text("Confirmed the answer.")
    expect(page.get_by_role("button", name="Confirm answer")).to_have_count(0)
    assert made(dashboard, "finalize_thinking")["basedOn"] == [f"{session}#n3"]
    press(page, "Revise answer")
    retype(page, "Use NATS")
    send(page)
    expect(dashboard.said()).to_contain_text("Revised the answer.")
    assert made(dashboard, "finalize_thinking")["answer"] == "Use NATS"

    lines = ["rate = 20/s  # measured", "hourly = rate * 1 h", "fits = rate < 90/s"]
    store.call("calculate", sessionId=session, lines=lines)
    add(store, session, "Size", "Small is enough", "n6")
    dashboard.go(f"session/{session}/n5")
    formula = panel(page).get_by_role("textbox", name="rate =")
    formula.focus()
    retype(page, "30 +")
    enter(page)
    expect(panel(page).get_by_role("alert")).not_to_be_empty()
    expect(formula).to_have_value("30 +")
    formula.focus()
    retype(page, "30/s")
    enter(page)
    for said in ("rate: 20 /s → 30 /s", "hourly: 72,000 → 108,000", "fits: still true", "Size"):
        expect(dashboard.said()).to_contain_text(said)
    assert made(dashboard, "calculate")["lines"] == ["rate = 30/s"]
    expect(panel(page).locator(".value")).to_contain_text("Was20 /s")
    expect(page.locator("[data-key=n10]")).to_contain_text("hourly = 108,000Was: 72,000")
    dashboard.check_accessibility()
    page.get_by_role("slider").fill("1")
    card(page, "n1").click()
    expect(panel(page).locator("h2")).to_have_text("Problem")
    expect(page.get_by_role("button", name="Revise: n1")).to_be_hidden()


def test_a_step_that_a_tool_made_is_revised_through_that_tool(store, dashboard):
    session = store.call("calculate", lines=["p = 0.5"])["sessionId"]
    gates = [{"id": name, "type": "basic", "probability": "=p"} for name in "ab"]
    gates += [{"id": "lost", "type": "and", "inputs": ["a", "b"]}]
    store.call("fault_tree", sessionId=session, top_event="Data is lost", gates=gates)
    page = dashboard.open(f"#/session/{session}/n3")
    press(page, "Revise: n3")
    field = dashboard.form().get_by_role("textbox", name="Gates")
    field.fill(field.input_value().replace('"and"', '"or"'))
    send(page)
    expect(panel(page).locator(".finding")).to_contain_text("0.75")
    assert made(dashboard, "fault_tree")["revises"] == "n3"
    said = dashboard.post("change_number", f"{session}#n2", lines="p = 0.1")["html"]
    assert "was run again" in said
    assert "0.19" in said
    assert "already" in dashboard.post("change_number", f"{session}#n2", lines="0.1")["html"]
    assert dashboard.post("revise_input", f"{session}#n3", gates="[")["field"] == "gates"

    staged = sample_sessions.incident(store)
    dashboard.go(f"session/{staged}/n2")
    press(page, "Revise: n2")
    retype(page, "p99 is 40 s")
    send(page)
    expect(panel(page).locator("ins").first).to_contain_text("40")
    call = made(dashboard, "thinking_execute_stage")
    assert (call["stage"], call["revise"], call["data"]["facts"]) == (
        "observe",
        True,
        "p99 is 40 s",
    )


def test_every_sample_method_gets_the_same_arguments_from_its_untouched_form(store, dashboard):
    repeated = 0
    for line in shared("calls", "methods.jsonl").read_text(encoding="utf-8").splitlines():
        tool = store.runtime.tools.find((call := json.loads(line))["tool"])
        if "revises" not in tool.arguments.__struct_fields__:
            continue
        session = begin(store)
        step = store.call(call["tool"], **call["arguments"] | {"sessionId": session}).get("nodeId")
        if 'data-action="revise_input"' in (
            html := dashboard.html(f"panels/{session}?step={step}")
        ):
            answer = dashboard.post("revise_input", f"{session}#{step}", **typed_in(html))
            assert answer["done"], (call["tool"], answer["html"])
            *_, old, new = store.runtime.now().state(SESSION, session).nodes
            data = {name: value for name, value in new.step.data.items() if name != "inFull"}
            assert (new.step.revision_of, data) == (step, old.step.data), call["tool"]
            repeated += 1
    assert repeated > 25


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ({"criteriaEvaluations": json.dumps([V1])}, "v1 leads with 2, ahead of v2 (0)."),
        ({"criteriaEvaluations": "", "criteria": ""}, "v1 leads with 2, ahead of v2 (0)."),
        ({}, "v2 leads with 5, ahead of v1 (2)."),
    ],
)
def test_what_a_person_removes_from_a_decision_stays_removed(store, dashboard, changes, finding):
    session = decide(store, stage="draft")["sessionId"]
    decide(store, revises="n2", criteria=[], criteriaEvaluations=[V2], stage="draft")
    assert "come" not in run_again(dashboard, session, "n3", stage="", **changes)
    assert finding in newest(store, session).content
    assert newest(store, session).stage is None
    decide(store, decisionId="decision-1", criteria=[], criteriaEvaluations=[])
    assert finding in newest(store, session).content
    assert not recomputed(store).mismatches


def test_what_comes_from_another_step_of_a_decision_is_said_to(store, dashboard):
    session = decide(store)["sessionId"]
    decide(store, decisionId="decision-1")
    assert "This step follows n2." in dashboard.html(f"panels/{session}?step=n3")
    said = run_again(dashboard, session, "n3", criteria="", criteriaEvaluations=json.dumps([V1]))
    assert "The criteria come from n2" in said
    assert "v2 on Safety from n2" in said
    run_again(dashboard, session, "n2", criteriaEvaluations=json.dumps([V1]))
    assert "v1 leads" in newest(store, session).content
    assert not recomputed(store).mismatches


def test_a_thought_is_checked_again_with_the_numbers_that_a_person_corrects(store, dashboard):
    [fact] = store.call("remember", text="One pipe in 100 leaks")["facts"]
    session = store.call("deepthinking_probabilistic", **LEAK, basedOn=[fact["id"]])["sessionId"]
    old = newest(store, session)
    run_again(dashboard, session, "n2", thought="A leak is likely.")
    assert newest(store, session).flaws == old.flaws != ()
    run_again(dashboard, session, "n3", thought="Leak at 15%.", posteriorProbability="0.1538")
    new = newest(store, session)
    assert (new.revision_of, new.flaws, new.based_on) == ("n3", (), old.based_on)
    assert new.data["posteriorProbability"] == 0.1538
    assert not recomputed(store).mismatches


def test_every_mode_gets_the_same_result_from_its_untouched_form(store, dashboard):
    repeated = 0
    for tool, arguments in THOUGHTS:
        session = store.call(tool, **arguments)["sessionId"]
        old = newest(store, session)
        if "revise_input" in offered(dashboard, session, "n2"):
            run_again(dashboard, session, "n2")
            new = newest(store, session)
            assert (new.revision_of, new.mode, new.flaws) == ("n2", old.mode, old.flaws)
            assert new.data.items() >= old.data.items(), old.mode
            repeated += 1
    assert repeated > 25


def test_no_form_is_offered_that_would_have_no_effect(store, dashboard):
    session = begin(store)
    for parent in ("n1", "n2", "n3"):
        add(store, session, "Step", "Text", parent)
    store.call("calculate", sessionId=session, lines=["a = 2", "b = 1 / a"])
    store.call("calculate", sessionId=session, lines=["a = 0"])
    seen = dashboard.seen("revise_step", f"{session}#n2")
    at = store.call("revise_step", sessionId=session, nodeId="n2", newContent="Theirs")["position"]
    assert {step: offered(dashboard, session, step) for step in ("n2", "n3", "n4", "n6")} == {
        "n2": [],
        "n3": ["revise_step", "confirm_step"],
        "n4": ["revise_step"],
        "n6": ["change_number"],
    }
    assert offered(dashboard, session, "n3", trusted=False) == []
    assert offered(dashboard, session, f"n3&at={at}") == []
    late = dashboard.post("revise_step", f"{session}#n2", newContent="Mine", _seen=seen)
    assert not late["done"]
    assert "Theirs" in late["html"]


@pytest.fixture
def grounded(agent, repo):
    """A step on a fact that was replaced and on code that was edited, and one above that."""
    fact = agent.call("remember", facts=[{"text": "Peak is 50/s", "about": "Orders"}])["facts"][0]
    session = begin(agent)
    add(agent, session, "Pool", "One pool will do", basedOn=[fact["id"], ACQUIRE])
    add(agent, session, "Plan", "Keep it", "n2")
    agent.call("remember", facts=[{"text": "Peak is 900/s", "replaces": [fact["id"]]}])
    repo.edit("is exhausted", "has run dry")
    return session


def test_grounds_go_by_their_words_and_say_what_changed(grounded, repo, dashboard):
    page = dashboard.open(f"#/session/{grounded}/n2", THOUGHTLOG_WORKSPACE=repo.root)
    tags = ["fact, since replacedPeak is 50/s", "code, since changeddb.py#Pool.acquire"]
    expect(page.locator(".tag.amiss")).to_have_text(tags)
    expect(panel(page).locator(".grounds :is(del, ins)")).to_have_text(["50", "900"])
    expect(panel(page).locator(".cited del")).to_contain_text("pool is exhausted")
    expect(panel(page).locator(".cited ins")).to_contain_text("pool has run dry")
    dashboard.check_accessibility()
    card(page, "n3").click()
    expect(panel(page).locator(".grounds li")).to_contain_text(["Orders", "was edited"])


def test_only_a_trusted_visit_of_the_present_holds_source_code(
    grounded, agent, repo, dashboard, serve
):
    dashboard.start(THOUGHTLOG_WORKSPACE=repo.root)
    path = f"panels/{grounded}?step=n2"
    assert "wait_for_slot" in dashboard.html(path)
    position = agent.call("get_session", sessionId=grounded)["position"]
    server = serve(THOUGHTLOG_WORKSPACE=repo.root)
    chat = server.ask("read_resource", f"thoughtlog://views/{grounded}/{position}")
    without = [
        dashboard.html(path, trusted=False),
        dashboard.html(f"{path}&at={position - 1}"),
        html_of(agent, grounded),
        chat.contents[0].text,
    ]
    for html in without:
        assert "src/db.py#Pool.acquire" in html
        assert not any(code in html for code in ("wait_for_slot", "exhausted", "run dry"))


def test_compare_lists_confirmations_numbers_and_formatted_changes(store, dashboard):
    session = begin(store)
    add(store, session, "Load", "| Peak |\n|---|\n| 50 |")
    add(store, session, "Choice", "SQS", "n2")
    add(store, session, "Plan", "Go", "n3")
    store.call("revise_step", sessionId=session, nodeId="n2", newContent="| Peak |\n|---|\n| 90 |")
    fork = store.call("fork_session", sessionId=session)["sessionId"]
    store.call("confirm_step", sessionId=fork, nodeId="n3", reason="It copes")
    path = f"compare?id={session}&id={fork}"
    listed = dashboard.html(path).partition("</details>")[0]
    for words in ("1 confirmed", "1 more no longer stale", "It copes", "n4 Plan"):
        assert words in listed
    store.call("revise_step", sessionId=fork, nodeId="n5", newContent="| Peak |\n|---|\n| 70 |")
    store.call("calculate", sessionId=fork, lines=["wait = 3 ms"])
    listed = dashboard.html(path).partition("</details>")[0]
    assert "<td><del>90</del><ins>70</ins></td>" in listed
    assert "<ins>3 ms</ins>" in listed


def test_an_answer_that_is_given_again_on_a_stale_step_is_said_to_be_stale(store, dashboard):
    session = begin(store)
    add(store, session, "Load", "50 a second")
    add(store, session, "Choice", "SQS", "n2")
    store.call("finalize_thinking", sessionId=session, answer="Use SQS", basedOn=["n3"])
    store.call("revise_step", sessionId=session, nodeId="n2", newContent="900 a second")
    said = dashboard.post("give_answer", session, answer="Use NATS")["html"]
    assert "n3 is stale, so what rests on it is too" in said


def test_rewording_an_answer_leaves_it_outdated_while_its_steps_are_stale(store, dashboard):
    steps = [{"type": "evidence", "content": "Load is low", "key": "load"}]
    steps += [{"type": "conclusion", "content": "A table will do", "parents": ["load"]}]
    made = store.call("record_reasoning", problem="Which queue?", steps=steps, answer="A table")
    session, revision = made["sessionId"], {"newContent": "Load is high", "newTitle": "Load is low"}
    assert dashboard.post("revise_step", f"{session}#n2", **revision)["done"]
    assert store.runtime.now().state(SESSION, session)["n4"].step.title == "Load is high"
    assert "It is still stale" in dashboard.post("give_answer", session, answer="A table.")["html"]
    assert "answer outdated" in dashboard.html("sessions")


def test_what_rests_on_a_fact_is_told_apart_by_its_session(store, dashboard):
    [fact] = store.call("remember", text="`Pool` has one node")["facts"]
    steps = [{"type": "evidence", "content": "No failover", "basedOn": [fact["id"]]}]
    made = store.call("record_reasoning", problem="When?", steps=steps, answer="At night")
    store.call("fork_session", sessionId=made["sessionId"], title="By day")
    for html in (
        dashboard.html(f"memory?fact={fact['id']}"),
        dashboard.post("forget_fact", fact["id"])["html"],
    ):
        words = re.sub("<[^>]*>", "", html)
        for item in ("No failover in When?", "No failover in By day", "At night in When?"):
            assert item in words
        assert "<code>Pool</code> has one node" in html
