"""Tool calls that a person makes, from a command or the dashboard."""

import getpass
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from thoughtlog.adapters.host.git import run_git
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.wording import one_line

_SECONDS = 5


def person_name(settings: Settings) -> str:
    """THOUGHTLOG_AGENT, or else git's `user.name`, or else the login name."""
    if settings.agent:
        return settings.agent
    configured = run_git(["config", "user.name"], settings.environ, _SECONDS) or b""
    if name := one_line(configured.decode(errors="replace")):
        return name
    with suppress(OSError, KeyError, ImportError):  # as in a container, whose user has no name
        return getpass.getuser()
    return "person"


def call_as_person(
    host: Host,
    tool: str,
    arguments: Mapping[str, Any],
    project: str | None = None,
    precondition: Callable[[Call], None] | None = None,
) -> dict[str, Any]:
    """Make one recorded call, and give its result. Raises its `Refusal`.

    Arguments that are None are left out.
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    caller = host.caller(person_name(host.settings), project)
    reply = host.dispatcher.call(tool, given, caller, precondition)
    if reply.refused:
        raise Refusal(reply.data["code"], reply.data["message"], reply.data["field"])
    # A person changes one task at a time, and this tool reports a failed item in its result.
    if tool == "update_tasks" and not (outcome := reply.data["updates"][0])["success"]:
        raise Refusal("invalid_argument", outcome["error"])
    return reply.data
