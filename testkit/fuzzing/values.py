"""Seeded random JSON: values that fit a schema, and damage to values that already exist."""

import copy
import json
import random

from testkit.fuzzing import formulas

# Few names, so that the ids and references of one call often meet.
NAMES = ["a", "b", "c", "A", "x", "n1", "n2", "n3"]
TEXTS = [
    *["", " ", "\0", "\n", "null", "__proto__", "0", "-1", "1e999", "nan", "12%", "1/0", "é" * 300],
    *[
        "日本語 🎉",
        "\ud83d",
        "\u202eabc",
        "</script>",
        "\\input{x}",
        "{{x}}",
        "%s",
        "a|b",
        '"',
        "[1]",
    ],
    *["x > 1", "x + y <= 3", "a -> b", "not a", "x^2", "((((", "9**9**9", "T(n) = 2T(n/2) + n"],
    *["2026-02-30", "2026-01-05", "0001-01-01T00:00:00Z", "9999-12-31", "n99", "#n1", "a#n1"],
    *["fact:", "file:", "file:db.py#", "db.py", "a/../db.py", "none", "=a", "=n6.low", "a = a"],
]
NUMBERS = [0, 1, -1, 2, 3, 10, 0.5, 0.1, 0.999, -0.0, 1e-320, 1e-18, 1e18, 1e308, -1e308, 2**63 - 1]
STRAYS = [None, True, [], {}, [[]], [None], [{}], {"": None}, [[0]], ["a", "a"]]


class Values:
    def __init__(self, seed, known=None):
        """`known` has, by argument name, values that exist in the store."""
        self.chance = random.Random(seed)
        self.known = known or {}

    def fitting(self, schema, name="", depth=0):
        chance, kind = self.chance, schema.get("type")
        if name in self.known and chance.random() < 0.9:
            return copy.deepcopy(chance.choice(self.known[name]))
        if name == "lines" and "ref" in self.known:
            return [
                formulas.line(chance, self.known["ref"]) for _ in range(chance.choice([1, 1, 3]))
            ]
        if "enum" in schema:
            return chance.choice(schema["enum"])
        if kind == "object":
            return self._object(schema, depth)
        if kind == "array":
            least = schema.get("minItems", 0)
            count = chance.randint(least, schema.get("maxItems", max(least, 3 if depth < 5 else 0)))
            return [self.fitting(schema.get("items", {}), "", depth + 1) for _ in range(count)]
        if kind in ("integer", "number"):
            low, high = schema.get("minimum", -1e309), schema.get("maximum", 1e309)
            pool = NUMBERS[:9] if chance.random() < 0.7 else NUMBERS
            fit = [one for one in [*pool, low, high] if low <= one <= high and abs(one) < 1e309]
            return int(min(chance.choice(fit), 2**62)) if kind == "integer" else chance.choice(fit)
        if kind == "string":
            return chance.choice(NAMES if chance.random() < 0.8 else TEXTS)
        return chance.random() < 0.5 if kind == "boolean" else self.anything()

    def anything(self):
        return copy.deepcopy(self.chance.choice(self.chance.choice([TEXTS, NUMBERS, STRAYS])))

    def damaged(self, value):
        """A copy with one to three places changed."""
        value = copy.deepcopy(value)
        for _ in range(self.chance.choice([1, 1, 2, 3])):
            if found := list(places(value)):
                self._damage(*self.chance.choice(found), found)
        return value

    def _object(self, schema, depth):
        if "properties" not in schema:
            names = self.chance.sample(NAMES, self.chance.randint(0, 3))
            inner = schema.get("additionalProperties", {})
            return {name: self.fitting(inner, "", depth + 1) for name in names}
        share = self.chance.choice([0.1, 0.4, 0.9]) if depth < 5 else 0
        return {
            name: self.fitting(inner, name, depth + 1)
            for name, inner in schema["properties"].items()
            if name in schema.get("required", ())
            or (name not in ("cursor", "at", "idempotencyKey") and self.chance.random() < share)
        }

    def _damage(self, holder, key, everywhere):
        old, roll = holder[key], self.chance.random()
        alike = [other[at] for other, at in everywhere if type(other[at]) is type(old)]
        if roll < 0.15:
            del holder[key]
        elif roll < 0.25 and isinstance(holder, list):
            holder.append(copy.deepcopy(old))
        elif roll < 0.45:
            holder[key] = copy.deepcopy(self.chance.choice(alike))
        elif roll < 0.55 and type(old) in (int, float):
            holder[key] = self.chance.choice(["=a", "=c", "=x"])
        elif roll < 0.85 and type(old) in (str, int, float):
            holder[key] = self.chance.choice(TEXTS if isinstance(old, str) else NUMBERS)
        else:
            holder[key] = self.anything()


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damaged_file(content, values, number):
    """Mostly its values or lines are damaged, and every fourth time its bytes."""
    if number % 4 == 3:
        return damaged_bytes(content, values)
    if not content.lstrip().startswith((b"{", b"[")):
        lines = values.damaged([line.split(" ") for line in content.decode().split("\n")])
        joined = (" ".join(map(str, one)) if isinstance(one, list) else str(one) for one in lines)
        return "\n".join(joined).encode(errors="surrogatepass")
    try:
        return json.dumps(values.damaged(json.loads(content))).encode()
    except ValueError:
        lines = values.damaged([json.loads(line) for line in content.splitlines() if line])
        return "\n".join(map(json.dumps, lines)).encode()


def damaged_bytes(content, values):
    start = values.chance.randrange(len(content))
    end = values.chance.choice([start, start + 1, start + 40, len(content)])
    return content[:start] + values.chance.randbytes(values.chance.randrange(3)) + content[end:]
