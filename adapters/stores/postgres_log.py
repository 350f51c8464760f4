"""The log in a PostgreSQL database that several machines share.

Positions come from one locked head row, so they become visible in order. With a sequence, row 2
could commit before row 1, and a reader that had seen 2 would never look at 1.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing as closed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

from thoughtlog.adapters.stores import postgres_schema
from thoughtlog.adapters.stores.continuity import Seen
from thoughtlog.adapters.stores.postgres_pool import Connection, Pool
from thoughtlog.adapters.stores.rewriting import catch_up
from thoughtlog.adapters.stores.suspension import suspension
from thoughtlog.kernel.log.port import BATCH_BYTES, BATCH_ROWS, Filing, Row, filings_in
from thoughtlog.kernel.log.record import (
    CLOCK_LABEL,
    FORMAT,
    Head,
    damaged,
    newer_format,
    read_header,
)
from thoughtlog.kernel.refusal import StoreFault

_DRAFT = "thoughtlog_records_next"

_HEAD = "SELECT format, position, hash, time, generation FROM thoughtlog_head WHERE only_row"
_HASH = "(SELECT substring(record FROM 4 FOR 32) FROM thoughtlog_records WHERE position = %b)"
_HEAD_AND_HASHES = f"SELECT *, {_HASH}, {_HASH} FROM ({_HEAD}) head"
_SCAN = """SELECT position, record FROM thoughtlog_records
    WHERE position > %(after)b AND position <= %(upto)b"""
_LABELLED = """SELECT position, (SELECT record FROM thoughtlog_records WHERE position = l.position)
    AS record FROM thoughtlog_labels l
    WHERE label = %(label)b AND position > %(after)b AND position <= %(upto)b"""
_BATCH = """SELECT position, record FROM (
        SELECT *, sum(length(record)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS size
        FROM ({} ORDER BY position LIMIT {}) found) sized
    WHERE record IS NULL OR size - length(record) < {} ORDER BY position"""
_SCAN_BATCH = _BATCH.format(_SCAN, BATCH_ROWS, BATCH_BYTES)
_LABELLED_BATCH = _BATCH.format(_LABELLED, BATCH_ROWS, BATCH_BYTES)
# Hops from label to label, so the cost does not grow with the filings of each.
_LATEST = f"""WITH RECURSIVE found AS (
        (SELECT label FROM thoughtlog_labels
            WHERE label >= %(start)b AND label < %(end)b ORDER BY label LIMIT 1)
        UNION ALL SELECT (SELECT label FROM thoughtlog_labels
            WHERE label > found.label AND label < %(end)b ORDER BY label LIMIT 1)
        FROM found WHERE label IS NOT NULL)
    SELECT label, position, note FROM found, LATERAL (
        SELECT position, note FROM thoughtlog_labels
        WHERE label = found.label AND position <= %(upto)b ORDER BY position DESC LIMIT 1) last
    LIMIT {BATCH_ROWS}"""
_INDEX = f"""SELECT label, position, note FROM thoughtlog_labels
    WHERE (label, position) > (%b, %b) ORDER BY label, position LIMIT {BATCH_ROWS}"""
_PUT = """INSERT INTO {} SELECT %(after)b::bigint + number, record
    FROM unnest(%(records)b::bytea[]) WITH ORDINALITY AS new (record, number)"""
_FILE = """INSERT INTO thoughtlog_labels
    SELECT * FROM unnest(%(labels)b::bytea[], %(positions)b::bigint[], %(notes)b::bytea[])"""
_APPEND = f"""WITH put AS ({_PUT.format(postgres_schema.RECORDS)}), filed AS ({_FILE})
    UPDATE thoughtlog_head SET position = %(position)b, hash = %(hash)b, time = %(time)b
    WHERE only_row RETURNING pg_notify('thoughtlog', '')"""
_MEND = """INSERT INTO thoughtlog_records VALUES (%b, %b)
    ON CONFLICT (position) DO UPDATE SET record = excluded.record"""
_RENEW = "UPDATE thoughtlog_head SET generation = %b WHERE {} RETURNING pg_notify('thoughtlog', '')"


@dataclass
class _Hold:
    """The transaction in which one thread holds the head row."""

    connection: Connection
    first: Head
    head: Head


class _Thread(threading.local):
    hold: _Hold | None = None


class PostgresLog:
    """Connects, and creates the tables, on first use."""

    def __init__(self, url: str, lock_timeout: float = 10.0) -> None:
        self._pool = Pool(url, lock_timeout, self._prepare)
        self.location = self._pool.location
        self._thread = _Thread()
        self._url = url
        self._seen = Seen()
        # This process's writers queue here, so that together they need one connection.
        self._writers = threading.Lock()

    def exists(self) -> bool:
        with closed(Pool(self._url, self._pool.timeout, lambda connection: None)) as pool:
            return pool.read(postgres_schema.has_store)

    def head(self) -> Head:
        if hold := self._thread.hold:
            return hold.head
        seen = self._seen
        asked = [1, seen.head.position]
        found = self._select(_HEAD_AND_HASHES, asked)
        head = self._as_head([row[:-2] for row in found])
        hash_at = dict(zip(asked, found[0][-2:], strict=True)).get
        if seen.is_undone_by(head, hash_at):
            # A restore or a failover has lost records, which the servers' caches still hold.
            self._select(_RENEW.format("generation = %b"), [os.urandom(16), head.generation])
            self._seen = Seen(Head(generation=head.generation))
            return self.head()
        now = seen.followed_by(head, hash_at, self.location)
        if self._seen is seen:  # or another thread has seen something later
            self._seen = now
        return head

    def wait(self, seen: Head, timeout: float) -> Head:
        # A notice only wakes. One that is missed costs nothing, since the head is read again.
        deadline = time.monotonic() + timeout
        while True:
            with self._pool.borrowed(_listen) as (connection, found):
                head, left = self._as_head(found), deadline - time.monotonic()
                with suppress(psycopg.OperationalError):
                    if head == seen and left > 0:
                        list(connection.notifies(timeout=left, stop_after=1))
                    connection.execute("UNLISTEN thoughtlog")
                    list(connection.notifies(timeout=0))
            if head != seen or left <= 0:
                return head

    def scan(self, after: int, upto: int) -> list[Row]:
        return self._select(_SCAN_BATCH, {"after": after, "upto": upto})

    def labelled(self, label: str, after: int, upto: int) -> list[Row]:
        bounds = {"label": label.encode(), "after": after, "upto": upto}
        batch: list[Row] = self._select(_LABELLED_BATCH, bounds)
        for position, stored in batch:
            if stored is None:
                raise damaged(position, "it is missing")
        return batch

    def latest(self, prefix: str, upto: int, after_label: str = "") -> list[Filing]:
        start = max(prefix.encode(), after_label.encode() + b"\0")
        bounds = {"start": start, "end": prefix.encode() + b"\xff", "upto": upto}
        return _as_filings(self._select(_LATEST, bounds))

    def index(self, after: Filing | None) -> list[Filing]:
        bound = (after.label.encode(), after.position) if after else (b"", 0)
        return _as_filings(self._select(_INDEX, bound))

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._holding():
            yield

    def append(self, records: Sequence[bytes]) -> None:
        if not records:
            return
        with self._holding() as hold:
            after = hold.head.position
            filings = _as_columns(list(filings_in(records, after)))
            last_hash, last = read_header(after + len(records), records[-1])
            head = Head(last.position, last_hash, last.time, hold.head.generation)
            values = {"after": after, "records": list(records)} | filings | head._asdict()
            hold.connection.execute(_APPEND, values)
            hold.head = head
            if CLOCK_LABEL.encode() in filings["labels"]:
                self._renew(hold)

    def rewrite(
        self, edit: Callable[[int, bytes], bytes], closing: Callable[[Head], Sequence[bytes]]
    ) -> None:
        # An updated row stays in its table's file, so only a new table is rid of the old bytes.
        copied = 0

        def store(records: Sequence[bytes]) -> None:
            nonlocal copied
            builder.execute(_PUT.format(_DRAFT), {"after": copied, "records": list(records)})
            copied += len(records)

        drop_draft = sql.SQL("DROP TABLE IF EXISTS {}").format(sql.Identifier(_DRAFT))
        with self._pool.borrowed(_lock_out_rewrites) as (builder, _):
            try:
                builder.execute(drop_draft)
                postgres_schema.create_records(builder, _DRAFT)
                catch_up(self, copied, edit, store)
                with self._holding() as hold:
                    catch_up(self, copied, edit, store)
                    self._swap(hold, closing(hold.head))
            finally:
                with suppress(psycopg.Error):
                    builder.execute(drop_draft)
                builder.close()  # which ends its lock

    def reindex(self) -> None:
        with self._holding() as hold, hold.connection.transaction():
            hold.connection.execute("DELETE FROM thoughtlog_labels")
            after = 0
            while batch := self.scan(after, hold.head.position):
                filings = [
                    Filing(label, position, note)
                    for position, stored in batch
                    for label, note in read_header(position, stored)[1].labels.items()
                ]
                hold.connection.execute(_FILE, _as_columns(filings))
                after = batch[-1][0]

    def check_storage(self) -> None:
        """PostgreSQL checks its own pages as it reads them."""

    def check_keys(self) -> None:
        """Its indexes are among those pages."""

    def mend(self, records: Mapping[int, bytes], closing: bytes) -> None:
        """Put `records` at their positions, build the index again and append, all or none."""
        with self._holding() as hold:
            before = hold.head
            try:
                with hold.connection.transaction():
                    hold.connection.cursor().executemany(_MEND, list(records.items()))
                    hold.head = before._replace(position=read_header(0, closing)[1].position - 1)
                    self.reindex()
                    self.append([closing])
                    self._renew(hold)
            except BaseException:
                hold.head = before
                raise

    def close(self) -> None:
        self._pool.close()

    def _select(self, query: str, values: Any = None) -> list[Any]:
        def fetch(connection: Connection) -> list[Any]:
            return connection.execute(query, values, prepare=True, binary=True).fetchall()

        if hold := self._thread.hold:
            try:
                return fetch(hold.connection)
            except psycopg.Error as error:
                raise self._pool.fault(error) from None
        return self._pool.read(fetch)

    def _as_head(self, found: list[Any]) -> Head:
        if not found:
            message = f"{self.location} has lost its head row. Restore a backup."
            raise StoreFault("store_damaged", message)
        stated, *fields = found[0]
        if stated != FORMAT:
            raise newer_format(self.location, stated)
        return Head(*fields)

    def _prepare(self, connection: Connection) -> None:
        if not self._seen.head.generation:
            postgres_schema.create_if_missing(connection)

    def _renew(self, hold: _Hold) -> None:
        hold.head = hold.head._replace(generation=os.urandom(16))
        hold.connection.execute(_RENEW.format("only_row"), [hold.head.generation])

    @contextmanager
    def _holding(self) -> Iterator[_Hold]:
        if self._thread.hold:
            yield self._thread.hold
            return
        if not self._writers.acquire(timeout=self._pool.timeout):
            raise self._pool.busy()
        try:
            with suspension, self._pool.borrowed(_lock_head) as (connection, found):
                head = self._as_head(found)
                hold = self._thread.hold = _Hold(connection, head, head)
                try:
                    yield hold
                finally:
                    self._thread.hold = None
                    self._commit(hold)
                    if hold.head != hold.first:  # so that the loss of these records is noticed too
                        self._seen = self._seen._replace(head=hold.head)
        finally:
            self._writers.release()

    def _commit(self, hold: _Hold) -> None:
        """What was appended stays even if the holder then failed, as it does in any store."""
        changed = hold.head != hold.first
        try:
            # In a transaction that failed, COMMIT rolls back without an error.
            if hold.connection.execute("COMMIT").statusmessage == "COMMIT" or not changed:
                return
        except psycopg.Error:
            if not changed or self._was_committed(hold.head):
                return
        raise StoreFault(
            "store_unavailable",
            f"The transaction in {self.location} was broken off, so nothing was stored. Try again.",
        )

    def _was_committed(self, written: Head) -> bool:
        """Settles a commit that got no answer. A record's hash is unique to its call."""
        try:
            # Taking the lock waits until the lost transaction has ended, one way or the other.
            with self._pool.borrowed(_lock_head) as (connection, found):
                is_stored = _holds(connection, written)
                connection.execute("COMMIT")
        except StoreFault as fault:
            raise StoreFault(
                "commit_unknown",
                f"The connection to {self.location} was lost while committing, so the call may or "
                f"may not be stored. Repeat it with the same idempotencyKey. {fault.message}",
            ) from None
        head = self._as_head(found)
        if head.position == written.position:
            return head == written
        return is_stored

    def _swap(self, hold: _Hold, closing: Sequence[bytes]) -> None:
        before = hold.head
        try:
            with hold.connection.transaction():
                postgres_schema.replace_records(hold.connection, _DRAFT)
                self._renew(hold)
                self.append(closing)
        except BaseException:
            hold.head = before
            raise


def _lock_head(connection: Connection) -> list[Any]:
    cursor = connection.execute(f"BEGIN; {_HEAD} FOR UPDATE", prepare=False)  # one round trip
    cursor.nextset()
    return cursor.fetchall()


def _holds(connection: Connection, head: Head) -> bool:
    bounds = {"after": head.position - 1, "upto": head.position}
    return any(read_header(*row)[0] == head.hash for row in connection.execute(_SCAN, bounds))


def _listen(connection: Connection) -> list[Any]:
    connection.execute("LISTEN thoughtlog")
    return connection.execute(_HEAD).fetchall()


def _lock_out_rewrites(connection: Connection) -> None:
    connection.execute("SELECT pg_advisory_lock('thoughtlog_head'::regclass::oid::bigint)")


def _as_filings(found: list[Any]) -> list[Filing]:
    return [Filing(label.decode(errors="replace"), *rest) for label, *rest in found]


def _as_columns(filings: list[Filing]) -> dict[str, Any]:
    return {
        "labels": [filing.label.encode() for filing in filings],
        "positions": [filing.position for filing in filings],
        "notes": [filing.note for filing in filings],
    }
