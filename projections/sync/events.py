"""The events of sync. A version is also a line of a sync file, so both only ever gain fields."""

from msgspec import Struct

from thoughtlog.kernel import Event
from thoughtlog.projections.anchors.events import CodeFound
from thoughtlog.projections.anchors.shapes import Anchor
from thoughtlog.projections.provenance.events import Cited
from thoughtlog.projections.session import events as session

Item = tuple[str, ...]
"""A kind, and what names one thing of that kind in every store."""

SharedSessionEvent = (
    session.SessionOpened
    | session.StepAdded
    | session.StepsImported
    | session.StepConfirmed
    | session.AnswerGiven
    | session.SessionMerged
    | session.ConflictSettled
    | session.Calculated
    | session.SessionDeleted
    | Cited
)


class Version(Event, frozen=True):
    """One store's change to one item. A field that is None stays as it was."""

    id: str
    time: int
    agent: str
    ref: str = ""
    """The id of its session, fact, task or anchor."""
    parents: tuple[str, ...] = ()
    """The latest versions of the item that its store knew."""

    @property
    def item(self) -> Item:
        return (str(self.__struct_config__.tag), self.ref)


class Found(Struct, frozen=True, omit_defaults=True):
    """The anchors that were found in an item's text."""

    ids: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()


class End(Struct, frozen=True, omit_defaults=True):
    """A fact was replaced or, without a `successor`, deleted."""

    until: int
    successor: str | None = None


class Note(Struct, frozen=True, order=True):
    time: int
    agent: str
    text: str


class SessionChanged(Version, frozen=True, tag="session.changed"):
    """One call's events. It follows at most one version, so a session's versions form a tree."""

    tool: str = ""
    events: tuple[SharedSessionEvent, ...] = ()
    found: tuple[CodeFound, ...] = ()


class FactChanged(Version, frozen=True, tag="fact.changed"):
    name: str | None = None
    text: str | None = None
    author: str | None = None
    stated: int | None = None
    since: int | None = None
    pinned: bool | None = None
    tags: tuple[str, ...] | None = None
    based_on: tuple[str, ...] | None = None
    replaces: tuple[str, ...] | None = None
    end: End | None = None
    found: Found | None = None


class EntityChanged(Version, frozen=True, tag="entity.changed"):
    name: str = ""
    present: bool | None = None
    type: str | None = None
    context: str | None = None
    tags: tuple[str, ...] | None = None
    based_on: tuple[str, ...] | None = None

    @property
    def item(self) -> Item:
        return (ENTITY, self.name)


class RelationChanged(Version, frozen=True, tag="relation.changed"):
    source: str = ""
    target: str = ""
    type: str = ""
    present: bool | None = None

    @property
    def item(self) -> Item:
        return (RELATION, self.source, self.target, self.type)


class TaskChanged(Version, frozen=True, tag="task.changed"):
    description: str | None = None
    author: str | None = None
    created: int | None = None
    updated: int | None = None
    status: str | None = None
    reason: str | None = None
    priority: str | None = None
    due: str | None = None
    tags: tuple[str, ...] | None = None
    depends_on: tuple[str, ...] | None = None
    based_on: tuple[str, ...] | None = None
    assignee: str | None = None
    parent: str | None = None
    result: str | None = None
    notes: tuple[Note, ...] | None = None
    """Only the new ones."""
    found: Found | None = None


class AnchorChanged(Version, frozen=True, tag="anchor.changed"):
    """Code that something cites."""

    place: str | None = None
    anchor: Anchor | None = None


SESSION_KIND, FACT, TASK = "session.changed", "fact.changed", "task.changed"
ENTITY, RELATION, ANCHOR = "entity.changed", "relation.changed", "anchor.changed"


class FileRead(Struct, frozen=True):
    """How much of a sync file this store has taken in."""

    name: str
    lines: int
    digest: bytes


class FolderSynced(Event, frozen=True, tag="folder.synced"):
    """Ends a sync. Up to this record, the project is what its versions give."""

    folder: bytes
    """A digest of the machine, the store's place and the folder's."""
    files: tuple[FileRead, ...] = ()
    own: str = ""
    """The name of the file that this store appends to."""
    ids: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """For each of `ids`, a new session, the one that it is a rival version of."""
    contested: tuple[str, ...] = ()
    """The keys of the streams of versions to which it brought a conflict."""


AnyVersion = (
    SessionChanged | FactChanged | EntityChanged | RelationChanged | TaskChanged | AnchorChanged
)
SyncEvent = AnyVersion | FolderSynced
