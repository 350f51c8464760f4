"""The port that every store implements. The stores' conformance tests are its contract."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import msgspec

from thoughtlog.kernel.log.record import (
    GENESIS,
    REDACTION_LABEL,
    Head,
    Header,
    Record,
    chain,
    damaged,
    read_header,
    read_record,
    stated_hash,
    unseal,
)
from thoughtlog.kernel.refusal import StoreFault

Row = tuple[int, bytes]
"""A position and the stored bytes of its record."""

# A batch ends with the row that reaches either.
BATCH_ROWS = 512
BATCH_BYTES = 4 * 1024 * 1024


class Filing(NamedTuple):
    """One entry of the index: a record is filed under each label in its header."""

    label: str
    position: int
    note: bytes


class Log(Protocol):
    """Records at gapless positions from 1. Every method is safe from any thread or process.

    The listing methods return one batch, so that no scan keeps writers waiting.
    Only an empty batch means the end. Failures are `StoreFault`.
    """

    location: str
    """Names the store in messages. It holds no password."""

    def exists(self) -> bool:
        """Whether there is a store yet. Every other method creates one if need be."""

    def head(self) -> Head:
        """Refuses once the store is gone or is another. A loss of records renews the generation."""

    def wait(self, seen: Head, timeout: float) -> Head:
        """The head as soon as it differs from `seen`, or after `timeout` seconds."""

    def scan(self, after: int, upto: int) -> list[Row]:
        """Records with `after < position <= upto`, in order."""

    def labelled(self, label: str, after: int, upto: int) -> list[Row]:
        """Those of them that are filed under `label`. Only the last batch may be short of full."""

    def latest(self, prefix: str, upto: int, after_label: str = "") -> list[Filing]:
        """The last filing up to `upto` of each label that starts with `prefix`, by label."""

    def index(self, after: Filing | None) -> list[Filing]:
        """Every filing past `after`, by label and then by position."""

    def exclusive(self) -> AbstractContextManager[None]:
        """Keep all other writers out. The holder may read and append, and may enter again."""

    def append(self, records: Sequence[bytes]) -> None:
        """Store all or none. Their positions must follow the head.

        A record with the label `clock` changes the generation.
        They are durable once this has returned and `exclusive`, if held, has ended without error.
        """

    def rewrite(
        self, edit: Callable[[int, bytes], bytes], closing: Callable[[Head], Sequence[bytes]]
    ) -> None:
        """Put `edit(position, stored)` for every record, then append `closing(head)`, all or none.

        Others go on reading and writing, and what they write meanwhile is edited too. An edit
        keeps the hash and the header. The generation changes, and the old bytes are given up.
        """

    def reindex(self) -> None:
        """Build the index again from the records' headers."""

    def check_storage(self) -> None:
        """Refuse if what lies beneath the records is damaged, such as a file's pages."""

    def check_keys(self) -> None:
        """Refuse if a record or a filing is there, but cannot be looked up."""

    def close(self) -> None: ...


_vouched: "WeakKeyDictionary[Log, set[tuple[int, bytes]]]" = WeakKeyDictionary()


def rows(log: Log, after: int, upto: int, label: str | None = None) -> Iterator[Row]:
    """Refuses at a record that fails its digest."""
    return (require_intact(log, row) for row in unchecked_rows(log, after, upto, label))


def unchecked_rows(log: Log, after: int, upto: int, label: str | None = None) -> Iterator[Row]:
    while after < upto:
        batch = log.scan(after, upto) if label is None else log.labelled(label, after, upto)
        if not batch:
            return
        yield from batch
        if label and len(batch) < BATCH_ROWS and sum(len(row[1]) for row in batch) < BATCH_BYTES:
            return
        after = batch[-1][0]


def records(log: Log, after: int, upto: int, label: str | None = None) -> Iterator[Record]:
    return (read_record(*row) for row in rows(log, after, upto, label))


def record_at(log: Log, position: int) -> Record:
    return read_record(*require_intact(log, require_rows(log, position - 1, position)[0]))


def require_rows(log: Log, after: int, upto: int) -> list[Row]:
    """One batch of `scan`, which must not be empty or have a gap. No digest is checked."""
    batch = log.scan(after, upto)
    if not batch or batch[-1][0] != after + len(batch):
        gaps = (at for at, row in enumerate(batch, after + 1) if at != row[0])
        raise damaged(next(gaps, after + 1), "it is missing")
    return batch


def require_intact(log: Log, row: Row) -> Row:
    """Its body must match its digest, or the one that a redaction or a repair gave it."""
    position, stored = row
    try:
        sealed = unseal(stored)
    except msgspec.DecodeError as error:
        raise damaged(position, error) from None
    actual = sha256(sealed.body).digest()
    if actual != sealed.digest and not _is_vouched(log, position, actual):
        raise damaged(position, "its content does not match its digest")
    return row


def require_linked(log: Log, position: int) -> None:
    """Its header must match its hash, which takes the record before it."""
    found = dict(unchecked_rows(log, max(position - 2, 0), position))
    previous = stated_hash(found.get(position - 1, b"")) or GENESIS
    sealed = unseal(require_intact(log, (position, found.get(position, b"")))[1])
    is_linked = chain(previous, sealed.digest, sealed.header) == sealed.hash
    if not (is_linked or _is_vouched(log, position, sealed.checksum)):
        raise damaged(position, "it does not match its hash")


def linked_records(log: Log, after: int, upto: int) -> Iterator[tuple[Header, bytes]]:
    """From one batch, the records whose headers match their hashes. No body is checked."""
    found = dict(log.scan(max(after - 1, 0), upto))
    for position in range(after + 1, upto + 1):
        previous = stated_hash(found.get(position - 1, b"")) or GENESIS
        with suppress(KeyError, StoreFault, msgspec.DecodeError):
            sealed, header = unseal(found[position]), read_header(position, found[position])[1]
            if chain(previous, sealed.digest, sealed.header) == sealed.hash:
                yield header, found[position]


def _is_vouched(log: Log, position: int, digest: bytes) -> bool:
    """Damage cannot make a right digest, so the records that vouch need no check themselves."""
    if (position, digest) not in _vouched.get(log, ()):
        found: set[tuple[int, bytes]] = set()
        for row in unchecked_rows(log, 0, log.head().position, REDACTION_LABEL):
            with suppress(StoreFault):
                details = read_record(*row).body.details
                found.update(details.redaction.digests.items() if details.redaction else ())
                found.update(details.repair.unlinked.items() if details.repair else ())
        _vouched[log] = found
    return (position, digest) in _vouched[log]


def index_of(log: Log) -> Iterator[Filing]:
    after = None
    while batch := log.index(after):
        yield from batch
        after = batch[-1]


def filings_in(records: Sequence[bytes], after: int) -> Iterator[Filing]:
    """What a store adds to its index for records that are to follow position `after`."""
    for position, stored in enumerate(records, after + 1):
        header = read_header(position, stored)[1]
        if header.position != position:
            raise ValueError(f"record {header.position} does not follow {position - 1}")
        for label, note in header.labels.items():
            yield Filing(label, position, note)


def filings(log: Log, prefix: str, upto: int) -> Iterator[Filing]:
    after_label = ""
    while batch := log.latest(prefix, upto, after_label):
        yield from batch
        after_label = batch[-1].label
