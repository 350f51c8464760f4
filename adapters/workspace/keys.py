"""The keys and tables of a settings file, which can be cited like symbols."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SETTINGS_FILES = (".toml", ".ini", ".cfg", ".yml", ".yaml", ".json", ".jsonc")
_TABLE = re.compile(r"\[\[?([\w.:\"' -]+)\]\]?\s*(?:[#;].*)?")
_KEY = re.compile(r"\s*(?:\"([^\"]+)\"|'([^']+)'|(\w[\w./-]*))\s*(?:=(?!=)|:(?![\w/]))")
_LONG_QUOTE = re.compile("\"\"\"|'''")
_DEEPEST = 8


class Key(NamedTuple):
    name: str
    """With those of the tables and keys around it, joined by dots."""
    first: int
    last: int


def keys_in(path: str, lines: list[str]) -> Iterator[Key]:
    """A key reaches as far as what is indented under it. A table that recurs is given each time."""
    if not path.endswith(_SETTINGS_FILES):
        return
    has_tables = path.endswith(_SETTINGS_FILES[:3])
    around: list[tuple[int, str, int]] = []  # indentation, name and first line; tables have -1
    is_quoted = False
    for number, line in enumerate(lines, 1):
        was_quoted = is_quoted
        is_quoted ^= path.endswith(".toml") and len(_LONG_QUOTE.findall(line)) % 2 == 1
        if was_quoted or (text := line.lstrip())[:1] in ("", "#", ";"):
            continue
        table, key = has_tables and _TABLE.fullmatch(line), _KEY.match(line)
        depth = -1 if table else len(line) - len(text)
        while around and around[-1][0] >= depth + (not (table or key)):
            yield Key(*around.pop()[1:], number - 1)
        if table:
            parts = re.sub(r"[\"' ]", "", table[1]).split(".")[:_DEEPEST]
            around += ((-1, ".".join(parts[: end + 1]), number) for end in range(len(parts)))
        elif key and len(around) < _DEEPEST:
            name = key[1] or key[2] or key[3]
            around.append((depth, f"{around[-1][1]}.{name}" if around else name, number))
    yield from (Key(name, first, len(lines)) for _, name, first in around)
