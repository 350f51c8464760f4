"""Judges from two sentences alone whether the later one overtakes the earlier."""

import math
import operator
import re
from functools import lru_cache
from itertools import takewhile
from string import ascii_lowercase
from typing import NamedTuple

from Stemmer import Stemmer

from thoughtlog.adapters.search import change_words
from thoughtlog.adapters.search.code_names import CodeNames, are_siblings, code_names, distance
from thoughtlog.adapters.search.english import BASE_FORMS, STOP_WORDS

_LONGEST = 400
"""A fact is judged by so many characters from its start."""
_TOKEN = re.compile(r"[~./]*\w+(?:[-./:@'’,]+\w+)*|[;:,=(.!?—]")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_STEM_LETTERS = 5
"""So few that `expire` and `expiry` are one word."""
_OPENING = 8
_GENERAL = "general project notes"
"""An entity with a name of only such words holds facts about anything."""
_PAIRS = map(str.split, change_words.OPPOSITES.split(","))
_OPPOSITES = {pair for one, other in _PAIRS for pair in [(one, other), (other, one)]}
_POLES = {word for pair in _OPPOSITES for word in pair}
_ROLES = {
    word: role
    for role, words in {
        "filler": [*STOP_WORDS, *change_words.LIGHT, *":,="],
        "aside": change_words.ASIDE,
        "article": ["a", "an", "the", "our", "my"],
        "chat": "!?",
        "unit": change_words.UNITS,
        "number": change_words.NUMBERS,
        "date": change_words.DATES,
        "change": change_words.CHANGE,
        "denial": change_words.DENIALS,
        "addition": change_words.ADDITION,
    }.items()
    for word in words
}
_CHANGES = {word.encode() for word in (*change_words.CHANGE, *change_words.REDONE, "since")}
_LETTERS = bytes(code if chr(code) in ascii_lowercase else ord(" ") for code in range(256))
_VALUES = ("number", "date", "path", "name")


class Signs(NamedTuple):
    """What speaks for or against, each from 0 to 1."""

    kept: float
    """The share of the earlier fact's words that the later one has."""
    lost: float
    gained: float
    """Words that only one has, but for values that take each other's place."""
    two_shared: float
    same_opening: float
    """Both start alike, up to a verb's complement: `Logs are shipped to`."""
    change: float
    """The later one tells of a change, and has much of the earlier."""
    shared_value: float
    """The later one repeats a name, number, date or path."""
    both_numbers: float
    only_more: float
    """The later one has all the words of the earlier, in another order."""
    opposite: float
    addition: float
    other_subject: float
    other_label: float
    """They start with different numbers or paths: `Bug 412`, `GET /products`."""
    other_code: float
    """One starts with a name from the code, or both do, and the other names only other code."""
    other_entity: float
    unrelated_entity: float
    """Neither names the other's entity."""
    chat: float
    """A question or an exclamation."""


# A logistic regression on the cases that `python -m benchmarks.updates` calls "tuning".
_WEIGHTS = Signs(
    kept=1.6,
    lost=-3.6,
    gained=-3.0,
    two_shared=1.1,
    same_opening=1.2,
    change=1.9,
    shared_value=1.0,
    both_numbers=1.1,
    only_more=-2.5,  # Not fitted: no case restates a fact, which deserves an offer at most.
    opposite=2.4,
    addition=-0.8,
    other_subject=-0.9,
    other_label=-3.5,
    other_code=-2.4,  # Set against the cases on code, with the others fixed.
    other_entity=-0.9,
    unrelated_entity=-2.3,
    chat=-5.6,
)
_BIAS = 0.3


class Reading(NamedTuple):
    """What a sentence says, as far as its words show. Words are stems."""

    words: dict[str, str]
    """Those that carry its meaning, each a plain `word` or a kind of value."""
    opening: tuple[str, ...]
    code: CodeNames
    stems: frozenset[str]
    subject: frozenset[str]
    """The words that it starts with."""
    core: frozenset[str]
    """Those of its main clause. What follows mostly gives reasons and details."""
    units: frozenset[str]
    changes: frozenset[str]
    poles: frozenset[str]
    """Its words that have an opposite."""
    roles: frozenset[str]


@lru_cache(4096)
def reading(text: str) -> Reading:
    words: dict[str, str] = {}
    subject, core, units, changes, poles, roles = (set[str]() for _ in range(6))
    opening: list[str] = []
    is_leading, previous = True, ""
    for token in _TOKEN.findall(text[:_LONGEST]):
        role, stems, lower = _token(token)
        if role == "name" and not previous:
            role = "word"
        elif role == "aside" and len(core) < 2:
            role = "filler"
        if "aside" not in roles:
            core.update(stems)
        if role == "change" or lower == "since":
            changes.add(lower)
        if lower in _POLES:
            poles.add(lower)
        if previous == "number" and role in ("unit", "word"):
            units.add(_stem(lower))
        for stem in stems:
            words.setdefault(stem, "word" if role == "change" else role)
        if is_leading and stems and role != "change":
            subject.update(stems)
        elif role != "article":
            is_leading = False
        if role != "article" and lower != "now" and len(opening) < _OPENING:
            opening.append(lower)
        roles.add(previous := role)
    sets = (words, subject, core, units, changes, poles, roles)
    code = code_names(text[:_LONGEST])
    return Reading(words, tuple(opening), code, *map(_shared, map(frozenset, sets)))


@lru_cache(256)
def _shared(some: frozenset[str]) -> frozenset[str]:
    """An equal set that is in use. Most are empty or common, and even those take 216 bytes."""
    return some


@lru_cache(8192)
def tells_of_change(text: str) -> bool:
    """Most texts have no such word, which is far quicker to see than their reading is to make."""
    words = text[:_LONGEST].casefold().encode().translate(_LETTERS).split()
    return not _CHANGES.isdisjoint(words) and bool(reading(text).changes)


@lru_cache(256)  # a search judges most pairs twice
def odds(old: str, new: str, old_entity: str, new_entity: str) -> float:
    """The log-odds that the fact `new` overtakes the fact `old`."""
    code = code_names(old[:_LONGEST]), code_names(new[:_LONGEST])
    if old == new or (are_siblings(*code) and not tells_of_change(new)):
        return -math.inf
    signs = signs_of(reading(old), reading(new), old_entity, new_entity)
    return -math.inf if signs is None else _BIAS + math.fsum(map(operator.mul, signs, _WEIGHTS))


def signs_of(old: Reading, new: Reading, old_name: str, new_name: str) -> Signs | None:
    """None if they are about different things, or if one only says more than the other."""
    old_entity, new_entity = reading(old_name).stems, reading(new_name).stems
    is_same, entities = old_name == new_name, old_entity | new_entity
    shared = old.stems & new.stems
    if not is_same:
        shared |= old_entity & new.stems | new_entity & old.stems
    is_related = is_same or _names(new, old_entity) or _names(old, new_entity)
    is_near = is_related or _names(reading(_GENERAL), old_entity, new_entity)
    if len(shared) < (1 if is_near else 2):
        return None
    lost, gained = old.stems - new.stems - entities, new.stems - old.stems - entities
    is_change = not new.changes <= old.changes
    is_opposite = any(
        (one, other) in _OPPOSITES
        for one in old.poles - new.poles
        for other in new.poles - old.poles
    )
    is_denied = ("denial" in old.roles) != ("denial" in new.roles)
    is_other_unit = bool(old.units and new.units) and old.units.isdisjoint(new.units)
    is_only_more = not ((lost and gained) or is_change or is_opposite or is_denied or is_other_unit)
    if is_only_more and (not gained or _in_order(old, new) == _in_order(new, old)):
        return None
    swapped = {old.words[one] for one in lost} & {new.words[one] for one in gained} - {"word"}
    if is_other_unit:
        swapped.discard("number")
    lost_size, gained_size = _size(old, lost, swapped), _size(new, gained, swapped)
    # Facts of one entity share its name as a matter of course.
    telling = shared & old.core - (entities if is_same else frozenset())
    common = (len(shared) + len(telling)) / 2
    kept = common / (common + lost_size)
    subjects = [(old, old.subject & lost), (new, new.subject & gained)]
    return Signs(
        kept=kept,
        lost=lost_size / (lost_size + 3),
        gained=gained_size / (gained_size + 3),
        two_shared=len(shared & old.core & new.core) >= 2,
        same_opening=_open_alike(old, new),
        change=is_change * min(2 * kept, 1),
        shared_value=any(old.words.get(one) in _VALUES for one in shared - entities),
        both_numbers="number" in old.roles and "number" in new.roles,
        only_more=is_only_more,
        opposite=is_opposite,
        addition="addition" in new.roles,
        other_subject=not is_change and all(own for _, own in subjects),
        other_label=all(
            any(said.words[one] in ("number", "path") for one in own) for said, own in subjects
        ),
        other_code=distance(old.code, new.code, is_change=is_change),
        other_entity=not (is_same or is_change),
        unrelated_entity=not is_related,
        chat="chat" in old.roles or "chat" in new.roles,
    )


def _names(said: Reading, *entities: frozenset[str]) -> bool:
    return any(entity and entity <= said.stems for entity in entities)


def _in_order(said: Reading, other: Reading) -> list[str]:
    return [one for one in said.words if one in other.stems]


def _size(said: Reading, stems: frozenset[str], swapped: set[str]) -> float:
    return sum(1 if one in said.core else 0.25 for one in stems if said.words[one] not in swapped)


def _open_alike(old: Reading, new: Reading) -> bool:
    pairs = zip(old.opening, new.opening, strict=False)
    same = [one for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    has_verb = any(_ROLES.get(one) == "filler" and one.isalpha() for one in same[1:])
    return has_verb and same[-1] not in change_words.AUXILIARIES


@lru_cache(16384)
def _token(token: str) -> tuple[str, tuple[str, ...], str]:
    """Its role, its stems, and itself in lower case."""
    lower = token.casefold().replace("’", "'")
    if lower.endswith("n't"):
        return "denial", (), "not"
    lower = lower.partition("'")[0]
    if lower in change_words.REDONE:
        return "change", (_stem(lower.removeprefix("re")),), lower
    if role := _ROLES.get(lower):
        return role, (lower,) if role in _VALUES else (), lower
    if not token.isascii():
        # Imported late, since its patterns take longer to load than many writes take.
        from thoughtlog.adapters.search.words import is_telling, words_in

        parts = list(filter(is_telling, words_in(token)))
    elif "/" in token or token[0] == ".":
        return "path", (lower,), lower
    elif any(map(str.isdigit, token)):
        return "number", (lower,), lower
    elif "_" in token or "-" in token or "." in token:
        parts = [part for part in map(str.lower, _PART.findall(token)) if part not in STOP_WORDS]
    else:
        parts = [lower]
    return "word" if token == token.lower() else "name", tuple(map(_stem, parts)), lower


@lru_cache(16384)
def _stem(word: str) -> str:
    # A stemmer has state, so threads do not share one.
    return str(Stemmer("english", 0).stemWord(BASE_FORMS.get(word, word)))[:_STEM_LETTERS]
