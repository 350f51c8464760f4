"""Defines names in a session, a line each, and recomputes what uses them."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import structs

from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.kernel.reasoning.solvers.formulas.limits import NotChecked, TooLarge
from thoughtlog.kernel.reasoning.solvers.formulas.notation import plain_notation
from thoughtlog.kernel.reasoning.solvers.quantities import reading, units
from thoughtlog.kernel.wording import distinct, listed, quoted
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.spread import Reached
from thoughtlog.projections.session import inputs, rules
from thoughtlog.projections.session.events import Input, Step
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.links import spread_since
from thoughtlog.projections.session.lookup import LAST_SESSION
from thoughtlog.projections.session.readings import LINE, name_of
from thoughtlog.projections.session.recalculation import Circular, Recalculation, Recomputed
from thoughtlog.projections.session.sheet import FORMULA, Sheet, name_mark
from thoughtlog.projections.session.state import Node, Session

TOOL = "calculate"
MOST_LINES = 2_000
_MOST_CHARACTERS = 200_000
_LINE = re.compile(rf"({reading.NAME})\s*(?::?=|≈)(?!=)(.*)")
_GROUND = re.compile(r"\s@(\S+)")
_NOTE = re.compile(r"\s@\S+|#(.*)")
_LONGEST_NAME = 80


class Line(NamedTuple):
    text: str
    field: str
    name: str
    formula: str
    grounds: tuple[str, ...]
    note: str


class Calculation(NamedTuple):
    sheet: Sheet
    done: list[Recomputed]
    reached: list[Reached]
    """What rests, from outside the session, on a version that was replaced."""


def read_lines(texts: Sequence[str], field: str = "lines") -> list[Line]:
    """Blank lines and remarks are passed over."""
    given = [
        (text.strip(), f"{field}[{index}]" if field == "lines" else field)
        for index, block in enumerate(texts)
        for text in block.splitlines()
        if text.strip() and not text.lstrip().startswith("#")
    ]
    if not 0 < len(given) <= MOST_LINES or sum(map(len, texts)) > _MOST_CHARACTERS:
        limits = f"1 to {MOST_LINES:,} lines and at most {_MOST_CHARACTERS:,} characters"
        raise Refusal("invalid_argument", f"{field}: one call takes {limits}.", field)
    lines: dict[str, Line] = {}
    for text, where in given:
        with _refusing(text, where):
            line = _read_line(text, where)
            if lines.setdefault(line.name, line) is not line:
                raise NotChecked(f"{line.name} is defined twice in this call. Rename one")
    return list(lines.values())


def _read_line(text: str, field: str) -> Line:
    note = next((found for found in _NOTE.finditer(text) if found[1] is not None), None)
    body = text[: note.start()] if note else text
    if not (found := _LINE.fullmatch(_GROUND.sub("", body).strip().removesuffix(";"))):
        raise NotChecked("a line is `name = formula`, with a name such as peak_load")
    name = plain_notation(found[1])
    if name in reading.KEYWORDS or len(name) > _LONGEST_NAME or not name.isidentifier():
        raise NotChecked(f"{quoted(name, 30)} cannot be a name. Choose another")
    grounds = tuple(ground.rstrip(",") for ground in _GROUND.findall(body))
    return Line(text, field, name, found[2].strip(), grounds, note[1].strip() if note else "")


@contextmanager
def _refusing(text: str, field: str) -> Iterator[None]:
    try:
        yield
    except NotChecked as error:
        code = "too_large" if isinstance(error, TooLarge) else "invalid_formula"
        cause = str(error) if str(error).endswith((".", "?")) else f"{error}."
        raise Refusal(code, f"{field}: {quoted(text)}: {cause}", field) from None


def calculate(
    call: Call, session: Session, lines: Sequence[Line], based_on: Sequence[str] | None
) -> Calculation:
    call.remember(LAST_SESSION, session.id)
    defining = _Defining(call, session, lines, based_on)
    recalculation = defining.recalculation
    try:
        recalculation.run((), defining.uses, defining.define)
    except Circular as error:
        raise defining.circular(error.keys) from None
    after = recalculation.flush()
    for line, step, added in defining.rewired:
        _refuse_loop(call, after, line, step, added)
    replaced = recalculation.outdated()
    holds = _answer_holds(session, after, replaced)
    recalculation.emit(answer_holds=holds)
    if session.answer and not session.answer.outdated and not holds:
        rules.warn_of_outdated_answer(call, session)
    return Calculation(
        recalculation.sheet, recalculation.done, spread_since(call, session, replaced)
    )


def revise_line(
    call: Call, session: Session, old: Node, text: str, based_on: Sequence[str] | None
) -> rules.Revision:
    """`revise_step` on a line. Its new text is a line for the same name, or only the formula."""
    name = name_of(rules.active_node(session, old.id, "revised").step)
    text = text.rpartition(FORMULA)[2]  # as when the step's own text was edited
    try:
        lines = read_lines([text if _LINE.match(text) else f"{name} = {text}"], "newContent")
        if [line.name for line in lines] != [name]:
            raise Refusal("invalid_formula", "newContent: it defines another name.", "newContent")
        sheet, done, reached = calculate(call, session, lines, based_on)
    except Refusal as refusal:
        refusal.message += f" {old.id} is a line of calculate, so write `{name} = formula`."
        raise
    if (new := sheet.current(old.id)).id == old.id:
        raise Refusal("invalid_argument", f"newContent: {old.id} says that already.", "newContent")
    after = call.state(SESSION, session.id)
    dependents = after.dependents([one.old.id for one in done if one.old])
    return rules.Revision(
        after[old.id], after[new.id], dependents, reached, [one.new for one in done]
    )


def _answer_holds(before: Session, after: Session, replaced: Collection[str]) -> bool:
    """An answer that names no supports rests on the whole session."""
    if before.answer is None or before.answer.outdated:
        return False
    named = before.answer.based_on
    sound = (is_outside(one) or after.holder(after[one]).sound for one in named)
    return not replaced or (bool(named) and all(sound))


class _Defining:
    def __init__(
        self, call: Call, session: Session, lines: Sequence[Line], based_on: Sequence[str] | None
    ) -> None:
        self.call, self.session, self.based_on = call, session, based_on
        self.recalculation = Recalculation(call, session)
        self.sheet = sheet = self.recalculation.sheet
        self.olds = {line.name: sheet.named(line.name) for line in lines}
        self.keys = {name: old.id if old else f"={name}" for name, old in self.olds.items()}
        self.lines = {self.keys[line.name]: line for line in lines}
        self.made: dict[str, str] = {}
        self.rewired: list[tuple[Line, Step, list[str]]] = []
        """Each revised line that rests on something new, and on what."""
        self.formulas = {key: self._read(line) for key, line in self.lines.items()}
        self.others: dict[str, Input] = {}
        self.uses = {key: self._keys_used(key) for key in self.lines}

    def _read(self, line: Line) -> reading.Formula:
        with _refusing(line.text, line.field):
            if old := self.olds[line.name]:
                inputs.require_settled(self.sheet, line.name, old.id)
            words = reading.words_in(line.formula)
            names = (one for one in words if one in self.keys or inputs.has_value(self.sheet, one))
            try:
                return reading.read_formula(line.formula, frozenset(names))
            except reading.UnknownName as error:
                raise NotChecked(inputs.undefined(self.sheet, error.name, [*self.keys])) from None

    def _keys_used(self, key: str) -> list[str]:
        line, used = self.lines[key], self.formulas[key].uses
        with _refusing(line.text, line.field):
            for word in used:
                if word not in self.keys and word not in self.others:
                    self.others[word] = inputs.input_for(self.call, self.sheet, word)
        return [self.keys.get(word) or self.others[word].ref for word in used]

    def define(self, key: str) -> None:
        line, formula, sheet = self.lines[key], self.formulas[key], self.sheet
        old = self.olds[line.name]
        used = tuple(map(self._input, formula.uses))
        data = {"name": line.name, "formula": line.formula}
        data |= {"note": line.note} if line.note else {}
        mark = name_mark(line.name)
        seed = {"seed": int(mark[-12:], 16)} if formula.ranges else {}
        step = Step(
            type="revision" if old else "evaluation" if used else "evidence",
            title="",
            content="",
            parents=distinct(one.ref for one in used) or (self.session.root.id,),
            based_on=self._grounds(line, old),
            revision_of=old.id if old else None,
            tool=TOOL,
            data=data | seed,
            marks=(LINE, mark),
            inputs=used,
        )
        with _refusing(line.text, line.field):
            step, value = sheet.computed(step)
        self._warn_of_doubts(line, formula)
        supports = distinct(step.parents + step.based_on)
        was = self.session[old.id].supports if old else ()
        if old and (old.data, old.result, was, old.flaws) == (step.data, step.result, supports, ()):
            step = old
        else:
            step = sheet.add(step, value)
            known = {one if is_outside(one) else sheet.current(one).id for one in was}
            if old and (added := [one for one in supports if one not in known]):
                self.rewired.append((line, step, added))
        self.made[line.name] = step.id
        self.recalculation.done.append(Recomputed(old, step))

    def _input(self, word: str) -> Input:
        if word in self.made:
            return Input(word, self.made[word])
        return structs.replace(self.others[word], ref=self.sheet.current(self.others[word].ref).id)

    def _grounds(self, line: Line, old: Step | None) -> tuple[str, ...]:
        """A line that cites nothing keeps its old grounds, as `revise_step` does."""
        cited = (*line.grounds, *(self.based_on or ()))
        if not (cited or (old and old.based_on and self.based_on is None)):
            return ()
        session = self.recalculation.flush()
        try:
            refs = rules.read_refs(self.call, session, cited)
        except Refusal as refusal:
            where = line.field if line.grounds else "basedOn"
            raise Refusal(
                refusal.code, refusal.message.replace("basedOn", where, 1), where
            ) from None
        refs = refs or rules.current_versions(self.call, session, old.based_on if old else ())
        self.call.emit(SESSION, session.id, *rules.citations(self.call, session, refs))
        return refs

    def _warn_of_doubts(self, line: Line, formula: reading.Formula) -> None:
        for word in formula.doubts:
            if word == line.name:
                continue
            named = (
                self.sheet.step(self.made[word]) if word in self.made else self.sheet.named(word)
            )
            if named is None and word not in self.keys:
                self.call.warn(f"{word} is no unit, so it was read as a count of things.")
            elif named is None or not _counts(named, word):
                self.call.warn(
                    f"In {line.name}, {word} follows a number, so it was read as a unit and not "
                    f"as your value. To multiply by that, write * {word}."
                )

    def circular(self, keys: Sequence[str]) -> Refusal:
        line = next(self.lines[key] for key in keys if key in self.lines)
        names = [
            self.lines[k].name if k in self.lines else name_of(self.sheet.step(k)) for k in keys
        ]
        fix = "Give the new value itself" if len(keys) == 2 else "Give one of them a value"
        message = f"it is circular: {listed(names, 12).replace(', ', ' uses ')}. {fix}."
        return Refusal("cycle", f"{line.field}: {quoted(line.text)}: {message}", line.field)


def _counts(step: Step, word: str) -> bool:
    """Whether a line is measured in a word, as `pages = 2 billion pages/month` is in `pages`."""
    unit = str((step.result or {}).get("unit", ""))
    return units.singular(word) in map(units.singular, reading.WORD.findall(unit))


def _refuse_loop(call: Call, session: Session, line: Line, step: Step, added: list[str]) -> None:
    """Through a step or a fact that is cited. Only current versions count, so roles may swap."""
    queue, seen = list(added), set(added)
    for support in queue:
        if is_outside(support):
            loops = bool(Grounds(call).first_resting_on(Reference(session.id, step.id), [support]))
        else:
            node = session.current(session[support])
            loops = node.id == step.id
            queue += [one for one in node.supports if one not in seen]
            seen.update(node.supports)
        if loops:
            cause = f"it would rest on something that rests on {line.name}. Leave that out"
            raise Refusal("cycle", f"{line.field}: {quoted(line.text)}: {cause}.", line.field)


def rerun(step: Step, before: Session) -> Step:
    with _refusing(step.title, "lines"):
        return Sheet(before).computed(step)[0]
