"""The lines of an anchor, and their comparison with what git kept."""

import pytest
from msgspec.structs import replace

from thoughtlog.adapters.workspace.excerpts import LONGEST_LINE, MOST_LINES

ACQUIRE = "file:src/db.py#Pool.acquire"
SIGNS = {"kept": " ", "removed": "-", "added": "+", "gap": "…"}


def shown(repo, anchor):
    lines = repo.workspace.excerpt(anchor).lines
    return [f"{SIGNS[line.kind]}{line.number} {line.text.strip()}".rstrip() for line in lines]


def changed(repo, anchor):
    return [line for line in shown(repo, anchor) if line[0] in "+-"]


def test_a_symbol_is_shown_as_it_is_and_then_against_its_commit(repo):
    anchor = repo.workspace.cite("file:src/db.py#Pool.release")
    assert shown(repo, anchor) == [
        " 14 def release(self, connection):",
        " 15 self.idle_slots.append(connection)",
    ]
    repo.edit("MAX_SIZE = 10", "import os\nMAX_SIZE = 20")
    repo.edit("append(", "appendleft(")
    assert shown(repo, anchor) == [
        " 15 def release(self, connection):",
        "-15 self.idle_slots.append(connection)",
        "+16 self.idle_slots.appendleft(connection)",
    ]
    assert repo.workspace.excerpt(anchor).commit == repo.git("rev-parse", "HEAD")


def test_a_range_is_followed_when_lines_above_it_and_in_it_change(repo):
    anchor = repo.workspace.cite("file:src/db.py:10-11")
    repo.edit("MAX_SIZE = 10", "import os\nimport sys\nMAX_SIZE = 10")
    assert shown(repo, anchor)[0] == " 12 if connection is None:"
    repo.edit("is exhausted", "is full")
    assert shown(repo, anchor) == [
        " 12 if connection is None:",
        '-11 raise TimeoutError("pool is exhausted")',
        '+13 raise TimeoutError("pool is full")',
    ]


def test_code_that_is_renamed_moved_or_gone(repo):
    anchor = repo.workspace.cite(ACQUIRE)
    repo.edit("def acquire", "def take")
    assert [line[:11] for line in changed(repo, anchor)] == ["-7 def acqu", "+7 def take"]
    repo.git("checkout", ".")
    repo.git("mv", "src/db.py", "src/pool.py")
    excerpt = repo.workspace.excerpt(anchor)
    assert (excerpt.path, len(excerpt.lines), excerpt.commit) == ("src/pool.py", 6, "")
    repo.git("rm", "-f", "src/pool.py")
    assert [line.split()[0] for line in shown(repo, anchor)] == [f"-{n}" for n in range(7, 13)]


def test_code_cited_before_its_commit_is_compared_only_once_git_has_it(repo):
    repo.edit("timeout=30", "timeout=45")
    anchor = repo.workspace.cite(ACQUIRE)
    repo.edit("timeout=45", "timeout=60")
    assert not changed(repo, anchor)
    assert "timeout=60" in shown(repo, anchor)[0]
    assert "had not been committed" in repo.workspace.excerpt(anchor).remark
    repo.edit("timeout=60", "timeout=45")
    repo.commit()
    repo.edit("timeout=45", "timeout=60")
    assert ["timeout=45" in line for line in changed(repo, anchor)] == [True, False]


@pytest.mark.parametrize(
    ("commit", "cause"),
    [("", "no commit was"), ("--output=x", "no commit was"), ("a" * 40, "not have commit aaaaaaa")],
)
def test_a_commit_that_git_lacks_is_said_to_be_missing(repo, commit, cause):
    anchor = replace(repo.workspace.cite(ACQUIRE), commit=commit)
    repo.edit("timeout=30", "timeout=45")
    assert cause in repo.workspace.excerpt(anchor).remark
    assert not changed(repo, anchor)


def test_nothing_is_read_that_could_not_be_cited(repo, tmp_path):
    anchor = repo.workspace.cite("file:src/db.py")
    (outside := tmp_path / "outside.txt").write_text("private")
    repo.write("secret.txt", "private")
    repo.write("picture.png", b"\0private")
    (repo.root / "link.txt").symlink_to(outside)
    (repo.root / "inner.txt").symlink_to(repo.root / "secret.txt")
    (repo.root / "folder").symlink_to(tmp_path)
    paths = ["../outside.txt", str(outside), "secret.txt", "src/../secret.txt", ".git/config"]
    for path in [*paths, "link.txt", "inner.txt", "folder/outside.txt", "picture.png", "a\0b"]:
        excerpt = repo.workspace.excerpt(replace(anchor, path=path))
        assert (excerpt.lines, bool(excerpt.remark)) == ((), True), path


def test_a_long_file_shows_what_is_around_its_changes_within_bounds(repo):
    repo.write("list.txt", "".join(f"item {n}\n" for n in range(1, 1001)))
    repo.commit()
    anchor = repo.workspace.cite("file:list.txt")
    repo.edit("item 500\n", "other\n", "list.txt")
    lines = shown(repo, anchor)
    assert (lines[0], lines[4:6], lines[-1]) == ("…496", ["-500 item 500", "+500 other"], "…497")
    repo.write("list.txt", "x" * 5000 + "\nnew" * 1000)
    assert len(shown(repo, anchor)) == MOST_LINES + 1
    repo.write("list.txt", "x" * 5000)
    uncommitted = repo.workspace.excerpt(repo.workspace.cite("file:list.txt"))
    assert uncommitted.lines[0].text == "x" * LONGEST_LINE + "…"
