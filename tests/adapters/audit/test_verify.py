import json
from hashlib import sha256

import msgspec
import pytest
from msgspec import structs

from tests.adapters.audit.stories import add, begin, tell_story
from tests.adapters.stores.records import append
from thoughtlog.adapters.audit.chain import check_chain
from thoughtlog.adapters.stores.lmdb_file import filing_key, position_key
from thoughtlog.kernel.log.port import rows
from thoughtlog.kernel.log.record import GENESIS, read_record, seal


def everything(log):
    return dict(rows(log, 0, log.head().position))


def tamper(store, table, key, value=None):
    with store.runtime.log.opened() as file:
        db = getattr(file, table)
        file.write(lambda one: one.put(key, value, db=db) if value else one.delete(key, db=db))


def forge(store, position, change):
    """Change a record, and work every hash after it out again, as a forger would."""
    previous = GENESIS
    for at, stored in everything(store.runtime.log).items():
        record = read_record(at, stored)
        forged = seal(
            previous, record.header, change(record.body) if at == position else record.body
        )
        tamper(store, "records", position_key(at), forged)
        previous = read_record(at, forged).hash


def failure(done):
    assert done.code == 1
    assert done.err.count("\n") == 1
    return json.loads(done.out)["problems"]


def test_the_head_is_what_the_format_page_says(connect, run, backend):
    store, head = connect(**backend), bytes(32)
    tell_story(store)
    for stored in everything(store.runtime.log).values():
        _, _, header, body = msgspec.msgpack.decode(stored, type=list[msgspec.Raw])
        head = sha256(head + sha256(body).digest() + bytes(header)).digest()
    verdict = run("verify", "--replay", "--recompute", "--json", **backend).json
    assert (verdict["ok"], verdict["records"], verdict["head"]) == (True, 8, head.hex())
    assert verdict["streams"] == 3


def test_the_command_names_the_position_of_a_byte_changed_in_the_file(store, cli, tmp_path):
    tell_story(store)
    store.close()
    data = tmp_path / "store" / "thoughtlog" / "data.mdb"
    data.write_bytes(data.read_bytes().replace(b"One table", b"Two table"))
    done = cli("verify")
    assert done.code == 1
    assert "Position 3: " in done.err
    assert "1 problem\n" in done.out


@pytest.mark.slow
@pytest.mark.parametrize("position", [2, 3])
def test_every_byte_of_a_record_is_covered(store, position):
    log = store.runtime.log
    stored = append(log, [], ["a"], ["b"])[position - 1]
    for index in range(len(stored)):
        for bit in (1, 128):
            changed = bytearray(stored)
            changed[index] ^= bit
            tamper(store, "records", position_key(position), bytes(changed))
            assert [one.position for one in check_chain(log).findings.listed] == [position]


def test_a_missing_record_and_two_that_changed_places_are_named(store, run):
    tell_story(store)
    stored = everything(store.runtime.log)
    tamper(store, "records", position_key(2))
    tamper(store, "records", position_key(5), stored[6])
    tamper(store, "records", position_key(6), stored[5])
    found = failure(run("verify", "--json"))
    assert [one["position"] for one in found][:2] == [2, 5]
    assert "missing" in found[0]["message"]


def test_only_an_earlier_head_shows_a_chain_that_was_forged_or_cut_short(store, run):
    session = tell_story(store)
    head = run("verify", "--json").json["head"]
    add(store, session, "Later")
    for given in (head, head[:32].upper()):
        assert run("verify", "--head", given, "--json").json["earlierHeadAt"] == 8
    latest = run("verify", "--json").json["head"]
    tamper(store, "records", position_key(9))
    assert "not in this chain" in failure(run("verify", "--head", latest, "--json"))[0]["message"]
    forge(store, 2, lambda body: structs.replace(body, agent="someone else"))
    assert run("verify").code == 0
    assert "not in this chain" in failure(run("verify", "--head", head, "--json"))[0]["message"]


def test_a_head_that_is_no_hash_is_a_usage_error(cli):
    done = cli("verify", "--head", "abc")
    assert (done.code, "64 hex digits" in done.err) == (2, True)


@pytest.mark.parametrize(("position", "note"), [(3, None), (3, b"other"), (7, b"extra")])
def test_a_wrong_index_is_found_and_built_again(store, run, position, note):
    session = tell_story(store)
    before = run("verify", "--replay", "--json").json
    tamper(store, "labels", filing_key(f"session/{session}", position), note)
    [problem] = failure(run("verify", "--replay", "--json"))[:1]
    assert (problem["position"], "--reindex" in problem["message"]) == (position, True)
    assert run("verify", "--replay", "--reindex", "--json").json == before


def test_a_forged_result_is_found_by_working_it_out_again(store, run):
    numbers = {"priorProbability": 0.01, "likelihood": 0.9, "likelihoodIfFalse": 0.05}
    thought = {"thoughtNumber": 1, "totalThoughts": 1, "nextThoughtNeeded": False}
    store.call("deepthinking_probabilistic", mode="bayesian", thought="Leak?", **thought, **numbers)
    assert run("verify", "--recompute", "--json").json["recomputed"]["checked"] == 1

    def double_the_prior(body):
        old, new = msgspec.msgpack.encode(0.01), msgspec.msgpack.encode(0.02)
        [change] = body.changes
        events = [msgspec.Raw(bytes(raw).replace(old, new, 1)) for raw in change.events]
        return structs.replace(body, changes=[structs.replace(change, events=events)])

    forge(store, 1, double_the_prior)
    assert run("verify", "--replay").code == 0
    [problem] = failure(run("verify", "--recompute", "--json"))
    assert (problem["position"], "works out as" in problem["message"]) == (1, True)


def test_the_digest_is_the_same_under_any_hash_seed(store, cli):
    session = tell_story(store)
    names = [{"name": f"E{n}", "entityType": "t", "observations": ["a", "b"]} for n in range(30)]
    store.call("create_entities", entities=names)
    store.call("fork_session", sessionId=session)
    digests = {cli("replay", "--json", PYTHONHASHSEED=seed).json["state"] for seed in (1, 2)}
    assert digests == {cli("verify", "--replay", "--json", PYTHONHASHSEED=3).json["state"]}


def test_the_digest_follows_writes_and_not_reads(store, run):
    tell_story(store)
    states = [run("replay", "--at", at, "--json").json["state"] for at in range(9)]
    assert len(set(states[:7])) == 7
    assert states[6] == states[7] == states[8]


def test_a_session_replays_call_by_call_through_its_parent(store, run):
    parent = tell_story(store)
    fork = store.call("fork_session", sessionId=parent)["sessionId"]
    add(store, parent, "Not in the fork")
    store.call("confirm_step", sessionId=fork, nodeId="n3", reason="Still \x1b[31m true")
    turns = run("replay", fork[:8], "--json").json
    assert [(one["position"], one["wentStale"], one["recovered"]) for one in turns] == [
        *[(position, [], []) for position in (1, 2, 3)],
        (6, ["n3"], []),
        (9, [], []),
        (11, [], ["n3"]),
    ]
    text = run("replay", fork).out
    assert "+ n4 revises n2 (on n1)" in text
    assert "Still \\x1b[31m true" in text


def test_replaying_an_unknown_session_says_so(store, run):
    begin(store)
    assert "there is no session" in run("replay", "00000000-0000-4000-8000-000000000000").err
