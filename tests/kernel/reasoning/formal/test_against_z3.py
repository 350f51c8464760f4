"""Generated text goes through the parser and our solvers; the same formula goes to Z3."""

import operator
import random

import pytest
import z3

from thoughtlog.kernel.reasoning.solvers.logic.argument import judge

pytestmark = pytest.mark.slow

SPELLINGS = {
    z3.And: ("&", "∧", "and", "&&", r"\land"),
    z3.Or: ("|", "∨", "or", "||"),
    z3.Implies: ("->", "→", "implies", "=>"),
    z3.Xor: ("xor", "⊕"),
    operator.eq: ("<->", "↔", "iff"),
}
ORDERS = {"<": operator.lt, "<=": operator.le, "≥": operator.ge, "=": operator.eq, "≠": operator.ne}
THING = z3.DeclareSort("Thing")


def formula(generator, atom, depth):
    if depth == 0 or generator.random() < 0.15:
        return atom(generator)
    text, left = formula(generator, atom, depth - 1)
    if generator.random() < 0.2:
        return f"{generator.choice(['~', '¬', 'not ', '!'])}({text})", z3.Not(left)
    other, right = formula(generator, atom, depth - 1)
    connective = generator.choice(list(SPELLINGS))
    return f"({text} {generator.choice(SPELLINGS[connective])} {other})", connective(left, right)


def letter(generator):
    name = generator.choice("PQRS")
    return name, z3.Bool(name)


def inequality(generator):
    a, b, c = (generator.randint(-3, 3) for _ in range(3))
    (x, y), sign = generator.sample("xyz", 2), generator.choice(list(ORDERS))
    return f"{a}*{x} + {b}*{y} {sign} {c}", ORDERS[sign](a * z3.Real(x) + b * z3.Real(y), c)


def quantified(generator):
    def predicate(generator):
        name, thing = generator.choice("FG"), generator.choice("xxa")
        return f"{name}({thing})", z3.Function(name, THING, z3.BoolSort())(z3.Const(thing, THING))

    text, body = formula(generator, predicate, 1)
    # Two one-place predicates tell at most four kinds of thing apart.
    things = [z3.Const(name, THING) for name in "abcd"]
    instances = [z3.substitute(body, (z3.Const("x", THING), thing)) for thing in things]
    sign, joined = generator.choice([("∀", z3.And), ("∃", z3.Or)])
    return f"({sign}x ({text}))", joined(*instances)


def is_satisfiable(*formulas):
    solver = z3.SimpleSolver()
    result = solver.check(*formulas)
    assert result != z3.unknown
    return result == z3.sat


@pytest.mark.parametrize(("atom", "depth"), [(letter, 2), (inequality, 1), (quantified, 0)])
def test_entailment_consistency_and_countermodels_agree(atom, depth):
    generator, seen = random.Random(1), set()
    for _ in range(60):
        texts, (*premises, goal) = zip(
            *(formula(generator, atom, depth) for _ in range(4)), strict=True
        )
        verdict = judge(texts[:-1], texts[-1])
        assert verdict.valid == (not is_satisfiable(*premises, z3.Not(goal))), texts
        assert verdict.consistent == is_satisfiable(*premises), texts
        assert verdict.consistent or not is_satisfiable(
            *(premises[n - 1] for n in verdict.conflict)
        )
        if atom is letter and not verdict.valid:
            case = [z3.Bool(name) == value for name, value in verdict.countermodel.items()]
            assert not is_satisfiable(*case, z3.Or(goal, z3.Not(z3.And(*premises)))), texts
        seen.add(verdict.valid)
    assert seen == {True, False}


def test_random_clauses_at_the_hardest_ratio_agree():
    generator, seen = random.Random(2), set()
    for _ in range(10):
        clauses = [
            [(f"p{n}", generator.random() < 0.5) for n in generator.sample(range(25), 3)]
            for _ in range(110)
        ]
        text = " & ".join(f"({' | '.join('~' * no + p for p, no in each)})" for each in clauses)
        theirs = [z3.Or(*(z3.Bool(p) != no for p, no in each)) for each in clauses]
        seen.add(valid := judge([text], "⊥", thorough=False).valid)
        assert valid == (not is_satisfiable(*theirs))
    assert seen == {True, False}
