"""The first half of a sync, which turns this store's changes into versions."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from msgspec import json, structs

from thoughtlog.adapters.bundles.sync.known import THIS_PROJECT, KnownVersions
from thoughtlog.kernel import Entry, Projection, Refusal, Snapshot
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.projections.anchors.events import CodeCited, CodeFound, Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import Anchors
from thoughtlog.projections.session.events import StepAdded, StepsImported
from thoughtlog.projections.sync.events import (
    ANCHOR,
    AnchorChanged,
    AnyVersion,
    Found,
    Item,
    SessionChanged,
    Version,
)
from thoughtlog.projections.sync.fold import Progress
from thoughtlog.projections.sync.merging import made_id

decode_version = json.Decoder(AnyVersion).decode


class SessionHead:
    """A session's last version, and the version by which each of its steps is cited."""

    def __init__(self, first_id: str) -> None:
        self.first_id = first_id
        """The session that it is a rival version of, or its own id."""
        self.parents: tuple[str, ...] = ()
        self.steps: dict[str, str] = {}

    def follow(self, version: SessionChanged, cited_as: str) -> None:
        self.parents = (version.id,)
        for event in version.events:
            if isinstance(event, StepAdded):
                self.steps[event.step.id] = cited_as
            elif isinstance(event, StepsImported):
                self.steps |= {one.step.id: cited_as for one in event.steps}


class Capture:
    def __init__(self, stored: KnownVersions, project: str, progress: Progress) -> None:
        self.stored, self.own = stored, stored.extended()
        self.snapshot, self.key, self.project = stored.snapshot, stored.key, project
        self.since = progress.position
        self.touched: set[Item] = set()
        """The items that may have changed here, with or without a new version."""
        self.cited_facts: list[str] = []
        self._rivals = progress.rivals
        self._heads: dict[str, SessionHead] = {}

    def entries(self, projection: Projection[Any]) -> list[Entry]:
        return list(self.snapshot.entries(projection, self.key, self.since))

    @cached_property
    def anchor_entries(self) -> list[Entry]:
        return self.entries(ANCHORS)

    def found_for(self, view: str) -> Iterator[tuple[Owner, Entry]]:
        for entry in self.anchor_entries:
            if isinstance(entry.event, CodeFound) and entry.event.owner.view == view:
                yield entry.event.owner, entry

    @cached_property
    def anchors(self) -> Anchors:
        return self.snapshot.state(ANCHORS, self.key)

    def add_cited_anchors(self) -> None:
        for entry in self.anchor_entries:
            event = entry.event
            if isinstance(event, CodeCited) and not self.stored.versions((ANCHOR, event.id)):
                fields = {"place": event.anchor.ref, "anchor": event.anchor}
                self.add_change(AnchorChanged, (ANCHOR, event.id), entry, fields, ref=event.id)

    def add_change(
        self,
        kind: type[Version],
        item: Item,
        entry: Entry,
        fields: Mapping[str, Any],
        **naming: str,
    ) -> None:
        """Add a version that sets `fields`, if there are any. `entry` says who did, and when."""
        self.touched.add(item)
        if fields and item not in self.own.added:
            if "based_on" in fields:
                fields = {**fields, "based_on": tuple(map(self.shared_ref, fields["based_on"]))}
            own: dict[str, Any] = {**naming, **fields, "parents": self.stored.merged(item).heads}
            self.add(kind("", entry.time, entry.agent, **own), self.snapshot.head.hash)

    def add(self, version: Version, origin: bytes) -> Version:
        """Gives it an id, and the form in which the other stores will read it.

        `origin` is in no file, so that a guess at a redacted text cannot be checked against the id.
        """
        text = json.encode(version)
        read: Version = decode_version(text)
        self.own.add(named := structs.replace(read, id=made_id(origin.hex(), text.decode())))
        return named

    def head(self, session_id: str) -> SessionHead:
        if session_id not in self._heads:
            head = self._heads[session_id] = SessionHead(self._rivals.get(session_id, session_id))
            paths, owners = self.stored.branches(head.first_id)
            path = paths.get(session_id, [])
            first_own = next((one.id for one in path if owners[one.id] == session_id), "")
            for one in path:
                head.follow(one, one.id if owners[one.id] == session_id else first_own)
        return self._heads[session_id]

    def shared_ref(self, ref: str) -> str:
        """A stored reference as it reads in every store. One to another project stays as it is."""
        if not is_outside(ref):
            return ref
        parsed = Reference.parse(self.stored.rekeyed([ref])[0])
        if parsed.kind:
            self.cited_facts += [parsed.item] * (parsed.home == f"fact:{self.key}")
            return str(parsed.under(THIS_PROJECT)) if parsed.key == self.key else ref
        version = (head := self.head(parsed.home)).steps.get(parsed.item)
        return f"{head.first_id}#{version}#{parsed.item}" if version else ref


def require_complete(snapshot: Snapshot, projection: Projection[Any], key: str) -> None:
    if not snapshot.folded(projection, key).complete:
        message = (
            "A later release wrote to this project, so nothing was synced. Upgrade thoughtlog."
        )
        raise Refusal("upgrade_needed", message)


def found_in(anchors: Anchors, owner: Owner) -> Found:
    ids = anchors.found.get(owner, ())
    return Found(ids, tuple(anchors.by_id[name] for name in ids))


def differences(here: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Any]:
    return {name: one for name, one in here.items() if one not in (None, shared.get(name))}
