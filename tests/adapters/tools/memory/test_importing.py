import gc
import json
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from filelock import FileLock

from testkit.connections import shared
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
from thoughtlog.adapters.importers import memory_merging
from thoughtlog.adapters.importers.formats import memory as memory_format
from thoughtlog.adapters.runtime import importing
from thoughtlog.adapters.runtime.importing import import_file
from thoughtlog.kernel import Refusal
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.jsonl import as_jsonl

GRAPH = {
    "entities": [entity("Zoë", "line\u2028break", "café"), entity("Bob"), entity("API", "Go")],
    "relations": [relation("Zoë", "knows", "Bob")],
}


def as_lines(whole=GRAPH, key="type"):
    rows = [{key: "entity", **one} for one in whole["entities"]]
    rows += [{key: "relation", **one} for one in whole["relations"]]
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


@pytest.fixture
def bring(store, tmp_path):
    def run(content, name="memory.jsonl"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_file(store.runtime, store.caller, path)

    return run


@pytest.mark.parametrize(
    "sample",
    [
        "server-memory/memory.jsonl",
        "think-tank/memory.jsonl",
        "think-tank/memory-1.3.jsonl",
        "think-tank/memory-1.1.jsonl",
    ],
)
def test_each_sample_imports_whole_and_twice_adds_nothing(store, sample):
    path = shared(sample)
    text = path.read_text("utf-8")
    if sample.endswith("1.1.jsonl"):
        rows = [row for listed in json.loads(text).values() for row in listed]
    else:
        rows = [json.loads(line) for line in text.strip().split("\n")]

    def facts(row):
        return dict.fromkeys(o if isinstance(o, str) else o["text"] for o in row["observations"])

    import_file(store.runtime, store.caller, path)
    position = store.runtime.now().position
    assert not import_file(store.runtime, store.caller, path).added
    assert store.runtime.now().position == position
    assert graph(store) == {
        "entities": [
            entity(r["name"], *facts(r), kind=r["entityType"]) for r in rows if "name" in r
        ],
        "relations": [relation(r["from"], r["relationType"], r["to"]) for r in rows if "to" in r],
    }


@pytest.mark.parametrize(
    "content",
    [
        as_lines(),
        as_lines(key="_type") + "\n",
        as_lines().replace("\n", "\r\n"),
        as_lines().replace("\n", "\r"),
        "\n\n" + as_lines().replace("\n", "  \n \n"),
        as_lines().encode("utf-8-sig"),
        as_lines().encode("utf-16"),
        as_lines().encode("utf-16-be"),
        as_lines().replace("\u2028", "\\u2028").encode("cp1252"),
        json.dumps(GRAPH, indent=2),
        json.dumps(GRAPH | {"entities": [e | {"embedding": [0.1]} for e in GRAPH["entities"]]}),
        json.dumps([*GRAPH["entities"], *GRAPH["relations"]], indent="\t"),
        as_lines().replace("\n", ""),
        as_lines().replace("\n", ",\n"),
        as_lines().replace("}", ", }").replace('"]', '",]'),
        json.dumps(GRAPH, indent=2).replace("}\n", "},\n"),
    ],
    ids=range(16),
)
def test_however_a_file_was_saved_it_gives_the_same_graph(store, bring, content):
    bring(content)
    assert graph(store) == GRAPH


def test_bad_lines_are_reported_by_number_and_the_rest_is_kept(store, bring):
    lines = as_lines().split("\n")
    odd = ["{oops", "[1]", '{"type":"entity"}', '{"type":"relation","from":"a"}']
    report = bring("\n".join([odd[0], *lines, *odd[1:], lines[0][:30]]))
    assert [oddity.split()[1] for oddity in report.oddities] == ["1", "6", "7", "8", "9"]
    assert graph(store) == GRAPH


def test_repairing_commas_leaves_texts_alone_and_a_cut_neighbour_is_reported(store, bring):
    whole = json.dumps(entity("A", 'say ",]" or ,}\\'))
    report = bring(f"{whole[:-1]},}}\n{json.dumps(entity('B'))}{whole[:20]}")
    assert graph(store)["entities"] == [entity("A", 'say ",]" or ,}\\'), entity("B")]
    assert [oddity[:24] for oddity in report.oddities] == ["Line 2 is not valid JSON"]


def test_times_are_kept_and_repeats_are_merged(store, bring):
    def dated(text, day):
        return {"text": text, "timestamp": f"2025-03-0{day}T10:00:00.000Z", "version": "1.0"}

    first = entity("A", dated("x", 5), "plain", dated("y", 3), 42, None, kind="first")
    again = entity("A", dated("x", 2), {"text": "z", "timestamp": "soon"}, kind="second")
    report = bring(
        as_lines({"entities": [first, again], "relations": [relation("A", "r", "Gone")]})
    )
    assert graph(store) == {
        "entities": [entity("A", "x", "plain", "y", "42", "z", kind="first")],
        "relations": [relation("A", "r", "Gone")],
    }
    old = store.call("memory_query", before="2025-12-31")
    assert texts(old) == ["y", "x"]
    assert old["observations"][1]["observation"]["timestamp"] == "2025-03-02T10:00:00.000Z"
    causes = ["null", "repeats", "soon", 'no entity "Gone"']
    assert all(cause in oddity for cause, oddity in zip(causes, report.oddities, strict=True))


def test_a_file_that_has_grown_brings_back_nothing_that_was_removed_here(store, bring):
    bring(as_lines())
    store.call("delete_entities", entityNames=["Bob"])
    store.call("rename_entity", name="API", newName="Gateway")
    store.call("delete_observations", deletions=[{"entityName": "Zoë", "observations": ["café"]}])
    bring(as_lines() + "\n" + as_lines({"entities": [entity("Zoë", "new")], "relations": []}))
    assert graph(store) == {
        "entities": [entity("Zoë", "line\u2028break", "new"), entity("Gateway", "Go")],
        "relations": [],
    }


def test_a_large_file_goes_in_by_steps_and_a_cut_import_is_finished(store, bring, monkeypatch):
    monkeypatch.setattr(memory_merging, "_ITEMS_A_STEP", 2)
    with monkeypatch.context() as patch:
        perform = store.runtime.dispatcher.perform

        def once(*arguments):
            if store.runtime.now().position:
                raise KeyboardInterrupt
            return perform(*arguments)

        patch.setattr(store.runtime.dispatcher, "perform", once)
        with pytest.raises(KeyboardInterrupt):
            bring(as_lines())
    assert bring(as_lines()).added == {"entities": 1, "observations": 1, "relations": 1}
    assert graph(store) == GRAPH


def test_a_large_file_is_read_by_one_server_while_the_others_wait(connect, tmp_path, monkeypatch):
    (tmp_path / "m.jsonl").write_text(as_lines(), "utf-8")
    plan = Mock(wraps=memory_format.plan)
    monkeypatch.setattr(memory_format, "plan", plan)
    monkeypatch.setattr(importing, "_WORTH_WAITING_BYTES", 0)
    servers = [connect(MEMORY_PATH=tmp_path / "m.jsonl") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(graph, servers)) == [GRAPH] * 4
    assert plan.call_count == 1


def test_an_import_goes_ahead_if_the_one_before_it_hangs(store, bring, monkeypatch):
    monkeypatch.setattr(importing, "_WORTH_WAITING_BYTES", 0)
    monkeypatch.setattr(importing, "_LONGEST_WAIT_SECONDS", 0)
    graph(store)
    with FileLock(store.runtime.settings.store_dir / "import.lock"):
        bring(as_lines())
    assert graph(store) == GRAPH


def test_a_large_file_that_is_refused_leaves_the_collector_on(bring, monkeypatch):
    monkeypatch.setattr(importing, "_WORTH_WAITING_BYTES", 0)
    with pytest.raises(Refusal):
        bring("{ no JSON")
    assert gc.isenabled()


@pytest.mark.parametrize("content", ["", " \n\n", '{"entities": [], "relations": []}'])
def test_an_empty_file_is_no_error(bring, content):
    report = bring(content)
    assert not (report.added or report.oddities)


def test_a_cut_document_is_refused_with_its_cause(store, bring):
    with pytest.raises(Refusal, match=r"not valid JSON .*line \d+"):
        bring(json.dumps(GRAPH, indent=2)[:-40])
    with pytest.raises(Refusal, match=r'line 1 .*, at "// mine"'):
        bring("// mine\n" + json.dumps(GRAPH, indent=2))
    assert graph(store)["entities"] == []


@pytest.mark.parametrize("variable", ["MEMORY_PATH", "MEMORY_FILE_PATH"])
@pytest.mark.parametrize("written", ["~/old/m.jsonl", "${HOME}/old/m.jsonl", "old/m.jsonl"])
def test_the_old_variable_finds_the_old_data_and_leaves_the_file_alone(
    connect, tmp_path, monkeypatch, variable, written
):
    path = tmp_path / "home" / "old" / "m.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(as_lines().encode())
    monkeypatch.chdir(tmp_path / "home")
    store = connect(**{variable: written})
    assert graph(store) == GRAPH
    store.call("delete_entities", entityNames=["Bob"])
    observe(store, "API", "new")
    assert names(graph(connect(**{variable: path}))) == ["Zoë", "API"]
    assert path.read_bytes() == as_lines().encode()


def test_a_large_file_is_loaded_again_only_once_it_has_changed(connect, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_WORTH_WAITING_BYTES", 0)
    monkeypatch.setattr(importing.Source, "read", read := Mock(wraps=importing.Source.read))
    path = tmp_path / "m.jsonl"
    for name, loads in [("Al", 1), ("Al", 1), ("Bo", 2)]:
        path.write_text(json.dumps(entity(name, "a")))
        assert names(graph(connect(MEMORY_FILE_PATH=path)))[-1] == name
        assert read.call_count == loads


def test_a_relative_path_is_found_beside_the_reference_server_in_the_cache_of_npx(
    connect, tmp_path
):
    code = tmp_path / "home/.npm/_npx/0a1b/node_modules/@modelcontextprotocol/server-memory/dist"
    code.mkdir(parents=True)
    (code / "work.jsonl").write_text(as_lines(), "utf-8")
    assert graph(connect(MEMORY_FILE_PATH="work.jsonl")) == GRAPH
    assert graph(connect(MEMORY_FILE_PATH="other.jsonl"))["entities"] == []


def test_an_export_to_the_old_file_restores_what_was_deleted_only_on_request(connect, tmp_path):
    path = tmp_path / "m.jsonl"
    store = connect(MEMORY_FILE_PATH=path)
    create(store, entity("Al", "a"), entity("Bob", "b"))
    relate(store, relation("Al", "knows", "Bob"))
    store.call("rename_entity", name="Al", newName="Alice")
    exported = as_jsonl(memory_at(store.runtime.now(), store.caller.project))
    whole = graph(store)
    store.call("delete_entities", entityNames=["Alice"])
    path.write_text(exported + json.dumps(entity("Bob", "from a teammate")))
    assert graph(connect(MEMORY_FILE_PATH=path)) == {
        "entities": [entity("Bob", "b", "from a teammate")],
        "relations": [],
    }
    assert not import_file(store.runtime, store.caller, path).added
    import_file(store.runtime, store.caller, path, "restoring")
    assert graph(store)["relations"] == whole["relations"]
    assert graph(store)["entities"][1] == entity("Alice", "a")


def test_the_usual_think_tank_memory_brings_its_tasks(connect, tmp_path):
    folder = tmp_path / "home" / ".mcp-think-tank"
    folder.mkdir(parents=True)
    (folder / "tasks.jsonl").write_text('{"id":"1","description":"Prune","status":"todo"}')
    assert connect(MEMORY_PATH=folder / "memory.jsonl").call("list_tasks")["count"] == 1
    assert connect(MEMORY_PATH=folder / "other.jsonl").call("list_tasks")["count"] == 0


def test_what_could_not_be_moved_in_is_told_with_the_first_reply(connect, tmp_path):
    (tmp_path / "m.jsonl").write_text(as_lines() + '\n{"type":"ent', "utf-8")
    assert "Line 5" in connect(MEMORY_PATH=tmp_path / "m.jsonl").call("read_graph")["warnings"][0]
    assert "relative" in create(connect(MEMORY_FILE_PATH="x.json"), entity("A"))["warnings"][0]
    assert "warnings" not in connect(MEMORY_FILE_PATH="x.json").call("read_graph")


def test_neither_a_refusal_nor_a_command_swallows_that_report(connect, cli, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(as_lines() + '\n{"type":"ent', "utf-8")
    store = connect(MEMORY_PATH=tmp_path / "a")
    store.refused("rename_entity", name="Nobody", newName="B")
    assert "Line 5" in store.call("read_graph")["warnings"][0]
    done = cli("export", "memory", MEMORY_PATH=tmp_path / "b")
    assert (done.code, "Line 5" in done.err, done.out.count("\n")) == (0, True, 4)


def test_the_same_export_restores_as_often_as_it_is_needed(store, cli, tmp_path):
    (tmp_path / "a.jsonl").write_text(as_lines(), "utf-8")
    (tmp_path / "tasks.jsonl").write_text('{"id":"1","description":"Prune","status":"todo"}')
    for _ in range(2):
        store.call("delete_entities", entityNames=["Zoë", "Bob", "API"])
        done = cli("import", "--restore", "a.jsonl", "tasks.jsonl")
        assert graph(store) == GRAPH
    assert (done.code, "tasks.jsonl is no memory file" in done.err) == (1, True)


def test_the_commands_import_and_export_the_reference_format(cli, tmp_path):
    (tmp_path / "a.txt").write_text(as_lines(key="_type"), "utf-8")
    done = cli("import", "a.txt", "missing.jsonl", LC_ALL="C")
    assert (done.code, "missing.jsonl" in done.err) == (1, True)
    assert "entities 3, observations 3, relations 1" in done.out
    exported = cli("export", "memory", LC_ALL="C").out.strip().split("\n")
    assert list(map(json.loads, exported)) == list(map(json.loads, as_lines().split("\n")))


@pytest.mark.parametrize("order", [1, -1])
def test_a_name_is_one_entity_however_its_accents_are_encoded(store, bring, order):
    one, other = ["Caf\u00e9", "Cafe\u0301"][::order]
    links = [relation(name, "pays", "Bob") for name in (other, one)]
    twins = [entity(one, "a"), entity(other, "a", "b"), entity("Bob")]
    report = bring(as_lines({"entities": twins, "relations": links}))
    assert report.added == {"entities": 2, "observations": 2, "relations": 1}
    assert not report.oddities
    bring(as_lines({"entities": [entity(other, "c")], "relations": links}), "more.jsonl")
    assert names(graph(store)) == [one, "Bob"]
    assert graph(store)["entities"][0]["observations"] == ["a", "b", "c"]
    store.call("delete_entities", entityNames=[one])
    bring(as_lines({"entities": [entity(other, "a")], "relations": links}))
    assert names(graph(store)) == ["Bob"]
    created = store.call("create_entities", entities=twins[:2])["entities"]
    assert [made["name"] for made in created] == [one]
