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
        "Any edit in file:a.py#App.config raises this alarm. Give as basedOn a part, such as "
        "file:a.py#App.config.DEBUG, or lines, as file:a.py:40-60."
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
