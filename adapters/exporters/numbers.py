"""A line of `calculate`, taken apart for display."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from thoughtlog.adapters.exporters.document import ShownStep
from thoughtlog.projections.session.readings import shown


class Number(NamedTuple):
    name: str
    value: str
    """With its unit."""
    spread: list[tuple[str, str]]
    """Its range or its probability, under a heading. Empty for an exact value."""
    formula: str
    note: str
    was: str
    """The value before, with its spread, if that was another."""

    @property
    def headline(self) -> str:
        return f"{self.name} = {self.value}"


def number_of(step: ShownStep, earlier: ShownStep | None = None) -> Number | None:
    """None for any other step. `earlier` is the version that it replaced."""
    if not (result := _result(step)):
        return None
    before = shown(old) if earlier and (old := _result(earlier)) else ""
    return Number(
        str(step.data.get("name", "")),
        shown({"value": result["value"], "unit": result.get("unit", "")}),
        _spread(result),
        str(step.data.get("formula", "")),
        str(step.data.get("note", "")),
        "" if before == shown(result) else before,
    )


def _result(step: ShownStep) -> Mapping[str, Any] | None:
    """An imported step may hold anything under the tool's name."""
    is_line = step.tool == "calculate" and isinstance(step.data, dict)
    return (
        step.result
        if is_line and isinstance(step.result, dict) and "value" in step.result
        else None
    )


def _spread(result: Mapping[str, Any]) -> list[tuple[str, str]]:
    if "probability" in result:
        return [("Probability", shown({"value": result["probability"]}))]
    if "low" not in result:
        return []
    low = shown({"value": result["low"]})
    high = shown({"value": result.get("high"), "unit": result.get("unit", "")})
    return [("90% range", f"{low} to {high}")]
