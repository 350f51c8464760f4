"""What stays the same about a folder when it is renamed, moved or reached by a link."""

import os
import struct
import sys
from pathlib import Path

from thoughtlog.adapters.host.repositories import is_git_dir

_MARKER = "thoughtlog-id"
# From statx(2).
_AT_FDCWD, _STATX_BTIME, _STATX_BYTES, _BTIME_OFFSET = -100, 0x800, 256, 80


def identity_of(path: Path) -> str | None:
    """None if it has none yet. A file, which need not exist, goes by its folder and its name."""
    try:
        if git := _git_folder(path):
            return (git / _MARKER).read_text("ascii", "replace").strip() or None
        folder, name = (path, "") if path.is_dir() else (path.parent, path.name)
        born = _birth_time(folder)  # since a new folder often gets a deleted one's inode
        return f"{folder.stat().st_ino}-{born}/{name}" if born else None
    except OSError:
        return None


def mark(path: Path) -> None:
    """Gives a repository a new identity, in a file that moves with it to any disk."""
    if git := _git_folder(path):
        (git / _MARKER).write_text(f"{os.urandom(16).hex()}\n", "ascii")


def _git_folder(path: Path) -> Path | None:
    """That of a main checkout, or a bare repository itself."""
    return next((one for one in (path / ".git", path) if is_git_dir(one)), None)


def _birth_time(folder: Path) -> float | None:
    if sys.platform == "linux":  # where os.stat does not give it
        import ctypes

        found = ctypes.create_string_buffer(_STATX_BYTES)
        if statx := getattr(ctypes.CDLL(None), "statx", None):
            statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, found)
        seconds, nanoseconds = struct.unpack_from("qI", found, _BTIME_OFFSET)
        return int(seconds * 10**9 + nanoseconds)
    status = folder.stat()
    return getattr(status, "st_birthtime", status.st_ctime)  # on Windows, ctime is the creation
