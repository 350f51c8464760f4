"""The folder whose files can be grounds."""

import os
import platform
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from thoughtlog.adapters.workspace.cache import Cache
from thoughtlog.adapters.workspace.cited import Citation, relative_path
from thoughtlog.adapters.workspace.delegates import delegates_of
from thoughtlog.adapters.workspace.files import CommitFiles, Files, Source, WorkingFiles
from thoughtlog.adapters.workspace.found import find_anchors
from thoughtlog.adapters.workspace.git import Commit, Edit, Git
from thoughtlog.adapters.workspace.index import Index
from thoughtlog.adapters.workspace.judging import scope_today
from thoughtlog.adapters.workspace.outline import digest
from thoughtlog.adapters.workspace.verdicts import Checker
from thoughtlog.adapters.workspace.watch import Watch
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.anchors.code import Place
from thoughtlog.projections.anchors.shapes import Anchor, Verdict

if TYPE_CHECKING:
    from thoughtlog.adapters.workspace.excerpts import Excerpt, Excerpts

_CACHE_FORMAT = 2


class Workspace:
    """The constructor reads no code. Threads may share an instance."""

    def __init__(self, root: Path, cache_folder: Path | None = None) -> None:
        self.root = root.resolve()
        self._git = Git(self.root)
        self.cache = Cache(cache_folder and cache_folder / f"{self.id}-{_CACHE_FORMAT}.sqlite")
        self._files = WorkingFiles(self.root, self._git)
        self._index = Index(self._files, self.cache)
        self._checker = Checker(self._files, self._git, self._index, self.cache)
        self._lineage: str | None = None
        self._past = lru_cache(4)(self._read_commit)

    @cached_property
    def id(self) -> str:
        """Names this checkout on this machine, whichever branch it is on."""
        return digest(os.fsencode(f"{platform.node()}\0{os.path.normcase(self.root)}"))

    def cite(self, ref: str, field: str = "basedOn", commit: str | None = None) -> Anchor:
        """The anchor of a `file:` reference or a bare path, now or as of a commit."""
        files, index = self._past(commit) if commit else (self._files, self._index)
        return self._signed(Citation(self.root, files, index, ref, field).anchor())

    def find(self, text: str, commit: str | None = None) -> tuple[Anchor, ...]:
        """The anchors of what a text names, now or as of a commit."""
        files, index = self._past(commit) if commit else (self._files, self._index)
        return tuple(map(self._signed, find_anchors(self.root, files, index, text)))

    def delegates(self, cited: Anchor) -> tuple[Anchor, ...]:
        """The anchors of what a cited symbol hands its work to."""
        found = delegates_of(self._files, self._index, cited) if self.owns(cited) else ()
        return tuple(map(self._signed, found))

    def place_of(self, anchor: Anchor) -> Place:
        """Where to cite its code today, wherever that has gone."""
        (verdict,) = self.check([anchor])
        if verdict is None or (source := self._files.source(verdict.path)) is None:
            return Place(anchor.ref)
        today = structs.replace(anchor, path=source.path)
        if scope := scope_today(anchor, verdict, source):
            last = scope.outline.lines[scope.spans[0][1] - 1] if anchor.last_line else 0
            today = structs.replace(today, symbol=scope.name, line=scope.line, last_line=last)
        elif anchor.last_line:
            lines = self._excerpts.lines_today(anchor, source)
            if not lines:
                raise Refusal("unknown_lines", f"The lines of {anchor.ref} are gone.")
            today = structs.replace(today, line=lines.start + 1, last_line=lines.stop)
        if today.symbol or today.last_line:
            return Place(today.ref, len(scope.parts) if scope and today.symbol else 0)
        return Place(today.ref, len(source.outline.scopes(with_keys=True)) if source.outline else 0)

    def owns(self, anchor: Anchor) -> bool:
        """False if it is known to be about another repository's code."""
        if anchor.checkout == self.id or not anchor.repository:
            return True
        return self._repository() in ("", anchor.repository)

    def check(self, anchors: Sequence[Anchor]) -> list[Verdict | None]:
        """A verdict for each. None means that it cannot be told now, so the last one stands."""
        return self._checker.check(anchors)

    def excerpt(self, anchor: Anchor) -> "Excerpt":
        """Its lines today, compared with those that it was made from if git has them."""
        return self._excerpts.of(anchor)

    @cached_property
    def _excerpts(self) -> "Excerpts":
        from thoughtlog.adapters.workspace.excerpts import Excerpts

        return Excerpts(self.root, self._files, self._git, self._checker)

    def watch(self) -> Watch:
        return Watch(self.root, self._files.stamp)

    def source(self, path: str) -> Source:
        """Without data if it is gone. Its outline is the one that a check has made, if any."""
        return self._files.source(path) or Source(path, None)

    def has_file(self, path: str) -> bool:
        return self._files.stamp(self.relative(path) or "") is not None

    def prepare(self) -> None:
        """Builds the index of names, which the first `find` would otherwise wait for."""
        self._repository()
        self._index.sweep()

    def relative(self, path: str) -> str | None:
        """A path as anchors spell it. None if it is outside."""
        return relative_path(self.root, path)

    def commit(self) -> str | None:
        return self._git.head() or None

    def commit_at(self, time: datetime) -> str | None:
        return self._git.commit_at(time)

    def line_commits(self, path: str) -> list[Commit | None]:
        """The commit that last wrote each line, or None. Empty if git does not track the file."""
        inside = self.relative(path)
        return (self._git.line_commits(inside) or []) if inside else []

    def edits(self, commit: str, path: str) -> tuple[Edit | None, bool]:
        """The last commit since `commit` that changed a file, and whether it has changed again."""
        last = self._git.last_edit(commit, path) if commit else None
        return last, self._git.is_uncommitted(path)

    def is_shallow(self) -> bool:
        return self._git.is_shallow()

    def changed_since(self, revision: str, field: str = "--since") -> set[str]:
        """The paths changed since this branch left `revision`, with uncommitted work."""
        commit = self._resolve(revision, field)
        return self._git.changed_since(self._git.fork_point(commit) or commit) or set()

    def close(self) -> None:
        self.cache.close()

    def _signed(self, anchor: Anchor) -> Anchor:
        return structs.replace(anchor, checkout=self.id, repository=self._repository(anchor.commit))

    def _repository(self, head: str | None = None) -> str:
        """The same in every clone and worktree. Empty if git cannot tell."""
        if self._lineage is None and (self._git.head() if head is None else head):
            self._lineage = (lineage := self._git.lineage()) and digest(os.fsencode(lineage))
        return self._lineage or ""

    def _read_commit(self, revision: str) -> tuple[Files, Index]:
        files = CommitFiles(self._git, self._resolve(revision, "commit"))
        return files, Index(files, self.cache, tidy=False)

    def _resolve(self, revision: str, field: str) -> str:
        if commit := self._git.resolve(revision):
            return commit
        cause = "Give a branch, tag or commit that this checkout has fetched"
        cause = cause if self._git.head() else "The workspace has no git history"
        message = f"{field}: git knows no revision {quoted(revision)}. {cause}."
        raise Refusal("unknown_revision", message, field)
