"""The lines that an anchor names, for a person to read: today's, against those that git kept."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq

from thoughtlog.adapters.workspace.cited import relative_path
from thoughtlog.adapters.workspace.files import LARGEST_FILE, Files, Source
from thoughtlog.adapters.workspace.git import Git
from thoughtlog.adapters.workspace.judging import scope_today
from thoughtlog.adapters.workspace.outline import Scope
from thoughtlog.adapters.workspace.verdicts import Checker
from thoughtlog.projections.anchors.shapes import COMMIT, Anchor, Verdict

MOST_LINES = 80
LONGEST_LINE = 240
_SHOWN_WHOLE = 30
_CONTEXT = 3
_MOST_LINES_COMPARED = 10_000
_MOST_LATER_COMMITS = 3
_SECONDS_BELIEVED = 2


class Line(NamedTuple):
    kind: Literal["kept", "removed", "added", "gap"]
    number: int
    """In today's file, or for a removed line in the commit's. For a gap, the lines left out."""
    text: str = ""


class Excerpt(NamedTuple):
    lines: tuple[Line, ...] = ()
    path: str = ""
    commit: str = ""
    """The one that the lines are compared with. Empty if nothing differs or git cannot say."""
    remark: str = ""
    """Why there are no lines, or no comparison."""


class Excerpts:
    """An anchor may have come from another store, so neither its path nor its commit is trusted."""

    def __init__(self, root: Path, files: Files, git: Git, checker: Checker) -> None:
        self._root, self._files, self._git, self._checker = root, files, git, checker
        # A page is drawn again after every write, and each question to git starts a process.
        self._ignores = lru_cache(256)(lambda path, _period: files.ignores(path))
        self._recorded = lru_cache(64)(self._find_recorded)

    def of(self, anchor: Anchor) -> Excerpt:
        if not self._may_show(anchor.path):
            return Excerpt(remark="This file is ignored, behind a link or outside the workspace.")
        (found,) = self._checker.check([anchor])
        verdict = found or Verdict("unchecked", "", anchor.path, anchor.line)
        path = verdict.path or anchor.path
        now = self._files.source(path) if self._may_show(path) else None
        if now and now.outline is None:
            return Excerpt(remark=f"This file is not text, or is over {LARGEST_FILE:,} bytes.")
        after, span = _lines(now), _span_today(anchor, verdict, now)
        if verdict.state == "unchanged" or (anchor.last_line and verdict.state == "moved"):
            return Excerpt(_shortened(_as_kept(after, span), anchor), path)
        commit, then = self._recorded(anchor, self._git.head())
        before = _lines(then)
        if then is None or max(len(before), len(after)) > _MOST_LINES_COMPARED:
            remark = "This file is too long to compare." if then else self._why_not(anchor)
            return Excerpt(_shortened(_as_kept(after, span), anchor), path, remark=remark)
        old = _span(anchor, then)
        if anchor.last_line:
            span = _followed(before, old, after)
        lines = _compared(before, old, after, span)
        differs = any(line.kind != "kept" for line in lines)
        return Excerpt(_shortened(lines, anchor), path, commit if differs else "")

    def lines_today(self, anchor: Anchor, now: Source) -> range:
        """The indexes of what has become of an edited range. Its own, unless git can tell."""
        then = self._recorded(anchor, self._git.head())[1]
        before, after = _lines(then), _lines(now)
        if then is None or max(len(before), len(after)) > _MOST_LINES_COMPARED:
            return range(anchor.line - 1, anchor.last_line)
        return _followed(before, _span(anchor, then), after)

    def _may_show(self, path: str) -> bool:
        is_plain = path.isprintable() and relative_path(self._root, path) == path
        return is_plain and not self._ignores(path, time.monotonic() // _SECONDS_BELIEVED)

    def _find_recorded(self, anchor: Anchor, _head: str) -> tuple[str, Source | None]:
        """Code that was anchored before it was committed is often in one of the next commits."""
        if COMMIT.fullmatch(anchor.commit):
            later = self._git.commits_after(anchor.commit, anchor.path)[:_MOST_LATER_COMMITS]
            for commit in (anchor.commit, *later):
                size = self._git.size_at(commit, anchor.path)
                if size is not None and size <= LARGEST_FILE:
                    source = Source(anchor.path, self._git.content_at(commit, anchor.path))
                    if (scope := _scope(anchor, source)) and scope.digest == anchor.digest:
                        return commit, source
        return "", None

    def _why_not(self, anchor: Anchor) -> str:
        if not COMMIT.fullmatch(anchor.commit):
            cause = "no commit was recorded with it"
        elif not self._git.resolve(anchor.commit):
            cause = f"this checkout does not have commit {anchor.commit[:7]}"
        else:
            cause = "it had not been committed at the time"
        return f"Git cannot show the code as it was: {cause}."


def _lines(source: Source | None) -> list[str]:
    text = (source.data or b"").decode("utf-8-sig", "replace") if source else ""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _scope(anchor: Anchor, source: Source) -> Scope | None:
    if (outline := source.outline) is None:
        return None
    if anchor.last_line:
        return outline.between(anchor.line, anchor.last_line)
    return outline.get(anchor.symbol, anchor.is_key) if anchor.symbol else outline.whole


def _span(anchor: Anchor, source: Source) -> range:
    """The indexes of its lines in a version of its file."""
    if anchor.last_line:
        return range(len(_lines(source)))[max(anchor.line - 1, 0) : anchor.last_line]
    scope = _scope(anchor, source)
    return _scope_span(scope, source) if anchor.symbol else range(len(_lines(source)))


def _span_today(anchor: Anchor, verdict: Verdict, source: Source | None) -> range:
    if source is None or source.outline is None:
        return range(0)
    if anchor.last_line and source.file_digest == anchor.file_digest:
        return _span(anchor, source)
    scope = scope_today(anchor, verdict, source)
    return _scope_span(scope, source) if scope or anchor.symbol else _span(anchor, source)


def _scope_span(scope: Scope | None, source: Source) -> range:
    if scope is None or not scope.tokens:
        return range(0)
    lines, numbers = _lines(source), scope.outline.lines
    first, end = numbers[scope.spans[0][0]] - 1, numbers[scope.spans[-1][1] - 1]
    # Docstrings, comments and the later lines of a string have no token.
    while end < len(lines) and lines[end].strip() and _indent(lines[end]) > _indent(lines[first]):
        end += 1
    return range(first, end)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _followed(before: list[str], span: range, after: list[str]) -> range:
    """Where a range of lines has gone: between the lines around it that have stayed."""
    blocks = LCSseq.opcodes(before, after).as_matching_blocks()
    stayed = {one.a + n: one.b + n for one in blocks for n in range(one.size)}
    above = max((new + 1 for old, new in stayed.items() if old < span.start), default=0)
    below = min((new for old, new in stayed.items() if old >= span.stop), default=len(after))
    return range(stayed.get(span.start, above), stayed.get(span.stop - 1, below - 1) + 1)


def _as_kept(lines: list[str], span: range) -> list[Line]:
    return [Line("kept", index + 1, lines[index]) for index in span]


def _compared(before: list[str], old: range, after: list[str], new: range) -> list[Line]:
    opcodes = LCSseq.opcodes(before[old.start : old.stop], after[new.start : new.stop])
    lines: list[Line] = []
    was = now = 0
    for block in opcodes.as_matching_blocks():
        lines += [Line("removed", index + 1, before[index]) for index in old[was : block.a]]
        lines += [Line("added", index + 1, after[index]) for index in new[now : block.b]]
        was, now = block.a + block.size, block.b + block.size
        lines += _as_kept(after, new[block.b : now])
    return lines


def _shortened(lines: list[Line], anchor: Anchor) -> tuple[Line, ...]:
    """Of long code: what is around the changes, else around what the text names, else its start."""
    telling = [index for index, line in enumerate(lines) if line.kind != "kept"] or [
        index
        for index, line in enumerate(lines)
        if any(term.text in line.text for term in anchor.terms)
    ]
    near = {index + step for index in telling for step in range(-_CONTEXT, _CONTEXT + 1)}
    wanted = sorted(near) if telling and len(lines) > _SHOWN_WHOLE else range(_SHOWN_WHOLE)
    wanted = [index for index in wanted if 0 <= index < len(lines)][:MOST_LINES]
    margin = min((_indent(text) for n in wanted if (text := lines[n].text).strip()), default=0)
    shown: list[Line] = []
    following = 0
    for index in wanted:
        line, left_out, following = lines[index], index - following, index + 1
        cut = line.text[margin:][:LONGEST_LINE] + "…" * (len(line.text) - margin > LONGEST_LINE)
        shown += [Line("gap", left_out)] * bool(left_out) + [line._replace(text=cut)]
    return (*shown, *[Line("gap", len(lines) - following)] * (following < len(lines)))
