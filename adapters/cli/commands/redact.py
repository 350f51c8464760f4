import sys
from collections.abc import Iterator

import click

from thoughtlog.adapters.audit.redaction.redacting import Report, preview, redact
from thoughtlog.adapters.audit.redaction.secret import Secret
from thoughtlog.adapters.cli.options import AGENT, TEXT, json_option, open_runtime, require_store
from thoughtlog.adapters.cli.output import Progress, complain, say, say_json
from thoughtlog.kernel.wording import counted

_FILES_SHOWN = 20


@click.command("redact")
@click.argument("text", type=TEXT)
@click.option("--yes", is_flag=True, help="Do it. This cannot be undone.")
@click.option("--reason", type=TEXT, default="", help="Kept in the log, for auditors.")
@click.option("--match-case", is_flag=True, help="Leave the same words in another case alone.")
@json_option
def command(text: str, yes: bool, reason: str, match_case: bool, as_json: bool) -> int:
    """Remove a text from all history, in every project.

    Without --yes it only shows what it would remove. A TEXT of - is read from standard input,
    which keeps it out of the shell's history. Servers may go on running.
    """
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    secret, runtime = Secret(text, match_case=match_case), open_runtime()
    require_store(runtime.log)
    with Progress("Redacting" if yes else "Searching") as progress:
        if yes:
            report = redact(runtime, runtime.caller(AGENT), secret, reason, progress)
        else:
            report = preview(runtime, secret, progress)
    if as_json:
        say_json(report)
    else:
        say("\n".join(_lines(report, runtime.log.location)))
    for failure in report.failures:
        complain(f"Could not remove {failure}. It may still hold the text: delete it yourself.")
    return int(bool(report.failures))


def _lines(report: Report, location: str) -> Iterator[str]:
    if report.records:
        tools = ", ".join(f"{tool} {count:,}" for tool, count in report.by_tool.items())
        verb = "Redacted" if report.applied else "Would redact"
        yield f"{verb} {counted(report.records, 'record')} ({tools}):"
        yield from (f"  {one.position}  {one.tool}  {one.excerpt}" for one in report.examples)
        if rest := report.records - len(report.examples):
            yield f"  And {rest:,} more."
    else:
        yield f"No record in {location} holds the text."
    if report.kept:
        yield f"Left alone: {counted(report.kept, 'match', 'matches')} in our own words and ids."
    verb = "Removed" if report.applied else "Would remove"
    yield from _files(f"{verb} these files (a session's own are drawn again):", report.files)
    yield from _files(f"{verb} it from these files:", report.edited_files)
    yield from _files("These hold it too, and are not ours to change:", report.other_files)
    if report.position:
        yield f"{report.token} stands in its place. Position {report.position} vouches for that."
        yield "Backups and bundles still hold it. If it is a credential, revoke it."
        if "sync" in report.by_tool:
            yield (
                "It was synced, so the folder, its git history and each teammate's store hold it. "
                "Have them redact it too. Then delete the folder's files, and sync again."
            )
    elif not report.applied and (report.records or report.files or report.edited_files):
        yield "Nothing was changed. Add --yes to remove it for good."


def _files(heading: str, paths: list[str]) -> Iterator[str]:
    if paths:
        yield heading
        yield from (f"  {path}" for path in paths[:_FILES_SHOWN])
    if len(paths) > _FILES_SHOWN:
        yield f"  And {len(paths) - _FILES_SHOWN:,} more. --json lists all."
