"""Compares two sessions, or one at two times, by their active steps."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from msgspec import UNSET, UnsetType

from thoughtlog.kernel import Result, Shape
from thoughtlog.kernel.wording import contrasted, quoted, titled
from thoughtlog.projections.session.readings import LINE, VALUE_FIELDS, name_of, shown
from thoughtlog.projections.session.state import Node, Session

_MOST_INPUTS = 20


class Changed(Shape, frozen=True):
    id: str
    type: str
    title: str
    content: str


class Reworded(Shape, frozen=True, omit_defaults=True):
    id: str
    other_id: str
    title: str
    before: str
    after: str
    inputs: list[str] = []
    """How the arguments of a computing tool changed."""


class Differing(Shape, frozen=True):
    """A name of `calculate`. Each side is its value, unit and range; None where it is undefined."""

    name: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class Answers(Shape, frozen=True):
    same: bool
    before: str | None
    after: str | None


class Difference(Result, frozen=True):
    """Going from the first to the other. Ids are the other's, but for what it lacks or replaced."""

    session_id: str
    other_id: str
    added: list[Changed]
    removed: list[Changed]
    revised: list[Reworded]
    turned_stale: list[str]
    cleared: list[str]
    answers: Answers
    numbers: list[Differing] | UnsetType = UNSET

    def prose(self) -> str:
        return "\n".join([f"From {self.session_id} to {self.other_id}:", *self.lines()])

    def lines(self) -> list[str]:
        lines = [
            f"{one.name}: {was} → {now}"
            for one in self.numbers or ()
            for was, now in [[shown(x) if x else "undefined" for x in (one.before, one.after)]]
        ]
        lines += [
            f"{sign} {one.id} [{one.type}] {titled(one.title, one.content)}"
            for sign, steps in (("+", self.added), ("-", self.removed))
            for one in steps
        ]
        for one in self.revised:
            lines.append(f"~ {one.id} is now {one.other_id}: {one.title}")
            if one.before != one.after:
                was, now = contrasted(one.before, one.after)
                lines += [f"    was: {was}", f"    now: {now}"]
            lines += [f"    {change}" for change in one.inputs]
        for label, ids in (("Turned stale", self.turned_stale), ("Cleared", self.cleared)):
            lines += [f"{label}: {', '.join(ids)}"] if ids else []
        answers = self.answers
        if answers.same:
            same = "The answers are the same." if answers.after else "Neither has an answer."
            return [*(lines or ["The steps are the same."]), same]
        was, now = contrasted(answers.before or "(none)", answers.after or "(none)")
        return [*lines, f"Answer was: {was}", f"Answer now: {now}"]


def difference(first: Session, other: Session) -> Difference:
    pairs = _pairs(first, other)
    kept, paired = {old.id for old, _ in pairs}, {new.id for _, new in pairs}
    before, after = (one.answer.text if one.answer else None for one in (first, other))
    return Difference(
        session_id=first.id,
        other_id=other.id,
        added=[_changed(node) for node in _active(other) if node.id not in paired],
        removed=[_changed(node) for node in _active(first) if node.id not in kept],
        revised=[
            _reworded(old, new)
            for old, new in pairs
            if old.identity != new.identity and _substance(old) != _substance(new)
        ],
        turned_stale=[new.id for old, new in pairs if new.stale and not old.stale],
        cleared=[new.id for old, new in pairs if old.stale and not new.stale],
        answers=Answers(before == after, before, after),
        numbers=_differing(first, other) or UNSET,
    )


def _differing(first: Session, other: Session) -> list[Differing]:
    before, after = _numbers(first), _numbers(other)
    sides = ((name, before.get(name), after.get(name)) for name in before | after)
    return [Differing(name, was, now) for name, was, now in sides if was != now]


def _numbers(session: Session) -> dict[str, dict[str, Any]]:
    return {
        name_of(node.step): {k: v for k, v in (node.step.result or {}).items() if k in VALUE_FIELDS}
        for node in session.marked(LINE)
        if not node.superseded
    }


def _pairs(first: Session, other: Session) -> list[tuple[Node, Node]]:
    """The same step; else versions of one step; else, as between strangers, the same words."""
    theirs = {node.identity: node for node in other.nodes}
    free = {node.id: node for node in _active(other)}
    matched: dict[str, Node] = {}

    def pair(node: Node, twin: Node | None) -> None:
        if twin and node.id not in matched and free.pop(twin.id, None):
            matched[node.id] = twin

    ours = _active(first)
    for node in ours:
        pair(node, theirs.get(node.identity))
    for node in ours:
        for version in first.versions(node) if node.id not in matched else ():
            if twin := theirs.get(version.identity):
                pair(node, other.current(twin))
    by_words: defaultdict[tuple[str, ...], deque[Node]] = defaultdict(deque)
    for node in free.values():
        by_words[_words(node)].append(node)
    for node in ours:
        if node.id not in matched and (alike := by_words.get(_words(node))):
            pair(node, alike.popleft())
    return [(node, matched[node.id]) for node in ours if node.id in matched]


def _active(session: Session) -> list[Node]:
    return [node for node in session.nodes if not node.superseded]


def _words(node: Node) -> tuple[str, ...]:
    return node.kind, node.step.title, node.step.content


def _substance(node: Node) -> object:
    return _words(node), node.step.based_on, node.step.data


def _reworded(old: Node, new: Node) -> Reworded:
    before, after = old.step, new.step
    changes = _input_changes(before.data, after.data, "") if before.data and after.data else ()
    inputs = list(islice(changes, _MOST_INPUTS))
    return Reworded(old.id, new.id, after.title, before.content, after.content, inputs)


def _input_changes(before: Any, after: Any, path: str) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _input_changes(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list):
        for index, pair in enumerate(zip_longest(before, after)):
            yield from _input_changes(*pair, f"{path}[{index}]")
    elif before != after:
        yield f"{path}: {quoted(before)} to {quoted(after)}"


def _changed(node: Node) -> Changed:
    return Changed(node.id, *_words(node))
