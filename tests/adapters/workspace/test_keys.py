"""The keys of dict and object literals."""

import pytest

from tests.adapters.workspace.test_grounds import keep, stale_facts
from thoughtlog.kernel import Refusal

APP = """\
class App:
    config = Frozen(
        {
            "DEBUG": False,
            "SIZE": 4093,
            "log.level": {"file": "warn"},
            404: missing,
            Mode.FAST: dict(retries=2),
            f"{prefix}_URL": None,
        }
    )

    def run(self):
        return {"local": 1}
"""


@pytest.mark.parametrize(
    ("path", "text", "given", "key", "inside"),
    [
        ("a.py", APP, "App.config.SIZE", "App.config.SIZE", "4093"),
        ("a.py", APP, "SIZE", "App.config.SIZE", "4093"),
        ("a.py", APP, 'config["SIZE"]', "App.config.SIZE", "4093"),
        ("a.py", APP, "log.level.file", "App.config.log.level.file", "warn"),
        ("a.py", APP, "config.404", "App.config.404", "missing"),
        ("a.py", APP, "FAST.retries", "App.config.Mode.FAST.retries", "2"),
        ("a.py", "X: T = {'a#b': 7, 'c': False}", "X.a#b", "X.a#b", "7"),
        ("a.js", "const o = Object.freeze({a: 7, b: False})", "a", "o.a", "7"),
        ("a.js", "const o = {'x-y': {z: 7}, b: False}", "o.x-y.z", "o.x-y.z", "7"),
        ("a.js", "const o = {port, b: False}", "o.port", "o.port", "port"),
        ("a.js", "module.exports = {db: {port: 7}, b: False}", "port", "db.port", "7"),
        ("a.ts", "export default make({port: 7, b: False} as const)", "port", "port", "7"),
    ],
    ids=lambda value: value[:20],
)
def test_a_key_breaks_by_its_own_value_alone(folder, path, text, given, key, inside):
    folder.write(path, text)
    anchor = folder.workspace.cite(f"file:{path}#{given}")
    assert anchor.symbol == key
    assert folder.workspace.cite(anchor.ref) == anchor
    folder.edit("False", "True, 'NEW': 1", path)
    assert folder.verdict(anchor).state == "unchanged"
    folder.edit(inside, "port: 8" if inside == "port" else "8", path)
    assert folder.verdict(anchor).cause == f"{key} in {path} was edited"


def test_a_key_never_competes_with_a_symbol(folder):
    folder.edit("MAX_SIZE = 10", "MAX_SIZE = 10\nHOOKS = {'acquire': 1, 'open_pool': 2}")
    assert folder.workspace.cite("src/db.py#acquire").symbol == "Pool.acquire"
    found = folder.workspace.find("`acquire` and open_pool in db.py")
    assert [one.symbol for one in found] == ["Pool.acquire", "open_pool"]


@pytest.mark.parametrize("name", ["App.run.local", "prefix", "App.config.SISE"])
def test_a_refusal_shows_how_to_cite_lines(folder, name):
    folder.write("a.py", APP)
    with pytest.raises(Refusal, match=r"Lines are cited as a\.py:40-60\.$") as refused:
        folder.workspace.cite(f"a.py#{name}")
    assert ('"App.config.SIZE"?' in refused.value.message) == name.endswith("SISE")


def test_a_key_is_followed_to_a_base_class_and_missed_when_it_goes(repo):
    repo.write("a.py", APP)
    repo.commit()
    anchor = repo.workspace.cite("a.py#SIZE")
    repo.write("base.py", APP.replace("App", "Base"))
    repo.write("a.py", "class App(Base): ...")
    assert repo.verdict(anchor).cause.endswith("moved to base.py#Base.config.SIZE")
    repo.write("a.py", APP.replace('"SIZE": 4093,', ""))
    assert repo.verdict(anchor).cause == "App.config.SIZE is no longer in a.py"


def test_renewing_the_citation_of_a_dict_shows_how_to_cite_less(repo, agent):
    repo.write("a.py", APP)
    keep(agent, "A cookie is small", basedOn="a.py#App.config")
    repo.edit("False", "True", "a.py")
    assert agent.call("remember", text="A cookie is small")["warnings"] == [
        "Any edit in file:a.py#App.config raises this alarm. Give as basedOn only the part that "
        "matters, as file:a.py#App.config.<name>, or lines, as file:a.py:40-60."
    ]
    keep(agent, "A cookie is small", basedOn="a.py#App.config.SIZE")
    repo.edit("True", "False", "a.py")
    assert not stale_facts(agent)


def test_the_key_that_exports_a_symbol_does_not_hide_its_move(folder):
    folder.write("a.js", "function parseUrl() { return 1 }\nmodule.exports = {parseUrl}")
    anchors = [folder.workspace.cite("a.js#parseUrl"), *folder.workspace.find("parseUrl is fast")]
    folder.write("b.js", "function parseUrl() { return 1 }")
    folder.write("a.js", "const {parseUrl} = require('./b')\nmodule.exports = {parseUrl}")
    assert {(one.state, one.path) for one in folder.workspace.check(anchors)} == {("moved", "b.js")}


@pytest.mark.parametrize(
    ("path", "text", "parts"),
    [
        ("a.js", "function A() { this.f = () => 1 }\nA.prototype.g = function () {}", 1),
        ("a.js", "function A() {}\nObject.assign(A.prototype, {g() {}})", 0),
        ("a.go", "package a\ntype A struct { n int }\nfunc (a *A) G() {}\n", 1),
        ("a.cpp", "class A { int n; void g(); };\nvoid A::g() {}", 1),
        ("a.rs", "struct A { n: u8 }\nimpl A { fn g() {} }", 2),  # citing `A` covers its impls
    ],
)
def test_only_what_a_citation_covers_is_a_part_of_it(folder, path, text, parts):
    folder.write(path, text)
    assert folder.workspace.place_of(folder.workspace.cite(f"{path}#A")).parts == parts


@pytest.mark.parametrize(
    "call",
    [
        "Object.defineProperties(%s.prototype, {host: {get () { return %s }}, b: {value: 0}})",
        "Object.defineProperty(%s.prototype, 'host', {value: %s})",
        "Object.assign(%s.prototype, base, {host () { return %s }, b: 0})",
        "Object.assign(%s, {'host': %s, b: 0})",
        "(() => { Object.assign(%s.prototype, {host: %s}) })()",
    ],
)
def test_a_member_that_a_call_defines_is_cited_under_its_owner(folder, call):
    folder.write("a.js", f"function A () {{}};\n{call % ('A', 7)};\n{call % ('B', 8)}")
    anchor = folder.workspace.cite("a.js#A.prototype.host")
    assert anchor == folder.workspace.cite("a.js#A.host")
    folder.edit("8", "9", "a.js")
    assert folder.verdict(anchor).state == "unchanged"
    folder.edit("7", "6", "a.js")
    assert folder.verdict(anchor).cause == "A.host in a.js was edited"


def test_such_a_call_changes_no_other_name_or_digest(folder):
    text = "const A = {port}\nObject.assign(A, {port: 1, host: 2, run () {}})"
    folder.write("a.js", text)
    folder.write("b.js", text.replace("assign", "other"))
    for name in ("A", "A.port", "host", "run"):
        ours, plain = (folder.workspace.cite(f"{path}#{name}") for path in ("a.js", "b.js"))
        assert (ours.symbol, ours.digest) == (plain.symbol, plain.digest)


@pytest.mark.parametrize(
    ("path", "text", "name", "advice"),
    [
        ("a.js", "const {parse: parseType} = require('x')\nvar parseTypes", "parseType", "uses it"),
        ("a.js", "const {parse: read} = require('./types')", "read", "at file:types.js#parse."),
        ("a.py", "from db import open_pool", "open_pool", "at file:src/db.py#open_pool."),
        ("a.py", "from db import Pool as P", "P.acquire", "at file:src/db.py#Pool.acquire."),
        ("a.py", "from other import open_pool", "open_pool", "uses it"),
    ],
)
def test_an_imported_name_is_refused_as_such(folder, path, text, name, advice):
    folder.write("types.js", "function parse () {}")
    folder.write(path, text)
    with pytest.raises(Refusal, match="is only imported or used in that file") as refused:
        folder.workspace.cite(f"{path}#{name}")
    assert advice in refused.value.message
    assert "Did you mean" not in refused.value.message
