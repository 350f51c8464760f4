"""Reads what a client sends its hook, and writes the answer in that client's form."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from thoughtlog.adapters.cli.hooks.reading import Reading, cuts_of_command, cuts_of_tool

_KINDS = {
    "sessionstart": "start",
    "precompact": "compacting",
    "precompress": "compacting",
    "userpromptsubmit": "prompt",
    "beforeagent": "prompt",
    "beforesubmitprompt": "prompt",
    "posttooluse": "tool",
    "aftertool": "tool",
}
_READING_TOOL = re.compile(r"read|view", re.IGNORECASE)
_EDITING_TOOL = re.compile(r"edit|write|replace|patch|create|delete", re.IGNORECASE)
_SHELL_TOOL = re.compile(r"bash|shell|terminal", re.IGNORECASE)
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
_SHELL_WORD = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|([^\s"'<>()]+)""")
_READING_PROGRAMS = {"bat", "cat", "get-content", "head", "less", "nl", "sed", "tail", "type"}
_FILE_NAME = re.compile(r"(?!-)[\w@ .:/\\+\[\]-]*[./][\w-]+")
_WITHIN_SED = re.compile(r"(?<=[\d$]p);(?=\s*\d|['\"])")
_LONGEST_COMMAND = 20_000


class Event(NamedTuple):
    kind: str
    """`start`, `compacting`, `prompt` or `tool`."""
    name: str
    """The client's own name for it."""
    conversation: str
    folder: Path
    source: str = ""
    prompt: str = ""
    read: tuple[Reading, ...] = ()
    edited: tuple[Path, ...] = ()
    """Those that a shell command names may have been edited."""


def read_event(sent: bytes) -> Event | None:
    """None if there is nothing to do. Clients run each other's hooks, so any form is read."""
    given = json.loads(sent)
    name = _text(given, "hook_event_name", "hookEventName")
    kind = _KINDS.get(name.lower())
    # Gemini CLI announces every check of whether to compress, and makes one on each turn.
    if kind is None or (name == "PreCompress" and given.get("trigger") != "manual"):
        return None
    working = _text(given, "cwd")
    folder = _folder(next(iter(given.get("workspace_roots") or ()), working))
    conversation = _text(given, "conversation_id", "session_id", "sessionId", "transcript_path")
    # A subagent has a context of its own.
    conversation = f"{conversation or folder} {_text(given, 'agent_id')}"
    event = Event(kind, name, conversation, folder, _text(given, "source"), _text(given, "prompt"))
    if kind != "tool":
        return event
    read, edited = _files(_text(given, "tool_name"), given.get("tool_input"))
    base = _folder(working) if working else folder
    event = event._replace(
        read=tuple(one._replace(path=base / one.path) for one in read),
        edited=tuple(base / one for one in edited),
    )
    return event if read or edited else None


def written(client: str, event: Event, text: str) -> str:
    if client == "cursor" or event.name[0].islower():
        going_on = {"continue": True} if event.kind == "prompt" else {}
        return json.dumps({**going_on, "additional_context": text})
    own = {"hookEventName": event.name, "additionalContext": text}
    # Copilot CLI runs VS Code's hooks, and looks at the top level. Codex refuses unknown keys.
    return json.dumps(
        {"hookSpecificOutput": own} | ({"additionalContext": text} if client == "vscode" else {})
    )


def _text(given: dict[str, Any], *keys: str) -> str:
    return next((one for key in keys if isinstance(one := given.get(key), str) and one), "")


def _folder(given: str) -> Path:
    """On Windows, Cursor writes `/c:/code`."""
    return Path(re.sub(r"^/(?=\w:)", "", given) if os.name == "nt" else given).resolve()


def _files(tool: str, arguments: Any) -> tuple[list[Reading], list[str]]:
    """Those that a tool has read, and those that it may have changed."""
    if not isinstance(arguments, dict) or tool.lower().startswith("mcp"):
        return [], []
    script = _text(arguments, "command", "input", "patch")
    if _SHELL_TOOL.search(tool):
        read, named = _in_command(script[:_LONGEST_COMMAND])
        return read, [*named, *_PATCHED.findall(script)]
    parts = [arguments, *(arguments.get("replacements") or ())]
    paths = [*(_text(part, *_PATH_KEYS) for part in parts), *(arguments.get("files") or ())]
    paths = [path for path in paths if path and isinstance(path, str)]
    if _EDITING_TOOL.search(tool):
        return [], [*paths, *_PATCHED.findall(script)]
    shown = paths if _READING_TOOL.search(tool) else []
    return [Reading(Path(path), cuts_of_tool(arguments)) for path in shown], []


def _in_command(script: str) -> tuple[list[Reading], list[str]]:
    read, named, piped = list[Reading](), list[str](), list[Reading]()
    for joint, command in re.findall(r"([;&|\n]*)([^;&|\n]+)", _WITHIN_SED.sub(" ", script)):
        program, *words = ["".join(groups) for groups in _SHELL_WORD.findall(command)] or [""]
        files = [word for word in words if len(word) < 300 and _FILE_NAME.fullmatch(word)]
        writes = ">" in command.replace("2>", "") or any(one.startswith("-i") for one in words)
        cuts = cuts_of_command(program, [word for word in words if word not in files])
        if joint != "|" or files or not cuts:
            read, piped = read + piped, []
        if files and (writes or program.lower() not in _READING_PROGRAMS):
            named += files
            continue
        piped += (Reading(Path(file)) for file in files)
        # Of several files or runs of lines in one pipe, it is not known where each begins.
        if cuts and (len(piped) == 1 or (files and program != "sed")):
            piped = [one._replace(cuts=(*one.cuts, cut)) for one in piped for cut in cuts]
    return read + piped, named
