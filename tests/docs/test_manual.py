"""The manual's examples run, what it names exists, and its generated pages are current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache

import pytest
from markdown_it import MarkdownIt

from testkit.connections import ROOT, environment
from testkit.forking import quick_command
from tests.docs.generate import sources

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
OWN_PATH = re.compile(
    r"(kernel|projections|adapters|tests|testkit|benchmarks|docs|deploy|src|\.ci)/[\w./-]*"
)
RUNNABLE = re.compile(r"(\w+=\S* )*(\w+=\$\()?thoughtlog\b|export \w+=")
markdown = MarkdownIt().enable("table")


@cache
def tokens(page):
    blocks = markdown.parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fenced(page, language):
    return [one.content for one in tokens(page) if one.type == "fence" and one.info == language]


def commands(page):
    pending = ""
    for line in "".join(fenced(page, "sh")).splitlines(keepends=True):
        pending += line
        try:
            shlex.split(pending.rstrip("\n"), comments=True)
        except ValueError:  # an open quote or a final backslash: it goes on in the next line
            continue
        if RUNNABLE.match(pending):
            yield pending
        pending = ""


def anchors(page):
    found = tokens(page)
    titles = [found[at + 1].content for at, one in enumerate(found) if one.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.mark.skipif(os.name == "nt" or not shutil.which("jq"), reason="needs bash and jq")
@each([page for page in PAGES if any(commands(page))])
def test_the_commands_run(page, tmp_path):
    command = shlex.join(quick_command(environment(tmp_path)))
    prelude = f'set -eo pipefail\nthoughtlog() {{ {command} "$@"; }}\nset -x\n'
    run(["bash", "-c", prelude + "".join(commands(page))], tmp_path)


@each([page for page in PAGES if fenced(page, "python")])
def test_the_python_runs(page, tmp_path):
    run([sys.executable, "-c", "\n".join(fenced(page, "python"))], tmp_path)


def run(command, folder):
    options = {"cwd": folder, "env": environment(folder), "input": "", "encoding": "utf-8"}
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert done.returncode == 0, done.stderr


@each(PAGES)
def test_links_and_paths_lead_somewhere(page):
    missing = []
    for token in tokens(page):
        link = token.attrGet("href") or token.attrGet("src")
        if link and "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                missing.append(link)
        elif token.type == "code_inline" and OWN_PATH.fullmatch(token.content):
            missing += [] if (ROOT / token.content).exists() else [token.content]
    assert not missing


def test_the_readme_leads_to_every_page():
    linked = {token.attrGet("href") for token in tokens(ROOT / "README.md")}
    assert {page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/*/*.md")} <= linked


@pytest.mark.parametrize("source", sources(), ids=lambda source: source.__name__)
def test_generated_pages_are_current(source):
    for path, text in source.pages().items():
        assert (ROOT / path).read_text(encoding="utf-8") == text, f"{path}: run `make docs`"
