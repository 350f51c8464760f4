import json
import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from testkit.mock_exa import KEY, MockExa, Scripted
from thoughtlog.adapters.research import client
from thoughtlog.projections.research.fold import RESEARCH


@pytest.fixture
def exa(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.002)
    with MockExa() as mock:
        yield mock


@pytest.fixture
def web(connect, exa):
    return connect(**exa.settings)


def test_r1_a_search_is_one_request_with_the_contracts_defaults(web, exa):
    found = web.call("exa_search", query="outbox")
    assert exa.requests == [("/search", KEY, {"query": "outbox", "numResults": 5, "type": "auto"})]
    assert found["requestId"] == "request-1"
    assert found["costDollars"] == {"total": 0.005}
    assert [hit["title"] for hit in found["results"][:2]] == ["Page 0", None]


def test_r2_every_argument_reaches_exa(web, exa):
    web.call(
        "exa_search",
        query="outbox",
        numResults="2",
        type="neural",
        start_published_date="2024-01-01",
        end_published_date="2024-06-01T00:00:00Z",
        include_domains="a.org",
        exclude_domains=["b.org"],
        category="News",
        live_crawl="fallback",
        max_characters=40,
    )
    assert exa.requests[0].body == {
        "query": "outbox",
        "numResults": 2,
        "type": "neural",
        "startPublishedDate": "2024-01-01",
        "endPublishedDate": "2024-06-01T00:00:00Z",
        "includeDomains": ["a.org"],
        "excludeDomains": ["b.org"],
        "category": "news",
        "contents": {"text": {"maxCharacters": 40}},
    }


def test_r2_max_citations_cuts_the_list(web, exa):
    assert len(web.call("exa_answer", question="Why so?")["citations"]) == 5
    assert len(web.call("exa_answer", question="Why so?", max_citations=2)["citations"]) == 2
    sent = {"query": "Why so?", "stream": False, "text": True, "model": "exa"}
    assert exa.requests == [("/answer", KEY, sent)]


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"type": "keyword"}, {"type": "fast"}),
        ({"category": "research paper"}, {"category": "publication"}),
        ({"category": "pdf"}, {"category": "publication"}),
        ({"category": "linkedin profile"}, {"category": "people"}),
        ({"category": "github"}, {"includeDomains": ["github.com"]}),
        ({"category": "tweet"}, {"includeDomains": ["x.com", "twitter.com"]}),
        ({"category": "github", "include_domains": ["a.org"]}, {"includeDomains": ["a.org"]}),
    ],
)
def test_r4_a_retired_value_is_mapped_with_a_warning(web, exa, given, sent):
    assert "retired" in web.call("exa_search", query="q", **given)["warnings"][0]
    assert exa.requests[0].body == {"query": "q", "numResults": 5, "type": "auto"} | sent


@pytest.mark.parametrize(
    "arguments",
    [
        {"num_results": 101},
        {"start_published_date": "last week"},
        {"start_published_date": "2025-01-01", "end_published_date": "2024-01-01"},
        {"session_id": "0123456789"},
    ],
)
def test_a_bad_argument_costs_no_request(web, exa, arguments):
    web.refused("exa_search", query="q", **arguments)
    assert exa.requests == []


def test_r3_without_a_key_the_call_is_an_error_in_think_tanks_shape(connect, exa):
    answer = connect(EXA_BASE_URL=exa.url).send("exa_search", {"query": "q"})
    assert answer.refused
    assert "EXA_API_KEY" in json.loads(answer.text)["error"]
    assert exa.requests == []


@pytest.mark.parametrize(
    ("name", "value"), [("EXA_API_KEY", "sécret\nkey"), ("EXA_BASE_URL", "cret-in-the-wrong-place")]
)
def test_a_bad_setting_is_named_and_not_quoted(connect, exa, name, value):
    refusal = connect(**exa.settings | {name: value}).refused("exa_search", query="q")
    assert refusal["field"] == name
    assert "cret" not in refusal["message"]


def test_the_base_url_may_have_a_path(connect, exa):
    connect(**exa.settings | {"EXA_BASE_URL": f"{exa.url}/v1/"}).call("exa_search", query="q")
    assert exa.requests[0].path == "/v1/search"


@pytest.mark.parametrize(
    ("status", "code", "requests"),
    [
        (400, "research_invalid", 1),
        (401, "research_denied", 1),
        (402, "research_denied", 1),
        (403, "research_denied", 1),
        (429, "research_rate_limited", 3),
        (503, "research_failed", 3),
    ],
)
def test_only_passing_failures_are_retried_and_only_so_often(web, exa, status, code, requests):
    exa.script += [Scripted(status, {"error": "the reason"})] * 5
    refusal = web.refused("exa_search", query="q")
    assert (refusal["code"], len(exa.requests)) == (code, requests)
    assert f"{status}: the reason" in refusal["message"]


def test_a_retry_waits_as_long_as_exa_asks(web, exa):
    exa.script += [Scripted(429, {"error": "slow"}, {"Retry-After": 0.2}), Scripted(502, b"<html>")]
    started = time.monotonic()
    assert web.call("exa_search", query="q")["requestId"] == "request-3"
    assert time.monotonic() - started >= 0.2


def test_a_wait_beyond_the_time_limit_is_left_to_the_caller(web, exa):
    exa.script.append(Scripted(429, {"error": "slow"}, {"Retry-After": 600}))
    assert "in 600 s" in web.refused("exa_search", query="q")["message"]
    assert len(exa.requests) == 1


def test_r1_a_request_that_timed_out_may_be_billed_and_is_not_repeated(connect, exa):
    exa.script.append(Scripted(wait=(release := threading.Event())))
    refusal = connect(**exa.settings, REQUEST_TIMEOUT=0.3).refused("exa_search", query="q")
    assert exa.asked.wait(10)
    release.set()
    assert (refusal["code"], len(exa.requests)) == ("research_timeout", 1)


def test_an_unreachable_service_is_reported(connect, exa):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        web = connect(EXA_API_KEY=KEY, EXA_BASE_URL=url, REQUEST_TIMEOUT=2)
        assert "could not be reached" in web.refused("exa_search", query="q")["message"]


@pytest.mark.parametrize(
    "reply",
    [
        Scripted(200, b"<html>Sign in</html>"),
        Scripted(200, [1]),
        Scripted(200, {"results": "none"}),
        Scripted(200, b"[" * 100_000),
        Scripted(200, b'{"results": [', {"content-length": 500}),
        Scripted(200, b" " * 10_000_001),
        Scripted(307, b"", {"Location": "/elsewhere"}),
    ],
    ids=["html", "list", "wrong type", "deep", "cut short", "huge", "redirect"],
)
def test_a_reply_that_is_none_is_refused_after_one_request(web, exa, reply):
    exa.script.append(reply)
    assert web.refused("exa_search", query="q")["code"] == "research_failed"
    assert len(exa.requests) == 1


def test_awkward_values_and_new_fields_in_a_reply_get_through(web, exa):
    body = rb'{"results": [{"title": "a\ud800", "score": NaN}], "warnings": ["old"], "new": 1}'
    exa.script.append(Scripted(200, body))
    found = web.call("exa_search", query="q")
    assert found["results"] == [{"title": "a\ufffd", "score": None}]
    assert (found["warnings"], found["other"]) == (["Exa: old"], {"new": 1})


def test_r3_the_key_is_in_no_reply_record_or_log_line(web, exa, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in KEY)
    exa.script += [
        Scripted(401, {"error": f"Invalid key {KEY}"}, {"x-echo": KEY}),
        Scripted(403, b"x" * 290 + KEY.encode()),
        Scripted(200, f'{{"results": [{{"title": "{escaped}", "{KEY}": 1}}]}}'.encode()),
    ]
    answers = [web.send("exa_search", {"query": "q"}) for _ in range(3)]
    assert [answer.refused for answer in answers] == [True, True, False]
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Invalid key" in stored
    assert KEY[:9] not in f"{answers} {caplog.text} {stored.decode(errors='replace')}"


def test_r3_the_reply_is_in_the_log_and_a_replay_asks_nothing(web, exa, connect):
    found = web.call("exa_search", query="q")
    (kept,) = connect().runtime.now().state(RESEARCH, str(found["position"]))
    assert kept.reply["results"] == found["results"]
    assert len(exa.requests) == 1


def test_r1_pages_and_retries_ask_nothing_more(connect, exa):
    web = connect(**exa.settings, CACHE_CONTENT="false")
    arguments = {"query": "q", "num_results": 40, "max_characters": 3000, "idempotencyKey": "k"}
    pages = web.pages("exa_search", **arguments)
    assert len(pages) > 1
    assert sum(len(page["results"]) for page in pages) == 40
    assert web.call("exa_search", **arguments)["results"] == pages[0]["results"]
    assert len(exa.requests) == 1


def test_r1_others_write_during_a_request_and_it_is_still_sent_once(connect, exa):
    web, other = connect(**exa.settings, CACHE_CONTENT="false"), connect()
    exa.script.append(Scripted(wait=(release := threading.Event())))
    with ThreadPoolExecutor() as pool:
        searching = pool.submit(web.call, "exa_search", query="q")
        assert exa.asked.wait(10)
        planned = other.call("plan_tasks", tasks=[{"description": "Meanwhile"}])
        release.set()
        # If deciding it took long, fillers lie between the two.
        assert searching.result()["position"] > planned["position"] == 1
    assert len(exa.requests) == 1


@pytest.mark.parametrize(
    ("settings", "requests"),
    [
        ({}, "ab"),
        ({"CONTENT_CACHE_SIZE": 1}, "aba"),
        ({"TOOL_CACHE_SIZE": 1}, "aba"),
        ({"CONTENT_CACHE_TTL": 0}, "aaba"),
        ({"CACHE_CONTENT": "false"}, "aaba"),
        ({"CACHE_TOOL_CALLS": "false"}, "aaba"),
    ],
)
def test_the_cache_follows_its_settings(connect, exa, settings, requests):
    web = connect(**exa.settings, **settings)
    cached = sum("cached" in web.call("exa_search", query=query) for query in "aaba")
    assert "".join(request.body["query"] for request in exa.requests) == requests
    assert cached == 4 - len(requests)


def test_a_live_crawl_is_asked_for_by_age(web, exa):
    web.call("exa_search", query="q", live_crawl="always", type="lite")
    sent = exa.requests[-1].body
    assert (sent["contents"], sent["type"]) == ({"maxAgeHours": 0}, "lite")


def test_neither_a_failure_nor_a_live_crawl_comes_from_the_cache(web, exa):
    exa.script.append(Scripted(400, {"error": "no"}))
    web.refused("exa_search", query="q")
    web.call("exa_search", query="q")
    for _ in range(2):
        web.call("exa_search", query="q", live_crawl="always")
    assert len(exa.requests) == 4


def test_findings_can_become_a_step_that_a_task_rests_on(web):
    session_id = web.call("begin_thinking", problem="Pick a queue")["sessionId"]
    found = web.call("exa_answer", question="Which queue?", max_citations=1, sessionId=session_id)
    step = web.call("get_session", sessionId=session_id)["session"]["nodes"][-1]
    assert (step["id"], step["type"]) == (found["nodeId"], "evidence")
    assert step["content"] == "An answer to: Which queue?\n\n- Page 0: https://example.org/0"
    web.call("plan_tasks", tasks=[{"description": "Set it up", "basedOn": found["nodeId"]}])


def test_both_tools_work_through_a_real_client(serve, exa):
    web = serve(**exa.settings)
    assert json.loads(web.text("exa_search", query="q"))["results"][0]["title"] == "Page 0"
    assert web.call("exa_answer", question="Why so?")["answer"] == "An answer to: Why so?"


def test_a_stand_in_for_a_key_garbles_no_reply(connect, exa):
    exa.script.append(Scripted(200, {"results": [{"title": "test"}]}))
    web = connect(EXA_BASE_URL=exa.url, EXA_API_KEY="t")
    assert web.call("exa_search", query="q")["results"] == [{"title": "test"}]
