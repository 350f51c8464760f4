"""Which spellings and pieces of a secret are removed, and which words are left."""

import re
from itertools import product

import pytest

from testkit.folders import files_holding
from tests.adapters.audit.stories import (
    SECRET,
    TOKEN,
    add,
    begin,
    entity,
    read,
    tell_story,
)
from thoughtlog.adapters.audit.redaction.secret import Secret
from thoughtlog.kernel.log.port import record_at


@pytest.mark.parametrize(
    ("secret", "written"),
    [
        ('pa"ss\\wörd<&>', 'pa"ss\\wörd<&>'),
        ("Zelda Quist", "ZELDA\n  quist"),
        ("zq p@ss/word", "https://example.com/?q=zq%20p%40ss%2Fword"),
        ("Zoë Núñez", "Zoe\u0308 Nu\u0301n\u0303ez"),
        ("Zoe\u0308 Nu\u0301n\u0303ez", "ZOË Nu\u0301ñez"),
        ("187543", "187,543"),
        ("秘密の鍵", "これは秘密の鍵です"),
        (
            "-----BEGIN KEY-----\nMIIEzq\n-----END KEY-----",
            "-----BEGIN KEY-----\r\nMIIEzq\r\n-----END KEY-----",
        ),
    ],
)
def test_other_spellings_go_too(store, run, secret, written):
    session = begin(store)
    add(store, session, f"Before {written} after")
    store.refused("get_session", sessionId=written)
    assert run("redact", "--yes", "--json", "--", secret).json["records"] == 2
    content = read(store, session)["nodes"][1]["content"]
    assert re.fullmatch(
        r"Before (https://example.com/\?q=|これは)?X(です)? after", TOKEN.sub("X", content)
    )
    assert TOKEN.search(record_at(store.runtime.log, 3).body.details.refusal["message"])


def test_a_title_that_was_cut_in_the_middle_of_it_loses_that_part(store, run, tmp_path):
    session = begin(store, f"{'Why does the billing service refuse the key':<50}{SECRET}?")
    fork = store.call("fork_session", sessionId=session)["sessionId"]
    store.call("get_session", sessionId=fork)
    assert SECRET[:10] in store.text("list_sessions")
    run("redact", SECRET, "--yes")
    assert files_holding(tmp_path, SECRET[:7]) == []


def test_a_quote_of_a_change_that_starts_in_the_middle_of_it_loses_that_part(store, run, tmp_path):
    phrase = "correct horse battery staple under the xylophone quartz jackdaws"
    text = f"The vault in the cellar of the old warehouse opens to {phrase}, with 3 tries."
    old = store.call("remember", text=text)["facts"][0]["id"]
    session = begin(store, "How often may we try?")
    step = {"type": "evidence", "title": "Tries", "content": "Few.", "basedOn": [old]}
    store.call("add_thought", sessionId=session, **step)
    store.call("remember", text=text.replace("3", "9"), replaces=[old])
    [change] = store.call("get_session", sessionId=session)["session"]["changes"]
    assert re.match("….*jackdaws", change["was"])
    run("redact", phrase, "--yes")
    assert files_holding(tmp_path, "jackdaws") == []


def test_an_excerpt_loses_both_ends_wherever_it_was_cut():
    whole = f"{SECRET} stands at both ends of this {SECRET}"
    for start, end in product(range(len(SECRET) - 2), repeat=2):
        secret, excerpt = Secret(SECRET), whole[start : len(whole) - end]
        secret.learn_cuts([whole, excerpt])
        assert TOKEN.sub("X", secret.removed_from(excerpt)) == "X stands at both ends of this X"


def test_names_that_differed_still_differ(store, run):
    store.call(
        "create_entities",
        entities=[entity(one) for one in ("Mara", "MARA", "Marathon", "tamarack")],
    )
    assert (
        run("redact", "Mara", "--match-case", "--json").json["examples"][0]["excerpt"]
        == "[redacted]"
    )
    token = run("redact", "Mara", "--yes", "--json").json["token"]
    names = [one["name"] for one in store.call("read_graph")["entities"]]
    assert names == [token, f"{token[:-1]}-2]", f"{token}thon", "tamarack"]


def test_match_case_leaves_other_cases(store, run):
    session = begin(store, "Will will decide")
    token = run("redact", "Will", "--match-case", "--yes", "--json").json["token"]
    assert read(store, session)["problem"] == f"{token} will decide"


def test_a_number_that_was_sent_as_a_number_goes(store, run):
    store.call("list_sessions", card=4111111111111111)
    token = run("redact", "4111111111111111", "--yes", "--json").json["token"]
    assert record_at(store.runtime.log, 1).arguments == {"card": token}


@pytest.mark.parametrize("word", ["evidence", "todo", "content", "step.added", "thought", "id8"])
def test_our_own_words_and_ids_stay_so_the_store_still_works(store, run, word):
    session = tell_story(store)
    word = session[:8] if word == "id8" else word
    add(store, session, f"Mentions {word}")
    run("redact", word, "--yes")
    assert run("verify", "--replay").code == 0
    nodes = read(store, session)["nodes"]
    assert (nodes[1]["type"], nodes[2]["stale"]) == ("evidence", True)
    assert TOKEN.sub("X", nodes[-1]["content"]) == "Mentions X"
    store.call("confirm_step", sessionId=session, nodeId="n3", reason="Holds")
    task = store.call("list_tasks")["tasks"][0]
    assert (task["status"], task.get("stale", False)) == ("todo", False)


@pytest.mark.parametrize("text", ["", "  ", "abc", "redacted"])
def test_a_text_that_would_match_everywhere_is_refused(run, text):
    assert "too short or too common" in run("redact", text, "--yes").err


@pytest.mark.parametrize(("value", "text"), [(187543, "187543"), (1875.43, "1,875.43")])
def test_a_number_goes_from_what_was_computed_with_it(store, run, tmp_path, value, text):
    assumptions = [{"label": "users", "value": value}, {"label": "visits", "value": 3}]
    session = store.call("fermi_estimate", target="Load", assumptions=assumptions)["sessionId"]
    store.call("get_session", sessionId=session)
    run("redact", text, "--yes")
    for spelling in (f"{value}", f"{value:,}"):
        assert spelling not in str(read(store, session))
        assert spelling not in store.text("export_session", sessionId=session)
        assert files_holding(tmp_path, spelling) == []
    assert run("verify", "--replay", "--recompute").code == 0
