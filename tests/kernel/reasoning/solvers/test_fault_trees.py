import math
import random
import re
from fractions import Fraction
from itertools import combinations

import pytest

from thoughtlog.kernel import Refusal
from thoughtlog.kernel.reasoning.solvers.fault_trees import analysis
from thoughtlog.kernel.reasoning.solvers.fault_trees.analysis import Gate, analyse_fault_tree


@pytest.fixture(params=["decision diagram", "elimination"])
def each_method(request, monkeypatch):
    if request.param == "elimination":
        monkeypatch.setattr(analysis, "_by_diagram", lambda *_: None)


def basic(**chances):
    return [Gate(name, "basic", probability=chance) for name, chance in chances.items()]


def random_tree(chance):
    gates = basic(**{name: chance.choice([0, 1, 0.5, 0.1, 0.37, 1e-9]) for name in "abcdefg"})
    for index in range(chance.randint(1, 7)):
        inputs = [gate.id for gate in chance.choices(gates[-9:], k=chance.randint(1, 4))]
        gates.append(Gate(f"g{index}", chance.choice(["and", "or"]), inputs=inputs))
    return gates


def fails(gates, occurred):
    state = {}
    for gate in gates:
        rule = all if gate.type == "and" else any
        state[gate.id] = (
            gate.id in occurred if gate.type == "basic" else rule(state[i] for i in gate.inputs)
        )
    return state[gates[-1].id]


def total_chance(outcomes, chances):
    return sum(math.prod(p if e in on else 1 - p for e, p in chances.items()) for on in outcomes)


@pytest.mark.slow
def test_trees_with_shared_events_match_the_truth_table(each_method):
    chance = random.Random(1)
    for _ in range(25):
        gates = random_tree(chance)
        chances = {g.id: Fraction(str(g.probability)) for g in gates if g.type == "basic"}
        outcomes = (set(on) for size in range(8) for on in combinations(chances, size))
        failing = [on for on in outcomes if fails(gates, on)]
        top = total_chance(failing, chances)

        result = analyse_fault_tree(gates[-1].id, gates)
        assert result.probability == pytest.approx(float(top), rel=1e-14, abs=0)
        assert result.cut_sets == [sorted(s) for s in failing if not any(t < s for t in failing)]
        assert not result.truncated
        for event in result.events[:3] + result.events[-1:]:
            never = total_chance(failing, chances | {event.id: 0})
            always = total_chance(failing, chances | {event.id: 1})
            assert event.contribution == pytest.approx(float(top - never), rel=1e-12, abs=1e-44)
            assert event.birnbaum == pytest.approx(float(always - never), rel=1e-12, abs=1e-44)


def test_a_tree_out_of_reach_is_refused_with_limits_that_hold(monkeypatch):
    monkeypatch.setattr(analysis, "_by_diagram", lambda *_: None)
    monkeypatch.setattr(analysis, "_by_elimination", lambda *_: None)

    def limits(gates):
        with pytest.raises(Refusal) as refused:
            analyse_fault_tree(gates[-1].id, gates)
        found = re.search(r"at least (\S+) and at most (\S+)\. ", refused.value.message)
        return [Fraction(limit) for limit in found.groups()]

    # Each pair has 0.01, and all three events 0.001.
    pairs = [Gate(pair, "and", inputs=[*pair]) for pair in ("ab", "ac")]
    shared = [*basic(a=0.1, b=0.1, c=0.1), *pairs, Gate("top", "or", inputs=["ab", "ac"])]
    assert limits(shared) == [Fraction("0.019"), Fraction("0.0199")]
    chance = random.Random(2)
    for _ in range(25):
        gates = random_tree(chance)
        chances = {g.id: Fraction(str(g.probability)) for g in gates if g.type == "basic"}
        outcomes = (set(on) for size in range(8) for on in combinations(chances, size))
        lower, upper = limits(gates)
        assert lower <= total_chance([on for on in outcomes if fails(gates, on)], chances) <= upper


def test_the_bridge_network_follows_its_textbook_polynomial(each_method):
    cuts = ["ab", "de", "ace", "bcd"]
    gates = basic(**dict.fromkeys("abcde", 0.1)) + [Gate(c, "and", inputs=[*c]) for c in cuts]
    result = analyse_fault_tree("top", [*gates, Gate("top", "or", inputs=cuts)])
    assert result.probability == 0.02152  # 2q² + 2q³ − 5q⁴ + 2q⁵
    assert result.cut_sets == [[*cut] for cut in cuts]


def test_tiny_probabilities_survive(each_method):
    gates = [*basic(a=1e-200, b=1e-200), Gate("top", "or", inputs=["a", "b"])]
    assert analyse_fault_tree("top", gates).probability == 2e-200


@pytest.mark.slow
def test_a_long_chain_of_shared_events_matches_its_recurrence(each_method):
    gates = basic(**{f"e{i}": 0.05 for i in range(200)})
    pairs = [Gate(f"p{i}", "and", inputs=[f"e{i}", f"e{i + 1}"]) for i in range(199)]
    random.Random(0).shuffle(pairs)
    top = Gate("top", "or", inputs=[pair.id for pair in pairs])
    last_fine, last_failed = 1.0, 0.0
    for _ in range(200):
        last_fine, last_failed = (last_fine + last_failed) * 0.95, last_fine * 0.05
    result = analyse_fault_tree("top", [*gates, *pairs, top])
    assert result.probability == pytest.approx(1 - last_fine - last_failed, rel=1e-12)
    assert result.cut_set_count == len(result.cut_sets) == 199


def test_too_many_cut_sets_are_counted_and_the_smallest_listed():
    gates = basic(solo=0.1, **{f"e{i}": 0.5 for i in range(80)})
    gates += [Gate(f"o{i}", "or", inputs=[f"e{2 * i}", f"e{2 * i + 1}"]) for i in range(40)]
    gates += [Gate("all", "and", inputs=[f"o{i}" for i in range(40)])]
    result = analyse_fault_tree("", [*gates, Gate("top", "or", inputs=["all", "solo"])])
    assert (result.truncated, result.cut_set_count) == (True, 2**40 + 1)
    assert [len(ids) for ids in result.cut_sets] == [1] + [40] * (analysis.MAX_CUT_SETS - 1)


def test_a_tree_two_thousand_gates_deep_is_solved():
    gates = basic(g0=0.001, **{f"e{i}": 0.001 for i in range(1, 2000)})
    gates += [Gate(f"g{i}", "or", inputs=[f"g{i - 1}", f"e{i}"]) for i in range(1, 2000)]
    assert analyse_fault_tree("", gates).probability == pytest.approx(1 - 0.999**2000)


@pytest.mark.parametrize(
    ("top_event", "top"), [("low", "low"), ("Named", "low"), ("other", "high"), ("a", "a")]
)
def test_the_top_is_the_named_entry_or_else_the_gate_that_feeds_none(top_event, top):
    gates = [Gate("high", "or", inputs=["low"]), Gate("low", "or", "Named", inputs=["a"])]
    assert analyse_fault_tree(top_event, gates + basic(a=0.5)).top == top


@pytest.mark.parametrize(
    ("extra", "code", "field"),
    [
        (basic(a=0.2), "duplicate_id", "gates[1].id"),
        ([Gate("b", "basic")], "missing_probability", "gates[1].probability"),
        ([Gate("g", "or")], "missing_inputs", "gates[1].inputs"),
        ([Gate("g", "or", inputs=["z"])], "unknown_id", "gates[1].inputs"),
        ([Gate("g", "or", inputs=["a", "g"])], "cycle", "gates"),
    ],
)
def test_a_broken_tree_is_refused_by_field(extra, code, field):
    with pytest.raises(Refusal) as refused:
        analyse_fault_tree("top", basic(a=0.1) + extra)
    assert (refused.value.code, refused.value.field) == (code, field)
