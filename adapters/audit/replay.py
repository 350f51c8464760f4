"""Builds the index and every view again from the records, and digests the views."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from msgspec import json

from thoughtlog.adapters.audit import Progress, silent
from thoughtlog.adapters.audit.findings import Findings
from thoughtlog.adapters.host.views import projection_named
from thoughtlog.kernel import Refusal, Snapshot
from thoughtlog.kernel.log.port import Filing, Log, index_of, unchecked_rows
from thoughtlog.kernel.log.record import read_record
from thoughtlog.kernel.refusal import StoreFault

_REPAIR = "Run `thoughtlog verify --reindex`."


class Replayed(NamedTuple):
    streams: int
    state: str


def check_index(snapshot: Snapshot, findings: Findings) -> None:
    _streams(snapshot, findings, silent)


def replay(snapshot: Snapshot, findings: Findings, progress: Progress = silent) -> Replayed:
    """The digest depends on the events alone: not on the store, the process or the machine."""
    notes, digest = _streams(snapshot, findings, progress), sha256()
    for done, stream in enumerate(sorted(notes), 1):
        if state := _folded(snapshot, notes[stream], findings):
            digest.update(sha256(stream.encode() + b"\0" + state).digest())
        progress(done, len(notes))
    return Replayed(len(notes), digest.hexdigest())


def _streams(snapshot: Snapshot, findings: Findings, progress: Progress) -> dict[str, Filing]:
    """The last filing of each stream, from the records. The index is checked on the way."""
    log, upto = snapshot.log, snapshot.position
    streams: dict[str, Filing] = {}
    total = 0
    try:
        log.check_keys()
    except StoreFault as fault:
        if fault.code != "store_damaged":
            raise
        findings.add(None, fault.message)
        return streams
    for position, stored in unchecked_rows(log, 0, upto):
        try:
            record = read_record(position, stored)
        except StoreFault:
            findings.add(position, "the record's fields cannot be read.")
            continue
        labels = record.header.labels
        if record.header.position != position:
            findings.add(position, f"the record says that it is at {record.header.position}.")
        for label, note in labels.items():
            total += hash((label, position, note))
        for change in record.body.changes:
            if change.stream not in labels:
                findings.add(position, f"it changes {change.stream}, and is not filed under it.")
            streams[change.stream] = Filing(change.stream, position, labels.get(change.stream, b""))
        progress(position, upto)
    # Equal sums mean equal sets, and a sum needs no memory.
    if not findings and total != sum(map(hash, _indexed(log, upto))):
        position = _first_misfiled(log, upto)
        findings.add(position, f"the index does not file it as its header says. {_REPAIR}")
    return streams


def _indexed(log: Log, upto: int) -> Iterator[Filing]:
    return (filing for filing in index_of(log) if filing.position <= upto)


def _first_misfiled(log: Log, upto: int) -> int:
    sums: dict[int, int] = {}
    for filing in _indexed(log, upto):
        sums[filing.position] = sums.get(filing.position, 0) + hash(filing)
    for position, stored in unchecked_rows(log, 0, upto):
        labels = read_record(position, stored).header.labels
        if sums.get(position, 0) != sum(hash((one, position, labels[one])) for one in labels):
            return position
    return 0


def _folded(snapshot: Snapshot, last: Filing, findings: Findings) -> bytes | None:
    name, _, key = last.label.partition("/")
    try:
        projection = projection_named(name)
        folded = snapshot.folded(projection, key)
    except (Refusal, LookupError) as error:
        if isinstance(error, StoreFault) and error.code != "store_damaged":
            raise
        findings.add(last.position, f"{last.label} cannot be replayed: {error}")
        return None
    if not folded.complete:
        findings.add(last.position, f"{last.label} has events of a later release. Upgrade.")
    elif projection.note(folded.state) != last.note and not _is_before_setback(snapshot, last):
        findings.add(last.position, f"{last.label} replays to another state than its writer saw.")
    return json.encode(projection.canonical(folded.state))


def _is_before_setback(snapshot: Snapshot, last: Filing) -> bool:
    """Then the stream's writers may have noted a time that has been corrected since."""
    setbacks = snapshot.timeline.setbacks
    until = setbacks[-1].position if setbacks else 0
    return next(unchecked_rows(snapshot.log, 0, until, last.label), None) is not None
