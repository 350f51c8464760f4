"""A repository with notes, and a client that sends it hook events."""

import json

from testkit.connections import environment
from testkit.repositories import make_repository
from thoughtlog.adapters.cli.hooks import conversation
from thoughtlog.adapters.cli.hooks.running import answer

CODE = "def acquire_slot(wait_seconds=30):\n    return wait_seconds\n"
SLOT = "acquire_slot in pool.py takes wait_seconds."
KAFKA = "Order events go through Kafka, so that billing can replay them."
ACQUIRE = "file:pool.py#acquire_slot"
ASKED = "Should order events move from Kafka to a queue?"


class Shop:
    def __init__(self, base, connect, monkeypatch):
        self.root, self.patch = make_repository(base / "shop"), monkeypatch
        self.pool = self.root / "pool.py"
        self.pool.write_text(CODE)
        self.store = connect("maria", THOUGHTLOG_WORKSPACE=self.root)
        self.environ = environment(base)
        del self.environ["THOUGHTLOG_WORKSPACE"]
        monkeypatch.chdir(base)
        # Two starts count as one only if they come within seconds.
        monkeypatch.setattr(conversation, "_SAME_START_SECONDS", 3600)

    def remember(self, text, **fields):
        return self.store.call("remember", text=text, **fields)["facts"][0]["id"]

    def printed(self, client, event, in_project=False):
        with self.patch.context() as patch:
            patch.setattr("os.environ", self.environ)
            return json.loads(answer(client, json.dumps(event).encode(), in_project) or "null")

    def event(self, name, **fields):
        return {"session_id": "s1", "cwd": str(self.root), "hook_event_name": name} | fields

    def hook(self, name, **fields):
        printed = self.printed("claude-code", self.event(name, **fields))
        return printed["hookSpecificOutput"]["additionalContext"] if printed else ""

    def prompt(self, text, **fields):
        return self.hook("UserPromptSubmit", prompt=text, **fields)

    def after(self, tool, file=None, session_id="s1", **more):
        given = {"file_path": str(file or self.pool), **more}
        return self.hook("PostToolUse", tool_name=tool, tool_input=given, session_id=session_id)

    def decide(self, *grounds, **fields):
        steps = [
            {"key": "a", "type": "evidence", "content": "It waits long.", "basedOn": grounds},
            {"type": "conclusion", "content": "Add a second pool.", "parents": ["a"]},
        ]
        made = self.store.call("record_reasoning", problem="Slow?", steps=steps, **fields)
        return made["sessionId"]

    def break_code(self):
        self.pool.write_text(CODE.replace("wait_seconds", "patience"))
