"""The Memory page and its actions."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

from testkit.connections import shared
from testkit.dashboard import PERSON
from tests.adapters.dashboard.lists import act, keep, subjects, submit, text_of
from thoughtlog.adapters.runtime.importing import import_file
from thoughtlog.kernel.log.clock import parse_time
from thoughtlog.projections.memory.fold import memory_at


def memory(store):
    return memory_at(store.runtime.now(), "default")


def test_a_fact_is_added_changed_and_forgotten_by_keyboard(store, dashboard):
    def stated():
        record = dashboard.last("remember")
        assert record.body.agent == PERSON
        return record.arguments["facts"][0]

    page = dashboard.open("#/memory")
    chosen = page.locator(".is-chosen")
    act(page, "Add fact")
    submit(
        dashboard, Fact="We run Postgres 14", About="DB", Tags="ops", **{"True since": "2999-01-01"}
    )
    expect(dashboard.form().get_by_role("alert")).to_contain_text("lies ahead")
    expect(dashboard.form().get_by_role("textbox").first).to_have_value("We run Postgres 14")
    submit(dashboard, **{"True since": "2020-03-01"})
    expect(chosen).to_contain_text("We run Postgres 14")
    expect(chosen).to_contain_text(re.compile(r"Holds since Mar 1, 2020\s*Stated"))
    old = memory(store).stated("DB", stated()["text"]).id
    resting = keep(store, "Upserts need a lock", about="Orders", basedOn=[old])

    act(chosen, "Pin")
    expect(chosen).to_contain_text(f"Pinned by {PERSON}")
    assert stated() == {"text": f"fact:{old}", "pinned": True}

    act(chosen, "Replace")
    dashboard.form().get_by_role("textbox").first.fill("We run Postgres 16")
    theirs = keep(store, "We run Postgres 15", replaces=[old], tags=["ops"])
    submit(dashboard)
    expect(dashboard.form()).to_contain_text(re.compile("changed this.*Postgres 15", re.S))
    assert memory(store).holds(theirs)
    submit(dashboard)
    expect(chosen.locator(".subject")).to_have_text("We run Postgres 16")
    new = memory(store).stated("DB", stated()["text"])
    assert (new.replaces, new.tags, new.pinned) == ((theirs,), ("ops",), True)
    expect(chosen.locator(".is-marked")).to_contain_text("We run Postgres 14")
    expect(chosen).to_contain_text(re.compile(r"Left stale\s*Fact Upserts"))

    page.get_by_role("link", name="Stale 1").press("Enter")
    expect(page.locator(".alert")).to_contain_text("Postgres 14 is now We run Postgres 16")
    page.get_by_role("link", name="Upserts need a lock").press("Enter")
    act(chosen, "Pin")
    expect(dashboard.said()).to_contain_text("It is still stale")
    act(chosen, "Unpin")
    expect(chosen).to_contain_text(f"Unpinned by {PERSON}")
    assert not memory(store).holds(resting)
    act(chosen, "Reaffirm")
    expect(chosen).to_contain_text(f"Reaffirmed by {PERSON}")
    assert memory(store).holds(resting)
    assert stated() == {"text": f"fact:{resting}"}

    chosen.get_by_role("link", name="We run Postgres 16").press("Enter")
    expect(chosen.locator(".subject")).to_have_text("We run Postgres 16")
    act(chosen, "Forget")
    expect(dashboard.form()).to_contain_text("Upserts need a lock")
    submit(dashboard)
    expect(dashboard.said()).to_contain_text("1 fact is now stale")
    expect(chosen).to_contain_text(f"Forgotten by {PERSON}")
    assert dashboard.last("delete_observations").body.agent == PERSON


def test_a_link_brings_its_fact_into_view_and_a_newer_one_can_replace_it(store, dashboard):
    old = keep(store, "The API runs on port 8080", about="API", tags=["net"])
    store.call("remember", facts=[{"text": f"Note {n}", "about": "API"} for n in range(80)])
    new = keep(store, "The API now runs on port 9090", about="API", since="2021-05-01")
    page = dashboard.open(f"#/memory?fact={old}")
    chosen = page.locator(".is-chosen")
    expect(chosen).to_be_in_viewport()
    expect(chosen).to_contain_text("May be overtaken by The API now runs on port 9090")
    act(chosen, "Replace with newer")
    expect(chosen.locator(".subject")).to_have_text("The API now runs on port 9090")
    assert dashboard.last("remember").body.agent == PERSON
    former = memory(store).former(old)
    assert (former.successor, former.until) == (new, parse_time("2021-05-01", ""))

    page.set_viewport_size({"width": 390, "height": 720})
    page = dashboard.open(f"#/memory?fact={old}", trusted=False)
    expect(page.locator(".is-marked")).to_contain_text("port 8080")
    expect(page.locator(".is-marked")).to_be_in_viewport()
    expect(page.locator("main button")).to_have_count(0)


def test_nothing_but_reaffirming_or_replacing_clears_a_stale_fact(store, dashboard):
    ground = keep(store, "We use nginx")
    old = keep(store, "The API runs on port 8080")
    new = keep(store, "The API now runs on port 9090", basedOn=[ground])
    moved = keep(store, "We use Caddy", replaces=[ground])
    assert "newer fact is stale" in dashboard.post("accept_newer", f"{old} {new}")["html"]
    assert "unpinned already" in dashboard.post("pin_fact", new, pinned="no")["html"]
    same = dashboard.post("replace_fact", new, text="The API now runs on port 9090")
    assert "same as before" in same["html"]
    seen = dashboard.seen("reaffirm_fact", new)
    latest = keep(store, "We use Envoy", replaces=[moved])
    assert "We use Envoy" in dashboard.post("reaffirm_fact", new, _seen=seen)["html"]
    assert not memory(store).holds(new)
    assert dashboard.post("replace_fact", new, text="It is on 443", keeps_grounds="yes")["done"]
    assert dashboard.last("remember").arguments["facts"][0]["basedOn"] == [f"fact:{latest}"]


def test_reaffirming_an_earlier_fact_says_that_the_later_one_is_now_in_doubt(store, dashboard):
    [old] = store.call("remember", text="We use Redis 6 for the cache")["facts"]
    store.call("remember", text="We now use Redis 7 for the cache")
    said = dashboard.post("reaffirm_fact", old["id"])["html"]
    assert re.search("It may overtake .*We now use Redis 7", said)


def test_forgetting_asks_again_if_something_has_come_to_rest_on_the_fact(store, dashboard):
    fact = keep(store, "We use nginx")
    seen = dashboard.seen("forget_fact", fact)
    store.call("plan_tasks", tasks=[{"description": "Tune the proxy", "basedOn": [fact]}])
    assert "Tune the proxy" in dashboard.post("forget_fact", fact, _seen=seen)["html"]
    assert memory(store).holds(fact)


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["server-memory", "think-tank"])
def test_every_fact_and_task_of_an_imported_file_opens(store, dashboard, folder):
    for path in [shared(folder, "memory.jsonl"), *shared(folder).glob("tasks.jsonl")]:
        import_file(store.runtime, store.caller, path)
    facts = [one for entity in memory(store).entities() for one in entity.observations]
    pages = {f"memory?fact={one.id}": one.text for one in facts}
    pages |= {f"tasks?task={x['id']}": x["description"] for x in store.call("list_tasks")["tasks"]}
    assert facts
    for address, text in pages.items():
        opened = dashboard.html(address).partition("is-chosen")[2]
        assert unescape(subjects(opened)[0]) == text


def test_the_timeline_names_each_writer_also_after_a_rename(connect, dashboard):
    ann, bob, cy = (connect(name) for name in ("ann", "bob", "cy"))
    old = keep(ann, "Use npm", about="Tools")
    keep(bob, "Use npm")
    ann.call("rename_entity", name="Tools", newName="Build")
    keep(cy, "Use npm")
    new = keep(bob, "Use pnpm", replaces=[old])
    dashboard.html(f"memory?fact={new}")
    keep(ann, "Use npm", replaces=[new])
    told = re.findall(
        r"([A-Z][a-z]+) by (ann|bob|cy)\b", text_of(dashboard.html(f"memory?fact={new}"))
    )
    assert [" ".join(one) for one in told] == [
        "Stated ann",
        *("Replaced ann", "Stated bob"),
        *("Replaced bob", "Reaffirmed cy", "Reaffirmed bob", "Stated ann"),
    ]


def test_the_filter_finds_what_search_finds(store, dashboard):
    cafe = {"name": "Café Noir", "entityType": "place", "observations": ["It is in Zürich"]}
    shop = {"name": "Shop", "entityType": "place", "observations": ["Opens at nine"]}
    entities = [cafe, {**shop, "tags": ["bakery"], "context": "Beside the harbour"}]
    store.call("upsert_entities", entities=entities)
    assert subjects(dashboard.html("memory?q=cafe+zurich")) == ["It is in Zürich"]
    assert subjects(dashboard.html("memory?q=bakery")) == ["Opens at nine"]
    assert "Beside the harbour" in dashboard.html("memory?q=harbour")
    fact = memory(store).stated("Shop", "Opens at nine").id
    assert subjects(dashboard.html(f"memory?q={fact}")) == ["Opens at nine"]


@pytest.mark.slow
def test_a_large_memory_is_paged_in_the_address(store, dashboard):
    notes = [f"Note {number}" for number in range(260)]
    entities = [{"name": one, "entityType": "x", "observations": [one]} for one in notes[:45]]
    store.call("create_entities", entities=entities)
    ids = store.call("remember", facts=[{"text": one, "about": "Big"} for one in notes])["facts"]
    latest = notes[::-1]
    assert subjects(dashboard.html("memory")) == [*latest[:3], *notes[44:25:-1]]
    assert subjects(dashboard.html("memory?page=3")) == notes[5::-1]
    assert subjects(dashboard.html("memory?from=40")) == notes[5::-1]
    assert subjects(dashboard.html("memory?entity=Big&page=3")) == latest[100:150]
    assert subjects(dashboard.html(f"memory?fact={ids[120]['id']}")) == latest[100:150]
    found = [subjects(dashboard.html(f"memory?q=note&page={number}")) for number in (1, 2)]
    assert [len(one) for one in found] == [50, 50]
    assert "has no fact" in dashboard.html("memory?fact=f_00000000")


def test_a_fact_and_an_entity_with_spaces_around_them_are_not_doubled(store, dashboard):
    entity = {"name": " API ", "entityType": "x", "observations": ["It has one port\n"]}
    store.call("create_entities", entities=[entity])
    fact = memory(store).stated(" API ", "It has one port\n").id
    assert "Pinned" in dashboard.post("pin_fact", fact, pinned="yes")["html"]
    assert "Reaffirmed" in dashboard.post("reaffirm_fact", fact)["html"]
    assert [one.texts for one in memory(store).entities()] == [["It has one port\n"]]
    assert dashboard.post("replace_fact", fact, text="It has two")["done"]
    [entity] = memory(store).entities()
    assert (entity.name, entity.texts) == (" API ", ["It has two"])


def test_an_entitys_own_grounds_go_by_their_words(connect, dashboard, tmp_path):
    (code := tmp_path / "code").mkdir()
    (code / "db.py").write_text("def pool(): ...\n")
    agent = connect(THOUGHTLOG_WORKSPACE=code)
    session = agent.call("begin_thinking", problem="Which queue?", title="Queues")["sessionId"]
    grounds = [f"{session}#n1", keep(agent, "The peak is 50/s", about="Load"), "file:db.py#pool"]
    agent.call("create_entities", entities=[{"name": "Bus", "entityType": "x", "basedOn": grounds}])
    shown = text_of(dashboard.html("memory?entity=Bus"))
    assert re.search("Rests on the step .*Which queue. in Queues", shown)
    assert "Rests on the fact The peak is 50/s in Load Rests on the code db.py#pool" in shown
    assert session[:8] not in shown
