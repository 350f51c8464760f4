"""Checks that the store opens, can be locked, is undamaged, and agrees with the clock."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from thoughtlog.adapters.audit.chain import check_chain
from thoughtlog.adapters.audit.replay import check_index
from thoughtlog.adapters.cli.doctor.findings import Finding
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.stores import DATABASE_URL, open_log
from thoughtlog.adapters.stores.lmdb_log import DATA_FILE, LmdbLog
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.port import Log, record_at
from thoughtlog.kernel.log.record import MEND
from thoughtlog.kernel.log.timeline import TOLERANCE
from thoughtlog.kernel.log.views import Views
from thoughtlog.kernel.wording import counted

_LITTLE_ROOM = 200 * 1024 * 1024
_RECENT = 30 * 24 * 60 * 60 * 1000


def check_store(settings: Settings, check: str) -> Iterator[Finding]:
    with closing(open_log(settings)) as log:
        if not log.exists():
            yield from _check_place(settings, log, check)
            return
        if findings := check_chain(log).findings:
            cause = str(findings.listed[0]).removesuffix(f" {MEND}")
            yield Finding(check, "failed", f"{cause} {MEND}")
            return
        with log.exclusive():
            now = Views(log).now()
        check_index(now, findings)
        if findings:
            yield Finding(check, "failed", str(findings.listed[0]))
            return
        yield Finding(check, "ok", f"{log.location} has {counted(now.position, 'record')}.")
        yield from (Finding(check, "warning", one) for one in _clock_jumps(now))
    if not settings.text(DATABASE_URL):
        yield from _check_folder(settings, check)


def _check_place(settings: Settings, log: Log, check: str) -> Iterator[Finding]:
    """Whether a store could be made. None is, since the place may be mistyped."""
    if not settings.text(DATABASE_URL):
        folder = settings.store_dir.absolute()
        parent = next(one for one in (folder, *folder.parents) if os.path.lexists(one))
        try:
            trial = TemporaryDirectory(prefix=".thoughtlog-", dir=parent)
        except OSError as error:
            cause = f"No store can be made in {parent} ({error.strerror}). Check SESSION_DIR."
            yield Finding(check, "failed", cause)
            return
        with trial as place, closing(LmdbLog(Path(place))) as probe:
            probe.head()
    yield Finding(check, "ok", f"There is no store in {log.location} yet. The first call makes it.")
    if not settings.text(DATABASE_URL):
        yield from _check_nesting(settings, check)


def _clock_jumps(now: Snapshot) -> Iterator[str]:
    time = clock.now()
    if now.head.time > time + TOLERANCE:
        outcome = (
            "If this clock is right, the next call sets the store's time back."
            if now.present() < now.head.time
            else "This clock seems to be behind, so calls get the store's time. Set the clock."
        )
        yield (
            f"A clock has jumped: the last record has the time {clock.iso(now.head.time)}, and "
            f"this clock says {clock.iso(time)}. {outcome}"
        )
    if recent := [one for one in now.timeline.setbacks if one.time > time - _RECENT]:
        position, set_to = recent[-1]
        ahead = record_at(now.log, position - 1).header.time
        yield (
            f"A clock jumped ahead to {clock.iso(ahead)}, and position {position} set the store's "
            f"time back to {clock.iso(set_to)} ({counted(len(recent), 'time')} in 30 days). "
            "If that goes on, check the clock of each machine that writes."
        )


def _check_nesting(settings: Settings, check: str) -> Iterator[Finding]:
    # Messages name the store's own folder, which is easily taken for SESSION_DIR.
    if (settings.session_dir / DATA_FILE).exists():
        advice = f"To use that one, set SESSION_DIR to {settings.session_dir.parent}."
        yield Finding(check, "warning", f"SESSION_DIR is itself a store's folder. {advice}")


def _check_folder(settings: Settings, check: str) -> Iterator[Finding]:
    folder = settings.store_dir
    yield from _check_nesting(settings, check)
    if (free := shutil.disk_usage(folder).free) < _LITTLE_ROOM:
        advice = f"Its disk has {free >> 20} MB free, and writes stop when it is full. Make room."
        yield Finding(check, "warning", advice)
    owner = folder.stat().st_uid
    if foreign := sorted(one.name for one in folder.iterdir() if one.lstat().st_uid != owner):
        advice = f"Run `sudo chown -R {owner}` on it."
        yield Finding(check, "warning", f"Another user owns {foreign[0]} in {folder}. {advice}")
    if os.name != "nt" and folder.stat().st_mode & 0o007:
        advice = f"Every user of this machine can enter {folder}. Run `chmod o-rwx` on it."
        yield Finding(check, "warning", advice)
