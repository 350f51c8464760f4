"""One sync: it checks everything, stores it in one commit, and last writes the file."""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path

from msgspec import Struct, json, to_builtins

from thoughtlog.adapters.bundles.sync import folder
from thoughtlog.adapters.bundles.sync.capturing import Capture, require_complete
from thoughtlog.adapters.bundles.sync.checking import Incoming, require_readable
from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.adapters.bundles.sync.memory_capturing import capture_memory
from thoughtlog.adapters.bundles.sync.memory_placing import place_memory
from thoughtlog.adapters.bundles.sync.placing import Placing
from thoughtlog.adapters.bundles.sync.session_capturing import capture_sessions
from thoughtlog.adapters.bundles.sync.session_placing import has_moved_steps, place_sessions
from thoughtlog.adapters.bundles.sync.tasks import capture_tasks, place_tasks
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch.batch import Batch
from thoughtlog.kernel.dispatch.call import Caller, Draft
from thoughtlog.kernel.dispatch.credentials import likely_secrets
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.redactions import redactions
from thoughtlog.kernel.log.views import Folded
from thoughtlog.kernel.wording import distinct, listed, quoted
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.sync.events import SESSION_KIND, End, FolderSynced, Item, Version
from thoughtlog.projections.sync.fold import SYNC
from thoughtlog.projections.tasks.fold import TASKS

# Reading one item's versions decodes each record that holds one, so those stay small.
_VERSIONS_IN_RECORD = 16


class Report(Struct):
    sent: dict[str, int] = {}
    """By kind, how many items have new lines in `file`."""
    received: dict[str, int] = {}
    """By kind, how many items have versions that were new to the store."""
    file: str | None = None
    conflicts: list[str] = []
    warnings: list[str] = []


def sync(host: Host, caller: Caller, path: Path, *, allow_secrets: bool = False) -> Report:
    """If it is killed before the file is written, the next sync finds those versions missing."""
    report, file = host.dispatcher.perform_batch(partial(_sync, caller, path, allow_secrets))
    if file:
        file.save()
    return report


def _sync(
    caller: Caller, path: Path, allow_secrets: bool, batch: Batch
) -> tuple[Report, folder.File | None]:
    snapshot, project = batch.snapshot, names_at(batch.snapshot).key(caller.project)
    stored = KnownVersions(snapshot, label_part(project))
    progress = snapshot.state(SYNC, stored.key)
    # A copy of the store, on this machine or another, must not append to the original's file.
    place = sha256(json.encode([platform.node(), snapshot.log.location, ascii(path.resolve())]))
    position, last = progress.folders.get(place.digest(), (0, FolderSynced(place.digest())))
    files = folder.files_in(path)
    read = folder.unchanged(files, last.files)
    # After a switch of branch, the folder may lack any version, whoever made it.
    # After a redaction it may hold what must go, and after a repair what was lost.
    if len(read) < len(last.files) or any(redactions(snapshot.log, position, snapshot.position)):
        position = 0
    skipped = read if position else {}
    lines = [line for name, one in files.items() for line in one.changes(skipped.get(name, 0))]

    capture = _captured(Capture(stored, project, progress))
    incoming = Incoming(capture.own, lines)
    is_behind = position < progress.position
    known = [*(stored.stored(position) if is_behind else ()), *capture.own.new()]
    outgoing = [one for one in known if (one.item, one.id) not in incoming.present]
    if not allow_secrets:
        _refuse_secrets(outgoing)
    report = Report(_counted(outgoing), _counted(incoming.known.new()))
    report.warnings = _warnings(incoming)
    if not (lines or outgoing or is_behind or capture.touched):
        return report, None

    is_own = last.own in read and read[last.own] == len(files[last.own].lines)
    own = files[last.own] if is_own else None
    if outgoing:
        if own is None:
            name = sha256(last.folder + snapshot.head.hash).hexdigest()[:12] + folder.EXTENSION
            own = files[name] = folder.File(path / name)
        own.extend(outgoing)
        report.file = str(own.path)
    placing, rivals = _placed(batch, Caller(project, caller.agent), capture, incoming.known)
    conflicts = list(_conflicts(capture.own, incoming.known))
    contested = distinct(incoming.known.stream_key(item) for item, _ in conflicts)
    with placing.call() as call:
        placing.settle(call)
        marks = tuple(one.as_read() for one in files.values())
        own_name = own.path.name if own else ""
        split = tuple(rivals), tuple(rivals.values())
        done = FolderSynced(last.folder, marks, own_name, *split, contested)
        call.emit(SYNC, stored.key, done)
    report.conflicts = [*placing.conflicts, *(words for _, words in conflicts)]
    return report, own if outgoing else None


def _captured(capture: Capture) -> Capture:
    for projection in (MEMORY, TASKS, ANCHORS, SYNC):
        if capture.snapshot.log.labelled(
            projection.stream(capture.key), capture.since, capture.snapshot.position
        ):
            require_complete(capture.snapshot, projection, capture.key)
    capture.add_cited_anchors()
    capture_sessions(capture)
    capture_tasks(capture)
    capture_memory(capture)  # last, since a deleted fact leaves only if something cites it
    require_readable(capture.own.new())
    return capture


def _placed(
    batch: Batch, caller: Caller, capture: Capture, known: KnownVersions
) -> tuple[Placing, dict[str, str]]:
    """This store's own changes are placed too, so that it holds just what the others will."""
    items = {*capture.touched, *known.added}
    if has_moved_steps(capture.own, known):
        items.update(capture.own.added, (one.item for one in capture.stored.stored()))
    placing = Placing(batch, caller, known, items)
    new = [*capture.own.new(), *known.new()]
    for start in range(0, len(new), _VERSIONS_IN_RECORD):
        with placing.call() as call:
            for one in new[start : start + _VERSIONS_IN_RECORD]:
                # A stream of versions has no state, so it need not be read before it is written.
                blank = Draft(
                    SYNC, key := known.stream_key(one.item), Folded(SYNC.empty), SYNC.empty
                )
                call.drafts.setdefault(SYNC.stream(key), blank)
                call.emit(SYNC, key, one)
    rivals = place_sessions(placing, capture.own)
    place_memory(placing, capture.stored)
    place_tasks(placing, capture.stored)
    placing.write_anchors()
    return placing, rivals


def _refuse_secrets(outgoing: list[Version]) -> None:
    found = [(one, kinds) for one in outgoing if (kinds := likely_secrets(to_builtins(one)))]
    if found:
        # The name of an entity may be the secret itself.
        places = (f"{kinds[0]} in the {_kind(one.item)} {one.ref}".strip() for one, kinds in found)
        raise Refusal(
            "likely_secret",
            f"There seems to be {listed(list(dict.fromkeys(places)), 5)}. Nothing was synced. "
            "Remove it with `thoughtlog redact`, or give --allow-secrets if it is none.",
        )


def _warnings(incoming: Incoming) -> list[str]:
    places = [f"{line.path.name} line {line.number}" for line in incoming.redacted]
    kept = f"The folder still holds a text that was redacted here: {listed(places, 5)}."
    return [f"{kept} It was not taken in."] if places else []


def _conflicts(before: KnownVersions, after: KnownVersions) -> Iterator[tuple[Item, str]]:
    """Each conflict that this sync brought, as its item and a sentence."""
    for item in (item for item in after.added if item[0] != SESSION_KIND):
        for name, rivals in after.merged(item).conflicts.items():
            if rivals != before.merged(item).conflicts.get(name):
                sides = [f"{quoted(one.agent)} to {_shown(getattr(one, name))}" for one in rivals]
                # Both successors of a fact stand, so neither is the one in use.
                winner = "" if name == "end" else f" It is now {_shown(getattr(rivals[-1], name))}."
                words = (
                    f"Two stores set `{name}` of the {_kind(item)} {quoted(' '.join(item[1:]))}: "
                    f"{listed(sides)}.{winner}"
                )
                yield item, words


def _shown(value: object) -> str:
    if isinstance(value, End):
        return f"replaced by {value.successor}" if value.successor else "deleted"
    return quoted(str(value), 200)


def _counted(versions: Iterable[Version]) -> dict[str, int]:
    return dict(sorted(Counter(map(_kind, {one.item for one in versions})).items()))


def _kind(item: Item) -> str:
    return item[0].partition(".")[0]
