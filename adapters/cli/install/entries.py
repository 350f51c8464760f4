"""Reads a server's entry as its client would."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from thoughtlog.adapters.cli.install.clients import Client, ServerEntry
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.kernel import Refusal

NAME = "thoughtlog"
_OURS = ("THOUGHT", "SESSION_DIR", "MEMORY_", "TASKS_", "CLEAR_THOUGHT_", "MCP_")


def ambient_in(root: Path, shell: Settings) -> Settings:
    """The shell's variables, and those that clients expand in their files."""
    return Settings(shell.environ | {"workspaceFolder": str(root)})


def variables_of(entry: ServerEntry) -> dict[str, str]:
    environ = entry.get("env")
    pairs = environ.items() if isinstance(environ, dict) else ()
    return {name: str(value) for name, value in pairs if value is not None}


def url_of(entry: ServerEntry) -> str | None:
    url = entry.get("url") or entry.get("httpUrl")
    return url if isinstance(url, str) else None


def expanded(text: str, ambient: Settings) -> str:
    """The text with its `${...}` variables expanded, as the client would do."""
    try:
        return ambient.expanded("", text) if "${" in text else text
    except Refusal:
        return text


def passing_on(client: Client, entry: ServerEntry, names: Iterable[str]) -> ServerEntry:
    """The entry, asking the client for these variables of its shell. No value enters the file."""
    own = variables_of(entry)
    if not (wanted := [name for name in names if name not in own]):
        return entry
    if client.name == "codex":
        known = _listed_variables(entry)
        return entry | {"env_vars": known + [name for name in wanted if name not in known]}
    if client.name == "gemini":
        return entry | {"env": own | {name: f"${{{name}}}" for name in wanted}}
    return entry


def server_settings(client: Client, entry: ServerEntry, ambient: Settings) -> Settings:
    """What the entry's server will see. Our settings count only if the entry has or names them."""
    own, passed = variables_of(entry), _listed_variables(entry)
    if client.name == "gemini":  # it makes an unset variable empty
        passed = [name for name, value in own.items() if value in (f"${name}", f"${{{name}}}")]
        own = {name: value for name, value in own.items() if name not in passed}
    environ = {
        name: value
        for name, value in ambient.environ.items()
        if name in passed or not name.startswith(_OURS + client.withheld)
    }
    return Settings(environ | {name: expanded(value, ambient) for name, value in own.items()})


def _listed_variables(entry: ServerEntry) -> list[Any]:
    names = entry.get("env_vars")
    return names if isinstance(names, list) else []
