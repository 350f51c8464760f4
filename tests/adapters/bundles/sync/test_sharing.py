import lzma

import pytest

from tests.adapters.bundles.sync.team import settle
from tests.compatibility.specimen import SPECIMENS
from thoughtlog.adapters.runtime import projects
from thoughtlog.projections.sync.events import TaskChanged
from thoughtlog.projections.tasks.events import EDITABLE


@pytest.fixture
def session(ann):
    session = ann.call("begin_thinking", problem="Which queue?")["sessionId"]
    ann.think(session, "Orders peak at 50 a second")
    return session


def found(member, query):
    return [hit["ref"] for hit in member.call("recall", query=query)["hits"]]


def test_a_stale_fact_arrives_stale_with_its_id_writer_and_time(ann, bob, session):
    fact = ann.remember("One worker is enough", basedOn=[f"{session}#n2"])
    task = ann.plan("Start one worker", basedOn=[fact])
    ann.call("revise_step", sessionId=session, nodeId="n2", newContent="Orders peak at 500")
    ann.sync()
    bob.pull(ann)
    assert bob.sync().received == {"entity": 1, "fact": 1, "session": 1, "task": 1}
    theirs = bob.memory.observation(fact)
    assert (theirs.agent, theirs.time) == ("ann", ann.memory.observation(fact).time)
    assert bob.memory.is_stale(theirs)
    assert [one["id"] for one in bob.call("list_tasks", stale=True)["tasks"]] == [task]
    assert [node.agent for node in bob.sessions[session].nodes] == ["ann"] * 3
    assert "ann's" not in b"".join(ann.files().values()).decode()


def test_a_revision_reaches_what_another_store_built_on_the_step(ann, bob, session):
    settle(ann, bob)
    fact = bob.remember("One worker is enough", basedOn=[f"{session}#n2"])
    ann.call("revise_step", sessionId=session, nodeId="n2", newContent="Orders peak at 500")
    settle(ann, bob)
    assert not ann.memory.holds(fact)
    assert not bob.memory.holds(fact)


def test_a_session_that_went_on_in_both_keeps_both_sides_and_can_be_merged(ann, bob, session):
    settle(ann, bob)
    ann.think(session, "Kafka is costly")
    bob.think(session, "Redis loses messages")
    fact = bob.remember("Avoid it for orders", basedOn=[f"{session}#n3"])
    assert found(bob, "loses messages") == [f"{session}#n3"]
    reports = settle(ann, bob)
    (rival,) = bob.sessions.keys() - {session}
    assert all(rival in report.conflicts[0] for report in reports)
    assert ann.shown() == bob.shown()
    assert bob.memory.observation(fact).based_on == (f"{rival}#n3",)
    assert found(bob, "loses messages") == [f"{rival}#n3"]
    assert found(bob, "Kafka costly") == [f"{session}#n3"]

    ann.call("merge_sessions", sessionId=session, fromId=rival)
    settle(ann, bob)
    steps = [node.step.content for node in bob.sessions[session].nodes]
    assert steps[2:] == ["Kafka is costly", "Redis loses messages"]


def test_a_session_with_another_history_exports_and_verifies(ann, bob, session, cli, tmp_path):
    settle(ann, bob)
    ann.think(session, "Kafka is costly")
    bob.think(session, "Redis loses messages")
    settle(ann, bob)
    assert cli("verify", "--replay", **bob.settings).code == 0
    assert cli("export", session, "-o", "side.bundle", **bob.settings).code == 0
    bundle = (tmp_path / "side.bundle").read_text("utf-8")
    assert "Kafka" in bundle
    assert "Redis" not in bundle
    assert cli("import", "side.bundle").code == 0


def test_an_answer_is_outdated_only_by_what_went_stale_after_it(ann, bob, session):
    old, kept = ann.remember("We run Redis 5"), ann.remember("We have one region")
    ann.think(session, "Redis has no streams", basedOn=[old])
    ann.remember("We run Redis 7", replaces=[old])
    ann.call("finalize_thinking", sessionId=session, answer="Redis", basedOn=[kept])
    settle(ann, bob)
    assert not bob.sessions[session].answer.outdated
    bob.remember("We have two regions", replaces=[kept])
    settle(ann, bob)
    assert ann.sessions[session].answer.outdated
    assert bob.sessions[session].answer.outdated


def test_edits_of_one_task_join_and_a_conflict_is_noted(ann, bob):
    task = ann.plan("Write the migration")
    settle(ann, bob)
    ann.call("update_tasks", updates=[{"id": task, "priority": "high", "assignee": "ann"}])
    bob.call("update_tasks", updates=[{"id": task, "status": "done", "assignee": "bob"}])
    for report, one in zip(settle(ann, bob), (ann, bob), strict=True):
        held = one.board[task]
        assert (held.priority, held.status, held.assignee) == ("high", "done", "bob")
        assert sorted(note.agent for note in held.notes if "assignee" in note.text) == [
            "ann",
            "bob",
        ]
        assert len(report.conflicts) == 1


@pytest.mark.parametrize(("syncs_between", "winner"), [(False, "bob"), (True, "cyd")])
def test_the_edits_between_two_syncs_count_as_one_change(ann, bob, syncs_between, winner):
    task = ann.plan("Write the migration")
    settle(ann, bob)
    for name in ("ann", "dan", "cyd"):
        ann.call("update_tasks", id=task, assignee=name)
        if syncs_between:
            ann.sync()
    bob.call("update_tasks", id=task, assignee="bob")
    report, _ = settle(ann, bob)
    assert ann.board[task].assignee == bob.board[task].assignee == winner
    assert report.conflicts[0].endswith(f'It is now "{winner}".')


def test_two_replacements_of_one_fact_are_both_kept(ann, bob):
    old = ann.remember("The limit is 10")
    settle(ann, bob)
    ours = ann.remember("The limit is 20", replaces=[old])
    theirs = bob.remember("The limit is 30", replaces=[old])
    for report, one in zip(settle(ann, bob), (ann, bob), strict=True):
        assert [one.memory.holds(fact) for fact in (old, ours, theirs)] == [False, True, True]
        assert ours in report.conflicts[0]
        assert theirs in report.conflicts[0]


def test_halves_of_a_loop_from_two_stores_are_broken_or_stale(ann, bob):
    first, second, third, fourth = (ann.remember(text) for text in "ABCD")
    tasks = ann.plan("One"), ann.plan("Two")
    settle(ann, bob)
    ann.remember("B", replaces=[first])
    bob.remember("A", replaces=[second])
    ann.remember("C", basedOn=[fourth])
    bob.remember("D", basedOn=[third])
    ann.call("update_tasks", updates=[{"id": tasks[0], "parent": tasks[1]}])
    bob.call("update_tasks", updates=[{"id": tasks[1], "parent": tasks[0]}])
    reports = settle(ann, bob)
    assert ann.shown() == bob.shown()
    assert ann.memory.holds(first) != ann.memory.holds(second)
    assert {fact.id for fact in ann.memory.stale_facts()} == {third, fourth}
    assert sum(bool(task.parent) for task in ann.board.tasks) == 1
    assert all("rest on itself" in report.conflicts[0] for report in reports)


def test_what_stays_at_home_changes_no_byte(ann, bob, member):
    task = ann.plan("Write the migration")
    settle(ann, bob)
    files = ann.files()
    ann.call("next_task")
    ann.call("recall", query="private question")
    ann.store.refused("add_thought", sessionId="nothing")
    member("ann", THOUGHTLOG_PROJECT="other").remember("Of another project")
    ann.remember("Second thoughts", about="Drafts")
    ann.call("delete_entities", entityNames=["Drafts"])
    ann.call("delete_session", sessionId=ann.call("begin_thinking", problem="Oops")["sessionId"])
    settle(ann, bob)
    assert ann.files() == files
    assert (ann.board[task].status, bob.board[task].status) == ("in-progress", "todo")


def test_an_entity_that_only_a_fact_has_kept_outlives_it_in_every_store(ann, bob):
    ann.remember("It is slow", about="Queue")
    settle(ann, bob)
    ann.call("delete_entities", entityNames=["Queue"])
    bob.remember("It is new", about="Queue")
    settle(ann, bob)
    bob.call("delete_observations", entityName="Queue", observations=["It is new"])
    settle(ann, bob)
    assert ["Queue" in one.memory for one in (ann, bob)] == [True, True]


def test_a_project_that_is_merged_in_is_shared_too(ann, bob, member):
    other = member("ann", THOUGHTLOG_PROJECT="other")
    session = other.call("begin_thinking", problem="Older")["sessionId"]
    old = other.remember("We run Redis 5")
    other.think(session, "No streams", basedOn=[old])
    ann.remember("Ours")
    settle(ann, bob)
    projects.merge(ann.runtime, ann.store.caller, "other")
    settle(ann, bob)
    bob.remember("We run Redis 7", replaces=[old])
    settle(ann, bob)
    assert ann.shown() == bob.shown()
    assert ann.sessions[session]["n2"].stale


def test_one_store_keeps_two_folders_in_step(ann, bob, member, tmp_path):
    elsewhere = member("ann", tmp_path / "second")
    elsewhere.sync()
    fact = bob.remember("From Bob")
    settle(ann, bob)
    elsewhere.sync()
    third = member("cyd", elsewhere.folder)
    third.sync()
    assert third.memory.holds(fact)


def test_every_field_of_a_task_has_its_place_in_the_file():
    assert set(EDITABLE) <= set(TaskChanged.__struct_fields__)


def test_a_store_of_the_first_release_is_shared_whole(member, bob, tmp_path):
    (home := tmp_path / "ann" / "thoughtlog").mkdir(parents=True)
    stored = (min(SPECIMENS.iterdir()) / "data.mdb.xz").read_bytes()
    (home / "data.mdb").write_bytes(lzma.decompress(stored))
    ann = member("ann", THOUGHTLOG_PROJECT="default")
    before = ann.shown()
    settle(ann, bob)
    assert before["sessions"]
    assert ann.shown() == bob.shown() == before


def test_export_memory_says_what_it_drops(ann, cli):
    old = ann.remember("We run Redis 5")
    ann.remember("There are no streams", basedOn=[old])
    ann.remember("We run Redis 7", replaces=[old])
    done = cli("export", "memory", **ann.settings)
    assert "There are no streams" in done.out
    assert "1 stale fact will arrive as fresh" in done.err
    assert "thoughtlog sync" in done.err
