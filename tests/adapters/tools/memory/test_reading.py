import json
from unittest.mock import Mock

import pytest

from tests.adapters.tools.memory.graphs import (
    create,
    entity,
    graph,
    names,
    observe,
    relate,
    relation,
    texts,
)
from thoughtlog.kernel.log import clock
from thoughtlog.projections.memory import fold
from thoughtlog.projections.memory.state import Memory


@pytest.fixture
def people(store):
    create(
        store,
        entity("Bob", "tea is his", "a green car", kind="person"),
        entity("Alice", "likes green tea", kind="person"),
        entity("Straße", "C++ (v2.*) 100%", "ΟΔΟΣ Αθηνών", "我喜欢绿茶", kind="place"),
    )
    relate(store, relation("Bob", "knows", "Alice"), relation("Bob", "lives in", "Straße"))
    return store


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("green tea", ["Alice", "Bob"]),
        ("tea green", ["Bob", "Alice"]),
        ("Alice tea", ["Alice"]),
        ("es gre", ["Alice"]),
        ("PERSON", ["Bob", "Alice"]),
        ("STRASSE", ["Straße"]),
        ("οδος", ["Straße"]),
        ("绿茶", ["Straße"]),
        ("(v2.*)", ["Straße"]),
        (".*e", []),
        ('"tea" OR', []),
        ("", ["Bob", "Alice", "Straße"]),
    ],
)
def test_a_search_finds_the_phrase_first_and_then_its_words(people, query, found):
    reply = people.call("search_nodes", query=query)
    assert (names(reply), reply["count"]) == (found, len(found))


@pytest.mark.parametrize("stored", ["Zo\xeb", "Zoe\u0308"])
@pytest.mark.parametrize("asked", ["ZO\xcb", "zoe\u0308"])
def test_an_accent_matches_whether_or_not_it_is_a_separate_character(store, stored, asked):
    create(store, entity(stored, f"call {stored} back"), entity("Zoo"))
    assert names(store.call("search_nodes", query=f"back {asked}")) == [stored]
    assert store.call("memory_query", keyword=asked)["count"] == 1
    assert create(store, entity(asked))["similar"][0]["score"] == 1


@pytest.mark.slow
def test_paging_and_reading_the_past_do_their_work_once(store, monkeypatch):
    before = create(store, *(entity(f"e{n}", "x" * 40) for n in range(1200)))["position"]
    create(store, entity("later"))
    listings, events = Mock(wraps=Memory.entities), Mock(wraps=fold._Draft.apply)
    monkeypatch.setattr(Memory, "entities", lambda memory: listings(memory))
    monkeypatch.setattr(fold._Draft, "apply", lambda draft, entry: events(draft, entry))
    pages = store.pages("read_graph", at=before)
    assert [name for page in pages for name in names(page)] == [f"e{n}" for n in range(1200)]
    assert len(pages) > listings.call_count == 2
    assert events.call_count == 1200


def test_a_search_has_no_hidden_cap_and_tells_of_the_one_asked_for(store):
    create(store, *(entity(f"e{n}", "needle") for n in range(130)))
    assert store.call("search_nodes", query="needle")["count"] == 130
    reply = store.call("search_nodes", query="needle", limit=2)
    assert names(reply) == ["e0", "e1"]
    assert reply["message"] == "Found 130 entities; 128 left out by limit."


def test_results_have_the_relations_with_one_end_among_them(people):
    reply = people.call("open_nodes", names=["Alice", "bob", "Alice"])
    assert reply["relations"] == [relation("Bob", "knows", "Alice")]
    assert (reply["found"], reply["notFound"]) == (["Alice"], ["bob"])
    assert 'Did you mean "Bob"?' in reply["warnings"][0]
    assert people.call("search_nodes", query="alice")["relations"] == reply["relations"]


def test_a_large_graph_comes_in_pages_that_later_writes_do_not_disturb(store):
    given = [entity(f"e{n}", *(f"{n} {k} ".ljust(200, "x") for k in range(6))) for n in range(150)]
    create(store, *given)
    pages = [store.call("read_graph")]
    assert pages[0]["totals"]["entities"] == 150
    store.call("delete_entities", entityNames=["e0", "e149"])
    while cursor := pages[-1].get("nextCursor"):
        pages.append(store.call("read_graph", cursor=cursor))
    assert [one for page in pages for one in page["entities"]] == given
    assert max(len(json.dumps(page)) for page in pages) < 32_000


def test_each_read_can_look_at_the_past(people):
    then = observe(people, "Alice", "plays chess")["position"]
    before = graph(people)
    people.call("delete_entities", entityNames=["Alice"])
    assert graph(people, at=then) == before
    assert names(people.call("search_nodes", query="chess", at=then)) == ["Alice"]
    assert names(people.call("open_nodes", names=["Alice"], at=then)) == ["Alice"]
    assert texts(people.call("memory_query", keyword="chess", at=then)) == ["plays chess"]
    assert texts(people.call("memory_query", keyword="chess", at=then - 1)) == []


@pytest.fixture
def diary(connect, monkeypatch):
    for day, agent, tags in [(1, "ann", ["ops"]), (2, "ben", []), (3, "ann", ["Ops", "db"])]:
        moment = clock.parse_time(f"2027-01-0{day}T12:00:00Z", "")
        monkeypatch.setattr(clock, "now", lambda moment=moment: moment)
        store = connect(agent)
        create(store, entity("Log"))
        observe(store, "Log", f"Day {day} of ops", tags=tags)
    return store


@pytest.mark.parametrize(
    ("filters", "days"),
    [
        ({}, [3, 2, 1]),
        ({"limit": 2}, [3, 2]),
        ({"limit": -1}, [3, 2, 1]),
        ({"tag": "ops"}, [3, 1]),
        ({"tag": "op"}, []),
        ({"agent": "ben"}, [2]),
        ({"keyword": "Y 2 O"}, [2]),
        ({"keyword": "Log"}, []),
        ({"after": "2027-01-02T12:00:00Z"}, [3, 2]),
        ({"before": "2027-01-02T13:00:00+01:00"}, [2, 1]),
        ({"after": "2027-01-02", "agent": "ann"}, [3]),
    ],
)
def test_a_query_combines_its_filters_and_gives_the_newest_first(diary, filters, days):
    reply = diary.call("memory_query", **filters)
    assert (texts(reply), reply["count"]) == ([f"Day {day} of ops" for day in days], len(days))


def test_an_observation_has_its_time_writer_and_tags(diary):
    [hit] = diary.call("memory_query", tag="db")["observations"]
    assert hit["observation"].pop("id").startswith("f_")
    assert hit == {
        "entityName": "Log",
        "observation": {
            "text": "Day 3 of ops",
            "timestamp": "2027-01-03T12:00:00.000Z",
            "agent": "ann",
            "tags": ["Ops", "db"],
        },
    }


def test_a_date_that_cannot_be_read_is_refused(store):
    assert store.refused("memory_query", after="last week")["field"] == "after"


@pytest.mark.parametrize("filler", ["x", "", True, 1, None])
def test_the_ignored_arguments_take_any_scalar(store, filler):
    assert "warnings" not in store.call("read_graph", dummy=filler)
    assert "warnings" not in store.call("show_memory_path", random_string=filler)


def test_the_path_is_a_json_string(store, tmp_path):
    text = store.text("show_memory_path", random_string="x")
    assert json.loads(text) == str(tmp_path / "store" / "thoughtlog")
