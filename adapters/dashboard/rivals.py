"""A session that went on in two stores: what would be lost with its second version."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from thoughtlog.adapters.dashboard.visit import Visit, item_link
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Entry, Refusal
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.provenance.spread import Reached, spread
from thoughtlog.projections.session.events import AnswerGiven
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.sync.fold import SYNC

WARNINGS = {"Give it another basedOn": "", "finalize_thinking can give it": ""}
"""The card gives this advice with a button."""


class Citer(NamedTuple):
    """Something outside the second version that cites one of its steps."""

    kind: str
    id: str
    """A task's, a fact's, an answer's session's, or a step's full reference."""
    text: str
    link: str
    based_on: tuple[str, ...]
    obstacle: str
    """Why the dashboard cannot move its citation. Empty if it can."""


@dataclass
class Rivals:
    visit: Visit
    first: Session
    second: Session

    @classmethod
    def of(cls, visit: Visit, second: str) -> "Rivals":
        first = visit.snapshot.state(SYNC, label_part(visit.project)).rivals.get(second)
        if first is None:
            raise Refusal("invalid_argument", "This session is no second version of another.")
        return cls(visit, *(visit.snapshot.state(SESSION, one) for one in (first, second)))

    @cached_property
    def copies(self) -> dict[str, str]:
        """By its id in the second version, the id of each step that the first has too."""
        known = {node.identity: node.id for node in self.first.nodes}
        found: dict[str, str] = {}
        for node in self.second.nodes:
            if node.identity in known:
                found[node.id] = known[node.identity]
            elif revised := found.get(node.step.revision_of or ""):
                # A merge does not bring a revision that both sides made alike.
                step = structs.replace(
                    node.step,
                    revision_of=revised,
                    parents=tuple(found.get(one, one) for one in node.step.parents),
                    based_on=tuple(found.get(one, one) for one in node.step.based_on),
                )
                for own in self.first.versions(self.first.current(self.first[revised])):
                    if structs.replace(step, id=own.id) == own.step:
                        found[node.id] = own.id
        return found

    @property
    def is_merged(self) -> bool:
        return len(self.copies) == len(self.second.nodes)

    def moved(self, ref: str) -> str:
        """The copy of a step of the second version. Any other reference stays."""
        home, step = Reference.parse(ref)
        return self.first.ref(self.copies[step]) if home == self.second.id else ref

    def answers(self, session: Session) -> list[Entry]:
        entries = self.visit.snapshot.entries(SESSION, session.id, session.restarted_at)
        return [one for one in entries if isinstance(one.event, AnswerGiven)]

    @cached_property
    def has_other_answer(self) -> bool:
        """An answer that the first version gave too, and has since revised, is no rival."""
        if (answer := self.second.answer) is None:
            return False
        return all(one.event.answer != answer.text for one in self.answers(self.first))

    @cached_property
    def citers(self) -> list[Citer]:
        visit, second = self.visit, self.second
        call = edits.dry_call(visit.runtime, visit.snapshot, visit.project, visit.now)
        refs = [second.ref(node.id) for node in second.nodes]
        own = set(refs)
        reached = spread(call, (), refs)
        direct = (one for one in reached if one.key != second.id and own & {*one.item.based_on})
        return list(dict.fromkeys(map(self._citer, direct)))

    def _citer(self, reached: Reached) -> Citer:
        (view, key, item), snapshot = reached, self.visit.snapshot
        state = snapshot.state(view.projection, key)
        fact = Reference.parse(item.ref or "").item if item.kind == "fact" else ""
        home = key if view.per_project else label_part(names_at(snapshot).key(state.project))
        link, obstacle = item_link(item.kind, item.name, fact), ""
        if home != label_part(self.visit.project):
            link, obstacle = "", "It is in another project. Ask an agent there to move it."
        elif view.is_stale(state, item):  # citing anew would confirm it unread
            obstacle = "It is stale. Settle that first."
        elif item.kind == "fact" and not fact:
            obstacle = "It is an entity's own ground. Ask an agent to move it."
        elif item.kind == "step" and state[Reference.parse(item.name).item].step.data:
            obstacle = "A tool made this step. Ask an agent to make it again."
        return Citer(item.kind, fact or item.name, item.text, link, item.based_on, obstacle)
