"""Finds the records that redactions and repairs left, and the texts that they removed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from thoughtlog.kernel.log.port import Log, Row, unchecked_rows
from thoughtlog.kernel.log.record import REDACTION_LABEL, Fingerprint, Record, read_record
from thoughtlog.kernel.refusal import StoreFault

TOKEN_START = "[redacted-"
"""Every token that stands for a redacted text begins with this."""
_WINDOW = 1 << 20


def redactions(log: Log, after: int, upto: int) -> Iterator[Record]:
    return redactions_among(unchecked_rows(log, after, upto, REDACTION_LABEL))


def redactions_among(found: Iterable[Row]) -> Iterator[Record]:
    for position, stored in found:
        if REDACTION_LABEL.encode() in stored:
            with suppress(StoreFault):  # the chain's check names a damaged one
                record = read_record(position, stored)
                if REDACTION_LABEL in record.header.labels and record.body.details.redaction:
                    yield record


def fingerprint_of(spelling: bytes, token: str) -> Fingerprint:
    return Fingerprint(len(spelling), sum(spelling), _digest(spelling, token), token)


def fingerprints_in(log: Log, upto: int) -> list[Fingerprint]:
    found = (record.body.details.redaction for record in redactions(log, 0, upto))
    return [one for redaction in found if redaction for one in redaction.fingerprints]


def spelling_in(text: str, wanted: Fingerprint) -> str | None:
    """The redacted text that `wanted` stands for, if `text` holds it."""
    import numpy

    content = text.encode(errors="replace")
    size, values = wanted.size, numpy.frombuffer(content, numpy.uint8)
    for offset in range(0, len(content), _WINDOW):
        # Only the few stretches whose bytes have the right sum are hashed.
        sums = numpy.zeros(min(_WINDOW + size, len(content) - offset) + 1, numpy.int64)
        numpy.cumsum(values[offset : offset + _WINDOW + size], out=sums[1:])
        for start in numpy.flatnonzero(sums[size:] - sums[:-size] == wanted.sum).tolist():
            stretch = content[offset + start : offset + start + size]
            if _digest(stretch, wanted.token) == wanted.digest:
                return stretch.decode()
    return None


def _digest(spelling: bytes, token: str) -> bytes:
    return sha256(token.encode() + spelling).digest()
