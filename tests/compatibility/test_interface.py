"""A program written against a release keeps working in every later one."""

import json
import subprocess

import pytest

from testkit.connections import ROOT
from tests.compatibility.interface import RELEASED, breaks, current, released
from tests.compatibility.test_sharing import RELEASE


def test_nothing_released_is_broken_and_all_that_is_new_is_recorded():
    now = current()
    assert list(breaks(released(), now)) == []
    assert released() == now, "Run `python -m tests.compatibility.interface`."


def test_nothing_of_the_first_release_was_taken_out_of_the_record():
    command = ["git", "show", f"{RELEASE}:tests/compatibility/{RELEASED.name}"]
    shown = subprocess.run(command, cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip(f"this checkout lacks the commit {RELEASE}")
    assert list(breaks(dict(map(json.loads, shown.stdout.splitlines())), released())) == []


def one(name="a", **schema):
    return {"properties": {name: schema}}


@pytest.mark.parametrize(
    ("side", "old", "new", "found"),
    [
        ("takes", one(), one("b"), ["t takes.a: is gone"]),
        ("takes", one(), one() | {"required": ["a"]}, ["t takes.a: is now required"]),
        ("takes", one(enum=["x", "y"]), one(enum=["x"]), ["t takes.a: no longer has ['y']"]),
        ("takes", one(enum=["x"]), one(enum=["x", "y"]), []),
        ("takes", one(maximum=5), one(maximum=4), ["t takes.a: has a tighter maximum"]),
        ("takes", one(minimum=1), one(minimum=0), []),
        ("takes", one(default=1), one(default=2), ["t takes.a: has another default"]),
        ("takes", one(type="integer"), one(type="number"), []),
        ("gives", one(type="integer"), one(type="number"), ["t gives.a: was integer, is number"]),
        ("gives", one(type="string"), one(), ["t gives.a: was string, is anything"]),
        ("gives", one(items=one("b")), one(items=one("c")), ["t gives.a[].b: is gone"]),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(side, old, new, found):
    assert list(breaks({f"t {side}": old}, {f"t {side}": new})) == found
