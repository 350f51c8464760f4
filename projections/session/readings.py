"""Reads a stored line of `calculate`, without evaluating anything."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from thoughtlog.projections.session.events import Step

LINE = "line"
"""The mark of every line."""
VERSION = 1
VALUE_FIELDS = ("value", "unit", "low", "high", "probability")


def is_line(step: Step) -> bool:
    return LINE in step.marks


def name_of(step: Step) -> str:
    return str((step.data or {}).get("name", step.id))


def definition(step: Step) -> object:
    """The part of a step that recomputing never changes. None if it uses and names no number."""
    if is_line(step) or not step.inputs:
        return step.data if is_line(step) else None
    return with_arguments(step, [one.name for one in step.inputs])


def with_arguments(step: Step, values: Sequence[Any]) -> dict[str, Any]:
    """A computed step's `data`, with a value in the place of each of its inputs."""
    data: Any = deepcopy(step.data or {})
    for used, value in zip(step.inputs, values, strict=True):
        with suppress(LookupError, TypeError):  # as when a redaction has renamed a key
            reduce(getitem, used.argument[:-1], data)[used.argument[-1]] = value
    return dict(data)


def shown(result: Mapping[str, Any]) -> str:
    """A line's result in words, such as `277.778 /s (90%: 208.3 to 347.2)`."""
    if isinstance(value := result.get("value"), bool):
        chance = (
            f" (probability {_figure(result['probability'])})" if "probability" in result else ""
        )
        return str(value).lower() + chance
    unit = str(result.get("unit", ""))
    text = f"{_figure(value)} {unit.removeprefix('1')}".strip()
    if "low" in result:
        text += f" (90%: {_figure(result['low'])} to {_figure(result.get('high'))})"
    return text


def _figure(value: Any) -> str:
    """Whole if it is short, so that a sum of money keeps its cents."""
    if not isinstance(value, int | float):
        return str(value)  # what a redaction left
    if isinstance(value, int):
        return f"{value:,}"
    if float(f"{value:.12g}") == value:
        return f"{value:,.12g}"
    return f"{value:,.2f}" if 1e4 <= abs(value) < 1e15 else f"{value:,.6g}"
