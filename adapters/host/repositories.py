"""Finds the git repository that holds a folder, without running git."""

import os
from pathlib import Path


def checkout_root(start: Path) -> Path | None:
    """The top folder of the checkout or worktree that holds `start`."""
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def git_folder(start: Path) -> Path | None:
    """Where git keeps that checkout's state. In a worktree or a submodule, `.git` only names it."""
    if (root := checkout_root(start)) is None:
        return None
    marker = root / ".git"
    return root / first_line(marker).removeprefix("gitdir:").strip() if marker.is_file() else marker


def first_line(path: Path) -> str:
    """The first line of one of git's own files. Empty if it cannot be read."""
    try:
        return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
    except OSError:
        return ""


def repository_root(start: Path) -> Path | None:
    """Like `checkout_root`, but all worktrees give the main checkout, or their bare repository."""
    own = git_folder(start)
    if own and own.name != ".git" and own.parent.name == "worktrees":
        shared = own.resolve().parents[1]
        return shared.parent if shared.name.startswith(".") else shared
    return checkout_root(start)


def is_git_dir(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def folders_to_checkout_root(start: Path) -> list[Path]:
    """`start` and its parents within the checkout. Outside of one, only `start`."""
    folders = [start, *start.parents]
    return folders[: folders.index(checkout_root(start) or start) + 1]
