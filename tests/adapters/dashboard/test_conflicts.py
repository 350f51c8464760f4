"""The conflicts that merges and syncs leave on the front page."""

import re
from html import unescape
from json import loads

import pytest

from testkit.graphs import chain
from tests.adapters.dashboard.lists import cards, keep, text_of


def press(dashboard, name):
    """Sends the front page's form of that name, as it is drawn, and gives the outcome."""
    page = dashboard.html("attention")
    (form,) = re.findall(f'<form [^>]*aria-label="{re.escape(name)}".*?</form>', page, re.S)
    action, item, seen = re.search(
        """action="(.*?)" data-item='(.*?)' data-seen="(.*?)">""", form
    ).groups()
    hidden = re.findall('type="hidden" name="(.*?)" value="(.*?)"', form)
    fields = {name: unescape(value) for name, value in hidden}
    answer = dashboard.post(action, loads(item), _seen=seen, **fields)
    assert answer["done"], answer
    return text_of(answer["html"])


def needs(dashboard):
    return text_of(dashboard.html("attention")).partition("Recent activity")[0]


def merge_rival_revisions(store):
    session = chain(store, 2).id
    fork = store.call("fork_session", sessionId=session)["sessionId"]
    for side, text in ((session, "Use TOML"), (fork, "Use YAML")):
        store.call("revise_step", sessionId=side, nodeId="n2", newContent=text)
    store.call("merge_sessions", sessionId=session, fromId=fork)
    return session, fork


def test_a_merge_conflict_is_settled_by_keeping_a_side(store, dashboard):
    session, fork = merge_rival_revisions(store)
    store.call("delete_session", sessionId=fork)
    (card,) = cards(dashboard.html("attention")).values()
    assert re.search("Version 1 Use TOML .* Version 2 Use YAML", card)
    assert dashboard.post("keep_step", f"{session}#n4")["done"]
    assert dashboard.last("merge_sessions").arguments["keep"] == ["n4"]
    assert "Nothing needs you" in dashboard.html("attention")
    assert "settled already" in dashboard.post("keep_step", f"{session}#n4")["html"]


def test_conflicts_of_a_sync_stay_until_someone_settles_them(team, dashboard):
    ann, bob, exchange = team
    task, fact = ann.plan("Ship it"), ann.remember("We use port 80")
    session = ann.call("begin_thinking", problem="Which host?")["sessionId"]
    exchange()
    for one, priority, text in ((ann, "high", "We use port 81"), (bob, "low", "TLS only")):
        one.call("update_tasks", id=task, priority=priority)
        one.remember(text, replaces=[fact])
        one.think(session, f"{one.name}'s idea")
    exchange()
    shown = cards(dashboard.html("attention", trusted=False))
    assert re.search("priority.* high ann .* low In use now · bob", shown["Ship it"])
    assert re.search(
        "We use port 81 In use now · ann .* TLS only In use now · bob", shown["We use port 80"]
    )
    assert re.search("went on in two stores.*ann's idea.*bob's idea", shown["Which host?"])

    (rival,) = set(ann.sessions) - {session}
    assert "Merged 1 step" in dashboard.post("merge_rival", f"{session} {rival}")["html"]
    assert "has every step of the second" in dashboard.html("attention")
    assert dashboard.post("delete_rival", rival)["done"]
    press(dashboard, "Keep this: low")
    assert press(dashboard, "Keep this: TLS only").startswith('Kept "TLS only", in place of')
    assert not cards(dashboard.html("attention"))
    exchange()
    assert not cards(dashboard.html("attention"))


def test_an_entity_that_two_stores_typed_is_listed_until_its_next_fact(team, dashboard):
    ann, bob, exchange = team

    def disagree(name):
        for one, kind in ((ann, "service"), (bob, "table")):
            entity = {"name": name, "entityType": kind, "observations": [f"{one.name} knows it"]}
            one.call("create_entities", entities=[entity])
        exchange()
        return text_of(dashboard.html("attention")).partition("Recent activity")[0]

    page = disagree("Orders")
    for words in ("Orders Two stores set its type", "service ann", "table In use now · bob"):
        assert words in page
    keep(ann, "It is a table", about="Orders")
    assert "Nothing needs you" in dashboard.html("attention")
    page = disagree("Users")
    assert "Users Two stores" in page
    assert "Orders" not in page


def test_keeping_a_step_brings_nothing_more_from_the_fork(store, dashboard):
    session, fork = merge_rival_revisions(store)
    store.call("revise_step", sessionId=fork, nodeId="n4", newContent="Use JSON")
    press(dashboard, "Keep this: Use TOML")
    assert "Use JSON" not in str(store.call("get_session", sessionId=session))


@pytest.fixture
def split(team):
    """A session with a step of each, and a task that rests on Bob's."""
    ann, bob, exchange = team
    session = ann.call("begin_thinking", problem="Host")["sessionId"]
    exchange()
    ann.think(session, "Rent one")
    bob.think(session, "Buy one")
    task = bob.plan("Order it", basedOn=[f"{session}#n2"])
    exchange()
    (rival,) = set(ann.sessions) - {session}
    return session, rival, task


def test_what_cites_the_second_version_is_moved_to_the_merged_copy(team, split, dashboard):
    (ann, bob, exchange), (session, rival, task) = team, split
    cited, other = f"{rival}#n2", ann.remember("We have a rack")
    fact = ann.remember("We own a server", basedOn=[cited, other])
    budget = ann.call("begin_thinking", problem="Budget")["sessionId"]
    ann.think(budget, "It costs 900", basedOn=[cited])
    terms = ann.call("begin_thinking", problem="Terms")["sessionId"]
    ann.call("finalize_thinking", sessionId=terms, answer="Pay once", basedOn=[cited])
    said = press(dashboard, "Merge into the first: Host")
    assert said == "Merged 1 step. Its card lists what still cites the second version."
    assert re.search("move what cites it.* 1 Rent one ann .* 2 Buy one bob", needs(dashboard))
    for text in ("Order it", "We own a server", "It costs 900", "Pay once"):
        press(dashboard, f"Cite the first: {text}")
    assert press(dashboard, "Delete: Host").endswith("The log keeps its history.")
    assert "Nothing needs you" in needs(dashboard)
    assert len(ann.memory.observation(fact).based_on) == 2
    ann.call("revise_step", sessionId=session, nodeId="n3", newContent="Buy none")
    exchange()
    for one in (ann, bob):
        assert one.board.is_stale(one.board[task])
        assert not one.memory.holds(fact)
        assert one.sessions[budget]["n3"].stale
        assert one.sessions[terms].answer.based_on == (f"{session}#n3",)


def test_a_citation_of_a_copy_that_was_revised_since_is_stale(team, split, dashboard):
    (ann, *_), (session, _, task) = team, split
    press(dashboard, "Merge into the first: Host")
    ann.call("revise_step", sessionId=session, nodeId="n3", newContent="Buy none")
    assert "stale" in press(dashboard, "Cite the first: Order it")
    assert ann.board.is_stale(ann.board[task])


def test_deleting_a_cited_version_warns_before_and_shows_after(team, split, dashboard):
    (ann, *_), (_, rival, task) = team, split
    assert re.search("1 item cites its steps.*?<q>Order it", dashboard.html("attention"), re.S)
    seen = dashboard.seen("delete_rival", rival)
    ann.plan("Rack it", basedOn=[f"{rival}#n2"])
    assert "Rack it" in dashboard.post("delete_rival", rival, _seen=seen)["html"]
    said = press(dashboard, "Delete: Host")
    assert re.search("2 items still cite it.*Order it", said)
    assert "basedOn" not in said
    assert "its session was deleted" in dashboard.html(f"tasks?task={task}")


def test_a_revision_that_both_made_alike_needs_no_merge(team, dashboard):
    ann, bob, exchange = team
    session = chain(ann.store, 2).id
    exchange()
    for one in (ann, bob):
        one.call("revise_step", sessionId=session, nodeId="n3", newContent="Alike")
    exchange()
    assert "has every step of the second" in needs(dashboard)


def test_the_second_of_two_answers_can_be_chosen(team, split, dashboard):
    (ann, *_), (session, rival, _) = team, split
    for side, answer in ((session, "Rent"), (rival, "Buy")):
        ann.call("finalize_thinking", sessionId=side, answer=answer)
    assert "answer was not brought" in press(dashboard, "Merge into the first: Host")
    assert re.search("answers disagree.* Answer: Rent .* Answer: Buy", needs(dashboard))
    assert press(dashboard, "Use this answer: Host") == 'The first version now answers "Buy".'
    assert ann.sessions[session].answer.based_on == ("n3",)
    assert "disagree" not in needs(dashboard)
    ann.call("finalize_thinking", sessionId=session, answer="Buy two")
    assert "disagree" not in needs(dashboard)


def test_each_field_of_a_task_is_in_conflict_until_someone_sets_it(team, dashboard):
    ann, bob, exchange = team
    task = ann.plan("Decide")
    exchange()
    ann.call("update_tasks", id=task, description="Drop it", priority="high")
    bob.call("update_tasks", id=task, description="Keep it", priority="low")
    exchange()

    def contested():
        before = re.findall(r"set its (\w+)", needs(dashboard))
        exchange()
        assert re.findall(r"set its (\w+)", needs(dashboard)) == before
        return before

    ann.call("next_task")
    ann.call("update_tasks", id=task, status="in-progress", note="Begun")
    bob.call("update_tasks", id=task, tags=["db"])
    assert contested() == ["description", "priority"]
    press(dashboard, "Keep this: Drop it")
    assert contested() == ["priority"]
    assert bob.board[task].description == "Drop it"
    assert bob.board[task].notes[-1].text == 'Kept the description "Drop it", and not "Keep it".'
    bob.call("update_tasks", id=task, priority="low")
    exchange()
    assert contested() == []
    assert ann.board[task].lease


@pytest.mark.parametrize(
    ("ours", "theirs", "chosen"),
    [
        ({"status": "done", "result": "Shipped"}, {"status": "cancelled", "note": "No"}, "done"),
        ({"status": "blocked", "note": "No key"}, {"status": "done"}, "blocked"),
        ({"assignee": "none"}, {"assignee": "bob"}, "None"),
        ({"due": "2031-01-15"}, {"due": "none"}, "2031-01-15T00:00:00Z"),
        ({"result": "Early"}, {"result": "Late"}, "Early"),
    ],
)
def test_the_value_that_lost_can_be_kept(team, dashboard, ours, theirs, chosen):
    ann, bob, exchange = team
    task = ann.plan("Ship it", assignee="cyd", due="2030-01-01")
    exchange()
    ann.call("update_tasks", id=task, **ours)
    wanted = ann.board[task]
    bob.call("update_tasks", id=task, **theirs)
    exchange()
    press(dashboard, f"Keep this: {chosen}")
    exchange()
    assert "Two stores" not in needs(dashboard)
    for name in ("status", "result", "assignee", "due"):
        assert getattr(bob.board[task], name) == getattr(wanted, name)
    assert bob.board[task].reason.partition("\n")[0] == wanted.reason


@pytest.mark.parametrize("chosen", ["Forgotten", "Lee owns it"])
def test_a_fact_that_was_forgotten_and_replaced_is_settled_either_way(team, dashboard, chosen):
    ann, bob, exchange = team
    old = ann.remember("Kim owns it", about="Team")
    exchange()
    ann.call("delete_observations", entityName="Team", observations=["Kim owns it"])
    new = bob.remember("Lee owns it", replaces=[old])
    exchange()
    press(dashboard, f"Keep this: {chosen}")
    exchange()
    assert "Nothing needs you" in needs(dashboard)
    assert bob.memory.holds(new) == (chosen != "Forgotten")


def test_two_replacements_that_look_alike_raise_one_alarm(team, dashboard):
    ann, bob, exchange = team
    old = ann.remember("CI runs on Python 3.9")
    exchange()
    ann.remember("CI runs on Python 3.11", replaces=[old])
    bob.remember("CI now runs on Python 3.12", replaces=[old])
    exchange()
    assert "replaced this fact differently" in needs(dashboard)
    assert "overtaken" not in needs(dashboard)
