"""What the forms on facts do with grounds and entities, and what they tell a person."""

import pytest

from tests.adapters.dashboard.lists import keep, text_of
from tests.adapters.workspace.conftest import agent, folder, repo  # noqa: F401

GONE, KEPT = "file:src/db.py#open_pool", "file:src/db.py#Pool.release"
SAME_GROUNDS = "It rests on the same grounds"


@pytest.fixture
def citing(repo, agent, dashboard):  # noqa: F811
    """Makes a fact with these grounds, and then removes the code of `GONE`."""

    def make(*grounds, edit=("", "")):
        fact = keep(agent, "Pools are opened in one place", basedOn=list(grounds))
        repo.edit(*edit)
        repo.write("src/db.py", (repo.root / "src/db.py").read_text().partition("def open_")[0])
        agent.call("list_tasks")
        dashboard.start(THOUGHTLOG_WORKSPACE=repo.root)
        return fact

    return make


def told(dashboard, action, item="", **fields):
    return text_of(dashboard.post(action, item, **fields)["html"])


def test_replacing_says_before_and_after_that_the_only_ground_is_gone(citing, dashboard):
    fact = citing(GONE)
    for page in (f"memory?fact={fact}", "attention"):
        form = dashboard.html(page)
        assert "The new fact will not rest on src/db.py#open_pool, which is gone." in form
        assert SAME_GROUNDS not in form
    assert told(dashboard, "replace_fact", fact, text="Anyone opens one") == (
        'Replaced it by "Anyone opens one". Unlike the old fact, it cites no ground.'
    )


def test_replacing_keeps_the_grounds_that_are_left(citing, agent, dashboard):  # noqa: F811
    fact = citing(GONE, KEPT, keep(agent, "We use nginx", about="Web"))
    agent.call("delete_observations", entityName="Web", observations=["We use nginx"])
    gone = "rest on src/db.py#open_pool, “We use nginx”, which are gone."
    form = dashboard.html(f"memory?fact={fact}")
    assert f"will not {gone}" in form
    assert "It rests on the other grounds" in form
    said = told(dashboard, "replace_fact", fact, text="Anyone opens one", keeps_grounds="yes")
    assert said.endswith(f"It does not {gone}")
    assert len(dashboard.last("remember").arguments["facts"][0]["basedOn"]) == 1


@pytest.mark.parametrize(
    "place", ["", "#Pool.acquire", "#open_pool", "#MAX_SIZE", ":7-12", ":18-19"]
)
def test_the_form_calls_gone_just_what_is_then_dropped(repo, citing, dashboard, place):  # noqa: F811
    fact = citing(f"file:src/db.py{place}", edit=("retry_limit", "attempts"))
    is_gone = "will not rest on" in dashboard.html(f"memory?fact={fact}")
    assert is_gone == (place in ("#open_pool", ":18-19"))
    dashboard.post("replace_fact", fact, text="Anyone opens one", keeps_grounds="yes")
    assert is_gone == ("basedOn" not in dashboard.last("remember").arguments["facts"][0])


@pytest.mark.parametrize("action", ["replace_fact", "accept_newer"])
def test_grounds_that_a_person_left_behind_raise_no_warning(store, dashboard, action):
    item = keep(store, "The port is 80", basedOn=[keep(store, "We use nginx")])
    assert SAME_GROUNDS in dashboard.html(f"memory?fact={item}")
    if action == "accept_newer":
        item += " " + keep(store, "The port is 90")
    assert told(dashboard, action, item, text="The port is 90") == (
        'Replaced it by "The port is 90". Unlike the old fact, it cites no ground.'
    )


@pytest.mark.parametrize("action", ["reaffirm_fact", "add_fact"])
def test_reaffirming_gives_no_advice_that_needs_a_tool(citing, dashboard, action):
    said = told(dashboard, action, citing(GONE), text="Pools are opened in one place")
    assert "It no longer rests on file:src/db.py#open_pool" in said
    assert said.endswith("It cites no ground now.")
    assert "basedOn" not in said


def test_a_fact_goes_to_the_entity_that_a_person_meant(store, dashboard):
    def add(text, about):
        return told(dashboard, "add_fact", text=text, about=about)

    keep(store, "It is in Ohio", about="API Gateway")
    assert add("It is in Ohio", "api  gateway") == 'Reaffirmed "It is in Ohio" in API Gateway.'
    assert add("Tea is free", "") == 'Added "Tea is free" to Project notes.'
    assert add("Logs are kept", "API Gatewy") == (
        'Added "Logs are kept" to API Gatewy. That entity is new, and is not "API Gateway".'
    )
    theirs = store.call("remember", text="Tokens expire", about="API GATEWAY")
    assert theirs["facts"][0]["about"] == "API GATEWAY"
    assert theirs["similar"]
    assert add("It has a cache", "API GATEWAY") == 'Added "It has a cache" to API GATEWAY.'
    refused = dashboard.post("add_fact", text="It is slow", about="api gateway")
    assert (refused["done"], refused["field"]) == (False, "about")
    assert '"API GATEWAY", "API Gateway"' in text_of(refused["html"])
