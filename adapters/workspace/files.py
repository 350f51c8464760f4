"""The files of a workspace, as they are now or as they were in a commit."""

import os
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from thoughtlog.adapters.workspace.git import Git
from thoughtlog.adapters.workspace.outline import Outline, Scope, digest
from thoughtlog.adapters.workspace.syntax import outline_of

LARGEST_FILE = 1_000_000
_MOST_FILES_WITHOUT_GIT = 50_000
_OUTLINES_KEPT = 256
_MOST_PARTIAL_OUTLINES = 6
_CLOCK_TICK = 20_000_000
_SECOND = 1_000_000_000
# What stands in for ignore rules where there is no git, with every name that starts with a dot.
_GENERATED = frozenset({"node_modules", "__pycache__", "venv", "build", "dist", "target"})


class Source:
    """One version of one file. `data` is None if the file is too large, or cannot be read."""

    def __init__(self, path: str, data: bytes | None) -> None:
        self.path = path
        self.data = data
        self.file_digest = "" if data is None else digest(data)
        self._partial: dict[str, Outline] = {}

    @cached_property
    def outline(self) -> Outline | None:
        """None unless it is text."""
        return None if self.data is None or b"\0" in self.data else outline_of(self.path, self.data)

    def named(self, name: str) -> list[Scope]:
        """Like its outline's, but it reads few tokens: all take three times as long as parsing."""
        word = name.rpartition(".")[2]
        outline = self._partial.get(word)
        is_worth_it = "outline" not in vars(self) and len(self._partial) < _MOST_PARTIAL_OUTLINES
        if not outline and is_worth_it and self.data and b"\0" not in self.data:
            outline = self._partial[word] = outline_of(self.path, self.data, word)
            if not outline.is_partial:
                self.outline = outline
        outline = outline or self.outline
        return outline.named(name) if outline else []

    @cached_property
    def digest(self) -> str:
        return self.outline.whole.digest if self.outline else self.file_digest


class Files(ABC):
    def __init__(self) -> None:
        self._source = lru_cache(_OUTLINES_KEPT)(self._load)

    def source(self, path: str) -> Source | None:
        """None if there is no such file."""
        stamp = self.stamp(path)
        return None if stamp is None else self._source(path, stamp)

    def _load(self, path: str, stamp: str) -> Source | None:
        return Source(path, self.contents([path])[0])

    @abstractmethod
    def stamp(self, path: str) -> str | None:
        """Differs whenever the file's content may. None if there is no such file."""

    @abstractmethod
    def contents(self, paths: Sequence[str]) -> list[bytes | None]: ...

    @abstractmethod
    def paths(self) -> list[str]:
        """The paths of all files that are not ignored."""

    @abstractmethod
    def ignores(self, path: str) -> bool: ...

    @abstractmethod
    def commit(self) -> str: ...


class WorkingFiles(Files):
    """A link is not a file here, and nothing is read through one."""

    def __init__(self, root: Path, git: Git) -> None:
        super().__init__()
        self._root = str(root).rstrip(os.sep)
        self._git = git

    def stamp(self, path: str) -> str | None:
        try:
            found = os.lstat(f"{self._root}/{path}")
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(found.st_mode):
            return None
        written, now = max(found.st_mtime_ns, found.st_ctime_ns), time.time_ns()
        # A second write within one tick of the file system's clock would leave the same times.
        tick = _CLOCK_TICK if written % _SECOND else 2 * _SECOND
        unsettled = now if abs(now - written) < tick else ""
        return f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size} {found.st_ino} {unsettled}"

    def contents(self, paths: Sequence[str]) -> list[bytes | None]:
        return [self._read(path) if self._is_inside(path) else None for path in paths]

    def _load(self, path: str, stamp: str) -> Source | None:
        return Source(path, self._read(path)) if self._is_inside(path) else None

    def _is_inside(self, path: str) -> bool:
        """Stored anchors may come from anyone, so their paths are not trusted."""
        file = f"{self._root}/{path}".replace("/", os.sep)
        return os.path.realpath(file) == file and ".git" not in path.lower().split("/")

    def _read(self, path: str) -> bytes | None:
        try:
            with open(f"{self._root}/{path}", "rb") as opened:  # noqa: PTH123
                small = os.fstat(opened.fileno()).st_size <= LARGEST_FILE
                return opened.read() if small else None
        except OSError:
            return None

    def paths(self) -> list[str]:
        listed = self._git.listed()
        return self._walk() if listed is None else listed

    def _walk(self) -> list[str]:
        paths: list[str] = []
        for folder, folders, names in os.walk(f"{self._root}/"):
            folders[:] = sorted(name for name in folders if not _is_skipped(name))
            start = f"{folder[len(self._root) :]}/".replace(os.sep, "/").lstrip("/")
            paths += (start + name for name in names if name[0] != "." and name.isprintable())
            if len(paths) > _MOST_FILES_WITHOUT_GIT:
                break
        return paths

    def ignores(self, path: str) -> bool:
        if ".git" in path.lower().split("/"):
            return True
        ignored = self._git.ignores(path)
        return any(map(_is_skipped, path.split("/"))) if ignored is None else ignored

    def commit(self) -> str:
        return self._git.head()


class CommitFiles(Files):
    """Read from git's objects, with no checkout."""

    def __init__(self, git: Git, commit: str) -> None:
        super().__init__()
        self._git = git
        self._commit = commit
        self._blobs = git.blobs(commit)

    def stamp(self, path: str) -> str | None:
        return self._blobs[path][0] if path in self._blobs else None

    def contents(self, paths: Sequence[str]) -> list[bytes | None]:
        small = [path for path in paths if self._blobs[path][1] <= LARGEST_FILE]
        blobs = self._git.contents([self._blobs[path][0] for path in small])
        read = dict(zip(small, blobs, strict=True))
        return [read.get(path) for path in paths]

    def paths(self) -> list[str]:
        return list(self._blobs)

    def ignores(self, path: str) -> bool:
        return False

    def commit(self) -> str:
        return self._commit


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _GENERATED or not name.isprintable()
