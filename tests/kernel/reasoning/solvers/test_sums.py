import json
import random
import re

import pytest

from testkit.connections import ROOT, shared
from thoughtlog.kernel.reasoning.solvers.sums.checking import MOST_SUMS, slips_in, stated_sums

# A slip, and the value that its left side has.
SLIPS = {
    "The load rises to 3*60 = 198": 180,
    "6 x 55 = 363": 330,
    "$20/hour * 35 hours = $770": 700,
    "She has $400 – $80 = $330 left.": 320,
    "- Peak: 200,000 × 30 = 600,000": 6_000_000,
    "200,000 users * 30 requests = 600,000 requests": 6_000_000,
    "Storage is 500 KB × 1B pages = 50 TB.": 500,
    "200k * 30 = 7M": 6,
    "86,400 * 30 = **2,952,000** seconds": 2_592_000,
    "total = 12 * 45\n  = 520": 540,
    "1200 +\n300 = 1600": 1500,
    "15% of 80 = 14": 12,
    "30/120 = 35%": 25,
    "30/120 * 100 = 35%": 25,
    "1/2 of 500 pieces = 275 pieces": 250,
    "3 1/2 * 4 = 15": 14,
    "2 + 3 = 5 * 4 = 21": 20,
    "7 times 8 = 54": 56,
    "2^10 = 1042": 1024,
    "2**10 = 1042": 1024,
    "3(16) = 58 minutes": 48,
    "11 - 20 = -8": -9,
    "(-0.5)(-2.5)(-6.5)(-7.5) = 68.125 > 0": 60.9375,
    "-4 * 3 = 12": -12,
    "sqrt(144) + 1 = 14": 13,
    "5! = 110": 120,
    "$19.99 * 3 = $59.87": 59.97,
    "2 hours a day x 7 days = 15 hours": 14,
    "The cache (4 * 512 = 2084 entries) is small.": 2048,
    "| reads | 40 * 25 = 1100 |": 1000,
    r"So \( \frac{3}{4} \times 80 = 65 \).": 60,
    r"\[ 1{,}200 \div 8 = \boxed{140} \]": 150,
    "Counting 5 green + 10 blue + 9 pink = 25 eggs.": 24,
    "3*60 = 198\r\nNext line.": 180,
    "3\u00a0×\u00a060\u00a0=\u00a0198": 180,
}

INNOCENT = {
    "rounding": """1e9 / 2.6e6 = 385; 10 / 3 = 3.33; 2 / 3 = 0.66; 130 / 60 = 3 buses
        86400 * 30 = 2,600,000; 86400 * 30 = 2.6M; 2^32 = 4.3 billion; 0.333 * 300 = 100
        0.1 + 0.2 = 0.30000000000000004; 365 * 24 = 8.8e3; 1 / 3 = 33%; 1 / 1000 = 0""",
    "rough": """17 * 23 ≈ 450; 17 * 23 = ~450; 17 * 23 ~= 450; 17 * 23 = about 450; ~17 * 23 = 450
        Roughly, 17 * 23 = 450; 17 * 23 = 450 or so; 17 * 23 = 450+; 3 * 100 = 512 rounded up""",
    "units": """2 * 60 = 2 hours; 1 hour + 30 minutes = 90 minutes; 1 day + 100 hours = 124 hours
        1 hour 30 minutes + 20 minutes = 110 minutes; 45 + 30 = 1 hour 15 minutes
        500 MB * 4 = 2 GB; 512 * 4 = 2 GB; 4 GiB / 4 KiB = 1,048,576; 200 MB/s * 2 = 3.2 Gbps
        2 * 50 yards = 91 meters
        25 + 75 = $1; $0.25 * 3 = 75 cents; 2 * $50 = €92
        2 * 6 = 1 dozen
        3 boxes + 2 boxes = 60 eggs; 100 req/s * 2 = 12000 per minute
        2KiB - 64 bytes = 1984
        3 quarters + 2 dimes = 95; 2 adults + 3 children = $50; 50 ms * 20 = 1 s; 2 * 26 = 1 deck
        10k * 5 KB = 50 MB; 1000 * 200 ms = 200; 8 cores * 2 GHz = 16000 MHz
        3 * 4 TB = 10.9 TiB; 2^16 = 64K; 1500 * 8 = 12 kbit""",
    "code": """`3 * 60 = 198`; assert 3 * 60 == 198; x[2 + 1] = 4; f(2 + 1) = 4; a[i] += 2 * 3
        0x10 + 1 = 17; 1010 + 0101 = 1111; 1 + 1 = 10; 5 ^ 3 = 6; 255 + 1 = 0; 7 // 2 = 3
        1 << 2 + 1 = 8; 2 + 3 != 6; 2 + 3 <= 6; 2 * 3 => 7; '1' + '1' = '11'""",
    "dates and times": """2024-01-05 = 5; 12/25/2024 = 360; 12/25 = 359; 9:30 + 45 = 10:15
        11 + 2 = 1 pm; 9 am + 5 = 14; 10:00 - 2 = 8; 24/7 = 168 hours; 9-5 = 8 hours
        28 + 7 = 4 April; 20 - 10 = 11 rows inclusive""",
    "versions and names": """1.2.3 + 1 = 1.2.4; v2 + 1 = 4; TLS 1.2/1.3 = 2; Steps 1 + 2 = 4 minutes
        10.0.0.0/24 = 256 addresses; Q1 + Q2 = 6; p99 - 5 = 100; 1920x1080 = 1080p; #1 + #2 = 4
        3 files · 2 dirs = 5; RAID 1+0 = 4 disks; Python 3.10-3.12 = 3 versions""",
    "ranges": """3-5 * 100 = 400; 3 * 100 = 250-350; 3–5 servers * 100 = 300–500; 10-20 = 11
        3 to 5 * 100 = 400; 2 * 100 = 180 to 220; 2 * 100 = 190 ± 20; 2 or 3 * 100 = 250""",
    "percentages": """50 + 10% = 55; $80 - 25% = $60; 120/100 = 20% more; 45/100 = 55% less
        7 / 20 * 100% = 35%; 0.25 * 100 = 25%; 100% - 70% = 30%; 10 % 3 = 1
        99.9% * 99.9% = 99.8%""",
    "remainders": r"""100 / 7 = 14 remainder 2; 100 / 7 = 14 R 2; 7 / 2 = 3 1/2; 7 + 8 = 3 (mod 12)
        100 \div 7 = 14 \text{ remainder } 2; 17 mod 5 + 1 = 3; 7 / 2 = 3 and a half""",
    "unknowns": r"""x + 3 * 4 = 14; 2x + 3 = 7; 2k + 1 = 4; 3a * 4 = 14; 3 * 4 = 10x; 3 * 4 = 10 + y
        2 m + 3 n = 6; 3x(4 + 1) = 18; n 3 + 4 = 8; 3 * 4 = 10\sqrt{y}; \binom{4}{2} + 1 = 7
        \sum 3 + 4 = 8; 2π * 3 = 7; 4 * 4 = 12 (1 + 1/3); sin 30 + 1 = 25; 2 + 3 = 4i
        A = (5 + 7) and B = (1 + 12); 3 * 4 where size = 13; a 4 x 4 grid of depth d = 20""",
    "words that calculate": """half of 10 + 4 = 12; twice 3 + 4 = 10; 2 boxes of 6 + 3 = 12
        100 * 3 with overhead = 330; 3 + 4 plus tax = 8; 4 * 4 = 4 squared; 10 + 20 / 2 = 15
        6 / 2/3 = 9; 1.200 + 300 = 1.500; 1,5 * 2 = 3; 1 000 * 3 = 3 000
        1 + 2 + ... + 9 + 10 = 55""",
    "mentions": """I wrote 3 * 60 = 198; The claim that 7 * 8 = 54 is wrong; Is 7 * 8 = 54?
        It printed "7 * 8 = 54"; If 2 + 2 = 5, anything follows; Not 7 * 8 = 54, since 7*8 = 56""",
}


@pytest.mark.parametrize("text", SLIPS)
def test_a_slip_is_found_with_the_right_value(text):
    (slip,) = slips_in(text)
    assert float(slip.value) == SLIPS[text]


@pytest.mark.parametrize("kind", INNOCENT)
def test_what_has_an_innocent_reading_is_no_slip(kind):
    texts = [text.strip() for line in INNOCENT[kind].splitlines() for text in line.split("; ")]
    assert [text for text in texts if slips_in(text)] == []


def test_the_complaint_quotes_the_claim_and_gives_the_value():
    (slip,) = slips_in("So she earns $20/hour * 35 hours = $770 a week by teaching.")
    assert (
        slip.complaint == '"$20/hour * 35 hours = $770" does not hold: the result is 700, not 770.'
    )


def test_a_block_of_code_is_passed_over():
    found = slips_in("```\n2 + 2 = 5\n```\nSo 3 + 3 = 7.\n```python\n4 + 4 = 9")
    assert [slip.claim for slip in found] == ["3 + 3 = 7"]


@pytest.mark.slow
def test_random_sums_agree_with_python():
    draw = random.Random(3)

    def term(depth):
        if depth == 0:
            return str(draw.randint(2, 99))
        return f"({term(depth - 1)} {draw.choice('+-*')} {term(draw.randrange(depth))})"

    for _ in range(200):
        value = eval(text := term(draw.randint(1, 3)))
        assert [each.right for each in stated_sums(f"We get {text} = {value}.")] == [True]
        if (wrong := value + 1) % 10:
            assert [each.value for each in slips_in(f"We get {text} = {wrong}.")] == [value]


@pytest.mark.parametrize(
    "part", ["1+", "(", "9^", "9", "1 ", "1=", "1,", "` ", '"', "\\frac{1}{", "1 a ", "=\n", "99!*"]
)
def test_long_and_odd_text_is_read_without_a_fault(part):
    for count in (40, 400, 10_000):
        assert len(stated_sums(f"{part * count}9 = 1")) <= MOST_SUMS


def test_no_mixture_of_signs_and_words_raises():
    draw = random.Random(4)
    parts = r"0 7 .5 10^-400 9e99 + - * / ^ x = = ( ) % $ k MB of 3! √4 ½ ٣ \frac{1}{0}".split()
    for _ in range(1_000):
        text = draw.choice(["", " "]).join(draw.choices(parts, k=draw.randint(1, 5)))
        for each in stated_sums(f"{draw.choice(parts)} 2 * {text} = {draw.choice(parts)}"):
            assert each.claim in each.complaint


def test_only_the_first_sums_of_a_text_are_read():
    assert len(stated_sums("\n".join(f"{n} + 1 = {n + 1}" for n in range(500)))) == MOST_SUMS


def test_the_sample_sessions_raise_no_alarm():
    files = sorted(shared("thought-graph").glob("*.json"))
    texts = []
    for path in files:
        json.loads(path.read_bytes(), object_hook=lambda found: texts.extend(found.values()))
    found = [each for text in texts if isinstance(text, str) for each in stated_sums(text)]
    assert len(files) == 2 and {each.right for each in found} == {True}


def test_each_sum_in_the_manual_has_the_outcome_shown():
    page = (ROOT / "docs" / "reference" / "checks.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(.+?)` \| (slip|no alarm) \|", page)
    assert len(rows) > 5
    assert [(text, "slip" if slips_in(text) else "no alarm") for text, _ in rows] == rows
