"""How much of the code a citation stands for: not its hints, only its key, also what it calls."""

import tomllib

import pytest

from tests.adapters.workspace.test_grounds import ACQUIRE, keep, stale_facts

PROJECT = '''\
[project]
name = "pool"
readme = """
[fake]
version = 1
"""
dependencies = [
    "httpcore==1.*",
]
requires-python = ">=3.8"

[tool.ruff.lint]
select = ["E"]
'''
PACKAGE = '{\n  "name": "a",\n  "scripts": {\n    "test": "jest"\n  },\n  "version": "1.0.0"\n}\n'
STUB = "@t.overload\ndef f(a: int) -> int: ...\n"
ABC = "from collections.abc import Set"
FLOW = "on: push\njobs:\n  test:\n    steps:\n    - run: make\n  lint:\n    image: ruff\n"


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("def f(a, b=1): return a", "def f(a: int, b: int = 1) -> int: return a", "retyped"),
        ("def f(a: Optional[A]):\n x = a", "def f(a: 'A | None'):\n x: A = a", "retyped"),
        ("@property\ndef f(a) -> A: g()", "@property\ndef f(a) -> B: g()", "retyped"),
        ("def f(a: int = 1): return a", "def f(a: float = 2): return a", "broken"),
        ("@app.get('/')\ndef f(a: int): g()", "@app.get('/')\ndef f(a: str): g()", "broken"),
        ("def f(a: Annotated[int, Le(1)]): g()", "def f(a: Annotated[int, Le(2)]): g()", "broken"),
        ("class f:\n a: int", "class f:\n a: str", "broken"),
        ("def f():\n class A:\n  a: int", "def f():\n class A:\n  a: str", "broken"),
        ("def f(a): g()", f"{STUB}{STUB}def f(a): g()", "retyped"),
        (f"{STUB}def f(a): g()", "def f(a): g()", "retyped"),
        (f"{STUB}def f(a): g()", f"{STUB}def f(a): h()", "broken"),
        ("def f(a): g()", STUB.replace("...", "h()") + "def f(a): g()", "broken"),
        (STUB * 2, STUB + STUB.replace("(a", "(b"), "broken"),
        ("def f(a): g()", "@jit.overload(g)\ndef f(a): h()\ndef f(a): g()", "broken"),
        (
            f"{ABC} as _Set\ndef f(): g(_Set)",
            "import collections.abc as c\ndef f(): g(c.Set)",
            "retyped",
        ),
        (
            f"{ABC}\ndef f(): g(Set)",
            "from collections import (\n abc,\n)\ndef f(): g(abc.Set)",
            "retyped",
        ),
        (f"{ABC}\ndef f(): g(Set)", "import typing as t\ndef f(): g(t.Set)", "broken"),
        (f"{ABC}\ndef f(): g(Set=1)", f"{ABC} as S\ndef f(): g(S=1)", "broken"),
        (
            "from conf import DEBUG\ndef f(): g(DEBUG)",
            "import conf\ndef f(): g(conf.DEBUG)",
            "broken",
        ),
    ],
)
def test_type_hints_break_a_citation_only_where_they_may_act(folder, old, new, state):
    folder.write("a.py", old)
    anchor = folder.workspace.cite("a.py#f")
    folder.write("a.py", new + "\n")
    assert folder.verdict(anchor).state == folder.reopened().check([anchor])[0].state == state


@pytest.mark.parametrize(
    ("path", "text", "key", "outside", "inside"),
    [
        ("p.toml", PROJECT, "project.dependencies", (">=3.8", ">=3.9"), ("==1.*", "==2.*")),
        ("p.toml", PROJECT, "readme", ('"pool"', '"pond"'), ("version = 1", "version = 2")),
        ("p.toml", PROJECT, "tool.ruff", (">=3.8", ">=3.9"), ('"E"', '"F"')),
        ("p.json", PACKAGE, "scripts.test", ('"jest"', '"jest",\n    "b": "c"'), ("jest", "tap")),
        ("p.yml", FLOW, "jobs.test", ("ruff", "black"), ("make", "tox")),
    ],
)
def test_a_key_of_a_settings_file_can_be_cited(folder, path, text, key, outside, inside):
    folder.write(path, text)
    anchor = folder.workspace.cite(f"file:{path}#{key}")
    folder.edit(*outside, path)
    assert folder.verdict(anchor).state == "unchanged"
    folder.edit(*inside, path)
    assert folder.verdict(anchor).broken


def test_the_keys_of_a_toml_file_are_those_that_tomllib_reads():
    from thoughtlog.adapters.workspace.keys import keys_in

    def names(table, prefix=""):
        for key, value in table.items():
            yield prefix + key
            yield from names(value, f"{prefix}{key}.") if isinstance(value, dict) else ()

    found = {key.name for key in keys_in("p.toml", PROJECT.split("\n"))}
    assert found == set(names(tomllib.loads(PROJECT)))


def test_a_fact_about_a_wrapper_follows_what_it_calls(repo, agent):
    repo.write("src/codec.py", "def encode(text):\n    return text.replace(' ', '%20')\n")
    repo.write("src/other.py", "def encode(text):\n    return text\n")
    repo.write("src/url.py", "from codec import encode\n\ndef query(q):\n    return encode(q)\n")
    repo.commit()
    kept = keep(agent, "A space is escaped", basedOn="src/url.py#query")
    assert kept["anchors"] == ["file:src/url.py#query", "file:src/codec.py#encode"]
    repo.edit("%20", "+", "src/codec.py")
    assert "[its code was edited] A space is escaped" in agent.text("resume")
    repo.write("src/codec.py", "LIMIT = 1\n")
    repo.edit("from codec", "from urllib.parse", "src/url.py")
    repo.commit()
    (hit,) = agent.call("recall", query="space")["hits"]
    assert hit["code"][0]["cause"] == "encode is no longer in src/codec.py"
    assert not stale_facts(agent)


HELPERS = """\
from limits import TTL
logger = make_logger()
PATTERN = compile("a")
timeout = 1
Alias = int
Item = TypeVar("Item")
class Other: ...
def sha1(data): return hashlib.sha1(data)
"""


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("class A:\n  x = staticmethod(sha1)", ["a.py#sha1"]),
        ("class A:\n  BASE = 2\n  x = BASE * TTL", ["a.py#A.BASE", "limits.py#TTL"]),
        ("A = {'x': sha1, 'y': timeout}", ["a.py#sha1"]),
        ("def x(a): return PATTERN.match(a) or Other()", ["a.py#Other", "a.py#PATTERN"]),
        ("def x(timeout: Alias): logger.info(timeout, isinstance(self.sha1, Other))", []),
        ("@route\ndef x(a: Item): return a", []),
        ("def x():\n  timeout = 2\n  return [sha1 for sha1 in timeout]", []),
    ],
)
def test_a_short_symbol_stands_for_the_functions_and_constants_it_refers_to(folder, text, used):
    folder.write("limits.py", "TTL = 60\n")
    folder.write("a.py", HELPERS + text)
    found = folder.workspace.delegates(folder.workspace.cite("a.py#x"))
    assert [one.ref for one in found] == [f"file:{ref}" for ref in used]


def test_a_fact_about_an_alias_reads_edited_when_its_function_is(repo, agent):
    repo.write("a.py", HELPERS + "digest = staticmethod(sha1)\n")
    keep(agent, "Cookies are signed weakly", basedOn="a.py#digest")
    repo.edit("hashlib.sha1", "hashlib.sha256", "a.py")
    assert "[its code was edited] Cookies are signed weakly" in agent.text("resume")


def test_renewing_the_citation_of_a_whole_file_advises_a_narrower_one(repo, agent):
    keep(agent, "It waits", basedOn=ACQUIRE)
    keep(agent, "It pools", basedOn="src/db.py")
    repo.edit("timeout=30", "timeout=60")
    assert "warnings" not in agent.call("remember", text="It waits")
    assert "Any edit in file:src/db.py " in agent.call("remember", text="It pools")["warnings"][0]


IMPLS = {
    "py": "class Impl:\n  def run(self, a): return a\n",
    "js": "function Impl () {}\nImpl.prototype.run = function (a) { return a }\n",
    "go": "package a\nfunc (i *Impl) run(a int) int { return a }\n",
    "rs": "impl Impl { fn run(&self, a: u8) -> u8 { a } }\n",
    "java": "class Impl { int run(int a) { return a; } }\n",
}


@pytest.mark.parametrize(
    ("suffix", "text", "symbol", "forwards"),
    [
        ("js", "function x (a) { return this[kImpl].run(a) }", "x", True),
        ("js", "const x = async (impl, ...a) => await impl.run(...a)", "x", True),
        (
            "py",
            "class A:\n  def run(self, a):\n    'Doc'\n    return self._i.run(a)",
            "A.run",
            True,
        ),
        ("py", "class A(Impl):\n  async def x(self): await self.run('(')", "x", True),
        ("go", "func (w *W) x(a int) int { return w.impl.run(a) }\n", "x", True),
        ("rs", "impl W { fn x(&self) -> u8 { self.inner.run(1) } }", "x", True),
        ("java", "class W { Impl i; int x() { return i.run(1); } }", "x", True),
        ("js", "function x (a) { a += 1; return this.i.run(a) }", "x", False),
        ("js", "function x (a) { if (a) { return this.i.run(a) } }", "x", False),
        ("py", "def x(a):\n  if a: return a.run()", "x", False),
        ("py", "def x(a): return a.run() + 1", "x", False),
        ("py", "def x(a): return subprocess.run(a)", "x", False),
        ("py", "  def x(self): return self._thread.run()", "x", False),
        ("py", "class B:\n  def run(self): ...\ndef x(a): return a.run()", "x", False),
    ],
)
def test_a_pure_forwarder_stands_for_the_member_it_calls(folder, suffix, text, symbol, forwards):
    folder.write(f"a.{suffix}", IMPLS[suffix] + text)
    found = folder.workspace.delegates(folder.workspace.cite(f"a.{suffix}#{symbol}"))
    assert [one.symbol for one in found] == ["Impl.run"] * forwards


def test_a_declared_member_that_a_text_only_mentions_is_retyped_until_it_goes(folder):
    folder.write("a.d.ts", "interface RouteOptions {\n  onError?: Hook<A>\n}\n")
    texts = ("onError runs once", "RouteOptions.onError is a hook", "a.d.ts types onError")
    anchors = [folder.workspace.find(text)[0] for text in texts]
    folder.edit("<A>", "<A, B>", "a.d.ts")
    assert [folder.verdict(one).state for one in anchors] == ["retyped", "edited", "edited"]
    folder.edit("onError", "onFault", "a.d.ts")
    assert folder.verdict(anchors[0]).broken


def test_why_says_what_ties_a_fact_to_code_that_it_does_not_cite(repo, agent):
    repo.write("a.py", HELPERS + "digest = staticmethod(sha1)\n")
    fact = keep(agent, "open_pool signs weakly", basedOn="a.py#digest")["id"]
    repo.edit("hashlib.sha1", "hashlib.sha256", "a.py")
    repo.edit("size=", "most=")
    told = agent.text("why", ref=fact)
    assert "The cited code uses sha1: sha1 in a.py was edited (line 8)." in told
    assert "The text names open_pool: open_pool in src/db.py was edited" in told
    repo.edit("def open_pool", "def connect")
    told = agent.text("why", ref=fact)
    assert "is stale" in told
    assert "The text names open_pool: open_pool is no longer in src/db.py" in told


def test_the_changes_tell_where_broken_code_is_today(repo, agent):
    repo.write("a.py", code := "def send(retry_limit):\n    return 1\n")
    fact = keep(agent, "`send` in a.py takes `retry_limit`")["id"]
    for blank_lines in (0, 5):
        repo.write("a.py", "\n" * blank_lines + code.replace("retry", "time"))
        [cause] = [one for one in agent.text("why", ref=fact).splitlines() if "no longer" in one]
        assert cause.startswith("The text names send: ")
        assert cause.endswith(f"(line {blank_lines + 1}).")
        [change] = agent.call("memory_query", stale=True)["changes"]
        assert change["was"].endswith(f"(line {blank_lines + 1})")
