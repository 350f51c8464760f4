"""Makes users' text safe to show, and estimates its width without a font."""

import re
import unicodedata
from functools import lru_cache

from thoughtlog.kernel.wording import one_line

_LINE_BREAK = re.compile("\r\n|[\r\x85\u2028\u2029]")
# What XML forbids, a terminal obeys or UTF-8 cannot hold, and the overrides that reorder text.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400

# Upper bounds in ems for the usual sans-serif faces, so that a line never outgrows its card.
_WIDTHS = {
    character: width
    for characters, width in (
        ("ijl.,:;'|! I", 0.29),
        ("frt()[]/\\`", 0.38),
        ('-"*{}', 0.47),
        ("acksvxyz?", 0.555),
        ("bdeghnopqu_", 0.6),
        ("w", 0.82),
        ("mM", 0.9),
        ("W@%", 1.02),
        ("ABCDGHKNOQRUVXY&", 0.74),
    )
    for character in characters
}


def printable(text: str) -> str:
    """`text` with one kind of line break, and a visible sign for each control character."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(_sign, _LINE_BREAK.sub("\n", text))


def _sign(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\ufffd"


def printable_line(text: str, limit: int = 200) -> str:
    return one_line(printable(text[: limit * 4 + 1]), limit)


def columns(text: str) -> int:
    """How many cells of a terminal `text` takes."""
    return sum(
        0 if _joins_previous(character) else 2 if _is_wide(character) else 1 for character in text
    )


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def _joins_previous(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Me", "Cf")


def _character_ems(character: str) -> float:
    if character.isascii():
        return _WIDTHS.get(character, 0.66)
    if _joins_previous(character):
        return 0
    category = unicodedata.category(character)
    if category == "So":
        return 1.3
    return 1.0 if _is_wide(character) or category[0] in "SP" else 0.72


@lru_cache(maxsize=8192)
def ems(text: str) -> float:
    """The width of `text` in multiples of the font size."""
    return sum(map(_character_ems, text))


def wrap(text: str, width: float, most_lines: int) -> list[str]:
    """Lines of at most `width` ems. The last ends in an ellipsis if text was left over."""
    longest = int(width * most_lines * 4) + 8
    return list(_wrapped(text[: longest * 4 + 1], longest, width, most_lines))


# A session is drawn again after each step, with all but one of its cards as they were.
@lru_cache(maxsize=4096)
def _wrapped(text: str, longest: int, width: float, most_lines: int) -> list[str]:
    rest = printable_line(text, longest)
    lines: list[str] = []
    while rest and len(lines) < most_lines:
        end = _fitting(rest, width)
        if end < len(rest) and len(lines) == most_lines - 1:
            return [*lines, rest[: _fitting(rest, width - 1)].rstrip(" ,.;:") + "…"]
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return lines


def _fitting(text: str, width: float) -> int:
    """How many characters fit, ending at a space unless that wastes over half the line."""
    end, used = 0, 0.0
    for word in text.split(" "):
        if used + ems(word) <= width:
            end, used = end + len(word) + 1, used + ems(word) + _WIDTHS[" "]
            continue
        if used < width / 2 and (ems(word) > width or not end):
            for character in word:
                used += _character_ems(character)
                if used > width:
                    break
                end += 1
        break
    return max(1, min(end, len(text)))
