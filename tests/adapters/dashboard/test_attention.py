"""The front page and Stale: what needs a person, by cause."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

from testkit import sample_sessions
from testkit.dashboard import PERSON
from testkit.graphs import chain
from tests.adapters.dashboard.lists import act, cards, decide, keep, plan, submit, text_of
from tests.adapters.tools.tasks.boards import claim_and_let_lapse
from tests.adapters.workspace.conftest import POOL, folder, repo  # noqa: F401
from thoughtlog.projections.queries import outlines
from thoughtlog.projections.queries.outlines import Outlines
from thoughtlog.projections.queries.stale import stale_reasoning, stale_work


@pytest.mark.slow
def test_a_change_is_told_once_with_all_that_it_reached(connect, dashboard):
    ann, bob = connect("ann"), connect("bob")
    load = keep(ann, "The peak is 50 orders a second", about="Orders")
    size = keep(ann, "An order has 2 kB", about="Orders")
    session = decide(ann, "Which queue?", "One table is enough", basedOn=[load])
    keep(ann, "We need no broker", basedOn=[f"{session}#n2"])
    plan(ann, "Size the disk for a year", basedOn=[load, size])
    keep(bob, "The peak is 900 orders a second", replaces=[load])
    bob.call("delete_observations", entityName="Orders", observations=["An order has 2 kB"])

    page = dashboard.html("attention")
    shown = cards(page)
    assert list(shown) == [
        "A fact was replaced: 1 fact, 1 decision, 1 task, 1 step",
        "A fact was forgotten: 1 task",
    ]
    replaced, forgotten = shown.values()
    assert "<del>50</del><ins>900</ins>" in page
    assert "in Orders · bob" in replaced
    assert replaced.index("So: One table") < replaced.index("We need no broker")
    assert "in Orders · bob" in forgotten
    assert "An order has 2 kB" in forgotten
    assert "Size the disk for a year (also above)" in forgotten
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))


def test_other_stale_sessions_are_counted_here_and_listed_in_stale(store, dashboard):
    session = chain(store, 2).id
    done = plan(store, "Done long ago", basedOn=[f"{session}#n3"])
    store.call("complete_task", id=done)
    store.call("revise_step", sessionId=session, nodeId="n2", newContent="Otherwise")
    front = text_of(dashboard.html("attention"))
    assert "Nothing needs you" in front
    assert "1 session has stale steps" in front
    (heading,) = cards(dashboard.html("stale"))
    assert heading.endswith("was revised: 1 task, 1 step")


def test_a_cancelled_task_is_on_no_card_until_it_is_reopened(store, dashboard):
    load = keep(store, "The peak is 50 orders a second")
    task = plan(store, "Size the disk", basedOn=[load])
    keep(store, "The peak is 900 orders a second", replaces=[load])
    store.call("update_tasks", id=task, status="cancelled")
    assert "Size the disk" not in dashboard.html("stale")
    store.call("update_tasks", id=task, status="todo")
    assert list(cards(dashboard.html("stale"))) == ["A fact was replaced: 1 task"]


def test_stale_lists_what_check_does_and_follows_each_write(store, dashboard, monkeypatch):
    monkeypatch.setattr("thoughtlog.adapters.dashboard.pages.stale.MOST_ROWS", 100)
    session = sample_sessions.queue_choice(store)
    sample_sessions.what_follows(store, session)
    other = decide(store, "Budget?", "Three machines", basedOn=[f"{session}#n5"])

    def agrees():
        now, project = store.runtime.now(), store.runtime.project
        items = [*stale_work(now, project, done=True), *stale_reasoning(now, project)]
        page = dashboard.html("stale", trusted=False)
        assert len(re.findall(r'<li id="stale-', page)) == len(items)
        return len(items)

    before = agrees()
    folded, outline = [], outlines._outline
    monkeypatch.setattr(outlines, "_outline", lambda one: folded.append(one.id) or outline(one))
    store.call("delete_session", sessionId=other)
    assert agrees() == before - 2  # its step and its answer
    assert folded == [other]


def test_an_outdated_answer_keeps_its_cause_once_its_steps_are_confirmed(connect, dashboard):
    ann, bob = connect("ann"), connect("bob")
    fact = keep(ann, "Builds take 4 minutes")
    session = decide(ann, "Cache them?", "No cache", basedOn=[fact])
    keep(bob, "Builds take 40 minutes", replaces=[fact])
    ann.call("confirm_step", sessionId=session, nodeId="n2", reason="They run at night")
    shown = cards(dashboard.html("stale"))
    assert list(shown) == ["A fact was replaced: 1 decision"]
    assert "Cache them? · ann" in shown["A fact was replaced: 1 decision"]


def test_a_card_links_to_all_that_it_has_no_room_for(store, dashboard):
    fact = keep(store, "The limit is 10")
    tasks = [{"description": f"Part {n}", "basedOn": [fact]} for n in range(9)]
    store.call("plan_tasks", tasks=tasks)
    keep(store, "The limit is 20", replaces=[fact])
    route = re.search(r'href="#/([^"]*)">3 more', dashboard.html("attention"))[1]
    assert dashboard.html(unescape(route)).count('<li id="stale-') == 9


def test_a_result_that_flipped_names_the_input_behind_it(store, dashboard):
    lines = ["users = 100", "peak = users * 4", "fits = peak < 900"]
    made = store.call("calculate", lines=lines)
    session, fits = made["sessionId"], made["values"][-1]["ref"].rpartition("#")[2]
    plan(store, "Keep one server", basedOn=[f"{session}#{fits}"])
    store.call("calculate", sessionId=session, lines=["users = 700"])
    ((heading, card),) = cards(dashboard.html("attention")).items()
    assert heading.split() == "fits was computed again: 1 task".split()
    assert re.search(r"Earlier: users = *100 *700", card)


def test_all_that_was_in_a_deleted_file_has_one_cause(repo, connect, dashboard):  # noqa: F811
    agent = connect(THOUGHTLOG_WORKSPACE=repo.root)
    keep(agent, "`Pool.acquire` takes a `retry_limit`")
    keep(agent, "Pools are opened in one place", basedOn=["file:src/db.py#open_pool"])
    (repo.root / "src/db.py").unlink()
    agent.call("list_tasks")
    page = dashboard.start(THOUGHTLOG_WORKSPACE=repo.root).html("attention", trusted=False)
    assert list(cards(page)) == ["src/db.py is gone: 2 facts"]
    assert "wait_for_slot" not in page
    assert "committed" not in page
    assert "It has changes that are not committed" in dashboard.html("attention")
    commit = repo.commit()
    (card,) = cards(dashboard.html("attention")).values()
    assert re.search(f"last committed by a, .* ago: {commit[:7]} Change", card)
    assert "not committed" not in card


def test_a_fact_that_may_be_overtaken_leaves_when_it_is_reaffirmed(store, dashboard):
    keep(store, "CI runs on Python 3.9", about="CI")
    keep(store, "CI publishes the wheels", about="CI")
    keep(store, "CI now runs on Python 3.12", about="CI")
    page = text_of(dashboard.html("attention", trusted=False))
    assert re.search("May have been overtaken Earlier CI runs on Python 3.9 .* Later CI now", page)
    keep(store, "CI runs on Python 3.9", about="CI")
    assert "Nothing needs you" in text_of(dashboard.html("attention"))


def test_stuck_tasks_are_blocked_lapsed_or_wait_on_a_cancelled_one(store, dashboard):
    plan(store, "Profile it")
    claim_and_let_lapse(store, agent="worker-1")
    blocked, dropped = plan(store, "Publish", priority="high"), plan(store, "Write the guide")
    plan(store, "Translate", dependsOn=[dropped])
    plan(store, "Announce", dependsOn=[blocked])
    store.call("update_tasks", id=blocked, status="blocked", note="The token has expired")
    store.call("update_tasks", id=dropped, status="cancelled")
    page = text_of(dashboard.html("attention", trusted=False)).partition("Recent activity")[0]
    assert "Tasks that are stuck blocked Publish The token has expired tester" in page
    assert "lapsed Profile it The lease of worker-1 ended" in page
    assert "Translate It waits on Write the guide, which was cancelled" in page
    assert "Announce" not in page


def activity(dashboard):
    lines = re.findall(r'<li id="write-\d+">(.*?)<time', dashboard.html("attention"), re.S)
    return list(map(text_of, lines))


def test_activity_tells_writes_and_joins_a_run_of_them(connect, dashboard):
    ann, bob = connect("ann"), connect("bob")
    session = ann.call("begin_thinking", problem="Which queue?")["sessionId"]
    for title in ("Load", "Cost", "Risk"):
        ann.call("add_thought", sessionId=session, type="evidence", title=title, content="x")
        bob.call("get_session", sessionId=session)
    plan(ann, "Add the table")
    bob.call("next_task")
    assert activity(dashboard) == [
        "bob claimed Add the table",
        "ann planned Add the table",
        "ann added the step Risk in Which queue? after 2 similar changes ·",
        "ann began the session Which queue?",
    ]


def test_a_line_of_activity_counts_only_what_its_own_call_did(store, dashboard):
    lines = ["users = 100", "peak = users * 4", "fits = peak < 900"]
    session = store.call("calculate", lines=lines)["sessionId"]
    store.call("calculate", sessionId=session, lines=["users = 700"])
    keep(store, "We use nginx")
    keep(store, "Freeze")
    task = plan(store, "Publish")
    store.call("update_tasks", updates=[{"id": task, "priority": one} for one in ("low", "high")])
    *latest, revised, _ = activity(dashboard)
    assert latest == [
        "tester updated Publish",
        "tester planned Publish",
        "tester remembered Freeze",
        "tester remembered We use nginx",
    ]
    assert re.fullmatch(
        "tester revised users = 700 in .*, and recomputed .*[^,] and 1 more", revised
    )


def test_a_line_of_activity_says_it_only_of_a_single_item(store, dashboard):
    facts = [{"text": text, "pinned": text != "Cake"} for text in ("Tea", "Milk", "Cake")]
    store.call("remember", facts=facts)
    assert activity(dashboard) == ["tester remembered Tea and 2 more, and pinned Tea and 1 more"]


def test_an_earlier_change_stands_beside_its_label(store, dashboard):
    fact = keep(store, "`Client` accepts a `proxies` argument")
    session = decide(store, "Which argument?", "Pass proxies", basedOn=[fact])
    plan(store, "Ship it", basedOn=[f"{session}#n2"])
    keep(store, "`Client` accepts `proxy`", replaces=[fact])
    store.call("revise_step", sessionId=session, nodeId="n2", newContent="Pass proxy")
    earlier = dashboard.open().locator(".earlier")
    expect(earlier).to_contain_text("accepts")
    expect(earlier.locator("p")).to_have_css("font-size", "12.5px")
    label, change = (earlier.locator(one).bounding_box() for one in ("> span", "p"))
    assert change["x"] > label["x"] + label["width"]
    assert change["y"] < label["y"] + label["height"]


def test_an_empty_project_says_where_it_reads_and_which_has_data(connect, dashboard, tmp_path):
    for name in ("attention", "sessions"):
        page = text_of(dashboard.html(name))
        assert str(tmp_path / "store") in page
        assert "thoughtlog install" in page
    keep(connect(THOUGHTLOG_PROJECT="shop"), "It sells tea")
    assert 'href="/?project=shop#/attention"' in dashboard.html("attention")


def test_the_place_of_a_database_is_given_without_its_password(database_url, dashboard):
    joint = "&" if "?" in database_url else "?"
    dashboard.start(THOUGHTLOG_DATABASE_URL=f"{database_url}{joint}sslpassword=hunter2")
    page = dashboard.html("attention")
    assert "postgresql://" in page
    assert "hunter2" not in page


def test_outlines_that_follow_the_log_equal_new_ones(repo, connect, monkeypatch):  # noqa: F811
    monkeypatch.setattr(outlines, "_MOST_HEADERS_READ", 3)
    agent = connect(THOUGHTLOG_WORKSPACE=repo.root)
    first = decide(agent, "Retry?", "In the pool", basedOn=["file:src/db.py#Pool.acquire"])
    second = decide(agent, "Callers?", "They need not", basedOn=[f"{first}#n2"])
    decide(connect(THOUGHTLOG_PROJECT="other"), "Elsewhere", "Yes")
    for old, new in (("retry_limit", "attempts"), ("attempts", "retry_limit")):
        repo.edit(old, new)
        agent.call("fork_session", sessionId=second)
    agent.call("revise_step", sessionId=first, nodeId="n2", newContent="In each caller")
    agent.call("delete_session", sessionId=second)
    now, followed, counts = agent.runtime.seen(agent.caller), Outlines(), []
    positions = range(now.position + 1)
    for position in (*positions, *reversed(positions), now.position):
        followed = followed.at(then := now.at(position), "default")
        assert followed.by_id == Outlines().at(then, "default").by_id
        counts.append(len(followed.flagged()))
    assert counts[: len(positions)] == [0, 0, 0, 0, 2, 3, 0, 0, 4, 3]


def test_a_person_clears_the_page_from_the_page(repo, connect, dashboard):  # noqa: F811
    agent = connect("ann", THOUGHTLOG_WORKSPACE=repo.root)
    keep(agent, "`Pool.acquire` takes a `retry_limit`")
    code = ["file:src/db.py#Pool.acquire"]
    session = decide(agent, "Who retries?", "The pool does", basedOn=code)
    plan(agent, "Drop the loops of callers", basedOn=[f"{session}#n2"])
    page = dashboard.open(THOUGHTLOG_WORKSPACE=repo.root)
    expect(page.get_by_role("navigation", name="Sections").locator("a").first).to_have_attribute(
        "aria-current", "page"
    )
    expect(page.get_by_text("Nothing needs you")).to_be_visible()

    # In one step, or the dashboard might record a verdict on the emptied file.
    (edited := repo.root.parent / "db.py").write_text(POOL.replace("retry_limit", "attempts"))
    edited.replace(repo.root / "src/db.py")
    card = page.get_by_role("article", name="Pool.acquire changed")
    expect(card.locator("h3")).to_contain_text("1 fact, 1 decision, 1 task, 1 step")
    expect(card.locator("del").first).to_contain_text("retry_limit=3")
    expect(card.locator("ins").first).to_contain_text("attempts=3")
    keep(agent, "CI runs on Python 3.9", about="CI")
    keep(agent, "CI now runs on Python 3.12", about="CI")
    agent.call("update_tasks", id=plan(agent, "Publish"), status="blocked", note="No token")
    expect(page.get_by_role("link", name="All 3")).to_be_visible()
    dashboard.check_accessibility()

    def settle(name, **fields):
        act(page, name)
        for label, text in fields.items():
            dashboard.form().get_by_label(label.replace("_", " ")).last.fill(text)
            submit(dashboard)
        expect(page.get_by_role("button", name=re.compile(f"^{name}:"))).to_have_count(0)

    settle("Replace", What_is_true="`Pool.acquire` takes `attempts`")
    expect(card.locator("h3")).to_contain_text("changed: 1 decision, 1 task, 1 step")
    settle("Confirm", Why_it_still_holds="Only a name changed")
    expect(card).to_have_count(0)
    settle("Replace with newer")
    settle("Unblock", Note="Here is one")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    expect(page.locator("#activity li").first).to_contain_text(f"{PERSON} put back Publish")

    page.get_by_role("link", name="All changes in the log").click()
    page.get_by_label("Agent").select_option(PERSON)
    tools = ["update_tasks", "remember", "confirm_step", "remember", "check_code"]
    expect(page.locator("#calls summary b")).to_have_text(tools)
