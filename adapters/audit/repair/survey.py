"""Sorts a damaged store's records into sound, mended and lost. Only a hash counts as proof."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice

import msgspec
from msgspec import Raw, structs
from msgspec.msgpack import encode

from thoughtlog.adapters.audit import Progress
from thoughtlog.adapters.audit.chain import Chain
from thoughtlog.adapters.audit.repair.sources import Source
from thoughtlog.adapters.host.views import FOLDS
from thoughtlog.kernel.log.record import (
    BODY_OFFSET,
    GENESIS,
    Head,
    Record,
    Sealed,
    chain,
    read_record,
    stated_digest,
    stated_hash,
    unseal,
)
from thoughtlog.kernel.log.redactions import redactions_among
from thoughtlog.kernel.refusal import StoreFault

# Seven fields, and first a salt of 16 bytes.
_BODY_START = re.compile(rb"(?=.\xc4\x10|\x97.\x10|\x97\xc4)", re.DOTALL)
_LONGEST_GUESSED = 1024


@dataclass
class Damage:
    """What can be proved of a record. None stands for a part that cannot."""

    stored: bytes
    hash: bytes | None = None
    digest: bytes | None = None
    header: Raw | None = None
    body: Raw | None = None


class Survey:
    def __init__(self, source: Source, backup: Source | None, progress: Progress) -> None:
        self.source, self._backup = source, backup
        self.end = source.end if source.is_whole or not backup else max(source.end, backup.end)
        self.replaced: dict[int, bytes] = {}
        """By position, what is to be stored in place of the source's first copy."""
        self.mended: list[int] = []
        self.damaged: dict[int, Damage] = {}
        self.digests: dict[int, bytes] = {}
        """The bodies that the repair must vouch for."""
        self.streams: dict[str, list[int]] = defaultdict(list)
        """The positions of each stream's sound records."""
        self.projects: set[str] = set()
        self.vouched = Chain(Head())
        self.vouched.vouch(self._redactions())
        previous: bytes | None = GENESIS
        for position in range(1, self.end + 1):
            previous = self._examine(position, previous)
            progress(position, self.end)
        self._keep_redacted()

    def stored(self, position: int) -> bytes:
        return self.replaced.get(position) or self.source.copies(position)[0]

    def record(self, position: int) -> Record:
        return read_record(position, self.stored(position))

    def note(self, record: Record) -> None:
        self.projects.add(record.body.project)
        for label in filter(is_stream, record.header.labels):
            self.streams[label].append(record.header.position)

    def _redactions(self) -> list[Record]:
        """Latest first, since one may have rewritten the reason that an earlier one gave."""
        candidates = []
        for position in range(1, self.end + 1):
            own = self.source.copies(position)
            theirs = [one for one in self._backed_up(position) if _may_be(one, own)]
            for stored in own + theirs:
                candidates += [(one, stored) for one in redactions_among([(position, stored)])]
        found: dict[int, Record] = {}
        digests: dict[int, bytes] = {}
        for record, stored in reversed(candidates):
            sealed, position = _unsealed(stored), record.header.position
            if sealed and sha256(sealed.body).digest() == digests.get(position, sealed.digest):
                assert record.body.details.redaction
                digests = record.body.details.redaction.digests | digests
                found[position] = record
        return [found[position] for position in sorted(found)]

    def _examine(self, position: int, previous: bytes | None) -> bytes | None:
        """Gives the record's hash, if that is known."""
        own = self.source.copies(position)
        sound = [one for one in own if self._is_sound(position, one, previous)]
        if len(sound) > 1:  # one was left by a commit that failed
            sound.sort(key=lambda one: not self._is_followed(position, stated_hash(one)))
        stored = self._brought_back(position, sound[0]) if sound else None
        if sound and not stored:
            stored = sound[0]
        elif stored := stored or self._mend(position, own, previous):
            self.mended.append(position)
        else:
            return self.damaged[position].hash
        if [stored] != own[:1]:
            self.replaced[position] = stored
        self.note(read_record(position, stored))
        return stated_hash(stored)

    def _mend(self, position: int, own: list[bytes], previous: bytes | None) -> bytes | None:
        for stored in self._backed_up(position):
            belongs = self._is_followed(position, stated_hash(stored))
            belongs = belongs or (previous is not None and _may_be(stored, own))
            if belongs and self._is_sound(position, stored, previous):
                return stored
        proved = [self._prove(position, stored, previous) for stored in own or [b""]]
        best = max(proved, key=lambda one: (one.body is not None, one.header is not None))
        if best.hash and best.digest and best.header and best.body:
            return encode(Sealed(best.hash, best.digest, best.header, best.body))
        self.damaged[position] = best
        return None

    def _brought_back(self, position: int, stored: bytes) -> bytes | None:
        """The backup's copy of a record that a repair lost, unless a redaction has come since."""
        if (repaired_at := self.vouched.lost.get(position)) is None:
            return None
        wanted = None
        for record in self.vouched.redactions:
            if (details := record.body.details).redaction and not details.repair:
                if record.header.position > repaired_at:
                    return None
                wanted = details.redaction.digests.get(position, wanted)
        previous = stated_hash(self.stored(position - 1)) if position > 1 else GENESIS
        for theirs in self._backed_up(position):
            if (
                (sealed := _unsealed(theirs))
                and theirs != stored
                and chain(previous, sealed.digest, sealed.header)
                == stated_hash(stored)
                == sealed.hash
                and (actual := sha256(sealed.body).digest()) == (wanted or sealed.digest)
            ):
                self.digests[position] = actual
                return theirs
        return None

    def _is_sound(self, position: int, stored: bytes, previous: bytes | None) -> bool:
        if not (sealed := _unsealed(stored)) or not self._is_content(position, sealed):
            return False
        if previous is None:  # there is nothing to check its header against
            with suppress(StoreFault):
                return read_record(position, stored).header.position == position
            return False
        is_linked = chain(previous, sealed.digest, sealed.header) == sealed.hash
        return is_linked or self.vouched.unlinked.get(position) == sealed.checksum

    def _is_content(self, position: int, sealed: Sealed) -> bool:
        return sha256(sealed.body).digest() == self.vouched.redacted.get(position, sealed.digest)

    def _is_followed(self, position: int, own_hash: bytes) -> bool:
        copies = self.source.copies(position + 1) or self._backed_up(position + 1)
        parts = (one for stored in copies for one in _splits(stored))
        return any(chain(own_hash, one.digest, one.header) == one.hash for one in parts)

    def _prove(self, position: int, stored: bytes, previous: bytes | None) -> Damage:
        damage = Damage(stored)
        if self._is_followed(position, stated_hash(stored)):
            damage.hash = stated_hash(stored)
        for sealed in _splits(stored):
            if self._is_content(position, sealed):
                damage.digest, damage.body = sealed.digest, sealed.body
            for digest in (sealed.digest, sha256(sealed.body).digest()) if previous else ():
                link = chain(previous or b"", digest, sealed.header)
                if link == sealed.hash or self._is_followed(position, link):
                    damage.hash, damage.digest, damage.header = link, digest, sealed.header
                    if self._is_content(position, structs.replace(sealed, digest=digest)):
                        damage.body = sealed.body
            if previous and not damage.header and (header := _unflipped(previous, sealed)):
                damage.hash, damage.digest, damage.header = sealed.hash, sealed.digest, header
        return damage

    def _keep_redacted(self) -> None:
        """A damaged redaction still holds most of its digests, and each of them is a proof."""
        debris = b"".join(one.stored for one in self.damaged.values() if one.body is None)
        for position, damage in list(self.damaged.items()):
            sealed = _unsealed(damage.stored)
            actual = sha256(sealed.body).digest() if sealed and damage.header else None
            if actual and actual != damage.digest and actual in debris:
                del self.damaged[position]
                self.digests[position], self.replaced[position] = actual, damage.stored
                self.note(self.record(position))

    def _backed_up(self, position: int) -> list[bytes]:
        return self._backup.copies(position) if self._backup else []


def is_stream(label: str) -> bool:
    return "/" in label and label.partition("/")[0] in FOLDS


def _may_be(theirs: bytes, own: list[bytes]) -> bool:
    """Whether a backup's record could be the one that `own` are copies of."""
    parts = (stated_hash, stated_digest)
    return not own or any(part(one) == part(theirs) for one in own for part in parts)


def _unsealed(stored: bytes) -> Sealed | None:
    try:
        return unseal(stored)
    except msgspec.DecodeError:
        return None


def _unflipped(previous: bytes, sealed: Sealed) -> Raw | None:
    """The header that fits the hash, if only one bit is wrong. That keeps the chain whole."""
    header = bytes(sealed.header)
    number, size = int.from_bytes(header), len(header)
    for bit in range(8 * size if size <= _LONGEST_GUESSED else 0):
        if (
            chain(previous, sealed.digest, guess := Raw((number ^ 1 << bit).to_bytes(size)))
            == sealed.hash
        ):
            return guess
    return None


def _splits(stored: bytes) -> list[Sealed]:
    """The ways to part header from body, where either may no longer say how long it is."""
    sealed = _unsealed(stored)
    cuts = {BODY_OFFSET + len(sealed.header)} if sealed else set()
    # One of the three bytes that open a body may be the damaged one.
    cuts.update(found.start() for found in islice(_BODY_START.finditer(stored, BODY_OFFSET), 8))
    opening = stated_hash(stored), stated_digest(stored)
    return [
        Sealed(*opening, Raw(stored[BODY_OFFSET:cut]), Raw(stored[cut:]))
        for cut in sorted(cuts)
        if BODY_OFFSET < cut < len(stored)
    ]
