"""The solvers beside SciPy and SymPy, which only the tests install, on seeded random input."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import optimize, stats

from thoughtlog.kernel.reasoning.solvers.computation import recurrences, sequences
from thoughtlog.kernel.reasoning.solvers.formulas.linear import Linear
from thoughtlog.kernel.reasoning.solvers.optimization.assignment import best_assignment
from thoughtlog.kernel.reasoning.solvers.optimization.linear_programs import Row, solve
from thoughtlog.kernel.reasoning.solvers.probability import estimates

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("offset", [0, 10**11])
def test_an_assignment_has_scipys_total_even_where_scores_barely_differ(offset):
    chance = random.Random(1)
    for _ in range(60):
        capacity = [chance.randint(1, 3) for _ in range(chance.randint(2, 9))]
        tasks = range(chance.randint(2, 15))
        scores = [[offset + chance.randint(-3, 9) for _ in capacity] for _ in tasks]
        table = np.repeat(scores, capacity, axis=1)
        expected = table[optimize.linear_sum_assignment(table, maximize=True)]
        plan = best_assignment([list(map(Fraction, row)) for row in scores], capacity)
        placed = [scores[task][agent] for task, agent in enumerate(plan) if agent is not None]
        assert (len(placed), sum(placed)) == (len(expected), expected.sum())
        assert all(plan.count(agent) <= limit for agent, limit in enumerate(capacity))


def linear(factors, constant=0):
    return Linear({f"x{i}": Fraction(c) for i, c in enumerate(factors) if c}, Fraction(constant))


@pytest.mark.parametrize("whole", [False, True])
def test_a_program_has_scipys_optimum(whole):
    chance, seen = random.Random(2), set()
    for _ in range(60):
        costs, *table = ([chance.randint(-4, 4) for _ in range(3)] for _ in range(5))
        table += (-np.eye(3, dtype=int)).tolist()
        limits = [chance.randint(-2, 9) for _ in table]
        rows = [Row(linear(row, -limit), "<=") for row, limit in zip(table, limits, strict=True)]
        found = solve(linear(costs), rows, maximize=False, integers=["x0", "x1"] * whole)
        expected = optimize.linprog(
            costs, table, limits, bounds=(None, None), integrality=[whole, whole, 0]
        )
        seen.add(found.status)
        assert (found.status == "optimal") == expected.success
        if expected.success:
            assert found.value == pytest.approx(expected.fun, abs=1e-5)
            assert whole or np.dot(found.prices, limits) == pytest.approx(expected.fun)
    assert seen == {"optimal", "infeasible", "unbounded"}


@pytest.mark.parametrize("size", [2, 3, 5, 30, 1000, 10**5, 10**8])
def test_students_interval_is_scipys(size):
    expected = stats.t.interval(0.95, size - 1)
    assert estimates.mean_interval(0, size, size) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("shift", [0, 1e-9, 1e-5, 0.01, 1, 5, 1000])
def test_welchs_p_value_is_scipys_far_into_the_tail(shift):
    chance = random.Random(3)
    for size in 2, 3, 10, 200, 3000:
        first = [chance.gauss(0, 1) for _ in range(size)]
        second = [value + shift for value in first * 2]
        expected = stats.ttest_ind(first, second, equal_var=False).pvalue
        assert estimates.welch(first, second).p_value == pytest.approx(expected, rel=1e-10, abs=0)


def closed_form(right, bases):
    recurrence = recurrences.read_recurrence(f"y(n) = {right}")
    return sequences.closed_form(recurrence, sequences.first_terms(recurrence, bases))


@pytest.mark.parametrize(
    ("a", "b"), [(1, 0), (2, 0), (-3, 0), (1, 1), (2, -1), (4, -4), (5, -6), (0, 2), ("1/2", "1/2")]
)
def test_a_closed_form_has_the_values_of_sympys(a, b):
    chance, n, y = random.Random(f"{a} {b}"), sympy.Symbol("n", integer=True), sympy.Function("y")
    for work in chance.sample(["0", "3", "n", "n^2 - n/2", "2^n", "3^n + 1"], 2):
        right = f"({a})*y(n-1) + {work}" + f" + ({b})*y(n-2)" * bool(b)
        bases = {size: chance.randint(0, 5) for size in range(1, 3 if b else 2)}
        given = {y(size): value for size, value in bases.items()}
        expected = sympy.rsolve(y(n) - sympy.sympify(right, {"n": n, "y": y}), y(n), given)
        found = sympy.sympify(closed_form(right, bases), {"n": n})
        for size in 1, 2, 25, 40:
            assert float(found.subs(n, size)) == pytest.approx(float(expected.subs(n, size)))


def test_a_recurrence_with_complex_roots_or_irrational_terms_gets_no_closed_form():
    assert closed_form("y(n-1) - y(n-2)", {0: 1, 1: 3}) is None
    assert closed_form("y(n-1) + sqrt(2)", {0: 1}) is None
