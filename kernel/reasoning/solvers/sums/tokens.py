"""Prose as the numbers, signs and words that sums are made of."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from thoughtlog.kernel.reasoning.solvers.formulas.notation import plain_notation

# Something that is `unknown` may be part of a calculation. A `stop` ends one.
Kind = Literal["number", "sign", "open", "close", "equals", "word", "stop", "unknown"]

_LONGEST_SENTENCE = 2_000
_CODE = re.compile(r"(?s)(```|~~~).*?(?:\1|\Z)|`[^`\n]{1,500}`|\"[^\"\n]{1,200}\"|“[^“”\n]{1,200}”")
_WRAPPED = re.compile(r"(?<=[-+*/×=]) ?\r?\n(?=[ \t]{0,40}[\d($])|\n(?=[ \t]{0,40}&?[=+×] )")
_SENTENCE_END = re.compile(r"\n|\.(?<!approx\.) (?=[A-Z])")
_STATEMENT = re.compile(r"[;{]\s*$|^\s*(?:>>>|\$ |//|assert\b)|==|[-+*/]=")
_BULLET = re.compile(r"^\s*(?:[-*•>]|#+|\d{1,3}[.)]) +")
_MARKUP = re.compile(r"[\\$&{`]|\*\*")
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\\[\[\]\\]|\$\$|\\q?quad|(?<=[^\W\d]) [·•] ", " ; "),
        (r"\\?\$ ?(?=\.?\d)", "¤"),  # plain_notation takes a dollar sign for LaTeX's.
        (r"(?<=[\d)])\*\*(?=[-\d(])|(?<=\d) \*\* (?=\d)", "^"),
        (r"\*\*|&(?==)|\\boxed|\\(?=%)", ""),
        (r"\{,\}", ","),
    )
]

_TIMES = r"(?:[xX](?= ?[¤€£]?\.?\d)|(?<= )[xX](?= \()|(?:times|multiplied by)(?= [¤(.\d]))"
_OTHER_SIGN = r"(?:plus|minus|divided by)(?= [¤(.\d])"
_JOINS = (
    r"(?:is|are|was|were|be|has|have|equals?|gives?|makes?|so|because|since|then|thus|hence|and|but"
    r"|which|where|when|while|if)\b"
)
_WORD = rf"(?!{_TIMES}|{_OTHER_SIGN}|{_JOINS})(?:[^\W\d_]+(?:['-][^\W\d_]+)*(?!\w|\()|[°¢€£])"
_UNIT = rf"(?:(?: ?/ ?| )?{_WORD}(?:(?: ?/ ?| ){_WORD}){{0,7}})?"
_DIGITS = (
    r"(?:[1-9]\d{0,2}(?:,\d{3}){1,9}|[1-9]\d{0,39}|0|(?=\.\d))(?:\.\d{1,40})?(?:[eE][-+]?\d\d?)?"
)
_CALL = (
    r"(?:sqrt|√|abs|ln|lg|log_?(?:2|10)|gcd|lcm|min|max|floor|ceil|binomial) ?"
    r"[({][-+*/^\d., ]{1,60}[)}]|√\d{1,20}|\d{1,3}!(?= ?[-+*/=)])"
)
_TOKEN = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d|\d\d?/\d\d?/(?:19|20)\d\d\b|0[xb]\w+)"
    rf"|(?P<number>(?P<currency>[¤€£¥₹])?(?P<digits>{_CALL}|\d{{1,9}} [1-9]\d?/[1-9]\d?(?![\d.])"
    rf"|{_DIGITS})(?![\d_]|[.,:']\d)(?P<percent> ?%(?! ?\d)| percent\b)?"
    rf"(?P<unit>(?<=%)(?= of [¤(.\d])|(?<=/\d)(?= of [¤(.\d])|{_UNIT}))"
    rf"|(?P<close>[)\]}}](?P<shared>{_UNIT}))|(?P<open>[(\[{{])"
    r"|(?P<stop>[-=]+>|[,;:.?!](?!\S)|[→⇒⟹—✓]|(?<!\S)\|(?!\S))"
    r"|(?P<equals>= ?~|[=≈])"
    rf"|(?P<sign>[-+*/^]|{_TIMES}|{_OTHER_SIGN}|(?:(?<=% )|(?<=/\d ))of(?= [¤(.\d]))"
    r"|(?P<word>[^\W\d_]+(?:['-][^\W\d_]+)*(?![\w(]))"
    r"|\d+(?:[.,:'_]\d+)*|\\?\w+|\S"
)
_KINDS: tuple[Kind, ...] = ("number", "sign", "open", "close", "equals", "word", "stop")
_KIND_OF: dict[str | None, Kind] = {kind: kind for kind in _KINDS}
_SIGNS = {"x": "*", "X": "*", "times": "*", "multiplied by": "*", "of": "*", "divided by": "/"}
_SIGNS |= {"plus": "+", "minus": "-"}


class Token(NamedTuple):
    """For a number, `text` has the digits, and `words` what follows them, such as a unit."""

    kind: Kind
    text: str
    start: int
    end: int
    words: tuple[str, ...] = ()
    currency: str = ""
    is_percent: bool = False
    words_start: int = -1


def sentences_with_sums(text: str) -> Iterator[str]:
    """Sentences with an equals sign and a digit, in plain notation, without code or quotations."""
    text = _CODE.sub(" _ ", text) if any(mark in text for mark in '`~"“') else text
    for sentence in _SENTENCE_END.split(_WRAPPED.sub(" ", text) if "\n" in text else text):
        if "=" not in sentence or len(sentence) > _LONGEST_SENTENCE:
            continue
        if re.search(r"\d", sentence) and not _STATEMENT.search(sentence):
            yield _respelled(_BULLET.sub("", sentence))


def _respelled(sentence: str) -> str:
    if sentence.isascii() and not _MARKUP.search(sentence):
        return " ".join(sentence.split())
    for pattern, plain in _SPELLINGS:
        sentence = pattern.sub(plain, sentence)
    return plain_notation(sentence)


def tokens_of(sentence: str) -> list[Token]:
    return [_token(match) for match in _TOKEN.finditer(sentence)]


def _token(match: re.Match[str]) -> Token:
    kind = _KIND_OF.get(match.lastgroup, "unknown")
    if kind not in ("number", "close"):
        text = _SIGNS.get(match[0], match[0]) if kind == "sign" else match[0]
        return Token(kind, text, *match.span())
    unit = "unit" if kind == "number" else "shared"
    words = tuple(match[unit].replace("/", " per ").split())
    currency = (match["currency"] or "").replace("¤", "$")
    digits = match["digits"] or ")"
    return Token(
        kind, digits, *match.span(), words, currency, bool(match["percent"]), match.start(unit)
    )
