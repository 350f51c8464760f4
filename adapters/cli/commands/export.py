import os
import sys
from pathlib import Path

import click
from msgspec import json

from thoughtlog.adapters import bundles
from thoughtlog.adapters.bundles.exporting import exported
from thoughtlog.adapters.cli.options import (
    at_option,
    in_project,
    open_views,
    seen_at,
    session_named,
)
from thoughtlog.adapters.cli.output import complain
from thoughtlog.adapters.exporters import FORMATS
from thoughtlog.adapters.exporters.board import as_checklist
from thoughtlog.adapters.exporters.files import save
from thoughtlog.kernel import Refusal, Snapshot
from thoughtlog.kernel.wording import counted
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.jsonl import as_jsonl
from thoughtlog.projections.queries.code import shown_tasks
from thoughtlog.projections.tasks.fold import board_at


@click.command("export")
@click.argument("given", metavar="ID")
@click.option(
    "-f",
    "--format",
    "name",
    metavar="FORMAT",
    type=click.Choice([*FORMATS, bundles.NAME], case_sensitive=False),
    help=f"{', '.join(FORMATS)}, or bundle, which `import` reads into another store. "
    "Default: by the file's extension, or else markdown.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(),  # as text, since Path drops the slash that marks a new folder
    help="A file to write or replace, or a folder to write in. Default: standard output.",
)
@at_option
def command(given: str, name: str | None, output: str | None, at: str | None) -> None:
    """Write a session as a document, a diagram or an interactive page.

    ID is a session's id, or the start of it. The word `memory` instead writes the project's
    memory, in the JSON Lines of the reference memory server, and `tasks` its board, as
    Markdown or JSON.
    """
    runtime = open_views()
    snapshot = seen_at(runtime, at)
    if given == "memory":
        if name not in (None, "json"):
            raise click.UsageError("Memory is only written as JSON Lines. Leave --format out.")
        return _export_memory(snapshot, runtime.project, output)
    if given == "tasks":
        return _export_tasks(snapshot, runtime.project, name or _format_for(output), output)
    session = session_named(snapshot, given)
    export = exported(snapshot, session, runtime.tools, name or _format_for(output))
    return _deliver(export.text, _target(output, export.file_name))


def _export_memory(snapshot: Snapshot, project: str, output: str | None) -> None:
    memory = memory_at(snapshot, project)
    text, path = as_jsonl(memory), _target(output, "memory.jsonl")
    if not text.strip():
        _spare(path, "empty_memory", f"There is no memory {in_project(snapshot, project)}")
    _deliver(text, path)
    if text.strip():
        stale = len(memory.stale_facts())
        fresh = f" {counted(stale, 'stale fact')} will arrive as fresh." if stale else ""
        complain(
            "warning: this format drops facts' ids, times, writers, tags, pins, grounds and "
            f"earlier versions, and holds no sessions or tasks.{fresh} `thoughtlog sync DIR` "
            "carries all of them to another store."
        )


def _export_tasks(snapshot: Snapshot, project: str, name: str, output: str | None) -> None:
    board = board_at(snapshot, project)
    if name == "json":
        tasks = shown_tasks(snapshot, board, board.matching())
        text = json.format(json.encode(tasks)).decode() + "\n"
    elif name == "markdown":
        text = as_checklist(board)
    else:
        raise click.UsageError(f"Tasks are written as markdown or json, not as {name}.")
    path = _target(output, f"tasks{FORMATS[name].EXTENSION}")
    if not board.tasks:
        _spare(path, "empty_board", f"There are no tasks {in_project(snapshot, project)}")
    _deliver(text, path)


def _spare(path: Path | None, code: str, cause: str) -> None:
    """With the wrong project, an empty export would wipe a file that someone relies on."""
    if path and path.is_file() and path.stat().st_size:
        raise Refusal(code, f"{cause} {path} was left as it is.")
    complain(cause)


def _is_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or Path(output).is_dir()


def _format_for(output: str | None) -> str:
    if output is None or _is_folder(output) or not (suffix := Path(output).suffix):
        return "markdown"
    if (named := Path(output).name.partition(".")[2]) in FORMATS:
        return named  # without importing every format to learn its extension
    endings = {bundles.EXTENSION: bundles.NAME}
    for name, one in FORMATS.items():
        endings |= {one.EXTENSION: name, f".{name}": name}
    if fitting := [ending for ending in endings if output.lower().endswith(ending)]:
        return endings[max(fitting, key=len)]  # .tikz.tex before .tex
    raise click.UsageError(f"No format has the extension {suffix}. Give --format.")


def _target(output: str | None, file_name: str) -> Path | None:
    """None for standard output."""
    if output is None or output == "-":
        return None
    if not _is_folder(output):
        return Path(output)
    Path(output).mkdir(parents=True, exist_ok=True)
    return Path(output, file_name)


def _deliver(text: str, path: Path | None) -> None:
    if path is None:
        # Bytes, so that a redirected export is the same file on every system.
        sys.stdout.buffer.write(text.encode())
        return
    save(path, text)
    click.echo(f"Wrote {path}", err=True)
