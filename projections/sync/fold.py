"""Folds how far a project has been synced. Its versions are read by item, and need no fold."""

from collections.abc import Iterable

from msgspec import Struct, to_builtins

from thoughtlog.kernel import Entry, Projection
from thoughtlog.projections.sync.events import FolderSynced, SyncEvent


class Progress(Struct, frozen=True):
    position: int = 0
    """Of the last sync."""
    folders: dict[bytes, tuple[int, FolderSynced]] = {}
    """The last sync with each folder, after its position."""
    rivals: dict[str, str] = {}
    """By a session that a conflict made, the session that it split from."""
    contested: dict[str, int] = {}
    """By the key of a stream of versions, the position of the last sync that found a conflict."""


def evolve(progress: Progress, entries: Iterable[Entry]) -> Progress:
    position, folders, rivals = progress.position, dict(progress.folders), dict(progress.rivals)
    contested = dict(progress.contested)
    for entry in entries:
        if isinstance(event := entry.event, FolderSynced):
            position, folders[event.folder] = entry.position, (entry.position, event)
            rivals.update(zip(event.ids, event.parents, strict=False))
            contested.update(dict.fromkeys(event.contested, entry.position))
    return Progress(position, folders, rivals, contested)


SYNC: Projection[Progress] = Projection("sync", SyncEvent, Progress(), evolve, to_builtins)
