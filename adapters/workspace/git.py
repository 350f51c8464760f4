"""What git knows about a workspace. Every question only reads, and gives None if git cannot say."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from thoughtlog.adapters.host.git import run_git
from thoughtlog.adapters.host.repositories import first_line, git_folder

_SECONDS = 60
_UNFINISHED = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
# Git sets these for its hooks, and they would point it at another repository than the workspace's.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_BLAMED = re.compile(rb"^([0-9a-f]{40,64}) \d+ \d+", re.MULTILINE)
_COMMITTED = re.compile(
    rb"^([0-9a-f]{40,64}) [\d ]+\n(?:(?:author|committer)[ -].*\n)+?committer-time (-?\d+)",
    re.MULTILINE,
)


class Commit(NamedTuple):
    time: int
    """In milliseconds."""
    name: str


class Edit(NamedTuple):
    author: str
    time: int
    """In milliseconds."""
    commit: str
    subject: str


class Git:
    """Paths are relative to `root`, which may be a folder within the checkout."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = git_folder(root)
        self._head: tuple[object, str] = (None, "")
        # A folder that the checkout around it ignores is no part of that checkout.
        if self._folder and not (root / ".git").exists() and self.ignores(""):
            self._folder = None

    def head(self) -> str:
        """The current commit, or "". Git is asked again only after HEAD's files have changed."""
        if self._folder is None:
            return ""
        head, shared, tables = self._head_files
        target = first_line(head)
        branch = first_line(shared / target.removeprefix("ref: "))
        times = [each.stat().st_mtime_ns for each in tables if os.access(each, os.F_OK)]
        state = (target, branch, times)
        if state != self._head[0]:
            self._head = (state, self.resolve("HEAD") or "")
        return self._head[1]

    @cached_property
    def _head_files(self) -> tuple[Path, Path, tuple[Path, ...]]:
        """HEAD, the folder that worktrees share, and the tables that may hold a branch."""
        assert self._folder
        own, shared = self._folder, self._folder / first_line(self._folder / "commondir")
        return own / "HEAD", shared, (shared / "packed-refs", shared / "reftable", own / "reftable")

    def lineage(self) -> str:
        """The first commit, and the root's place in the checkout. Empty in a shallow clone."""
        first = self._line("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
        if not first or self.is_shallow():
            return ""
        return f"{first} {self._line('rev-parse', '--show-prefix') or ''}"

    def is_shallow(self) -> bool:
        return self._line("rev-parse", "--is-shallow-repository") == "true"

    def is_midway(self) -> bool:
        """Whether a rebase, merge, cherry-pick or revert has stopped part of the way."""
        folder = self._folder
        return bool(folder) and any(os.access(f"{folder}/{name}", os.F_OK) for name in _UNFINISHED)

    def resolve(self, revision: str) -> str | None:
        return self._line("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit_at(self, time: datetime) -> str | None:
        """The last commit of the current branch at that time."""
        before = f"--min-age={int(time.timestamp())}"
        return self._line("rev-list", "-1", "--first-parent", before, "HEAD", "--")

    def fork_point(self, commit: str) -> str | None:
        return self._line("merge-base", "--end-of-options", commit, "HEAD")

    def line_commits(self, path: str) -> list[Commit | None] | None:
        """For each line of a file, the commit that last wrote it, or None if none has yet."""
        output = self._run("blame", "--porcelain", "-w", "--no-textconv", "--", path)
        if output is None:
            return None
        times = {name: int(second) * 1000 for name, second in _COMMITTED.findall(output)}
        names = _BLAMED.findall(output)
        return [Commit(times[name], name.decode()) if name.strip(b"0") else None for name in names]

    def listed(self) -> list[str] | None:
        """Every file that is tracked, or new and not ignored."""
        return self._paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def changed_since(self, commit: str) -> set[str] | None:
        """Files that differ from a commit's, with new ones and both names of a renamed one."""
        options = ("--name-only", "-z", "--no-renames", "--relative", "--end-of-options")
        with ThreadPoolExecutor(1) as pool:  # each walks the whole checkout
            new = pool.submit(self._paths, "ls-files", "-z", "--others", "--exclude-standard")
            changed = self._paths("diff", *options, commit, "--")
        return None if changed is None else {*changed, *(new.result() or ())}

    def ignores(self, path: str) -> bool | None:
        output = self._run(
            "check-ignore", "--", f"./{path}" if path else str(self._root), exit_codes=(0, 1)
        )
        return None if output is None else bool(output)

    def blobs(self, commit: str) -> dict[str, tuple[str, int]]:
        """The id and size of each regular file in a commit."""
        entries = self._paths("ls-tree", "-r", "-z", "--long", "--end-of-options", commit) or ()
        rows = ((*entry.split("\t", 1)[0].split(), entry.split("\t", 1)[1]) for entry in entries)
        return {row[4]: (row[2], int(row[3])) for row in rows if row[0].startswith("100")}

    def contents(self, blobs: Sequence[str]) -> list[bytes | None]:
        output = self._run("cat-file", "--batch", stdin="\n".join([*blobs, ""]).encode()) or b""
        contents: list[bytes | None] = []
        at = 0
        for _ in blobs:
            end = output.find(b"\n", at)
            size = output[at:end].rpartition(b" ")[2]
            contents.append(output[end + 1 : end + 1 + int(size)] if size.isdigit() else None)
            at = end + (int(size) + 2 if size.isdigit() else 1)
        return contents

    def content_at(self, commit: str, path: str) -> bytes | None:
        return self._run("cat-file", "blob", "--end-of-options", f"{commit}:./{path}")

    def size_at(self, commit: str, path: str) -> int | None:
        size = self._line("cat-file", "-s", "--end-of-options", f"{commit}:./{path}")
        return None if size is None else int(size)

    def commits_after(self, commit: str, path: str) -> list[str]:
        """The current branch's commits that changed a file after `commit`, oldest first."""
        since = ("--reverse", "--end-of-options", f"{commit}..HEAD")
        return (self._line("rev-list", *since, "--", f":(literal){path}") or "").split()

    def last_edit(self, commit: str, path: str) -> Edit | None:
        """The latest of `commits_after`."""
        shape = ("-1", "--no-show-signature", "--format=%an%x00%ct%x00%H%x00%s%x00")
        since = ("--end-of-options", f"{commit}..HEAD", "--", f":(literal){path}")
        if not (fields := self._paths("log", *shape, *since)):
            return None
        return Edit(fields[0], int(fields[1]) * 1000, fields[2], fields[3])

    def is_uncommitted(self, path: str) -> bool:
        return bool(self._run("status", "--porcelain", "--", f":(literal){path}"))

    def _line(self, *arguments: str) -> str | None:
        return (self._run(*arguments) or b"").decode().strip() or None

    def _paths(self, *arguments: str) -> list[str] | None:
        output = self._run(*arguments)
        return None if output is None else output.decode(errors="replace").split("\0")[:-1]

    def _run(
        self, *arguments: str, stdin: bytes = b"", exit_codes: tuple[int, ...] = (0,)
    ) -> bytes | None:
        if self._folder is None:
            return None
        environ = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environ |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        command = ["-C", str(self._root), "-c", "core.fsmonitor=false", *arguments]
        return run_git(command, environ, _SECONDS, stdin=stdin, exit_codes=exit_codes)
