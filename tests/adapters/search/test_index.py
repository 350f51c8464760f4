"""However an index came about, and whatever happened to its files, the answers are the same."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from testkit.graphs import Graph, plan
from tests.adapters.search.support import files_of_index, hits, remember, texts
from thoughtlog.adapters.search import index, index_files, ranking, segment
from thoughtlog.adapters.stores import derived

WORDS = "fig figs plum kiwi lime quince pear apple pineapple 梨 date".split()
QUERIES = ["fig plum kiwi", "apple 梨", "lime quince pear date"]


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    """A dozen passages are cut up, merged, saved and mapped as a million are."""
    for module in (segment, index):
        monkeypatch.setattr(module, "MOST_ROWS", 12)
    monkeypatch.setattr(segment, "_WORDS_AT_A_TIME", 20)
    monkeypatch.setattr(ranking, "_SHORTLIST", 15)
    monkeypatch.setattr(index_files, "_UNSAVED_CHANGES", 5)
    monkeypatch.setattr(derived, "_WORTH_MAPPING", 1)


class Writer:
    """Makes every kind of change that search can see. Some calls are refused, which is fine."""

    def __init__(self, store, seed):
        self.store, self.draw = store, random.Random(seed)
        self.sessions, self.tasks = [Graph(store).id], [plan(store, "first")]
        self.facts = []

    def write(self):
        draw = self.draw
        text = " ".join(draw.choices(WORDS, k=draw.randint(3, 5)))
        name, other = draw.sample("abcde", 2)
        session = {"sessionId": draw.choice(self.sessions)}
        step = {"title": "t", "content": text, "type": "evidence", "parents": ["n1"]}
        entity = {"name": name, "entityType": "x", "observations": [text, *draw.sample(WORDS, 2)]}
        calls = [
            (1, "begin_thinking", {"problem": text}),
            (6, "add_thought", session | step),
            (2, "revise_step", session | {"nodeId": f"n{draw.randint(1, 4)}", "newContent": text}),
            (1, "finalize_thinking", session | {"answer": text}),
            (2, "fork_session", session),
            (1, "merge_sessions", session | {"fromId": draw.choice(self.sessions)}),
            (1, "delete_session", session),
            (3, "upsert_entities", {"entities": [entity | {"update": True}]}),
            (3, "add_observations", {"observations": [{"entityName": name, "contents": [text]}]}),
            (
                2,
                "delete_observations",
                {"deletions": [{"entityName": name, "observations": WORDS}]},
            ),
            (
                4,
                "remember",
                {"facts": [{"text": text, "about": name, "replaces": self.facts[-1:]}]},
            ),
            (1, "delete_entities", {"entityNames": [name]}),
            (1, "rename_entity", {"name": name, "newName": other}),
            (1, "merge_entities", {"names": [name], "into": other}),
            (1, "plan_tasks", {"tasks": [{"description": text}]}),
            (1, "update_tasks", {"updates": [{"id": self.tasks[0], "description": text}]}),
        ]
        [(_, tool, arguments)] = draw.choices(calls, [call[0] for call in calls])
        result = self.store.send(tool, arguments).data
        assert result.get("code") not in ("internal_error", "missing_argument"), result
        if tool == "remember":
            self.facts = [fact["id"] for fact in result.get("facts", ())]
        if tool in ("begin_thinking", "fork_session") and "sessionId" in result:
            self.sessions.append(result["sessionId"])
        return result["position"]


def answers(store, **more):
    return [hits(store, query, limit=40, **more) for query in QUERIES]


@pytest.fixture
def filled(store):
    writer = Writer(store, 0)
    for _ in range(40):
        writer.write()
    return answers(store)


@pytest.mark.slow
def test_catching_up_going_back_and_building_anew_agree(connect, tmp_path, monkeypatch):
    readers, writer, past = [connect(), connect()], Writer(connect(), 2), {}
    for round_ in range(24):
        position = [writer.write() for _ in range(5)][-1]
        past[position] = answers(readers[round_ % 3 % 2])
    assert all(past[position])
    assert answers(connect()) == past[position]
    listing, *segments = files_of_index(tmp_path)
    masks = derived.load(readers[0].runtime, listing.name).parts[1:]
    assert len(segments) <= len(masks), "replaced segments are removed"
    for position in list(past)[::-4]:
        assert answers(readers[0], at=position) == past[position]
        with monkeypatch.context() as patch:
            patch.setattr(derived, "load", lambda *arguments, **options: None)
            patch.setattr(segment, "MOST_ROWS", 1000)
            assert answers(connect(), at=position) == past[position]


def test_a_new_process_indexes_only_what_is_new(filled, connect, store, monkeypatch):
    remember(store, "one more fig", name="new")
    indexed, build = [], segment.Segment.of

    def counting(entries, stems):
        indexed.append(build(entries, stems))
        return indexed[-1]

    monkeypatch.setattr(segment.Segment, "of", counting)
    assert texts(connect(), "more") == ["one more fig"]
    assert sum(len(one.rows) for one in indexed) == 1


def flip(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size * 2 // 3)
        byte = file.read(1)[0]
        file.seek(-1, 1)
        file.write(bytes([byte ^ 1]))


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "overwritten": lambda path: path.write_bytes(b"\xff" * path.stat().st_size),
    "one bit": flip,
    "made a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_changes_no_answer_of_a_running_or_a_new_process(
    filled, store, connect, tmp_path, damage
):
    for which in (slice(1, 2), slice(1), slice(None)):  # a segment, the list of them, everything
        files = [
            path for path in files_of_index(tmp_path) if path.is_file() and path.stat().st_size
        ]
        assert files[which]
        for path in files[which]:
            DAMAGE[damage](path)
        assert answers(store) == answers(connect()) == filled


def test_search_works_where_no_index_can_be_written(filled, connect, tmp_path):
    shutil.rmtree(folder := files_of_index(tmp_path)[0].parent)
    folder.write_text("in the way")
    assert answers(connect()) == filled


@pytest.mark.slow
def test_the_index_of_another_log_is_not_believed(filled, connect, tmp_path):
    other = connect(SESSION_DIR=tmp_path / "other")
    for number in range(50):
        remember(other, "fig" if number == 7 else "nut", name=str(number))
    shutil.copytree(
        files_of_index(tmp_path)[0].parent, tmp_path / "other" / "thoughtlog" / "derived"
    )
    assert [hit["ref"] for hit in hits(other, "fig")] == ["7"]


@pytest.mark.slow
def test_each_writer_finds_at_once_what_it_wrote_while_others_search(connect, backend):
    shared = connect(**backend)

    def work(name):
        store = shared if name in "ab" else connect(**backend)
        for number in range(8):
            remember(store, word := f"{name}z{number}z", name=f"{name} {number}")
            assert texts(store, word) == [word]

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "abcd"))
    assert len(hits(connect(**backend), "z", limit=100)) == 32
