"""Facts that have ids, change, and are grounds."""

import re
import time
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from testkit.graphs import Graph, chain, plan
from tests.adapters.tools.memory.graphs import create, entity, graph, observe, relation, texts
from thoughtlog.kernel.log import clock
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.provenance import spread

DAY = 86_400_000


def remember(store, text, **more):
    return store.call("remember", text=text, **more)["facts"][0]["id"]


def facts(store, **filters):
    found = store.call("memory_query", **filters)["observations"]
    return {hit["observation"]["text"]: hit["observation"] for hit in found}


@pytest.fixture
def story(store):
    """A fact, under a step, under a fact, under a task."""
    old = remember(store, "We use Postgres 14", about="Orders DB")
    session = Graph(store)
    step = session.add("MERGE is not available", "n1", basedOn=[f"fact:{old}"])
    rule = remember(store, "Upsert with ON CONFLICT", basedOn=[session.ref(step)])
    task = plan(store, "Write the upsert", rule)
    return SimpleNamespace(old=old, session=session, step=step, rule=rule, task=task)


def upgrade(store, story, **more):
    return store.call("remember", text="We use Postgres 16", replaces=story.old, **more)


def test_replacing_a_fact_unsettles_the_chain_above_it(store, story):
    reply = upgrade(store, story)
    assert reply["facts"][0]["about"] == "Orders DB"
    assert [(one["kind"], one.get("id", one["ref"])) for one in reply["affected"]["details"]] == [
        ("step", story.session.ref(story.step)),
        ("fact", story.rule),
        ("task", story.task),
    ]
    assert list(facts(store)) == ["We use Postgres 16", "Upsert with ON CONFLICT"]
    assert "We use Postgres 14" in facts(store, at=reply["position"] - 1)


def test_every_read_says_what_changed_and_shows_no_stored_reference(store, story, cli):
    new, sid = upgrade(store, story)["facts"][0]["id"], story.session.id
    change = {"ref": f"fact:{story.old}", "status": "replaced", "replacedBy": f"fact:{new}"}
    change |= {"was": "We use Postgres 14", "now": "We use Postgres 16"}
    replies = [
        store.call("get_session", sessionId=sid)["session"],
        store.call("why", ref=story.rule),
        store.call("why", taskId=story.task),
        store.call("list_tasks"),
        store.call("memory_query", stale=True),
        store.call("open_nodes", names=["Project notes"]),
        store.call("search_nodes", query="conflict"),
        store.call("read_graph"),
        cli("why", f"fact:{story.rule}", "--json").json,
    ]
    assert [reply["changes"] for reply in replies] == [[change]] * len(replies)
    assert facts(store, stale=True)["Upsert with ON CONFLICT"]["staleBecause"] == [change["ref"]]
    pages = [cli("export", sid, "--format", name).out for name in ("markdown", "html", "json")]
    pages += [store.text("next_task"), store.text("why", ref=f"fact:{story.old}")]
    told = ["Postgres 16", "Postgres <del>14</del><ins>16</ins>"]
    assert all("Postgres 14" in page and any(one in page for one in told) for page in pages)
    others = [cli("replay", sid).out, cli("show", sid).out, str(story.session.confirm(story.step))]
    assert not re.search(r"fact:[0-9a-f]{24}", str([*replies, *pages, *others]))


def test_an_answer_that_rests_on_a_fact_is_outdated_with_it(store):
    old, _ = store.call("remember", facts=["One node", "No replicas"])["facts"]
    session = Graph(store)
    session.call("finalize_thinking", answer="Restart at night", basedOn=[old["id"]])
    reply = store.call("remember", text="Three nodes", replaces=[old["id"]])
    assert reply["affected"]["details"] == [
        {"kind": "answer", "ref": session.id, "text": "Restart at night"}
    ]
    assert session.session()["answerOutdated"]


@pytest.mark.parametrize("grounds", [[], ["n2"]])
def test_an_answer_that_rests_on_a_fact_through_a_step_is_named_too(store, grounds):
    old = remember(store, "One node")
    steps = [{"type": "evidence", "content": "No failover", "basedOn": [old]}]
    store.call("record_reasoning", problem="When?", steps=steps, answer="At night", basedOn=grounds)
    reply = store.call("remember", text="Three nodes", replaces=[old])
    assert [one["kind"] for one in reply["affected"]["details"]] == ["step", "answer"]


def test_confirming_says_that_it_drops_a_deleted_fact(store):
    fact = remember(store, "One node", about="Ops")
    session = Graph(store)
    step = {"type": "evidence", "title": "A", "content": "No failover", "parents": ["n1"]}
    session.call("add_thought", basedOn=[fact], **step)
    store.call("delete_observations", entityName="Ops", observations=["One node"])
    [warning] = session.confirm("n2")["warnings"]
    assert warning == f"It no longer rests on fact:{fact}, because that was deleted."


def test_confirming_moves_on_to_the_successor_and_clears_the_chain(store, story):
    new = upgrade(store, story)["facts"][0]["id"]
    assert story.session.confirm(story.step)["restsOn"] == ["n1", f"fact:{new}"]
    assert (facts(store, stale=True), store.call("list_tasks", stale=True)["count"]) == ({}, 0)


def test_reaffirming_rests_a_fact_on_its_grounds_as_they_are_now(store):
    first, second = remember(store, "One node"), remember(store, "No replicas")
    claim = remember(store, "Restarts mean downtime", about="Ops", basedOn=[first, second])
    new = remember(store, "One larger node", replaces=[first])
    store.call("prune_memory", keyword="No replicas", dryRun=False)
    assert store.call("remember", text="Restarts mean downtime")["facts"] == [
        {"id": claim, "about": "Ops", "anchors": [], "reaffirmed": True}
    ]
    assert facts(store)["Restarts mean downtime"]["basedOn"] == [f"fact:{new}"]


def test_a_pin_passes_to_the_successor_until_it_is_taken_off(store):
    old = remember(store, "Use npm", pinned=True)
    new = remember(store, "Use pnpm", replaces=[old])
    pinned = memory_at(store.runtime.now(), "default").pinned_facts()
    assert [fact.id for fact in pinned] == [new]
    remember(store, "Use pnpm", pinned=False)
    assert memory_at(store.runtime.now(), "default").pinned_facts() == []


def test_changing_a_pin_neither_reaffirms_a_fact_nor_anchors_it_again(connect, tmp_path):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("def open_pool(): ...\n")
    agent, text = connect(THOUGHTLOG_WORKSPACE=code), "`open_pool` in db.py connects"
    fact = remember(agent, text)
    stated = memory_at(agent.runtime.now(), "default").observation(fact)
    (code / "db.py").write_text("def other(): ...\n")
    for pinned in (True, False):
        [kept] = agent.call("remember", text=text, pinned=pinned)["facts"]
        assert (kept["pinned"], kept["stale"], "reaffirmed" in kept) == (pinned, True, False)
        assert agent.call("why", ref=fact)["stale"]
    assert memory_at(agent.runtime.now(), "default").observation(fact) == stated


def test_memory_knows_what_was_true_on_a_date(store):
    last = []
    for text, since in [("on", "2020-01-01"), ("off", "2021-01-01"), ("on", "2022-01-01")]:
        last = [remember(store, text, since=since, replaces=last)]
    memory = memory_at(store.runtime.now(), "default")
    days = ["2019-12-31", "2020-06-01", "2021-01-01", "2023-01-01"]
    held = [memory.true_on(memory.observation(*last), clock.parse_time(day, "")) for day in days]
    assert [[one.text for one in found] for found in held] == [[], ["on"], ["off"], ["on"]]


def test_bad_references_are_refused_with_what_to_write(store, story):
    step = {"title": "t", "content": "c", "type": "evidence", "parents": ["n1"]}
    by_name = story.session.refused("add_thought", **step, basedOn=["Orders DB"])
    assert f"fact:{story.old} (We use Postgres 14)" in by_name["message"]
    looping = store.refused("remember", text="Upgraded", replaces=[story.old], basedOn=[story.rule])
    assert (looping["code"], looping["field"]) == ("cycle", "facts[0].basedOn")
    new = upgrade(store, story)["facts"][0]["id"]
    assert upgrade(store, story)["facts"][0]["id"] == new
    assert new in store.refused("remember", text="Postgres 17", replaces=[story.old])["message"]
    assert store.refused("remember", text="x", basedOn=["f_00000000"])["code"] == "unknown_fact"
    assert store.refused("remember", text="x", since="2999-01-01")["field"] == "facts[0].since"
    assert len(facts(store)) == 2


def test_a_dry_run_names_what_pruning_would_unsettle(store, story, monkeypatch):
    monkeypatch.setattr(spread, "_MOST_LOOK_UPS", 2)
    shown = store.call("prune_memory", keyword="Postgres")["affected"]
    assert (shown["tasks"], story.session.stale()) == ([story.task], [])
    assert store.call("prune_memory", keyword="Postgres", dryRun=False)["affected"] == shown


def test_history_follows_an_entity_through_its_names(store):
    create(store, entity("Old", "a"), entity("Other", "b"))
    observe(store, "Other", "c")
    store.call("rename_entity", name="Old", newName="New")
    remember(store, "A newcomer", about="Old")
    remember(store, "d", about="New")
    calls = store.call("history", entity="New")["calls"]
    assert [one["position"] for one in calls] == [1, 3, 5]
    assert store.refused("history", entity="Nwe")["code"] == "unknown_entity"


def test_ids_and_staleness_outlast_a_redaction_even_of_part_of_an_id(store, story, cli, connect):
    upgrade(store, story)
    before = [(one["id"], "stale" in one) for one in facts(store).values()]
    for secret in ("Postgres", story.old[2:]):
        cli("redact", secret, "--yes")
    assert [(one["id"], "stale" in one) for one in facts(connect()).values()] == before
    assert "Postgres" not in str(connect().call("why", ref=story.rule))
    assert cli("verify", "--replay").code == 0


def test_redaction_removes_an_export_that_quotes_the_start_of_a_secret(store, cli, tmp_path):
    old = remember(store, f"{'word ' * 30}hunter2hunter2hunter2")
    session = Graph(store)
    session.add("Log in", "n1", basedOn=[old])
    remember(store, "The key was rotated", replaces=[old])
    session.call("export_session", format="markdown")
    store.close()

    def quoting():
        files = (path for path in tmp_path.rglob("*") if path.suffix in (".md", ".json", ".html"))
        return [path for path in files if "hunter2" in path.read_text("utf-8")]

    assert quoting()
    assert cli("redact", "hunter2hunter2hunter2", "--yes").code == 0
    assert quoting() == []


@pytest.mark.parametrize("form", ["bundle", "json"])
def test_an_exported_session_follows_its_fact_where_that_is_known(
    store, cli, connect, tmp_path, form
):
    old, elsewhere = remember(store, "Postgres 14"), {"SESSION_DIR": tmp_path / "copy"}
    assert cli("backup", tmp_path / "copy").code == 0
    session = Graph(store)
    step = session.add("No MERGE", "n1", basedOn=[old])
    cli("export", session.id, "--format", form, "-o", tmp_path / "sent")
    assert cli("import", tmp_path / "sent", **elsewhere).code == 0
    there = connect(**elsewhere)
    remember(there, "Postgres 16", replaces=[old])
    assert session.through(there).stale() == [step]


def test_ids_outlast_the_correction_of_a_clock_that_ran_ahead(store, connect, monkeypatch):
    chain(store, 2)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: time.time_ns() // 1_000_000 + 365 * DAY)
        early = remember(store, "Written a year ahead")
    remember(store, "Written today")
    found = facts(connect())
    assert found["Written a year ahead"]["timestamp"] <= found["Written today"]["timestamp"]
    assert found["Written a year ahead"]["id"] == early


def test_a_text_that_is_added_again_becomes_the_latest(store):
    create(store, entity("Checkout"))
    for text in ("Flag is on", "Flag is off", "Flag is on"):
        observe(store, "Checkout", text)
    assert texts(store.call("memory_query")) == ["Flag is on", "Flag is off"]


def test_an_update_names_the_facts_that_it_removed(store):
    create(store, entity("Ann", "Likes tea", "Lives in Oslo"))
    assert "remember" in str(store.call("upsert_entities", entities=[entity("Ann", "x")])["failed"])
    reply = store.call("upsert_entities", entities=[entity("Ann", "Likes tea", update=True)])
    assert reply["removed"] == [{"entityName": "Ann", "observations": ["Lives in Oslo"]}]
    assert '"Lives in Oslo"' in reply["message"]


def test_a_date_is_the_whole_day_in_a_read_and_its_start_in_a_pruning(store):
    remember(store, "Now")
    today = facts(store)["Now"]["timestamp"][:10]
    assert list(facts(store, after=today, before=today)) == ["Now"]
    assert store.call("prune_memory", before=today)["count"] == 0


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
@pytest.mark.parametrize(
    ("zone", "given", "warns"),
    [("JST-9", "T09:00", True), ("JST-9", "T09:00+09:00", False), ("UTC0", "T09:00", False)],
)
def test_a_time_without_an_offset_is_utc_and_says_so(store, monkeypatch, zone, given, warns):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        warnings = str(store.call("prune_memory", before=f"2020-01-01{given}").get("warnings"))
    time.tzset()
    assert ("2020-01-01T09:00:00.000Z" in warnings and "+09:00" in warnings) == warns


def test_a_name_is_the_same_however_its_accents_are_encoded(store):
    name, typed = (normalize(form, "Café Nord") for form in ("NFC", "NFD"))
    create(store, entity(name, "a"), entity("Twin", "b"))
    assert create(store, entity(typed))["created"] is None
    observe(store, typed, "c")
    remember(store, "d", about=typed)
    store.call("create_relations", relations=[relation(typed, "is", typed)])
    store.call("merge_entities", names=["Twin"], into=typed)
    store.call("delete_observations", deletions=[{"entityName": typed, "observations": ["a"]}])
    opened = store.call("open_nodes", names=[typed])
    assert opened["entities"] == [entity(name, "c", "d", "b")]
    assert opened["relations"] == [relation(name, "is", name)]
    store.call("delete_entities", entityNames=[typed])
    assert graph(store) == {"entities": [], "relations": []}


def test_a_blank_observation_is_skipped_with_a_warning(store):
    replies = [create(store, entity("Ann", "", "a")), observe(store, "Ann", " ", "b")]
    assert all("blank" in reply["warnings"][0] for reply in replies)
    assert graph(store)["entities"] == [entity("Ann", "a", "b")]


def test_words_are_found_in_an_entity_that_outgrew_one_block(store, connect, eager_checkpoints):
    create(store, entity("Log", "first"), entity("Other", "last"))
    for run in range(3):
        observe(store, "Log", *(f"{run}-{n}-{'x' * 40}" for n in range(400)))
    observe(store, "Log", "last")
    store.close()
    assert connect().call("search_nodes", query="last first")["count"] == 1


def test_a_replacement_that_drops_its_grounds_says_so_and_can_be_given_them(store):
    step = {"type": "conclusion", "content": "A pool of 32"}
    session = store.call("record_reasoning", problem="Pool", steps=[step])["sessionId"]
    old = store.call("remember", text="The pool is 32", basedOn=[f"{session}#n2"])["facts"][0]["id"]
    revised = store.text("revise_step", sessionId=session, nodeId="n2", newContent="A pool of 64")
    assert f"fact:{old}" in revised
    replaced = store.call("remember", text="The pool is 64", replaces=[old])
    assert f"rested on {session}#n3" in replaced["warnings"][0]
    assert not store.call("remember", text="The pool is 64", basedOn=["n3"]).get("warnings")
    revised = store.call("revise_step", sessionId=session, nodeId="n3", newContent="No pool")
    assert [one["text"] for one in revised["affected"]["details"]] == ["The pool is 64"]
