"""Computes the diff between two versions of a text."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from html import escape
from itertools import zip_longest
from typing import Literal

from markupsafe import Markup

from thoughtlog.adapters.exporters.markup import Block, blocks_of, html_of
from thoughtlog.kernel.wording import shared_start

Change = Literal["kept", "removed", "added"]

# Numbers, words, single characters of scripts that have no spaces, and runs of white space.
_LETTER = r"[^\W\u2e80-\U0003ffff]"
_NUMBER = (
    rf"(?:(?<!\w)[-+−])?[$€£¥₹]?(?:(?<![\w.])\.)?\d+(?:[.,:'’\xa0\u202f]\d+| \d{{3}}(?!\d))*"
    rf"(?:[eE][-+]\d+)?(?:%|{_LETTER}*)"
)
_WORD = re.compile(rf"{_NUMBER}|{_LETTER}+|\s+|.", re.DOTALL)
# Matching is quadratic at worst, so a longer stretch is matched by lines, or not at all.
MOST_PIECES = 1500
_TAGS = {"kept": ("", ""), "removed": ("<del>", "</del>"), "added": ("<ins>", "</ins>")}


@lru_cache(maxsize=256)
def word_changes(old: str, new: str) -> tuple[tuple[Change, str], ...]:
    """Runs of text. Those kept or removed spell `old`; those kept or added spell `new`."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    head = shared_start(before, after)
    tail = shared_start(before[head:][::-1], after[head:][::-1])
    runs: list[tuple[Change, str]] = [("kept", "".join(before[:head]))]
    for was, now in _pairs(before[head : len(before) - tail], after[head : len(after) - tail]):
        runs += [("kept", was)] if was == now else [("removed", was), ("added", now)]
    runs.append(("kept", "".join(before[len(before) - tail :])))
    return tuple(run for run in runs if run[1])


def _pairs(before: list[str], after: list[str]) -> list[tuple[str, str]]:
    if max(len(before), len(after)) > MOST_PIECES:
        before, after = ("".join(words).splitlines(keepends=True) for words in (before, after))
    if max(len(before), len(after)) > MOST_PIECES:
        return [("".join(before), "".join(after))]
    pairs: list[tuple[str, str]] = []
    joins = False
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        was, now = "".join(before[start:end]), "".join(after[new_start:new_end])
        # A space or a comma that two rewritten phrases share is no reason to split them.
        is_change = tag != "equal" or not any(character.isalnum() for character in was)
        if is_change and joins:
            earlier = pairs.pop()
            was, now = earlier[0] + was, earlier[1] + now
        pairs.append((was, now))
        joins = is_change
    return pairs


@lru_cache(maxsize=256)
def changes(old: str, new: str) -> Markup:
    """Both versions in one, formatted, with `<del>` and `<ins>` around what differs."""
    before, after = blocks_of(old), blocks_of(new)
    if any(one.opening for one in (*before, *after)):
        before, after = _in_paragraphs(before), _in_paragraphs(after)
    return Markup("".join(_merged(before, after)))


def _in_paragraphs(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    """Plain text, in the shape that it would have beside Markdown."""
    if not blocks or blocks[0].opening:
        return blocks
    parts = (Block(html=escape(one, quote=False), text=one) for one in blocks[0].text.split("\n\n"))
    return tuple(Block("<p>", "</p>", (one,)) for one in parts)


def _merged(
    before: Sequence[Block], after: Sequence[Block], by_place: bool = False
) -> Iterator[str]:
    stretches = [(before, after)]
    if not by_place and max(len(before), len(after)) <= MOST_PIECES:
        opcodes = SequenceMatcher(None, before, after).get_opcodes()
        stretches = [(before[a:b], after[c:d]) for _, a, b, c, d in opcodes]
    for old, new in (pair for stretch in stretches for pair in zip_longest(*stretch)):
        if old == new:
            yield html_of([new])
        elif old and new and old.closing == new.closing:
            words = (
                escape(text).join(_TAGS[kind]) for kind, text in word_changes(old.text, new.text)
            )
            inner = _merged(old.children, new.children, by_place=new.closing == "</tr>")
            yield from (new.opening, *words, *inner, new.closing)
        else:
            yield html_of(_as(kind, one) for kind, one in (("removed", old), ("added", new)) if one)


def _as(kind: str, block: Block) -> Block:
    children = tuple(_as(kind, one) for one in block.children)
    return block._replace(html=block.html and block.html.join(_TAGS[kind]), children=children)
