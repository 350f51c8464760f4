"""The demo. MCP clients, each with a server process of its own, work on a small repository."""

import difflib
import os
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import click

from thoughtlog.adapters.cli.output import say, say_styled, styled
from thoughtlog.adapters.mcp.client import StdioClient
from thoughtlog.kernel import Refusal

# The user's own settings could point the demo at their real store or files.
_INHERITED = ("PATH", "PYTHONPATH", "SYSTEMROOT", "HOME", "USERPROFILE", "LD_LIBRARY_PATH")
_THOUGHTLOG = (sys.executable, "-m", "thoughtlog")
_CALL_SECONDS = 120
_WIDTH = 100

_CODE = """\
def send_orders(outbox, warehouse):
    for order in outbox.oldest_first():
        warehouse.send(order)
"""
_EDITED = """\
def send_orders(outbox, warehouse):
    with ThreadPoolExecutor(8) as pool:
        pool.map(warehouse.send, outbox.oldest_first())
"""
_LOAD = [
    "users = 200k ± 25%",
    "peak = users * 30/day * 4 in 1/s",
    "fits = peak < 900/s",
]


class _Agent(StdioClient):
    text = ""

    def __init__(self, name: str, environ: dict[str, str]) -> None:
        super().__init__(_THOUGHTLOG, environ, name, _CALL_SECONDS)
        self._name = name

    def call(self, tool: str, shown: str, **arguments: Any) -> Any:
        say_styled(styled(f"{self._name} → {tool}  ", bold=True) + styled(shown))
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        self.text = result["content"][0]["text"]
        if result["isError"]:
            raise Refusal("demo_failed", f"The demo's call to {tool} was refused: {self.text}")
        return result["structuredContent"]

    def show_reply(self) -> None:
        """Prints a reply, without the ids and links at its end."""
        _quote(self.text.partition("\nsessionId")[0])


class _Story:
    def __init__(self, architect: _Agent, reviewer: _Agent, environ: dict[str, str]) -> None:
        self._architect, self._reviewer, self._environ = architect, reviewer, environ
        self._file = Path(environ["THOUGHTLOG_WORKSPACE"], "orders.py")
        self._retention = self._capacity = ""

    def scenes(self) -> Iterator[str]:
        """Plays each scene after giving its heading."""
        yield "An agent records a decision, facts, a calculation and tasks."
        self._decide()
        self._remember()
        self._calculate()
        yield "Someone edits a function, and tells nobody."
        self._edit()
        yield "Another agent, in another process, learns that a fact has changed."
        self._replace()
        yield "One number changes, and the rest follow."
        self._grow()
        yield "A new agent, with no context, is briefed."
        self._brief()

    def _decide(self) -> None:
        call, code = self._architect.call, "file:orders.py#send_orders"
        seen, decided = "Orders are sent one by one.", "Orders reach the warehouse in sequence."
        steps = [
            {"key": "code", "type": "evidence", "content": seen, "basedOn": [code]},
            {"type": "conclusion", "content": decided, "parents": ["code"]},
        ]
        recorded = call(
            "record_reasoning",
            f"{decided}\n    because: {seen} ({code})",
            title="Order events",
            problem="Can orders reach the warehouse out of sequence?",
            steps=steps,
            answer="No, so the warehouse needs no sorting buffer.",
        )
        self._plan("Remove the warehouse's sorting buffer", recorded["cite"], "that decision")

    def _remember(self) -> None:
        texts = ["Orders are kept for 30 days.", "The warehouse closes on Sundays."]
        facts = [{"text": text} for text in texts]
        kept = self._architect.call("remember", " ".join(texts), facts=facts)["facts"]
        self._retention = kept[0]["id"]
        self._plan("Order a 200 GB disk for the archive", [self._retention], "the 30 days")

    def _calculate(self) -> None:
        agent, problem = self._architect, "Is one database enough?"
        begun = agent.call("begin_thinking", problem, problem=problem, title="Capacity")
        session = self._capacity = begun["sessionId"]
        values = agent.call("calculate", "; ".join(_LOAD), sessionId=session, lines=_LOAD)["values"]
        agent.show_reply()
        step = {"type": "conclusion", "content": "One database is enough."}
        recorded = agent.call(
            "record_reasoning",
            f"{step['content']}\n    because: fits",
            sessionId=session,
            steps=[step | {"parents": [values[-1]["ref"].rpartition("#")[2]]}],
            answer=step["content"],
        )
        self._plan("Cancel the second database", recorded["cite"], "that decision")

    def _plan(self, task: str, grounds: list[str], because: str) -> None:
        tasks = [{"description": task, "basedOn": grounds}]
        self._architect.call("plan_tasks", f"{task}\n    because: {because}\n", tasks=tasks)

    def _edit(self) -> None:
        self._file.write_text(_EDITED, encoding="utf-8")
        for line in difflib.ndiff(_CODE.splitlines(), _EDITED.splitlines()):
            if not line.startswith("?"):
                say_styled(styled(line, fg={"-": "red", "+": "green"}.get(line[0])))
        say_styled("", styled("$ thoughtlog check", bold=True))
        command = [*_THOUGHTLOG, "check"]
        environ = self._environ | {"PYTHONUTF8": "1"}
        done = subprocess.run(command, env=environ, capture_output=True, encoding="utf-8")
        _quote(done.stdout + done.stderr)
        say("With hooks on, the agent that makes such an edit is told at once.")

    def _replace(self) -> None:
        agent, text = self._reviewer, "Orders are kept for 7 years."
        offered = agent.call("remember", text, text=text).get("mayReplace", ())
        _quote("\n".join(f"mayReplace: {one['id']} {one['text']}" for one in offered))
        say("The server notices, and the model decides.\n")
        shown = f"{text} (replaces {self._retention})"
        affected = agent.call("remember", shown, text=text, replaces=[self._retention])["affected"]
        _quote("\n".join(f"now stale: {one['kind']} {one['text']}" for one in affected["details"]))

    def _grow(self) -> None:
        morals = {
            "users = 400k ± 25%": "fits is still true, so the decision stands, with no alarm.\n",
            "users = 900k ± 25%": "fits has flipped, so what rested on it is stale.",
        }
        for line, moral in morals.items():
            self._reviewer.call("calculate", line, sessionId=self._capacity, lines=[line])
            self._reviewer.show_reply()
            say(moral)

    def _brief(self) -> None:
        with _Agent("newcomer", self._environ) as agent:
            agent.greet()
            _quote(agent.call("resume", "", maxTokens=600)["briefing"])


def tell(store: Path, *, pause: bool) -> Path:
    """Gives the repository that it made, which lies in the store's folder."""
    environ = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    repository = _new_repository(store, environ)
    environ |= {"SESSION_DIR": str(store), "THOUGHTLOG_WORKSPACE": str(repository)}
    with _Agent("architect", environ) as architect, _Agent("reviewer", environ) as reviewer:
        architect.greet()
        reviewer.greet()
        for number, heading in enumerate(_Story(architect, reviewer, environ).scenes(), 1):
            if pause and number > 1:
                click.pause("\nPress any key for the next scene.")
            say_styled("", styled(f"{number}. {heading}", bold=True, fg="cyan"), "")
    return repository


def _new_repository(store: Path, environ: dict[str, str]) -> Path:
    names = (f"shop{n if n > 1 else ''}" for n in count(1))
    folder = next(store / name for name in names if not (store / name).exists())
    store.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir()
    (folder / "orders.py").write_text(_CODE, encoding="utf-8")
    # The user's hooks and signing key have no business here.
    own = environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=thoughtlog demo", "-c", "user.email="]
    with suppress(OSError):  # anchors work without git
        for words in (["init"], ["add", "."], ["commit", "-m", "Send orders"]):
            subprocess.run([*git, *words], cwd=folder, env=own, capture_output=True)
    return folder


def _quote(text: str) -> None:
    for line in text.strip().splitlines():
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        for part in textwrap.wrap(line, _WIDTH - 4, subsequent_indent=indent) or [""]:
            say_styled(styled("  │ ", dim=True) + styled(part))
    say()
