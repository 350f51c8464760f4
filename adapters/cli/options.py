"""The options that commands share, and the functions that open the store."""

import os
from contextlib import suppress
from typing import Any

import click

from thoughtlog.adapters.cli.output import complain, warn_at_end
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.importers.locations import files_to_import
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.adapters.stores import open_log
from thoughtlog.adapters.stores.awaited import CHECK_PLACE, AwaitedLog, no_store
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.dispatch.sanitise import whole_characters
from thoughtlog.kernel.log.port import Log
from thoughtlog.kernel.wording import listed, quoted
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.session.catalogue import resolve_id, session_at
from thoughtlog.projections.session.state import Session

AGENT = "cli"
_SHOWN = 50


class _Text(click.ParamType):  # type: ignore[type-arg]
    """Text as it was typed, even where the locale says that the terminal is not UTF-8."""

    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            return os.fsencode(value).decode("utf-8")
        except UnicodeError:
            return whole_characters(value)


TEXT = _Text()

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
at_option = click.option("--at", metavar="WHEN", help="As of this position or ISO time.")
limit_option = click.option(
    "--limit",
    type=click.IntRange(0),
    help=f"How many; 0 for all. Default: {_SHOWN}, or all with --json.",
)


def limit_of(limit: int | None, as_json: bool) -> int:
    return (0 if as_json else _SHOWN) if limit is None else limit


def open_runtime() -> Runtime:
    """The store that the environment names. It is closed when the command ends."""
    return click.get_current_context().with_resource(Runtime(Settings()))


def require_store(log: Log) -> None:
    """For a command that looks after a store, and so must not start one in a mistyped place."""
    if not log.exists():
        raise no_store(log)


def open_views(*, create: bool = False) -> Runtime:
    """The store, with the replaced servers' files imported as a server would, and no paging.

    Where there is no store and nothing to import, it warns and is empty, unless `create` is set.
    """
    settings = Settings({**os.environ, "THOUGHTLOG_MAX_REPLY": "0"})
    log = open_log(settings)
    if not (create or log.exists() or _has_files_to_import(settings)):
        log = AwaitedLog(log)
        warn_at_end(no_store(log).message)
    runtime = click.get_current_context().with_resource(Runtime(settings, log))
    runtime.auto_import(caller := runtime.caller(AGENT))
    for notice in caller.notices:
        complain(notice)
    return runtime


def _has_files_to_import(settings: Settings) -> bool:
    with suppress(OSError):  # the import reports it
        return any(files_to_import(settings))
    return False


def seen_at(runtime: Runtime, at: str | None = None) -> Snapshot:
    """The store with this checkout's verdicts on code: those of today, or those recorded `at`."""
    snapshot = runtime.seen(caller := runtime.caller(AGENT))
    for notice in caller.notices:
        complain(f"warning: {notice}")
    return snapshot.at(at, "--at")


def warn_if_empty(records: int) -> None:
    """An empty store verifies and backs up without a fault, and is seldom the one meant."""
    if not records:
        complain(f"warning: the store is empty. {CHECK_PLACE}")


def in_project(snapshot: Snapshot, project: str) -> str:
    """Ends a report of nothing. A terminal rarely has the project of a client's server."""
    from thoughtlog.projections.queries.projects import projects_in

    known, project = projects_in(snapshot), names_at(snapshot).title(project)
    if not known or project in known:
        return f"in project {project}."
    others = listed([quoted(name, 200) for name in sorted(known)], 5)
    return f"in project {project}. THOUGHTLOG_PROJECT chooses another: {others}."


def session_id(snapshot: Snapshot, given: str) -> str:
    """People may type a shorter prefix than models do."""
    return resolve_id(snapshot, given, "ID", shortest=1)


def session_named(snapshot: Snapshot, given: str) -> Session:
    return session_at(snapshot, given, "ID", shortest=1)
