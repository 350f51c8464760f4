"""Three ways to reach the product: in this process, through a real MCP client, and by command."""

import json
import os
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from testkit.forking import quick_command
from testkit.stdio import THOUGHTLOG
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.dispatch.replies import text_of

ROOT = Path(__file__).parents[1]
COMMAND = THOUGHTLOG
_INHERITED = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "LD_LIBRARY_PATH", "SSL_CERT_FILE")


def shared(*parts):
    """A sample from the folder beside the checkout. Skips the test if there is none."""
    path = ROOT.parent.joinpath("shared", "data", *parts)
    if not path.exists():
        pytest.skip(f"no sample {'/'.join(parts)}")
    return path


def environment(folder, **settings):
    """Only what a test sets, so that the developer's own settings never reach it."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    home = {"HOME": str(folder / "home"), "USERPROFILE": str(folder / "home")}
    own = {name: str(value) for name, value in settings.items()}
    return (
        inherited
        | home
        | {"SESSION_DIR": str(folder / "store"), "THOUGHTLOG_WORKSPACE": "none"}
        | own
    )


class Answer(NamedTuple):
    data: dict
    text: str
    refused: bool
    links: list


@cache
def _validator(tool):
    from jsonschema import Draft202012Validator

    return Draft202012Validator(toolbox()[tool].output_schema)


class Connection:
    def send(self, tool, arguments) -> Answer:
        raise NotImplementedError

    def call(self, tool, /, **arguments):
        """The structured result of a call that must succeed."""
        answer = self.send(tool, arguments)
        assert not answer.refused, answer.data
        return answer.data

    def refused(self, tool, /, **arguments):
        """`code`, `field` and `message` of a call that must be refused, and not by a fault."""
        answer = self.send(tool, arguments)
        assert answer.refused, answer.data
        assert answer.data["code"] != "internal_error", answer.data
        return answer.data

    def text(self, tool, /, **arguments):
        return self.send(tool, arguments).text

    def pages(self, tool, /, **arguments):
        pages = [self.call(tool, **arguments)]
        while cursor := pages[-1].get("nextCursor"):
            pages.append(self.call(tool, **arguments, cursor=cursor))
        return pages


class Local(Connection):
    """Its own caches and memo, as another process would have. Holds replies to their schemas."""

    def __init__(self, environ, agent="tester", check_schemas=True):
        self.runtime = Runtime(Settings(environ))
        self.caller = self.runtime.caller(agent)
        self.check_schemas = check_schemas

    def send(self, tool, arguments):
        reply = self.runtime.dispatcher.call(tool, arguments, self.caller)
        if self.check_schemas and toolbox().resolve(tool):
            _validator(tool).validate(reply.data)
        return Answer(reply.data, text_of(reply), reply.refused, [one.uri for one in reply.links])

    def close(self):
        self.runtime.close()


class Remote(Connection):
    """The SDK's client, made blocking. `server` is the environment of a new process, or a URL."""

    def __init__(self, server, mode="legacy", command=None, **options):
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters

        if isinstance(server, dict):
            command = command or quick_command(server)
            server = StdioServerParameters(command=command[0], args=command[1:], env=server)
        with ExitStack() as stack:
            self.portal = stack.enter_context(start_blocking_portal())
            client = Client(server, mode=mode, **options)
            self.client = stack.enter_context(self.portal.wrap_async_context_manager(client))
            self._stack = stack.pop_all()

    def ask(self, method, *args):
        """Any method of the client, such as `ask("read_resource", uri)`."""
        return self.portal.call(getattr(self.client, method), *args)

    def send(self, tool, arguments):
        result = self.ask("call_tool", tool, arguments)
        links = [str(block.uri) for block in result.content[1:]]
        return Answer(result.structured_content, result.content[0].text, result.is_error, links)

    def close(self):
        self._stack.close()


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def run_command(environ, *arguments, stdin=None, cwd=None):
    done = subprocess.run(
        [*quick_command(environ), *map(str, arguments)],
        env=environ,
        cwd=cwd,
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return Finished(done.returncode, done.stdout, done.stderr)
