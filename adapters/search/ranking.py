"""Scores the passages for a query. A score depends only on what is alive in the index."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from thoughtlog.adapters.search.index import Index
from thoughtlog.adapters.search.query import KINDS, Query
from thoughtlog.adapters.search.segment import Array, Matches, Term
from thoughtlog.adapters.search.words import is_long, is_telling, is_word, words_in

_SATURATION = 0.9
_LENGTH_EFFECT = 0.4
"""BM25's k1 and b, at the values that are usual for short passages."""
_PART_OF_A_WORD = 0.3
_CONTEXT = (0.5, 0.25)
"""The share that a passage gets of a neighbour's score, one and two places away."""
_MEANING = 1.0
_LEAST_SIMILARITY = 0.25
_LONGEST_TERM = 1_000
_SHORTLIST = 20_000
"""Only so many matches borrow and lend, which bounds the memory that a query takes."""
_TERMS_AT_A_TIME = 16
_ABOVE_ZERO = np.finfo(np.float32).tiny


class Scores(NamedTuple):
    """Row numbers in order, and the score of each."""

    rows: Array
    values: Array


def terms_of(text: str) -> list[str]:
    """The words to look for. Stop words, then punctuation, count only if there is nothing else."""
    tokens = list(dict.fromkeys(token[:_LONGEST_TERM] for token in words_in(text)))
    return [*filter(is_telling, tokens)] or [*filter(is_word, tokens)] or tokens


def by_words(index: Index, terms: list[str], query: Query) -> Scores:
    """BM25 over stems. A passage that holds some terms borrows the others from its neighbours.

    So context alone never makes a hit, and a passage with no neighbours is at no disadvantage.
    """
    all_short = not any(map(is_long, terms))
    forms: dict[int, str] = {}
    for term in sorted(terms, key=len):
        forms.setdefault(index.stems.of(term), term)
    wanted = [
        Term(stem, term.encode() if all_short or is_long(term) else None)
        for stem, term in forms.items()
    ]
    found = _Found(index, wanted)
    near = _Neighbours(index, found.shortlist(query))
    total = np.zeros(len(near.rows), np.float32)
    for own in found.by_term(near.rows, near.spots):
        total += near.lifted(own).sum(axis=0)
    return Scores(near.rows, total[near.spots])


def with_meaning(index: Index, scores: Scores, similarities: Scores) -> Scores:
    """Adds each passage's similarity to its share of the best word score."""
    fused = np.zeros(len(similarities.rows))
    fused[np.searchsorted(similarities.rows, scores.rows)] = scores.values
    wanted = (fused > 0) | (similarities.values >= _LEAST_SIMILARITY)
    near = _Neighbours(index, similarities.rows[wanted])
    own = np.empty(len(near.rows))
    own[near.spots] = np.maximum(similarities.values[wanted], 0)
    shares = fused[wanted] / (fused.max() or 1)
    return Scores(near.rows, shares + _MEANING * near.lifted(own)[near.spots])


class _Neighbours:
    """Orders rows as in their sessions and entities. `spots` has each row's place."""

    def __init__(self, index: Index, rows: Array) -> None:
        # An owner is a random number, so the sum differs by little only between neighbours.
        keys = index.column("owner", rows) + index.column("place", rows)
        order = np.argsort(keys)
        self.rows, self.spots, keys = rows, np.empty(len(rows), np.int32), keys[order]
        self.spots[order] = np.arange(len(rows), dtype=np.int32)
        share_at = np.array([0, *_CONTEXT, 0], np.float32)
        self._shares = [
            share_at[np.minimum(keys[shift:] - keys[:-shift], len(_CONTEXT) + 1).astype(np.uint8)]
            for shift in range(1, len(_CONTEXT) + 1)
        ]

    def lifted(self, values: Array) -> Array:
        """Along the last axis, each spot's value or, if that is more, what a neighbour lends it."""
        lifted = values.copy()
        for shift, shares in enumerate(self._shares, 1):
            later, earlier = lifted[..., shift:], lifted[..., :-shift]
            np.maximum(later, values[..., :-shift] * shares, out=later)
            np.maximum(earlier, values[..., shift:] * shares, out=earlier)
        return lifted


class _Found:
    """The matches of a query's terms in each part of the index, and their BM25 scores."""

    def __init__(self, index: Index, terms: Sequence[Term]) -> None:
        self._index, self._size = index, len(terms)
        self._by_part = [part.segment.matches(terms, part.alive) for part in index.parts]
        holders = np.zeros(2 * len(terms), np.int64)
        for matches in filter(None, self._by_part):
            holders += np.bincount(matches.ways, minlength=len(holders))
        weights = [
            weight * (_SATURATION + 1)
            for whole, inside in holders.reshape(-1, 2).tolist()
            for weight in (self._rarity(whole), _PART_OF_A_WORD * self._rarity(whole + inside))
        ]
        self._weights = np.array(weights, np.float32)

    def shortlist(self, query: Query) -> Array:
        """The rows that do best without their neighbours. It takes the parts one at a time."""
        kept, least = Scores(np.empty(0, np.int64), np.empty(0)), _ABOVE_ZERO
        for number, matches in enumerate(self._by_part):
            if matches:
                table = self._index.parts[number].segment.rows
                total = np.bincount(matches.rows, self._bm25(table, matches), len(table))
                rows = ((total >= least) & _passes(query, table.__getitem__)).nonzero()[0]
                more = rows + self._index.offsets[number], total[rows]
                kept = Scores(*map(np.concatenate, zip(kept, more, strict=True)))
            if len(kept.rows) > _SHORTLIST:
                kept = _highest(kept, _SHORTLIST)
                least = kept.values.min()
        return kept.rows

    def by_term(self, rows: Array, spots: Array) -> Iterator[Array]:
        """Tables with a line for each term, in which each of `rows` has its score at its spot."""
        entries = []
        for number, span, own in self._index.spans(rows):
            table, matches = self._index.parts[number].segment.rows, self._by_part[number]
            assert matches
            spot_of = np.full(len(table), -1, np.int32)
            spot_of[own] = spots[span]
            listed = ((places := spot_of.take(matches.rows)) >= 0).nonzero()[0]
            matches = Matches(*(column.take(listed) for column in matches))
            entries.append((matches.terms, places.take(listed), self._bm25(table, matches)))
        for first in range(0, self._size, _TERMS_AT_A_TIME):
            last = min(first + _TERMS_AT_A_TIME, self._size)
            scores = np.zeros((last - first, len(rows)), np.float32)
            for terms, places, values in entries:
                some = slice(*terms.searchsorted([first, last]))
                scores[terms[some] - first, places[some]] = values[some]
            yield scores

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (self._index.size - holders + 0.5) / (holders + 0.5))

    def _bm25(self, table: Array, matches: Matches) -> Array:
        per_word = _SATURATION * _LENGTH_EFFECT / self._index.mean_length
        lengths = table["length"].astype(np.float32).take(matches.rows)
        damping = lengths * per_word + _SATURATION * (1 - _LENGTH_EFFECT)
        counts = matches.counts.astype(np.float32)
        return np.asarray(counts * self._weights.take(matches.ways) / (counts + damping))


def best(index: Index, scores: Scores, query: Query, count: int) -> list[tuple[int, float]]:
    """The best rows that the query's filters let through, with their scores. Newest wins a tie."""
    wanted = (scores.values > 0) & _passes(query, lambda name: index.column(name, scores.rows))
    rows, values = _highest(Scores(scores.rows[wanted], scores.values[wanted]), count)
    place, owner, time = (index.column(name, rows) for name in ("place", "owner", "time"))
    order = np.lexsort((place, owner, -time, -values))[:count]
    return list(zip(rows[order].tolist(), values[order].tolist(), strict=True))


def _passes(query: Query, column: Callable[[str], Array]) -> Array | bool:
    wanted: Array | bool = True
    if query.kinds:
        wanted &= np.isin(column("kind"), [KINDS.index(kind) for kind in query.kinds])
    if query.earliest is not None:
        wanted &= column("time") >= query.earliest
    if query.latest is not None:
        wanted &= column("time") <= query.latest
    return wanted


def _highest(scores: Scores, count: int) -> Scores:
    """With all that tie for the last place, so that the order of the rows plays no part."""
    if len(scores.rows) <= count:
        return scores
    kept = scores.values >= np.partition(scores.values, -count)[-count]
    return Scores(scores.rows[kept], scores.values[kept])
