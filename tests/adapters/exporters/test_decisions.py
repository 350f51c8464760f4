"""The decision record and the summary, read back with a Markdown parser."""

import pytest
from markdown_it import MarkdownIt
from msgspec import structs

from testkit import sample_sessions
from testkit.connections import environment, shared
from testkit.invoking import invoke
from tests.adapters.exporters.documents import AWKWARD, document, step
from thoughtlog.adapters.exporters import render

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def export(store, session, name="adr"):
    return store.call("export_session", sessionId=session, format=name)["document"]


def sections(text):
    """The text under each heading of the second level, as a reader sees it."""
    found, name, tokens = {"": ""}, "", PARSER.parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "inline":
            words = "".join(
                one.content or " " * one.type.endswith("break") for one in token.children
            )
            if before.tag == "h2":
                found[name := words] = ""
            else:
                found[name] += f"{words}\n"
    return found


def test_a_record_leads_with_the_answer_and_says_what_changed_under_it(store):
    session = sample_sessions.queue_choice(store)
    sample_sessions.what_follows(store, session)
    text = export(store, session)
    read = sections(text)
    assert list(read)[1:] == [
        "Decision",
        "What has changed since",
        "Context",
        "Options weighed",
        "What it rests on",
        "Consequences",
    ]
    assert "Status: In doubt" in read[""]
    assert read["Decision"] == "Use an outbox table.\n"
    assert "Load has changed to: The peak is 900" in read["What has changed since"]
    assert "Three brokers for a trickle. (stale)" in read["Options weighed"]
    assert "Needs three machines (stale)\n" in read["Consequences"]
    assert "Task (todo): Add the table\n" in read["Consequences"]
    summary = export(store, session, "summary")
    assert summary.startswith("Use an **outbox table**.\n\n> **In doubt.**")
    assert "50 orders" not in text + summary


def test_an_answer_given_on_stale_steps_does_not_stand_until_they_are_settled(store):
    session = sample_sessions.queue_choice(store)
    store.call("finalize_thinking", sessionId=session, answer="Still the outbox.")
    assert "In doubt" in export(store, session)
    store.call("confirm_step", sessionId=session, nodeId="n5", reason="Load is no matter.")
    store.call("confirm_step", sessionId=session, nodeId="n9", reason="It is still enough.")
    assert "**Status:** Stands" in export(store, session)


def test_facts_and_numbers_are_shown_as_they_are_now(store):
    fact = store.call("remember", text="We have 200 users", about="Shop")["facts"][0]["id"]
    session = store.call("begin_thinking", problem="Is one node enough?")["sessionId"]
    store.call("calculate", sessionId=session, lines=[f"users = 200 @fact:{fact}", "b = users * 3"])
    assert "Status: Open" in sections(export(store, session))[""]
    steps = [{"type": "conclusion", "content": "One is enough.", "parents": ["n3"]}]
    store.call("record_reasoning", sessionId=session, steps=steps, answer="Yes.")
    store.call("calculate", sessionId=session, lines=[f"users = 250 @fact:{fact}"])
    assert sections(export(store, session))["What it rests on"].splitlines() == [
        "Fact (Shop): We have 200 users",
        "users = 250 (changed since)",
        "b = 750, from users * 3 (changed since)",
        "One is enough. (stale)",
    ]


def test_another_projects_facts_stay_out_of_the_record(store, connect):
    session = sample_sessions.queue_choice(store)
    other = connect(THOUGHTLOG_PROJECT="other")
    other.call("remember", text="Private margin", basedOn=[f"{session}#n4"])
    assert "Private" not in export(store, session)


@pytest.mark.parametrize("name", ["adr", "summary"])
def test_text_stays_text(name):
    for text in [*AWKWARD, "# a", "1. a", "- a", "> a", "---", "~a~ (~) ~~b~~", "[a]: b", "`` ` a"]:
        steps = [step(2, 1, kind="evidence", title="", content=text)]
        steps.append(step(3, 1, kind="hypothesis", title=text, content=text))
        shown = structs.replace(document(step(1, kind="root"), *steps), title=text, problem=text)
        plain = structs.replace(shown, final_answer=None)
        html = PARSER.render(rendered := render(plain, name))
        tags = {part.split(">")[0].split()[0] for part in html.split("<")[1:] if part[0] != "/"}
        assert tags <= {"h1", "h2", "p", "ul", "li", "strong", "code", "hr", "br"}, text
        if text.isprintable():
            assert "".join(text.split()) in "".join("".join(sections(rendered).values()).split())


@pytest.mark.parametrize(
    "answer", ["# A\n\n## B", "A\n---\nB", "```\nnever closed", "<!-- open", "== A ==\n• b\n• c"]
)
def test_an_answer_cannot_take_over_the_record(answer):
    shown = structs.replace(document(step(1, kind="root")), final_answer=answer)
    assert list(sections(render(shown, "adr")))[1:] == ["Decision", "Context", "Consequences"]


@pytest.mark.slow
def test_a_long_session_still_gives_a_short_record(store):
    session = sample_sessions.sprawl(store, 150)
    store.call("finalize_thinking", sessionId=session, answer="Shard it. " * 200)
    assert len(export(store, session)) < 16_000
    assert len(export(store, session, "summary")) < 2_000


def test_the_options_of_a_real_session_stand_under_their_questions(tmp_path):
    source = shared("thought-graph/rate-limit-service-design-26c0cf67.json")
    invoke(environment(tmp_path), "import", source)
    invoke(environment(tmp_path), "export", "26c0", "-o", tmp_path / "0001.adr.md")
    lines = sections((tmp_path / "0001.adr.md").read_text("utf-8"))["Options weighed"].splitlines()
    assert [line.split(":")[0] for line in lines[:5]] == [
        "Algorithm choice",
        "Fixed window counter",
        "Sliding window log",
        "Token bucket",
        "Sliding window counter",
    ]
    assert lines[5].startswith("Assessment. Pick token bucket")
