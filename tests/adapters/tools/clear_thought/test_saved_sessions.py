import json
from pathlib import Path

import pytest

from testkit.folders import files_holding
from tests.adapters.tools.clear_thought.examples import CALLS
from tests.adapters.tools.clear_thought.support import (
    assert_includes,
    coins,
    recomputed,
    scores,
    stochastic,
    thought,
    warnings_of,
)
from thoughtlog.adapters.runtime.importing import import_file

[ESTIMATE] = CALLS["fermi_estimate"]
SESSION_ID = "5b1f0c52-7d0e-4c1b-9a55-0e6f3a7c2d11"
MODEL = {"modelName": "occams_razor", "problem": "Flaky café tests", "steps": ["List the causes"]}


def record(kind, data, **more):
    return {
        "version": "1.0.0",
        "timestamp": "2026-03-02T09:30:00.000Z",
        "sessionId": SESSION_ID,
        "sessionType": kind,
        "data": data,
        **more,
    }


RECORDS = [record("sequential", thought(1, "It fails at night")), record("mental-model", MODEL)]


def saved(records, session_id=SESSION_ID):
    return {"savedAt": "2026-03-02T09:31:00.000Z", "sessionId": session_id, "data": records}


def calls_in(connection, **arguments):
    records = connection.call("session_export", **arguments)["export"]
    return [(one["sessionType"], one["data"]) for one in records]


def nodes_of(connection, session_id):
    pages = connection.pages("get_session", sessionId=session_id)
    return [node for page in pages for node in page["session"]["nodes"]]


@pytest.fixture
def bring(store, tmp_path):
    def run(document, name="night.json"):
        (path := tmp_path / name).write_text(json.dumps(document), "utf-8")
        return import_file(store.runtime, store.runtime.caller("importer"), path)

    return run


def test_an_export_holds_each_call_as_it_was_made(store):
    store.call("mental_model", **MODEL, mood="curious")
    store.call("fermi_estimate", **ESTIMATE)
    store.call("session_info")
    assert calls_in(store) == [
        ("mental-model", MODEL | {"mood": "curious"}),
        ("tool-call", {"tool": "fermi_estimate", "arguments": ESTIMATE}),
    ]
    summary = store.send("session_export", {"format": "summary"})
    assert summary.text == summary.data["summary"]
    assert "n3 fermi_estimate: Support hours a week | About 100" in summary.text


def test_an_export_says_what_it_cannot_hold(store):
    session_id = store.call("mental_model", **MODEL)["sessionId"]
    assert "warnings" not in store.call("session_export")
    store.call("add_thought", sessionId=session_id, type="evidence", title="T", content="Seen")
    assert "leaves out 1 step" in warnings_of(store.call("session_export"))


@pytest.mark.parametrize(
    ("document", "count"),
    [(RECORDS, 2), (RECORDS[1], 1), ({"export": RECORDS}, 2), (saved(RECORDS), 2), ([], 0)],
)
@pytest.mark.parametrize("spell", [json.dumps, lambda document: document])
def test_an_import_takes_each_form(store, document, count, spell):
    reply = store.call("session_import", sessionData=spell(document))
    assert reply["stats"]["totalOperations"] == len(calls_in(store)) == count


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("[{", "sessionData"),
        ("7", "sessionData"),
        ('{"thoughts": []}', "sessionData"),
        (json.dumps([*RECORDS, "stray"]), "sessionData[2]"),
        (json.dumps([*RECORDS, record("sequential", None)]), "sessionData[2].data"),
        (json.dumps([*RECORDS, record("socratic", {})]), "sessionData[2].data.claim"),
        (
            json.dumps(
                [
                    *RECORDS,
                    record(
                        "tool-call",
                        {
                            "tool": "stochasticalgorithm",
                            "arguments": stochastic("mdp", transitions=[[[2]]], rewards=[[1]]),
                        },
                    ),
                ]
            ),
            "sessionData[2].data",
        ),
    ],
)
def test_a_bad_import_changes_nothing(store, text, field):
    store.call("fermi_estimate", **ESTIMATE)
    before, answer = calls_in(store), store.send("session_import", {"sessionData": text})
    assert (answer.refused, answer.data["field"]) == (True, field)
    assert json.loads(answer.text) == {"status": "error", "error": answer.data["message"]}
    assert calls_in(store) == before


def test_unknown_types_and_other_tools_are_skipped_with_a_warning(store):
    foreign = [
        record("telepathy", {}),
        record("tool-call", {"tool": "delete_session", "arguments": {}}),
        record("tool-call", {"tool": "session_save", "arguments": {"name": "x"}}),
    ]
    reply = store.call("session_import", sessionData=json.dumps([*foreign, *RECORDS]))
    assert (reply["stats"]["totalOperations"], len(reply["warnings"])) == (2, 3)


def test_without_merge_the_view_starts_afresh_and_the_log_loses_nothing(store):
    run = stochastic("bandit", arms=coins(0.2, 0.8), runId="trial")
    first = store.call("stochasticalgorithm", **run)
    store.call("sequential_thinking", **thought(1, branchId="old"))
    reply = store.call("session_import", sessionData=json.dumps(RECORDS))
    assert reply["sessionId"] == first["sessionId"]
    assert calls_in(store) == [(one["sessionType"], one["data"]) for one in RECORDS]
    assert "warnings" not in store.call("session_export")
    assert store.call("sequential_thinking", **thought(2))["branches"] == []
    assert store.call("stochasticalgorithm", **run)["details"] == first["details"]
    assert "Multi-armed" in nodes_of(store, first["sessionId"])[1]["content"]
    assert len(calls_in(store, at=str(first["position"]))) == 1
    assert recomputed(store).mismatches == []


def test_merged_records_keep_their_links_when_their_ids_are_taken(store, connect):
    [decision] = CALLS["decision_framework"]
    source = connect()
    guess = source.call("fermi_estimate", **ESTIMATE)["nodeId"]
    source.call("decision_framework", **decision, basedOn=[guess])
    later = {"criteria": [], "criteriaEvaluations": scores(Wiki={"Review": 5})}
    source.call("decision_framework", **decision | later, decisionId="decision-1")
    source.call("fermi_estimate", **ESTIMATE, revises=guess)
    source.call("stochasticalgorithm", **stochastic("bandit", arms=coins(0, 1)))
    source.call("stochasticalgorithm", **stochastic("bandit", arms=coins(0, 1), runId="bandit-1"))

    store.call("decision_framework", decisionStatement="Lunch", options=[{"name": "Soup"}])
    store.call("stochasticalgorithm", **stochastic("bandit", arms=coins(0.5, 0.5, 0.5)))
    merged = store.call("session_import", sessionData=source.text("session_export"), merge=True)
    expected = [
        {"status": "superseded"},
        {"basedOn": ["n4"], "stale": True, "result": {"decisionId": "decision-2"}},
        {"result": {"decisionId": "decision-2", "ranking": [{"score": 5}, {"score": 4.2}]}},
        {"revisionOf": "n4"},
        {"result": {"details": {"runId": "bandit-2"}}},
        {"result": {"details": {"runId": "bandit-2", "cumulative": {"totalPulls": 200}}}},
    ]
    assert_includes(nodes_of(store, merged["sessionId"])[3:], expected)


def test_a_support_in_another_session_is_kept_where_it_exists(store, connect, tmp_path):
    other = connect().call("fermi_estimate", **ESTIMATE)
    store.call("mental_model", **MODEL, basedOn=[ref := f"{other['sessionId']}#n2"])
    text, near, far = store.text("session_export"), connect(), connect(SESSION_DIR=tmp_path / "far")
    near.call("session_import", sessionData=text)
    assert near.call("session_export")["export"][0]["metadata"]["basedOn"] == [ref]
    assert ref in warnings_of(far.call("session_import", sessionData=text))


@pytest.mark.parametrize("tool", ["session_save", "session_load"])
@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "", "end\n", "é", "x" * 300])
def test_a_name_must_be_a_plain_file_name(store, tool, name):
    assert store.refused(tool, name=name)["field"] == "name"


def test_a_file_goes_where_the_variable_says_and_is_not_imported_back(connect, tmp_path):
    first = connect(CLEAR_THOUGHT_DATA_DIR=tmp_path / "data")
    session_id = first.call("mental_model", **MODEL)["sessionId"]
    reply = first.call("session_save", name="v1.0")
    path = tmp_path / "data" / "sessions" / "v1.0.json"
    assert (reply["saved"], reply["bytes"]) == (str(path), path.stat().st_size)
    assert_includes(
        json.loads(path.read_bytes()), {"sessionId": session_id, "data": [{"data": MODEL}]}
    )

    restarted = connect(CLEAR_THOUGHT_DATA_DIR=tmp_path / "data")
    assert len(restarted.call("list_sessions")["sessions"]) == 1
    assert len(calls_in(restarted, sessionId=session_id)) == 1
    assert "v1.0" in restarted.refused("session_load", name="v2")["message"]


def test_a_save_that_cannot_be_written_and_a_damaged_file_are_refused(connect, store, tmp_path):
    (tmp_path / "file").write_text("")
    blocked = connect(CLEAR_THOUGHT_DATA_DIR=tmp_path / "file")
    assert blocked.refused("session_save", name="a")["code"] == "unwritable"
    Path(store.call("session_save", name="a")["saved"]).write_text('{"data": [')
    assert store.refused("session_load", name="a")["code"] == "invalid_file"


def test_a_redaction_reaches_saved_sessions(connect, cli, tmp_path):
    own, theirs = connect(), connect(CLEAR_THOUGHT_DATA_DIR=tmp_path / "data")
    for connection in own, theirs:
        connection.call("socratic_method", claim="The key is hunter2-xyz", sessionId="hunter2-xyz")
        connection.call("session_save", name="leak")
    assert cli("redact", "hunter2-xyz", "--yes").code == 0
    assert not files_holding(tmp_path / "store", "hunter2")
    theirs.call("session_load", name="leak")
    assert "hunter2" not in theirs.text("session_export")


def test_the_command_imports_a_saved_session_with_its_id_and_time(store, cli, tmp_path):
    (tmp_path / "night.json").write_text("\ufeff" + json.dumps(saved(RECORDS), indent=2), "utf-8")
    assert cli("import", "night.json").code == 0
    assert calls_in(store, sessionId=SESSION_ID) == [(r["sessionType"], r["data"]) for r in RECORDS]
    assert store.call("session_info", sessionId=SESSION_ID)["createdAt"] == RECORDS[0]["timestamp"]


def test_a_later_save_adds_only_its_new_calls(bring):
    assert bring(saved(RECORDS)).added == {"sessions": 1, "steps": 2}
    grown = [RECORDS[0], record("sequential", thought(2)), RECORDS[1], RECORDS[1]]
    assert bring(saved(grown)).added == {"steps": 2}
    assert bring(grown, "bare-export.json").added == {}


def test_files_that_share_a_made_up_id_stay_apart(bring):
    first, second = (bring(saved([one], "default")) for one in RECORDS)
    assert first.session_ids != second.session_ids


def test_a_record_that_is_no_valid_call_is_kept_as_text(store, bring):
    odd = [
        record("mental-model", {"modelName": "inversion", "problem": "Churn"}),
        record("new", {}),
    ]
    report = bring(saved([*odd, RECORDS[0]]))
    assert (report.added["steps"], len(report.oddities)) == (3, 2)
    assert "Churn" in nodes_of(store, SESSION_ID)[1]["content"]
    assert bring(saved([*odd, *RECORDS])).added == {"steps": 1}


def test_the_old_data_folder_is_imported_at_the_first_call(connect, tmp_path):
    (folder := tmp_path / "data" / "sessions").mkdir(parents=True)
    (folder / "night.json").write_text(json.dumps(saved(RECORDS)))
    [listed] = connect(CLEAR_THOUGHT_DATA_DIR=folder.parent).call("list_sessions")["sessions"]
    assert listed["title"] == "night"


def test_an_import_says_when_it_was_given_only_a_page(connect):
    source = connect(THOUGHTLOG_MAX_REPLY=4000)
    for number in range(1, 21):
        source.call("sequential_thinking", **thought(number))
    reply = connect().call("session_import", sessionData=source.text("session_export"))
    assert "one page" in warnings_of(reply)


def test_an_import_runs_no_tool_that_is_not_allowed(connect):
    limited = connect(THOUGHTLOG_ALLOW="session_import,sequential_thinking")
    refusal = limited.refused("session_import", sessionData=json.dumps(RECORDS))
    assert (refusal["code"], refusal["field"]) == ("not_allowed", "sessionData[1]")


def test_a_connection_without_a_session_cannot_empty_a_saved_file(store, connect):
    store.call("mental_model", **MODEL)
    store.call("session_save", name="work")
    restarted = connect()
    assert restarted.refused("session_save", name="work")["field"] == "sessionId"
    assert restarted.call("session_load", name="work")["stats"]["totalOperations"] == 1


def test_projects_that_save_under_one_name_each_load_their_own(connect):
    projects = {name: connect(THOUGHTLOG_PROJECT=name) for name in "abc"}
    for name in "abab":
        projects[name].call("mind_map", topic=f"Work of {name}")
        projects[name].call("session_save", name="work")
    for name, saver in ("aa", "bb", "ca"):
        fresh = connect(THOUGHTLOG_PROJECT=name)
        loaded = fresh.call("session_load", name="work")
        assert f"Work of {saver}" in fresh.text("get_session", sessionId=loaded["sessionId"])
        assert ("another project" in str(loaded.get("warnings"))) == (name != saver)
