"""Reads Markdown notes as points: list items, paragraphs, table rows and blocks of code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_LONGEST_CODE = 1_500
_LONGEST_CONTEXT = 200
_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
# The rule that `install --rules` wrote is not the user's.
_HIDDEN = re.compile(
    r"^<!-- thoughtlog:start -->.*?(?:^<!-- thoughtlog:end -->|\Z)|^ {0,3}<!--.*?(?:-->|\Z)",
    re.DOTALL | re.MULTILINE,
)
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪‣–][ \t]+", re.MULTILINE)
_NO_CLAIM = re.compile(
    r"\W*|\[[^\]]*\]\(#[^)]*\)|(?:\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?\s*)+|(?:</?\w[^<>]*>\s*)+"
)
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*")
_NAMES_CODE = re.compile(r"`|\w[./_][A-Za-z]")


class Point(NamedTuple):
    line: int
    """The first, counted from 1."""
    last_line: int
    own: str
    """Its own words, as they are written."""
    context: tuple[str, ...] = ()
    """Its heading, and the lines that lead in to it. "Never:" reverses what follows."""

    @property
    def text(self) -> str:
        """The point with enough context to be understood without the file."""
        return ": ".join([*self.context, self.own])


def points_in(text: str) -> list[Point]:
    """The file's points in order, without front matter, comments and tables of contents."""
    text = text.replace("\xa0", " ")
    for unwanted in (_FRONT_MATTER, _HIDDEN):
        text = unwanted.sub(lambda match: "\n" * match[0].count("\n"), text)
    # Only blocks are parsed, and HTML is text, so that each point stays as it was written.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table")
    parser.disable(["inline", "reference"])
    blocks = SyntaxTreeNode(parser.parse(_TYPED_BULLET.sub(r"\1- ", text))).children
    return [one for one in _points(blocks, ()) if not _NO_CLAIM.fullmatch(one.own)]


def _points(blocks: list[SyntaxTreeNode], outer: tuple[str, ...]) -> Iterator[Point]:
    headings: dict[int, str] = {}
    lead: tuple[str, ...] = ()
    has_title = sum(block.tag == "h1" for block in blocks) == 1
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type == "heading":
            level, words = int(block.tag[1]), _words(block)
            headings = {depth: one for depth, one in headings.items() if depth < level}
            if not (level == 1 and has_title and block is blocks[0]):
                headings[level] = _as_context(words)
            if _NAMES_CODE.search(words) and level > 1:
                yield _point(block, words, outer)
            lead = ()
            continue
        context = (*outer, *filter(None, list(headings.values())[-2:]))
        if block.type != "paragraph":
            yield from _within(block, (*context, *lead))
            lead = ()
            continue
        words = _words(block)
        is_label = words.rstrip("*_").endswith(":") or bool(_BOLD_LINE.fullmatch(words))
        is_parent = block.parent is not None and block.parent.type == "list_item"
        leads = following is not None and following.type not in ("paragraph", "heading", "hr")
        lead = (_as_context(words),) if leads and (is_label or is_parent) else ()
        if not (lead and is_label and len(words) < 60 and not _NAMES_CODE.search(words)):
            yield _point(block, words, context)


def _within(block: SyntaxTreeNode, context: tuple[str, ...]) -> Iterator[Point]:
    if block.type in ("fence", "code_block"):
        yield from _code(block, context)
    elif block.type == "table":
        header, *rows = (row for part in block.children for row in part.children)
        names = [_words(cell) for cell in header.children]
        for row in rows:
            cells = [
                (name, one)
                for name, one in zip(names, map(_words, row.children), strict=False)
                if one
            ]
            yield _point(
                row, "; ".join(f"{name}: {one}" if name else one for name, one in cells), context
            )
    elif block.type == "blockquote":
        yield from _points(block.children, context)
    else:
        for item in block.children:
            yield from _points(item.children, context)


def _code(block: SyntaxTreeNode, context: tuple[str, ...]) -> Iterator[Point]:
    """A long block gives several points, so that none is too long to be shown or anchored."""
    assert block.map
    first, size = block.map[0] + 1 + (block.type == "fence"), 0
    lines: list[str] = []
    for line in [*block.content.split("\n"), None]:
        if line is None or (lines and size + len(line) > _LONGEST_CODE):
            code = "\n".join(lines).rstrip()
            yield Point(first, first + code.count("\n"), code, context)
            first, size, lines = first + len(lines), 0, []
        lines.append((line or "").rstrip())
        size += len(line or "") + 1


def _point(block: SyntaxTreeNode, words: str, context: tuple[str, ...]) -> Point:
    assert block.map
    return Point(block.map[0] + 1, block.map[1], words, context)


def _words(block: SyntaxTreeNode) -> str:
    return " ".join(" ".join(child.content for child in block.children).split())


def _as_context(words: str) -> str:
    """Of a long lead-in the end counts, which is what leads in."""
    words = words.replace("**", "").rstrip(":. ")
    return words if len(words) <= _LONGEST_CONTEXT else f"…{words[-_LONGEST_CONTEXT:]}"
