"""When a fact held, and who did what to it."""

import re

import pytest

from tests.adapters.dashboard.lists import cards, keep, plan, text_of


def timeline(dashboard, fact, query=""):
    page = dashboard.html(f"memory?fact={fact}{query}", trusted=False)
    return text_of(re.search(r'<ol class="timeline">.*?</ol>', page, re.S)[0])


def test_a_correction_that_reaches_back_cuts_every_earlier_version_short(store, dashboard):
    first = keep(store, "The peak is 10", since="2019-01-01")
    second = keep(store, "The peak is 20", since="2023-03-01", replaces=[first])
    plan(store, "Size the disk", basedOn=[second])
    keep(store, "The peak is 30", since="2021-01-01", replaces=[second])
    told = timeline(dashboard, first)
    assert "is 20 Never held as recorded: it dates from 2023-03-01, but was overtaken" in told
    assert "is 10 Held from 2019-01-01 until 2021-01-01" in told

    def held(day):
        hits = store.call("recall", query="peak", kinds=["fact"], trueOn=day)["hits"]
        return [(one["text"], one.get("until", "")[:10]) for one in hits]

    assert held("2020-06-01") == [("The peak is 10", "2021-01-01")]
    assert held("2022-06-01") == held("2023-06-01") == [("The peak is 30", "")]
    [card] = cards(dashboard.html("attention")).values()
    assert "in Project notes · tester The peak" in card, "it was not replaced years ago"


ENDINGS = {
    "delete_observations": {"entityName": "Tools", "observations": ["Use npm"]},
    "delete_entities": {"entityNames": ["Tools"]},
    "upsert_entities": {
        "entities": [{"name": "Tools", "entityType": "x", "observations": [], "update": True}]
    },
}


@pytest.mark.parametrize("tool", ENDINGS)
def test_a_forgotten_fact_keeps_who_reaffirmed_it(connect, dashboard, tool):
    def acts(fact, query=""):
        return re.findall(r"[A-Z][a-z]+ by [a-z]+,?", timeline(dashboard, fact, query))

    ann, bob, cy = (connect(name) for name in ("ann", "bob", "cy"))
    old = keep(ann, "Use npm", about="Tools", since="2020-01-01")
    keep(bob, "Use npm")
    then = bob.runtime.now().position
    cy.call(tool, **ENDINGS[tool])
    new = keep(cy, "Use npm", about="Tools", since="2021-01-01")
    # A comma leads to a time, and that of a reaffirmed fact is not when it was first stated.
    assert acts(old) == ["Forgotten by cy,", "Reaffirmed by bob,", "Stated by ann"]
    assert acts(old, f"&at={then}") == ["Reaffirmed by bob,", "Stated by ann"]
    assert acts(new) == ["Stated by cy,"]
    keep(ann, "Use npm")
    assert acts(new) == ["Reaffirmed by ann,", "Stated by cy"]
