"""What an action is given, and what it gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from thoughtlog.adapters.exporters.markup import plain_text
from thoughtlog.adapters.host.discovery import Discovered
from thoughtlog.kernel.wording import one_line, titled
from thoughtlog.projections.provenance.affected import Detail
from thoughtlog.projections.session.events import Step
from thoughtlog.projections.session.state import Session

ACTIONS = Discovered[Any]("thoughtlog.adapters.dashboard.actions")


@dataclass(frozen=True)
class Form:
    fields: Mapping[str, list[str]]

    @property
    def item(self) -> str:
        """What the form is about, as the page named it."""
        return self.text("_item")

    def text(self, name: str) -> str:
        return self.fields.get(name, [""])[0]

    def optional(self, name: str) -> str | None:
        return self.text(name).strip() or None


class Shown(NamedTuple):
    """An item as it is now."""

    state: object
    """Whatever the action would overwrite. Its `repr` must change when it does, and only then."""
    text: str = ""
    """The item in words. Empty if it is gone."""
    agent: str = ""
    """Who changed it last."""

    @property
    def digest(self) -> str:
        return digest(self.state)


class Outcome(NamedTuple):
    words: str
    stale: Sequence[Detail] = ()
    """What went stale, beyond the reply's `affected`."""
    cleared: Sequence[Detail] = ()
    """What is stale no longer, beyond the reply's `clearedElsewhere`."""
    go: str = ""
    """A link to follow, such as to the step that took the place of the open one."""
    lines: Sequence[str] = ()
    """Results to list under the words, such as numbers that were recomputed."""


def step_details(session: Session, ids: Iterable[str]) -> list[Detail]:
    return [
        Detail("step", session.ref(node.id), _in_words(node.step))
        for node in map(session.node, ids)
        if node
    ]


def _in_words(step: Step) -> str:
    return one_line(titled(step.title, plain_text(step.content[:1000])))


def digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:24]
