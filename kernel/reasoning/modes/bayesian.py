"""Belief in a hypothesis, updated by evidence."""

from typing import Annotated, NamedTuple

from thoughtlog.kernel.figures import Diagram, Edge, Node
from thoughtlog.kernel.reasoning.mode import Example, Fields, Mode, Thought
from thoughtlog.kernel.reasoning.modes._names import Names
from thoughtlog.kernel.reasoning.modes._rivals import Rival, WithRivals, weigh_rivals
from thoughtlog.kernel.reasoning.modes._written_rates import rates_in
from thoughtlog.kernel.reasoning.report import LIST_LIMIT, Report, agrees, shown
from thoughtlog.kernel.reasoning.solvers.probability import bayes
from thoughtlog.kernel.shapes import Probability, about
from thoughtlog.kernel.wording import one_line


class Evidence(Fields):
    description: str = ""
    likelihood: Annotated[Probability | None, about("P(this | hypothesis).")] = None
    likelihood_given_hypothesis: Probability | None = None
    likelihood_given_not_hypothesis: Probability | None = None


class Statement(Fields):
    id: str = ""
    statement: str = ""


class Stated(Fields):
    probability: Probability | None = None
    justification: str = ""
    description: str = ""
    calculation: str = ""


class Bayesian(WithRivals):
    hypothesis: Annotated[str | Statement, about("The claim being weighed.")] = ""
    prior_probability: Annotated[
        Probability | None, about("P(H). Default: the branch's last posterior.")
    ] = None
    likelihood: Annotated[Probability | Stated | None, about("P(E|H).")] = None
    likelihood_given_not_hypothesis: Annotated[
        Probability | None, about("P(E|not H). Default: 1 - likelihood.")
    ] = None
    posterior_probability: Annotated[Probability | None, about("Your P(H|E), to check.")] = None
    evidence: Annotated[list[Evidence | str], about("Applied in order.")] = []
    prior: Stated | Probability | None = None
    posterior: Stated | Probability | None = None
    bayes_factor: float | None = None


class Update(NamedTuple):
    label: str
    if_true: float
    if_false: float
    assumed: bool


def check(thought: Thought[Bayesian], report: Report) -> None:
    fields = thought.fields
    rivals = weigh_rivals(thought, report)
    claimed = _first(fields.posterior_probability, fields.posterior)
    updates = _updates(fields, report)
    prior = _prior(thought, report) if updates or not rivals else None
    if prior is None or not updates:
        if not rivals:
            if prior is not None:
                report.computed["prior"] = prior
            needs = "priorProbability" if prior is None else "a likelihood for the evidence"
            report.not_checked("the posterior", needs)
        elif claimed is not None and not any(_is_close(claimed, p) for p in rivals.values()):
            report.error(
                f"The claimed posterior {shown(claimed)} is that of no listed hypothesis.",
                "Use the values in computed.posteriors.",
                "mathematical",
            )
        return
    if prior in (0, 1):
        report.warning(
            f"A prior of {shown(prior)} is certainty: no evidence can move it.",
            "Use a prior strictly between 0 and 1.",
            "mathematical",
        )
    updates = _with_rate_from_rivals(fields.hypotheses, rivals, prior, updates)
    if claimed is not None:
        updates = _with_rate_from_text(thought.text, claimed, prior, updates, report)
    posterior = _posterior(prior, updates)
    if posterior is None:
        report.error(
            "The evidence has probability 0 under these numbers, so there is no posterior.",
            "Correct the prior or the likelihoods.",
            "mathematical",
        )
        return
    _describe(prior, updates, posterior, report)
    report.draw(_diagram(prior, updates))
    name = _name(thought.latest(_hypothesis))
    report.finding = f"P({name}) moves from {shown(prior)} to {shown(posterior)}."
    report.confidence = posterior
    if name != "hypothesis" and posterior != 0.5:
        report.favour({name: posterior > 0.5})
    if claimed is not None and not _is_close(claimed, posterior):
        _dispute(claimed, prior, updates, posterior, report)
    factor = report.computed["bayesFactor"]
    if fields.bayes_factor is not None and not agrees(fields.bayes_factor, factor, 0.02):
        flag = report.warning if any(update.assumed for update in updates) else report.error
        flag(
            f"The Bayes factor is {shown(factor)}, not {shown(fields.bayes_factor)}.",
            "Divide P(E|H) by P(E|not H).",
            "mathematical",
        )


def _is_close(claimed: float, posterior: float) -> bool:
    """0.7 will do for 0.69, but not 0.5 for 0.46, nor certainty for 0.98."""
    is_round = claimed == round(claimed, 1) and claimed < 1
    return agrees(claimed, posterior, 0.025 if is_round else 0.01)


def _first(*values: Stated | float | None) -> float | None:
    numbers = (value.probability if isinstance(value, Stated) else value for value in values)
    return next((number for number in numbers if number is not None), None)


def _hypothesis(fields: Bayesian) -> str:
    stated = fields.hypothesis
    return stated if isinstance(stated, str) else stated.statement or stated.id


def _name(hypothesis: str | None) -> str:
    return one_line(hypothesis) if hypothesis else "hypothesis"


def _prior(thought: Thought[Bayesian], report: Report) -> float | None:
    fields = thought.fields
    if (prior := _first(fields.prior_probability, fields.prior)) is not None:
        return prior
    subject = _hypothesis(fields).casefold()
    meant = Names({rival.id: rival.description for rival in fields.hypotheses})(_hypothesis(fields))
    for rival in fields.hypotheses:
        if meant in ("", rival.id) and rival.probability is not None:
            report.assume(f"The hypothesis is {one_line(rival.id)}, with its listed probability.")
            return rival.probability
    # A thought that names no hypothesis carries on with the last one named.
    carried, topic = None, ""
    for earlier in thought.earlier:
        topic = _hypothesis(earlier.fields).casefold() or topic
        belief = earlier.computed.get("posterior", {}).get("probability")
        belief = earlier.computed.get("prior") if belief is None else belief
        if belief is not None and subject in ("", topic):
            carried = earlier.number, float(belief)
    if carried:
        report.assume(f"The prior is the belief reached in thought {carried[0]}.")
    return carried[1] if carried else None


def _updates(fields: Bayesian, report: Report) -> list[Update]:
    shared_true, shared_false = _first(fields.likelihood), fields.likelihood_given_not_hypothesis
    updates, unweighed = [], []

    def add(label: str, if_true: float, if_false: float | None) -> None:
        if_false = _first(if_false, shared_false)
        assumed = if_false is None
        updates.append(
            Update(label, if_true, 1 - if_true if if_false is None else if_false, assumed)
        )

    for given in fields.evidence:
        item = Evidence(given) if isinstance(given, str) else given
        if_true = _first(item.likelihood_given_hypothesis, item.likelihood)
        if if_true is None and item.likelihood_given_not_hypothesis is not None:
            if_true = shared_true
        if if_true is None:
            unweighed.append(item.description)
        else:
            add(one_line(item.description), if_true, item.likelihood_given_not_hypothesis)
    if shared_true is not None and (unweighed or not updates):
        add(one_line("; ".join(unweighed)) or "the evidence", shared_true, None)
        if len(unweighed) > 1:
            report.assume("likelihood covers the evidence without a likelihood of its own, once.")
    elif shared_true is not None:
        report.assume(
            "Each piece of evidence has its own likelihood, so `likelihood` is not added."
        )
    elif unweighed and updates:
        report.not_checked(
            f"the weight of: {one_line('; '.join(unweighed))}", "a likelihood for each"
        )
    return updates


def _with_rate_from_rivals(
    rivals: list[Rival], posteriors: dict[str, float], prior: float, updates: list[Update]
) -> list[Update]:
    """If the hypothesis is one of the rivals, the others say what P(E|not H) is."""
    if posteriors and len(updates) == 1 and updates[0].assumed:
        for rival in rivals:
            if (rival.probability, rival.likelihood) == (prior, updates[0].if_true):
                rate = bayes.implied_if_false(prior, updates[0].if_true, posteriors[rival.id])
                if rate <= 1:
                    return [updates[0]._replace(if_false=rate, assumed=False)]
    return updates


def _with_rate_from_text(
    text: str, claimed: float, prior: float, updates: list[Update], report: Report
) -> list[Update]:
    """DeepThinking has no field for P(E|not H), so its callers give that rate in their prose."""

    def gives_the_claim(tried: list[Update]) -> bool:
        posterior = _posterior(prior, tried)
        return posterior is not None and _is_close(claimed, posterior)

    if len(updates) > 1 or not updates[0].assumed or gives_the_claim(updates):
        return updates
    for rate in rates_in(text, prior, updates[0].if_true, claimed):
        if gives_the_claim(tried := [updates[0]._replace(if_false=rate, assumed=False)]):
            report.assume(
                f"P(E|not H) is {shown(rate)}, going by the thought's text. "
                "Give likelihoodGivenNotHypothesis to be sure."
            )
            return tried
    return updates


def _posterior(prior: float, updates: list[Update]) -> float | None:
    return bayes.update_all(prior, ((update.if_true, update.if_false) for update in updates))


def _describe(prior: float, updates: list[Update], posterior: float, report: Report) -> None:
    weight = sum(bayes.decibans(update.if_true, update.if_false) for update in updates)
    factor = bayes.bayes_factor(weight)
    calculation = f"prior odds {shown(prior)}:{shown(1 - prior)} × Bayes factor {shown(factor)}"
    report.computed |= {
        "prior": prior,
        "posterior": {"probability": posterior, "calculation": calculation},
        "bayesFactor": factor,
        "decibans": weight,
    }
    if len(updates) > 1:
        report.assume("The pieces of evidence are independent, given H and given not H.")
        report.computed["updates"] = [
            {"evidence": update.label, "posterior": _posterior(prior, updates[:count])}
            for count, update in enumerate(updates[:LIST_LIMIT], 1)
        ]
    report.computed["priorSensitivity"] = [
        {"prior": other, "posterior": _posterior(other, updates)}
        for other in (prior / 2, (1 + prior) / 2 if prior > 1 / 3 else prior * 2)
    ]
    if any(update.assumed for update in updates):
        report.assume(
            "P(E|not H) was not given, so 1 - likelihood was assumed. "
            "Give likelihoodGivenNotHypothesis to replace it."
        )
        report.computed["assumptionSensitivity"] = [
            {
                "likelihoodGivenNotHypothesis": rate,
                "posterior": _posterior(
                    prior, [u._replace(if_false=rate) if u.assumed else u for u in updates]
                ),
            }
            for rate in (0.01, 0.25, 0.5)
        ]


def _diagram(prior: float, updates: list[Update]) -> Diagram:
    """Beliefs are the round nodes, and each piece of evidence is a box between two of them."""
    nodes, edges = [Node("0", "Prior", shown(prior), "round")], []
    for count, update in enumerate(updates[:LIST_LIMIT], 1):
        if_false = shown(update.if_false) + " (assumed)" * update.assumed
        rates = f"P(E|H) {shown(update.if_true)}, P(E|not H) {if_false}"
        belief = shown(_posterior(prior, updates[:count]) or 0)
        is_last = count == len(updates)
        nodes.append(Node(f"e{count}", update.label, rates))
        nodes.append(
            Node(str(count), "Posterior" if is_last else "Belief", belief, "round", is_last)
        )
        edges.append(Edge(str(count - 1), f"e{count}"))
        edges.append(Edge(f"e{count}", str(count), dashed=update.assumed))
    return Diagram("Belief after each piece of evidence", tuple(nodes), tuple(edges), "right")


def _dispute(
    claimed: float, prior: float, updates: list[Update], posterior: float, report: Report
) -> None:
    """A claim that only our own assumption contradicts is a warning, if a likely rate saves it."""
    mismatch = (
        f"The claimed posterior {shown(claimed)} differs from the computed {shown(posterior)}."
    )
    guessed = [update for update in updates if update.assumed]
    if len(updates) == 1 and agrees(claimed, updates[0].if_true):
        fix = "That is P(E|H), not P(H|E): weigh it by the prior."
        return report.error(mismatch, fix, "mathematical")
    if not guessed:
        return report.error(mismatch, "Use the computed posterior.", "mathematical")
    known = [u._replace(if_false=1) if u.assumed else u for u in updates]
    floor = _posterior(prior, known) or 0
    # The product of the missing rates that would carry the floor up to the claim.
    rate = bayes.implied_if_false(floor, 1, claimed) ** (1 / len(guessed))
    if rate > 1:
        fix = f"No P(E|not H) gives less than {shown(floor)}."
        return report.error(mismatch, fix, "mathematical")
    flag = report.warning if rate >= 0.001 else report.error
    fix = (
        f"It follows only if P(E|not H) is {shown(rate)}; if so, give likelihoodGivenNotHypothesis."
    )
    return flag(mismatch, fix, "mathematical")


_SCREENING = {
    "hypothesis": "The build has a memory leak",
    "priorProbability": 0.01,
    "likelihood": 0.9,
    "likelihoodGivenNotHypothesis": 0.05,
    "evidence": [{"description": "The leak detector fired"}],
}

MODE = Mode(
    name="bayesian",
    tool="deepthinking_probabilistic",
    fields=Bayesian,
    check=check,
    use_when="update the probability of a hypothesis as evidence arrives",
    catches="a wrong posterior, priors that do not sum to 1, certainty, impossible evidence",
    computes="the posterior after each item, Bayes factor, decibans and sensitivity to the prior",
    limits="Pieces of evidence are taken to be independent.",
    questions=(
        "How likely was the hypothesis before the evidence?",
        "How likely is the evidence if it is true, and if it is false?",
    ),
    keywords=("probability", "bayes", "posterior", "prior", "likelihood", "odds", "base rate"),
    traits=("uncertainty", "requiresQuantification", "hasIncompleteInfo"),
    sound=Example(
        "The detector fired, but leaks are rare.", _SCREENING | {"posteriorProbability": 0.154}
    ),
    flawed=Example(
        "The detector catches 90% of leaks, so a leak is 90% likely.",
        _SCREENING | {"posteriorProbability": 0.9},
    ),
    unlisted=("prior", "posterior", "bayes_factor"),
)
