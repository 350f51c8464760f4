"""A secret in code, numbers, facts, tasks, projects, hooks, imported boards and synced folders."""

import json
from contextlib import closing
from shutil import rmtree

import pytest

from testkit.connections import environment
from testkit.folders import files_holding
from testkit.repositories import make_repository
from thoughtlog.adapters.cli.hooks.running import answer

WORD = "zqHunter_9x"
CODE = f'def open_{WORD}({WORD}_limit=30):\n    return connect("{WORD}")\n'


@pytest.fixture
def code(tmp_path_factory):
    """Apart from `tmp_path`, which holds only what thoughtlog wrote."""
    root = make_repository(tmp_path_factory.mktemp("code"))
    (root / f"{WORD}.py").write_text(CODE)
    return root


def in_facts(store):
    told = {"about": f"{WORD} DB", "tags": [WORD], "basedOn": [f"{WORD}.py#open_{WORD}"]}
    found = f"`open_{WORD}` in {WORD}.py takes `{WORD}_limit` and uses '{WORD}'"
    old, _ = store.call("remember", facts=[{"text": f"Was {WORD}"} | told, {"text": found}])[
        "facts"
    ]
    [new] = store.call("remember", text=f"Is {WORD}", replaces=[old["id"]], pinned=True)["facts"]
    return f"fact:{new['id']}"


def in_reasoning(store, ground):
    long = f"{'The service refuses to start without it, '[:40] * 2}{WORD} " * 3
    steps = [{"key": WORD, "type": "evidence", "content": long[n:]} for n in range(0, 40, 4)]
    steps = [step | {"key": f"{WORD}{n}"} for n, step in enumerate(steps)]
    steps += [{"type": "conclusion", "content": f"Call open_{WORD}()", "parents": [f"{WORD}0"]}]
    given = {"problem": long, "steps": steps, "answer": f"Use {WORD}.py", "basedOn": [ground]}
    session = store.call("record_reasoning", **given)["sessionId"]
    lines = [f"{WORD} = 4 to 9 KB @{ground} # from {WORD}", f"twice = 2 * {WORD}"]
    store.call("calculate", lines=[*lines, f"{WORD}_n = 3", f"share = 1 / {WORD}_n"])
    factors = [{"label": label, "value": f"={WORD}_n"} for label in "ab"]
    store.call("fermi_estimate", target="Load", assumptions=factors)
    store.call("calculate", lines=[f"{WORD}_n = 0"])
    for name in ("markdown", "html", "adr", "summary", "bundle"):
        store.call("export_session", sessionId=session, format=name, outputDir=".")
    return session


def in_tasks(store, ground):
    whole = {"description": f"Rename open_{WORD}()", "key": WORD, "assignee": WORD, "note": WORD}
    parts = [{"description": name, "parent": WORD, "basedOn": [ground]} for name in ("One", "Two")]
    _, done, stuck = store.call("plan_tasks", tasks=[whole, *parts], idempotencyKey=WORD)["tasks"]
    store.call("next_task", agent=WORD)
    store.call("complete_task", id=done["id"], result=f"Found {WORD}", agent=WORD)
    store.call("update_tasks", id=stuck["id"], status="blocked", note=f"Needs {WORD}")


def files_to_import(folder):
    issue = {"id": f"{WORD}-1", "title": "Epic", "issue_type": "epic", "status": "open"}
    links = [{"depends_on_id": issue["id"], "type": kind} for kind in ("parent-child", "related")]
    child = issue | {"id": f"{WORD}-2", "dependencies": links, "comments": [{"text": WORD}]}
    tasks = [{"id": 1, "title": "Plan", "details": WORD, "subtasks": [{"id": 1, "title": "Part"}]}]
    contents = {
        "issues.jsonl": f"{json.dumps(issue)}\n{json.dumps(child)}",
        "tasks.json": json.dumps({WORD: {"tasks": tasks}}),
        f"{WORD}-notes.md": f"# {WORD}\n\n- `open_{WORD}` needs a key\n",
        "note.md": f"---\ntitle: On {WORD}\ntype: note\npermalink: {WORD}\n---\n- [{WORD}] Yes\n",
    }
    for name, content in contents.items():
        (folder / name).write_text(content)
    return [folder / name for name in contents]


def hook(environ, root, name, **fields):
    event = {"session_id": WORD, "cwd": str(root), "hook_event_name": name} | fields
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.environ", environ)
        patch.chdir(root)
        return answer("claude-code", json.dumps(event).encode())


def all_that_it_says(store, session, environ, code):
    asks = [("resume", {}), ("get_session", {"sessionId": session}), ("list_tasks", {})]
    asks += [("memory_query", {}), ("recall", {"query": "open limit key"}), ("history", {})]
    said = [store.call(tool, **arguments) for tool, arguments in asks]
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{WORD}.py"}}
    said += [hook(environ, code, "SessionStart"), hook(environ, code, "PostToolUse", **edit)]
    return json.dumps(said)


@pytest.mark.slow
def test_it_goes_from_every_place_and_the_work_goes_on(connect, run, code, tmp_path, backend):
    settings = backend | {"THOUGHTLOG_WORKSPACE": code, "THOUGHTLOG_PROJECT": f"old {WORD}"}
    environ, shared = environment(tmp_path, **settings), tmp_path / "shared"
    store, imported = connect(**settings), files_to_import(code)
    ground = in_facts(store)
    session = in_reasoning(store, ground)
    in_tasks(store, ground)
    connect(**settings | {"THOUGHTLOG_PROJECT": f"side {WORD}"}).call("remember", text="Aside")
    commands = [("import", *imported), ("projects", "rename", f"old {WORD}", f"new {WORD}")]
    commands += [("projects", "merge", f"side {WORD}", f"new {WORD}"), ("sync", shared)]
    assert [run(*one, **settings).code for one in commands] == [0, 0, 0, 0]
    (code / f"{WORD}.py").write_text(CODE.replace("_limit", "_most"))
    assert WORD in all_that_it_says(store, session, environ, code)
    tasks = len(store.call("list_tasks")["tasks"])
    run("projects", "rename", f"new {WORD}", "shop", **settings)
    store.caller.project = settings["THOUGHTLOG_PROJECT"] = environ["THOUGHTLOG_PROJECT"] = "shop"

    shown = run("redact", WORD, "--yes", **settings).out

    assert "git" in shown
    assert "teammate" in shown
    assert "still holds a text that was redacted" in str(run("sync", shared, **settings))
    rmtree(shared)
    for path in imported:
        path.write_text(path.read_text() + "\n")
    commands = [("import", *imported), ("sync", shared), ("verify", "--replay", "--recompute")]
    commands += [("export", "memory", "-o", tmp_path / "memory.jsonl")]
    commands += [("backup", tmp_path / "backup")]
    for command in commands:
        assert (done := run(*command, **settings)).code == 0, done
    assert "zqhun" not in all_that_it_says(store, session, environ, code).lower()
    assert len(store.call("list_tasks")["tasks"]) == tasks
    with closing(connect(SESSION_DIR=tmp_path / "teammate")) as teammate:
        assert run("sync", shared, SESSION_DIR=tmp_path / "teammate").code == 0
        assert len(teammate.call("list_tasks")["tasks"]) == tasks
    replaced = store.call("remember", text="Is gone", replaces=[ground])
    assert replaced["affected"]
    store.close()
    assert files_holding(tmp_path, "zqHun", "unter_9x") == []


@pytest.mark.parametrize("secret", ["sk-zqLive_9fQ2xTz7Wv", "zqKey_1/zqOther_2+x"])
def test_an_anchor_keeps_no_piece_of_it(connect, run, code, tmp_path, secret):
    (code / "mail.py").write_text(f"def send_mail():\n    return post('{secret}')\n")
    with closing(connect(THOUGHTLOG_WORKSPACE=code)) as store:
        store.call("remember", text=f"send_mail in mail.py signs with {secret} each time")
        run("sync", code / "shared")
        (code / "mail.py").write_text("def send_mail():\n    return post()\n")
        assert "no longer has" in store.text("memory_query", idempotencyKey="kept")
    run("redact", secret, "--yes")
    assert files_holding(tmp_path, "zqLive", "zqKey", "zqOther") == []


def test_checking_the_code_does_not_bring_it_back(connect, run, code, tmp_path):
    body = "def send_mail(to):\n    return post(to, retries=3, timeout=30, verify=True)\n"
    (code / "mail.py").write_text(body)
    store = connect(THOUGHTLOG_WORKSPACE=code)
    store.call("remember", text="send_mail in mail.py retries")
    (code / "mail.py").rename(code / f"{WORD}_mail.py")
    assert WORD in store.text("memory_query")
    run("redact", WORD, "--yes")
    records = []
    for _ in range(3):
        assert "moved to" in store.text("memory_query")
        records.append(store.runtime.now().position)
    store.close()
    assert files_holding(tmp_path, WORD) == []
    assert records[2] - records[1] == 1


@pytest.mark.parametrize(
    ("secret", "formula"),
    [("187543", "187543 ms"), ("1875.43", "$1,875.43"), ("187543", "187,543 ± 5%")],
)
def test_a_line_keeps_it_in_no_other_unit_or_fraction(store, run, tmp_path, secret, formula):
    store.call("calculate", lines=[f"pay = {formula}", "factor = 2", "fits = pay * factor > pay"])
    run("sync", tmp_path / "shared")
    run("redact", secret, "--yes")
    rmtree(tmp_path / "shared")
    assert run("sync", tmp_path / "shared").code == 0
    assert files_holding(tmp_path, "187543", "187.543", "1875.43", "187,543", "1,875.43") == []
    assert run("verify", "--replay", "--recompute").code == 0
    [failed] = store.call("calculate", lines=["factor = 3"])["notRecomputed"]
    assert "redacted" in failed["cause"]
    assert store.call("calculate", lines=["pay = 5"])["values"][-1]["value"] is True


def test_it_goes_from_a_unit_that_counts_it(store, run, tmp_path):
    store.call("calculate", lines=["price = $2 per zqclient", "sold = 3 zqclients / day"])
    run("redact", "zqclient", "--yes")
    assert files_holding(tmp_path, "zqclient") == []
    assert run("verify", "--replay", "--recompute").code == 0
