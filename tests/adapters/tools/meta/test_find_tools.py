from pathlib import Path

import pytest

from thoughtlog.adapters.host.toolbox import toolbox

LINES = (Path(__file__).parent / "requests.tsv").read_text("utf-8").splitlines()
REQUESTS = [line.split("\t") for line in LINES if not line.startswith("#")]


def names(store, query, **options):
    return [tool["name"] for tool in store.call("find_tools", query=query, **options)["tools"]]


def top_three(store, query):
    found = store.call("find_tools", query=query)
    return {tool["name"] for tool in found["tools"] + found["weak"]}


@pytest.mark.slow
@pytest.mark.parametrize("part", ["tuning", "held-out"])
def test_the_right_tool_is_in_the_top_three_for_nine_requests_in_ten(store, part):
    asked = {text: set(right.split("|")) for name, right, text in REQUESTS if name == part}
    assert len(asked) == 40
    missed = [text for text, right in asked.items() if not right & top_three(store, text)]
    assert len(missed) <= 4, missed


@pytest.mark.slow
@pytest.mark.parametrize("query", ["fault_tree", "Fault Tree", "mcp__thoughtlog__faultTree"])
def test_a_name_gives_that_tool_alone(store, query):
    (found,) = store.call("find_tools", query=query)["tools"]
    assert found["inputSchema"] == toolbox()["fault_tree"].input_schema
    assert store.call("run_tool", name=found["name"], arguments=found["example"])["sessionId"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "mode"),
    [
        ("break a Caesar cipher", "cryptanalytic"),
        ("game theory", "gametheory"),
        ("hidden Markov model", "hmm"),
    ],
)
def test_the_example_is_that_of_the_mode_asked_for(store, query, mode):
    best = store.call("find_tools", query=query)["tools"][0]
    result = store.call("run_tool", name=best["name"], arguments=best["example"])
    assert (result.get("mode") or result["algorithm"]) == mode


@pytest.mark.parametrize(
    "query",
    [None, "qqq", '"(* NEAR -', "確率", "the of", "x" * 900_000],
    ids=lambda query: str(query)[:9],
)
def test_without_a_match_all_names_are_given(store, query):
    found = store.call("find_tools", query=query)
    assert found["tools"] == []
    assert {"fault_tree", "deepthinking_core", "export_session"} <= set(found["others"])
    assert not {"deepthinking", "run_tool", "risk"} & set(found["others"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "right"),
    [
        ("five whys", "deepthinking_causal"),
        ("run the 5 Whys on this outage", "deepthinking_causal"),
        ("replace or correct a wrong fact", "remember"),
    ],
)
def test_only_the_strong_matches_come_with_schemas(store, query, right):
    found = names(store, query)
    assert found[0] == right
    assert len(found) < 3


def test_a_weak_match_is_called_so_and_costs_no_schema(store):
    found = store.call("find_tools", query="translate this text into French")
    assert (len(found["tools"]), len(found["weak"])) == (0, 3)
    assert "The match is weak" in found["next"]
    assert names(store, "swot of our bakery in Lyon") == ["swot_analysis"]
    assert "calculate" in names(store, "capacity arithmetic calculator")
