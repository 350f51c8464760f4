"""The inputs of benchmarks/limits.py that no tool's example grows into. Each takes a size."""

import json
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from testkit import sample_files
from testkit.connections import Local
from testkit.histories import text
from thoughtlog.adapters.bundles.sync.syncing import sync
from thoughtlog.adapters.cli.hooks.running import answer
from thoughtlog.adapters.runtime.importing import import_file

Prepare = Callable[[Local, Path, int], Callable[[], object]]
"""Given a new store, its workspace and a size, gives the work to time."""


def _call(tool: str, make: Callable[[int], dict[str, Any]]) -> Prepare:
    return lambda store, folder, size: partial(store.call, tool, **make(size))


def _chain_of_steps(size: int) -> dict[str, Any]:
    steps = [{"key": f"k{n}", "parents": [f"k{n - 1}"] * (n > 0)} for n in reversed(range(size))]
    said = {"type": "evidence", "content": "It follows."}
    return {"problem": "Why?", "steps": [step | said for step in steps]}


def _chain_of_lines(size: int) -> dict[str, Any]:
    return {"lines": ["v0 = 4 to 9", *(f"v{n} = v{n - 1} + 1" for n in range(1, size))]}


def _subtasks(size: int) -> dict[str, Any]:
    parts = [{"description": f"Part {n}", "parent": "all", "note": text(n)} for n in range(size)]
    return {"tasks": [{"description": "All of it", "key": "all"}, *parts]}


def _recompute(store: Local, folder: Path, size: int) -> Callable[[], object]:
    store.call("calculate", **_chain_of_lines(size))
    return partial(store.call, "calculate", lines=["v0 = 5 to 9"])


def _facts_about_code(store: Local, folder: Path, size: int) -> Callable[[], object]:
    for n in range(size):
        (folder / f"pool{n}.py").write_text(f"def open_{n}(retry_limit): ...\n")
    facts = [{"text": f"`open_{n}` takes `retry_limit`"} for n in range(size)]
    return partial(store.call, "remember", facts=facts)


def _broken_code(store: Local, folder: Path, size: int) -> Callable[[], object]:
    _facts_about_code(store, folder, size)()
    for path in folder.glob("*.py"):
        path.write_text(path.read_text().replace("retry", "time"))
    return partial(store.call, "resume")


def _replace_all(store: Local, folder: Path, size: int) -> Callable[[], object]:
    old = store.call("remember", facts=[{"text": f"Was {n}"} for n in range(size)])["facts"]
    new = [{"text": f"Is {n}", "replaces": [one["id"]]} for n, one in enumerate(old)]
    return partial(store.call, "remember", facts=new)


def _file(name: str, make: Callable[[int], str]) -> Prepare:
    def prepare(store: Local, folder: Path, size: int) -> Callable[[], object]:
        (folder / name).write_text(make(size), encoding="utf-8")
        return partial(import_file, store.runtime, store.caller, folder / name)

    return prepare


def _deadlocked_issues(size: int) -> str:
    issues = (
        {"id": f"a-{n}", "dependencies": [{"depends_on_id": f"a-{n ^ 1}"}]} for n in range(size)
    )
    return "\n".join(json.dumps(one | {"title": "Stuck", "issue_type": "bug"}) for one in issues)


def _sync(store: Local, folder: Path, size: int, *, receive: bool) -> Callable[[], object]:
    store.call("remember", facts=[{"text": f"{n}: {text(n)}"} for n in range(size)])
    store.call("plan_tasks", **_subtasks(size))
    store.call("record_reasoning", **_chain_of_steps(size))
    send = partial(sync, store.runtime, store.caller, folder / "shared")
    if not receive:
        return send
    send()

    def take_in() -> None:
        environ = store.runtime.settings.environ | {"SESSION_DIR": str(folder / ".other")}
        with closing(Local(environ)) as other:
            sync(other.runtime, other.caller, folder / "shared")

    return take_in


def _hook(make: Callable[[int], dict[str, Any]]) -> Prepare:
    def prepare(store: Local, folder: Path, size: int) -> Callable[[], object]:
        _facts_about_code(store, folder, 5)()
        sent = json.dumps({"cwd": str(folder)} | make(size)).encode()

        def run_it() -> None:
            with patch("os.environ", dict(store.runtime.settings.environ)), chdir(folder):
                answer("claude-code", sent)

        return run_it

    return prepare


def _prompt(size: int) -> dict[str, Any]:
    return {"hook_event_name": "UserPromptSubmit", "prompt": " ".join(map(text, range(size)))}


def _patch(size: int) -> dict[str, Any]:
    script = "".join(f"*** Update File: pool{n}.py\n@@\n-a\n+b\n" for n in range(size))
    given = {"tool_name": "apply_patch", "tool_input": {"command": script}}
    return {"hook_event_name": "PostToolUse"} | given


CASES: dict[str, tuple[Prepare, int]] = {
    "steps": (_call("record_reasoning", _chain_of_steps), 5_000),
    "lines": (_call("calculate", _chain_of_lines), 2_000),
    "recomputing": (_recompute, 2_000),
    "subtasks": (_call("plan_tasks", _subtasks), 5_000),
    "anchors": (_facts_about_code, 1_000),
    "verdicts": (_broken_code, 1_000),
    "replacing": (_replace_all, 3_000),
    **{name: (_file(name, make), 1_500) for name, make in sample_files.BY_NAME.items()},
    "deadlocks": (_file("issues.jsonl", _deadlocked_issues), 2_000),
    "sending": (partial(_sync, receive=False), 2_000),
    "receiving": (partial(_sync, receive=True), 2_000),
    "prompt": (_hook(_prompt), 20_000),
    "patch": (_hook(_patch), 5_000),
}
"""By name, each with its larger size."""
