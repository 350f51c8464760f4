"""Tells which of some files may have changed since it was last asked."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from thoughtlog.adapters.host.inotify import Inotify
from thoughtlog.adapters.stores.mounts import linux_mounts

_FEWEST_WORTH_NOTIFYING = 32
# Where every change is made through this kernel. Network and container mounts send no events.
_LOCAL = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay"})


class Watch:
    """A look costs a `stat` for each file, or on Linux one system call for them all."""

    def __init__(self, root: Path, stamp: Callable[[str], str | None]) -> None:
        self._root, self._stamp = root, stamp
        self._stamps: dict[str, str | None] = {}
        self._notifier: _Notifier | None = None
        self._may_notify = sys.platform == "linux"

    def add(self, paths: Iterable[str]) -> None:
        """Call it before reading them, so that no change falls between."""
        new = [path for path in paths if path not in self._stamps]
        self._notify_of(new)
        self._stamps.update((path, self._stamp(path)) for path in new)

    def stamp(self, path: str) -> str | None:
        """The file's stamp from before it was last read."""
        return self._stamps[path]

    def changed(self) -> set[str]:
        named = self._notifier.changed() if self._notifier else None
        if named is not None:
            return {path for path in named if path in self._stamps}
        self.close()
        if self._may_notify and len(self._stamps) >= _FEWEST_WORTH_NOTIFYING:
            self._notify_of(self._stamps, start=True)
        old, self._stamps = self._stamps, {path: self._stamp(path) for path in self._stamps}
        return {path for path, stamp in self._stamps.items() if stamp != old[path]}

    def close(self) -> None:
        if self._notifier:
            self._notifier.close()
        self._notifier = None

    def _notify_of(self, paths: Iterable[str], *, start: bool = False) -> None:
        try:
            if start:
                self._notifier = _Notifier(self._root)
            if self._notifier:
                self._notifier.add(paths)
        except OSError:  # no watches left, or a file system that sends no events
            self.close()
            self._may_notify = False


class _Notifier:
    """The kernel queues an event before the write returns, so no change is ever seen late."""

    def __init__(self, root: Path) -> None:
        if _file_systems(root) - _LOCAL:
            raise OSError("not a local file system")
        self._root, self._inotify = root, Inotify()
        self._folders: set[str] = set()
        self._watched: dict[int, str] = {}

    def add(self, paths: Iterable[str]) -> None:
        for own in {path.rpartition("/")[0] for path in paths} - self._folders:
            for folder in map(str, reversed(PurePosixPath(own, "file").parents)):
                self._watch("" if folder == "." else folder)

    def changed(self) -> set[str] | None:
        """None if events were lost, or a folder on the way to a file was itself changed."""
        paths = set()
        for watch, name in self._inotify.events():
            if not name or watch not in self._watched:
                return None
            paths.add(f"{self._watched[watch]}/{name}".lstrip("/"))
        return paths if paths.isdisjoint(self._folders) else None

    def close(self) -> None:
        self._inotify.close()

    def _watch(self, folder: str) -> None:
        """A folder that is missing needs no watch: its parent reports its return."""
        if folder in self._folders:
            return
        self._folders.add(folder)
        path = self._root / folder
        if os.path.realpath(path) == str(path) and os.path.isdir(path):  # noqa: PTH112
            self._watched[self._inotify.watch(path)] = folder


def _file_systems(root: Path) -> set[str]:
    """The type of the mount that holds `root`, and those of the mounts within it."""
    table = Path("/proc/self/mounts").read_text("utf-8", "replace")
    mounts = {Path(point): kind for point, kind in linux_mounts(table)}
    own = next((folder for folder in (root, *root.parents) if folder in mounts), None)
    inner = {kind for folder, kind in mounts.items() if folder.is_relative_to(root)}
    return inner | {mounts[own] if own else "unknown"}
