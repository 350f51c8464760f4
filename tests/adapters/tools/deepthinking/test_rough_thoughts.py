"""Any arguments that a mode's schema allows give a result, in JSON and with figures that draw."""

import random

import msgspec
import pytest
from msgspec import inspect as kinds

from tests.adapters.tools.deepthinking.checking import check
from thoughtlog.adapters.tools.deepthinking.core.catalogue import MODES
from thoughtlog.kernel.figures import Figure, Table

# Few texts, so that references often resolve.
TEXTS = [*"aaabbbcc", "a,b", "", " ", "1", "1914", "44 BC", "f(a, b)", "a < b", "+", "-", "ß💥"]
TEXTS += ["normal", "gamma", "mu", "sigma", "p", "binomial", "n", "WKH TXLFN EURZQ IRA MXPSV RYHU"]
NUMBERS = [0, 0, 1, 1, 0.5, 0.5, 0.25, 2, 3, 10, -1, 1e-300, 1e300, -1e308, 10**17]


def made_up(kind, rng):
    def some(make):
        return [make() for _ in range(rng.choice((0, 1, 1, 2, 2, 2, 3)))]

    match kind:
        case kinds.Metadata():
            return made_up(kind.type, rng)
        case kinds.UnionType():
            return made_up(rng.choice([t for t in kind.types if t != kinds.NoneType()]), rng)
        case kinds.StructType():
            chance = rng.choice((0.3, 0.6, 1))
            given = (field for field in kind.fields if field.required or rng.random() < chance)
            return {field.encode_name: made_up(field.type, rng) for field in given}
        case kinds.CollectionType():
            return some(lambda: made_up(kind.item_type, rng))
        case kinds.TupleType():
            return [made_up(item, rng) for item in kind.item_types]
        case kinds.DictType():
            return dict(some(lambda: (rng.choice(TEXTS), made_up(kind.value_type, rng))))
        case kinds.LiteralType():
            return rng.choice(kind.values)
        case kinds.BoolType():
            return rng.random() < 0.5
        case kinds.IntType() | kinds.FloatType():
            low, high = -1e309 if kind.ge is None else kind.ge, kind.le or 1e309
            fitting = [n for n in NUMBERS if low <= n <= high]
            whole = isinstance(kind, kinds.IntType)
            return rng.choice([n for n in fitting if isinstance(n, int) or not whole])
    return rng.choice(TEXTS)


def spoiled(value, rng):
    """With a few numbers, texts or items changed: most of it still holds together."""
    hit = rng.random() < 0.12
    match value:
        case dict():
            return {name: spoiled(item, rng) for name, item in value.items()}
        case list():
            items = [spoiled(item, rng) for item in value]
            return rng.choice([items[1:], items + items[:1], items[::-1]]) if hit else items
        case str() if hit:
            return rng.choice(TEXTS)
        case int() | float() if hit:
            return rng.choice(NUMBERS)
    return value


def try_mode(name, rounds):
    mode, rng = MODES[name], random.Random(name)
    for _ in range(rounds):
        makers = [
            lambda: made_up(kinds.type_info(mode.fields), rng),
            lambda: spoiled(dict(rng.choice([mode.sound, mode.flawed]).arguments), rng),
        ]
        *earlier, last = (rng.choice(makers)() for _ in range(rng.choice((1, 1, 2))))
        try:
            msgspec.convert([*earlier, last], list[mode.fields])
        except msgspec.ValidationError:
            continue
        report = check(name, *earlier, **last)
        stored = msgspec.msgpack.encode([report.computed, report.figures])
        for figure in msgspec.msgpack.decode(stored, type=tuple[dict, list[Figure]])[1]:
            if isinstance(figure, Table):
                assert {len(row) for row in figure.rows} == {len(figure.columns)}


@pytest.mark.slow
@pytest.mark.parametrize("name", MODES)
def test_generated_arguments_never_break_a_mode(name):
    try_mode(name, 25)
