"""Tags in a form's field, for tasks and for facts."""

import re
from collections.abc import Iterable

_WORD = re.compile(r'\s*"((?:[^"]|"")*)"\s*(?:,|$)|([^,]+)')


def words_of(text: str, known: Iterable[str] = ()) -> list[str]:
    """Tags, as a person separates them with commas. One in quotes may hold commas.

    A field has no line breaks, so those that are `known` get theirs back.
    """
    spelled = {_flat(word): word for word in known}
    parts = (bare or inner.replace('""', '"') for inner, bare in _WORD.findall(text))
    return [spelled.get(word, word) for part in parts if (word := part.strip())]


def as_typed(words: Iterable[str]) -> str:
    """The text from which `words_of` reads them back."""
    return ", ".join(
        '"' + word.replace('"', '""') + '"' if "," in word or word.startswith('"') else word
        for word in map(_flat, words)
    )


def _flat(word: str) -> str:
    return re.sub(r"[\r\n]", " ", word)
