"""Why a client would not start a server whose entry is right: trust, approval and switches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from thoughtlog.adapters.cli.install.clients import Client, Place, Scope, ServerEntry
from thoughtlog.adapters.cli.install.entries import NAME
from thoughtlog.adapters.cli.install.files import UserFile
from thoughtlog.adapters.cli.install.server_list import document_of
from thoughtlog.adapters.host.repositories import (
    checkout_root,
    folders_to_checkout_root,
    repository_root,
)
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.kernel import Refusal


def obstacles(
    client: Client, scope: Scope, entry: ServerEntry, root: Path, shell: Settings
) -> Iterator[str]:
    """Each obstacle and its fix, for a client started here. `root` is the project's folder."""
    if entry.get("enabled") is False:
        yield 'The entry is switched off. Take "enabled" out of it.'
    if not (user := client.places.get("user")):
        return  # --config names a file that the client's other settings know nothing of
    try:
        if client.name == "claude-code":
            yield from _claude_code(user, scope, entry, Path.cwd(), shell)
        elif client.name == "codex" and scope == "project":
            yield from _codex(user, root)
        elif client.name == "gemini":
            yield from _gemini(user, Path.cwd(), shell)
    except Refusal as refusal:
        yield refusal.message


def hook_obstacles(client: Client, file: UserFile) -> Iterator[str]:
    """Why the client would not run the hooks in this file."""
    settings = _table(document_of(file))
    if settings.get("disableAllHooks") or _table(settings, "hooksConfig").get("enabled") is False:
        yield f"{file.path} switches all hooks off. Take that setting out."
    if client.name == "codex" and (user := client.places.get("user")):
        trusted = _table(_read(user.path), "hooks", "state")
        if not any(key.startswith(str(file.path)) for key in trusted):
            yield "Codex runs a new hook only once you trust it. Run `codex`, and then /hooks."


def _claude_code(
    user: Place, scope: Scope, entry: ServerEntry, folder: Path, shell: Settings
) -> Iterator[str]:
    root = repository_root(folder) or folder
    known = _projects(user)
    state = known.get(root, {})
    above = folders_to_checkout_root(folder) if checkout_root(folder) else [folder, *folder.parents]
    is_trusted = any(known.get(place, {}).get("hasTrustDialogAccepted") for place in [root, *above])
    if scope == "user" and "command" in entry and not is_trusted and folder != shell.home:
        yield "Claude Code starts it in a folder once you trust that. Run `claude` here to do so."
    if _names_us(state.get("disabledMcpServers")):
        yield "Claude Code has it switched off in this project. Enable it there with /mcp."
    if scope != "project":
        return
    own = shell.path("CLAUDE_CONFIG_DIR") or shell.home / ".claude"
    users = _read(own / "settings.json")
    projects = [state] + [
        _read(place / ".claude" / name)
        for place in (folder, root)
        for name in ("settings.json", "settings.local.json")
    ]
    approvals = [users, *projects] if is_trusted else [users]
    if any(_names_us(one.get("disabledMcpjsonServers")) for one in [users, *projects]):
        yield (
            "This project's entry was rejected in Claude Code. Run "
            "`claude mcp reset-project-choices`, and approve it when asked."
        )
    elif not any(
        one.get("enableAllProjectMcpServers") or _names_us(one.get("enabledMcpjsonServers"))
        for one in approvals
    ):
        yield (
            "Claude Code starts a project's server only once you approve it. Run `claude` here, "
            f"trust the folder and approve {NAME}."
        )


def _codex(user: Place, folder: Path) -> Iterator[str]:
    known = _projects(user)
    places = filter(None, [folder, checkout_root(folder), repository_root(folder)])
    levels = (known.get(place, {}).get("trust_level") for place in places)
    if next(filter(None, levels), None) != "trusted":
        yield (
            "Codex ignores a project's entry until you trust its folder. Run `codex` here and "
            f'trust it, or give it trust_level = "trusted" under [projects] in {user.path}.'
        )


def _gemini(user: Place, folder: Path, shell: Settings) -> Iterator[str]:
    users = _read(user.path)
    if not _gemini_trusts(user, users, folder, shell):
        yield (
            f"Gemini CLI starts no server in a folder that you have not trusted, such as {folder}. "
            "Run `gemini` there, and trust the folder when asked or with /permissions."
        )
    for path in dict.fromkeys([user.path, folder / ".gemini" / "settings.json"]):
        lists = _table(_read(path), "mcp")
        if _names_us(lists.get("excluded")) or not _names_us(lists.get("allowed", [NAME])):
            yield f"mcp.excluded or mcp.allowed in {path} shuts {NAME} out. Change that list."
    switches = _read(user.path.with_name("mcp-server-enablement.json"))
    if _table(switches, NAME).get("enabled") is False:
        yield f"Gemini CLI has it switched off. Run `gemini mcp enable {NAME}`."


def _gemini_trusts(user: Place, users: dict[str, Any], folder: Path, shell: Settings) -> bool:
    if (said := shell.text("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return said == "true"
    if _table(users, "security", "folderTrust").get("enabled") is False:
        return True
    usual = user.path.with_name("trustedFolders.json")
    rules = _read(shell.path("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual)
    for path in sorted(rules, key=len, reverse=True):  # the longest rule that fits decides
        covered = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        if folder.resolve().is_relative_to(covered.resolve()):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _projects(user: Place) -> dict[Path, dict[str, Any]]:
    """What Claude Code or Codex keeps about each folder."""
    known = _table(_read(user.path), "projects")
    return {Path(folder): _table(state) for folder, state in known.items()}


def _read(path: Path) -> dict[str, Any]:
    return _table(document_of(UserFile(path)))


def _table(document: Any, *keys: str) -> dict[str, Any]:
    """Empty where the file has anything else."""
    if not isinstance(document, dict):
        return {}
    return _table(document.get(keys[0]), *keys[1:]) if keys else document


def _names_us(names: object) -> bool:
    return isinstance(names, list) and NAME in names
