"""Keeps our hooks in a client's file, beside the user's own."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from thoughtlog.adapters.cli.install import jsonc
from thoughtlog.adapters.cli.install.files import UserFile
from thoughtlog.adapters.cli.install.server_list import document_of
from thoughtlog.kernel import Refusal

_SECONDS = 10
# Each event, and its matcher. Only the first two clients start a session anew after compaction.
_EVENTS = {
    "claude-code": {
        "SessionStart": "",
        "UserPromptSubmit": "",
        "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
    },
    "codex": {"SessionStart": "", "UserPromptSubmit": "", "PostToolUse": "apply_patch|Bash"},
    "gemini": {
        "SessionStart": "",
        "BeforeAgent": "",
        "AfterTool": "^(read_file|write_file|replace|run_shell_command)$",
        "PreCompress": "manual",
    },
    "cursor": {
        "sessionStart": "",
        "beforeSubmitPrompt": "",
        "postToolUse": "Read|Write|StrReplace|Delete|Shell",
        "preCompact": "",
    },
    "vscode": {"SessionStart": "", "UserPromptSubmit": "", "PostToolUse": "", "PreCompact": ""},
}
_UNGROUPED = ("cursor", "vscode")
_OURS = re.compile(r"""\bthoughtlog(?:\.exe)?["']? hook [a-z-]+\b""", re.IGNORECASE)
_NEVER_FAILING = " || exit 0"

Keys = tuple[str | int, ...]


def hook_command(program: Sequence[str], client: str, *, in_project: bool) -> str:
    """A line for the client's shell, which on Windows is PowerShell but for Claude Code."""
    words = [Path(program[0]).as_posix(), *program[1:], "hook", client]
    line = shlex.join(words + ["--project"] * in_project)
    if os.name == "nt" and client != "claude-code":
        return f"& {line}" if line.startswith("'") else line
    # A release without this command exits with 2, which would block every prompt.
    return line + _NEVER_FAILING


def program_of(command: str) -> str:
    """The word that names our program, also in a command that the user has edited."""
    start = command.partition(" hook ")[0].replace("\\", "/")
    try:
        *before, last = shlex.split(start.removeprefix("& "))
    except ValueError:  # the whole call is quoted, for another shell
        return "thoughtlog"
    return os.path.expandvars(os.path.expanduser(before[0] if "-m" in before else last))  # noqa: PTH111


def hooks_for(client: str, command: str) -> dict[str, dict[str, Any]]:
    """For each event, our item in its list."""
    handler: dict[str, Any] = {} if client == "cursor" else {"type": "command"}
    handler |= {"command": command, "timeout": _SECONDS * (1000 if client == "gemini" else 1)}
    body = handler if client in _UNGROUPED else {"hooks": [handler]}
    return {
        event: ({"matcher": matcher} if matcher else {}) | body
        for event, matcher in _EVENTS[client].items()
    }


def add_hooks(file: UserFile, client: str, command: str) -> None:
    """A correct hook stays where it is, since Codex trusts a hook by its place and its text."""
    if client in _UNGROUPED and "version" not in _document(file):
        file.text = jsonc.assign(file.text, ["version"], 1)
    for event, item in hooks_for(client, command).items():
        listed = _lists(file).get(event)
        if not (listed and item in listed):
            _remove_from(file, event)
            if _lists(file).get(event) is None:
                file.text = jsonc.assign(file.text, ["hooks", event], [item])
            else:
                file.text = jsonc.append(file.text, ["hooks", event], item)


def remove_hooks(file: UserFile) -> None:
    for event in commands_in(file):
        _remove_from(file, event)
        if not _lists(file)[event]:
            file.text = jsonc.remove(file.text, ["hooks", event])
        if not _document(file)["hooks"]:
            file.text = jsonc.remove(file.text, ["hooks"])


def commands_in(file: UserFile) -> dict[str, str]:
    """Our hooks' commands, by event. A file that has none need not be valid."""
    if "thoughtlog" not in file.text:
        return {}
    return {event: command for event in _lists(file) for _, command in _ours(file, event)}


def missing_events(client: str, present: dict[str, str]) -> list[str]:
    return [event for event in _EVENTS[client] if event not in present]


def _remove_from(file: UserFile, event: str) -> None:
    for keys, _ in reversed(list(_ours(file, event))):
        file.text = jsonc.remove(file.text, ("hooks", event, *keys))


def _ours(file: UserFile, event: str) -> Iterator[tuple[Keys, str]]:
    """The path and command of each of our hooks. The path is its group's, if it is alone there."""
    for index, item in enumerate(_lists(file).get(event) or ()):
        group = item.get("hooks") if isinstance(item, dict) else None
        handlers = group if isinstance(group, list) else [item]
        for inner, handler in enumerate(handlers):
            command = handler.get("command") if isinstance(handler, dict) else None
            if isinstance(command, str) and _OURS.search(command):
                yield (index, "hooks", inner) if len(handlers) > 1 else (index,), command


def _document(file: UserFile) -> dict[str, Any]:
    document = document_of(file)
    if not (isinstance(document, dict) and isinstance(document.get("hooks") or {}, dict)):
        message = (
            f"{file.path}: the top level or hooks is not an object. Repair it, and run this again."
        )
        raise Refusal("invalid_file", message)
    return document


def _lists(file: UserFile) -> dict[str, Any]:
    lists: dict[str, Any] = _document(file).get("hooks") or {}
    for event, listed in lists.items():
        if not isinstance(listed, list | None) and any(event in own for own in _EVENTS.values()):
            message = f"{file.path}: hooks.{event} is not a list. Repair it, and run this again."
            raise Refusal("invalid_file", message)
    return {event: listed for event, listed in lists.items() if isinstance(listed, list)}
