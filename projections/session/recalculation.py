"""Recomputes, within one call, every step that uses a number which has changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import json, structs

from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import is_outside
from thoughtlog.kernel.reasoning.solvers.formulas.limits import NotChecked
from thoughtlog.kernel.reasoning.solvers.quantities.units import unit_of
from thoughtlog.kernel.reasoning.solvers.quantities.values import Quantity, converted
from thoughtlog.kernel.wording import distinct, listed
from thoughtlog.projections.session.computed import computation_of
from thoughtlog.projections.session.events import Calculated, Failure, Input, Step, StepAdded
from thoughtlog.projections.session.fold import NOT_RECOMPUTED, SESSION
from thoughtlog.projections.session.readings import definition, is_line, name_of, with_arguments
from thoughtlog.projections.session.sheet import Sheet, plain
from thoughtlog.projections.session.state import Session

MOST_RUNS = 50
"""Of computing tools, in one call."""


class Recomputed(NamedTuple):
    old: Step | None
    new: Step
    """The same step as `old` if a line was sent again unchanged."""


class Circular(Exception):
    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys


class Recalculation:
    def __init__(self, call: Call, session: Session) -> None:
        self.call, self.sheet = call, Sheet(session)
        self.done: list[Recomputed] = []
        self._runs = 0

    def run(
        self,
        changed: Sequence[str],
        uses: Mapping[str, Sequence[str]] = {},
        define: Callable[[str], object] = lambda key: None,
    ) -> None:
        """Bring up to date all that uses the steps `changed`.

        `uses` has what is being defined, and what each will use. Its keys are the ids of the
        steps replaced, or any other text for a new one. `define` gets each in its turn.
        """
        session, touched = self.sheet.session, {*changed, *uses}
        users = _users(session, [*changed, *filter(session.node, uses)])
        needs = {
            one: [self.sheet.current(used.ref).id for used in session[one].step.inputs]
            for one in users
        }
        for key in _inputs_first({**uses, **needs, **uses}):
            if key in uses:
                define(key)
            elif key in touched or not touched.isdisjoint(needs[key]):
                touched.add(key)
                self._recompute(key)

    def follow(self, changed: Sequence[str]) -> list[str]:
        """Recomputes after a tool other than `calculate` changed steps. Returns `outdated`."""
        self.run(changed)
        self.flush()
        self.emit()
        if titles := [f"{new.title} ({new.id})" for _, new in self.done]:
            self.call.warn(f"Recomputed: {listed(titles, 10)}.")
        return self.outdated()

    def outdated(self) -> list[str]:
        """The versions that were replaced by a different result."""
        return [old.id for old, new in self.done if old and not new.repeats(old)]

    def emit(self, *, answer_holds: bool = False) -> Session:
        """Write what was worked out, and name what could not be."""
        sheet = self.sheet
        failures = tuple(Failure(*one) for one in sheet.failures.items())
        for one in failures[:10]:
            step = sheet.step(one.id)
            name = name_of(step) if is_line(step) else step.tool
            self.call.warn(f"{one.id} ({name}) is left stale, not recomputed: {one.cause}.")
        if rest := [one.id for one in failures[10:]]:
            self.call.warn(f"Also left stale: {listed(rest)}.")
        return self.call.emit(SESSION, sheet.session.id, Calculated(failures, answer_holds))

    def flush(self) -> Session:
        sheet = self.sheet
        events = [StepAdded(step) for step in sheet.pending.values()]
        sheet.session, sheet.pending = self.call.emit(SESSION, sheet.session.id, *events), {}
        return sheet.session

    def _recompute(self, step_id: str) -> None:
        sheet = self.sheet
        node = sheet.session[step_id]
        old, step = node.step, self._moved_on(node.step, node.supports)
        try:
            step, value = sheet.computed(step) if is_line(old) else (self._rerun(step, old), None)
        except NotChecked as error:
            sheet.failures[old.id] = str(error)
            return
        except Refusal as refusal:
            self._runs += MOST_RUNS * (refusal.code == "solver_limit")
            sheet.failures[old.id] = refusal.message.removesuffix(".")
            return
        failed = any(flaw.startswith(NOT_RECOMPUTED) for flaw in old.flaws)
        same = (step.data, step.result) == (old.data, old.result) and not failed
        left = set(node.supports) - set(step.parents + step.based_on)
        if not (same and all(map(self._stands, left))):
            self.done.append(Recomputed(old, sheet.add(step, value)))

    def _stands(self, support: str) -> bool:
        """Whether the step that replaces a support in this call takes over what rests on it."""
        if is_outside(support):
            return True
        old, new = self.sheet.step(support), self.sheet.current(support)
        holder = self.sheet.session.holder(self.sheet.session[support])
        return new.id == holder.id or (new.revision_of == old.id and new.repeats(old))

    def _moved_on(self, step: Step, supports: Iterable[str]) -> Step:
        """Its next version. Only its inputs move on: a changed ground is still to check."""
        current = self.sheet.current
        inputs = tuple(structs.replace(one, ref=current(one.ref).id) for one in step.inputs)
        used, parents = {one.ref for one in inputs}, {current(one).id for one in step.parents}
        under: dict[bool, list[str]] = {True: [], False: []}
        for support in supports:
            now = support if is_outside(support) else current(support).id
            under[now in parents].append(now if now in used else support)
        return structs.replace(
            step,
            type="revision",
            revision_of=step.id,
            inputs=inputs,
            parents=distinct(under[True]),
            based_on=distinct(under[False]),
        )

    def _rerun(self, step: Step, old: Step) -> Step:
        values = [argument_value(self.sheet.value(one), one) for one in step.inputs]
        data = with_arguments(step, values)
        if data == old.data:
            flaws = tuple(flaw for flaw in step.flaws if not flaw.startswith(NOT_RECOMPUTED))
            return structs.replace(step, flaws=flaws)
        computation = computation_of(self.call.services.tools.find(step.tool or ""))
        if computation is None or step.result is None:
            raise NotChecked(f"a call of {step.tool} cannot be repeated. Make a new one")
        if self._runs >= MOST_RUNS:
            raise NotChecked("this call's solver budget is spent. Send its input's line again")
        self._runs += 1
        asked = structs.replace(step, data=data, based_on=())
        fresh = computation.rerun(asked, self.flush(), self.call.solve, self.call.warnings)
        computed = ("title", "content", "confidence", "data", "result", "version", "flaws", "marks")
        step = structs.replace(step, **{name: getattr(fresh, name) for name in computed})
        return structs.replace(step, outcome=outcome_of(step))


def argument_value(value: Quantity, used: Input) -> Any:
    """A tool gets the central value, in the unit that the name had when the tool was called."""
    if value.is_truth:
        raise NotChecked(f"{used.name} is true or false, not a number")
    try:
        unit = unit_of(used.unit)
        return plain(converted(value, unit).central / unit.size)
    except NotChecked as error:
        raise NotChecked(f"{used.name}: {error}") from None


def outcome_of(step: Step) -> str:
    """A digest of a computing tool's question and result, to tell if a rerun changed either."""
    return label_part(json.encode([definition(step), step.result], order="sorted").decode())


def _users(session: Session, changed: Sequence[str]) -> list[str]:
    """The active steps whose inputs may have changed. A failed one rests on older versions."""
    failed = sorted(session.failed, key=lambda one: session[one].slot)
    queue = list(dict.fromkeys([*changed, *failed]))
    seen = set(queue)
    for step_id in queue:
        for node in session.resting_on(step_id):
            if node.step.inputs and not node.superseded and node.id not in seen:
                seen.add(node.id)
                queue.append(node.id)
    return [one for one in queue if session[one].step.inputs and not session[one].superseded]


def _inputs_first(needs: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """The keys, each after those that it needs, and otherwise in their order."""
    done: set[str] = set()
    for start in needs:
        path = {} if start in done else {start: iter(needs[start])}
        while path:
            key = next(reversed(path))
            needed = next((one for one in path[key] if one in needs and one not in done), None)
            if needed is None:
                done.add(key)
                del path[key]
                yield key
            elif needed in path:
                raise Circular([*list(path)[list(path).index(needed) :], needed])
            else:
                path[needed] = iter(needs[needed])
