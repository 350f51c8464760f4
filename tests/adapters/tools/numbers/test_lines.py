"""Lines as models write them. The expected values were worked out from the units' definitions."""

import math
from statistics import NormalDist

import pytest

from thoughtlog.projections.session.fold import SESSION

Z = NormalDist().inv_cdf(0.95)

READ = {
    "$0.09/GB * 2 TB": (180, "USD"),
    "1.5M + 1,000,000 + 12 * 1.5k": (2_518_000, ""),
    "10k req/s": (10_000, "req/s"),
    "3x * 2 x 4": (24, ""),
    "5m USD": (5_000_000, "USD"),
    "20%": (20, "%"),
    "30 / 120 * 100%": (25, "%"),
    "20% of 50": (10, ""),
    "100 * (1 + 20%)": (120, ""),
    "1-20%": (0.8, ""),
    "$1.5B + $3m": (1_503_000_000, "USD"),
    "500 KB/page * 1B pages/month in TB/month": (500, "TB/month"),
    "100 Mbps * 1 h in GB": (45, "GB"),
    "8 Gb in GB": (1, "GB"),
    "2^30 bytes in GiB": (1, "GiB"),
    "$3 / 1M tokens * 250k tokens": (0.75, "USD"),
    "$3/MTok * 250k": (0.75, "USD"),
    "$0.023/GB-month * 5 TB * 1 year in USD": (1380, "USD"),
    "100 rps * 1 day": (8_640_000, "req"),
    "6000 rpm in 1/s": (100, "1/s"),
    "8 h/day * 5 days": (40, "h"),
    "5 mins + 30 s": (5.5, "mins"),
    "5 pins * 3": (15, "pins"),
    "(1 - 99.9%) * 30 day in minutes": (43.2, "minutes"),
    "ceil(800/s / (150 req/s/server))": (6, "server"),
    "ceil(0.1 * 3 * 10) + round(2.5) + max(1,000, 5)": (1006, ""),
    "2^64 - (2^64 - 1)": (1, ""),
    "0.1 + 0.2 == 0.3 and sqrt(2)^2 == 2": (True, ""),
    "sqrt(16 m²) × 3": (12, "m"),
    "if(3 > 2, 1 GB, 1/0)": (1, "GB"),
    "10 bits * 10B urls in GB": (12.5, "GB"),
}
REFUSED = {
    "3-5": "range or a minus",
    "10-20%": "range or a minus",
    "1B / month": "scale or a unit",
    "5 m s^-1": "scale or a unit",
    "64 B keys": "scale or a unit",
    "3 – 5": "range or a minus",
    "5m": "scale or a unit",
    "10 gb": "bits or bytes",
    "100 + 20%": "percentage to a number",
    "10% ± 2%": "8% to 12%",
    "500 ± (2 * 10%)": "whether the ± is a percentage",
    "30 / 120 * 100 in %": "Leave the 100 out",
    "1 to 2M": "1M to 2M",
    "2 * 3 to 5": "brackets",
    "1/2 day": "brackets",
    "100 GB / 10 / s": "what is divided by what",
    "max(100,200)": "one number or two",
    "log(100)": "no base",
    "3 * 4 = 12": "second =",
    "5 milion": "not a known unit",
    "1000 / latency": "latency is not defined",
    "frist * 2": "Did you mean first",
    "2 first": "operator is missing",
    "20 degC": "not a known unit",
    "1,5": "not expected",
    "(1 + 2": "brackets do not match",
    "$5 + 3 EUR": "adds USD and EUR",
    "5 GB < 3 s": "compares GB and s",
    "5 GB in s": "cannot be given in s",
    "1 / (first - 1)": "divides by zero",
    "9^9^9": "too large",
    "sqrt(1 ± 3)": "of its inputs' ranges",
    "x + 1": "circular: x uses x",
    "1 @n99": "no step",
}


def values(store, *lines):
    return {one["name"]: one for one in store.call("calculate", lines=list(lines))["values"]}


@pytest.mark.slow
def test_lines_are_read_as_they_are_meant(store):
    found = values(store, *(f"v{i} = {formula}" for i, formula in enumerate(READ)))
    read = {
        text: (one["value"], one["unit"]) for text, one in zip(READ, found.values(), strict=True)
    }
    assert read == READ


def test_a_bad_or_doubtful_line_is_named_and_nothing_is_kept(store):
    session = store.call("begin_thinking", problem="Sizing")["sessionId"]
    for formula, cause in REFUSED.items():
        refusal = store.refused("calculate", lines=["first = 1", f"x = {formula}"])
        assert refusal["field"] == "lines[1]"
        assert cause in refusal["message"], formula
    assert len(store.runtime.now().state(SESSION, session).nodes) == 1


def test_x_is_no_multiplication_sign_where_it_could_be_a_name(store):
    assert "x is not defined" in store.refused("calculate", lines=["y = 2x + 1"])["message"]


def test_a_name_that_is_also_a_unit(store):
    found = values(store, "min = 2", "s = 3", "day = 7", "a = min(min, s) * day", "b = 120 req/min")
    assert (found["a"]["value"], found["b"]["unit"]) == (14, "req/min")
    assert "both a name and a unit" in store.refused("calculate", lines=["c = 14 / day"])["message"]
    found = values(store, "c = 14 per day", "d = 14 / (day)", "w = 120 s in min")
    assert [(one["value"], one["unit"]) for one in found.values()] == [
        (14, "1/day"),
        (2, ""),
        (2, "min"),
    ]


def test_a_later_name_does_not_change_what_a_line_meant(store):
    values(store, "n = 1", "rate = n * 48 / day in 1/h")
    assert values(store, "day = 7", "n = 2")["rate"]["value"] == 4


@pytest.mark.parametrize(
    ("formula", "value", "low", "high"),
    [
        ("200k ± 25% users", 200_000, 150_000, 250_000),
        ("30 ± 10% / day", 30, 27, 33),
        ("200 ± 50 ms", 200, 150, 250),
        ("4–9 ms", 6, 4, 9),
        ("$4 to $9/month", 6, 4, 9),
        ("500 ms to 2 s", 1, 0.5, 2),
        ("0 to 10", 5, 0, 10),
    ],
)
def test_a_range_is_given_back_exactly(store, formula, value, low, high):
    found = values(store, f"x = {formula}")["x"]
    assert (found["value"], found["low"], found["high"]) == (value, low, high)


def test_intervals_agree_with_closed_forms(store):
    lines = ["a = 100 ± 30", "b = 50 ± 40", "c = 1 to 4", "d = 10 to 90"]
    lines += ["total = a + b", "times = c * d", "none = a - a", "twice = a + a", "wins = a > b"]
    reply = store.call("calculate", lines=lines)
    found = {one["name"]: one for one in reply["values"]}
    ends = {name: (one.get("low"), one.get("high")) for name, one in found.items()}
    factor = math.exp(math.hypot(math.log(2), math.log(3)))
    assert ends["total"] == pytest.approx((100, 200), abs=2.5)
    assert ends["times"] == pytest.approx((60 / factor, 60 * factor), rel=0.06)
    assert (found["none"]["value"], ends["none"], ends["twice"]) == (0, (None, None), (140, 260))
    assert found["wins"]["probability"] == pytest.approx(NormalDist(0, 50 / Z).cdf(50), abs=0.01)
    weights = {one["name"]: (one["input"], one["share"]) for one in reply["mattersMost"]}
    assert weights["times"][0] == "d"
    [total] = store.call("calculate", lines=["again = total * 1"])["mattersMost"]
    assert (total["input"], total["share"]) == ("b", pytest.approx(16 / 25, abs=0.04))


def test_the_web_crawler_sample_is_one_call_and_doubling_it_another(store):
    """The figures are those that the sample's author rounded to."""
    found = values(
        store,
        """pages = 1B pages/month
        page_size = 500 KB/page  # with inline assets
        qps = pages in pages/s
        peak = qps * 2
        bandwidth = qps * page_size in Gbps
        raw = pages * page_size * 5 years in PB
        stored = raw / 4 * 3
        per_machine = 100 to 200 pages/s
        machines = ceil(peak / per_machine)
        bloom = 10B urls * 10 bits in GB""",
    )
    sample = {"qps": 385, "bandwidth": 1.6, "raw": 30, "stored": 22, "bloom": 12.5}
    assert {name: found[name]["value"] for name in sample} == pytest.approx(sample, rel=0.05)
    assert (found["machines"]["low"], found["machines"]["high"]) == (4, 8)
    doubled = values(store, "pages = 2B pages/month")
    assert set(doubled) == {"pages", "qps", "peak", "bandwidth", "raw", "stored", "machines"}
    assert (doubled["raw"]["value"], doubled["raw"]["was"]) == (60, 30)
