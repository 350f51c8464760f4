"""Reads the Markdown in a text that may have none, such as a step's.

A mark counts only where it can hardly be anything else, so formulas, paths and code stay as typed.
There is no HTML and no image, and links lead only to the web and to mail.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

from thoughtlog.adapters.exporters.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

LONGEST_READ = 50_000
# Each choice starts with one fixed character, which lets the search skip all the others.
_ANY_MARK = re.compile(r"\*|`|\||~~|\]\(|<\w+:|\n(?:[ \t]*(?:[-+#>]|\d+[.)] )| {4}|\t)")
_UNSPACED = "\u2e80-\U0003ffff"
_EMPHASIS = rf"""(?x)
    (?<![^\s(\["'“‘—–{_UNSPACED}])
    (?: (?P<strong>\*{{2,3}}) (?![\s*/.]) .{{1,500}}? (?<![\s/]) (?P=strong)
      | (?P<em>[*_]) (?![\W_]) [^\n*_=;/\\\[\]{{}}<>+^]{{1,200}} (?<![\s(]) (?P=em) )
    (?![^\s.,;:!?)\]"'”’—–{_UNSPACED}])"""
# `# of users` and `> 5 ms` are neither a heading nor a quotation.
_STARTS = {"heading": re.compile(r"##|# +[^a-z]"), "blockquote": re.compile(r"> +(?![\d$€£.-])")}
_WORD = re.compile(r"[^\W_]+")
_LIST_CLASSES = {"+": ' class="plus"', "-": ' class="minus"'}


class Block(NamedTuple):
    """An element. It has either children, or its own content as `html` and as `text`."""

    opening: str = ""
    closing: str = ""
    children: tuple["Block", ...] = ()
    html: str = ""
    text: str = ""
    sign: str = ""
    """What stands before each of its children when they are plain text."""


@cache
def parser(*, is_markdown: bool) -> "MarkdownIt":
    """`is_markdown` is for a text that its writer knew would be read so, as an answer is."""
    from markdown_it import MarkdownIt, rules_block

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(("https://", "http://", "mailto:"))

    made = Parser("commonmark", {"html": False, "breaks": True})
    made.enable(["table", "strikethrough"]).disable("image")
    made.inline.ruler.at(
        "emphasis", partial(_emphasis, re.compile(_EMPHASIS), "*_" if is_markdown else "*")
    )
    made.add_render_rule("link_open", _link)
    if not is_markdown:
        made.disable(["escape", "entity", "newline", "lheading", "reference"])
        for name, start in _STARTS.items():
            ends = {"alt": ["paragraph", "blockquote", "list"]}
            made.block.ruler.at(name, _only_at(start, getattr(rules_block, name)), ends)  # type: ignore[arg-type]
    return made


def _emphasis(pattern: re.Pattern[str], marks: str, state: "StateInline", silent: bool) -> bool:
    found = state.src[state.pos] in marks and pattern.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        tag, end = "strong" if found["strong"] else "em", state.posMax
        state.pos, state.posMax = found.end(tag), found.end() - len(found[tag])
        state.push(f"{tag}_open", tag, 1)
        state.md.inline.tokenize(state)
        state.push(f"{tag}_close", tag, -1)
        state.posMax = end
    state.pos = found.end()
    return True


def _link(renderer: Any, tokens: "list[Token]", index: int, *_: object) -> str:
    return f'<a target="_blank" rel="noreferrer"{renderer.renderAttrs(tokens[index])}>'


def _only_at(start: re.Pattern[str], rule: Any) -> Any:
    def narrowed(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        is_meant = start.match(state.src, state.bMarks[line] + state.tShift[line])
        return bool(is_meant and rule(state, line, end, silent))

    return narrowed


def blocks_of(text: str) -> tuple[Block, ...]:
    """Plain text is one block without tags. So is a text of which Markdown would drop a word."""
    text = printable(text)
    if len(text) <= LONGEST_READ and _ANY_MARK.search(f"\n{text}") and (blocks := _parsed(text)):
        return blocks
    return (Block(html=escape(text, quote=False), text=text),) if text else ()


@lru_cache(maxsize=2048)
def _parsed(text: str) -> tuple[Block, ...]:
    """Nothing if a word was dropped."""
    blocks = tuple(_blocks(iter(parser(is_markdown=False).parse(text))))
    is_whole = Counter(_WORD.findall(text)) <= Counter(_WORD.findall(html_of(blocks)))
    return blocks if is_whole else ()


def _blocks(tokens: "Iterator[Token]") -> Iterator[Block]:
    """Up to the end of the element that the tokens are in."""
    for token in tokens:
        if token.nesting < 0:
            return
        if token.nesting > 0:
            children = tuple(_blocks(tokens))
            sign = f"{token.markup} " if token.tag == "ul" and token.markup != "*" else ""
            yield from children if token.hidden else [Block(*_tags(token), children, sign=sign)]
        elif token.children is not None:
            reader = parser(is_markdown=False)
            html = reader.renderer.renderInline(token.children, reader.options, {})  # type: ignore[attr-defined]
            yield Block(html=html, text="".join(one.content for one in token.children))
        elif token.type == "hr":
            yield Block("<hr>")
        else:
            code = token.content.removesuffix("\n")
            opening = f'<pre tabindex="0" data-language="{escape(token.info)}"><code>'
            yield Block(opening, "</code></pre>", html=escape(code, quote=False), text=code)


def _tags(token: "Token") -> tuple[str, str]:
    """A list keeps its own numbers and signs, since `+` and `-` may mean for and against."""
    match token.type:
        case "heading_open":
            return "<h3>", "</h3>"
        case "table_open":
            return '<div class="scroll" tabindex="0"><table>', "</table></div>"
        case "list_item_open" if token.info:
            return f'<li value="{token.info}">', "</li>"
        case "bullet_list_open":
            return f"<ul{_LIST_CLASSES.get(token.markup, '')}>", "</ul>"
    is_right = token.attrs.get("style") == "text-align:right"
    return f"<{token.tag}" + ' class="number"' * is_right + ">", f"</{token.tag}>"


def html_of(blocks: Iterable[Block]) -> str:
    return "".join(f"{one.opening}{one.html}{html_of(one.children)}{one.closing}" for one in blocks)


def plain_text(text: str) -> str:
    """The words without the marks: a line for each paragraph, item and row."""
    return "\n".join(filter(None, map(_words, blocks_of(text))))


def _words(block: Block) -> str:
    parts = (f"{block.sign}{_words(one)}" for one in block.children)
    return block.text or (", " if block.opening == "<tr>" else "\n").join(filter(None, parts))
