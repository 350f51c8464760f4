"""The tables of docs/reference/formulas.md say what the code does."""

import re

from testkit.connections import ROOT
from thoughtlog.kernel.reasoning.solvers.formulas.evaluate import evaluate
from thoughtlog.kernel.reasoning.solvers.formulas.expressions import parse_expression
from thoughtlog.kernel.reasoning.solvers.logic.argument import judge

PAGE = (ROOT / "docs" / "reference" / "formulas.md").read_text(encoding="utf-8")


def test_each_expression_has_the_value_shown():
    rows = re.findall(r"(?m)^\| `(.+?)` \| (-?[\d.]+) \|", PAGE)
    assert len(rows) > 5
    for text, value in rows:
        assert evaluate(parse_expression(text)) == float(value), text


def test_each_argument_has_the_verdict_shown():
    verdicts = {"valid": True, "invalid": False, "not checked": None}
    rows = re.findall(rf"(?m)^\| `(.+)` \| `(.+)` \| ({'|'.join(verdicts)}) \|", PAGE)
    assert len(rows) > 5
    for premises, conclusion, verdict in rows:
        assert judge(premises.split("`; `"), conclusion).valid is verdicts[verdict], premises
