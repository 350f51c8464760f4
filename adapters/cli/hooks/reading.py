"""Which lines of a file a tool or a shell command has shown. What is not understood shows all."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

_FIRST_KEYS = ("offset", "start_line", "startLine")
_LAST_KEYS = ("end_line", "endLine")
_COUNT = re.compile(r"(?:^| )(?:-n ?|--lines[= ]|-(?=\d))([+-]?)(\d{1,9})(?= |$)")
_PRINTED = re.compile(r"(\d{1,9})(?:,(\+?)(\d{1,9}|\$))?p;?")
_SED_OPTIONS = ("-n", "--quiet", "-e")


class Reading(NamedTuple):
    path: Path
    cuts: tuple[slice, ...] = ()
    """Applied in turn to the file's lines, as by a pipeline."""

    def lines(self, length: int) -> range:
        """Their numbers, in a file of so many lines."""
        numbers = range(1, length + 1)
        for cut in self.cuts:
            numbers = numbers[cut]
        return numbers


def cuts_of_tool(arguments: Mapping[str, Any]) -> tuple[slice, ...]:
    def number(*keys: str) -> int:
        return next((one for key in keys if type(one := arguments.get(key)) is int), 0)

    first, last, limit = number(*_FIRST_KEYS), number(*_LAST_KEYS), number("limit")
    if min(first, last, limit) < 0 or not (first or last or limit):
        return ()
    start = max(first - 1, 0)
    return (slice(start, start + limit if limit else last or None),)


def cuts_of_command(program: str, options: Sequence[str]) -> list[slice]:
    """Each run of lines that it prints. `options` are its words, without the files."""
    if program == "sed" and not {"-n", "--quiet"}.isdisjoint(options):
        scripts = " ".join(one for one in options if one not in _SED_OPTIONS).split()
        runs = [found for one in scripts if (found := _PRINTED.fullmatch(one))]
        return [_printed(*one.groups()) for one in runs] if len(runs) == len(scripts) else []
    if program not in ("head", "tail"):
        return []
    if not (found := _COUNT.search(" ".join(options))) and options:
        return []
    sign, count = (found[1], int(found[2])) if found else ("", 10)
    if program == "head":
        return [slice(-count if sign == "-" else count)]
    return [slice(max(count - 1, 0) if sign == "+" else -count, None)]


def _printed(first: str, plus: str | None, last: str | None) -> slice:
    end = None if last == "$" else int(last or first) + (int(first) if plus else 0)
    return slice(max(int(first) - 1, 0), end)
