import random
from fractions import Fraction as F
from itertools import combinations, permutations, product

import pytest

from thoughtlog.kernel.reasoning.solvers.games import coalitions, normal_form
from thoughtlog.kernel.reasoning.solvers.games.equilibria import extreme_equilibria, zero_sum_value
from thoughtlog.kernel.reasoning.solvers.games.normal_form import (
    Dominant,
    Domination,
    Game,
    bimatrix,
)


def table(chance, rows, columns, top):
    return [[chance.randint(0, top) for _ in range(columns)] for _ in range(rows)]


def solve_exactly(equations):
    rows = [[F(value) for value in row] for row in equations]
    for i in range(len(rows)):
        pivot = next((j for j in range(i, len(rows)) if rows[j][i]), None)
        if pivot is None:
            return None
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for j, row in enumerate(rows):
            if j != i:
                rows[j] = [a - row[i] * b for a, b in zip(row, rows[i], strict=True)]
    return [row[-1] for row in rows]


def corner_mixes(replies):
    """Mixes at a corner of the opponent's payoff envelope, by trying every set of constraints."""
    size = len(replies[0])
    bounds = [[int(i == j) for j in range(size)] + [0, 0] for i in range(size)]
    bounds += [[*(-payoff for payoff in reply), 1, 0] for reply in replies]
    for tight in combinations(bounds, size):
        point = solve_exactly([*tight, [1] * size + [0, 1]])
        if point and all(dot(bound[:-1], point) >= 0 for bound in bounds):
            yield tuple(point[:size])


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def is_best_reply(mix, payoffs, against):
    earnings = [dot(row, against) for row in payoffs]
    return dot(mix, earnings) == max(earnings)


def mixes(result):
    return [(each.row, each.column) for each in result.found]


@pytest.mark.slow
@pytest.mark.parametrize("top", [1, 2, 30])
def test_equilibria_match_brute_force_also_in_degenerate_games(top):
    chance = random.Random(top)
    for _ in range(20):
        shape = chance.randint(2, 4), chance.randint(2, 4)
        a, b = table(chance, *shape, top), table(chance, *shape, top)
        bt = list(zip(*b, strict=True))
        expected = {
            (x, y)
            for x, y in product(set(corner_mixes(bt)), set(corner_mixes(a)))
            if is_best_reply(x, a, y) and is_best_reply(y, bt, x)
        }
        result = extreme_equilibria(bimatrix(a, b))
        assert sorted(mixes(result)) == sorted(expected)
        for each in result.found:
            assert each.payoffs == tuple(
                dot(each.row, [dot(row, each.column) for row in payoffs]) for payoffs in (a, b)
            )


def test_equilibria_match_nashpy():
    nashpy = pytest.importorskip("nashpy")
    chance = random.Random(5)
    for _ in range(4):
        a, b = table(chance, 5, 5, 10**6), table(chance, 5, 5, 10**6)
        theirs = [[*x, *y] for x, y in nashpy.Game(a, b).vertex_enumeration()]
        ours = [[*map(float, x + y)] for x, y in mixes(extreme_equilibria(bimatrix(a, b)))]
        assert len(ours) == len(theirs)
        assert all(pytest.approx(mix, abs=1e-7) in theirs for mix in ours)


def test_von_stengels_worked_example():
    # Algorithmic Game Theory (2007), chapter 3.
    game = bimatrix([[3, 3], [2, 5], [0, 6]], [[3, 2], [2, 6], [3, 1]])
    assert mixes(extreme_equilibria(game)) == [
        ((1, 0, 0), (1, 0)),
        ((F(4, 5), F(1, 5), 0), (F(2, 3), F(1, 3))),
        ((0, F(1, 3), F(2, 3)), (F(1, 3), F(2, 3))),
    ]


def test_a_coordination_game_has_an_equilibrium_for_every_subset():
    identity = [[int(r == c) for c in range(8)] for r in range(8)]
    assert len(extreme_equilibria(bimatrix(identity, identity)).found) == 2**8 - 1


def test_a_game_of_total_indifference_has_only_its_corners():
    zeros = [[0] * 8] * 8
    result = extreme_equilibria(bimatrix(zeros, zeros))
    assert len(result.found) == 64
    assert all(each.is_pure for each in result.found)


def test_decimal_payoffs_are_read_as_written():
    game = bimatrix([[0.1, -0.2], [-0.2, 0.3]], [[-0.1, 0.2], [0.2, -0.3]])
    result = extreme_equilibria(game)
    assert mixes(result) == [((F(5, 8), F(3, 8)), (F(5, 8), F(3, 8)))]
    assert zero_sum_value(game, result) == F(-1, 80)


def test_a_search_that_runs_out_of_work_says_so_and_keeps_the_pure_equilibria():
    identity = [[int(r == c) for c in range(6)] for r in range(6)]
    result = extreme_equilibria(bimatrix(identity, identity), max_work=200)
    assert result.truncated
    assert sum(each.is_pure for each in result.found) == 6


def test_pure_analysis_of_three_players_matches_the_definitions():
    chance = random.Random(2)
    for _ in range(40):
        shape = tuple(chance.randint(1, 3) for _ in range(3))
        profiles = list(product(*map(range, shape)))
        pay = {profile: [chance.randint(0, 2) for _ in shape] for profile in profiles}
        game = Game(shape, pay)

        def gain(profile, player, strategy, pay=pay):
            moved = (*profile[:player], strategy, *profile[player + 1 :])
            return pay[moved][player] - pay[profile][player]

        gains = {
            p: [gain(p, i, s) for i, n in enumerate(shape) for s in range(n) if s != p[i]]
            for p in profiles
        }
        assert [(e.profile, e.strict) for e in normal_form.pure_equilibria(game)] == [
            (p, all(g < 0 for g in gains[p])) for p in profiles if all(g <= 0 for g in gains[p])
        ]
        assert normal_form.pareto_optimal(game) == [
            p
            for p in profiles
            if not any(
                pay[q] != pay[p] and all(a >= b for a, b in zip(pay[q], pay[p], strict=True))
                for q in profiles
            )
        ]
        for player, count in enumerate(shape):
            beaten = {
                s
                for s, rival in permutations(range(count), 2)
                if all(gain(p, player, rival) > 0 for p in profiles if p[player] == s)
            }
            assert {d.dominated for d in normal_form.dominated_strategies(game, player)} == beaten
            assert normal_form.maximin(game, player).payoff == max(
                min(pay[p][player] for p in profiles if p[player] == s) for s in range(count)
            )


def test_iterated_elimination_in_gibbons_example():
    # A Primer in Game Theory: Right, then Down, then Left.
    result = normal_form.iterated_elimination(
        bimatrix([[1, 1, 0], [0, 0, 2]], [[0, 2, 1], [3, 1, 0]])
    )
    assert result.steps == [Domination(1, 2, 1), Domination(0, 1, 0), Domination(1, 0, 1)]
    assert result.surviving == [[0], [1]]


def test_dominant_strategies_are_strict_or_weak():
    game = bimatrix([[3, 0], [5, 1]], [[1, 1], [2, 0]])
    assert normal_form.dominant_strategies(game) == [
        Dominant(0, 1, "strict"),
        Dominant(1, 0, "weak"),
    ]
    assert normal_form.dominant_strategies(bimatrix([[1, 1], [1, 1]], [[1, 0], [0, 1]])) == []


def test_shapley_values_match_the_mean_over_all_orders():
    chance = random.Random(3)
    subsets = [frozenset(s) for size in range(1, 5) for s in combinations(range(4), size)]
    worth = {subset: chance.randint(-5, 20) for subset in chance.sample(subsets, 11)}
    expected = [F(0)] * 4
    for order in permutations(range(4)):
        for place, player in enumerate(order):
            after, before = frozenset(order[: place + 1]), frozenset(order[:place])
            expected[player] += F(worth.get(after, 0) - worth.get(before, 0), 24)
    assert coalitions.shapley_values(4, worth) == expected


def test_the_glove_game_pays_only_the_scarce_glove_in_its_core():
    worth = {frozenset(members): 1 for members in [(0, 2), (1, 2), (0, 1, 2)]}
    values = coalitions.shapley_values(3, worth)
    assert values == [F(1, 6), F(1, 6), F(2, 3)]
    assert coalitions.core(3, worth).allocation == pytest.approx([0, 0, 1])
    assert coalitions.blocking_coalitions(values, worth) == [{0, 2}, {1, 2}]


def test_the_majority_game_has_an_empty_core():
    worth = {frozenset(members): 1 for members in [(0, 1), (0, 2), (1, 2), (0, 1, 2)]}
    assert coalitions.core(3, worth).empty
