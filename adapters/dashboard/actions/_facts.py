"""What the actions on facts share."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Shown
from thoughtlog.adapters.dashboard.rows import FactRow
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import one_line, quoted
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.memory.fold import memory_at

WARNINGS = {
    " has no basedOn, ": "",  # `grounds_left` says it
    " raises this alarm. ": "",
    " has lost its last ground, ": "It cites no ground now.",
}
"""Each asks for a `basedOn`, which no form has."""


def fact_of(visit: Visit, item: str) -> Fact:
    """The latest version of the fact with this id."""
    memory = memory_at(visit.snapshot, visit.project)
    if fact := memory.fact(memory.current_id(item)):
        return fact
    raise Refusal("unknown_fact", "This fact was forgotten. If it holds, add it as a new one.")


def shown(visit: Visit, item: str) -> Shown:
    memory = memory_at(visit.snapshot, visit.project)
    if (one := memory.observation(memory.current_id(item))) is None:
        return Shown(None)
    marks = ["pinned"] * one.pinned + list(one.tags)
    text = f"{one.text} ({', '.join(marks)})" if marks else one.text
    # A fact knows only its first writer, who is not whoever pinned or reaffirmed it.
    return Shown((one.id, one.position, text), text, "" if item in one.ids else one.agent)


def stated(visit: Visit, data: dict[str, Any]) -> str:
    """The text of the fact in the reply of `remember`, quoted."""
    one = memory_at(visit.snapshot, visit.project).observation(data["facts"][0]["id"])
    return quoted(one_line(one.text)) if one else "the fact"


def grounds_left(visit: Visit, data: dict[str, Any]) -> str:
    """A sentence on the grounds that the new fact lacks, of those of the one that it replaced."""
    new = FactRow.of(visit, data["facts"][0]["id"])
    if not (new and new.fact.replaces):
        return ""
    former = memory_at(visit.snapshot, visit.project).formers[new.fact.replaces[-1]]
    old = FactRow(visit, former.entity, former.observation)
    if old.cites and not new.cites:
        return " Unlike the old fact, it cites no ground."
    return f" It does not rest on {old.gone_in_words()}." if old.gone else ""


def look_alikes(data: dict[str, Any]) -> str:
    older = [quoted(one_line(one["text"])) for one in data.get("mayReplace", ())]
    return f" It may overtake {', '.join(older)}, which still counts as true." if older else ""
