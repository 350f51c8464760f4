"""What the hooks cost, and when the prompt hook speaks.

    python -m benchmarks.hooks [speed] [prompts] [client]

`speed` times each hook from launch to exit. docs/internals/accuracy.md has the method of `prompts`.
LOCOMO_PATH names LoCoMo's data (see benchmarks/locomo.py), and REAL_CLIENTS the folder of
Claude Code's command.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, closing
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

from benchmarks.claims import speed
from benchmarks.harness import Figure, medians, python_peer, show, within
from testkit import locomo, stdio
from testkit.connections import Local, environment
from testkit.real_clients import Machine
from thoughtlog.adapters.cli.hooks.running import answer

_PROMPTS = Path(__file__).parent / "prompts"
_ROUNDS = 5
_conversations = count()


def _event(folder: Path, name: str, **fields: object) -> bytes:
    """Each is of a new conversation, which has been told nothing."""
    common = {"session_id": str(next(_conversations)), "cwd": str(folder), "hook_event_name": name}
    return json.dumps(common | fields).encode()


def timings() -> Iterator[Figure]:
    with stdio.scratch() as folder:
        speed.write_repository(root := folder / "code")
        numbers = range(0, speed.FILES, speed.FILES // speed.ANCHORS)
        with closing(
            Local(environment(folder, THOUGHTLOG_WORKSPACE=root), check_schemas=False)
        ) as store:
            store.runtime.checkout.prepare()
            for start in range(0, len(numbers), 100):
                facts = [{"text": speed.fact_about(one)} for one in numbers[start : start + 100]]
                store.call("remember", facts=facts)
        settings = stdio.environment(**environment(folder, THOUGHTLOG_WORKSPACE=root))

        def hook(expected: str, name: str, **fields: object) -> None:
            command, sent = [*stdio.THOUGHTLOG, "hook", "claude-code"], _event(root, name, **fields)
            done = subprocess.run(
                command, input=sent, env=settings, capture_output=True, check=True
            )
            assert expected.encode() in done.stdout if expected else not done.stdout, done

        def after(tool: str, number: int, expected: str) -> None:
            file = {"file_path": str(root / speed.path_of(number))}
            hook(expected, "PostToolUse", tool_name=tool, tool_input=file)

        def breaking_edit() -> None:
            file = root / speed.path_of(number := next(unbroken))
            file.write_text(file.read_text("utf-8").replace("_3(", "_three("), "utf-8")
            after("Edit", number, "[stale]")

        def empty_server() -> None:
            with stdio.Client(python_peer("empty")) as server:
                server.request("tools/list")
                server.process.kill()  # its start is timed, and not its end

        unbroken, asked = iter(numbers[10:]), "Why does load_8_3 give up?"
        rivals = {
            "at start": partial(hook, "Recent facts", "SessionStart", source="startup"),
            "on a prompt that a fact bears on": partial(
                hook, "load_8_3", "UserPromptSubmit", prompt=asked
            ),
            "on another prompt": partial(hook, "", "UserPromptSubmit", prompt="Write a haiku"),
            "after a read": partial(after, "Read", 4, "load_4_3"),
            "after a harmless edit": partial(after, "Edit", 1, ""),
            "after an edit that breaks a fact": breaking_edit,
        }
        medians(1, *rivals.values())  # builds the search index and the caches
        sdk, *ours = medians(_ROUNDS, empty_server, *rivals.values())
    for name, seconds in zip(rivals, ours, strict=True):
        yield within(f"The hook {name}, against an empty SDK server's start", seconds, sdk, 0.4)


def _injected(folder: Path, prompt: str) -> str:
    with patch.dict(os.environ, environment(folder), clear=True), chdir(folder):
        printed = answer("claude-code", _event(folder, "UserPromptSubmit", prompt=prompt))
    return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def _lines(name: str) -> list[str]:
    lines = (_PROMPTS / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _share(measure: str, outcomes: list[bool], least: float | None = None) -> Figure:
    share = sum(outcomes) / len(outcomes)
    result = f"{share:.0%} ({sum(outcomes):,} of {len(outcomes):,})"
    return (
        Figure(measure, result, f"at least {least:.0%}", share >= least)
        if least
        else Figure(measure, result)
    )


def prompts() -> Iterator[Figure]:
    unrelated = _lines("unrelated.txt")
    with stdio.scratch() as folder:
        with closing(Local(environment(folder))) as store:
            store.call("remember", facts=[{"text": text} for text in _lines("facts.txt")])
        silent = [not _injected(folder, prompt) for prompt in unrelated]
        pairs = (line.split("\t") for line in _lines("related.tsv"))
        found = [words in _injected(folder, prompt) for prompt, words in pairs]
    yield _share("Silent on unrelated prompts, among a shop's facts", silent, 0.9)
    yield _share("Injects the fact that bears on a prompt, among the same", found)
    if not (path := os.environ.get("LOCOMO_PATH")):
        return
    silent, found = [], []
    for sample in json.loads(Path(path).read_bytes()):
        with stdio.scratch() as folder:
            with closing(Local(environment(folder))) as store:
                turns = locomo.store_turns(store.call, sample)
            silent += [not _injected(folder, prompt) for prompt in unrelated]
            for question, evidence in locomo.questions(sample):
                text = _injected(folder, question["question"])
                said = (turns[turn] for turn in evidence if turn in turns)
                found.append(
                    any(f"{name}: {' '.join(one.split())[:200]}" in text for name, one in said)
                )
    yield _share("Injects evidence for a LoCoMo question", found, 0.5)
    yield _share("Silent on unrelated prompts, in each LoCoMo conversation", silent, 0.9)


def client() -> Iterator[Figure]:
    if not os.environ.get("REAL_CLIENTS"):
        return
    with stdio.scratch() as folder:
        machine, fact = Machine(folder), "Prices are stored as integer cents."
        machine.install(folder, "install", "claude-code", "--hooks")
        machine.install(folder, "call", "remember", json.dumps({"text": fact}))
        has_fired = f"{fact} (".encode() in machine.sent_by_claude_code(".", "Hello")
    result = "the briefing reached the model's API" if has_fired else "not seen"
    yield Figure("Claude Code's start hook, from a real install", result, "fires", has_fired)


_PARTS = {"speed": timings, "prompts": prompts, "client": client}


def run() -> Iterator[Figure]:
    for part in _PARTS.values():
        yield from part()


if __name__ == "__main__":
    for chosen in sys.argv[1:] or _PARTS:
        show(_PARTS[chosen]())
