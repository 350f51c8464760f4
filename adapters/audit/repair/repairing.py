"""Runs a repair: finds the damage, keeps the damaged bytes, and stores a log that verifies."""

import os
import re
import shutil
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path

from msgspec import Struct
from msgspec.msgpack import encode

from thoughtlog.adapters.audit import Progress, silent
from thoughtlog.adapters.audit.chain import check_chain
from thoughtlog.adapters.audit.findings import Findings
from thoughtlog.adapters.audit.repair.rebuilding import Rebuilder
from thoughtlog.adapters.audit.repair.sources import Salvaged, Scanned, Source
from thoughtlog.adapters.audit.repair.survey import Survey
from thoughtlog.adapters.audit.replay import check_index
from thoughtlog.adapters.exporters.artifacts import Artifacts
from thoughtlog.adapters.host.atomic_write import write_atomically
from thoughtlog.adapters.host.ownership import keep_owner, make_folder
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.stores import derived
from thoughtlog.adapters.stores.lmdb_log import DATA_FILE, LmdbLog
from thoughtlog.adapters.stores.lmdb_pages import Pages
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.port import Log
from thoughtlog.kernel.log.record import (
    BODY_OFFSET,
    REDACTION_LABEL,
    Body,
    Details,
    Header,
    Redaction,
    Repair,
    pack_arguments,
    seal,
    stated_hash,
)
from thoughtlog.kernel.log.views import Views
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.session.events import forks_prefix

_READABLE = re.compile(r"[^\0-\x1f\x7f\ufffd]{4,}")
_SALT_END = re.compile(rb"\x97\xc4\x10.{16}", re.DOTALL)


class Loss(Struct, frozen=True, rename="camel"):
    position: int
    time: str
    changed: list[str]
    """Each session's id, and `memory of PROJECT` and the like. Empty for a read or a refusal."""
    stand_ins: int
    """How many events take its place."""
    remains: str
    """The text that is still legible in it, which may be wrong."""


class Report(Struct, rename="camel"):
    applied: bool = False
    records: int = 0
    cause: str | None = None
    """The first problem that was found. None if there is nothing to repair."""
    salvaged: bool = False
    """Whether the file had to be read page by page, so that its very end may have gone unseen."""
    mended: list[int] = []
    new_headers: list[int] = []
    """Their content is proved, and their time is not."""
    lost: list[Loss] = []
    new_hashes: list[int] = []
    """The positions whose own hash is lost, so that a head which was kept there is of no use."""
    unlinked: list[int] = []
    """Those whose hash does not follow from the record before."""
    kept_file: str | None = None
    position: int | None = None
    """Of the repair's own record."""


def repair(
    host: Host, caller: Caller, backup: Log | None, *, apply: bool, progress: Progress = silent
) -> Report:
    """Without `apply`, nothing is changed. A kill leaves the store as it was, or repaired."""
    log = host.log
    found = check_chain(log, progress=progress)
    cause = found.findings or _index_problems(log)
    if not (cause or (backup and found.lost)):
        return Report(records=found.head.position)
    with ExitStack() as stack:
        if apply:
            stack.enter_context(log.locked() if isinstance(log, LmdbLog) else log.exclusive())
        source = _source(log, stack)
        spare = _same_history(backup, source, stack) if backup else None
        survey = Survey(source, spare, progress)
        if not (cause or survey.mended):
            return Report(records=survey.end)
        if not survey.end:
            message = f"No record is left in {log.location}. Give a backup with --from."
            raise Refusal("store_damaged", message)
        rebuilder = Rebuilder(survey, caller.project)
        report = _report(survey, rebuilder)
        report.cause = str(cause.listed[0]) if cause else "An earlier repair set records aside."
        if apply:
            _store(host, survey, _closing(survey, rebuilder, caller, report), report)
    if apply:
        _redraw(host, survey)
    return report


def _index_problems(log: Log) -> Findings:
    findings = Findings()
    try:
        check_index(Views(log).now(), findings)
    except StoreFault as fault:
        if fault.code != "store_damaged":
            raise
        findings.add(None, fault.message)
    return findings


def _source(log: Log, stack: ExitStack) -> Source:
    if not isinstance(log, LmdbLog):
        return Scanned(log)
    try:
        source = Scanned(log)
        if all(map(source.copies, range(1, source.end + 1))):
            return source
    except StoreFault as fault:
        if fault.code != "store_damaged":
            raise
    return Salvaged(stack.enter_context(closing(Pages(log.folder / DATA_FILE))))


def _same_history(backup: Log, source: Source, stack: ExitStack) -> Source:
    """Opens a backup of this store. It may be damaged too, since each record has to be proved."""
    theirs, compared = _source(backup, stack), False
    for position in range(1, min(source.end, theirs.end) + 1):
        own, other = ({*map(stated_hash, one.copies(position))} for one in (source, theirs))
        if own & other:
            return theirs
        compared = compared or (bool(own and other) and position > 1)
    if compared:
        message = f"{backup.location} holds another history, so nothing was changed."
        raise Refusal("invalid_argument", f"--from: {message} Name a backup of this store.")
    return theirs


def _report(survey: Survey, rebuilder: Rebuilder) -> Report:
    def named(stream: str) -> str:
        view, _, key = stream.partition("/")
        is_of_project = view in ("memory", "tasks")
        return f"{view} of {rebuilder.project_of(key)}" if is_of_project else f"{view} {key}"

    report = Report(records=survey.end, salvaged=not survey.source.is_whole, mended=survey.mended)
    report.new_hashes = [at for at, damage in survey.damaged.items() if not damage.hash]
    report.unlinked = sorted(rebuilder.unlinked)
    for position, damage in survey.damaged.items():
        if damage.body:
            report.new_headers.append(position)
            continue
        record = survey.record(position)
        changed = [named(change.stream) for change in record.body.changes]
        count = sum(len(change.events) for change in record.body.changes)
        time = clock.iso(record.header.time)
        report.lost.append(Loss(position, time, changed, count, _legible(damage.stored)))
    return report


def _legible(stored: bytes) -> str:
    salt = _SALT_END.search(stored, BODY_OFFSET)
    text = stored[salt.end() if salt else BODY_OFFSET :][:4096].decode(errors="replace")
    return one_line(" ".join(dict.fromkeys(_READABLE.findall(text))), 400)


def _closing(survey: Survey, rebuilder: Rebuilder, caller: Caller, report: Report) -> bytes:
    """The repair's own record. It is also a redaction, so every release accepts the stand-ins."""
    lost, mended = [one.position for one in report.lost], sorted(report.mended + report.new_headers)
    done = Repair(tuple(report.mended), tuple(lost), rebuilder.unlinked)
    details = Details(redaction=Redaction(survey.digests), repair=done)
    arguments = pack_arguments({"mended": mended, "lost": lost}, [])
    body = Body(os.urandom(16), caller.project, caller.agent, "repair", [], arguments, details)
    time = max(clock.now(), rebuilder.time_at(survey.end))
    header = Header(survey.end + 1, time, "ok", {REDACTION_LABEL: b""})
    return seal(rebuilder.hash_at(survey.end), header, body)


def _store(host: Host, survey: Survey, last: bytes, report: Report) -> None:
    log, folder = host.log, host.settings.store_dir
    stamp = re.sub(r"[-:.]", "", clock.iso(clock.now()))
    kept = folder / f"damaged-{stamp}.{'mdb' if isinstance(log, LmdbLog) else 'msgpack'}"
    try:
        if isinstance(log, LmdbLog):
            _copy(log.folder / DATA_FILE, kept)
            log.replace_records(chain(map(survey.stored, range(1, survey.end + 1)), [last]))
        else:
            from thoughtlog.adapters.stores.postgres_log import PostgresLog

            assert isinstance(log, PostgresLog)
            make_folder(folder)
            rows = {at: one for at in survey.replaced for one in survey.source.copies(at)}
            write_atomically(kept, encode(rows), mode=0o600, sync=True)
            log.mend(survey.replaced, last)
    except StoreFault:
        kept.unlink(missing_ok=True)  # nothing was changed
        raise
    shutil.rmtree(derived.folder_of(host), ignore_errors=True)
    report.applied, report.kept_file, report.position = True, str(kept), survey.end + 1


def _copy(source: Path, target: Path) -> None:
    target.touch(0o600, exist_ok=False)
    keep_owner(target)
    with source.open("rb") as old, target.open("wb") as new:
        shutil.copyfileobj(old, new)
        new.flush()
        os.fsync(new.fileno())


def _redraw(host: Host, survey: Survey) -> None:
    """A session's files may show what a damaged record said. So may those of its forks."""
    touched, snapshot = {*survey.damaged, *survey.mended}, host.now()
    pending = [
        stream.removeprefix("session/")
        for stream, positions in survey.streams.items()
        if stream.startswith("session/") and not touched.isdisjoint(positions)
    ]
    artifacts = host.service(Artifacts)
    for session_id in pending:
        prefix = forks_prefix(session_id)
        pending += [one.label.removeprefix(prefix) for one in snapshot.filings(prefix)]
        suffixes = ("json", "md", "html")
        files = [
            one for end in suffixes for one in artifacts.folder.glob(f"*-{session_id[:8]}.{end}")
        ]
        for path in files:
            path.unlink(missing_ok=True)
        if files:
            with suppress(Refusal):  # `get_session` draws them too
                artifacts.write(session_id)
