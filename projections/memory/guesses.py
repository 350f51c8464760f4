"""The relations that AUTO_LINK guesses, from index look-ups and never from a pass over memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from thoughtlog.projections.memory.search import may_contain
from thoughtlog.projections.memory.similar import neighbours
from thoughtlog.projections.memory.state import Entity, Memory, Relation, spelling

# Chinese and Japanese have no spaces, so a name may begin and end at any of their characters.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|[^\w\s]")
_CUES = {
    "is_a": r"(?:is|are) an?|(?:kind|type|instance) of",
    "belongs_to": r"belongs? to|(?:part|member) of|owned by",
    "uses": r"uses?|using|calls|(?:depends?|relies|runs|built) on",
}
_CUE = re.compile(
    r"\b(?:{})(?: the| an?| our)?\s+$".format("|".join(f"(?P<{k}>{v})" for k, v in _CUES.items())),
    re.IGNORECASE,
)
_CUE_LENGTH = 24
_CHARACTERS_READ = 2_000
_MOST_MENTIONERS = 16
_MOST_RELATED = 3
_SHORTEST_SHARED_WORD = 4


def from_texts(memory: Memory, name: str, texts: Iterable[str]) -> Iterator[Relation]:
    """From the entity `name` to each other one that these observations of it name."""
    for text in texts:
        for other, kind in _mentions(memory, text[:_CHARACTERS_READ]):
            if other != name:
                yield Relation(name, other, kind)


def around_new(memory: Memory, entity: Entity) -> Iterator[Relation]:
    """To its type, from those that name it or have it as type, and to names that start alike."""
    if (kind := _spelled(memory, spelling(entity.type))) and kind != entity.name:
        yield Relation(entity.name, kind, "is_a")
    wanted = entity.name.casefold()
    for other in islice(may_contain(memory, entity.name), _MOST_MENTIONERS):
        if spelling(other.type) == spelling(entity.name) and other.name != entity.name:
            yield Relation(other.name, entity.name, "is_a")
        texts = (text for text in other.texts if wanted in text.casefold())
        found = from_texts(memory, other.name, islice(texts, _MOST_MENTIONERS))
        yield from (relation for relation in found if relation.target == entity.name)
    if len(word := _first_word(entity.name)) >= _SHORTEST_SHARED_WORD:
        kin = sorted(name for _, name in neighbours(memory, entity.name))
        kin = [name for name in kin if _first_word(name) == word]
        yield from (Relation(entity.name, name, "related_to") for name in kin[:_MOST_RELATED])


def worth_adding(memory: Memory, guesses: Iterable[Relation]) -> list[Relation]:
    """The most telling guess for each pair of entities that no relation joins yet."""
    vagueness = {"references": 1, "related_to": 2}
    chosen: dict[frozenset[str], Relation] = {}
    for guess in sorted(guesses, key=lambda relation: vagueness.get(relation.type, 0)):
        if not memory.are_related(guess.source, guess.target):
            chosen.setdefault(frozenset(guess[:2]), guess)
    return list(chosen.values())


def _mentions(memory: Memory, text: str) -> Iterator[tuple[str, str]]:
    """Each name that stands in `text` as whole words, the longest where several begin together."""
    spans = [token.span() for token in _TOKEN.finditer(text)]
    first = 0
    while first < len(spans):
        start, found = spans[first][0], None
        for last in range(first, len(spans)):
            phrase = spelling(text[start : spans[last][1]])
            following = _following(memory, phrase)
            if not (following and following[0].startswith(phrase)):
                break
            # A name like "A" or "Go" is too often just a word, unless it is written as the name.
            is_short = len(phrase) < 3 and following[1] != text[start : spans[last][1]]
            if following[0] == phrase and len(phrase) > 1 and not is_short:
                found = (following[1], last)
        if found:
            cue = _CUE.search(text, max(start - _CUE_LENGTH, 0), start)
            yield found[0], (cue and cue.lastgroup) or "references"
        first = (found[1] if found else first) + 1


def _following(memory: Memory, spelled: str) -> tuple[str, str] | None:
    row = memory.by_spelling.first_from((spelled, ""))
    return row[0] if row else None


def _spelled(memory: Memory, spelled: str) -> str | None:
    following = _following(memory, spelled)
    return following[1] if following and following[0] == spelled else None


def _first_word(name: str) -> str:
    return next(iter(name.casefold().split(maxsplit=1)), "")
