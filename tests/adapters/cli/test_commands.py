"""The commands that read the log, and `call`."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from testkit.connections import COMMAND, Remote, environment
from testkit.graphs import Graph, chain, plan, remember


def test_show_draws_every_edge_and_marks_what_is_stale(store, cli):
    graph = Graph(store)
    graph.add("load", "n1")
    graph.add("outbox", "n1")
    graph.add("fits", "n2", "n3")
    graph.revise("n2")
    rows = cli("show", graph.id[:3]).out.splitlines()[3:]
    assert [row.split(" n")[0].rstrip() for row in rows] == ["●", "├─×", "├─│─●", "│ !─╯", "●"]
    assert "stale fits" in rows[3]
    assert rows[4].endswith("← n1, revises n2")
    assert len(cli("show", graph.id, "--at", 2, "--json").json["nodes"]) == 2
    assert "n4: fits" in cli("show", graph.id, "--full").out


def test_text_survives_a_plain_locale_and_cannot_steer_the_terminal(cli):
    locale = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    problem = json.dumps({"problem": "中文 ★ 🎉 \x1b[2J"}, ensure_ascii=False)
    session_id = cli("call", "begin_thinking", problem, **locale).json["sessionId"]
    for command in (["sessions"], ["show", session_id], ["log"], ["why", session_id]):
        out = cli(*command, **locale).out
        assert ("中文 ★ 🎉" in out, "\x1b" in out) == (True, False)


def test_log_prints_a_line_for_each_record(store, cli):
    graph = chain(store, 1)
    Graph(store)
    graph.refused("add_thought")
    lines = [json.loads(line) for line in cli("log", "--json").out.splitlines()]
    fields = ["position", "time", "project", "agent", "tool", "arguments", "outcome"]
    assert all(list(line)[:7] == fields for line in lines)
    assert [line["outcome"] for line in lines] == ["ok", "ok", "ok", "refused"]
    rows = cli("log", "--session", graph.id[:6], "-n", 2).out.splitlines()
    assert ([row.split()[0] for row in rows], "REFUSED: title" in rows[1]) == (["2", "4"], True)


def test_log_follows_later_writes(store, tmp_path):
    graph = Graph(store)
    command = [*COMMAND, "log", "--follow", "--json"]
    with subprocess.Popen(command, env=environment(tmp_path), stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["position"] == 1
            graph.add("later", "n1")
            assert json.loads(process.stdout.readline())["arguments"]["content"] == "later"
        finally:
            process.kill()


def test_log_follows_only_from_a_time_that_is_yet_to_come(store, tmp_path):
    graph = Graph(store)
    moment = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=3)
    command = [*COMMAND, "log", "--follow", "--json", "--after", moment.isoformat()]
    with subprocess.Popen(command, env=environment(tmp_path), stdout=subprocess.PIPE) as process:
        try:
            with ThreadPoolExecutor(1) as pool:
                first = pool.submit(process.stdout.readline)
                for _ in range(600):
                    if wait([first], 0.1).done:
                        break
                    graph.add("step", "n1")
                process.kill()
            assert datetime.fromisoformat(json.loads(first.result())["time"]) >= moment
        finally:
            process.kill()


def test_why_takes_a_step_a_session_a_task_or_an_entity(store, cli):
    graph = chain(store, 2)
    remember(store, "C#", "is used", graph.ref("n3"))
    task = plan(store, "Build", graph.ref("n3"))
    graph.revise("n2")
    for ref in (f"{graph.id[:4]}#n3", graph.id, task[:8], "C#"):
        assert cli("why", ref, "--json").json["staleBecause"] == [graph.ref("n2")]


def test_diff_compares_two_sessions_or_two_times(store, cli):
    graph = chain(store, 1)
    fork = graph.fork()
    fork.revise("n2", "changed")
    assert "was: step 2\n    now: changed" in cli("diff", graph.id[:6], fork.id[:6]).out
    assert cli("diff", graph.id, "--at", 1, "--json").json["added"][0]["id"] == "n2"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "ffff"], 'no session "ffff"'),
        (["why", "nothing"], "no session, fact, task or entity"),
        (["call", "begin_thinking", "{problem}"], "JSON"),
        (["call", "begin_thinking"], "problem is required"),
        (["diff", "a"], "second session"),
    ],
)
def test_a_failure_is_one_line_and_an_exit_code(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.code > 0, done.err.count("\n"), cause in done.err) == (True, 1, True)


def test_commands_that_do_not_serve_never_load_the_sdk(store, cli):
    graph = Graph(store)
    for command in (["--help"], ["show", graph.id], ["call", "resume"]):
        imported = {
            row.split("|")[-1].strip()
            for row in cli(*command, PYTHONPROFILEIMPORTTIME=1).err.splitlines()
        }
        assert ("click" in imported, imported & {"mcp", "pydantic", "numpy"}) == (True, set())


def test_the_demo_tells_its_story_without_touching_the_users_store(cli, tmp_path):
    done = cli("demo", "--keep", tmp_path / "kept", PYTHONHASHSEED=0)  # so nothing is forked
    assert (done.code, done.err, (tmp_path / "store").exists()) == (0, "", False)
    scenes = re.split(r"^\d\. ", done.out, flags=re.MULTILINE)[1:]
    replies = ["\n".join(re.findall("│(.*)", scene)) for scene in scenes]
    buffer, disk, database = "sorting buffer", "200 GB disk", "second database"
    told = [[task for task in (buffer, disk, database) if task in reply] for reply in replies]
    assert told == [[], [buffer], [disk], [database], [buffer, disk, database]]
    assert "Orders reach the warehouse in sequence" in replies[1]
    assert re.search("mayReplace: .* 30 days", replies[2])
    assert "peak = 1,250 /s" in replies[3]  # 900,000 * 30 * 4 / 86,400
    assert max(scene.count("\n") for scene in scenes) <= 40
    calls = cli("log", "--json", SESSION_DIR=tmp_path / "kept").out.splitlines()
    assert {json.loads(call)["agent"] for call in calls} >= {"architect", "reviewer", "newcomer"}


def test_a_replaced_servers_arguments_may_stay_in_the_clients_file(tmp_path, cli):
    (old := tmp_path / "old.jsonl").write_text('{"type":"entity","name":"A","entityType":"x"}')
    command = [*COMMAND, "-y", "mcp-think-tank@latest", f"--memory-path={old}"]
    with closing(Remote(environment(tmp_path), command=command)) as server:
        assert {"think", "resume"} <= {tool.name for tool in server.ask("list_tools").tools}
        assert [one["name"] for one in server.call("read_graph")["entities"]] == ["A"]
    assert cli("-y", "another-server").code == 2
