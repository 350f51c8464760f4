"""Puts the facts among the results in their place in time: what held then, and what is newer."""

from collections.abc import Iterable, Iterator

from thoughtlog.adapters.search.hits import Scored
from thoughtlog.adapters.search.overtaking import newer, suspected
from thoughtlog.adapters.search.passages import fact_passage
from thoughtlog.adapters.search.query import Query
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.memory.state import Memory

_MOST_RIVALS = 12
_LONGEST_CHAIN = 16
_CLOSE_SHARE = 0.3
"""With so much of a hit's score, a rival is taken to answer the same question."""


def held_then(memory: Memory, candidates: Iterable[Scored], moment: int) -> Iterator[Scored]:
    """Each fact as it stood at `moment`, if it held. Anything else, if it was written by then."""
    for scored in candidates:
        if (current := scored.passage.observation) is None:
            if scored.passage.time <= moment:
                yield scored
            continue
        for one in memory.true_on(current, moment):
            if former := memory.former(one.id):
                passage = scored.passage._replace(
                    text=one.text,
                    time=one.time,
                    stale=True,
                    observation=one,
                    replaced=(),
                    replaced_by=former.successor or "",
                    until=memory.ends(current).get(one.id, former.until),
                )
                yield scored._replace(passage=passage)
            else:
                yield scored


def with_newer(memory: Memory, found: list[Scored], query: Query) -> list[Scored]:
    """Marks each fact that a later one may have overtaken, and puts that one just above it.

    One that is only suspected of it goes above it too, with no mark, if it also fits the query.
    """
    facts = [_fact_of(memory, scored) for scored in found]
    best = [(fact, one.score) for one, fact in zip(found, facts, strict=True) if fact]
    del best[_MOST_RIVALS:]
    rivals = [fact for fact, _ in best]
    listed: list[Scored] = []
    placed: set[str | None] = set()
    for scored, fact in zip(found, facts, strict=True):
        if len(listed) >= query.limit:
            break
        chain = [] if fact else [scored]
        while fact and fact.id not in placed and len(chain) < _LONGEST_CHAIN:
            placed.add(fact.id)
            later = newer(memory, fact, rivals, query.true_on)
            passage = fact_passage(memory, fact) if chain else scored.passage
            chain.append(scored._replace(passage=passage._replace(newer=later and later.id)))
            if not later and len(chain) == 1:
                close = (one for one, score in best if score >= _CLOSE_SHARE * scored.score)
                later = suspected(memory, fact, close, query.true_on)
            fact = later if later and _is_in_period(later, query) else None
        listed += reversed(chain)
    return listed


def _fact_of(memory: Memory, scored: Scored) -> Fact | None:
    return memory.fact(one.id) if (one := scored.passage.observation) else None


def _is_in_period(fact: Fact, query: Query) -> bool:
    assert fact.observation
    time = fact.observation.time
    return (query.earliest or 0) <= time and (query.latest is None or time <= query.latest)
