"""Turns the best-scored passages into hits, with the checks that need their full text."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import UNSET

from thoughtlog.adapters.search.passages import Passage
from thoughtlog.adapters.search.query import Hit, Kind, Query, Wording
from thoughtlog.adapters.search.words import plain
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.kernel.wording import one_line, shortened

_LONGEST_TEXT = 500
_AROUND_A_MATCH = 80
_VERBATIM = 1.5
_SUPERSEDED = 0.5
_MOST_REPLACED = 3


class Scored(NamedTuple):
    kind: Kind
    passage: Passage
    score: float


def ranked(query: Query, terms: list[str], candidates: Iterable[Scored]) -> list[Scored]:
    """At least the best `limit`. `candidates` come best first, and keep their order in a tie."""
    phrase = _comparable(query.text)
    is_phrase = not phrase.isalnum() or len(terms) > 1
    weighed: dict[object, Scored] = {}
    scores: list[float] = []
    for kind, passage, score in candidates:
        # Reading a passage may fold its session, so stop once no later one could get in.
        most = score * _VERBATIM if is_phrase else score
        if len(scores) >= query.limit and scores[-query.limit] >= most:
            break
        if is_phrase and phrase in _comparable(passage.searched):
            score *= _VERBATIM
        if passage.status == "superseded":
            score *= _SUPERSEDED
        # Forks may share a step. It has the same id, time and text in each.
        identity = passage.ref
        if kind == "step":  # an answer goes by its session's id alone
            identity = Reference.parse(identity).item if is_outside(identity) else ""
        if (key := (kind, identity, passage.time, passage.text)) not in weighed:
            weighed[key] = Scored(kind, passage, score)
            insort(scores, score)
    return sorted(weighed.values(), key=lambda one: -one.score)


def _comparable(text: str) -> str:
    return " ".join(plain(text).casefold().split())


def hit_of(scored: Scored, terms: list[str]) -> Hit:
    kind, passage, score = scored
    fact = passage.observation
    text, title = shortened(passage.text, _LONGEST_TEXT), one_line(passage.title)
    unshown = passage.searched if kind == "step" else passage.text
    return Hit(
        kind=kind,
        ref=passage.ref,
        id=fact.id if fact else UNSET,
        title=title or UNSET,
        text=text,
        excerpt=_excerpt(unshown, f"{title} {text}", terms) or UNSET,
        score=float(f"{score:.4g}"),
        stale=passage.stale,
        status=passage.status or UNSET,
        replaced_by=passage.replaced_by or UNSET,
        newer=passage.newer or UNSET,
        replaced=_replaced(passage, terms) or UNSET,
        time=iso(passage.time),
        since=iso(fact.since) if fact and fact.since is not None else UNSET,
        until=UNSET if passage.until is None else iso(passage.until),
    )


def _replaced(passage: Passage, terms: list[str]) -> list[Wording]:
    """Those by whose words it was found, and then the latest."""
    earlier = sorted(
        passage.replaced, key=lambda one: -sum(map(_comparable(one.text).__contains__, terms))
    )
    return [Wording.of(one.id, one.text) for one in earlier[:_MOST_REPLACED]]


def _excerpt(whole: str, shown: str, terms: list[str]) -> str:
    """Around the longest term that is in `whole` and not in `shown`."""
    if whole in shown:
        return ""
    shown, bare = plain(shown).casefold(), plain(whole)
    for term in sorted(terms, key=len, reverse=True):
        if term not in shown and (match := re.search(re.escape(term), bare, re.IGNORECASE)):
            # Without its accents and ligatures a text may have another length.
            at = bisect_left(range(len(whole)), match.start(), key=lambda n: len(plain(whole[:n])))
            start = max(at - _AROUND_A_MATCH, 0)
            excerpt = shortened(whole[start:], 2 * _AROUND_A_MATCH + min(len(term), 40))
            return ("…" if start else "") + excerpt
    return ""
