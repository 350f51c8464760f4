"""Finds the few facts and decisions that bear on a prompt, which most often are none.

A search ranks whatever shares a word. Here a passage must also share enough: much of what the
prompt is about, much of its own text, or a name that few passages have.
"""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.search import ranking
from thoughtlog.adapters.search.currency import with_newer
from thoughtlog.adapters.search.english import REQUEST_WORDS
from thoughtlog.adapters.search.finder import search_language
from thoughtlog.adapters.search.hits import Scored
from thoughtlog.adapters.search.index import Index
from thoughtlog.adapters.search.index_files import IndexFiles
from thoughtlog.adapters.search.passages import passage_sources
from thoughtlog.adapters.search.query import Query
from thoughtlog.adapters.search.segment import MOST_TERMS, Array, Term
from thoughtlog.adapters.search.words import Stems, is_telling, words_in
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.session.fold import SESSION

_ENDS = 1_000
"""Of a long prompt, so many characters count at each end. What was pasted lies between."""
_CANDIDATES = 30
_SHARE_OF_PROMPT = 0.3
_SHARE_OF_PASSAGE = 0.2
_SHARE_OF_BEST = 0.5
_RARE = 3
_NAME = re.compile(r"\b(?:[a-z]+|[A-Z][a-z]+)[A-Z]\w*")


def bearing_on(
    host: Host, snapshot: Snapshot, project: str, prompt: str, most: int
) -> list[Scored]:
    """Best first. It goes by words alone, since a model takes too long to load."""
    text = prompt if len(prompt) <= 2 * _ENDS else f"{prompt[-_ENDS:]} {prompt[:_ENDS]}"
    stems = Stems(search_language(host.settings))
    empty = set(map(stems.of, REQUEST_WORDS))
    words = (word for word in dict.fromkeys(words_in(text)) if is_telling(word))
    terms = [word for word in words if stems.of(word) not in empty][:MOST_TERMS]
    if not terms:
        return []
    index = IndexFiles(host, Index(project, stems), snapshot.head.generation).at(snapshot, None)
    if not index.size:
        return []
    query = Query(text, most, ("fact", "step"))
    close = _close_rows(index, terms, {name.casefold() for name in _NAME.findall(text)})
    if not close.any():
        return []
    rows, values = ranking.by_words(index, terms, query)
    best = ranking.best(index, ranking.Scores(rows, values * close[rows]), query, _CANDIDATES)
    found = list(islice(_facts_and_decisions(snapshot, index, best), most))
    found = [one for one in found if one.score >= _SHARE_OF_BEST * found[0].score]
    return with_newer(memory_at(snapshot, project), found, query)[:most]


def _close_rows(index: Index, terms: list[str], names: set[str]) -> Array:
    """For each row, whether it shares enough with the prompt."""
    forms = {index.stems.of(term): term for term in terms}
    numbers, rows = np.empty(0, int), np.empty(0, int)
    for part, offset in zip(index.parts, index.offsets, strict=False):
        if matches := part.segment.matches(list(map(Term, forms)), part.alive):
            numbers = np.append(numbers, matches.terms)
            rows = np.append(rows, matches.rows.astype(int) + offset)
    holders, size = np.bincount(numbers, minlength=len(forms)), index.offsets[-1]
    # A word that no passage has counts too: it shows that the prompt is about something else.
    weights = np.log(1 + index.size / np.maximum(holders, 1))
    is_name = np.array([term in names for term in forms.values()]) & (holders <= _RARE)
    shared, counts = np.bincount(rows, weights[numbers], size), np.bincount(rows, minlength=size)
    is_named = np.bincount(rows, is_name[numbers], size) > 0
    lengths = np.concatenate([part.segment.rows["length"] for part in index.parts])
    has_much = shared >= _SHARE_OF_PROMPT * weights.sum()
    has_much |= counts >= _SHARE_OF_PASSAGE * lengths
    return np.asarray(is_named | ((counts >= 2) & has_much))


def _facts_and_decisions(
    snapshot: Snapshot, index: Index, best: list[tuple[int, float]]
) -> Iterator[Scored]:
    """A session counts once, and only by its problem, its answer or a conclusion that stands."""
    sources, sessions = passage_sources(snapshot, index.project), set()
    for row, score in best:
        kind, owner, place = index.locate(row)
        passage = sources[kind].passage(owner, place)
        if passage.observation:
            yield Scored(kind, passage, score)
        elif kind == "step" and owner not in sessions:
            session, ref = snapshot.state(SESSION, owner), Reference.parse(passage.ref)
            node = session.node(ref.item) if ref.home else session.root
            if node and node.kind == "conclusion" and not node.superseded:
                sessions.add(owner)
                yield Scored(kind, passage, score)
            elif node and node.kind == "root" and session.answer:
                sessions.add(owner)
                yield Scored(kind, passage._replace(ref=owner), score)
