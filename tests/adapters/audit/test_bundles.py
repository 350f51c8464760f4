import json
import random
from functools import partial
from hashlib import sha256

import msgspec
import pytest

from testkit.folders import files_holding
from testkit.replies import without
from tests.adapters.audit.stories import add, begin, read, revise, tell_story
from thoughtlog.adapters.runtime.importing import import_file
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.port import records

_OF_THE_STORE = {"position", "at", "project"}
placeless = partial(without, _OF_THE_STORE)


@pytest.fixture
def there(connect, tmp_path):
    other = connect("importer", SESSION_DIR=tmp_path / "there", THOUGHTLOG_PROJECT="theirs")
    begin(other, "So that positions differ")
    return other


@pytest.fixture
def bring(tmp_path):
    def imported(target, text):
        path = tmp_path / "sent.bundle"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_file(target.runtime, target.caller, path)

    return imported


def bundle(store, session):
    return store.call("export_session", sessionId=session, format="bundle")["document"]


def seen(store, session, **at):
    """Without `changes`, which quotes other sessions: they stay at home."""
    return without({"changes"}, placeless(read(store, session, **at)))


def resealed(text, change):
    document = json.loads(text)
    del document["sha256"]
    change(document)
    digest = sha256(msgspec.json.encode(document, order="sorted")).hexdigest()
    return json.dumps({"format": document["format"], "sha256": digest} | document)


def test_it_shows_the_same_session_at_each_step_of_its_history(
    store, connect, cli, run, tmp_path, backend
):
    parent, other = tell_story(store), begin(store, "Private matter")
    add(store, other, "Private step")
    session = store.call("fork_session", sessionId=parent, title="What if")["sessionId"]
    add(store, parent, "Private, since it came after the fork")
    add(connect("colleague"), session, "Rests on another session", basedOn=[f"{other}#n2"])
    revise(store, other, "n2", "Private revision")
    side = store.call("fork_session", sessionId=session)["sessionId"]
    revise(store, side, "n4", "Theirs")
    revise(store, session, "n4", "Ours")
    store.call("merge_sessions", sessionId=session, fromId=side)
    store.call("merge_sessions", sessionId=session, fromId=side, keep=["n7"])
    store.call("confirm_step", sessionId=session, nodeId="n3", reason="Still holds")
    store.call("finalize_thinking", sessionId=session, answer="A table 🧠")

    target, path = backend | {"SESSION_DIR": tmp_path / "there"}, tmp_path / "what-if.bundle"
    there = connect(**target)
    begin(there)
    assert cli("export", session[:8], "-o", path).code == 0
    assert "Private" not in path.read_text("utf-8")
    [report] = cli("import", path, "--json", **target).json
    assert report["added"] == {"sessions": 2, "calls": 12, "steps": 7}

    ours, theirs = (run("replay", session, "--json", **where).json for where in ({}, target))
    assert placeless(ours) == placeless(theirs)
    for number, (one, two) in enumerate(zip(ours, theirs, strict=True)):
        which = parent if number < 4 else session
        assert seen(store, which, at=one["position"]) == seen(there, which, at=two["position"])
    assert run("verify", "--replay", **target).code == 0
    assert placeless(json.loads(bundle(there, session))["calls"]) == placeless(
        json.loads(path.read_bytes())["calls"]
    )


def test_a_bundle_adds_only_what_is_new_and_can_come_home(store, there, bring):
    session = tell_story(store)
    first = bundle(store, session)
    bring(there, first)
    assert bring(there, first).added == {}
    add(store, session, "Later, here")
    assert bring(there, bundle(store, session)).added == {"calls": 1, "steps": 1}
    assert bring(there, first).added == {}
    assert session in there.text("list_sessions")
    there.call("confirm_step", sessionId=session, nodeId="n3", reason="Holds")
    assert store.call("list_tasks")["tasks"][0]["stale"]
    assert bring(store, bundle(there, session)).added == {"calls": 1}
    assert seen(store, session) == seen(there, session)
    assert not store.call("list_tasks")["tasks"][0].get("stale")


def test_a_session_that_went_on_in_both_stores_arrives_as_a_fork(
    store, there, bring, run, tmp_path
):
    session = tell_story(store)
    bring(there, bundle(store, session))
    add(store, session, "Here")
    add(there, session, "There")
    before, report = seen(there, session), bring(there, bundle(store, session))
    [fork] = report.session_ids
    assert "merge_sessions" in report.oddities[0]
    assert seen(there, session) == before
    add(store, session, "Here again")
    assert bring(there, bundle(store, session)).session_ids == [fork]
    assert seen(there, fork)["nodes"] == seen(store, session)["nodes"]
    there.call("merge_sessions", sessionId=session, fromId=fork)
    contents = [node["content"] for node in seen(there, session)["nodes"][4:]]
    assert contents == ["There", "Here", "Here again"]
    assert run("verify", "--replay", SESSION_DIR=tmp_path / "there").code == 0


def test_what_cites_a_step_follows_it_once_both_have_arrived(store, there, bring):
    cited, citing = begin(store), begin(store)
    add(store, cited, "Assumption")
    add(store, citing, "Conclusion", basedOn=[f"{cited}#n2"])
    early = bundle(store, citing)
    revise(store, cited, "n2", "Corrected")
    bring(there, early)
    assert not seen(there, citing)["nodes"][1].get("stale")
    bring(there, bundle(store, cited))
    assert seen(there, citing)["nodes"][1]["stale"]


def test_a_call_keeps_its_origin_and_time_without_moving_the_clock(store, there, bring):
    def from_the_future(document):
        document["calls"][-1]["time"] = 4_102_444_800_000
        document["calls"][-1]["events"][0]["laterField"] = 1

    text = resealed(bundle(store, tell_story(store)), from_the_future)
    start, sent = there.runtime.now().position, json.loads(text)["calls"]
    bring(there, text)
    stored = list(records(there.runtime.log, start, start + len(sent)))
    for call, record in zip(sent, stored, strict=True):
        body, [change] = record.body, record.body.changes
        assert (body.details.via, body.details.origin.hex()) == ("import", call["origin"])
        assert (body.project, body.agent, body.tool) == ("theirs", call["agent"], call["tool"])
        assert (change.time, record.arguments) == (call["time"], call["arguments"])
        assert [msgspec.msgpack.decode(raw) for raw in change.events] == call["events"]
        assert record.header.time <= clock.now()


def test_a_changed_bundle_is_refused(store, there, bring):
    text, choose = bundle(store, tell_story(store)).encode(), random.Random(1)
    changed = [text.replace(b"50 a", b"60 a"), text[:-20], text.replace(b"\n", b"\n{},", 1)]
    changed.append(b"\n".join(text.split(b"\n")[:2] + text.split(b"\n")[3:]))
    for index in choose.sample(range(len(text)), 150):
        changed.append(text[:index] + bytes([text[index] ^ 1]) + text[index + 1 :])
    for one in changed:
        with pytest.raises(Refusal):
            bring(there, one)
    with pytest.raises(Refusal, match="was changed after it was exported"):
        bring(there, changed[0])
    assert there.runtime.log.head().position == 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True),
    ],
)
def test_a_bundle_that_was_only_saved_another_way_is_taken(store, there, bring, save):
    session = begin(store, "Größe 🧠\r\nzwei")
    bring(there, save(bundle(store, session)))
    assert seen(there, session) == seen(store, session)


def step(document, call):
    return document["calls"][call]["events"][-1]["step"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda it: step(it, 1).update(parents=["n3"]), "which the session lacks"),
        (lambda it: step(it, 2).update(id="n2"), "used twice"),
        (lambda it: step(it, 1).update(title=7), "Expected `str`"),
        (lambda it: it["calls"].pop(0), "last opened"),
        (lambda it: it["calls"].clear(), "no calls"),
        (lambda it: it["calls"][0].update(sessionId="../../x"), "not valid"),
        (lambda it: it["calls"][0]["events"][0].update(id="../../x"), "does not follow"),
        (lambda it: it["calls"][1]["events"][0].update(time=2**62), "not a time"),
        (lambda it: it["calls"][1]["events"][0].update(event="step.new"), "Upgrade"),
        (lambda it: it.update(version=2), "Upgrade"),
        (
            lambda it: it["calls"][1].update(arguments={"a": json.loads("[" * 99 + "]" * 99)}),
            "nests",
        ),
        (
            lambda it: it["calls"][3].update(
                events=[{"event": "step.confirmed", "id": "n2", "reason": "", "supports": ["n3"]}]
            ),
            "cycle",
        ),
    ],
)
def test_a_right_digest_does_not_let_an_unsound_session_in(store, there, bring, change, cause):
    with pytest.raises(Refusal, match=cause):
        bring(there, resealed(bundle(store, tell_story(store)), change))
    assert there.runtime.log.head().position == 1


def test_a_bundle_does_not_bring_back_what_was_redacted(store, there, bring, run, tmp_path):
    session = begin(store, "Rotate hunter2-key")
    begin(there, "Also has hunter2-key")
    token = run("redact", "hunter2-key", "--yes", "--json", SESSION_DIR=tmp_path / "there").json[
        "token"
    ]
    bring(there, bundle(store, session))
    assert seen(there, session)["problem"] == f"Rotate {token}"
    assert files_holding(tmp_path / "there", "hunter2") == []


def test_why_names_the_missing_ground_that_made_a_step_stale(store, there, bring):
    other, session = begin(store), begin(store)
    add(store, other, "Changes")
    holds, old = (store.call("remember", text=one)["facts"][0]["id"] for one in ("Holds", "Old"))
    for grounds in ([f"{other}#n2", holds], [old], [holds]):
        add(store, session, "Rests on it", basedOn=grounds)
    store.call("finalize_thinking", sessionId=session, answer="So", basedOn=["n2"])
    revise(store, other, "n2", "Changed")
    store.call("remember", text="New", replaces=[old])
    bring(there, bundle(store, session))
    for subject, causes in (
        ({}, [f"{other}#n2"]),
        ({"nodeId": "n2"}, [f"{other}#n2"]),
        ({"nodeId": "n3"}, [f"fact:{old}"]),
        ({"nodeId": "n4"}, []),
    ):
        why = there.call("why", sessionId=session, **subject)
        assert (why["stale"], why["staleBecause"]) == (bool(causes), causes)
    assert f"{other}#n2 had changed or gone stale" in there.text("why", sessionId=session)
