"""Checks anchors against the files as they are now."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, cast

from msgspec import msgpack
from msgspec.structs import replace

from thoughtlog.adapters.workspace.bases import inherited
from thoughtlog.adapters.workspace.cache import Cache
from thoughtlog.adapters.workspace.files import Files, Source
from thoughtlog.adapters.workspace.git import Git
from thoughtlog.adapters.workspace.grammars import grammar_of
from thoughtlog.adapters.workspace.index import Index
from thoughtlog.adapters.workspace.judging import (
    FEWEST_TELLING_TOKENS,
    arrived,
    change_in,
    compared,
    in_place,
    is_loose,
    judge,
    subject_of,
)
from thoughtlog.adapters.workspace.outline import STRING, digest, is_prose
from thoughtlog.kernel.wording import nearest
from thoughtlog.projections.anchors.shapes import Anchor, State, Verdict

_MOST_REMEMBERED = 100_000
_SEARCH_SECONDS = 1.0
"""How long it is believed that code which is gone has not turned up in another file."""
_MOST_CHANGED = 300
_MOST_COMMITS = 4
_PAST_FILES_KEPT = 16


class _Remembered(NamedTuple):
    verdict: Verdict
    stamps: tuple[tuple[str, str | None], ...]
    until: float

    def still_holds(self, files: Files) -> bool:
        is_recent = time.monotonic() < self.until
        return is_recent and all(files.stamp(path) == stamp for path, stamp in self.stamps)


class Checker:
    """Remembers each verdict while its files stay the same, so that asking again costs a stat."""

    def __init__(self, files: Files, git: Git, index: Index, cache: Cache) -> None:
        self.files = files
        self.git = git
        self.index = index
        self.cache = cache
        self.remembered: dict[Anchor, _Remembered] = {}

    def check(self, anchors: Sequence[Anchor]) -> list[Verdict | None]:
        if not anchors or self.git.is_midway():
            return [None] * len(anchors)
        if len(self.remembered) > _MOST_REMEMBERED:
            self.remembered = {}
        check = _Check(self)
        # In the order of their files, so that each is parsed once.
        verdicts = {each: check.verdict(each) for each in sorted(anchors, key=lambda a: a.path)}
        if check.worth_keeping:
            self.cache.add_verdicts(check.worth_keeping)
        return [verdicts[anchor] for anchor in anchors]


class _Check:
    """One call's look at the workspace."""

    def __init__(self, checker: Checker) -> None:
        self.worth_keeping: list[tuple[str, str, int]] = []
        self._checker = checker
        self._files = checker.files
        self._git = checker.git
        self._changed: dict[str, set[str] | None] = {}
        self._searched = False
        self._past = lru_cache(_PAST_FILES_KEPT)(partial(_source_at, checker.git))

    def verdict(self, anchor: Anchor) -> Verdict | None:
        known = self._checker.remembered.get(anchor)
        if known and known.still_holds(self._files):
            return known.verdict
        stamps = [(anchor.path, self._files.stamp(anchor.path))]
        self._searched = False
        if verdict := self._decide(anchor):
            if anchor.called and verdict.broken:
                verdict = Verdict("edited", verdict.cause, verdict.path, verdict.line)
            if verdict.path not in ("", anchor.path):
                stamps.append((verdict.path, self._files.stamp(verdict.path)))
            is_lost = self._searched and verdict.broken
            until = time.monotonic() + _SEARCH_SECONDS if is_lost else float("inf")
            self._checker.remembered[anchor] = _Remembered(verdict, tuple(stamps), until)
        return verdict

    def _decide(self, anchor: Anchor) -> Verdict | None:
        source = self._files.source(anchor.path)
        if source is None:
            return self._elsewhere(anchor) or self._lost(anchor, None)
        if source.file_digest == anchor.file_digest:
            return Verdict("unchanged", "", anchor.path, anchor.line)
        if source.data is None:
            return None
        key = digest(msgpack.encode((anchor, source.file_digest)))
        if kept := self._checker.cache.verdict(key):
            return in_place(anchor, cast(State, kept[0]), kept[1])
        verdict = judge(anchor, source)
        if verdict and verdict.state in ("unchanged", "retyped", "edited"):
            self.worth_keeping.append((key, verdict.state, verdict.line))
        if verdict and not verdict.broken:
            return verdict
        if self._is_unclear(anchor, source):
            return None
        if verdict is None or is_loose(anchor):
            return self._elsewhere(anchor) or verdict or self._lost(anchor, source)
        return verdict

    def _is_unclear(self, anchor: Anchor, source: Source) -> bool:
        """Whether new syntax errors are an edit in progress, or may hide the symbol.

        Committed ones are taken for a gap in the grammar, which must not silence a file for good.
        """
        outline = source.outline
        if outline is None:
            return False
        is_too_deep = not outline.is_code and grammar_of(source.path)
        if outline.syntax_errors <= anchor.syntax_errors and not (is_too_deep and anchor.symbol):
            return False
        name = anchor.symbol.rpartition(".")[2]
        is_unseen = anchor.symbol and not outline.get(anchor.symbol, anchor.is_key)
        if is_unseen and (
            name in outline.tokens or (anchor.is_key and STRING + name in outline.tokens)
        ):
            return True
        committed = self._git.content_at("HEAD", source.path) or b""
        return committed.splitlines() != (source.data or b"").splitlines()

    def _elsewhere(self, anchor: Anchor) -> Verdict | None:
        """The verdict in the one other file that the code has gone to."""
        self._searched = True
        found = [
            verdict
            for source in self._candidates(anchor)
            if (verdict := arrived(anchor, source)) and not self._was_there(anchor, source.path)
        ]
        name = anchor.path.rpartition("/")[2]
        if len(found) > 1:
            found = [each for each in found if each.path.rpartition("/")[2] == name]
        return found[0] if len(found) == 1 else None

    def _lost(self, anchor: Anchor, source: Source | None) -> Verdict:
        """No file has it under its name. A base class may, or its code may have another name."""
        outline = source.outline if source else None
        if source and not (anchor.symbol and outline):
            return Verdict("broken", f"{subject_of(anchor)} changed", anchor.path, anchor.line)
        cause = f"{anchor.symbol} is no longer in {anchor.path}"
        gone = Verdict("broken", cause if source else f"{anchor.path} is gone")
        if not anchor.symbol:
            return gone
        name = anchor.symbol.rpartition(".")[2]
        namesakes = [
            (home, scope)
            for home in filter(None, (source, *self._candidates(anchor)))
            if home.outline
            for scope in (home.outline.keys_named if anchor.is_key else home.outline.namesakes)(
                name
            )
        ]
        if namesakes and (verdict := self._in_base_class(anchor, source)):
            return verdict
        own = [(source, one) for one in outline.symbols.values()] if source and outline else []
        same = [
            (home, scope)
            for home, scope in dict.fromkeys((*own, *namesakes))
            if change_in(anchor, scope) != "edited" and len(scope.tokens) >= FEWEST_TELLING_TOKENS
            if not self._had(anchor, home.path, scope.name)
        ]
        if len(same) == 1:
            home, scope = same[0]
            place = scope.name if home is source else f"{home.path}#{scope.name}"
            return Verdict("broken", f"{gone.cause}; {place} has its code", home.path, scope.line)
        if outline is None:
            return gone
        # A name that was there all along is not what it was renamed to.
        near = nearest(anchor.symbol, outline.scopes(anchor.is_key), cutoff=0.8)
        if near and not self._had(anchor, anchor.path, near):
            cause += f"; the nearest name is {near}"
        return Verdict("broken", cause, anchor.path)

    def _in_base_class(self, anchor: Anchor, source: Source | None) -> Verdict | None:
        """A deleted override is no move, so the base class must have gained the member."""
        owner = anchor.symbol.partition(".")[0]
        if owner == anchor.symbol:
            return None
        if not (source and source.outline and owner in source.outline.symbols):
            moved = self._elsewhere(Anchor(anchor.path, owner, commit=anchor.commit))
            source = self._files.source(moved.path) if moved else None
        found = inherited(source, anchor, self._homes) if source else []
        if len(found) != 1:
            return None
        home, scope = found[0]
        if self._had(anchor, home.path, scope.name):
            return None
        change = change_in(anchor, scope)
        verdict = compared(anchor, home.path, change, scope.line, scope.name)
        # A text that names the class holds of the same code only, unless it also says where it is.
        if change == "edited" or anchor.named_path:
            return replace(verdict, state="broken")
        return verdict if all(map(scope.holds, anchor.terms)) else None

    def _homes(self, name: str) -> Iterator[Source]:
        return filter(None, map(self._files.source, self._index.holding(name, name)))

    def _candidates(self, anchor: Anchor) -> Iterator[Source]:
        """Code can only have gone to a file that has changed. The index serves if many have."""
        name = anchor.symbol.rpartition(".")[2]
        words = name or " ".join(term.text for term in anchor.terms if term.kind == "name")
        paths: Iterable[str] | None = self._changed_since(anchor.commit)
        if paths is None:
            index = self._index
            paths = {*index.holding(words, name), *index.holding(words)}
            paths |= {*index.ending_in(anchor.path.rpartition("/")[2])}
        for path in sorted(paths):
            if path != anchor.path and is_prose(path) == is_prose(anchor.path):
                source = self._files.source(path)
                if source and source.data and all(w.encode() in source.data for w in words.split()):
                    yield source

    @cached_property
    def _index(self) -> Index:
        self._checker.index.sweep()
        return self._checker.index

    def _changed_since(self, commit: str) -> set[str] | None:
        if commit and commit not in self._changed and len(self._changed) < _MOST_COMMITS:
            changed = self._git.changed_since(commit)
            self._changed[commit] = changed if len(changed or ()) <= _MOST_CHANGED else None
        return self._changed.get(commit)

    def _was_there(self, anchor: Anchor, path: str) -> bool:
        """Whether it is a namesake that the other file had all along."""
        then = self._past(anchor.commit, path)
        return then is not None and arrived(anchor, then) is not None

    def _had(self, anchor: Anchor, path: str, symbol: str) -> bool:
        """Whether that file had that symbol when the anchor was made."""
        then = self._past(anchor.commit, path)
        return bool(then and then.outline and then.outline.get(symbol, anchor.is_key))


def _source_at(git: Git, commit: str, path: str) -> Source | None:
    data = git.content_at(commit, path) if commit else None
    return None if data is None else Source(path, data)
