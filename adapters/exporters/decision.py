"""Reads a session as a decision: its options, its reasons, and whether it still stands.

It never says which option won, since only the words of the answer say that.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from thoughtlog.adapters.exporters.document import Document, ShownStep
from thoughtlog.adapters.exporters.markdown_text import code, inline
from thoughtlog.adapters.exporters.wording import wording_of
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import counted, titled
from thoughtlog.projections.provenance.changes import Change
from thoughtlog.projections.provenance.protocol import BROKEN, Standing

STALE = " *(stale)*"
_FRAMING = ("root", "decompose", "subproblem")
_TYPE_LABEL = re.compile(r"(?i)^(h\d*|hypothesis|eval|evaluation|evidence|conclusion): +(?=\S)")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= [^a-z])|[。！？]")
_CHANGE_LENGTH = 240


class Choice(NamedTuple):
    """Hypotheses that answer one question, and the evaluations that weigh several of them."""

    question: str
    options: list[ShownStep]
    verdicts: list[ShownStep]


class Decision:
    def __init__(self, document: Document) -> None:
        self.document, self.around = document, document.surroundings()
        self._steps = {step.id: step for step in document.steps}
        self._latest: dict[str, str] = {}
        # A revision takes the place of its first version, so that premises still come first.
        place: dict[str | None, int] = {}
        for index, step in enumerate(document.steps):
            place[step.id] = place.get(step.revision_of, index)
        active = (step for step in document.steps if not step.superseded)
        self.active = sorted(active, key=lambda step: place[step.id])
        self._changed_to = {change.replaced_by for change in self.around.changes}
        self.questions = [step for step in self.active if step.kind == "subproblem"]
        self.remarks: defaultdict[str, list[ShownStep]] = defaultdict(list)
        """By option, the evaluations of it alone."""
        self.choices = self._choices()
        shown = {step.id for one in self.choices for step in (*one.options, *one.verdicts)}
        shown |= {step.id for steps in self.remarks.values() for step in steps}
        rest = [one for one in self.active if one.id not in shown and one.kind not in _FRAMING]
        self.reasons = [step for step in rest if self.is_basis(step)]

    def is_basis(self, step: ShownStep) -> bool:
        return self.around.basis is None or step.id in self.around.basis

    @property
    def problem(self) -> str:
        root = next((step for step in self.active if step.kind == "root"), None)
        return root.content if root and root.revision_of else self.document.problem

    @property
    def status(self) -> str:
        if self.document.final_answer is None:
            return "Open, with no answer yet"
        return "In doubt" if any(self.doubts()) else "Stands"

    def doubts(self) -> Iterator[str]:
        """In Markdown, each reason not to rely on it."""
        yield from map(self._changed, self.around.changes)
        for one in self.document.conflicts:
            sides = inline(f"{one.ours} and {one.theirs}")
            yield f"A merge left two versions of one step, {sides}, and neither is chosen yet."
        if self.document.answer_outdated and not self.around.changes:
            yield "The reasoning changed after the answer was given, and nobody has given it again."

    def _changed(self, change: Change) -> str:
        """A text that was replaced is not repeated."""
        if change.status == BROKEN:
            return inline(change.was).removesuffix(".") + "."
        ref = Reference.parse(change.ref)
        what = "A fact" if change.ref.startswith("fact:") else f"Step {code(short_ref(change.ref))}"
        if ref.home == self.document.id and (step := self._steps.get(self._current(ref.item))):
            if step.tool == "calculate":
                return f"A number changed: {code(step.title)}."
            what = f"**{inline(title_of(step))}**"
        if change.now is None:
            return f"{what} was {change.status}: {inline(gist(change.was, _CHANGE_LENGTH))}"
        return f"{what} has changed to: {inline(gist(change.now, _CHANGE_LENGTH))}"

    def _current(self, step_id: str) -> str:
        passed = {}
        while step_id not in passed and (step := self._steps.get(step_id)) and step.replaced_by:
            passed[step_id] = True
            step_id = self._latest.get(step_id, step.replaced_by)
        self._latest |= dict.fromkeys(passed, step_id)
        return step_id

    def _parents(self, step: ShownStep) -> list[ShownStep]:
        ids = dict.fromkeys(map(self._current, step.rests_on or step.parents))
        return [self._steps[one] for one in ids if one in self._steps]

    def _choices(self) -> list[Choice]:
        groups: dict[str, Choice] = {}
        group_of: dict[str, str] = {}
        for step in (step for step in self.active if step.kind == "hypothesis"):
            asked = next((one for one in self._parents(step) if one.kind == "subproblem"), None)
            group_of[step.id] = key = asked.id if asked else ""
            empty = Choice(title_of(asked) if asked else "", [], [])
            groups.setdefault(key, empty).options.append(step)
        for step in (step for step in self.active if step.kind == "evaluation"):
            weighed = [one.id for one in self._parents(step) if one.id in group_of]
            if len(weighed) == 1:
                self.remarks[weighed[0]].append(step)
            elif weighed:
                groups[group_of[weighed[0]]].verdicts.append(step)
        built_on = {one.id for step in self.active for one in self._parents(step)}
        is_explicit = bool(self.remarks) or any(one.verdicts for one in groups.values())

        def is_choice(one: Choice) -> bool:
            """Hypotheses that were all adopted, and never weighed, are parts of the design."""
            if one.verdicts or any(step.id in self.remarks for step in one.options):
                return True
            adopted = all(step.id in built_on and self.is_basis(step) for step in one.options)
            return not adopted or (len(one.options) > 1 and not is_explicit)

        return list(filter(is_choice, groups.values()))

    def step_line(self, step: ShownStep, length: int) -> str:
        """A step in Markdown, on one line."""
        marks = STALE * step.stale + self._since(f"{self.document.id}#{step.id}")
        flaws = f" *({counted(len(step.flaws), 'flaw')})*" if step.flaws else ""
        return _step_text(step, length) + marks + flaws

    def ground_lines(self, length: int) -> Iterator[str]:
        """The facts, code and other sessions' steps that it cites, likewise."""
        for ref, one in self.around.grounds:
            marks = STALE * one.stale if one.status == "active" else f" *({one.status})*"
            yield _ground_text(ref, one, length) + marks + self._since(ref)

    def _since(self, ref: str) -> str:
        """Marks a version that the reasoning above it has not taken in yet."""
        return " *(changed since)*" * (ref in self._changed_to)


def title_of(step: ShownStep) -> str:
    """A step's title, without a label that only repeats its type."""
    title = _TYPE_LABEL.sub("", headline := wording_of(step).headline)
    is_plain_word = title.split(" ", 1)[0].isalpha() and title.split(" ", 1)[0].islower()
    return title[0].upper() + title[1:] if title != headline and is_plain_word else title


def gist(text: str, length: int) -> str:
    """About `length` characters, in whole sentences if it can, with an ellipsis for the rest."""
    line = " ".join(text.split())
    if len(line) <= length * 1.2:
        return line
    ends = (found.end() for found in _SENTENCE_END.finditer(line[: int(length * 1.4)]))
    if (end := min(ends, key=lambda one: abs(one - length), default=0)) >= length / 2:
        return line[:end] + " …" * (end < len(line))
    return f"{line[:length].rsplit(' ', 1)[0].rstrip(',;:')} …"


def _step_text(step: ShownStep, length: int) -> str:
    if step.tool == "calculate" and isinstance(step.data, dict) and "formula" in step.data:
        formula = f", from {code(str(step.data['formula']))}" * (step.kind != "evidence")
        note = f": {inline(gist(str(step.data['note']), length))}" if "note" in step.data else ""
        return f"**{inline(step.title)}**{formula}{note}"
    wording, title = wording_of(step), title_of(step)
    text = wording.finding or wording.text or wording.whole
    if title and text.lower().startswith(f"{title.lower()}: "):
        text = text[len(title) + 2 :]
    elif not title or titled(title, text) == text:
        return inline(gist(text, length))
    stop = "" if title.endswith((".", "?", "!", ":", "…")) else ":"
    return f"**{inline(gist(title, 120))}{stop}** {inline(gist(text, length))}".rstrip()


def _ground_text(ref: str, ground: Standing, length: int) -> str:
    if ref.startswith("file:"):
        return f"Code: {code(ref.removeprefix('file:'))}"
    if ref.startswith("fact:"):
        return f"Fact ({inline(gist(ground.title, 60))}): {inline(gist(ground.text, length))}"
    text = inline(gist(titled(ground.title, ground.text), length))
    return f"Step {code(short_ref(ref))} of another session: {text}"
