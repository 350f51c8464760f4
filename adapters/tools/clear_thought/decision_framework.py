import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice
from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType, convert, structs, to_builtins

from thoughtlog.adapters.tools.clear_thought._core import Work, method
from thoughtlog.adapters.tools.clear_thought._core.family import Family, latest, thread_in
from thoughtlog.adapters.tools.clear_thought._core.shapes import (
    Iteration,
    More,
    Revisable,
    require_distinct,
)
from thoughtlog.kernel import UNLISTED, Id, Probability, Prose, Refusal, Shape, Text, about
from thoughtlog.kernel.figures import Cell, Figure, table
from thoughtlog.kernel.reasoning.solvers.decisions import criteria as decisions
from thoughtlog.kernel.reasoning.solvers.numbers import descending, finite
from thoughtlog.kernel.reasoning.solvers.probability.distributions import sums_to_one
from thoughtlog.kernel.wording import filled, listed, number, plain_words, quoted
from thoughtlog.projections.session.state import Node

_SMALL_MATRIX = 500
_LARGEST_MATRIX = 100_000


class Option(Shape, frozen=True):
    name: Annotated[Text, about("The choice")]
    id: Annotated[Id | None, about("Short name to refer to it by")] = None
    description: Annotated[str | None, about("What it involves")] = None
    pros: Annotated[list[str], about("For it")] = []
    cons: Annotated[list[str], about("Against it")] = []


class Criterion(Shape, frozen=True):
    name: Annotated[Text, about("What matters")]
    weight: Annotated[float, Meta(ge=0), about("How much, on any scale")]
    id: Annotated[Id | None, about("Short name to refer to it by")] = None
    description: Annotated[str | None, about("How it is judged")] = None


class Evaluation(Shape, frozen=True):
    criterion_id: Annotated[Id, about("A criterion's id or name")]
    option_id: Annotated[Id, about("An option's id or name")]
    score: Annotated[float, about("Higher is better. Use one scale throughout")]
    justification: Annotated[str | None, about("Why")] = None


class Outcome(Shape, frozen=True):
    option_id: Annotated[Id, about("An option's id or name")]
    probability: Annotated[Probability, about("An option's should sum to 1")]
    value: Annotated[float, about("Gain, or negative for a loss")]
    description: Annotated[str | None, about("What happens")] = None
    confidence_in_estimate: Annotated[float | None, about("Kept, not weighed")] = None


class Arguments(Revisable, frozen=True):
    decision_statement: Annotated[Prose, about("What is to be decided")]
    options: Annotated[list[Option], Meta(min_length=1), about("The choices")]
    criteria: Annotated[list[Criterion], about("Default: this decision's last ones")] = []
    criteria_evaluations: Annotated[
        list[Evaluation], about("Scores. This decision's earlier ones fill the gaps")
    ] = []
    possible_outcomes: Annotated[list[Outcome], about("To rank by expected value")] = []
    analysis_type: Annotated[str | None, about("Your name for the analysis")] = None
    stage: Annotated[str | None, about("Where the decision stands")] = None
    decision_id: Annotated[Id | None, about("Continues a decision. Default: a new one")] = None
    iteration: Iteration = 1
    next_stage_needed: More = False
    in_full: Annotated[bool, UNLISTED] = False
    """A person's revision: what it leaves out of the step that it replaces is withdrawn."""


class Ranked(Shape, frozen=True):
    option: str
    score: float


class Sensitivity(Shape, frozen=True):
    criterion: str
    weight: float
    flip_weight: float | None
    new_leader: str | None


class Decision(Shape, frozen=True):
    decision_id: str
    options_count: int
    basis: str
    ranking: list[Ranked]
    best_per_criterion: dict[str, str] | UnsetType = UNSET
    sensitivity: list[Sensitivity] | UnsetType = UNSET
    flip_points: dict[str, float | None] | UnsetType = UNSET
    """Each `flip_weight` on the caller's own scale, the other weights staying as they are."""
    matrix: dict[str, dict[str, float]] | UnsetType = UNSET


class _References:
    """Finds an item by its id, then by its name, then by either in any case and spacing."""

    def __init__(self, items: Sequence[Option | Criterion], path: str) -> None:
        require_distinct((item.id or f"\0{i}" for i, item in enumerate(items)), path + "[{}].id")
        self._exact = {item.name: index for index, item in enumerate(items)}
        self._exact |= {item.id: index for index, item in enumerate(items) if item.id}
        self._loose: dict[str, int | None] = {}
        for name, index in self._exact.items():
            if self._loose.setdefault(key := plain_words(name), index) != index:
                self._loose[key] = None

    def find(self, name: str) -> int | None:
        return self._exact[name] if name in self._exact else self._loose.get(plain_words(name))


def _sources(family: Family, thread: str, rewritten: Node | None) -> list[Node]:
    """The calls that fill gaps, oldest first. A revision too may give only what changed, unless
    it is in full. With `rewritten`, they end where that step was first made, but for its versions.
    """
    calls, versions = family.calls("decision_framework", thread), family.session.versions
    whole = (node for node in calls if (node.step.data or {}).get("inFull"))
    withdrawn = {old.id for node in whole for old in islice(versions(node), 1, None)}
    kept = [node for node in calls if node.id not in withdrawn]
    if rewritten is None:
        return kept
    place = min(one.slot for one in versions(rewritten))
    return [node for node in kept if any(one.slot <= place for one in versions(node))]


def _inherited(family: Family, node: Node) -> dict[str, Any]:
    """A step's criteria and scores, with those that only its earlier versions hold."""
    data, own = node.step.data or {}, {one.id for one in family.session.versions(node)}
    args = convert(data, Arguments)
    sources = _sources(family, thread_in(node, "decision_framework") or "", node)
    criteria, origin = _criteria(args, sources)
    options, columns = _References(args.options, "options"), _References(criteria, "criteria")
    taken = [
        {name: value for name, value in to_builtins(one).items() if value is not None}
        for one, source in _evaluations(args, options, columns, sources, len(criteria)).values()
        if source and source.id in own
    ]
    found: dict[str, Any] = {"inFull": True}
    if origin and origin.id in own:
        found["criteria"] = latest([origin], "criteria")
    return found | ({"criteriaEvaluations": taken} if taken else {})


def _draw(args: Arguments, result: Decision) -> Iterator[Figure]:
    sensitivity, matrix = result.sensitivity or [], result.matrix or {}
    criteria = [one.criterion for one in sensitivity]
    rows: list[list[Cell]] = [
        [one.option, *(matrix[one.option][name] for name in criteria), one.score]
        for one in result.ranking
    ]
    total = f"Score ({result.basis.replace('_', ' ')})"
    yield table("Ranking", ("Option", *criteria, total), rows, [(0, 0)], total)
    columns = ("Criterion", "Weight", "Lead is lost at", "To")
    yield table("Sensitivity", columns, map(structs.astuple, sensitivity))


@method(
    "Decision",
    "decision_statement",
    example={
        "decisionStatement": "Where to host the docs",
        "options": [{"name": "Wiki"}, {"name": "Repository"}],
        "criteria": [{"name": "Review", "weight": 3}, {"name": "Ease", "weight": 2}],
        "criteriaEvaluations": [
            {"criterionId": "Review", "optionId": "Wiki", "score": 2},
            {"criterionId": "Review", "optionId": "Repository", "score": 5},
            {"criterionId": "Ease", "optionId": "Wiki", "score": 5},
            {"criterionId": "Ease", "optionId": "Repository", "score": 3},
        ],
    },
    echo="stage analysis_type next_stage_needed",
    context=lambda so_far: {
        **so_far.totals("decision"),
        "recentDecisions": so_far.recent("decisionId", "stage", "iteration"),
    },
    draw=_draw,
    continues=lambda args: args.decision_id if args.iteration > 1 else None,
    ids=("decisionId",),
    inherited=_inherited,
)
def decision_framework(args: Arguments, work: Work) -> Decision:
    """Choose between options: ranks them by weighted criteria (a decision matrix), else by
    expected value, else by pros and cons. With criteria, says how far each weight must move before
    another option leads."""
    require_distinct((option.name for option in args.options), "options[{}].name")
    options = _References(args.options, "options")
    thread = args.decision_id or work.new_id("decision")
    work.follow(thread)
    rewritten = work.revised if args.in_full else None
    own = {one.id for one in work.family.session.versions(rewritten)} if rewritten else set()
    earlier = [one for one in _sources(work.family, thread, rewritten) if one.id not in own]
    criteria, origin = _criteria(args, earlier)
    if origin and args.in_full:
        work.warn(f"The criteria come from {origin.id}. To remove them, revise that step.")
    require_distinct((criterion.name for criterion in criteria), "criteria[{}].name")
    unranked = Decision(thread, len(args.options), "none", [])
    if scores := _scores(args, criteria, options, earlier, work):
        decision = _weighted(unranked, args, criteria, scores, work)
    elif args.possible_outcomes:
        decision = _ranked(unranked, "expected_value", args, _expected(args, options, work))
    elif any(filled(option.pros + option.cons) for option in args.options):
        net = [len(filled(option.pros)) - len(filled(option.cons)) for option in args.options]
        decision = _ranked(unranked, "pros_cons", args, net)
    else:
        return unranked
    best = decision.ranking[0]
    leaders = [one.option for one in decision.ranking if one.score == best.score]
    verb = "leads with" if len(leaders) == 1 else "tie at"
    rest = [f"{one.option} ({number(one.score)})" for one in decision.ranking[len(leaders) :]]
    behind = f", ahead of {listed(rest, 3)}" if rest else ""
    work.found(f"{listed(leaders)} {verb} {number(best.score)}{behind}.")
    return decision


def _criteria(args: Arguments, earlier: Sequence[Node]) -> tuple[list[Criterion], Node | None]:
    """With the step that gave them, unless this call did."""
    for node in () if args.criteria else reversed(earlier):
        if stored := latest([node], "criteria"):
            return convert(stored, list[Criterion]), node
    return args.criteria, None


def _evaluations(
    args: Arguments, options: _References, columns: _References, earlier: Sequence[Node], width: int
) -> dict[tuple[int, int], tuple[Evaluation, Node | None]]:
    """The latest for each option and criterion, with the step that gave it unless this call did."""
    stored = (
        (convert(latest([node], "criteriaEvaluations") or [], list[Evaluation]), node)
        for node in reversed(earlier)
    )
    found: dict[tuple[int, int], tuple[Evaluation, Node | None]] = {}
    for evaluations, source in chain([(args.criteria_evaluations, None)], stored):
        for one in reversed(evaluations):
            row, column = options.find(one.option_id), columns.find(one.criterion_id)
            if row is not None and column is not None:
                found.setdefault((row, column), (one, source))
        if len(found) == len(args.options) * width:
            break
    return found


def _scores(
    args: Arguments,
    criteria: list[Criterion],
    options: _References,
    earlier: Sequence[Node],
    work: Work,
) -> dict[tuple[int, int], float]:
    """The latest score for each option and criterion, by their indices."""
    columns = _References(criteria, "criteria")
    for index, given in enumerate(args.criteria_evaluations):
        for name, known in (given.option_id, options), (given.criterion_id, columns):
            if known.find(name) is None:
                what = "option" if known is options else "criterion"
                work.warn(f"criteriaEvaluations[{index}] has the unknown {what} {quoted(name)}.")
    found = _evaluations(args, options, columns, earlier, len(criteria))
    scores = {cell: one.score for cell, (one, _) in found.items()}
    taken = [
        f"{args.options[row].name} on {criteria[column].name} from {source.id}"
        for (row, column), (_, source) in found.items()
        if source and args.in_full
    ]
    if taken:
        work.warn(f"Other steps of this decision gave scores: {listed(taken, 5)}.")
    if criteria and not scores:
        work.warn("The criteria were not used. Score the options in criteriaEvaluations.")
    return scores


def _weighted(
    unranked: Decision,
    args: Arguments,
    criteria: list[Criterion],
    scores: dict[tuple[int, int], float],
    work: Work,
) -> Decision:
    options, names = [one.name for one in args.options], [one.name for one in criteria]
    if (cells := len(options) * len(names)) > _LARGEST_MATRIX:
        message = (
            f"options × criteria is {cells:,}, and the limit is {_LARGEST_MATRIX:,}. Drop some."
        )
        raise Refusal("too_large", message, "options")
    matrix = [[scores.get((o, c), 0.0) for c in range(len(names))] for o in range(len(options))]
    if len(scores) < cells:
        gaps = [
            f"{option} on {name}"
            for o, option in enumerate(options)
            for c, name in enumerate(names)
            if (o, c) not in scores
        ]
        work.warn(f"A missing evaluation counts as 0: {listed(gaps, 5)}.")
    if args.possible_outcomes:
        work.warn(
            "The ranking is by criteria, so possibleOutcomes did not count. To rank by them, "
            "send them without criteria, under a new decisionId."
        )
    weights = [one.weight for one in criteria]
    small = cells <= _SMALL_MATRIX
    found = (
        decisions.weigh(weights, matrix) if small else work.solve(decisions.weigh, weights, matrix)
    )
    return structs.replace(
        unranked,
        basis="weighted",
        ranking=[Ranked(options[index], found.totals[index]) for index in found.order],
        best_per_criterion={
            name: options[o] for name, o in zip(names, found.best_per_criterion, strict=True)
        },
        sensitivity=[
            Sensitivity(name, weight, flip.weight, options[flip.challenger])
            if flip
            else Sensitivity(name, weight, None, None)
            for name, weight, flip in zip(names, found.weights, found.flips, strict=True)
        ],
        flip_points={
            name: flip.unscaled if flip else None
            for name, flip in zip(names, found.flips, strict=True)
        },
        matrix={
            option: dict(zip(names, row, strict=True))
            for option, row in zip(options, matrix, strict=True)
        },
    )


def _expected(args: Arguments, options: _References, work: Work) -> list[Fraction]:
    outcomes: list[list[tuple[float, float]]] = [[] for _ in args.options]
    for index, one in enumerate(args.possible_outcomes):
        if (row := options.find(one.option_id)) is not None:
            outcomes[row].append((one.probability, one.value))
        else:
            work.warn(f"possibleOutcomes[{index}] has the unknown option {quoted(one.option_id)}.")
    for option, own in zip(args.options, outcomes, strict=True):
        if not own:
            work.warn(f"{quoted(option.name)} has no possibleOutcomes, so it scores 0.")
        elif not sums_to_one(chances := [chance for chance, _ in own]):
            total = number(math.fsum(chances))
            work.warn(f"The probabilities of {quoted(option.name)} sum to {total}, not 1.")
    return [decisions.expected_value(own) for own in outcomes]


def _ranked(
    unranked: Decision, basis: str, args: Arguments, scores: Sequence[Fraction | int]
) -> Decision:
    ranking = [
        Ranked(args.options[index].name, finite(scores[index], "possibleOutcomes"))
        for index in descending(scores)
    ]
    return structs.replace(unranked, basis=basis, ranking=ranking)
