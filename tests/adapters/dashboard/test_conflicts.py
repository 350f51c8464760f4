"""The conflicts that merges and syncs leave on the front page."""

import re

import pytest

from testkit.graphs import chain
from tests.adapters.bundles.sync.team import Member
from tests.adapters.dashboard.lists import cards, keep, text_of


def test_a_merge_conflict_is_settled_by_keeping_a_side(store, dashboard):
    session = chain(store, 2).id
    fork = store.call("fork_session", sessionId=session)["sessionId"]
    for side, text in ((session, "Use TOML"), (fork, "Use YAML")):
        store.call("revise_step", sessionId=side, nodeId="n2", newContent=text)
    store.call("merge_sessions", sessionId=session, fromId=fork)
    store.call("delete_session", sessionId=fork)
    (card,) = cards(dashboard.html("attention")).values()
    assert re.search("Version 1 Use TOML .* Version 2 Use YAML", card)
    assert dashboard.post("keep_step", f"{session}#n4")["done"]
    assert dashboard.last("merge_sessions").arguments["keep"] == ["n4"]
    assert "Nothing needs you" in dashboard.html("attention")
    assert "settled already" in dashboard.post("keep_step", f"{session}#n4")["html"]


@pytest.fixture
def team(connect, tmp_path, dashboard):
    """The dashboard is Ann's."""
    ann, bob = (Member(connect, tmp_path, name) for name in ("ann", "bob"))
    dashboard.start(**ann.settings)

    def exchange():
        for one, other in ((ann, bob), (bob, ann), (ann, bob)):
            one.pull(other)
            one.sync()

    return ann, bob, exchange


def test_conflicts_of_a_sync_stay_until_someone_settles_them(team, dashboard):
    ann, bob, exchange = team
    task, fact = ann.plan("Ship it"), ann.remember("We use port 80")
    session = ann.call("begin_thinking", problem="Which host?")["sessionId"]
    exchange()
    successors = []
    for one, priority, text in ((ann, "high", "We use port 81"), (bob, "low", "TLS only")):
        one.call("update_tasks", id=task, priority=priority)
        successors.append(one.remember(text, replaces=[fact]))
        one.think(session, f"{one.name}'s idea")
    exchange()
    shown = cards(dashboard.html("attention", trusted=False))
    assert re.search("priority.* high ann .* low bob", shown["Ship it"])
    assert re.search("We use port 81 ann .* TLS only bob", shown["We use port 80"])
    assert re.search("went on in two stores.*ann's idea.*bob's idea", shown["Which host?"])

    (rival,) = set(ann.sessions) - {session}
    assert "Merged 1 step" in dashboard.post("merge_rival", f"{session} {rival}")["html"]
    assert "has every step of the second" in dashboard.html("attention")
    assert dashboard.post("delete_rival", rival)["done"]
    assert dashboard.post("note_task", task, note="Low is right")["done"]
    assert dashboard.post("accept_newer", " ".join(successors))["done"]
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
    for words in ("Orders Two stores set its type", "service ann", "table bob"):
        assert words in page
    keep(ann, "It is a table", about="Orders")
    assert "Nothing needs you" in dashboard.html("attention")
    page = disagree("Users")
    assert "Users Two stores" in page
    assert "Orders" not in page
