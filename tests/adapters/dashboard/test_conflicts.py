"""What a sync leaves to settle in an entity."""

from tests.adapters.dashboard.lists import keep, text_of
from tests.adapters.dashboard.test_attention import team  # noqa: F401


def test_an_entity_that_two_stores_typed_is_listed_until_its_next_fact(team, dashboard):  # noqa: F811
    ann, bob, exchange = team

    def disagree(name):
        for one, kind in ((ann, "service"), (bob, "table")):
            entity = {"name": name, "entityType": kind, "observations": [f"{one.name} knows it"]}
            one.call("create_entities", entities=[entity])
        exchange()
        return text_of(dashboard.html("attention")).partition("Recent activity")[0]

    page = disagree("Orders")
    for words in ("Orders Two stores set its type", "service ann", "table bob"):
        assert words in page
    keep(ann, "It is a table", about="Orders")
    assert "Nothing needs you" in dashboard.html("attention")
    page = disagree("Users")
    assert "Users Two stores" in page
    assert "Orders" not in page
