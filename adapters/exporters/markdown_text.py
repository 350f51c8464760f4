"""Puts users' text into Markdown, where it stays text."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from thoughtlog.adapters.exporters.text import printable

if TYPE_CHECKING:
    from markdown_it.token import Token

# Only what could be read as markup is escaped, so that the file also reads well unrendered.
_INLINE = re.compile(
    r"(?=[\\`*\[|$~<&_])"  # passes quickly over all other characters
    r"(?:[\\`*\[|$]|(?<![\s(])~|(?<=\()~(?!\w)|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_]))"
)
_BLOCK_MARK = re.compile(r"^(- (?=\w))?(?:(\d+)(?=[.)](?:\s|$))|(?=[-+#>=:]))")
_TOP_LEVEL = 3
_PLAIN_HEADING = re.compile(r"^=+ (\S.*) =+ *$")
_PLAIN_BULLET = re.compile(r"^• ")
_UPSHOT = re.compile(
    r"(?i)\b(decision|recommendations?|conclusions?|summary|tl;dr|bottom line|key insights?)\W*$"
)


def inline(text: str) -> str:
    """Text on one line. Only `bullets` makes it safe at the start of a block."""
    escaped = _INLINE.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return re.sub("#$", r"\\#", escaped)


def prose(text: str) -> str:
    """Text that renders as it was written, line breaks and indentation included."""
    paragraphs = re.split(r"\n\s*\n", printable(text).strip())
    return "\n\n".join("  \n".join(map(_prose_line, one.split("\n"))) for one in paragraphs)


def _prose_line(line: str) -> str:
    words = line.strip()
    indent = "\N{NO-BREAK SPACE}" * (len(line.expandtabs(4).rstrip()) - len(words.expandtabs(4)))
    return indent + _BLOCK_MARK.sub(r"\g<0>\\", _INLINE.sub(r"\\\g<0>", words))


def code(text: str) -> str:
    line = " ".join(printable(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"`{line}`" if fence == "`" else f"{fence} {line} {fence}"


def bullets(items: Sequence[str], most: int) -> str:
    """A list of items that are in Markdown already."""
    lines = ["- " + _BLOCK_MARK.sub(r"\g<0>\\", _unlisted(item), 1) for item in items[:most]]
    return "\n".join(lines + [f"- and {len(items) - most:,} more"] * (len(items) > most))


def _unlisted(item: str) -> str:
    return re.sub("^- ", "-\N{NO-BREAK SPACE}", item)


def as_written(answer: str) -> str:
    """An answer is Markdown, and is kept as such unless it would run or load something."""
    text = printable(answer)
    return prose(text) if _is_active(text, _parsed(text)) else text


def nested(answer: str) -> str:
    """An answer as part of a section. Its headings come below that, and its lines stay lines."""
    text = _with_markup(printable(answer).strip("\n"))
    *tokens, after = _parsed(f"{text}\n\n---")
    # An open code fence would take in the rest of the document.
    if after.type != "hr" or _is_active(text, tokens):
        return prose(answer)
    lines: list[str | None] = [*text.split("\n")]
    top = min((int(one.tag[1]) for one in tokens if one.type == "heading_open"), default=0)
    for token, content in pairwise(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            marks = "#" * min(6, int(token.tag[1]) - top + _TOP_LEVEL)
            lines[start:end] = [None] * (end - start)
            lines[start] = f"{marks} {' '.join(content.content.split())}"
        elif token.type == "paragraph_open" and not any("|" in str(x) for x in lines[start:end]):
            lines[start : end - 1] = [f"{str(one).rstrip()}  " for one in lines[start : end - 1]]
    return "\n".join(line for line in lines if line is not None)


def _with_markup(text: str) -> str:
    """Plain text's `== Heading ==` and `• item`, as Markdown."""
    lines = text.split("\n")
    for token in _parsed(text):
        if token.type == "paragraph_open" and token.level == 0 and token.map:
            for index in range(*token.map):
                heading = _PLAIN_HEADING.sub(r"### \1\n", lines[index])
                lines[index] = _PLAIN_BULLET.sub("- ", heading)
    return "\n".join(lines)


def excerpt(answer: str, length: int) -> str:
    """The paragraphs that fit, from under a heading such as `Decision`, or else from the start."""
    text = _with_markup(printable(answer))
    lines, blocks, is_found = text.split("\n"), list[str](), False
    for token, content in pairwise([*(tokens := _parsed(text)), *tokens[-1:]]):
        if token.type == "heading_open":
            if is_found and blocks:
                break
            if _UPSHOT.search(content.content):
                blocks, is_found = [], True
        elif token.map and token.level == 0:
            blocks.append("\n".join(lines[slice(*token.map)]).rstrip())
    kept, *rest = blocks or [text]
    for more in rest:
        # After a title or a very short answer, the start of what follows is worth having.
        if len(kept) + len(more) > length and len(kept) > length / 4:
            break
        kept += f"\n\n{more}"
    if len(kept) > length:
        kept = kept[:length].rsplit(" ", 1)[0]
    return f"{kept}\n\n…" if kept.endswith(("```", "|")) else f"{kept} …"


def _parsed(text: str) -> "list[Token]":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").parse(text)


def _is_active(text: str, tokens: "list[Token]") -> bool:
    inner = (child for token in tokens for child in (token, *(token.children or ())))
    is_loading = any(token.type in ("html_block", "html_inline", "image") for token in inner)
    return is_loading or bool(re.search(r"(?i)(javascript|vbscript|data):", text))
