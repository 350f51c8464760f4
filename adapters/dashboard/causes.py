"""The cards of the front page and of Stale: each is a change, with what it made stale."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.dashboard.code import cited_code
from thoughtlog.adapters.dashboard.origins import Origin, origin_of
from thoughtlog.adapters.dashboard.rows import FactRow, TaskRow
from thoughtlog.adapters.dashboard.step_forms import answer_forms, step_forms
from thoughtlog.adapters.dashboard.visit import Visit, link, step_link
from thoughtlog.adapters.exporters.viewer.markdown import without_markup
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import counted, titled
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.queries.causes import Cause
from thoughtlog.projections.queries.outlines import Outlines, title_of
from thoughtlog.projections.queries.stale import Subject
from thoughtlog.projections.session.state import Answer, Node
from thoughtlog.projections.tasks.state import Task

_NOUNS = {"fact": "facts", "entity": "entities", "decision": "decisions", "task": "tasks"}
_NOUNS |= {"step": "steps"}
_TEXT_LENGTH = 600


class Row(NamedTuple):
    id: str
    noun: str
    text: str
    link: str
    place: str
    agent: str
    time: int | None
    item: FactRow | TaskRow | Callable[[], Markup] | None
    """What its forms are drawn from, or for a step or an answer, what draws them."""
    is_direct: bool
    """It rests on the change itself, and not only on something that this made stale."""


class Card(NamedTuple):
    id: str
    cause: Cause
    origin: Origin
    code: Markup
    tally: str
    """Such as `2 facts, 1 decision, 1 task`."""
    rows: list[Row]
    repeats: list[Row]
    """Those that an earlier card shows in full."""
    left_out: int


def cards(
    visit: Visit, outlines: Outlines, causes: Sequence[Cause], most_rows: int
) -> Iterator[Card]:
    shown: set[tuple[str, str]] = set()
    for cause in causes:
        fresh = [one for one in cause.subjects if one[:2] not in shown][:most_rows]
        again = [one for one in cause.subjects if one[:2] in shown][:most_rows]
        shown.update(one[:2] for one in fresh)
        counts = Counter(map(_noun, cause.subjects))
        tally = (counted(counts[noun], noun, many) for noun, many in _NOUNS.items() if counts[noun])
        yield Card(
            card_id := f"cause-{label_part(cause.name)}",
            cause,
            origin_of(visit, cause),
            cited_code(visit, card_id, map(str, cause.grounds)),
            ", ".join(one.replace(" ", "\N{NO-BREAK SPACE}") for one in tally),
            [_row(visit, outlines, cause, one) for one in fresh],
            [_row(visit, outlines, cause, one) for one in again],
            len(cause.subjects) - len(fresh) - len(again),
        )


def _noun(subject: Subject) -> str:
    return "decision" if subject.kind == "answer" else subject.kind


def _row(visit: Visit, outlines: Outlines, cause: Cause, subject: Subject) -> Row:
    text, time = subject.text[:_TEXT_LENGTH], None
    item: FactRow | TaskRow | Callable[[], Markup] | None
    match source := subject.source:
        case Fact(entity, one):
            target = link("memory", fact=one.id) if one else link("memory", entity=entity.name)
            place, signed = subject.about or entity.type, one or entity
            agent, time = signed.agent, signed.time
            item = FactRow(visit, entity.name, one) if one else None
        case Task():
            item = TaskRow(visit, source)
            target, place = link("tasks", task=source.id), source.status.replace("-", " ")
            agent, time = source.agent, source.created
        case Node():
            text, target = without_markup(titled(source.step.title, text)), step_link(subject.ref)
            session = outlines.states[Reference.parse(subject.ref).home]
            place, item = title_of(session), partial(step_forms, visit, session, source)
            agent, time = source.agent, source.time
        case Answer():
            text, target = without_markup(text), link("session", subject.ref, answer="*")
            session = outlines.states[subject.ref]
            place, item = title_of(session), partial(answer_forms, visit, session)
            agent, time = source.agent, visit.snapshot.timeline.time_at(source.position)
    row_id = f"stale-{label_part(subject.kind, subject.ref)}"
    refs = map(Reference.parse, subject.rests_on)
    is_direct = not (subject.rests_on and cause.grounds) or any(
        ref in cause.grounds for ref in refs
    )
    return Row(row_id, _noun(subject), text, target, place, agent, time, item, is_direct)
