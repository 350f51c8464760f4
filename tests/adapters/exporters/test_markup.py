"""Markdown in a step's text, and the changes between two versions of it."""

import re
from html import unescape

import pytest

from testkit.pages import html_of
from thoughtlog.adapters.exporters.markup import plain_text
from thoughtlog.adapters.exporters.viewer.difference import changes
from thoughtlog.adapters.exporters.viewer.markdown import as_html, formatted

FORMULAS = [
    "a*b*c",
    "2 * 3 * 4 and x**2 + y**2",
    "(a+b)*(c+d)*(e+f)",
    "call __init__ on snake_case_name",
    "f(*args, **kwargs) then g(**options)",
    "*.py and src/* or **/*.js and docs/**",
    "about ~5 to ~7, |x| + |y|",
]
PLAIN = [
    *FORMULAS,
    "not _private or class_",
    r"C:\Users\*\x, \\server and \(x\) with \d+\.\d+",
    "one\ntwo\n  indented `\n\nthree",
    "# of users = 5\n> 5 ms is slow\n>>> 1 + 1",
    "R&D &amp; &copy; <b>x</b> a[i](j) `",
    "[1]: https://example.com/paper",
    "[x](javascript:alert(1)) <javascript:alert(1)>",
    "| a |\n|---|\n| one | a cell too many |",
]


def words(html):
    return unescape(re.sub("<[^>]+>", "", html.replace("</p><p>", "\n\n")))


@pytest.mark.parametrize("text", PLAIN)
def test_plain_text_stays_as_it_was_typed(text):
    assert words(str(formatted(text))) == text
    assert set(re.findall(r"<(\w+)", formatted(text))) <= {"p"}
    assert plain_text(text).split() == text.split()


@pytest.mark.parametrize("text", FORMULAS)
def test_an_answer_keeps_its_formulas_too(text):
    assert words(str(as_html(text))).strip() == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Note:** *very* `a*b`", "<p><strong>Note:</strong> <em>very</em> <code>a*b</code></p>"),
        ("这是**重点**内容", "<p>这是<strong>重点</strong>内容</p>"),
        ("## Plan\nGo", "<h3>Plan</h3><p>Go</p>"),
        ("1. a\n5. b", '<ol><li value="1">a</li><li value="5">b</li></ol>'),
        ("+ a\n- b", '<ul class="plus"><li>a</li></ul><ul class="minus"><li>b</li></ul>'),
    ],
)
def test_markdown_is_formatted_and_keeps_its_numbers_and_signs(text, html):
    assert formatted(text) == html


def test_an_excerpt_has_the_words_without_the_marks():
    text = "## Costs\n| Queue | Cost |\n|---|--:|\n| **SQS** | $4 |\n\n* one\n\n```sh\nmake\n```"
    assert plain_text(text) == "Costs\nQueue, Cost\nSQS, $4\none\nmake"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$1,200,000", "$1,500,000"),
        ("3.14", "3.15"),
        ("1 200 000", "1 500 000"),
        ("-5%", "5%"),
        ("1.5e-3", "1.5e-4"),
        ("1.200,50", "1.200,75"),
        ("2.5ms", "2.7ms"),
        ("10:30", "10:45"),
    ],
)
def test_a_number_changes_as_a_whole(old, new):
    assert changes(f"It is {old}.", f"It is {new}.") == f"It is <del>{old}</del><ins>{new}</ins>."


def test_a_change_in_a_table_or_a_list_is_marked_in_its_place():
    head = "| Queue | Cost |\n|---|---|\n"
    html = changes(f"{head}| SQS | 4 |\n\n* <a>", f"{head}| SQS | 6 |\n| NATS | 1 |\n\n* <a>\n* b")
    assert "<tr><td>SQS</td><td><del>4</del><ins>6</ins></td></tr>" in html
    assert "<tr><td><ins>NATS</ins></td><td><ins>1</ins></td></tr>" in html
    assert html.endswith("<ul><li>&lt;a&gt;</li><li><ins>b</ins></li></ul>")
    assert changes("Same", "Same\n\n* new") == "<p>Same</p><ul><li><ins>new</ins></li></ul>"


def test_a_bayesian_step_marks_what_was_assumed_and_keeps_beliefs_apart_from_evidence(store):
    reply = store.call(
        "deepthinking_probabilistic",
        mode="bayesian",
        thought="The detector fired.",
        thoughtNumber=1,
        totalThoughts=1,
        nextThoughtNeeded=False,
        priorProbability=0.2,
        likelihood=0.8,
        evidence=["It fired"],
    )
    html = html_of(store, reply["sessionId"])
    assert "<strong>Assumed</strong> P(E|not H) was not given" in html
    nodes = re.findall(r'<g class="node.*?</g>', html)
    prior, evidence, posterior = (" ".join(re.findall(">([^<]+)</text>", one)) for one in nodes)
    assert (prior, posterior) == ("Prior 0.2", "Posterior 0.5")
    assert evidence == "It fired P(E|H) 0.8, P(E|not H) 0.2 (assumed)"
