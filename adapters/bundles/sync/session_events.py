"""Translates a session's events between one store's references and the shared ones."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from thoughtlog.kernel.log.references import is_outside
from thoughtlog.projections.provenance.events import Cited
from thoughtlog.projections.session import events


def with_references(event: Any, translated: Callable[[str], str]) -> Any:
    """The event with each reference in it translated."""

    def each(refs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(translated, refs))

    def step(one: events.Step) -> events.Step:
        return replace(one, based_on=each(one.based_on)) if one.based_on else one

    match event:
        case events.StepAdded():
            source = event.source and translated(event.source)
            return replace(event, step=step(event.step), source=source)
        case events.StepsImported():
            return replace(event, steps=tuple(replace(x, step=step(x.step)) for x in event.steps))
        case events.StepConfirmed():
            return replace(event, supports=each(event.supports))
        case events.AnswerGiven():
            return replace(event, based_on=each(event.based_on))
        case Cited():
            return replace(event, ref=translated(event.ref))
    return event


def references_in(event: Any) -> list[str]:
    """The full references to what it rests on."""
    found: list[str] = []

    def note(ref: str) -> str:
        found.append(ref)
        return ref

    with_references(replace(event, source=None) if type(event) is events.StepAdded else event, note)
    return list(filter(is_outside, found))


def inherited(event: Any, home: str, session_id: str, title: str) -> Any:
    """An event of `home` in a copy of it. Steps keep their identity, so the two can be merged."""
    match event:
        case events.SessionOpened():
            return replace(event, id=session_id, title=title)
        case events.StepAdded(source=None):
            return replace(event, source=f"{home}#{event.step.id}")
        case events.StepsImported(source=None):
            return replace(event, source=home)
    return event
