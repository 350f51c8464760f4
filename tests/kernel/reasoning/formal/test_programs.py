"""The optimization and constraint modes, by example and against enumeration."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest

from tests.adapters.tools.deepthinking.checking import check, said, sample

BAKERY = {
    "objectiveFunction": "maximize 3x + 2y",
    "constraints": ["x + y <= 4", "x <= 3", "x, y >= 0"],
}


def test_an_infeasible_claim_is_an_error_and_the_optimum_is_given():
    report = check("optimization", **BAKERY, solution={"variables": {"x": 10, "y": 10}})
    assert (report.computed["claim"]["feasible"], report.is_valid) == (False, False)
    assert report.computed["optimum"] == {"value": 11, "variables": {"x": 3, "y": 1}}


def test_the_sample_program_has_its_textbook_shadow_prices():
    found = check("optimization", **sample("optimization")).computed
    assert found["optimum"] == {"value": 21, "variables": {"x": 3, "y": 1.5}}
    assert [row["shadowPrice"] for row in found["constraints"]] == [0.75, 0.5, 0, 0]


@pytest.mark.parametrize(
    ("objective", "constraints", "value"),
    [
        ("Maximize profit P = 40x + 30y", "2x + y ≤ 100 (labor); x + y ≤ 80; x ≥ 0, y ≥ 0", 2600),
        ("max 60a + 100b + 120c", "10a + 20b + 30c <= 50; a, b, c ∈ {0,1}", 220),
        ("max Z = 3x1 + 5x2", "x1 <= 4; 2x2 <= 12; 3x1 + 2x2 <= 18; x1, x2 >= 0", 36),
        ("minimize cost = 2*oats + 3*corn", "oats + corn >= 4; non-negativity", 8),
    ],
)
def test_programs_are_read_as_models_write_them(objective, constraints, value):
    given = {"objectiveFunction": objective, "constraints": constraints.split("; ")}
    report = check("optimization", **given, solution={"value": f"${value}"})
    assert (report.computed["optimum"]["value"], said(report)) == (value, "")


def test_a_wrong_value_and_a_point_short_of_the_optimum_are_caught():
    wrong = check("optimization", **BAKERY, solution={"value": "12", "variables": {"x": 3, "y": 1}})
    assert "objective there is 11" in said(wrong, "error")
    short = check("optimization", **BAKERY, solution={"variables": {"x": 0, "y": 4}})
    assert (short.computed["gap"], "not the optimum" in said(short)) == (3, True)


def test_what_is_not_linear_is_evaluated_and_not_solved():
    given = {"objectiveFunction": "maximize x*y", "constraints": ["x + y = 50"]}
    report = check("optimization", **given, solution={"variables": {"x": 25, "y": 25}})
    assert report.computed["claim"] == {"feasible": True, "value": 625}
    assert "optimum" not in report.computed


def test_a_constraint_in_prose_leaves_only_a_bound():
    report = check(
        "optimization", **BAKERY | {"constraints": ["x + y <= 4", "x, y >= 0", "Be fair"]}
    )
    assert (report.computed["boundFromLinearConstraints"], "optimum" in report.computed) == (
        12,
        False,
    )
    assert report.finding.startswith("Under the linear constraints alone")


def corners(rows):
    for (a, b, e), (c, d, f) in combinations(rows, 2):
        if determinant := a * d - b * c:
            yield Fraction(e * d - b * f, determinant), Fraction(a * f - e * c, determinant)


@pytest.mark.slow
@pytest.mark.parametrize("is_integer", [False, True])
def test_the_optimum_is_the_best_corner_or_the_best_whole_point(is_integer):
    generator, seen = random.Random(6), set()
    box = [(1, 0, 6), (0, 1, 6), (-1, 0, 6), (0, -1, 6)]
    for _ in range(30):
        p, q, *numbers = generator.choices([-5, -3, -2, -1, 1, 2, 3, 4, 7], k=14)
        rows = [*box, *zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)]
        points = product(range(-6, 7), repeat=2) if is_integer else corners(rows)
        values = [p * x + q * y for x, y in points if all(a * x + b * y <= c for a, b, c in rows)]
        sense = generator.choice([max, min])
        found = check(
            "optimization",
            objectiveFunction=f"{sense.__name__}imize {p}x + {q}y",
            constraints=[f"{a}x + {b}y <= {c}" for a, b, c in rows] + ["x, y integer"] * is_integer,
        ).computed
        seen.add(found["status"])
        assert found["status"] == ("optimal" if values else "infeasible")
        assert not values or found["optimum"]["value"] == pytest.approx(sense(values), abs=1e-3)
    assert seen == {"optimal", "infeasible"}


def puzzle(domains, expressions, **given):
    return check(
        "constraint",
        variables=[{"id": name, "domain": list(values)} for name, values in domains.items()],
        cspConstraints=[{"id": str(at), "expression": e} for at, e in enumerate(expressions)],
        **given,
    )


def test_one_value_for_two_that_must_differ_is_a_violation():
    chosen = {"currentAssignments": {"A": 1, "B": 1}, "solutionStatus": "found"}
    report = puzzle({"A": [1, 2], "B": [1, 2]}, ["A != B"], **chosen)
    assert (report.computed["violated"], report.is_valid) == (["0"], False)


def test_the_sample_puzzle_has_two_solutions():
    assert check("constraint", **sample("constraint")).computed["solutionCount"] == 2


def test_six_queens_have_four_solutions():
    rules = [f"|q{i} - q{j}| != {j - i}" for i, j in combinations(range(6), 2)]
    domains = {f"q{i}": ["1..6"] for i in range(6)}
    report = puzzle(domains, [f"alldifferent({', '.join(domains)})", *rules])
    assert report.computed["solutionCount"] == 4


def test_a_count_that_leaves_a_constraint_out_says_so():
    report = puzzle({"a": ["Mon", "Tue"], "b": ["Mon", "Tue"]}, ["a and b on different days"])
    assert report.finding == "4 solutions to the constraints that were read."


SHAPES = {
    "{} < {}": lambda x, y, z: x < y,
    "{} != {}": lambda x, y, z: x != y,
    "{} + {} = {}": lambda x, y, z: x + y == z,
    "abs({} - {}) > 1": lambda x, y, z: abs(x - y) > 1,
    "{} = 1 or not {} * {} <= 4": lambda x, y, z: x == 1 or y * z > 4,
    "alldifferent({}, {}, {})": lambda x, y, z: len({x, y, z}) == 3,
}


def solutions(domains, rules):
    points = (dict(zip(domains, values, strict=True)) for values in product(*domains.values()))
    return [p for p in points if all(SHAPES[s](*map(p.get, names)) for s, names in rules)]


@pytest.mark.slow
def test_counts_domains_and_conflicts_agree_with_enumeration():
    generator, seen = random.Random(9), set()
    for _ in range(120):
        domains = {name: generator.sample(range(5), 3) for name in "abcd"}
        rules = [(shape, generator.sample("abcd", 3)) for shape in generator.sample([*SHAPES], 3)]
        expected = solutions(domains, rules)
        found = puzzle(domains, [shape.format(*names) for shape, names in rules]).computed
        seen.add(found["solutionStatus"])
        assert found["solutionCount"] == len(expected)
        if expected:
            assert found["solution"] in expected
            assert all(p[name] in found["domains"][name] for p in expected for name in p)
        else:
            conflict = [rules[int(at)] for at in found["conflict"]]
            assert not solutions(domains, conflict)
            assert all(solutions(domains, few) for few in combinations(conflict, len(conflict) - 1))
    assert seen == {"found", "infeasible"}


def test_the_least_penalty_agrees_with_enumeration():
    generator, domains = random.Random(10), dict.fromkeys("abc", range(3))
    for _ in range(25):
        wishes = [(shape, generator.sample("abc", 3), generator.randint(1, 9)) for shape in SHAPES]
        costs = (
            sum(w for shape, names, w in wishes if not SHAPES[shape](*map(point.get, names)))
            for point in solutions(domains, [])
        )
        report = check(
            "constraint",
            variables=[{"id": name, "domain": [0, 1, 2]} for name in domains],
            cspConstraints=[
                {"expression": shape.format(*names), "priority": "soft", "weight": weight}
                for shape, names, weight in wishes
            ],
        )
        assert report.computed["leastPenalty"] == min(costs)


def test_a_domain_may_be_true_and_false():
    report = puzzle(dict.fromkeys("xy", (True, False)), ["x or y", "x == false"])
    assert report.computed["solution"] == {"x": "false", "y": "true"}
