"""The events of a project's anchors. They are stored, so they only ever gain fields."""

from msgspec import Struct

from thoughtlog.kernel import Event
from thoughtlog.projections.anchors.shapes import Anchor, Verdict


class Owner(Struct, frozen=True, omit_defaults=True, order=True, gc=False):
    """The fact, task, step or answer whose text an anchor was found in."""

    view: str
    item: str
    key: str = ""
    """Of its stream. Empty if that is the project's own."""


class CodeCited(Event, frozen=True, tag="code.cited"):
    """Items name this anchor in their `based_on`."""

    id: str
    anchor: Anchor


class CodeFound(Event, frozen=True, tag="code.found"):
    """These are all of the owner's found anchors from now on. Its own stream does not know them."""

    owner: Owner
    ids: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()


class CodeChecked(Event, frozen=True, tag="code.checked"):
    """The verdicts that have changed in one checkout. Until it has one, an anchor is unchanged."""

    checkout: str
    ids: tuple[str, ...]
    verdicts: tuple[Verdict, ...]
    commit: str = ""


AnchorsEvent = CodeCited | CodeFound | CodeChecked
