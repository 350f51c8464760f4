"""`thoughtlog check`, and what else outside the tools must know of anchors."""

import json
import shutil
from contextlib import closing
from functools import partial

import mcp_types as types
import pytest

from testkit.connections import Remote, environment
from testkit.invoking import invoke
from tests.adapters.workspace.test_grounds import (
    ACQUIRE,
    TIMEOUT,
    break_it,
    conclude,
    keep,
    stale_facts,
    stale_steps,
)


@pytest.fixture
def run(tmp_path):
    return lambda *words, **variables: invoke(environment(tmp_path, **variables), *words)


@pytest.fixture
def check(repo, run):
    return partial(run, "check", THOUGHTLOG_WORKSPACE=repo.root)


def listed(done):
    return [(one["kind"], one["text"]) for one in json.loads(done.out)["stale"]]


def test_it_lists_stale_facts_and_open_tasks_and_only_counts_other_sessions(repo, agent, check):
    keep(agent, TIMEOUT)
    under_task = conclude(agent, "Rely on `Pool.acquire`'s `retry_limit`")
    conclude(agent, "The bug is in the `retry_limit` of `Pool.acquire`")
    tasks = [{"description": name, "basedOn": [f"{under_task}#n2"]} for name in ("Done", "Open")]
    agent.call("complete_task", id=agent.call("plan_tasks", tasks=tasks)["tasks"][0]["id"])
    assert (check().code, "3 anchors checked" in check().out) == (0, True)
    break_it(repo)
    done = check()
    assert done.code == 1
    assert "Pool.acquire in src/db.py no longer has the parameter retry_limit (line 7)" in done.out
    assert f"through {under_task[:8]}#n2: Rely on `Pool.acquire`" in done.out
    assert "1 other session" in done.out
    assert listed(check("--json")) == [("fact", TIMEOUT), ("task", "Open")]
    kinds = [kind for kind, _ in listed(check("--json", "--all"))]
    assert kinds == ["fact", "task", "task", "step", "step"]


def test_since_lists_only_what_the_branch_broke(repo, agent, check):
    repo.write("src/cache.py", "def warm_cache(): ...\n")
    repo.commit()
    keep(agent, TIMEOUT)
    keep(agent, "Call `warm_cache` first")
    break_it(repo)
    repo.commit()
    repo.git("checkout", "-b", "feature")
    assert check("--since", "main").code == 0
    repo.git("rm", "src/cache.py")
    assert listed(check("--json", "--since", "main")) == [("fact", "Call `warm_cache` first")]
    assert "knows no revision" in check("--since", "nowhere").err


def test_adopting_anchors_older_texts_against_the_commit_of_their_time(repo, store, check, run):
    keep(store, TIMEOUT)
    store.call("plan_tasks", tasks=[{"description": "Document `open_pool`"}])
    break_it(repo)
    repo.commit("2099-01-01T00:00:00Z")
    assert check().code == 0
    done = check("--adopt", "--json")
    assert (listed(done), json.loads(done.out)["adopted"]) == ([("fact", TIMEOUT)], 2)
    assert "Anchored 0 texts" in check("--adopt").out
    assert "no workspace" in run("check", "--adopt").err


def test_the_store_holds_no_code_and_replays_without_the_repository(repo, agent, run, tmp_path):
    keep(agent, TIMEOUT, basedOn=["src/db.py", "src/db.py#release", "src/db.py:9-12"])
    break_it(repo)
    then = agent.call("list_tasks")["position"]
    shutil.rmtree(repo.root)
    assert run("verify", "--replay").code == 0
    assert stale_facts(agent, at=then) == stale_facts(agent) == [TIMEOUT]
    files = [*(tmp_path / "store").rglob("*")]
    stored = b"".join(file.read_bytes() for file in files if file.is_file())
    for content in (b"wait_for_slot", b"exhausted", b"idle_slots", b"Hands out", b"DATABASE_URL"):
        assert content not in stored


def test_a_redacted_value_leaves_its_anchor_and_raises_no_alarm(repo, agent, run, tmp_path):
    keep(agent, '`Pool.acquire` fails with "pool is exhausted"')
    keep(agent, TIMEOUT)
    for secret in ("pool is exhausted", "broken", "memory"):
        run("redact", secret, "--yes")
    break_it(repo)
    assert stale_facts(agent) == [TIMEOUT]
    assert run("verify", "--replay").code == 0
    assert b"exhausted" not in (tmp_path / "store/thoughtlog/data.mdb").read_bytes()


def test_a_bundle_carries_its_anchors_into_another_project(repo, agent, connect, run, tmp_path):
    session = conclude(agent, TIMEOUT)
    conclude(agent, "It is cheap", session, basedOn=["src/db.py#open_pool"])
    run("export", session, "--format", "bundle", "-o", tmp_path / "bundle")
    there = {"SESSION_DIR": tmp_path / "there", "THOUGHTLOG_PROJECT": "theirs"}
    assert run("import", tmp_path / "bundle", **there).code == 0
    other = connect(THOUGHTLOG_WORKSPACE=repo.root, **there)
    assert stale_steps(other, session) == []
    break_it(repo)
    repo.edit("size=MAX_SIZE", "size=1")
    assert stale_steps(other, session) == ["n2", "n3"]


def test_merged_projects_keep_their_anchors(repo, agent, connect, run):
    side = connect(THOUGHTLOG_WORKSPACE=repo.root, THOUGHTLOG_PROJECT="side")
    keep(side, TIMEOUT)
    keep(side, "It waits", basedOn=[ACQUIRE])
    keep(agent, "Lunch is at noon")
    assert run("projects", "merge", "side", "default").code == 0
    break_it(repo)
    assert stale_facts(agent) == ["It waits", TIMEOUT]
    assert keep(agent, "It waits")["anchors"] == [ACQUIRE]
    assert stale_facts(agent) == [TIMEOUT]


def test_a_server_outside_any_checkout_takes_the_client_s_root(folder, tmp_path, monkeypatch):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.root.as_uri())])

    monkeypatch.chdir(tmp_path)
    environ = environment(tmp_path, THOUGHTLOG_WORKSPACE="")
    with closing(Remote(environ, list_roots_callback=roots)) as client:
        assert keep(client, TIMEOUT)["anchors"] == [ACQUIRE]
        break_it(folder)
        assert stale_facts(client) == [TIMEOUT]


@pytest.mark.slow
def test_many_files_are_followed_through_moves_of_their_folders(repo, agent):
    """Enough of them for Linux to report their changes."""
    for number in range(40):
        repo.write(f"lib/deep/part_{number}.py", f"def load_{number}(): ...\n")
    facts = [
        {"text": f"Part {n}", "basedOn": [f"lib/deep/part_{n}.py#load_{n}"]} for n in range(40)
    ]
    agent.call("remember", facts=facts)
    for _ in range(3):
        assert stale_facts(agent) == []
    repo.edit("()", "(x)", "lib/deep/part_7.py")
    assert stale_facts(agent) == ["Part 7"]
    (repo.root / "lib").rename(away := repo.root.parent / "away")
    assert len(stale_facts(agent)) == 40
    away.rename(repo.root / "lib")
    assert stale_facts(agent) == ["Part 7"]
    repo.edit("(x)", "()", "lib/deep/part_7.py")
    assert stale_facts(agent) == []
