import re

from testkit.connections import ROOT
from thoughtlog.adapters.cli.variables import KNOWN
from thoughtlog.adapters.runtime import profiles

PAGE = (ROOT / "docs" / "reference" / "settings.md").read_text("utf-8")
SOURCE = "".join(path.read_text("utf-8") for path in (ROOT / "adapters").rglob("*.py"))
READ = set(re.findall(r'settings\.(?:text|flag|number|path)\("(\w+)"', SOURCE))
READ |= set(re.findall(r'"((?:THOUGHTLOG|EVAL|MCP)_[A-Z_]+)"', SOURCE))


def test_the_page_has_every_variable_that_is_read_and_no_other():
    tables = "".join(re.findall(r"^\|.*", PAGE, re.MULTILINE))
    named = set(re.findall(r"`([A-Z_]{4,})`", tables))
    assert READ - named == {"PATH"}
    assert [name for name in named if name not in SOURCE] == []


def test_doctor_knows_all_our_own_variables():
    assert {name for name in READ if name.startswith("THOUGHTLOG_")} <= set(KNOWN)


def test_the_page_counts_each_profiles_tools():
    stated = dict(re.findall(r"^\| `([a-z-]+)` \| (\d+) \|", PAGE, re.MULTILINE))
    names = [*profiles.PROFILES, "all"]
    assert stated == {name: str(len(profiles.selected(name, ""))) for name in names}
