"""Checks the hash chain over the stored bytes, while others go on writing."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256

import msgspec

from thoughtlog.adapters.audit import Progress, silent
from thoughtlog.adapters.audit.batches import Link, end_if_whole, whole_batches
from thoughtlog.adapters.audit.findings import Findings
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.kernel.log.port import BATCH_ROWS, Log, Row, unchecked_rows
from thoughtlog.kernel.log.record import GENESIS, MEND, Head, Record, stated_digest, unseal
from thoughtlog.kernel.log.record import chain as link
from thoughtlog.kernel.log.redactions import redactions, redactions_among
from thoughtlog.kernel.refusal import Refusal, StoreFault

_NO_END = 2**62
_WORTH_A_WORKER = 200_000


@dataclass
class Chain:
    head: Head
    findings: Findings = field(default_factory=Findings)
    redactions: list[Record] = field(default_factory=list)
    redacted: dict[int, bytes] = field(default_factory=dict)
    """By position, the digest that the latest redaction of a body vouches for."""
    lost: dict[int, int] = field(default_factory=dict)
    """By the position of each stand-in, that of the repair which put it there."""
    unlinked: dict[int, bytes] = field(default_factory=dict)
    """By position, the checksum that a repair vouches for where it could not mend the chain."""
    earlier_at: int | None = None
    """The position of the earlier head that was asked for."""

    def vouch(self, found: Iterable[Record]) -> None:
        """Take in what the redactions and repairs say, oldest first."""
        self.redactions, self.redacted, self.lost, self.unlinked = list(found), {}, {}, {}
        for record in self.redactions:
            position, details = record.header.position, record.body.details
            assert details.redaction
            # One that could vouch for itself could be changed at will.
            self.redacted |= {
                at: one for at, one in details.redaction.digests.items() if at < position
            }
            if repair := details.repair:
                self.unlinked |= {at: one for at, one in repair.unlinked.items() if at < position}
                self.lost = {at: by for at, by in self.lost.items() if at not in repair.mended}
                self.lost |= dict.fromkeys(repair.lost, position)


def check_chain(
    log: Log,
    earlier: bytes | None = None,
    progress: Progress = silent,
    settings: Settings | None = None,
) -> Chain:
    """`earlier` is a head noted before, or its first bytes, which must still be in the chain.

    Given the `settings` that name the log, a worker hashes the second half of a long one.
    """
    while True:
        try:
            log.check_storage()  # or reading might crash
            chain = Chain(_head(log))
            _Walk(chain, earlier).run(log, progress, settings)
        except StoreFault as fault:
            if fault.code != "store_damaged":
                raise
            chain = Chain(Head())
            chain.findings.add(None, fault.message)
            return chain
        # A redaction meanwhile changed bodies that the part seen does not vouch for.
        if _head(log).generation == chain.head.generation:
            return chain


def require_verified(log: Log, outcome: str, advice: str, progress: Progress = silent) -> Chain:
    """`outcome` says what was not done if the chain is broken."""
    chain = check_chain(log, progress=progress)
    if chain.findings:
        cause = str(chain.findings.listed[0]).removesuffix(f" {MEND}")
        message = f"{outcome}, since {log.location} does not verify. {cause} {advice}"
        raise Refusal("store_damaged", message)
    return chain


def _head(log: Log) -> Head:
    try:
        return log.head()
    except StoreFault as fault:
        if fault.code != "store_damaged":
            raise
        return Head(_NO_END)  # if only the last record is unreadable, the walk will name it


class _Walk:
    def __init__(self, chain: Chain, earlier: bytes | None) -> None:
        self._chain = chain
        self._earlier = earlier
        self._last = 0
        self._previous = GENESIS
        self._unlinked = 0
        """The position that follows a damaged one, and so has nothing sound to link to."""
        self._rewritten: dict[int, bytes] = {}

    def run(self, log: Log, progress: Progress, settings: Settings | None) -> None:
        chain, upto = self._chain, self._chain.head.position
        if self._earlier and GENESIS.startswith(self._earlier):
            chain.earlier_at = 0
        with suppress(StoreFault):
            chain.vouch(redactions(log, 0, upto))
        if settings and _WORTH_A_WORKER <= upto < _NO_END and (os.cpu_count() or 1) > 1:
            from thoughtlog.adapters.workers.pool import in_background

            head_start = _WORTH_A_WORKER // 4  # hashed here while the worker loads
            middle = (upto + head_start) // 2 // BATCH_ROWS * BATCH_ROWS
            job = whole_batches, settings, log.location, middle, upto, self._earlier
            with in_background(*job) as result:
                if self._walk(log, progress, middle, {}):
                    self._walk(log, progress, upto, result() or {})
        else:
            self._walk(log, progress, upto, {})
        if upto == _NO_END:
            chain.head = Head(self._last, self._previous)
            if not chain.findings:
                chain.findings.add(self._last, "the store cannot read its head.")
        elif self._last < upto:
            chain.findings.add(self._last + 1, f"the records from here to {upto} are missing.")
        elif self._previous != chain.head.hash and not chain.findings:
            chain.findings.add(upto, "its hash is not the one that the store gives as its head.")
        self._account_for_rewritten(log)
        if self._earlier and chain.earlier_at is None:
            chain.findings.add(
                None,
                f"The head {self._earlier.hex()} is not in this chain. The log was rewritten or "
                "cut short since, or that is the head of another store.",
            )

    def _walk(self, log: Log, progress: Progress, until: int, whole: dict[Link, Link]) -> bool:
        """Whether it got that far. It passes over the batches that are known to be `whole`."""
        upto = self._chain.head.position
        while self._last < until:
            start = Link(self._last, self._previous)
            if not (end := whole.get(start)):
                batch = log.scan(self._last, upto)
                if batch and batch[-1][0] == self._last + len(batch):
                    del batch[until - self._last :]  # so as to end where the worker began
                if not batch or batch[-1][0] <= self._last:
                    return False
                end = end_if_whole(start, batch, self._earlier) or self._follow(batch)
            self._last, self._previous = end
            progress(self._last, upto)
        return True

    def _follow(self, batch: list[Row]) -> Link:
        previous, expected, earlier = self._previous, self._last, self._earlier
        for position, stored in batch:
            expected += 1
            if position != expected:
                self._chain.findings.add(expected, "the record is missing.")
                self._unlinked = expected = position
            try:
                sealed = unseal(stored)
            except msgspec.DecodeError as error:
                self._broken(position, f"the record cannot be read ({error}).")
                continue
            digest = sealed.digest
            linked = link(previous, digest, sealed.header)
            previous = sealed.hash
            is_vouched = linked == previous or self._chain.unlinked.get(position) == sealed.checksum
            if not is_vouched and position != self._unlinked:
                self._broken(position, "the record does not match its hash, so it was changed.")
            elif (actual := sha256(sealed.body).digest()) != digest:
                self._rewritten[position] = actual
            if earlier and linked.startswith(earlier):
                self._chain.earlier_at = position
        return Link(expected, previous)

    def _broken(self, position: int, message: str) -> None:
        self._chain.findings.add(position, message)
        self._unlinked = position + 1

    def _account_for_rewritten(self, log: Log) -> None:
        chain = self._chain
        if chain.redacted != self._rewritten:
            # The index is no part of the chain, so it alone must not condemn a record.
            chain.vouch(redactions_among(unchecked_rows(log, 0, self._last)))
        named = {problem.position for problem in chain.findings.listed}
        for position in sorted((chain.redacted.keys() | self._rewritten.keys()) - named):
            if position not in self._rewritten:
                # A repair that brings a lost body back vouches for its first digest.
                stored = dict(log.scan(position - 1, position)).get(position, b"")
                if stated_digest(stored) != chain.redacted[position]:
                    chain.findings.add(position, "it was redacted, and has its old content again.")
            elif chain.redacted.get(position) != self._rewritten[position]:
                chain.findings.add(
                    position, "its content does not match its hash, so it was changed."
                )
