"""What the words beside the numbers of a sum allow its result to be."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from thoughtlog.kernel.reasoning.solvers.formulas.evaluate import Real
from thoughtlog.kernel.reasoning.solvers.sums.tokens import Token
from thoughtlog.kernel.reasoning.solvers.sums.vocabulary import SCALES, measure

_PER = frozenset("per a an each every".split())
_SHORT_WORDS = frozenset("in on to of as at by if up".split())


def scale_of(token: Token) -> int:
    """The 1,000 of `5k` and of `5 KB`."""
    return SCALES.get(token.words[0], 1) if token.words else 1


class Units:
    """The units of a calculation (`work`), and of the `result` that is stated for it."""

    def __init__(self, work: Sequence[Token], result: Sequence[Token]) -> None:
        self._terms = [token for token in work if token.kind in ("number", "close")]
        self._result = [token for token in result if token.kind in ("number", "close")]
        self._all = [*self._terms, *self._result]
        self._adds = any(token.text in ("+", "-") for token in (*work[1:], *result[1:]))
        self._measures = set().union(*map(_measures, self._all))
        self._is_scaled = any(scale_of(token) > 1 for token in self._all)

    @property
    def are_comparable(self) -> bool:
        """Not with an unknown, with a conversion, or where unlike quantities are added."""
        if self._has_unknown():
            return False
        kinds = [kind for kind, _ in self._measures]
        # Units of time are far apart, so `2 hours * 7 days = 15 hours` is no conversion.
        if any(kinds.count(kind) > 1 for kind in kinds if kind != "time"):
            return False
        if not self._adds:
            return True
        numbers = [token for token in self._terms if token.kind == "number"]
        times = {unit for t in self._all for kind, unit in _measures(t, 1) if kind == "time"}
        is_markup = numbers[-1].is_percent and not all(token.is_percent for token in numbers)
        is_mixed = len(times) > 1 or len(set(map(scale_of, numbers))) > 1
        return not (is_mixed or is_markup or "count" in kinds)

    def conversions(self, value: Real, stated: Real) -> Iterator[Real]:
        """The value with a prefix that was left unsaid, or that stands for a power of 1,024."""
        if not (self._is_scaled and value and stated):
            return
        is_data = any(kind == "data" for kind, _ in self._measures)
        is_binary = is_data or value * scale_of(self._result[-1]) % 1_024 == 0
        value *= 1_000.0 ** round(math.log(math.fabs(stated / value), 1_000))
        most = round(math.log(max(map(scale_of, self._all)), 1_000)) * is_binary
        yield from (value * 1.024**power for power in range(-most, most + 1))

    def cannot_explain(self, value: Real, stated: Real) -> bool:
        """Whether a result that is far from the value is wrong all the same."""
        if not stated:
            return False  # It may have wrapped round, or been cut off.
        ratio = max(math.fabs(value / stated), math.fabs(stated / value)) if value else math.pi
        is_tenfold = math.isclose(ratio, 10 ** round(math.log10(ratio)), rel_tol=0.02)
        given, got = _nouns(self._terms), _nouns(self._result[-1:], 1)
        has_hundredths = any(token.is_percent or token.currency for token in self._all)
        if self._result[-1].is_percent or (has_hundredths and 98 < ratio < 102):
            return False
        if not (given or got) or all(_nouns([term]) == got for term in self._terms):
            return True
        measures = {measure for measure in self._measures if measure[0] not in ("money", "data")}
        kept = set().union(*map(_measures, self._terms)) & _measures(self._result[-1])
        if self._adds or len(measures) > 1 or measures - kept:
            return not given and not measures and not _is_whole(ratio)
        return is_tenfold or not (given or _is_whole(ratio))

    def _has_unknown(self) -> bool:
        """A letter is one in `2k + 1 = 7` and `3a * 4 = 24`, but not in `2k * 3 = 6k`."""
        alone = (token.words[0] for token in self._all if len(token.words) == 1)
        letters = [word for word in alone if len(word) < 3 and word not in _SHORT_WORDS]
        if any(not (letter in SCALES or measure(letter)) for letter in letters):
            return True
        # The words before the sign may name something else: `a 4 x 4 grid of depth d = 20`.
        last, result = self._terms[-1].words, self._result[-1]
        if len(last) > 1 and (len(last[-1]) == 1 or len(last) > 2) and not _is_named(result):
            return True
        is_lettered = any(len(letter) == 1 for letter in letters)
        is_bare = [not token.words for token in self._terms if token.kind == "number"]
        return is_lettered and (not self._result[-1].words or (self._adds and any(is_bare)))


def _is_named(token: Token) -> bool:
    return bool(token.words or token.currency or token.is_percent)


def _measures(token: Token, most: int = 8) -> set[tuple[str, str]]:
    """Those among the first two words, and what they are per."""
    words = token.words[:most]
    rates = (word for before, word in pairwise(words) if before in _PER)
    return set(filter(None, map(measure, (token.currency, *words[:2], *rates))))


def _nouns(tokens: Sequence[Token], most: int = 8) -> set[str]:
    return {word.lower().removesuffix("s") for token in tokens for word in token.words[:most]}


def _is_whole(ratio: Real) -> bool:
    """As between eggs and boxes of them."""
    return math.isclose(ratio, round(ratio), rel_tol=0.01)
