"""One request for a page of the dashboard."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from markupsafe import Markup

from thoughtlog.adapters.dashboard.assets import fill
from thoughtlog.adapters.dashboard.forms import ACTIONS, digest
from thoughtlog.adapters.dashboard.projects import Projects
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Refusal, Snapshot
from thoughtlog.kernel.log.clock import age, iso
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import counted, quoted
from thoughtlog.projections.provenance.changes import Change, changes_under
from thoughtlog.projections.session.catalogue import session_at
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session

if TYPE_CHECKING:
    from thoughtlog.adapters.workspace.workspace import Workspace

SECOND = 1_000


@dataclass(frozen=True)
class Visit:
    runtime: Runtime
    snapshot: Snapshot
    project: str
    page: str
    parts: list[str]
    """What follows the page's name in the path."""
    query: Mapping[str, list[str]]
    trusted: bool = False
    """Whether it has the token, and so may write and see the workspace's code."""
    deadlines: list[int] = field(default_factory=list)

    @cached_property
    def now(self) -> int:
        return self.snapshot.present()

    @property
    def workspace(self) -> "Workspace | None":
        """The only way to source code. None if it is not this project's, or not for this visit."""
        return self.runtime.service(Projects).workspace_of(self.project) if self.trusted else None

    def projects(self) -> list[str]:
        return self.runtime.service(Projects).titles(self.runtime.now())

    def expires(self, time: int) -> None:
        """Have the page fetched again at `time`, even if nothing is written until then."""
        if time >= self.now:
            self.deadlines.append(time + 1)

    def seen(self, action: str, item: str) -> str:
        """Names the state in which a form shows its item."""
        module = ACTIONS[action]
        return module.shown(self, item).digest if hasattr(module, "shown") else ""

    def text(self, name: str) -> str:
        return self.query.get(name, [""])[0]

    def number(self, name: str, default: int = 0) -> int:
        if not (given := self.text(name)):
            return default
        if not (given.isascii() and given.isdigit() and len(given) < 19):
            raise Refusal("invalid_argument", f"{name}: expected a number, got {quoted(given)}.")
        return int(given)

    def session(self, given: str) -> Session:
        return session_at(self.snapshot, given, "session", shortest=1)

    def session_title(self, ref: str) -> str:
        """Of a session, or of a step's, by its full reference."""
        return self.snapshot.state(SESSION, ref.partition("#")[0]).title

    def age(self, time: int) -> str:
        """The page is drawn again before these words are a minute out of date."""
        self.expires(self.now + 60 * SECOND)
        return age(time, self.now, in_minutes=True)

    def changes(self, refs: Iterable[str]) -> tuple[Change, ...]:
        return self._changes(tuple(refs))

    @cached_property
    def _changes(self) -> Callable[[tuple[str, ...]], tuple[Change, ...]]:
        """The rows under one cause, and the forms of each row, ask about the same grounds."""
        return cache(partial(changes_under, self.snapshot))

    def varied(self, **changes: object) -> str:
        """A link to this page with some of its query changed."""
        kept = {name: values[0] for name, values in self.query.items()}
        return link(self.page, **(kept | changes))

    def fill(self, **values: Any) -> Markup:
        return self.part(f"{self.page}.html", **values)

    def part(self, template: str, /, **values: Any) -> Markup:
        return fill(template, **{**_HELPERS, "visit": self, **values})


def link(*path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return "#/" + "/".join(quote(part, safe="") for part in path) + (given and f"?{given}")


def step_link(reference: str) -> str:
    """Leads to a step or a fact, given its full reference. Other grounds have no page."""
    if (ref := Reference.parse(reference)).kind == "fact":
        return link("memory", fact=ref.item)
    return "" if ref.kind else link("session", *filter(None, ref))


def item_link(kind: str, ref: str, fact_id: str | None = None) -> str:
    """Leads to an item, given as the `affected` of a reply gives it."""
    if kind in ("step", "answer"):
        return link("session", *ref.split("#"))
    if kind == "task":
        return link("tasks", task=ref)
    return link("memory", fact=fact_id) if fact_id else link("memory", entity=ref)


def in_project(title: str, href: str) -> str:
    """A link that leads to another project."""
    return f"/?{urlencode({'project': title})}{href}"


_HELPERS = {
    "counted": counted,
    "digest": digest,
    "in_project": in_project,
    "iso": iso,
    "item_link": item_link,
    "link": link,
    "step_link": step_link,
}
