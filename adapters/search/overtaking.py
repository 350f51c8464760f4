"""Notices that one fact may have overtaken another, at a cost that the size of memory does not set.

It reads a few pages of the table of facts, so a write needs neither the search index nor NumPy.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache, partial
from itertools import accumulate, chain, compress, islice, product, repeat
from operator import contains
from typing import Self

from thoughtlog.adapters.search.english import STOP_WORDS
from thoughtlog.adapters.search.likeness import odds, reading
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.state import CITED, id_in
from thoughtlog.projections.memory.facts import Fact, Observation, place_of, slot_of
from thoughtlog.projections.memory.remembering import NOTES
from thoughtlog.projections.memory.state import Memory, spelling
from thoughtlog.projections.memory.table import Rows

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
    is_later = partial(_follows, fact, until)
    later = chain(
        _candidates(memory, fact, is_later), (one for one in rivals if is_later(one.observation))
    )
    return _likeliest(memory, fact, later, _MARKED)


def suspected(
    memory: Memory, fact: Fact, rivals: Iterable[Fact] = (), until: int | None = None
) -> Fact | None:
    """The one of `rivals` that may overtake this fact, on evidence too weak for a mark."""
    later = (one for one in rivals if _follows(fact, until, one.observation))
    return _likeliest(memory, fact, later, _SUSPECTED)


def _likeliest(memory: Memory, fact: Fact, later: Iterable[Fact], least: float) -> Fact | None:
    """It passes over one that is clearly the update of another fact."""
    for score, new in sorted(((_odds(fact, new), new) for new in later), key=lambda pair: -pair[0]):
        if score <= least:
            break
        assert new.observation
        others = _candidates(memory, new, partial(_is_later, new.observation))
        if all(_odds(other, new) <= score + _CLEARLY_LIKELIER for other in others):
            return new
    return None


def _odds(old: Fact, new: Fact) -> float:
    places, others = _cited_code(old), _cited_code(new)
    if places and others and not any(_overlap(*pair) for pair in product(places, others)):
        return -math.inf
    return odds(old.text, new.text, old.entity.name, new.entity.name)


def _cited_code(fact: Fact) -> list[str]:
    cited = (ref for ref in fact.based_on if id_in(ref).startswith(CITED))
    return [_LINES.sub("", Reference.parse(ref).public) for ref in cited]


def _overlap(one: str, other: str) -> bool:
    """Whether they are one place, or one is the file or class of the other."""
    short, long = sorted((one, other), key=len)
    return f"{long}.".startswith((f"{short}.", f"{short}#"))


def _follows(fact: Fact, until: int | None, one: Observation | None) -> bool:
    assert fact.observation
    if one is None:
        return False
    return _is_later(one, fact.observation) and (until is None or one.start <= until)


def _is_later(one: Observation, other: Observation) -> bool:
    """Whether it was last stated later, unless both say since when and it is the older truth."""
    if (one.time, one.position) == (other.time, other.position) or one.since == other.time:
        # Stated together, now or at first. Only their words can tell which came after.
        return bool(reading(one.text).changes) and not reading(other.text).changes
    is_history = one.since is not None and other.since is not None and one.since < other.since
    return (one.time, one.position) > (other.time, other.position) and not is_history


def _candidates(memory: Memory, fact: Fact, is_wanted: Callable[[Observation], bool]) -> list[Fact]:
    """Those that share the most and the rarest words with it. The latest win a tie."""
    pages, scores = _pages(memory, fact), defaultdict[int, float](float)
    held: dict[int, Observation] = {}
    for key in sorted(_keys(fact.text)):
        holders: list[tuple[int, Observation]] = []
        for page in pages:
            if key in page.screen and len(holders := holders + page[key]) >= _MOST_HOLDERS:
                del holders[_MOST_HOLDERS:]
                break
        held.update(holders)
        rarity = len(holders) ** -0.5 if holders else 0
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


class _Holders(dict[str, list[tuple[int, Observation]]]):
    """For one page, the rows that hold each key, latest first. Each is listed when asked for."""

    def __init__(self, rows: Rows) -> None:
        self._rows = list(zip(*rows, strict=True))[::-1]
        self._lowered = [one.text[:_READ].lower() for _, one in self._rows]
        self.screen: Container[str] = "\n".join(self._lowered)
        """It has every key that the page holds. The texts do, and take no time to make."""
        self._uses = 0

    def use(self) -> Self:
        """A page that is used often repays the listing of its keys, which are quicker to ask."""
        self._uses += 1
        if self._uses == _USES_WORTH_LISTING:
            self.screen = frozenset().union(*(_keys(one.text) for _, one in self._rows))
        return self

    def __missing__(self, key: str) -> list[tuple[int, Observation]]:
        likely = compress(self._rows, map(contains, self._lowered, repeat(key)))
        rows = self[key] = [row for row in likely if key in _keys(row[1].text)]
        return rows


def _pages(memory: Memory, fact: Fact) -> list[_Holders]:
    """The latest of its entity, of those that it starts by naming, of the notes, and of all."""

    def latest(first: int, last: int, count: int) -> Iterator[_Holders]:
        pages = memory.by_place.summaries(place_of(first), place_of(last + 1), _Holders)
        return islice(pages, count)

    opening = reading(fact.text).opening[:3]
    spellings = dict.fromkeys([*accumulate(opening), *opening, spelling(NOTES)])
    firsts = ((one, next(memory.by_spelling.items((one, "")), None)) for one in spellings)
    named = [row[1] for one, row in firsts if row and row[0][0] == one]
    found: dict[int, _Holders] = {}
    for page in chain(
        latest(fact.entity.slot, fact.entity.slot, _OWN_PAGES),
        *(latest(slot, slot, _NAMED_PAGES) for slot in named),
        latest(0, memory.slots_used, _ANY_PAGES),
    ):
        found[id(page)] = page
    return [page.use() for page in found.values()]


@lru_cache(4096)
def _keys(text: str) -> frozenset[str]:
    return frozenset(map("".join, _KEY.findall(text[:_READ].lower()))) - STOP_WORDS
