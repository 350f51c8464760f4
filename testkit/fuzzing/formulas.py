"""Seeded random lines for `calculate`. Most parse, so that they reach units, ranges and cycles."""

NAMES = ["a", "b", "c", "x", "min", "day"]
_NUMBERS = ["0", "1", "2", "3", "0.5", "1,000", "10k", "20%", "1e300", "1e-300", "n4", "pi"]
_UNITS = ["ms", "day", "GB", "KiB", "req/s", "USD", "widgets", "m^2", "per widget"]
_OPERATORS = "+ - * * * / / ^ per < >= == and".split()
_FUNCTIONS = "min max sum mean abs sqrt exp ln log mod tan ceil round if".split()


def line(chance, grounds):
    parts = [f"{chance.choice(NAMES)} = {_formula(chance, chance.randrange(4))}"]
    endings = [f"in {chance.choice(_UNITS)}", f"@{chance.choice(grounds)}", "# a note"]
    return " ".join(parts + [one for one in endings if chance.random() < 0.1])


def _formula(chance, depth):
    roll, (number, other) = chance.random(), chance.choices(_NUMBERS, k=2)
    if depth and roll < 0.3:
        inner = (_formula(chance, depth - 1) for _ in range(chance.choice([1, 1, 2, 3])))
        return f"{chance.choice(_FUNCTIONS)}({', '.join(inner)})"
    if depth:
        left, right = _formula(chance, depth - 1), _formula(chance, depth - 1)
        return f"({left}) {chance.choice(_OPERATORS)} ({right})"
    if roll < 0.35:
        return chance.choice(NAMES[:4])
    amount = chance.choice([number, number, f"-{number}", f"{number} ± 5%", f"{number} to {other}"])
    return f"{amount} {chance.choice(_UNITS)}" if roll < 0.5 else amount
