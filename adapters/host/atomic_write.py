"""Replaces a file so that readers see the old one or the new one, never a part."""

import os
from pathlib import Path

from thoughtlog.adapters.host.ownership import keep_owner

DRAFT_SUFFIX = ".tmp"


def write_atomically(
    path: Path, *parts: bytes, mode: int | None = None, sync: bool = False, alone: bool = False
) -> None:
    """`mode` sets the permissions before any byte is written, and `sync` survives a power loss.

    With `alone`, the caller keeps other writers out, so a draft that a kill left is used again.
    """
    name = path.name if alone else f"{os.getpid()}-{os.urandom(4).hex()}"
    draft = path.with_name(f".{name}{DRAFT_SUFFIX}")
    try:
        draft.touch(0o666 if mode is None else mode)
        with draft.open("wb") as file:
            if mode is not None:
                draft.chmod(mode)
            file.writelines(parts)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        keep_owner(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
