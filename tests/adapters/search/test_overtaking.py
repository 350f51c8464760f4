import pytest

from testkit.updates import by_project, cases, outcomes
from tests.adapters.search.support import hits, texts

NPM, PNPM = "The package manager is npm", "The package manager is pnpm since the monorepo move"


def say(store, text, **more):
    return store.call("remember", facts=[{"text": text, **more}])


def id_of(reply):
    return reply["facts"][0]["id"]


def marks(store, query, **more):
    return [(hit["text"], hit.get("newer")) for hit in hits(store, query, **more)]


def test_an_update_offers_the_old_fact_and_ranks_above_it_until_it_replaces_it(store):
    old, new = say(store, NPM), say(store, PNPM)
    assert "mayReplace" not in old
    assert new["mayReplace"] == [{"id": id_of(old), "text": NPM}]
    assert marks(store, "which package manager") == [(PNPM, None), (NPM, id_of(new))]
    assert texts(store, "which package manager", limit=1) == [PNPM]
    assert "mayReplace" not in say(store, PNPM, replaces=[id_of(old)])
    assert marks(store, "which package manager") == [(PNPM, None)]


def test_the_newer_fact_is_brought_in_unless_it_is_outside_the_period(store):
    old = say(store, "CI runs on Travis")
    new = say(store, "CI moved to Buildkite")
    assert texts(store, "travis") == ["CI moved to Buildkite", "CI runs on Travis"]
    assert marks(store, "travis", at=old["position"]) == [("CI runs on Travis", None)]
    assert marks(store, "travis", before=old["position"]) == [("CI runs on Travis", id_of(new))]


@pytest.mark.parametrize("tool", ["add_observations", "create_entities", "upsert_entities"])
def test_every_write_of_facts_offers_and_says_what_to_do(store, tool):
    old = say(store, "Billing runs on Postgres 14")
    text = "Billing was upgraded to Postgres 16"
    arguments = {"entities": [{"name": "Billing", "entityType": "x", "observations": [text]}]}
    if tool == "add_observations":
        arguments = {"observations": [{"entityName": "Project notes", "contents": [text]}]}
    answer = store.send(tool, arguments)
    assert [one["id"] for one in answer.data["mayReplace"]] == [id_of(old)]
    assert "`replaces`" in answer.data["guidance"]
    assert answer.data["guidance"] in answer.text


def test_a_bulk_write_offers_nothing_but_recall_still_notices(store):
    old = say(store, NPM)
    others = [{"text": f"Room {number} has a {number}th chair"} for number in range(20)]
    reply = store.call("remember", facts=[{"text": PNPM}, *others])
    assert "mayReplace" not in reply
    assert hits(store, "package manager")[1]["id"] == id_of(old)


def test_saying_it_again_turns_the_mark_round(store):
    on = say(store, "Checkout flag is on")
    off = say(store, "Checkout flag is off")
    assert say(store, "Checkout flag is on")["mayReplace"][0]["id"] == id_of(off)
    expected = [("Checkout flag is on", None), ("Checkout flag is off", id_of(on))]
    assert marks(store, "checkout flag") == expected


def test_facts_stated_together_are_marked_only_if_one_tells_of_a_change(store):
    both = ["The app is translated into German", "The app is translated into Dutch"]
    for text in both:
        say(store, text)
    store.call("remember", facts=[{"text": text} for text in both])
    assert [newer for _, newer in marks(store, "translated")] == [None, None]
    pair = [{"text": "We use Postgres 14"}, {"text": "We upgraded to Postgres 16"}]
    new = store.call("remember", facts=pair)["facts"][1]
    assert marks(store, "postgres 14")[1] == ("We use Postgres 14", new["id"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("Ann", "Works at Acme"), ("Bob", "Now works at Globex")),
        (("api", "Runs with 4 replicas"), ("worker", "Runs with 2 replicas")),
        (("db", "Backups are encrypted"), ("db", "Backups are encrypted with age")),
    ],
)
def test_another_entity_or_a_fuller_wording_overtakes_nothing(store, first, second):
    say(store, first[1], about=first[0])
    assert "mayReplace" not in say(store, second[1], about=second[0])
    assert not any(newer for _, newer in marks(store, first[1]))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("MAX_UPLOAD_RETRIES in limits.ts is 3", "MAX_DOWNLOAD_RETRIES in limits.ts is 5"),
        ("The `retry.minDelay` key defaults to 200", "The `retry.maxDelay` key defaults to 5000"),
        ("Log.debug sends a debug line to stderr", "Log.info sends an info line to stderr"),
        ("Reader.close frees the read buffer", "Writer.close frees the write buffer"),
        ("`floor` in maths.py rounds a price down", "`ceil` in maths.py rounds a price up"),
        (
            "teardown_request functions run for the blueprints first, then the app, each in "
            "reverse order of registration.",
            "before_first_request has been removed; run setup code when creating the app.",
        ),
    ],
)
def test_a_fact_about_other_code_overtakes_nothing(store, first, second):
    say(store, first)
    assert "mayReplace" not in say(store, second)
    assert not any(newer for _, newer in marks(store, first))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Pool.acquire waits for 5 seconds", "`acquire()` waits for 30 seconds"),
        ("`Pool` has a retry limit of 3", "`Pool.retry_limit` is 5"),
        ("`get_user` looks up an account", "`find_user` replaces `get_user`"),
        ("`save_user` writes the user row", "`persist_user` now writes the user row"),
        ("SMTP_HOST names the mail relay", "RELAY_ADDRESS names the mail relay"),
        ("`npm` is our package manager", "`pnpm` is the package manager in every folder"),
        ("GitHub hosts the source code", "GitLab hosts all the source code"),
    ],
)
def test_a_fact_that_starts_with_another_name_may_still_overtake(store, first, second):
    old = say(store, first)
    assert [one["id"] for one in say(store, second)["mayReplace"]] == [id_of(old)]


def test_a_doubtful_successor_that_fits_the_query_goes_first_without_a_mark(store):
    old, new = "Experiments are tracked in MLflow", "Everyone logs experiments to Comet these days"
    for text in (old, new):
        say(store, text)
    assert marks(store, "experiments") == [(new, None), (old, None)]
    assert texts(store, "experiments", limit=1) == [new]
    assert texts(store, "mlflow") == [old]


def test_an_update_of_one_fact_does_not_mark_its_look_alike(store):
    say(store, "The read timeout is 5 seconds")
    say(store, "The connect timeout is 2 seconds")
    new = say(store, "The connect timeout is now 3 seconds")
    found = dict(marks(store, "timeout"))
    assert found["The connect timeout is 2 seconds"] == id_of(new)
    assert found["The read timeout is 5 seconds"] != id_of(new)


def test_what_is_recorded_late_about_the_past_overtakes_nothing(store):
    say(store, "We use Postgres 16", since="2024-01-01")
    say(store, "We use Postgres 12", since="2019-01-01")
    assert dict(marks(store, "postgres"))["We use Postgres 16"] is None


def test_an_old_fact_of_a_named_entity_is_found_in_a_large_memory(store):
    old = say(store, "Payments go through Stripe", about="Checkout")
    filler = [
        {"name": f"e{n}", "entityType": "x", "observations": [f"w{n} v{m}" for m in range(100)]}
        for n in range(40)
    ]
    store.check_schemas = False
    store.call("create_entities", entities=filler)
    assert say(store, "Checkout payments now go through Adyen")["mayReplace"][0]["id"] == id_of(old)


@pytest.fixture
def hosts(store):
    ids = []
    for host, since in [("Heroku", "2020-01-01"), ("Render", "2022-06-01"), ("Fly", "2024-03-05")]:
        ids.append(id_of(say(store, f"Hosted on {host}", since=since, replaces=ids[-1:])))
        assert texts(store, "hosted") == [f"Hosted on {host}"]
    return ids


def test_the_words_of_a_replaced_fact_find_its_last_successor(store, hosts):
    [hit] = hits(store, "heroku")
    assert (hit["id"], hit["text"], hit["since"][:10]) == (hosts[2], "Hosted on Fly", "2024-03-05")
    assert hit["replaced"] == [
        {"id": hosts[0], "text": "Hosted on Heroku"},
        {"id": hosts[1], "text": "Hosted on Render"},
    ]


def test_true_on_gives_what_held_then(store, hosts, cli):
    expected = {
        "2019-12-31": [],
        "2021-01-01": ["Hosted on Heroku"],
        "2024-03-04": ["Hosted on Render"],
        "2024-03-05": ["Hosted on Fly"],
    }
    assert {day: texts(store, "hosted", trueOn=day) for day in expected} == expected
    [hit] = hits(store, "hosted", trueOn="2021-01-01")
    assert (hit["id"], hit["replacedBy"], hit["until"][:10]) == (*hosts[:2], "2022-06-01")
    shown = cli("search", "hosted", "--true-on", "2021-01-01").out
    assert f"{hosts[0]}  [until 2022-06-01]\n      Hosted on Heroku" in shown
    assert store.refused("recall", query="hosted", trueOn="spring")["field"] == "trueOn"


def test_search_nodes_takes_basic_letters_but_pruning_does_not(store):
    say(store, "don’t book the café in Wrocław")
    for query in ("cafe", "don't", "wroclaw CAFE"):
        assert store.call("search_nodes", query=query)["count"] == 1
    store.call("prune_memory", keyword="cafe", dryRun=False)
    assert len(hits(store, "cafe")) == 1


@pytest.mark.slow
def test_the_tuning_cases_of_one_project(store):
    """benchmarks/updates.py scores them all."""
    project = by_project(cases("tuning"))["shop"]
    found = list(outcomes(store.call, project))

    def share(check):
        own = [outcome.happened for outcome in found if outcome.check == check]
        return sum(own) / len(own)

    assert share("offered") >= 0.9
    assert share("current first") >= 0.8
    assert share("wrongly marked") <= 0.1
