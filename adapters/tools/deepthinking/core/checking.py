"""Runs a mode's check, and turns its report into what a step keeps and a reply shows."""

from collections.abc import Collection, Mapping
from typing import Any, get_args

from msgspec import convert, structs, to_builtins

from thoughtlog.adapters.tools.deepthinking.core.arguments import read_fields
from thoughtlog.adapters.tools.deepthinking.core.catalogue import MODES
from thoughtlog.adapters.tools.deepthinking.core.context import thought_at
from thoughtlog.adapters.tools.deepthinking.core.placing import Place
from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.dispatch.normalise import respell
from thoughtlog.kernel.figures import Figure, Table
from thoughtlog.kernel.reasoning.mode import Mode, Thought
from thoughtlog.kernel.reasoning.report import Issue, Metric, Report, Severity
from thoughtlog.projections.session import bindings, rules
from thoughtlog.projections.session.chain import OPENS_BRANCH
from thoughtlog.projections.session.computed import Solve
from thoughtlog.projections.session.events import Step
from thoughtlog.projections.session.lookup import find_session
from thoughtlog.projections.session.state import Session

TOLERANCE = 0.01
_MOST_ISSUES = 20
_MOST_FLAWS = 5
_TIMED_OUT = "the thought, which ran past the solver's limit"


class Check:
    """The `Computation` of every thought tool."""

    repeatable = True
    main_results = tuple(
        f"computed.{path}"
        for path in """posterior.probability optimum.value bestExplanation.score rpn solutionCount
        nextCaseProbability randomVariables[0].expectedValue analogyStrength argumentStrength
        outcomes[0].effectSize aggregateReliability""".split()
    )

    def rerun(self, step: Step, before: Session, solve: Solve, warnings: list[str]) -> Step:
        if original := rules.copied_from(before, step):
            return original
        fields = read_fields(MODES[step.mode or ""], step.data or {}, warnings)
        tolerance = (step.result or {}).get("tolerance", TOLERANCE)
        marks = tuple(mark for mark in step.marks if mark not in (OPENS_BRANCH, rules.RESTATED))
        step = structs.replace(step, marks=marks)
        return checked(step, before, fields, tolerance, solve, Report())

    def checked_keys(self, step: Step) -> Collection[str] | None:
        if (mode := MODES.get(step.mode or "")) is None or mode.version != step.version:
            return None
        unchecked = (step.result or {})["computed"].get("notChecked", ())
        timed_out = any(left["what"] == _TIMED_OUT for left in unchecked)
        return None if timed_out else ("computed", "finding", "proofAnalysis")


CHECK = Check()


def fill_in(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    """A thought without a `sessionId` opens a session, which has no names."""
    given = respell(arguments, ["sessionId"])[0].get("sessionId")
    if not (isinstance(given, str) and given.strip() and bindings.mentions_names(arguments)):
        return arguments
    return bindings.with_values(call, find_session(call, given.strip()), arguments)


def checked(
    step: Step, before: Session, fields: Any, tolerance: float, solve: Solve, about_place: Report
) -> Step:
    """`step` with what its mode finds. `fields` are its data as the mode reads them."""
    mode, at = MODES[step.mode or ""], Place.of(step, before)
    thought = thought_at(before, at, mode, step.content, step.data or {}, fields, tolerance)
    result = stored_result(run(mode, thought, solve), about_place, tolerance)
    return structs.replace(step, result=result, version=mode.version, flaws=flaws_of(result))


def run(mode: Mode[Any], thought: Thought[Any], solve: Solve) -> Report:
    # Those that read the log only count what is in it, and need no worker.
    return mode.run(thought) if mode.reads_log else solve(run_mode, mode.name, thought)


def run_mode(name: str, thought: Thought[Any]) -> Report:
    """Takes the name, because that is all that a worker process needs to be sent."""
    return MODES[name].run(thought)


def forgiving(solve: Solve) -> Solve:
    """A new thought is kept, unchecked, if its check runs out of time."""

    def attempt(*job: Any) -> Any:
        try:
            return solve(*job)
        except Refusal as refusal:
            if refusal.code != "solver_limit":
                raise
        report = Report()
        report.not_checked(_TIMED_OUT, "a smaller problem, or the problem in parts")
        return report

    return attempt


def stored_result(report: Report, about_place: Report, tolerance: float) -> dict[str, Any]:
    """`about_place` has what was wrong with the thought's references."""
    issues = list(dict.fromkeys(about_place.issues + report.issues))
    unchecked = report.computed.get("notChecked")
    if unchecked and not report.finding and not report.issues:
        what, needs = unchecked[0]["what"], unchecked[0]["needs"]
        issues.append(Issue("info", f"Not checked: {what}.", f"It needs {needs}.", "completeness"))
    issues.sort(key=lambda issue: get_args(Severity).index(issue.severity))
    optional = {
        "finding": report.finding,
        "issues": to_builtins(issues[:_MOST_ISSUES]),
        "totalIssues": len(issues) if len(issues) > _MOST_ISSUES else None,
        "confidence": report.confidence,
        "metrics": report.metrics,
        "verdicts": report.verdicts,
        "proofAnalysis": report.proof_analysis,
        "figures": to_builtins(report.figures),
        "tolerance": None if tolerance == TOLERANCE else tolerance,
    }
    given = {name: value for name, value in optional.items() if value not in (None, "", [], {})}
    return {"computed": report.computed} | given


def flaws_of(result: Mapping[str, Any]) -> tuple[str, ...]:
    """Errors, and warnings about substance: a later thought may well supply what is missing."""
    return tuple(
        issue["description"]
        for issue in result.get("issues", ())
        if issue["severity"] == "error"
        or (
            issue["severity"] == "warning"
            and issue["category"] not in ("structural", "completeness")
        )
    )[:_MOST_FLAWS]


def validation_of(result: Mapping[str, Any], number: int | None) -> dict[str, Any]:
    issues = result.get("issues", ())
    total = result.get("totalIssues", len(issues))
    suggestions = dict.fromkeys(i["suggestion"] for i in issues if i["severity"] != "info")
    return {
        "available": True,
        "isValid": all(issue["severity"] != "error" for issue in issues),
        "confidence": result.get("confidence"),
        "issues": [issue | {"thoughtNumber": number} for issue in issues],
        "suggestions": list(suggestions)[:10],
        "strengthMetrics": {name: result.get("metrics", {}).get(name) for name in get_args(Metric)},
        "totalIssues": total,
        "issuesTruncated": total > len(issues),
    }


def figures(data: Mapping[str, Any], result: Mapping[str, Any]) -> list[Figure]:
    """The mode's own, then its issues, then what it computed."""
    from thoughtlog.adapters.exporters.tables import tables_of

    drawn: list[Figure] = convert(result.get("figures", ()), list[Figure])
    if issues := result.get("issues"):
        rows = tuple((i["severity"], i["description"], i["suggestion"]) for i in issues)
        errors = tuple((row, 0) for row, cells in enumerate(rows) if cells[0] == "error")
        drawn.append(Table("Issues", ("Severity", "Issue", "Fix"), rows, errors))
    summary = {"finding": result.get("finding"), **result.get("computed", {})}
    return drawn + tables_of(summary, "Result")
