"""The entry point of search: updates each project's index, and answers queries from it."""

import threading
from collections.abc import Iterator

from cachetools import LRUCache
from msgspec import UNSET, structs

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.host.settings import Settings, bad_setting
from thoughtlog.adapters.search import ranking
from thoughtlog.adapters.search.currency import held_then, with_newer
from thoughtlog.adapters.search.hits import Scored, hit_of, ranked
from thoughtlog.adapters.search.index import Index
from thoughtlog.adapters.search.index_files import IndexFiles
from thoughtlog.adapters.search.meaning import Meaning
from thoughtlog.adapters.search.model import SETTING
from thoughtlog.adapters.search.passages import passage_sources
from thoughtlog.adapters.search.query import Findings, Hit, Progress, Query
from thoughtlog.adapters.search.segment import MOST_TERMS
from thoughtlog.adapters.search.words import LANGUAGES, Stems
from thoughtlog.kernel import Call, Snapshot
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.queries.code import CodeUnder

_PROJECTS_KEPT = 8
_FEWEST_CANDIDATES = 30
_CANDIDATES_OF_A_DAY = 5_000
"""With `true_on`, many of the best may not have held yet."""


def find(call: Call, query: Query) -> list[Hit]:
    """Search from within a tool."""
    findings = call.slowly(call.service(Finder).search, call.snapshot, call.project, query)
    for warning in findings.warnings:
        call.warn(warning)
    return findings.hits


class Finder:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._stems = Stems(search_language(host.settings))
        self._kept: LRUCache[str, IndexFiles] = LRUCache(_PROJECTS_KEPT)
        self._mutex = threading.Lock()

    def search(
        self,
        snapshot: Snapshot,
        project: str,
        query: Query,
        progress: Progress | None = None,
    ) -> Findings:
        """With `progress`, it waits however long the passages take to embed."""
        index = self._files_of(snapshot, project).at(snapshot, progress)
        terms = ranking.terms_of(query.text)
        if not index.size:
            return Findings([], [])
        warnings: list[str] = []
        if len(terms) > MOST_TERMS:
            terms = terms[:MOST_TERMS]
            warnings.append(f"query: only its first {MOST_TERMS} words were looked for.")
        scores = ranking.by_words(index, terms, query)
        if self._host.settings.text(SETTING):
            meaning = self._host.service(Meaning)
            similarities, amiss = meaning.compare(snapshot, index, query.text, progress)
            warnings += amiss
            if similarities is not None:
                scores = ranking.with_meaning(index, scores, similarities)
        fewest = _FEWEST_CANDIDATES if query.true_on is None else _CANDIDATES_OF_A_DAY
        best = ranking.best(index, scores, query, max(2 * query.limit, fewest))
        # The text comes from the views, so nothing that they have lost can be returned.
        there = passage_sources(snapshot, project)
        candidates: Iterator[Scored] = (
            Scored(kind, there[kind].passage(owner, place), score)
            for row, score in best
            for kind, owner, place in [index.locate(row)]
        )
        if query.true_on is not None:
            candidates = held_then(memory_at(snapshot, project), candidates, query.true_on)
        found = ranked(query, terms, candidates)
        if any(one.passage.observation for one in found):
            found = with_newer(memory_at(snapshot, project), found, query)
        hits = [hit_of(one, terms) for one in found[: query.limit]]
        if code := CodeUnder(snapshot):
            notes = (there[one.kind].code(one.passage, code) for one in found)
            hits = [structs.replace(hit, code=next(notes) or UNSET) for hit in hits]
        return Findings(hits, warnings)

    def _files_of(self, snapshot: Snapshot, project: str) -> IndexFiles:
        generation = snapshot.head.generation
        with self._mutex:
            files = self._kept.get(project)
            if files is None or files.generation != generation:
                empty = Index(project, self._stems)
                files = self._kept[project] = IndexFiles(self._host, empty, generation)
            return files


def search_language(settings: Settings) -> str:
    language = (settings.text("THOUGHTLOG_SEARCH_LANGUAGE") or "english").lower()
    if language not in LANGUAGES:
        cause = f"there is no stemmer for {quoted(language)}. Choose from {', '.join(LANGUAGES)}"
        raise bad_setting("THOUGHTLOG_SEARCH_LANGUAGE", cause)
    return language
