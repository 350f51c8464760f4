"""The value of one side of an equation."""

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from thoughtlog.kernel.reasoning.solvers.formulas.evaluate import Real, evaluate
from thoughtlog.kernel.reasoning.solvers.formulas.expressions import parse_expression
from thoughtlog.kernel.reasoning.solvers.formulas.limits import DivisionByZero
from thoughtlog.kernel.reasoning.solvers.sums.tokens import Token
from thoughtlog.kernel.reasoning.solvers.sums.units import scale_of

_DECIMAL = re.compile(r"[\d,]*\.?\d+(?:[eE].+)?")


def value_of(side: Sequence[Token], *, scaled: bool = False) -> Real:
    """With `scaled`, `5k` is 5,000. Most sums are flat, and need not wait for the grammar."""
    if not is_flat(side):
        return evaluate(parse_expression("".join(_spelled(token, scaled) for token in side)))
    total: Real = 0
    term = _number(side[0], scaled)
    for sign, token in zip(side[1::2], side[2::2], strict=True):
        if sign.text in "+-":
            total, term = total + term, _OPERATIONS[sign.text](0, _number(token, scaled))
        else:
            term = _OPERATIONS[sign.text](term, _number(token, scaled))
    return total + term


def left_to_right(side: Sequence[Token]) -> Real:
    """Evaluates a side without brackets as a pocket calculator does: `10 + 20 / 2` is 15."""
    total = _number(side[0], False)
    for sign, token in zip(side[1::2], side[2::2], strict=True):
        total = _OPERATIONS[sign.text](total, _number(token, False))
    return total


def is_flat(side: Sequence[Token]) -> bool:
    """Whether it has only plain numbers, with one of the four operations between each two."""
    return all(_DECIMAL.fullmatch(token.text) for token in side[::2]) and all(
        token.text in _OPERATIONS for token in side[1::2]
    )


def _number(token: Token, scaled: bool) -> Real:
    digits = token.text.replace(",", "")
    number = (int(digits) if digits.isdigit() else Fraction(digits)) * (
        scale_of(token) if scaled else 1
    )
    return Fraction(number, 100) if token.is_percent else number


def _divide(top: Real, bottom: Real) -> Real:
    if not bottom:
        raise DivisionByZero("it divides by zero")
    return Fraction(top) / bottom


_OPERATIONS: dict[str, Callable[[Real, Real], Real]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
}


def _spelled(token: Token, scaled: bool) -> str:
    if token.kind != "number":
        return "(" if token.kind == "open" else token.text
    text = token.text
    if text[0].isdigit():
        text = text.replace(",", "").replace(" ", "+")  # `3 1/2` is a sum.
    text = f"({text})/100" if token.is_percent else text
    text = f"({text})*{scale_of(token)}" if scaled else text
    return text if text.isdigit() else f"({text})"
