"""Finds the parts of a text that match a query, by the rules of the ranking."""

from collections.abc import Sequence
from itertools import groupby

import regex

from thoughtlog.adapters.search.words import Stems, is_long, plain, words_in

_GRAPHEME = regex.compile(r"\X")
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")


def marked(text: str, terms: Sequence[str], stems: Stems) -> list[tuple[bool, str]]:
    """`text` in runs, each after whether it matches. `terms` are from `ranking.terms_of`."""
    letters = _GRAPHEME.findall(text)
    spellings = [plain(letter).casefold() for letter in letters]
    folded = "".join(spellings)
    owners = [index for index, spelling in enumerate(spellings) for _ in spelling]
    wanted = set(map(stems.of, terms))

    def inside(some: Sequence[str]) -> list[tuple[int, int]]:
        found = (regex.finditer(regex.escape(term), folded, overlapped=True) for term in some)
        return [match.span() for matches in found for match in matches]

    spans = inside([term for term in terms if is_long(term)])
    for word in _WORD.finditer(folded):
        if list(words_in(word[0])) == [word[0]] and stems.of(word[0]) in wanted:
            spans.append(word.span())
    if not any(map(is_long, terms)):
        spans = spans or inside(terms)
    chosen = {owners[at] for span in spans for at in range(*span)}
    runs = groupby(enumerate(letters), lambda pair: pair[0] in chosen)
    return [(is_match, "".join(letter for _, letter in run)) for is_match, run in runs]
