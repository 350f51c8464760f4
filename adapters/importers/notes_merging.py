"""Brings the facts that came from a file of notes in step with that file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from thoughtlog.adapters.importers.outcome import Outcome
from thoughtlog.kernel import Call, Event, Snapshot
from thoughtlog.kernel.log.port import records
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.wording import counted, shared_start
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.rules import attach
from thoughtlog.projections.anchors.shapes import Anchor
from thoughtlog.projections.memory import events, rules
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.memory.fold import MEMORY
from thoughtlog.projections.memory.remembering import replacements
from thoughtlog.projections.projects.fold import names_at

NOTES_FILE = "notes file"
"""The type of an entity that is named after a file, and holds its points."""

_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")
_NAMES = (".cursorrules", ".clinerules", ".windsurfrules")
_LEAST_LIKENESS = 60
_MOST_COMPARISONS = 4_000_000


class Written(NamedTuple):
    time: int | None
    anchors: tuple[Anchor, ...]


def is_notes(name: str, text: str) -> bool:
    """Goes by the file's name, since any text is Markdown. JSON under such a name is still JSON."""
    return name.lower().endswith(_SUFFIXES + _NAMES) and not "".join(text[:200].split()).startswith(
        ('{"', "[{")
    )


def merge_notes(
    file: str, name: str, texts: Sequence[str], written: Mapping[str, Written], call: Call
) -> Outcome:
    """`texts` are the file's points, and `written` has at least those that are `unimported`.

    `name` is the entity's: the file's, without what was redacted. A reworded point replaces its
    fact, and one that has left the file is deleted. What was replaced or deleted here does not
    come back.
    """
    before, brought = rules.memory_of(call), _brought(call.snapshot, call.project, file)
    new = [text for text in texts if text not in brought and not before.stated(name, text)]
    left = (
        before.stated(name, text) or before.stated(before.sole_holder(text) or name, text)
        for text in sorted(brought.difference(texts))
    )
    gone = [fact for one in left if one and (fact := before.fact(one.id))]
    if not (new or gone):
        return Outcome()
    found = [written.get(text, Written(None, ())) for text in new]
    changes: list[Event] = [] if name in before else [events.EntityCreated(name, NOTES_FILE)]
    times = tuple(one.time for one in found)
    changes += [events.ObservationsAdded(name, tuple(new), times=times)] * bool(new)
    memory = rules.emit(call, changes)
    stated = [one for text in new if (one := memory.stated(name, text))]
    reworded, changes = _reworded(gone, new), []
    for index, fact in enumerate(gone):
        if index in reworded:
            changes += replacements(call, stated[reworded[index]], [fact.id or ""], "path")
        else:
            changes.append(events.ObservationsDeleted(fact.entity.name, (fact.text,)))
    rules.emit(call, changes)
    rules.settle(call, before)
    anchors = {Owner("memory", fact.id or ""): tuple[Anchor, ...]() for fact in gone}
    pairs = zip(stated, found, strict=True)
    anchors |= {Owner("memory", fact.id): one.anchors for fact, one in pairs if one.anchors}
    attach(call, anchors)
    call.labels[_label(label_part(call.project), file)] = b""
    told = {
        "reworded, and replaced": len(reworded),
        "taken out, and deleted": len(gone) - len(reworded),
    }
    return Outcome(
        {"facts": len(new), "anchors": sum(len(one.anchors) for one in found)},
        [
            f"{counted(count, 'point')} had been {what} here."
            for what, count in told.items()
            if count
        ],
    )


def unimported(snapshot: Snapshot, project: str, name: str, texts: Sequence[str]) -> set[str]:
    return set(texts) - _brought(snapshot, project, name)


def _label(project_label: str, name: str) -> str:
    return f"notes-file/{project_label}/{label_part(name)}"


def _brought(snapshot: Snapshot, project: str, name: str) -> set[str]:
    """The texts that imports of this file have added, and not taken away again."""
    texts = set[str]()
    # Projects that were merged into this one come first.
    for label in sorted(names_at(snapshot).labels(project), key=label_part(project).__eq__):
        for record in records(snapshot.log, 0, snapshot.position, _label(label, name)):
            changes = (one for one in record.body.changes if one.stream == MEMORY.stream(label))
            for event in (MEMORY.decode(raw) for change in changes for raw in change.events):
                if isinstance(event, events.ObservationsAdded):
                    texts.update(event.texts)
                elif isinstance(event, events.ObservationsDeleted):
                    texts.difference_update(event.texts)
    return texts


def _reworded(gone: Sequence[Fact], new: Sequence[str]) -> dict[int, int]:
    """For those of `gone` that have one, the index of the new text that is most like it."""
    if not 0 < len(gone) * len(new) <= _MOST_COMPARISONS:
        return {}
    from rapidfuzz import fuzz, process

    matches = (
        (-score, index, other)
        for index, fact in enumerate(gone)
        for _, score, other in process.extract(fact.text, new, scorer=fuzz.ratio, limit=3)
        if score >= _LEAST_LIKENESS and _likeness(fact.text, new[other]) >= _LEAST_LIKENESS
    )
    pairs: dict[int, int] = {}
    for _, index, other in sorted(matches):
        if index not in pairs and other not in pairs.values():
            pairs[index] = other
    return pairs


def _likeness(old: str, new: str) -> float:
    """Without the headings that they share, which would make any two neighbours alike."""
    from rapidfuzz import fuzz

    first, second = old.split(": "), new.split(": ")
    shared = min(shared_start(first, second), len(first) - 1, len(second) - 1)
    return fuzz.ratio(": ".join(first[shared:]), ": ".join(second[shared:]))
