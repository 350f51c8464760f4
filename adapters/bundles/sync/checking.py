"""Reads the folder's lines as untrusted input. A line's check shows only that it is unchanged."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any, get_args

import msgspec
from msgspec import json, msgpack

from thoughtlog.adapters.bundles.checking import Unsound, first_fault, require_shallow, require_time
from thoughtlog.adapters.bundles.document import Carried
from thoughtlog.adapters.bundles.sync.capturing import decode_version
from thoughtlog.adapters.bundles.sync.folder import Line
from thoughtlog.adapters.bundles.sync.known import KnownVersions
from thoughtlog.adapters.bundles.sync.session_events import references_in
from thoughtlog.adapters.importers.fingerprints import without_redacted
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.redactions import TOKEN_START
from thoughtlog.kernel.log.references import UUID, Reference
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.anchors.shapes import ID_LENGTH
from thoughtlog.projections.anchors.state import CITED, FOUND
from thoughtlog.projections.memory.ids import FACT_ID
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.session.events import SessionOpened
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.sync import events
from thoughtlog.projections.sync.events import Item, SessionChanged, Version
from thoughtlog.projections.tasks.state import Priority, Status

_UUID = re.compile(UUID)
_FOUND_ID = re.compile(rf"{FOUND}[0-9a-f]{{{ID_LENGTH}}}")
_IDS = {
    events.SESSION_KIND: _UUID,
    events.FACT: FACT_ID,
    events.TASK: re.compile(r".+", re.DOTALL),
    events.ANCHOR: re.compile(rf"{CITED}[0-9a-f]{{{ID_LENGTH}}}"),
}
_FIRST_FIELDS = {
    events.FACT: ("name", "text", "author", "stated"),
    events.TASK: ("description", "author", "created", "updated"),
    events.ANCHOR: ("anchor",),
}
_TIMES = ("time", "stated", "since", "created", "updated")
_NOT_OURS = "Restore the file from git, or upgrade thoughtlog if a later release wrote it."


class Incoming:
    """The folder's lines, added to the versions that the store has."""

    def __init__(self, own: KnownVersions, lines: list[Line]) -> None:
        self.known = own.extended()
        self.present: set[tuple[Item, str]] = set()
        """Each version that the lines hold, new or not."""
        self.redacted: list[Line] = []
        """The lines that still hold a text that was redacted here."""
        self._own = own
        self._lines: dict[tuple[Item, str], Line] = {}
        text = b"\n".join(line.change for line in lines).decode(errors="replace")
        cleaned = without_redacted(own.snapshot, text).encode().split(b"\n") if lines else []
        for line, change in zip(lines, cleaned, strict=True):
            self._take(line, change)
        for item, versions in self.known.added.items():
            self._check_item(item, versions)

    def _take(self, line: Line, change: bytes) -> None:
        version = _read(line, line.change)
        if change != line.change:
            self.redacted.append(line)
            version = _read(line, change)
        self.present.add((version.item, version.id))
        if (twin := self.known.version(version.item, version.id)) is None:
            self.known.add(version)
            self._lines[version.item, version.id] = line
        elif twin != version and TOKEN_START.encode() not in change + json.encode(twin):
            raise line.refused("another change has the same id")

    def _check_item(self, item: Item, new: dict[str, Version]) -> None:
        versions = self.known.versions(item)
        for one in new.values():
            if cause := next(self._missing_links(one, versions), None):
                fix = "Restore the folder's missing or shortened files from git."
                raise self._lines[item, one.id].refused(f"no file holds {cause}", fix)
        try:
            TopologicalSorter({name: one.parents for name, one in new.items()}).prepare()
        except CycleError as error:
            raise self._lines[item, error.args[1][0]].refused("it follows itself") from None
        if item[0] == events.SESSION_KIND:
            for session_id, path in self.known.branches(item[1]).paths.items():
                if own := [self._lines[item, one.id] for one in path if one.id in new]:
                    self._check_session(item, session_id, path, own[-1])

    def _missing_links(self, version: Version, versions: dict[str, Version]) -> Iterator[str]:
        if not all(parent in versions for parent in version.parents):
            yield "the change that it follows"
        end, parent = getattr(version, "end", None), getattr(version, "parent", None)
        if end and end.successor and not self.known.versions((events.FACT, end.successor)):
            yield "the fact that replaced this one"
        if parent and not self.known.versions((events.TASK, parent)):
            yield "the parent of its task"

    def _check_session(
        self, item: Item, session_id: str, path: list[SessionChanged], last: Line
    ) -> None:
        is_new = session_id not in self._own.branches(item[1]).paths
        held = self._own.snapshot.state(SESSION, session_id) if is_new else SESSION.empty
        # It is in this project if a repair lost the record of its versions.
        home = names_at(self._own.snapshot).home(label_part(held.project))
        if held.is_live and home != self._own.key:
            raise last.refused(
                f"this store has the session {session_id} in another project",
                "Sync the folder with the project that has it, or with another SESSION_DIR.",
            )
        calls = [
            Carried("", item[1], one.time, "", "", {}, json.decode(json.encode(one.events)))
            for one in path
        ]
        if fault := first_fault(calls):
            at_fault = path[-1 if fault.call is None else fault.call]
            raise self._lines.get((item, at_fault.id), last).refused(fault.cause)


def require_readable(versions: list[Version]) -> None:
    """One line that the other stores refuse would stop all of them."""
    for version in versions:
        try:
            _check(version)
        except Unsound as error:
            name = " ".join(version.item)
            message = (
                f"{quoted(name, 200)} cannot be shared: {error}. Nothing was synced. Correct it."
            )
            raise Refusal("not_shareable", message) from None


def _read(line: Line, change: bytes) -> Version:
    try:
        version: Version = decode_version(change)
        require_shallow(plain := json.decode(change), 0)
        # Dropping a field would make this store differ from those that know it.
        if json.decode(json.encode(version)) != plain:
            raise Unsound("it has a field that this release does not write")
        msgpack.encode(version)
        _check(version)
    except (Unsound, msgspec.DecodeError, OverflowError, RecursionError, UnicodeError) as error:
        raise line.refused(f"it is not a valid change ({error})", _NOT_OURS) from None
    return version


def _check(version: Version) -> None:
    kind, fields = version.item[0], msgspec.structs.asdict(version)
    _require(all(map(_UUID.fullmatch, (version.id, *version.parents))), "id")
    _require(kind not in _IDS or _IDS[kind].fullmatch(version.ref), "ref")
    _require(version.time > 0, "time")
    for name in () if version.parents else _FIRST_FIELDS.get(kind, ()):
        _require(fields[name] is not None, name)
    end, notes = fields.get("end"), fields.get("notes") or ()
    for time in (*map(fields.get, _TIMES), end and end.until, *(note.time for note in notes)):
        require_time(time)
    _require(fields.get("status") in (None, *get_args(Status)), "status")
    _require(fields.get("priority") in (None, *get_args(Priority)), "priority")
    refs, found = list(fields.get("based_on") or ()), [fields.get("found")]
    if isinstance(version, SessionChanged):
        refs, found = (
            [ref for one in version.events for ref in references_in(one)],
            [*version.found],
        )
        is_opening = isinstance(next(iter(version.events), None), SessionOpened)
        _require(len(version.parents) == (not is_opening), "parents")
        _require(all(one.owner.view == SESSION.name for one in version.found), "found")
    _require(all(map(_is_full_reference, refs)), "based_on")
    for one in filter(None, found):
        _require(
            len(one.ids) == len(one.anchors) and all(map(_FOUND_ID.fullmatch, one.ids)), "found"
        )


def _is_full_reference(text: str) -> bool:
    ref = Reference.parse(text)
    return bool(ref.item and (ref.is_keyed or _UUID.fullmatch(ref.home)))


def _require(holds: Any, name: str) -> None:
    if not holds:
        raise Unsound(f"its `{name}` is missing or wrong")
