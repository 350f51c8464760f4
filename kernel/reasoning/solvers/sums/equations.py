"""Where the two sides of an equals sign begin and end, among the words of a sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thoughtlog.kernel.reasoning.solvers.sums.tokens import Token, tokens_of
from thoughtlog.kernel.reasoning.solvers.sums.vocabulary import LABELS, OPERATES, SCALES, measure

_EDGE = Token("stop", "", -1, -1)
_OPERAND_ENDS = ("number", "close")
_MOST_TOKENS = 120


class Equation(NamedTuple):
    """One that `follows_number` may owe something to that number."""

    sentence: str
    left: Sequence[Token]
    right: Sequence[Token]
    follows_number: bool

    def text(self, tokens: Sequence[Token]) -> str:
        return self._between(tokens[0].start, tokens[-1].end)

    @property
    def claim(self) -> str:
        """The equation's text, without the words after the result and its unit."""
        last = self.right[-1]
        end, unit = last.words_start, "".join(last.words[:1])
        if unit in SCALES or (len(unit) > 1 and measure(unit)):
            end = self.sentence.index(unit, end) + len(unit)
        return self._between(self.left[0].start, end)

    def _between(self, start: int, end: int) -> str:
        return self.sentence[start:end].replace("¤", "$")


def equations_in(sentence: str) -> Iterator[Equation]:
    """Each `=` between numbers, with a calculation that nothing beside it can be a part of."""
    tokens = [_EDGE, _EDGE, *tokens_of(sentence), _EDGE, _EDGE]
    for at, token in enumerate(tokens):
        if token.text != "=":
            continue
        start, end = _start(tokens, at), _end(tokens, at)
        left, right = tokens[start:at], tokens[at + 1 : end]
        if not (left and right):
            continue
        before = tokens[start - 1]
        # In `day 1 = 3 * 60`, a number before the sign is no result.
        leads = before.kind == "stop" or before.text == "that"
        is_sum = calculates(left) or (leads and calculates(right))
        if is_sum and _begins(tokens[start - 2], before, left[0]) and _ends(tokens, end):
            yield Equation(sentence, left, right, before.kind in _OPERAND_ENDS)


def calculates(side: Sequence[Token]) -> bool:
    """Whether there is something to work out."""
    numbers = [token.text for token in side if token.kind == "number"]
    return len(numbers) > 1 or any(text[-1] in ")}!" or text[0] == "√" for text in numbers)


def _multiplies(one: Token, other: Token) -> bool:
    """As in `3(4 + 1)` and `(2)(3)`."""
    touch = one.kind in _OPERAND_ENDS and not one.words and one.end == other.start
    return touch and (other.kind == "open" or other.text[0] in "s√")


def _can_follow(one: Token, other: Token) -> bool:
    if one.kind in _OPERAND_ENDS:
        return other.kind in ("sign", "close") or _multiplies(one, other)
    return one.kind in ("sign", "open") and (other.kind in ("number", "open") or other.text == "-")


def _negates(before: Token, token: Token, after: Token) -> bool:
    """Whether it is the minus of a negative number, and no dash or subtraction."""
    if token.text != "-" or before.kind in _OPERAND_ENDS:
        return False
    is_attached = before.end < token.start and token.end == after.start
    return is_attached or before.kind in ("open", "equals")


def _start(tokens: Sequence[Token], equals: int) -> int:
    """Where the longest whole expression before the sign begins."""
    start, depth = equals, 0
    if tokens[equals - 1].kind not in _OPERAND_ENDS:
        return start
    for at in range(equals - 1, max(equals - _MOST_TOKENS, 0), -1):
        token, before = tokens[at], tokens[at - 1]
        depth += (token.kind == "close") - (token.kind == "open")
        if depth < 0:
            break
        if depth == 0 and (token.kind in ("number", "open") or _negates(*tokens[at - 1 : at + 2])):
            start = at
        if not _can_follow(before, token):
            break
    return start


def _end(tokens: Sequence[Token], equals: int) -> int:
    """Where the longest whole expression after the sign ends."""
    end, depth, before = equals + 1, 0, Token("open", "(", -1, -1)
    for at, token in enumerate(tokens[equals + 1 : equals + _MOST_TOKENS], equals + 1):
        depth += (token.kind == "open") - (token.kind == "close")
        if depth < 0 or not _can_follow(before, token):
            break
        if depth == 0 and token.kind in _OPERAND_ENDS:
            end = at + 1
        before = token
    return end


def _begins(earlier: Token, before: Token, first: Token) -> bool:
    """Not so in `x + 3 * 4`, `half of 10 + 4`, `steps 1 + 2` or `1 hour 30 minutes + 5`."""
    if before.kind in ("stop", "equals"):
        return True
    if before.kind == "open":
        return earlier.kind != "unknown"
    words = before.words if before.kind in _OPERAND_ENDS else (earlier.text, before.text)
    if before.kind in ("sign", "unknown") or not words or before.end == first.start:
        return False
    last = words[-1]
    is_joined = last in ("of", "at", "to", "and", "or", "by") or measure(last)
    if before.kind in _OPERAND_ENDS and len(words) < 3 and is_joined:
        return False
    if last == "and" and earlier.kind == "number" and not earlier.words:
        return False
    governing = " ".join(words[-2:]) if last in ("of", "by") else last
    is_letter = len(last) == 1 and last not in "aAI"
    operates = OPERATES.search(governing) and last not in ("with", "after", "or")
    return not (is_letter or operates or LABELS.fullmatch(last))


def _ends(tokens: Sequence[Token], end: int) -> bool:
    """Not so in `12 + x`, `2√y`, `3 000`, `2 (4 + 1)` or `2 squared`."""
    last, after = tokens[end - 1 : end + 1]
    if last.words:
        first = last.words[0]
        is_operator = OPERATES.fullmatch(first) and first not in ("times", "less", "after", "with")
        is_range = last.words == ("to",) and after.kind == "number"
        return not (is_operator or is_range) and (after.kind != "sign" or len(last.words) > 1)
    if after.kind == "open":
        return after.start > last.end and tokens[end + 2].kind != "sign"
    if after.text in ("<", ">"):
        return after.start > last.end and tokens[end + 1].text != after.text
    if after.text == "and" and tokens[end + 1].text == "a":
        return False  # `3 and a half`
    return after.kind in ("word", "close", "equals") or (after.kind == "stop" and after.text != "?")
