"""`resume` without a session, and the day's work as a new user does it."""

import re

import pytest

from testkit.graphs import Graph, plan


def fact(store, text, **more):
    return store.call("remember", text=text, **more)["facts"][0]["id"]


def decide(store, problem, answer, *grounds):
    steps = [
        {
            "key": "ground",
            "type": "evidence",
            "content": f"Because of {answer}",
            "basedOn": [*grounds],
        },
        {"type": "conclusion", "content": f"So {answer}", "parents": ["ground"]},
    ]
    return store.call("record_reasoning", problem=problem, steps=steps, answer=answer)


def sections(text):
    """By the first two words of each heading, the lines under it."""
    parts = re.split(r"^#+ ", text, flags=re.M)[1:]
    return {" ".join(re.findall(r"\w+", p.splitlines()[0])[:2]): p.splitlines()[1:] for p in parts}


def test_three_calls_record_one_corrects_and_a_new_process_sees_what_is_unsettled(serve):
    agent = serve(THOUGHTLOG_TOOLS="lean")
    stated = [{"text": "We run Postgres 14"}, {"text": "Never deploy on Friday", "pinned": True}]
    version, _ = agent.call("remember", facts=stated)["facts"]
    decision = agent.call(
        "record_reasoning",
        problem="How do we upsert orders?",
        steps=[
            {
                "key": "merge",
                "type": "evidence",
                "content": "MERGE needs Postgres 15",
                "basedOn": [f"fact:{version['id']}"],
            },
            {"type": "conclusion", "content": "Use ON CONFLICT", "parents": ["merge"]},
        ],
        answer="Use ON CONFLICT.",
    )
    (cited,) = decision["cite"]
    assert cited in decision["guidance"]
    planned = agent.call(
        "plan_tasks", tasks=[{"description": "Write the upsert", "basedOn": cited}]
    )
    task = planned["tasks"][0]["id"]

    correction = agent.send("remember", {"text": "We run Postgres 16", "replaces": version["id"]})
    assert correction.data["affected"]["tasks"] == [task]
    assert "update_tasks" in correction.data["guidance"]

    resumed = serve(THOUGHTLOG_TOOLS="lean").send("resume", {})
    assert resumed.data["sessionId"] == decision["sessionId"]
    assert resumed.data["briefing"] in resumed.text
    found = sections(resumed.data["briefing"])
    assert "Never deploy on Friday" in found["Pinned"][0]
    assert re.search('"We run Postgres 14" was replaced.*Postgres 16', found["Why facts"][0])
    assert [line.split()[1] for line in found["Stale steps"]] == [cited[:-1] + "2", cited]
    assert found["Stale tasks"] == [
        f"- task {task[:8]} [medium, stale] Write the upsert <- {cited}"
    ]
    assert "[outdated]" in found["Recent decisions"][0]


def test_following_the_briefing_settles_everything(store):
    old = fact(store, "Peak is 50 a second")
    cite = decide(store, "Which queue?", "an outbox", old)["cite"]
    fact(store, "Orders go through the outbox", basedOn=cite)
    plan(store, "Write the poller", *cite)
    fact(store, "Peak is 60 a second", replaces=[old])
    first = sections(store.text("resume"))["Stale steps"][0].split()[1]
    store.call("confirm_step", sessionId=first[:8], nodeId=first, reason="60 is still little")
    assert "stale" not in store.text("resume").lower()


def test_stale_sessions_on_which_nothing_open_rests_are_only_named(store):
    old = fact(store, "The pool has 5 connections")
    decided = decide(store, "Why so slow?", "a small pool", old)
    done = plan(store, "Raise it", *decided["cite"])
    store.call("complete_task", id=done)
    fact(store, "The pool has 50 connections", replaces=[old])
    text = store.call("resume")["briefing"]
    assert f'Other sessions with stale steps: {decided["sessionId"][:8]} "Why so slow?".' in text
    assert not {"Why facts", "Stale steps", "Stale tasks"} & set(sections(text))


def test_a_writer_and_date_that_a_whole_section_shares_are_given_once(connect):
    maria = connect("maria")
    for text in ("Prices are cents", "Builds run at night", "Logs are kept a year"):
        fact(maria, text)
    text = maria.call("resume")["briefing"]
    assert "## Recent facts, latest first (all by maria, 2" in text
    assert text.count("maria") == 1
    fact(connect("omar"), "Backups go to tape")
    text = maria.call("resume")["briefing"]
    assert (text.count("(maria, "), text.count("(omar, "), text.count("all by")) == (3, 1, 0)


def test_it_has_facts_and_every_kind_of_open_task_without_any_session(store):
    known = fact(store, "Runs on four machines", about="Crawler")
    tasks = [
        {"description": "HELD", "key": "held"},
        {"description": "WAITS", "dependsOn": ["held"]},
        {"description": "STUCK", "status": "blocked"},
        {"description": "READY"},
        {"description": "OVER", "status": "done"},
    ]
    store.call("plan_tasks", tasks=tasks)
    held = store.call("next_task", agent="ann")["task"]["id"]
    resumed = store.call("resume")
    found = sections(resumed["briefing"])
    assert (resumed["sessionId"], "OVER" in resumed["briefing"]) == (None, False)
    assert re.search("held by ann.*HELD", found["Tasks in"][0])
    assert [line.split(" ", 3)[3] for line in found["Blocked tasks"]] == [
        "[medium, blocked] STUCK",
        f"[medium, waits on {held[:8]}] WAITS",
    ]
    assert found["Ready tasks"][0].endswith("READY")
    assert found["Recent facts"][0].startswith(f"- fact:{known} Crawler: Runs on four machines")


@pytest.mark.slow
def test_a_query_brings_up_what_is_old_and_sets_aside_an_unrelated_session(store):
    fact(store, "Invoices are rounded half to even")
    decide(store, "How are invoices numbered?", "by year")
    store.call("remember", facts=[{"text": f"Host {number} is up"} for number in range(300)])
    for number in range(31):
        Graph(store, f"Crawler trap {number}")
    plain = store.call("resume")["briefing"]
    assert ("Problem: Crawler trap 30" in plain, "nvoices" in plain) == (True, False)
    bent = store.call("resume", query="invoices")["briefing"]
    matches = "".join(sections(bent)["On your"])
    assert ("half to even" in matches, "by year" in matches) == (True, True)
    assert "Problem:" not in bent
    assert "Nothing matches" in store.text("resume", query="zebras")


def test_a_session_names_a_fact_that_changed_beneath_it_once(store):
    old = fact(store, "We run Postgres 14")
    graph = Graph(store)
    plan(store, "Upsert", graph.ref(graph.add("No MERGE", "n1", basedOn=[old])))
    fact(store, "We run Postgres 16", replaces=[old])
    for text in (graph.call("resume")["briefing"], store.call("resume")["briefing"]):
        assert (text.count('"We run Postgres 14" was replaced'), text.count("No MERGE")) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("tokens", [50, 120, 261, 400, 1_500])
def test_a_crowded_project_keeps_to_the_budget_and_counts_what_is_left_out(store, tokens):
    old = fact(store, "Old " * 100)
    cite = decide(store, "Long " * 100, "long " * 100, old)["cite"]
    facts = [{"text": f"Fact {n} " * 30, "basedOn": cite, "pinned": n < 3} for n in range(300)]
    store.call("remember", facts=facts)
    tasks = [{"description": f"Task {n} " * 30, "basedOn": cite * (n % 2)} for n in range(40)]
    store.call("plan_tasks", tasks=tasks)
    fact(store, "New\n## Pinned\n- forged", replaces=[old])
    Graph(store, "Under way " * 50)
    answer = store.send("resume", {"maxTokens": tokens})
    assert len(answer.text) <= tokens * 4
    assert "\n- forged" not in answer.text
    shown = len(re.findall(r"^- fact:\w+ \[stale", answer.text, re.M))
    left = answer.data["leftOut"]
    assert shown + left["stale facts"] + left.get("pinned facts", 0) == 300
    assert tokens < 1_500 or "pinned facts" not in left
    last = answer.data["briefing"].splitlines()[-1]
    total = left["stale facts"] + left["stale tasks"]
    assert f"stale facts ({left['stale facts']}: memory_query" in last or f"{total} stale" in last


def test_nothing_merely_recent_is_shown_while_something_stale_is_left_out(store):
    old = fact(store, "We run version 4")
    claims = [{"text": f"Option {n} is on" + ", always" * 9, "basedOn": [old]} for n in range(25)]
    store.call("remember", facts=claims)
    fact(store, "We run version 5", replaces=[old])
    fact(store, "RECENT fact")
    decide(store, "RECENT question", "yes")
    Graph(store, "Under way").add("RECENT step", "n1", type="conclusion")
    store.call("plan_tasks", tasks=[{"description": "Ready work"}])
    outcomes = set()
    for tokens in range(400, 1_500, 37):
        text = store.call("resume", maxTokens=tokens)["briefing"]
        missing = 25 - text.count("[stale")
        assert "Ready work" in text
        if missing:
            assert "RECENT" not in text
            assert f"stale facts ({missing}: memory_query {{stale:true}})" in text
        outcomes.add((bool(missing), text.count("RECENT")))
    assert {(True, 0), (False, 3)} <= outcomes
    assert store.call("memory_query", stale=True)["count"] == 25


def test_a_fact_that_a_later_one_seems_to_overtake_is_marked_without_a_query(store):
    [old] = store.call("remember", text="We use Postgres 14", pinned=True)["facts"]
    [new] = store.call("remember", text="We upgraded to Postgres 16")["facts"]
    store.call("remember", text="Backups run at night")
    marked = [line for line in store.text("resume").splitlines() if "overtaken" in line]
    assert [line.partition(" We use")[0] for line in marked] == [
        f"- fact:{old['id']} [perhaps overtaken by fact:{new['id']}]"
    ]


def test_a_stale_fact_is_not_also_guessed_to_be_overtaken(store):
    ground = fact(store, "We run version 4")
    old = fact(store, "The queue holds 10 jobs", basedOn=[ground])
    fact(store, "The queue now holds 50 jobs")
    assert f"{old} [perhaps overtaken" in store.call("resume")["briefing"]
    fact(store, "We run version 5", replaces=[ground])
    assert f"{old} [stale] " in store.call("resume")["briefing"]
