"""Finds names that are spelled nearly alike, among a fixed number of indexed neighbours."""

from itertools import islice
from typing import NamedTuple

from thoughtlog.projections.memory.state import Memory, spelling

_REACH = 8


class Likeness(NamedTuple):
    name: str
    score: float


def neighbours(memory: Memory, name: str) -> set[tuple[str, str]]:
    """The spelling and name of the entities that start or end most like `name`."""
    spelled = spelling(name)
    by_ending = memory.by_ending.around((spelled[::-1], ""), _REACH)
    found = {(backwards[::-1], other) for backwards, other in by_ending}
    found.update(memory.by_spelling.around((spelled, ""), _REACH))
    return found - {(spelled, name)}


def similar_names(
    memory: Memory, name: str, least: float, most: int = 1, before: int | None = None
) -> list[Likeness]:
    """The best `most`, and with `before` only those of earlier slots.

    The score is the share of both names that they have in common, in order, case and spacing aside.
    """
    if not (candidates := neighbours(memory, name)):
        return []
    from rapidfuzz.distance.Indel import normalized_similarity

    spelled = spelling(name)
    scored = sorted((-normalized_similarity(spelled, one), other) for one, other in candidates)
    alike = (Likeness(other, round(-score, 3)) for score, other in scored if -score >= least - 1e-9)
    older = (one for one in alike if before is None or (memory.slot(one.name) or 0) < before)
    return list(islice(older, most))
