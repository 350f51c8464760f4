"""Notices that one fact may have overtaken another, at a cost that the size of memory does not set.

It reads a few pages of the table of facts, so a write needs neither the search index nor NumPy.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import accumulate, chain, compress, islice, product, repeat, starmap
from operator import contains

from thoughtlog.adapters.search.english import STOP_WORDS
from thoughtlog.adapters.search.likeness import odds, reading, tells_of_change
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.state import CITED, id_in
from thoughtlog.projections.memory.facts import Fact, Observation, place_of, slot_of
from thoughtlog.projections.memory.remembering import NOTES
from thoughtlog.projections.memory.state import Memory, spelling
from thoughtlog.projections.memory.table import Rows, Table

# Log-odds. An offer asks a question, an order hints and a mark makes a claim, so each needs more.
_OFFERED, _SUSPECTED, _MARKED = -2.6, -2.0, -0.4
_CLEARLY_LIKELIER = 1.0
_BEHIND_THE_BEST = 2.0
_MOST_OFFERS = 3

# A page holds 48 to 96 facts.
_OWN_PAGES, _NAMED_PAGES, _ANY_PAGES = 21, 3, 11
_READ = 200
"""So many characters of a fact give its keys."""
_USES_WORTH_LISTING = 8
_MOST_HOLDERS = 20
_MOST_JUDGED = 8
_SHARE_OF_THE_BEST = 0.25
_KEY = re.compile(r"\b(?:re)?(\w{2,3}(?=s?\b)|\w{2,4})|([^\x00-\u0dff])")
"""The start of a word, or a character of a script without spaces. Far cheaper than a stem."""
_LINES = re.compile(r":[\d-]+$")

_Row = tuple[int, Observation]


def overtaken(memory: Memory, fact: Fact, *, is_restated: bool = False) -> list[Fact]:
    """The few facts from earlier calls that this one seems to overtake, likeliest first."""
    assert fact.observation
    now = fact.observation.position
    scored = [
        (_odds(old, fact), old) for old in _candidates(memory, fact, lambda one: one.position < now)
    ]
    scored.sort(key=lambda pair: -pair[0])
    replaced = filter(None, map(memory.former, fact.observation.replaces))
    own = [odds(one.observation.text, fact.text, one.entity, fact.entity.name) for one in replaced]
    least = max([_OFFERED, *(best - _BEHIND_THE_BEST for best in [*own, *(s for s, _ in scored)])])

    def is_doubtful(old: Fact) -> bool:
        """Its offer was made when the text was first stated, or its own code speaks for it."""
        return is_restated or (bool(_cited_code(old)) and not memory.is_stale(old))

    return [
        old
        for score, old in scored[:_MOST_OFFERS]
        if score > least and (score > _MARKED or not is_doubtful(old))
    ]


def newer(
    memory: Memory, fact: Fact, rivals: Iterable[Fact] = (), until: int | None = None
) -> Fact | None:
    """The later fact that most likely overtakes this one. `rivals` are judged wherever they are."""
    is_later = _follows(fact, until)
    later = chain(_candidates(memory, fact, is_later), _those(is_later, rivals))
    return _likeliest(memory, fact, later, _MARKED)


def suspected(
    memory: Memory, fact: Fact, rivals: Iterable[Fact] = (), until: int | None = None
) -> Fact | None:
    """The one of `rivals` that may overtake this fact, on evidence too weak for a mark."""
    return _likeliest(memory, fact, _those(_follows(fact, until), rivals), _SUSPECTED)


def _those(is_wanted: Callable[[Observation], bool], facts: Iterable[Fact]) -> Iterable[Fact]:
    return (one for one in facts if one.observation and is_wanted(one.observation))


def _likeliest(memory: Memory, fact: Fact, later: Iterable[Fact], least: float) -> Fact | None:
    """It passes over one that is clearly the update of another fact."""
    for score, new in sorted(((_odds(fact, new), new) for new in later), key=lambda pair: -pair[0]):
        if score <= least:
            break
        assert new.observation
        others = _candidates(memory, new, partial(_is_earlier, new=new.observation))
        if all(_odds(other, new) <= score + _CLEARLY_LIKELIER for other in others):
            return new
    return None


def _odds(old: Fact, new: Fact) -> float:
    if old.based_on and new.based_on:
        pairs = list(product(_cited_code(old), _cited_code(new)))
        if pairs and not any(starmap(_overlap, pairs)):
            return -math.inf
    return odds(old.text, new.text, old.entity.name, new.entity.name)


def _cited_code(fact: Fact) -> list[str]:
    cited = (ref for ref in fact.based_on if id_in(ref).startswith(CITED))
    return [_LINES.sub("", Reference.parse(ref).public) for ref in cited]


def _overlap(one: str, other: str) -> bool:
    """Whether they are one place, or one is the file or class of the other."""
    short, long = sorted((one, other), key=len)
    return f"{long}.".startswith((f"{short}.", f"{short}#"))


def _follows(fact: Fact, until: int | None) -> Callable[[Observation], bool]:
    assert fact.observation
    is_later = partial(_is_earlier, fact.observation)
    return is_later if until is None else lambda one: one.start <= until and is_later(one)


def _is_earlier(old: Observation, new: Observation) -> bool:
    """Whether it was last stated earlier, unless both say since when and it is the newer truth."""
    if (new.position == old.position and new.time == old.time) or new.since == old.time:
        # Stated together, now or at first. Only their words can tell which came after.
        return tells_of_change(new.text) and not tells_of_change(old.text)
    is_history = new.since is not None and old.since is not None and new.since < old.since
    return (new.time, new.position) > (old.time, old.position) and not is_history


def _candidates(memory: Memory, fact: Fact, is_wanted: Callable[[Observation], bool]) -> list[Fact]:
    """Those that share the most and the rarest words with it. The latest win a tie."""
    held: dict[int, Observation] = {}
    scores = defaultdict[int, float](float)
    for holders in _holders(_pages(memory, fact), _keys(fact.text)):
        held.update(holders)
        rarity = len(holders) ** -0.5
        for place, _ in holders:
            scores[place] += rarity
    own = range(place_of(fact.entity.slot), place_of(fact.entity.slot + 1))
    ranked = sorted([(score * (1 + (place in own)), place) for place, score in scores.items()])
    found: list[Fact] = []
    least = 0.0
    for score, place in reversed(ranked):
        if score < least or len(found) == _MOST_JUDGED:
            break
        if is_wanted(held[place]):
            entity = fact.entity if place in own else memory.entity_at(slot_of(place))
            assert entity
            found.append(Fact(entity, held[place]))
            least = least or score * _SHARE_OF_THE_BEST
    return found


def _holders(pages: Iterable["_Page"], keys: frozenset[str]) -> list[list[_Row]]:
    """The first few rows with each of the keys that any has, in the order of the keys."""
    holders, wanted = defaultdict[str, list[_Row]](list), set(keys)
    for page in pages:
        for key in page.having(wanted):
            rows = holders[key]
            rows += page[key]
            if len(rows) >= _MOST_HOLDERS:
                del rows[_MOST_HOLDERS:]
                wanted.remove(key)
    return [rows for _, rows in sorted(holders.items()) if rows]


class _Page(dict[str, list[_Row]]):
    """For one page of facts, the rows that hold each key, latest first."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._lowered = [one.text[:_READ].lower() for one in reversed(rows[1])]
        self._joined = "\n".join(self._lowered)
        self._uses = 0

    def having(self, keys: set[str]) -> Iterable[str]:
        """At least those of `keys` that it holds. Only frequent use repays listing all its own."""
        if self._uses < _USES_WORTH_LISTING:
            self._uses += 1
            return list(filter(self._joined.__contains__, keys))
        if self._joined:
            listed = defaultdict[str, list[_Row]](list)
            for row in self._latest_first():
                for key in _keys(row[1].text):
                    listed[key].append(row)
            self.update(listed)
            self._joined = ""
        return self.keys() & keys

    def __missing__(self, key: str) -> list[_Row]:
        likely = compress(self._latest_first(), map(contains, self._lowered, repeat(key)))
        rows = self[key] = [row for row in likely if key in _keys(row[1].text)]
        return rows

    def _latest_first(self) -> Iterable[_Row]:
        return zip(*map(reversed, self._rows), strict=True)


def _pages(memory: Memory, fact: Fact) -> Iterable[_Page]:
    """The latest of its entity, of those that it starts by naming, of the notes, and of all."""
    opening, table = reading(fact.text).opening[:3], memory.by_place
    spellings = dict.fromkeys([*accumulate(opening), *opening, spelling(NOTES)])
    firsts = ((one, memory.by_spelling.first_from((one, ""))) for one in spellings)
    named = [row[1] for one, row in firsts if row and row[0][0] == one]
    found = _latest(table, fact.entity.slot, fact.entity.slot, _OWN_PAGES).copy()
    for slot in named:
        found |= _latest(table, slot, slot, _NAMED_PAGES)
    return (found | _latest(table, 0, memory.slots_used, _ANY_PAGES)).values()


@lru_cache(8)
def _latest(table: Table[int, Observation], first: int, last: int, count: int) -> dict[int, _Page]:
    """The last pages of these slots, by identity. A search asks for the same ones for each hit."""
    pages = table.summaries(place_of(first), place_of(last + 1), _Page)
    return {id(page): page for page in islice(pages, count)}


@lru_cache(1024)
def _keys(text: str) -> frozenset[str]:
    return frozenset(map("".join, _KEY.findall(text[:_READ].lower()))) - STOP_WORDS
