"""The numbers of a session: its named lines, their values, and the steps that use them."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec import structs

from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.redactions import TOKEN_START
from thoughtlog.kernel.reasoning.solvers.formulas.limits import NotChecked
from thoughtlog.kernel.reasoning.solvers.quantities.reading import Formula, read_formula
from thoughtlog.kernel.reasoning.solvers.quantities.units import PLAIN, unit_of
from thoughtlog.kernel.reasoning.solvers.quantities.values import Quantity, value_of
from thoughtlog.projections.session.events import Input, Step
from thoughtlog.projections.session.readings import LINE, VERSION, is_line, name_of, shown
from thoughtlog.projections.session.state import Session

FORMULA = "\nFormula: "
"""Parts a line's value from its formula in the step's text."""


@lru_cache(4096)
def name_mark(name: str) -> str:
    """Files a step under its name without copying the name where a redaction would miss it."""
    return f"{LINE}:{label_part(name)}"


class Sheet:
    """A session, with the steps that a call has worked out and not yet emitted."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.pending: dict[str, Step] = {}
        self.failures: dict[str, str] = {}
        """By step, why this call could not recompute it."""
        self._successors: dict[str, str] = {}
        self._values: dict[str, Quantity] = {}

    def add(self, step: Step, value: Quantity | None = None) -> Step:
        step = structs.replace(step, id=f"n{self.session.highest + len(self.pending) + 1}")
        self.pending[step.id] = step
        if step.revision_of:
            self._successors[step.revision_of] = step.id
        if value:
            self._values[step.id] = value
        return step

    def step(self, step_id: str) -> Step:
        return self.pending.get(step_id) or self.session[step_id].step

    def current(self, step_id: str) -> Step:
        if step_id not in self.pending:
            step_id = self.session.current(self.session[step_id]).id
        return self.step(self._successors.get(step_id, step_id))

    def named(self, name: str) -> Step | None:
        """The current version of the step that last defined a name. It may be a line no more."""
        node = self.session.last_marked(name_mark(name))
        return self.session.current(node).step if node else None

    def names(self) -> list[str]:
        active = (node for node in self.session.marked(LINE) if not node.superseded)
        return list(dict.fromkeys(name_of(node.step) for node in active))

    def value(self, used: Input) -> Quantity:
        step = self.current(used.ref)
        if step.id in self.failures or step.id in self.session.failed:
            raise NotChecked(f"{used.name} ({step.id}) could not be recomputed")
        if used.field:
            return _field(step, used)
        if not is_line(step):
            raise NotChecked(f"{used.name} was replaced by {step.id}, which is not a number")
        if step.id not in self._values:
            for one in list(self._beneath(step, self._values)):
                self._values[one.id] = self._evaluated(one) if _varies(one) else _stored(one)
        return self._values[step.id]

    def computed(self, step: Step) -> tuple[Step, Quantity]:
        """A line with the value that its inputs give it now."""
        value, data = self._evaluated(step), step.data or {}
        result = _result(name_of(step), value)
        note = f"  # {data['note']}" if "note" in data else ""
        title = f"{name_of(step)} = {shown(result)}"
        done = structs.replace(
            step,
            title=title,
            content=f"{title}{FORMULA}{data['formula']}{note}",
            result=result,
            outcome=_outcome(value, result),
            version=VERSION,
            flaws=(),
        )
        return done, value

    def matters_most(self, step: Step) -> tuple[str, float] | None:
        """The range that explains most of a line's spread, and its share of the variance."""
        if not _varies(step):
            return None
        samples = self.value(Input(name_of(step), step.id)).samples
        from thoughtlog.kernel.reasoning.solvers.quantities.sampling import shares

        ranges = [
            (name_of(one), ((one.data or {})["seed"], index))
            for one in self._beneath(step, {})
            if "seed" in (one.data or {})
            for index in range(_formula(one).ranges)
        ]
        totals: dict[str, float] = {}
        for (name, _), share in zip(ranges, shares(samples, [r for _, r in ranges]), strict=True):
            totals[name] = totals.get(name, 0) + share
        name = max(totals, key=totals.__getitem__)
        return (name, round(min(totals[name], 1), 2)) if totals[name] else None

    def _beneath(self, step: Step, known: Mapping[str, object]) -> Iterator[Step]:
        """A line and those that its samples come from, inputs first."""
        seen, path = {step.id}, [(step, self._sampled_inputs(step))]
        while path:
            unseen = (one for one in path[-1][1] if one.id not in seen and one.id not in known)
            if found := next(unseen, None):
                seen.add(found.id)
                path.append((found, self._sampled_inputs(found)))
            else:
                yield path.pop()[0]

    def _sampled_inputs(self, step: Step) -> Iterator[Step]:
        inputs = (self.current(one.ref) for one in step.inputs if _varies(step))
        return filter(is_line, inputs)

    def _evaluated(self, step: Step) -> Quantity:
        values = {one.name: self.value(one) for one in step.inputs}
        seed = (step.data or {}).get("seed", 0)
        if type(seed) is not int or seed < 0:
            raise NotChecked(f"the seed of {step.id} was redacted. Define it again")
        return value_of(_formula(step), values, seed)


def _formula(step: Step) -> Formula:
    text = str((step.data or {}).get("formula", ""))
    if TOKEN_START in text:
        raise NotChecked(f"the formula of {step.id} was redacted. Define it again")
    return read_formula(text, frozenset(one.name for one in step.inputs))


def _varies(step: Step) -> bool:
    result = step.result or {}
    return "low" in result or "probability" in result


def _stored(step: Step) -> Quantity:
    result = step.result or {}
    if isinstance(result.get("value"), bool):
        return Quantity(result["value"])
    try:
        text = result["exact"]
        central = float(text) if "." in text or "e" in text else Fraction(text)
        float(result["value"])
        return Quantity(central, unit_of(result["unit"]))
    except (KeyError, TypeError, ValueError):
        raise NotChecked(f"the value of {step.id} was redacted. Define it again") from None


def _field(step: Step, used: Input) -> Quantity:
    found: Any = step.result
    try:
        for key in used.field:
            found = found[key]
    except (KeyError, IndexError, TypeError):
        found = None
    if not isinstance(found, int | float):
        raise NotChecked(f"the result of {step.id} has no number for {used.name}")
    return Quantity(found if isinstance(found, int) else Fraction(repr(found)), PLAIN)


def plain(number: Any) -> int | float:
    """A JSON number. A whole number stays whole while every client can read it exactly."""
    near = float(f"{float(number):.15g}") if isinstance(number, float) else number
    return int(near) if near % 1 == 0 and abs(near) <= 2**53 else float(near)


def _result(name: str, value: Quantity) -> dict[str, Any]:
    if value.is_truth:
        varies = value.samples is not None
        chance = {"probability": round(float(value.samples.mean()), 3)} if varies else {}
        return {"name": name, "value": value.central} | chance
    size = value.unit.size
    try:
        number = plain(value.central if size == 1 else value.central / size)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise NotChecked("a number in it is too large")
    result = {"name": name, "value": number, "unit": value.unit.text, "exact": str(value.central)}
    if value.samples is not None:
        from thoughtlog.kernel.reasoning.solvers.quantities.sampling import interval

        result["low"], result["high"] = map(plain, interval(value.samples, float(size)))
    return result


def _outcome(value: Quantity, result: dict[str, Any]) -> str:
    """A comparison's is its truth alone. A number's has its range, and is in base units."""
    if value.is_truth:
        return str(value.central).lower()
    size = float(value.unit.size)
    ends = [f"{result[end] * size:.12g}" for end in ("low", "high") if end in result]
    central = value.central
    number = str(central) if isinstance(central, int) else f"{float(central):.15g}"
    return " ".join([number, *ends, *(f"{base}^{power}" for base, power in value.unit.dimension)])
