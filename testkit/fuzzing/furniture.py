"""Something of every kind in a project, so that random calls have things to name."""

from thoughtlog.adapters.audit.verifying import verify
from thoughtlog.adapters.host.toolbox import toolbox

CODE = b"""MAX_SIZE = 10


class Pool:
    def acquire(self, timeout=30):
        raise TimeoutError("pool is exhausted")


def open_pool(url, retry_limit=3):
    return Pool(url, size=MAX_SIZE)
"""
ABOUT_CODE = ["`open_pool` in db.py takes `retry_limit`", "MAX_SIZE is 10", "Pool.acquire() waits"]
_IN_CODE = ["db.py", "file:db.py#Pool.acquire", "db.py:1-5", "db.py#MAX_SIZE", "db.py:0", "."]


def furnish(store, workspace):
    """Gives, by the name of an argument, values for it that exist."""
    call = store.call
    store.caller.memo.clear()
    (workspace / "db.py").write_bytes(CODE)
    told = [{"text": text, "about": "a"} for text in (ABOUT_CODE[0], "Postgres 14", "One node")]
    facts = [f"fact:{one['id']}" for one in call("remember", facts=told)["facts"]]
    session = call("sequentialthinking", **toolbox()["sequentialthinking"].example)["sessionId"]
    step = {"type": "evidence", "title": "t", "content": "c", "parents": ["n2"]}
    call("add_thought", sessionId=session, basedOn=[facts[1], _IN_CODE[1]], **step)
    call("calculate", lines=["a = 2", "b = 4 to 9 ms", "c = a * b @n3", "x = 0.5"])
    call("upsert_entities", entities=[{"name": one, "entityType": "x"} for one in "abc"])
    call("create_relations", relations=[{"from": "a", "to": "b", "relationType": "x"}])
    tasks = [
        {"description": "Plan", "key": "whole", "note": "Soon"},
        {"description": ABOUT_CODE[1]},
    ]
    tasks += [{"description": "Do it", "parent": "whole", "basedOn": facts[:1]}]
    tasks = [task["id"] for task in call("plan_tasks", tasks=tasks)["tasks"]]
    sessions = [session, call("fork_session", sessionId=session)["sessionId"]]
    call("remember", text="Two nodes", replaces=facts[2:])
    call("confirm_step", sessionId=session, nodeId="n2", reason="Makes it the last written")
    grounds = [f"{sessions[1]}#n3", f"{session}#n2", f"{session}#n6", *facts, *_IN_CODE]
    return {
        **dict.fromkeys(["sessionId", "session_id"], sessions[:1]),
        **dict.fromkeys(["otherId", "fromId"], sessions),
        **dict.fromkeys(["taskId", "parent"], tasks),
        **{name: ["abc", *ABOUT_CODE] for name in ("text", "content", "description", "answer")},
        "nodeId": ["n1", "n2", "n3", "n4", "n6"],
        "ref": grounds,
        "basedOn": [[]] * 4 + [[one] for one in grounds] + [facts[:2]],
        "replaces": [[], *([one] for one in facts)],
        "dependsOn": [[], *([one] for one in tasks)],
        "parents": [["n1"], ["n3"], ["n2", "n6"], ["a"]],
        "since": ["2026-01-05", "1970-01-01", "0001-01-01"],
    }


def go_on(store, known):
    """Changes something of every kind that `furnish` made."""
    session, name = known["sessionId"][0], store.caller.agent
    store.call("revise_step", sessionId=session, nodeId="n2", newContent=name)
    store.call("calculate", sessionId=session, lines=[f"a = {len(name)}"])
    store.call("finalize_thinking", sessionId=session, answer="Keep `open_pool`")
    store.call("remember", text=f"Postgres 16, says {name}", replaces=known["replaces"][2])
    store.call("update_tasks", id=known["taskId"][2], status="blocked", note=name, assignee=name)


def use_all(store):
    """It must be possible to read everything, to go on, and to verify the store."""
    for tool in ("resume", "list_tasks", "memory_query", "read_graph"):
        store.call(tool)
    for session in store.call("list_sessions")["sessions"]:
        store.call("get_session", sessionId=session["id"])
        store.send("calculate", {"sessionId": session["id"], "lines": ["a = 7"]})
    store.call("next_task")
    assert verify(store.runtime, replay=True).ok, "the store does not verify"
