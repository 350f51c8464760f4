"""Small helpers for texts, and for messages that stay short whatever they quote."""

import json
import re
from collections.abc import Iterable, Sequence

# A shorter word as a title, such as "A", names something even if the text happens to start with it.
_SHORTEST_EXCERPT = 12
_CONTEXT = 60
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def one_line(text: str, length: int = 80) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1] + "…"


def heading(name: str) -> str:
    """A field's or tool's name in words. Steps are written with it, and exports read them by it."""
    return _WORD_START.sub(" ", name).capitalize()


def titled(title: str, text: str) -> str:
    """`title: text`, without the part of the title that only repeats the start of the text."""
    start = one_line(text, 200)
    is_label = len(title) < _SHORTEST_EXCERPT and title != text and " " not in title
    if not is_label and start.startswith(one_line(title, 200).rstrip("…")):
        return text
    label, _, excerpt = title.partition(": ")
    repeats = excerpt and start.startswith(excerpt.rstrip("…"))
    return f"{label if repeats else title}: {text}"


def quoted(value: object, length: int = 80) -> str:
    if isinstance(value, str):
        return json.dumps(shortened(value, length), ensure_ascii=False)
    return shortened(json.dumps(value, ensure_ascii=False, default=str), length)


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """Each once, in the order in which they first come."""
    return tuple(dict.fromkeys(texts))


def listed(items: Sequence[str], most: int = 20) -> str:
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest} more" if rest > 0 else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    """How many characters, or words, both begin with."""
    differing = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def contrasted(before: str, after: str) -> tuple[str, str]:
    """Two versions of a text, from a little before their first difference to just after their last.

    Last lines that they share are left out with no mark.
    """
    if before == after:
        return before, after
    lines = before.split("\n"), after.split("\n")
    last = shared_start(lines[0][:0:-1], lines[1][:0:-1])
    before, after = ("\n".join(one[: len(one) - last]) for one in lines)
    start = shared_start(before, after)
    end = shared_start(before[start:][::-1], after[start:][::-1])
    start, end = (size - _CONTEXT if size > 2 * _CONTEXT else 0 for size in (start, end))
    start = before.rfind(" ", max(start - 20, 0), start) + 1 or start
    was, now = (
        "…" * bool(start) + text[start : len(text) - end] + "…" * bool(end)
        for text in (before, after)
    )
    return was, now


def filled(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if note.strip()]


def plain_words(text: str) -> str:
    """What two texts share if they differ only in case and spacing."""
    return " ".join(text.casefold().split())


def repeats(texts: Iterable[str]) -> list[list[str]]:
    """Each text that occurs twice or more, whatever its case and spacing, as it was written."""
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(plain_words(text), []).append(text)
    return [group for group in groups.values() if len(group) > 1]


def number(value: float) -> str:
    """For a sentence or a figure. The result keeps every digit."""
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
