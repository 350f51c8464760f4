"""Code that goes to a base class, another class or another file."""

import pytest

from tests.adapters.workspace.conftest import POOL
from tests.adapters.workspace.test_grounds import ACQUIRE, keep, stale_facts
from thoughtlog.projections.anchors.shapes import Verdict

METHOD = POOL[POOL.index("    def acquire") : POOL.index("    def release")]
MOVED = "Pool.acquire in src/db.py moved to src/base.py#Base.acquire"
GONE = "Pool.acquire is no longer in src/db.py"


def pull_up(code, method=METHOD, heading="from base import Base\nclass Pool(Base):"):
    code.edit(METHOD, "")
    code.edit("class Pool:", heading)
    code.write("src/base.py", f"class Base:\n{method}")


@pytest.mark.parametrize("place", ["repo", "folder"])
@pytest.mark.parametrize(
    ("method", "state", "cause"),
    [
        (METHOD, "moved", MOVED),
        (METHOD.replace("timeout=30", "timeout: int = 30"), "moved", MOVED),
        (METHOD.replace("is None", "is False"), "broken", f"{MOVED} and was edited"),
    ],
    ids=["same", "retyped", "edited"],
)
def test_a_method_is_followed_to_a_base_class(request, place, method, state, cause):
    code = request.getfixturevalue(place)
    anchors = [code.workspace.cite(ACQUIRE), *code.workspace.find("Pool.acquire waits")]
    pull_up(code, method)
    assert code.workspace.check(anchors) == [Verdict(state, cause, "src/base.py", 2)] * 2


@pytest.mark.parametrize(
    "heading",
    [
        "import base\nclass Pool(dict, base.Base[int], metaclass=Meta):",
        "from base import Base as Core\nclass Pool(Core):",
        "from middle import Middle\nclass Pool(Middle):",
        "class Left(Base): ...\nclass Right(Base, Pool): ...\nclass Pool(Left, Right):",
    ],
)
def test_the_base_class_is_found_however_it_is_named(repo, heading):
    repo.write("src/middle.py", "from base import Base\nclass Middle(Base): ...")
    repo.commit()
    anchor = repo.workspace.cite(ACQUIRE)
    pull_up(repo, heading=heading)
    assert repo.verdict(anchor) == Verdict("moved", MOVED, "src/base.py", 2)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "class A:\n x = 1", "class B:\n x = 1\nclass A(B): ..."),
        ("a.ts", "class A { x() {} }", "class B<T> { x() {} }\nclass A extends B<C> {}"),
        ("A.java", "class A { int x; }", "class B { int x; }\nclass A extends B {}"),
        ("a.cpp", "class A { int x; };", "class B { int x; };\nclass A : public B {};"),
    ],
)
def test_a_base_class_in_the_same_file_in_each_language(folder, path, before, after):
    folder.write(path, before + "\n")
    anchor = folder.workspace.cite(f"{path}#A.x")
    folder.write(path, after + "\n")
    verdict = folder.verdict(anchor)
    assert (verdict.state, verdict.cause) == ("moved", f"A.x in {path} moved to {path}#B.x")


def test_the_class_may_have_moved_too(repo):
    anchor = repo.workspace.cite(ACQUIRE)
    pull_up(repo)
    repo.git("mv", "src/db.py", "src/pool.py")
    assert repo.verdict(anchor) == Verdict("moved", MOVED, "src/base.py", 2)


def test_a_text_that_says_where_it_is_defined_breaks(repo):
    anchors = repo.workspace.find("Pool.acquire is defined in db.py")
    repo.edit(METHOD, "")
    repo.edit("class Pool:", f"class Base:\n{METHOD}class Pool(Base):")
    assert [one.state for one in repo.workspace.check(anchors)] == ["broken"]


def test_a_deleted_override_is_no_move(repo):
    repo.write("src/base.py", "class Base:\n    def acquire(self): ...\n")
    repo.commit()
    anchor = repo.workspace.cite(ACQUIRE)
    pull_up(repo, "    def acquire(self): return 1\n")
    assert repo.verdict(anchor) == Verdict("broken", GONE, "src/db.py")


@pytest.mark.parametrize("heading", ["class Pool:", "class Pool(list[Base], kind=Base):"])
def test_in_an_unrelated_class_only_the_same_code_is_pointed_to(repo, heading):
    anchor = repo.workspace.cite(ACQUIRE)
    pull_up(repo, heading=heading)
    cause = f"{GONE}; src/base.py#Base.acquire has its code"
    assert repo.verdict(anchor) == Verdict("broken", cause, "src/base.py", 2)
    repo.edit("30", "60", "src/base.py")
    assert repo.verdict(anchor) == Verdict("broken", GONE, "src/db.py")


def test_a_name_that_was_always_there_is_not_offered_as_the_new_one(repo):
    repo.edit("def release", "def do_acquire")
    repo.commit()
    anchor = repo.workspace.cite(ACQUIRE)
    repo.edit(METHOD, "")
    assert repo.verdict(anchor).cause == GONE


@pytest.mark.parametrize("method", [METHOD, METHOD.replace("30", "60")], ids=["same", "edited"])
def test_reaffirming_cites_the_base_class(repo, agent, method):
    keep(agent, "It waits", basedOn=ACQUIRE)
    pull_up(repo, method)
    reply = agent.call("remember", text="It waits")
    assert reply["facts"][0]["anchors"] == ["file:src/base.py#Base.acquire"]
    assert "warnings" not in reply
    repo.edit("is None", "is False", "src/base.py")
    assert stale_facts(agent) == ["It waits"]


@pytest.mark.parametrize(
    ("ref", "old", "new", "renewed"),
    [
        (ACQUIRE, "def acquire", "def take", "file:src/db.py#Pool.take"),
        (ACQUIRE, "class Pool", "class Lake", "file:src/db.py#Lake.acquire"),
        ("src/db.py:8-11", "MAX_SIZE = 10", "import os\n" * 20, "file:src/db.py:29-31"),
    ],
)
def test_reaffirming_follows_a_new_name_and_moved_lines(repo, agent, ref, old, new, renewed):
    keep(agent, "It waits", basedOn=ref)
    repo.edit(old, new)
    assert keep(agent, "It waits")["anchors"] == [renewed]


def test_reaffirming_edited_lines_does_not_cite_what_has_taken_their_numbers(repo, agent):
    keep(agent, "It raises", basedOn="src/db.py:10-11")
    keep(agent, "It returns", basedOn="src/db.py:12")
    repo.edit("MAX_SIZE = 10\n", "import os\n" * 4)
    repo.edit("is None", "is False")
    repo.edit("        return connection\n", "")
    assert keep(agent, "It raises")["anchors"] == ["file:src/db.py:13-14"]
    assert "no longer rests on" in agent.call("remember", text="It returns")["warnings"][0]
