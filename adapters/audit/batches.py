"""The quick way over batches of records in which there is nothing to note, also in a worker."""

from contextlib import closing
from hashlib import sha256
from typing import NamedTuple

import msgspec

from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.stores import open_log
from thoughtlog.adapters.stores.suspension import suspension
from thoughtlog.kernel.log.port import Row
from thoughtlog.kernel.log.record import stated_hash

_parts = msgspec.msgpack.Decoder(tuple[bytes, bytes, msgspec.Raw, msgspec.Raw]).decode


class Link(NamedTuple):
    """A place in the chain."""

    position: int
    hash: bytes


def end_if_whole(start: Link, batch: list[Row], earlier: bytes | None) -> Link | None:
    """None if a record is missing, damaged or rewritten, or has the hash `earlier`."""
    previous = start.hash
    if batch[-1][0] != start.position + len(batch):
        return None
    try:
        for _, stored in batch:
            stated, digest, header, body = _parts(stored)
            if (
                sha256(previous + digest + header).digest() != stated
                or sha256(body).digest() != digest
                or (earlier and stated.startswith(earlier))
            ):
                return None
            previous = stated
    except msgspec.DecodeError:
        return None
    return Link(batch[-1][0], previous)


def whole_batches(
    settings: Settings, location: str, after: int, upto: int, earlier: bytes | None
) -> dict[Link, Link]:
    """A worker's job: the end of each whole batch, by its start. The starts are taken on trust."""
    suspension.defer()
    found = {}
    with closing(open_log(settings)) as log:
        batch = log.scan(after - 1, after) if log.location == location else []
        while batch:
            start = Link(batch[-1][0], stated_hash(batch[-1][1]))
            batch = log.scan(start.position, upto)
            if not batch or batch[-1][0] <= start.position:
                break
            if end := end_if_whole(start, batch, earlier):
                found[start] = end
    return found
