import json
import shutil
import uuid
from hashlib import sha256

import pytest

from tests.adapters.bundles.sync.team import settle
from thoughtlog.adapters.audit.redaction.redacting import redact
from thoughtlog.adapters.audit.redaction.secret import Secret
from thoughtlog.adapters.bundles.sync.folder import File
from thoughtlog.kernel import Refusal

SESSION, OTHER = str(uuid.UUID(int=1)), str(uuid.UUID(int=2))


@pytest.fixture
def file(ann):
    """A session, a task, an entity and a fact, on lines 2 to 5."""
    session = ann.call("begin_thinking", problem="Which queue?")["sessionId"]
    ann.plan("Measure the load", basedOn=[f"{session}#n1"])
    ann.remember("Orders peak at 50 a second \u2028 naïve 🙂")
    ann.sync()
    (path,) = ann.folder.iterdir()
    return path


def write_changes(path, *changes):
    """By docs/internals/store-format.md, without the product's writer."""
    lines = ['{"format":"thoughtlog-sync","version":1}']
    for change in changes:
        rest = f'"last":true,"change":{json.dumps(change)}}}'
        check = sha256(f"{lines[-1]}\n{rest}".encode()).hexdigest()[:16]
        lines.append(f'{{"check":"{check}",{rest}')
    path.write_text("\n".join(lines) + "\n")


def refusal(member):
    """The message of a sync that must change nothing, here or in the folder."""
    member.remember("Waiting to be sent")
    before = member.runtime.now().head, member.files()
    with pytest.raises(Refusal) as caught:
        member.sync()
    assert (member.runtime.now().head, member.files()) == before
    return caught.value.message


def change(event, **fields):
    return {"event": f"{event}.changed", "id": OTHER, "time": 1, "agent": "eve"} | fields


def fact(**fields):
    said = {"ref": "f_00000000", "name": "A", "text": "B", "author": "eve", "stated": 1}
    return change("fact", **said | fields)


def task(**fields):
    said = {"ref": "t", "description": "A", "author": "eve", "created": 1, "updated": 1}
    return change("task", **said | fields)


def opening(*more, **fields):
    opened = {"event": "session.opened", "title": "A", "problem": "A", "id": SESSION}
    step = {"id": "n1", "type": "root", "title": "A", "content": "A"} | fields
    return change(
        "session", ref=SESSION, events=[opened, {"event": "step.added", "step": step}, *more]
    )


def imported(name, revision_of=None):
    step = {"id": name, "type": "evidence", "title": "A", "content": "A"}
    return {"step": step | ({"revision_of": revision_of} if revision_of else {}), "time": 1}


DAMAGE = {
    "cut within a line": (lambda lines: [*lines[:4], lines[4][:60]], 5),
    "cut after a line": (lambda lines: lines[:3], 3),
    "edited": (lambda lines: [line.replace(b"Measure", b"Ignore") for line in lines], 3),
    "a line removed": (lambda lines: lines[:2] + lines[3:], 3),
    "a conflict marker": (lambda lines: [*lines[:4], b"<<<<<<< HEAD\n", lines[4]], 5),
    "emptied": (lambda lines: [], 1),
    "a later version": (lambda lines: [lines[0].replace(b"1", b"2"), *lines[1:]], 1),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_refused_by_line_also_where_it_was_read_before(member, ann, file, name):
    damage, line = DAMAGE[name]
    file.write_bytes(b"".join(damage(file.read_bytes().splitlines(keepends=True))))
    for one in (member("bob", ann.folder), ann):
        assert f"{file}, line {line}: " in refusal(one)


HOSTILE = [
    fact(ref="../../x"),
    fact(stated=10**18),
    fact(based_on=["n1"]),
    fact(parents=[SESSION]),
    fact(parents=[OTHER]),
    fact(end={"until": 1, "successor": "f_11111111"}),
    fact(found={"ids": ["f0123456789ab"]}),
    fact(unknown=1),
    change("fact", ref="f_00000000"),
    task(status="owned"),
    task(parent="nobody"),
    opening(parents=["n1"]),
    opening(parents=["n9"]),
    opening(data={"n": 10**30}),
    opening(data={"deep": json.loads("[" * 200 + "]" * 200)}),
    opening({"event": "conflict.settled", "kept": "n1", "dropped": "n1"}),
    opening({"event": "session.restarted"}),
    opening({"event": "steps.imported", "time": 1, "steps": [imported("a", "b"), imported("b")]}),
    {"event": "folder.synced", "folder": ""},
]


def test_a_hostile_line_is_refused_and_the_sound_ones_are_not_applied(member, ann, file):
    bob, path = member("bob", ann.folder), ann.folder / "z.jsonl"
    for hostile in HOSTILE:
        write_changes(path, task(ref="sound"), hostile)
        assert f"{path}, line 3: " in refusal(bob), hostile
    write_changes(path, fact(), fact(text="Another"))
    assert "line 3: another change has the same id" in refusal(bob)
    write_changes(path, fact(), task(), opening())
    bob.sync()
    assert (bob.memory.observation("f_00000000").text, bob.board["t"].agent) == ("B", "eve")
    assert SESSION in bob.sessions


def test_a_file_cannot_write_into_another_project(member, ann, file):
    assert "in another project" in refusal(member("ann", ann.folder, THOUGHTLOG_PROJECT="other"))


def test_a_byte_order_mark_and_crlf_are_read_and_kept(member, ann, file):
    file.write_bytes(converted := b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert not ann.sync().sent
    ann.remember("Later")
    ann.sync()
    (content,) = ann.files().values()
    assert content.startswith(converted)
    assert content.count(b"\n") == content.count(b"\r\n") == 6
    (bob := member("bob", ann.folder)).sync()
    assert bob.shown() == ann.shown()


def test_a_kill_between_the_commit_and_the_file_loses_nothing(ann, bob, file, monkeypatch):
    def killed(self):
        raise KeyboardInterrupt

    fact = ann.remember("Later")
    with monkeypatch.context() as patched:
        patched.setattr(File, "save", killed)
        with pytest.raises(KeyboardInterrupt):
            ann.sync()
    settle(ann, bob)
    assert bob.memory.holds(fact)


def test_a_copy_of_a_store_writes_a_file_of_its_own(member, ann, file, tmp_path):
    ann.remember("In both, and not yet sent")
    ann.think(next(iter(ann.sessions)), "So is this")
    shutil.copytree(tmp_path / "ann", tmp_path / "copy")
    copy = member("copy", THOUGHTLOG_PROJECT="ann's")
    copy.pull(ann)
    facts = ann.remember("Here"), copy.remember("There")
    assert not any(report.conflicts for report in settle(ann, copy))
    assert ann.shown() == copy.shown()
    assert all(map(ann.memory.holds, facts))


def test_a_store_that_was_restored_gets_back_what_it_had_sent(member, ann, file, tmp_path):
    shutil.copytree(tmp_path / "ann", tmp_path / "backup")
    fact = ann.remember("After the backup")
    ann.sync()
    ann.store.close()
    shutil.rmtree(tmp_path / "ann")
    (tmp_path / "backup").rename(tmp_path / "ann")
    restored, content = member("ann"), file.read_bytes()
    restored.remember("After the restore")
    assert restored.sync().sent == {"fact": 1}
    assert restored.memory.holds(fact)
    assert file.read_bytes() == content


def test_a_likely_secret_stops_the_sync_until_it_is_redacted(ann, bob):
    token = "ghp_" + "R8kq2LmZ7xWv4NcT9bHy3JdF6sGa1PeU5oXi"
    fact = ann.remember(f"CI logs in with {token}")
    message = refusal(ann)
    assert f"a GitHub token in the fact {fact}" in message
    assert token not in message
    redact(ann.runtime, ann.store.caller, Secret(token))
    settle(ann, bob)
    assert bob.memory.observation(fact).text.startswith("CI logs in with [redacted-")


def test_redacted_text_neither_returns_nor_leaves(member, ann, bob, tmp_path):
    ann.remember("The host is called zanzibar", about="zanzibar")
    settle(ann, bob)
    redact(ann.runtime, ann.store.caller, Secret("zanzibar"))
    bob.call("begin_thinking", problem="Restart zanzibar?")
    bob.remember("It is old", about="zanzibar")
    assert "still holds a text that was redacted" in settle(ann, bob)[0].warnings[0]
    assert (len(ann.sessions), [one.size for one in ann.memory.entities()]) == (1, [2])
    assert b"zanzibar" not in (tmp_path / "ann" / "thoughtlog" / "data.mdb").read_bytes()
    (fresh := member("ann", tmp_path / "fresh")).sync()
    assert b"zanzibar" not in b"".join(fresh.files().values())
    (cyd := member("cyd", fresh.folder)).sync()
    assert cyd.shown() == ann.shown()
