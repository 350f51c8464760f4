"""Imports a file: finds its format, and commits it unless the same content is already in."""

import gc
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from hashlib import file_digest
from json import JSONDecodeError
from pathlib import Path
from typing import Protocol

from msgspec import convert

from thoughtlog.adapters import bundles
from thoughtlog.adapters.host.discovery import Discovered
from thoughtlog.adapters.host.ownership import keep_owner, make_folder
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.importers.fingerprints import without_redacted
from thoughtlog.adapters.importers.notes_merging import is_notes
from thoughtlog.adapters.importers.outcome import ImportStep, Outcome, Report
from thoughtlog.adapters.importers.source import Occasion, Source, too_large
from thoughtlog.kernel import Call, Refusal, Snapshot
from thoughtlog.kernel.dispatch import limits
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.credentials import about_secrets
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.projects.fold import names_at

_WORTH_WAITING_BYTES = 1_000_000
_LONGEST_WAIT_SECONDS = 40
_START_BYTES = 1_000


class Format(Protocol):
    NAME: str
    recognises: Callable[[Source], bool]
    plan: Callable[[Source], Iterable[ImportStep]]
    """Usually one step, so that a file is imported whole or not at all."""


FORMATS = Discovered[Format]("thoughtlog.adapters.importers.formats")
# A format that runs a tool family's checks on what it reads is part of that family.
FAMILY_FORMATS = Discovered[Format]("thoughtlog.adapters.tools", inner="_format")


def format_of(source: Source) -> Format:
    known = [*FAMILY_FORMATS.values(), *FORMATS.values()]
    if found := next((one for one in known if one.recognises(source)), None):
        return found
    if isinstance(error := source.document, ValueError):
        rest = error.doc[error.pos : error.pos + 30] if isinstance(error, JSONDecodeError) else ""
        seen = f", at {quoted(rest.splitlines()[0])}" if rest else ""
        cause = f"is not valid JSON ({error}{seen}). Repair it, or restore it from a copy"
        if not source.text.lstrip().startswith(("{", "[")):
            cause += ". If it holds notes, give it a name that ends in .md"
    else:
        cause = f"is in none of the known formats ({', '.join(one.NAME for one in known)})"
    raise Refusal("unknown_format", f"{source.path} {cause}.", "path")


def import_file(host: Host, caller: Caller, path: Path, occasion: Occasion = "named") -> Report:
    if occasion == "found" and (earlier := _known_if_large(host.now(), caller.project, path)):
        return Report(str(path), "known", imported_at=earlier)
    source = Source.read(path)
    source.occasion = occasion
    caller = replace(caller, project=names_at(host.now()).key(caller.project))
    label = _label(caller.project, source.digest)
    if occasion == "restoring":
        label = f"restored/{host.now().position}/{label_part(caller.project, source.digest)}"
    with ExitStack() as turn:
        if len(source.content) > _WORTH_WAITING_BYTES and not _position_of(host.now(), label):
            _wait_for_turn(host, turn)
            if gc.isenabled():
                # Each step copies most pages of a memory, and each collection would walk them.
                gc.disable()
                turn.callback(gc.enable)
        if earlier := _position_of(host.now(), label):
            return Report(str(path), "known", imported_at=earlier)
        return _import(host, caller, source, label)


def _label(project: str, digest: str) -> str:
    return f"imported/{label_part(project, digest)}"


def _known_if_large(snapshot: Snapshot, project: str, path: Path) -> int | None:
    """Every start meets the same file, and hashing it in pieces is quicker than loading it."""
    with suppress(OSError):  # reading it reports that
        if _WORTH_WAITING_BYTES < path.stat().st_size <= limits.FILE_BYTES:
            with path.open("rb") as file:
                digest = file_digest(file, "sha256").hexdigest()
            return _position_of(snapshot, _label(names_at(snapshot).key(project), digest))
    return None


def _wait_for_turn(host: Host, turn: ExitStack) -> None:
    """Saves servers that start together from all doing the work. They would agree without it."""
    from filelock import FileLock

    folder = host.settings.store_dir
    with suppress(OSError, NotImplementedError):
        make_folder(folder)
        turn.enter_context(FileLock(folder / "import.lock", _LONGEST_WAIT_SECONDS, mode=0o600))
        keep_owner(folder / "import.lock")


def _import(host: Host, caller: Caller, source: Source, label: str) -> Report:
    path = source.path
    source.censor = partial(without_redacted, host.now())
    for file in source.notes or [source] * (source.occasion == "named"):
        # Notes are told by their start, since decoding all of a large file takes long.
        start, size = Source(file.path, file.content[:_START_BYTES]), len(file.content)
        if size > limits.NOTES_BYTES and is_notes(file.path.name, start.original):
            raise too_large(file.path, limits.NOTES_BYTES, "notes")
    if not source.original.strip():
        return Report(str(path), "empty")
    if source.occasion == "restoring" and not FORMATS["memory"].recognises(source):
        message = f"{path} is no memory file, and only memory is restored. Leave --restore out."
        raise Refusal("unknown_format", message, "path")
    is_markdown = source.occasion == "named" and is_notes(path.name, source.original)
    if is_markdown and not FORMATS["basic_memory"].recognises(source):
        from thoughtlog.adapters.runtime.notes import import_notes

        return import_notes(host, caller, source)
    if bundles.recognises(source.original):
        from thoughtlog.adapters.bundles.importing import import_bundle

        return import_bundle(host, caller, source)
    found = format_of(source)
    report = Report(str(path), found.NAME)
    arguments = source.arguments(found.NAME)
    steps = deque(found.plan(source))
    report.oddities += source.oddities
    while steps:
        # Taken out, so that what is stored does not stay in memory twice.
        decide = partial(_decide, steps.popleft(), label, not steps)
        reply = host.dispatcher.perform("import", arguments, decide, caller)
        outcome = convert(reply.data, Outcome)
        report.added.update({kind: count for kind, count in outcome.added.items() if count})
        secrets = about_secrets(reply.data.get("warnings", ()))
        report.oddities[:0] = [one for one in secrets if one not in report.oddities]
        report.oddities += outcome.oddities
        report.session_ids += [one for one in outcome.session_ids if one not in report.session_ids]
    return report


def _decide(step: ImportStep, label: str, is_last: bool, call: Call) -> Outcome:
    if _position_of(call.snapshot, label):
        return Outcome()  # another process was quicker
    outcome = step(call)
    if is_last:
        call.labels[label] = b""
    return outcome


def _position_of(snapshot: Snapshot, label: str) -> int | None:
    return next((filing.position for filing in snapshot.filings(label)), None)
