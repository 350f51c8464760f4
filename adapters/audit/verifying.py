"""Runs a verification: the hash chain first, then the optional checks."""

from hashlib import sha256

from msgspec import UNSET, Struct, UnsetType

from thoughtlog.adapters.audit import Progress, silent
from thoughtlog.adapters.audit.chain import Chain, check_chain
from thoughtlog.adapters.audit.findings import Problem
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.record import GENESIS, Record
from thoughtlog.kernel.log.views import Views


class Redacted(Struct, frozen=True):
    position: int
    time: str
    agent: str
    records: int


class Repaired(Struct, frozen=True):
    position: int
    time: str
    agent: str
    mended: tuple[int, ...]
    lost: tuple[int, ...]
    unlinked: list[int]


class Recomputed(Struct, frozen=True):
    checked: int
    skipped: dict[str, int]


class Verdict(Struct, rename="camel"):
    ok: bool
    records: int
    head: str
    redactions: list[Redacted]
    problems: list[Problem] = []
    problem_count: int = 0
    repairs: list[Repaired] = []
    earlier_head_at: int | UnsetType = UNSET
    streams: int | UnsetType = UNSET
    state: str | UnsetType = UNSET
    recomputed: Recomputed | UnsetType = UNSET


def verify(
    host: Host,
    *,
    earlier: bytes | None = None,
    replay: bool = False,
    recompute: bool = False,
    progress: Progress = silent,
) -> Verdict:
    while True:
        chain = check_chain(host.log, earlier, progress, host.settings)
        head, findings = chain.head, chain.findings
        verdict = Verdict(True, head.position, head.hash.hex(), [])
        for record in chain.redactions:
            _list(record, verdict)
        if chain.earlier_at is not None:
            verdict.earlier_head_at = chain.earlier_at
        if findings:
            break  # a broken chain makes every further check meaningless
        # Views of its own, so that nothing comes from a cache.
        snapshot = Snapshot(Views(host.log).now().views, head, head.position)
        if replay:
            from thoughtlog.adapters.audit.replay import replay as replayed

            verdict.streams, verdict.state = replayed(snapshot, findings, progress)
        if recompute and not findings:
            verdict.recomputed = _recomputed(host, snapshot, chain, progress)
        if host.log.head().generation == head.generation:
            break
    verdict.ok, verdict.problems = not findings, findings.listed
    verdict.problem_count = findings.count
    return verdict


def empty_verdict(*, replay: bool, recompute: bool) -> Verdict:
    """What `verify` finds in a new store, without starting one."""
    verdict = Verdict(True, 0, GENESIS.hex(), [])
    if replay:
        verdict.streams, verdict.state = 0, sha256().hexdigest()
    if recompute:
        verdict.recomputed = Recomputed(0, {})
    return verdict


def _list(record: Record, verdict: Verdict) -> None:
    details, stamp = record.body.details, (iso(record.header.time), record.body.agent)
    assert details.redaction
    if repair := details.repair:
        done = repair.mended, repair.lost
        verdict.repairs.append(
            Repaired(record.header.position, *stamp, *done, sorted(repair.unlinked))
        )
    else:
        count = len(details.redaction.digests)
        verdict.redactions.append(Redacted(record.header.position, *stamp, count))


def _recomputed(host: Host, snapshot: Snapshot, chain: Chain, progress: Progress) -> Recomputed:
    from thoughtlog.adapters.audit.recompute import recompute

    report = recompute(host, snapshot, progress, chain.redacted.__contains__)
    for mismatch in report.mismatches:
        chain.findings.add(mismatch.position, str(mismatch))
    return Recomputed(report.checked, dict(report.skipped))
