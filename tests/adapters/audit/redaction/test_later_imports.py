"""What was redacted stays out of the files that are imported afterwards."""

import json

import pytest

from tests.adapters.audit.stories import SECRET, TOKEN, add, begin, entity
from thoughtlog.projections.session.fold import SESSION


@pytest.mark.parametrize("secret", [SECRET, 'pä"ssword', "4821"])
def test_another_servers_file_is_reported_left_alone_and_not_imported_again(
    connect, run, tmp_path, secret
):
    path = tmp_path / "memory.jsonl"
    first = json.dumps({"type": "entity"} | entity(secret, "Is a key")) + "\n"
    path.write_text(first)
    connect(MEMORY_PATH=path).call("read_graph")
    report = run("redact", secret, "--yes", "--json", MEMORY_PATH=path).json
    assert (report["otherFiles"], path.read_text()) == ([str(path)], first)
    added = {"type": "entity", "size": 148210} | entity("New", f"Has {secret}")
    path.write_text(first + json.dumps(added))
    entities = connect(MEMORY_PATH=path).call("read_graph")["entities"]
    token = report["token"]
    assert [(one["name"], one["observations"]) for one in entities] == [
        (token, ["Is a key"]),
        ("New", [f"Has {token}"]),
    ]


@pytest.mark.parametrize("word", ["root", "content", "step.added", "thought"])
def test_our_own_words_stay_in_a_bundle_that_is_imported_later(connect, run, tmp_path, word):
    other = connect(SESSION_DIR=tmp_path / "other")
    session = other.call(
        "sequentialthinking",
        thought="One",
        thoughtNumber=1,
        totalThoughts=2,
        nextThoughtNeeded=True,
    )["sessionId"]
    add(other, session, f"Mentions {word}")
    bundle = tmp_path / "other.bundle.json"
    bundle.write_text(other.text("export_session", sessionId=session, format="bundle"))
    store = connect()
    begin(store, f"The password is {word}")
    run("redact", word, "--yes")
    assert run("import", bundle).code == 0
    theirs, ours = (one.runtime.now().state(SESSION, session).nodes for one in (other, store))
    assert [(one.kind, one.step.marks) for one in ours] == [
        (one.kind, one.step.marks) for one in theirs
    ]
    assert TOKEN.sub("X", ours[-1].step.content) == "Mentions X"
