import json
from pathlib import Path

import pytest

from tests.adapters.tools.deepthinking.calling import COMMON, Thinker, issues, links
from thoughtlog.adapters.exporters import FORMATS
from thoughtlog.adapters.tools.deepthinking.core.catalogue import MODES
from thoughtlog.adapters.tools.deepthinking.sessions import exporting

TOOL = "deepthinking_session"


@pytest.fixture
def worked(think):
    think(thought="Start with the queue. " * 10, uncertainty=0.2)
    think("causal", causalLinks=links(("load", "delay")), dependencies=[1], uncertainty=0.6)
    think("bayesian", priorProbability=0.6, likelihood=0.9, dependencies=[2], branchId="odds")
    think("bayesian", priorProbability=0.5, likelihood=0.9, revisesThought=3)
    return think


def test_the_summary(worked):
    lines = worked.act("summarize")["text"].splitlines()
    assert {"Mode: sequential", "Total Thoughts: 4", "Status: In Progress"} <= set(lines)
    first = next(line for line in lines if line.startswith("1. "))
    assert first == f"1. {('Start with the queue. ' * 5)[:99]}… (n2, sequential)"
    assert "   Result: P(hypothesis) moves from 0.5 to 0.9." in lines
    assert "- bayesian: 2 (50%)" in lines
    assert "Transitions: sequential → causal, causal → bayesian" in lines


def test_the_metrics(worked):
    details = worked.act("get_session")
    assert (details["id"], details["thoughtCount"]) == (worked.session, 4)
    metrics = details["metrics"]
    assert metrics["thoughtsByType"] == {"sequential": 1, "causal": 1, "bayesian": 2}
    assert (metrics["averageUncertainty"], metrics["revisionCount"]) == (0.4, 1)
    assert metrics["dependencyDepth"] == 2


def test_reads_take_a_past_position(think):
    position = think()["position"]
    think()
    assert think.act("get_session", at=position)["thoughtCount"] == 1
    assert len(json.loads(think.act("export", at=position)["document"])["thoughts"]) == 1


def test_a_switch_reaches_other_connections_and_sets_the_default_mode(connect, think):
    think()
    other = connect("other")
    said = other.text(TOOL, action="switch_mode", sessionId=think.session, newMode="abductive")
    assert said == f"Switched session {think.session} to abductive mode"
    details = think.act("get_session")
    assert (details["mode"], details["thoughtCount"]) == ("abductive", 1)
    assert other.call("deepthinking_core", **COMMON, sessionId=think.session)["mode"] == "abductive"
    think.act("switch_mode", newMode="custom")
    assert think.act("get_session")["mode"] == "custom"


def test_a_deleted_session_is_gone_for_everyone(connect, store, think):
    think()
    other = Thinker(connect("other"), think.session)
    other()
    assert store.refused(TOOL, action="delete_session")["field"] == "sessionId"
    said = store.text(TOOL, action="delete_session", sessionId=think.session)
    assert said == f"Session {think.session} deleted successfully"
    late = other.connection.refused("deepthinking_standard", **other.arguments("sequential"))
    assert late["code"] == store.refused(TOOL, action="summarize")["code"] == "deleted_session"


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({}, "action"),
        ({"action": "switch_mode"}, "newMode"),
        ({"action": "switch_mode", "newMode": "psychic"}, "newMode"),
        ({"action": "export", "format": "pdf"}, "exportFormat"),
        ({"action": "export", "format": "dot", "exportFormat": "json"}, "exportFormat"),
        ({"action": "recommend_mode"}, "problemType"),
    ],
)
def test_refusals(store, think, given, field):
    think()
    assert store.refused(TOOL, **given)["field"] == field


def test_a_read_needs_a_session_and_an_unused_option_is_named(store, think):
    assert "no session" in store.refused(TOOL, action="summarize")["message"]
    think()
    assert "outputDir" in think.act("summarize", outputDir="x")["warnings"][0]


def test_the_json_export_is_a_session_object_with_plain_dates(store, worked):
    session = json.loads(store.text(TOOL, action="export"))
    assert session["createdAt"].endswith("Z")
    assert (session["currentThoughtNumber"], session["isComplete"]) == (4, False)
    _, causal, old, new = session["thoughts"]
    assert causal["dependencies"] == ["n2"]
    assert (old["branchId"], old["branchFrom"], old["superseded"]) == ("odds", "n3", True)
    assert (new["revisesThought"], new["prior"], new["bayesFactor"]) == (
        "n4",
        {"probability": 0.5},
        9,
    )


def test_diagrams_show_each_modes_structure_in_a_long_session(worked):
    for name in ("mermaid", "dot", "ascii"):
        assert "delay" in worked.act("export", exportFormat=name)["document"]


@pytest.mark.slow
def test_every_modes_example_is_sound_in_one_session_that_exports_in_every_format(connect):
    think = Thinker(connect(THOUGHTLOG_MAX_REPLY=0))
    replies = [think.example(mode.name, mode.sound) for mode in MODES.values()]
    assert {r["mode"]: issues(r) for r in replies if issues(r) or "warnings" in r} == {}
    for name in FORMATS:
        document = Thinker(think.connection, think.session).act("export", format=name)["document"]
        assert ("full disk" if name in ("adr", "summary") else "autoscaling") in document, name


def test_profiles_and_export_all(worked):
    reply = worked.act("export", exportProfile="presentation")
    assert [each["format"] for each in reply["exports"]] == ["mermaid", "markdown"]
    assert reply["summary"] == {"totalFormats": 2, "successful": 2, "failed": 0}
    assert reply["exports"][0]["content"].startswith("flowchart")
    everything = worked.act("export_all")
    assert (everything["successCount"], "exports" in everything) == (8, False)
    minimal = worked.act("export_all", exportProfile="minimal", includeContent=True)
    sizes = {name: len(text.encode()) for name, text in minimal["exports"].items()}
    assert sizes == {each["format"]: each["size"] for each in minimal["results"]}


def test_a_long_document_goes_to_a_file_or_is_paged(store, worked):
    filed = worked.act("export", format="html")
    pages = store.pages(TOOL, action="export", format="html", includeContent=True)
    assert len(pages) > 1
    assert "".join(page["document"] for page in pages) == Path(filed["path"]).read_text("utf-8")


def test_files_are_named_by_session_mode_and_format_and_are_not_replaced(connect, tmp_path):
    root = tmp_path / "exports"
    think = Thinker(connect(MCP_EXPORT_PATH=root, MCP_EXPORT_OVERWRITE="1"))
    think("causal", causalLinks=links("ab"))
    path = root / "a/b" / think.session / f"{think.session}_causal_ascii.txt"
    first = think.act("export", format="ascii", outputDir="a/b")
    assert (first["mode"], first["path"], first["size"]) == ("file", str(path), path.stat().st_size)
    path.write_text("mine")
    again = think.act("export_all", exportProfile="documentation", outputDir="a/b")
    assert (again["successCount"], again["failureCount"], path.read_text()) == (2, 1, "mine")
    assert "overwrite" in again["files"][2]["error"]
    assert think.act("export", format="ascii", outputDir="a/b", overwrite=True)["success"]
    path.write_text("mine")
    eager = Thinker(connect(MCP_EXPORT_PATH=root, MCP_EXPORT_OVERWRITE="true"), think.session)
    assert not eager.act("export", format="ascii", outputDir="a/b", overwrite=False)["success"]
    assert eager.act("export", format="ascii", outputDir="a/b")["success"]
    assert Path(think.act("export")["path"]).parent == root / think.session


def test_files_stay_under_the_export_folder(connect, tmp_path):
    root, outside = tmp_path / "exports", tmp_path / "outside"
    root.mkdir(), outside.mkdir()
    think = Thinker(connect(MCP_EXPORT_PATH=root))
    think()
    (root / "link").symlink_to(outside)
    (root / think.session).symlink_to(outside)
    for folder in ("../outside", str(outside), "link", "."):
        refusal = think.connection.refused(TOOL, action="export_all", outputDir=folder)
        assert refusal["code"] == "outside_export_folder"
    assert list(outside.iterdir()) == []
    (root / "file").write_text("")
    assert "cannot be written" in think.act("export", outputDir="file")["error"]


def test_an_export_that_is_decided_again_writes_its_file_once(connect, think, monkeypatch):
    think()
    rival, write = Thinker(connect("rival"), think.session), exporting.files.write_export

    def write_and_be_overtaken(*arguments):
        rival()
        return write(*arguments)

    monkeypatch.setattr(exporting.files, "write_export", write_and_be_overtaken)
    assert think.act("export", outputDir=".")["success"]


def test_every_format_is_offered():
    from thoughtlog.adapters.host.toolbox import toolbox

    offered = toolbox()[TOOL].input_schema["properties"]["exportFormat"]["enum"]
    assert sorted(offered) == list(FORMATS)
