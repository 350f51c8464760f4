"""Generated calls go to us and to the reference memory server from npm, and the answers agree.

Where the two are meant to differ, the reference gets the call without the items that we refuse:
a repeated name or text, a relation with a missing end, observations for an unknown entity.
"""

import json
import random
import shutil

import pytest

from testkit.connections import ROOT
from testkit.stdio import Client
from tests.adapters.tools.memory.graphs import entity, relation
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.jsonl import as_jsonl

SCRIPT = ROOT / "benchmarks/peers/node_modules/@modelcontextprotocol/server-memory/dist/index.js"
NAMES = ["Alice", "alice", "Alice B", "Bob", "果园", "constructor", "a.b*", "Ünï 🎉", " pad "]
TEXTS = ["likes green tea", "green car", "TEA", "绿茶", "C++ (v2)", "a\nb", 'say "hi"', "é"]
QUERIES = ["", " ", "alice", "e b", "tea", "green tea", "tea green", "茶", ".", "c++", "Ü", "pers"]

pytestmark = pytest.mark.skipif(
    not (SCRIPT.exists() and shutil.which("node")), reason="run .ci/setup.d/memory.sh"
)


def unique(items, key=str):
    first = {}
    for item in items:
        first.setdefault(key(item), item)
    return list(first.values())


def calls(draw, known):
    """A tool, our arguments, the reference's, and the result fields to compare."""

    def some(make, most=4):
        return [make() for _ in range(draw.randint(0, most))]

    def name():
        return draw.choice(NAMES)

    def facts():
        return some(lambda: draw.choice(TEXTS))

    def plain(item, field):
        return item | {field: unique(item[field])}

    entities = some(lambda: entity(name(), *facts(), kind=draw.choice(["person", "Place"])))
    sent = [plain(one, "observations") for one in unique(entities, lambda one: one["name"])]
    yield "create_entities", {"entities": entities}, {"entities": sent}, ["entities"]
    relations = some(lambda: relation(name(), draw.choice(["knows", "owns"]), name()), 8)
    sent = [one for one in unique(relations) if {one["from"], one["to"]} <= known]
    yield "create_relations", {"relations": relations}, {"relations": sent}, ["relations"]
    yield "delete_relations", *[{"relations": relations}] * 2, ["success"]
    items = some(lambda: {"entityName": name(), "contents": facts()})
    if sent := [plain(one, "contents") for one in items if one["entityName"] in known]:
        yield "add_observations", {"observations": items}, {"observations": sent}, ["results"]
    deletions = some(lambda: {"entityName": name(), "observations": facts()})
    yield "delete_observations", *[{"deletions": deletions}] * 2, ["success"]
    yield "delete_entities", *[{"entityNames": some(name, 2)}] * 2, ["success"]


@pytest.fixture
def reference(tmp_path):
    with Client(["node", str(SCRIPT)], MEMORY_FILE_PATH=tmp_path / "theirs.jsonl") as client:
        yield client


@pytest.mark.slow
def test_the_graphs_and_the_answers_agree(connect, reference, tmp_path):
    store, draw, known = connect(), random.Random(7), set()
    store.check_schemas = False
    for _ in range(400):
        tool, our_arguments, their_arguments, fields = draw.choice(list(calls(draw, known)))
        ours, theirs = store.call(tool, **our_arguments), reference.call(tool, **their_arguments)
        assert [ours[field] for field in fields] == [theirs[field] for field in fields], tool

        ours, theirs = store.call("read_graph"), reference.call("read_graph")
        assert {key: ours[key] for key in theirs} == theirs
        known = {one["name"] for one in theirs["entities"]}

        wanted = draw.sample(NAMES, 3)
        ours, theirs = (one.call("open_nodes", names=wanted) for one in (store, reference))
        assert sorted(map(str, ours["entities"])) == sorted(map(str, theirs["entities"]))
        assert ours["relations"] == theirs["relations"]

        query = draw.choice(QUERIES)
        ours, theirs = (one.call("search_nodes", query=query) for one in (store, reference))
        # After the reference's hits come ours for the words of a phrase.
        assert ours["entities"][: len(theirs["entities"])] == theirs["entities"]
        if len(query.split()) < 2:
            assert {key: ours[key] for key in theirs} == theirs

    exported = as_jsonl(memory_at(store.runtime.now(), "default"))
    assert exported.strip() == (tmp_path / "theirs.jsonl").read_text("utf-8")
    moved = connect(MEMORY_FILE_PATH=tmp_path / "theirs.jsonl").call("read_graph")
    assert json.dumps(moved["entities"]) == json.dumps(reference.call("read_graph")["entities"])
