"""Tells whether anchored code is among the lines that the model has read."""

from collections.abc import Sequence
from functools import cached_property

from thoughtlog.adapters.cli.hooks.reading import Reading
from thoughtlog.adapters.workspace.files import Source
from thoughtlog.adapters.workspace.judging import scope_today
from thoughtlog.projections.anchors.shapes import Anchor, Verdict


class Sight:
    """Of one file. It is parsed only for code that starts above the lines and may reach them."""

    def __init__(self, source: Source, readings: Sequence[Reading]) -> None:
        self._source, self._readings = source, readings

    def has(self, anchor: Anchor, verdict: Verdict) -> bool:
        is_here = verdict.path == self._source.path
        if not (is_here or (anchor.path == self._source.path and verdict.broken)):
            return False
        if self._runs is None:
            return True
        if not (anchor.symbol or anchor.last_line):
            return verdict.broken or not anchor.terms or self._has_terms(anchor)
        # Code that is gone is missed where it was.
        first = min((is_here and verdict.line) or anchor.line, self._length)
        if self.has_line(first):
            return True
        if not (below := [run.start for run in self._runs if run.start > first]):
            return False
        if anchor.last_line:
            return min(below) <= first + anchor.last_line - anchor.line
        return is_here and bool(verdict.line) and self._reaches(anchor, verdict, min(below))

    def has_line(self, line: int) -> bool:
        return self._runs is None or any(line in run for run in self._runs)

    @cached_property
    def _runs(self) -> list[range] | None:
        """None for the whole file."""
        if not all(one.cuts for one in self._readings) or self._source.data is None:
            return None
        return list(filter(None, (one.lines(self._length) for one in self._readings)))

    @cached_property
    def _length(self) -> int:
        return (self._source.data or b"").removesuffix(b"\n").count(b"\n") + 1

    def _has_terms(self, anchor: Anchor) -> bool:
        if (outline := self._source.outline) is None:
            return True
        scopes = (outline.between(run[0], run[-1]) for run in self._runs or ())
        return any(scope.holds(term) for scope in scopes for term in anchor.terms)

    def _reaches(self, anchor: Anchor, verdict: Verdict, line: int) -> bool:
        """Whether a symbol, which may have another name today, goes on to that line."""
        if (outline := self._source.outline) is None:
            return True
        scope = scope_today(anchor, verdict, self._source)
        if not (scope and scope.tokens) or outline.lines[scope.spans[-1][1] - 1] < line:
            return False
        # A text that merely names a class is not about each of its members.
        has_members = any(name.startswith(f"{scope.name}.") for name in outline.symbols)
        return anchor.cited or not has_members or self._has_terms(anchor)
