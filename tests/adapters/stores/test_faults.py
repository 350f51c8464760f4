"""The fault campaign in a short form, and proof that its checker notices what it looks for."""

import sys
from dataclasses import replace

import pytest

from testkit.faults import checker
from testkit.faults.ledger import Ledger
from thoughtlog.adapters.host.toolbox import toolbox


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("store", ["lmdb", "postgres"])
def test_a_short_campaign_loses_doubles_and_reorders_nothing(store, request, tmp_path):
    from testkit.faults.campaign import Plan, campaign

    postgres = request.getfixturevalue("postgres") if store == "postgres" else None
    methods = ("risk", "session_info", "deepthinking_standard", "deepthinking_probabilistic")
    plan = Plan(2, mishaps=1, accidents=1, writers=3, calls_between=5, methods=methods)
    outcome = campaign(plan, tmp_path, postgres)
    assert outcome.problems == []
    assert outcome.counts["tool families"] == len(toolbox().families)
    met = ("refused: disk_full", "records redacted", "repairs", "fillers", "items synced")
    assert [name for name in met if not outcome.counts[name]] == []


@pytest.mark.parametrize(
    ("first", "attempts"), [({"code": "disk_full"}, 2), ({"position": 3, "tools": []}, 1)]
)
def test_a_writer_repeats_a_refused_write_but_not_an_answered_read(first, attempts):
    replies = [first | {"recorded": False}, {"position": 4}]
    Ledger().call(lambda *_: {"structuredContent": replies.pop(0)}, "any", {})
    assert 2 - len(replies) == attempts


@pytest.fixture
def calls(store):
    def send(tool, arguments):
        answer = store.send(tool, arguments)
        return {"structuredContent": answer.data, "isError": answer.refused}

    ledger = Ledger()
    session = ledger.call(send, "begin_thinking", {"problem": "Why?"}).result["sessionId"]
    step = {"sessionId": session, "title": "A", "content": "B", "type": "evidence"}
    ledger.call(send, "add_thought", step | {"parents": ["n1"]})
    ledger.call(send, "add_thought", step | {"parents": ["n2"]}, retry=False)
    ledger.call(send, "get_session", {"sessionId": session})
    assert checker.check(store.runtime, ledger.calls) == []
    return ledger.calls


def kinds(problems):
    return {problem.partition(":")[0] for problem in problems}


def test_the_checker_notices_an_acknowledged_call_that_the_log_lacks(store, calls):
    lost = replace(calls[3], mark="other", reply=calls[3].reply | {"position": 5})
    assert kinds(checker.check(store.runtime, [*calls, lost])) == {"lost"}


def test_the_checker_notices_a_call_that_took_effect_twice(store, calls):
    store.call("add_thought", **calls[2].arguments)
    calls[2].unanswered = 1
    assert kinds(checker.check(store.runtime, calls)) == {"doubled"}


def test_the_checker_notices_a_call_that_lies_before_an_earlier_one(store, calls):
    first, second = calls[1:3]
    first.began, first.ended, second.began, second.ended = (
        *(second.began, second.ended),
        *(first.began, first.ended),
    )
    assert kinds(checker.check(store.runtime, calls)) == {"out of order"}


def test_the_checker_follows_a_call_through_a_toolset(store):
    def send(tool, arguments):
        return {"structuredContent": store.call(tool, **arguments)}

    sent = Ledger().call(send, "stochastic", dict(toolbox()["stochastic"].example))
    assert checker.check(store.runtime, [sent]) == []
    sent.arguments["parameters"] = {}
    assert kinds(checker.check(store.runtime, [sent])) == {"changed"}


def test_the_checker_notices_a_record_that_nobody_sent(store, calls):
    assert kinds(checker.check(store.runtime, calls[:3])) == {"invented"}


def test_the_checker_notices_a_wrong_verdict_and_a_lost_replacement(store, calls):
    [old], [new] = (store.call("remember", text=text)["facts"] for text in ("Old", "New"))
    given, reply = {"facts": [{"replaces": [old["id"]]}]}, {"facts": [new], "position": 9}
    unmade = replace(calls[0], tool="remember", arguments=given, reply=reply)
    found = checker.against_truth(store.runtime.now(), "default", [unmade], {new["id"]: True})
    assert kinds(found) == {"misjudged", "lost"}


@pytest.mark.parametrize("number", [1, 3])
def test_the_checker_notices_a_reply_that_is_not_the_recorded_one(store, calls, number):
    calls[number].reply = calls[number].reply | {"title": "Other"}
    assert kinds(checker.check(store.runtime, calls)) == {"changed"}
