"""Notices when a store that this process has used loses records, or is swapped for another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from thoughtlog.kernel.log.record import CLOCK_LABEL, Head, read_header
from thoughtlog.kernel.refusal import StoreFault

HashAt = Callable[[int], bytes | None]
"""The hash that the record at a position states. None if there is no such record."""


class Seen(NamedTuple):
    """What a process knows of a history."""

    head: Head = Head()
    first: bytes | None = None
    """The hash of the first record, which tells one history from another."""

    def is_undone_by(self, head: Head, hash_at: HashAt) -> bool:
        """Whether records were lost, as by a restore, and the generation does not say so yet."""
        return (
            head.generation == self.head.generation
            and head != self.head
            and not self._is_held(hash_at)
        )

    def followed_by(self, head: Head, hash_at: HashAt, location: str) -> "Seen":
        """Refuses the head of another history, such as a new store in the place of a moved one."""
        if head.generation == self.head.generation and self.first:
            return Seen(head, self.first)
        first = hash_at(1) if head.position else None
        if self.first and first != self.first and not self._is_held(hash_at):
            raise gone(location, "has been replaced by another one")
        return Seen(head, first)

    def extended_by(self, records: Sequence[bytes]) -> "Seen | None":
        """Once this process has appended them. None if only the store can tell its new head."""
        if not self.first or len(records) != 1:
            return None
        record_hash, header = read_header(self.head.position + 1, records[0])
        if header.position != self.head.position + 1 or CLOCK_LABEL in header.labels:
            return None
        head = Head(header.position, record_hash, header.time, self.head.generation)
        return Seen(head, self.first)

    def _is_held(self, hash_at: HashAt) -> bool:
        return not self.head.position or hash_at(self.head.position) == self.head.hash


def gone(location: str, how: str = "has been moved or deleted") -> StoreFault:
    return StoreFault(
        "store_unavailable",
        f"The store that this process was using in {location} {how}, so nothing was changed. "
        "Put it back, or restart the client to use whatever is there.",
    )
