"""What a hook tells when the model reads or edits a file."""

import json
import os
import time

import pytest

from tests.adapters.cli.hooks.support import ACQUIRE, CODE, SLOT
from thoughtlog.adapters.cli.hooks.events import read_event
from thoughtlog.adapters.workspace.files import WorkingFiles


def test_an_edit_tells_all_that_it_broke(shop):
    (other := shop.root / "other.py").write_text("def flush_queue(batch_size):\n    pass\n")
    shop.remember("flush_queue takes batch_size.")
    slot = shop.remember(SLOT)
    shop.store.call("plan_tasks", tasks=[{"description": "Tune the wait", "basedOn": [slot]}])
    steps = [{"key": "a", "type": "conclusion", "content": "Raise wait_seconds of acquire_slot."}]
    session = shop.store.call("record_reasoning", problem="Slow?", steps=steps)["sessionId"]
    shop.pool.write_text(f"# A comment.\n{CODE}")
    assert not shop.after("Edit")
    other.write_text("")
    shop.break_code()
    told = shop.after("Edit")
    assert SLOT in told
    assert "[stale] Tune the wait (maria, " in told
    assert f"conclusion {session[:8]}#n2 [stale] Slow?: Raise wait_seconds" in told
    assert "flush_queue" not in told


def test_a_start_reads_only_the_files_that_changed_since_the_last(shop):
    shop.remember(SLOT)
    time.sleep(0.2)  # a file that was only just written is always read
    assert SLOT in shop.hook("SessionStart")
    with shop.patch.context() as patch:
        patch.setattr(WorkingFiles, "source", lambda *_: pytest.fail("A file was read."))
        assert "[stale]" not in shop.hook("SessionStart", session_id="s2")
    shop.pool.write_text(CODE.replace("wait_seconds", "wait_minutes"))
    time.sleep(0.2)
    for name in ("s3", "s4"):
        assert "[stale]" in shop.hook("SessionStart", session_id=name)


def test_a_read_tells_what_cites_the_file_and_nothing_of_other_files(shop, tmp_path):
    shop.remember("Waiting is bounded.", basedOn=["file:pool.py#acquire_slot"])
    assert not shop.after("Read", tmp_path / "pool.py")
    assert not shop.after("Read", shop.root / "other.py")
    assert "Waiting is bounded." in shop.after("Read")


@pytest.mark.parametrize(
    ("command", "read", "edited"),
    [
        ("cat a.py 'b c.py' | head -5", ["a.py", "b c.py"], []),
        ("sed -i 's/x/y/' a.py && git rm src/b.py", [], ["a.py", "src/b.py"]),
        ("cat >a.py <<EOF", [], ["a.py"]),
        ("git status", [], []),
    ],
)
def test_a_shell_command_reads_or_may_edit_the_files_that_it_names(shop, command, read, edited):
    sent = shop.event("PostToolUse", tool_name="Bash", tool_input={"command": command})
    event = read_event(json.dumps(sent).encode())
    expected = [tuple(shop.root / name for name in names) for names in (read, edited)]
    found = [tuple(one.path for one in event.read), event.edited] if event else [(), ()]
    assert found == expected


@pytest.mark.parametrize(
    ("given", "runs"),
    [
        ({"offset": 5, "limit": 3}, [(5, 7)]),
        ({"offset": 90}, [(90, 100)]),
        ({"limit": 3}, [(1, 3)]),
        ({"start_line": 5, "end_line": 7}, [(5, 7)]),
        ({"startLine": 5, "endLine": 700}, [(5, 100)]),
        ({"offset": -5, "limit": 2}, [(1, 100)]),
        ({"offset": "x", "limit": None}, [(1, 100)]),
        ("sed -n 5,7p a.py", [(5, 7)]),
        ("sed -n '5,+2p;20p; 90,$p;' a.py", [(5, 7), (20, 20), (90, 100)]),
        ("sed -n -e 5p -e '/^def /,+3p' a.py", [(1, 100)]),
        ("sed 5,7p a.py", [(1, 100)]),
        ("nl -ba a.py | sed -n '5,7p'", [(5, 7)]),
        ("head a.py && head -n -3 a.py; head -4 a.py b.py", [(1, 10), (1, 97), (1, 4), (1, 4)]),
        ("head -n 50 a.py | tail -n5", [(46, 50)]),
        ("tail -n +98 a.py || head -1", [(98, 100)]),
        ("head -c 20 a.py", [(1, 100)]),
        ("cat a.py | grep x | head -5", [(1, 100)]),
        ("cat a.py b.py | tail -5", [(1, 100), (1, 100)]),
    ],
)
def test_the_lines_that_were_read(given, runs):
    tool, given = ("Bash", {"command": given}) if isinstance(given, str) else ("Read", given)
    sent = {"hook_event_name": "PostToolUse", "tool_name": tool}
    event = read_event(json.dumps(sent | {"tool_input": given | {"path": "a.py"}}).encode())
    assert [(lines[0], lines[-1]) for lines in (one.lines(100) for one in event.read)] == runs
    assert not event.edited


LONGER = f"""{CODE}

def release_slot(slot):
    slot.close()
    slot.forget("slot_released")
    return None


MAX_SLOTS = 4
"""


def test_a_read_tells_what_is_in_its_lines_today_and_keeps_the_rest_for_later(shop):
    shop.pool.write_text(LONGER)
    facts = {
        "Waiting is bounded.": [ACQUIRE],
        "Closing comes first.": ["file:pool.py#release_slot"],
        "There are few.": ["file:pool.py:11"],
        "It has no threads.": ["file:pool.py"],
        "pool.py logs `slot_released`.": [],
    }
    for text, grounds in facts.items():
        shop.remember(text, basedOn=grounds)
    shop.pool.write_text("# Twenty lines of comment.\n" * 20 + LONGER)

    def read(**lines):
        told = shop.after("Read", **lines)
        return [number for number, text in enumerate(facts) if text in told]

    assert read(limit=20) == [3]
    assert read(offset=28, limit=2) == [1]
    assert read(offset=31) == [2]
    assert read(offset=500) == []
    assert read(offset=27, limit=1) == [4]
    assert read() == [0]


def test_code_that_is_gone_is_missed_where_it_was_and_moved_code_is_followed(shop):
    shop.pool.write_text(LONGER)
    shop.remember("Waiting is bounded.", basedOn=[ACQUIRE])
    shop.remember("There are few.", basedOn=["file:pool.py#MAX_SLOTS"])
    shop.pool.write_text(LONGER.removeprefix(CODE).replace("MAX_SLOTS = 4", ""))
    (other := shop.root / "slots.py").write_text(CODE)
    assert not shop.after("Read", limit=3)
    assert "[stale] There are few." in (told := shop.after("Read", offset=4))
    assert "Waiting" not in told + shop.after("Read")
    assert "Waiting" in (told := shop.after("Read", other, limit=1))
    assert "moved" not in told


def test_a_class_that_is_only_named_is_not_told_with_each_method(shop):
    shop.pool.write_text("class SlotPool:\n    size = 1\n\n    def drain(self):\n        pass\n")
    shop.remember("`SlotPool` is shared.")
    shop.remember("Nothing locks.", basedOn=["file:pool.py#SlotPool"])
    assert "Nothing locks." in (told := shop.after("Read", offset=4))
    assert "is shared" not in told
    assert "is shared" in shop.after("Read", limit=2)


def test_a_cited_key_is_told_at_any_of_its_lines(shop):
    shop.pool.write_text('LIMITS = {\n "slots": [\n  1,\n  2,\n ],\n "wait": 3,\n}\n')
    shop.remember("Two sizes are offered.", basedOn=["file:pool.py#LIMITS.slots"])
    assert shop.after("Read", offset=6) == ""
    assert "Two sizes" in shop.after("Read", offset=3, limit=2)


def test_notes_that_did_not_fit_come_with_the_next_read(shop):
    for number in range(10):
        shop.remember(f"Rule {number}.", basedOn=[ACQUIRE])
    assert [shop.after("Read").count("Rule") for _ in range(3)] == [8, 2, 0]


def test_a_sound_note_has_no_request_and_only_a_verdict_that_casts_doubt(shop):
    shop.remember(SLOT)
    shop.pool.write_text(CODE.replace("=30", ": int = 30"))
    assert SLOT in (told := shop.after("Read"))
    assert "type hints" not in told
    shop.pool.write_text(CODE.replace("return", "return 2 *"))
    assert "acquire_slot in pool.py was edited" in (told := shop.after("Read", session_id="s2"))
    assert "replace it" not in told
    shop.break_code()
    assert "If one marked [stale] is wrong now" in shop.after("Read", session_id="s2")


@pytest.mark.parametrize("settling", ["confirm_step", "revise_step", "delete_session"])
def test_an_edit_says_nothing_of_steps_that_were_settled(shop, settling):
    session = shop.decide(ACQUIRE)
    shop.break_code()
    for node in ("n2", "n3")[: 1 + (settling == "revise_step")]:
        given = {
            "confirm_step": {"nodeId": node, "reason": "Only a name"},
            "revise_step": {"nodeId": node, "newContent": "It is fine.", "basedOn": []},
        }
        shop.store.call(settling, sessionId=session, **given.get(settling, {}))
    shop.pool.write_text(f"{shop.pool.read_text()}# A comment.\n")
    assert not shop.after("Edit") + shop.after("Read")
    assert "stale" not in shop.hook("SessionStart").lower()


def test_an_edit_says_nothing_of_facts_and_tasks_that_were_settled(shop):
    kept, old = (shop.remember(text, basedOn=[ACQUIRE]) for text in ("It waits.", "It is slow."))
    planned = shop.store.call("plan_tasks", tasks=[{"description": "Tune", "basedOn": [ACQUIRE]}])
    shop.break_code()
    shop.remember(f"fact:{kept}")
    shop.remember("It is quick.", replaces=[old])
    shop.store.call("complete_task", id=planned["tasks"][0]["id"])
    assert not shop.after("Edit")
    assert "stale" not in (shop.after("Read") + shop.hook("SessionStart")).lower()


def test_an_edit_names_the_answer_that_it_broke_each_time_and_no_later_edit_does(shop):
    session = shop.decide(shop.remember("Waiting is bounded.", basedOn=[ACQUIRE]), answer="Yes.")
    expected = (
        f"| - answer of {session[:8]} [stale] Slow?: Yes. (maria, within the hour)\n"
        "|   acquire_slot in pool.py was edited (line 1)\n"
    )
    shop.break_code()
    assert expected in (told := shop.after("Edit"))
    assert "second pool" not in told
    shop.remember("Waiting is bounded.")
    shop.pool.write_text(CODE.replace("30", "60"))
    assert expected in shop.after("Edit")
    assert not shop.after("Edit")
    shop.pool.write_text(f"{shop.pool.read_text()}# A comment.\n")
    os.utime(shop.pool, ns=(time.time_ns(),) * 2)  # a file's own clock may lag
    assert "answer" not in shop.after("Edit", session_id="s2")


def test_an_edit_names_the_conclusion_also_if_another_process_saw_it_first(shop):
    session = shop.decide(ACQUIRE)
    shop.break_code()
    os.utime(shop.pool, ns=(time.time_ns(),) * 2)
    shop.store.call("list_tasks")
    assert f"conclusion {session[:8]}#n3 [stale] Slow?: Add a second pool." in shop.after("Edit")
    os.utime(shop.pool, (time.time() - 3600,) * 2)
    assert not shop.after("Bash", session_id="s2", command="pytest pool.py")
