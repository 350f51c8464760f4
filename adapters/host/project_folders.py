"""`projects.json`: the saved choice of a project per repository, and each folder's project."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

import msgspec
from msgspec import Struct

from thoughtlog.adapters.host.atomic_write import write_atomically
from thoughtlog.adapters.host.folder_identity import identity_of, mark
from thoughtlog.adapters.host.ownership import keep_owner, make_folder
from thoughtlog.adapters.host.repositories import repository_root
from thoughtlog.kernel import Refusal

_LOCK_SECONDS = 10


class Folder(Struct, omit_defaults=True):
    path: str
    """Where it was last seen. It may also be a memory file's path."""
    project: str
    identity: str | None = None
    chosen: bool = False
    """It has its own project even where no setting says so."""


class Saved(Struct, rename="camel"):
    per_repository: bool = False
    folders: list[Folder] = []

    @property
    def has_choice(self) -> bool:
        return self.per_repository or any(one.chosen for one in self.folders)

    def chosen(self, start: Path, home: Path) -> Path | None:
        """The folder whose project the choice gives to work in `start`, if it gives one."""
        root = repository_root(start)
        if root == home.resolve():  # it tracks dotfiles, and holds everything
            root = None
        if root and self.per_repository:
            return root
        places = [root] if root else [start, *start.parents]
        return next((one for one in places if (known := self.find(one)) and known.chosen), None)

    def find(self, path: Path) -> Folder | None:
        """Finds a folder by its identity, or else by its path, as for a new clone in its place."""
        identity = identity_of(path)
        same = (one for one in self.folders if identity and one.identity == identity)
        there = (one for one in self.folders if one.path == str(path))
        return next(chain((one for one in same if not _is_copy(path, one)), there), None)

    def note(self, path: Path, is_used: Callable[[str], bool]) -> Folder:
        """Adds or updates the folder's entry, and returns it."""
        folder, identity = self.find(path), identity_of(path)
        others = {one.identity for one in self.folders if one is not folder}
        if identity is None or identity in others:
            with suppress(OSError):
                mark(path)
        if folder is None:
            real = str(path.resolve())
            first = real if not is_used(str(path)) and is_used(real) else str(path)
            # A folder that has moved away keeps its project, and with it the name of its old path.
            taken = {one.project for one in self.folders if _is_there(one)}
            names = chain([first], (f"{first} ({number})" for number in count(2)))
            folder = Folder(str(path), next(name for name in names if name not in taken))
            self.folders.append(folder)
        folder.identity = identity_of(path)
        if identity_of(Path(folder.path)) != folder.identity:
            folder.path = str(path)
        return folder


class ProjectFolders:
    def __init__(self, store_dir: Path) -> None:
        self.path = store_dir / "projects.json"

    def read(self) -> Saved:
        if not os.access(self.path, os.F_OK):  # a folder out of reach is the store's to report
            return Saved()
        try:
            return msgspec.convert(json.loads(self.path.read_bytes()), Saved)
        except (OSError, ValueError) as error:
            raise Refusal(
                "invalid_file",
                f"{self.path} cannot be read ({error}), so the project is unknown. Repair it, or "
                "delete it and run `thoughtlog projects per-repository on`.",
            ) from None

    def project_of(self, name: str, is_used: Callable[[str], bool]) -> str:
        """The project that a path stands for. `is_used` says whether a project holds anything."""
        path, saved = Path(name), self.read()
        known = saved.find(path)
        is_new = all(name not in (one.path, one.project) for one in saved.folders)
        if is_new and (known or name != str(path)) and is_used(name):
            return name  # it got a history of its own while folders were not followed
        if known and known.identity == identity_of(path) and _is_there(known):
            return known.project
        is_left = not is_new and not path.exists()  # the project's name, though its folder moved
        if not known and (is_left or not path.parent.is_dir()):
            return name
        with suppress(OSError), self.changing() as saved:
            known = saved.note(path, is_used)
        return known.project if known else name

    def copy_to(self, store_dir: Path) -> None:
        if self.path.exists():
            write_atomically(store_dir / self.path.name, self.path.read_bytes(), mode=0o600)

    @contextmanager
    def changing(self) -> Iterator[Saved]:
        from filelock import FileLock

        make_folder(self.path.parent)
        with FileLock(self.path.with_suffix(".lock"), _LOCK_SECONDS, mode=0o600):
            keep_owner(self.path.with_suffix(".lock"))
            yield (saved := self.read())
            text = json.dumps(msgspec.to_builtins(saved), indent=2) + "\n"
            write_atomically(self.path, text.encode(), mode=0o600, sync=True, alone=True)


def _is_there(folder: Folder) -> bool:
    return folder.identity is not None and identity_of(Path(folder.path)) == folder.identity


def _is_copy(path: Path, original: Folder) -> bool:
    """A repository that was copied whole has the identity of one that is still in its place."""
    place = Path(original.path)
    return _is_there(original) and place.is_dir() and not place.samefile(path)
