"""What the commands for people share: the call, and how its reply is shown."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import click
from msgspec import convert

from thoughtlog.adapters.cli.options import TEXT
from thoughtlog.adapters.cli.output import complain, say_json, say_styled, styled
from thoughtlog.adapters.host import edits
from thoughtlog.adapters.host.person import call_as_person
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.provenance.affected import Affected, Detail
from thoughtlog.projections.tasks.state import Task, short_id

Data = dict[str, Any]

_SETTLE = "Settle each with `thoughtlog confirm REF` or `thoughtlog revise REF TEXT`."
_ITEM = re.compile(r"^(?:facts|tasks|updates)\[0\]\.")

based_on_option = click.option(
    "--based-on",
    metavar="REF",
    type=TEXT,
    multiple=True,
    help="A step (ID#n4), a fact or a file that it rests on. May be repeated.",
)


def call(runtime: Runtime, tool: str, arguments: Mapping[str, Any]) -> Data:
    """The result of a call under the person's name. Its warnings go to standard error."""
    try:
        data = call_as_person(runtime, tool, arguments)
    except Refusal as refusal:
        raise _refused(refusal.message, refusal.code) from None
    if runtime.log.exists():  # or else the only warning is the one that opening gave
        for warning in data.get("warnings", ()):
            complain(f"warning: {warning}")
    return data


def update_task(runtime: Runtime, task: Task, **change: Any) -> Data:
    return call(runtime, *edits.update_task(task, **change))


def _refused(message: str, code: str) -> Refusal:
    """A command sends one item, so the path to it says nothing."""
    return Refusal(code, _ITEM.sub("", message))


def report(data: Data, as_json: bool, lines: Iterable[str]) -> None:
    if as_json:
        say_json(data)
    else:
        say_styled(*lines)


def row(ref: str, text: str, *marks: str) -> str:
    """An item on one line, led by what commands take for it."""
    shown = (styled(f"[{mark}]", fg="yellow") for mark in marks if mark)
    return "  ".join(filter(None, [styled(ref, fg="cyan"), styled(one_line(text, 400)), *shown]))


def listing(heading: str, rows: Iterable[str], colour: str | None = None) -> list[str]:
    """Nothing, if there are no rows."""
    lines = [f"  {one}" for one in rows]
    return [styled(heading, bold=True, fg=colour), *lines] if lines else []


def affected_rows(affected: Mapping[str, Any] | None) -> list[str]:
    return [_affected_row(one) for one in convert(affected, Affected).details] if affected else []


def now_stale(data: Data, own_rows: Iterable[str] = ()) -> list[str]:
    lines = listing("Now stale:", [*own_rows, *affected_rows(data.get("affected"))], "yellow")
    return [*lines, _SETTLE] if lines else []


def _affected_row(one: Detail) -> str:
    ref = one.id or (short_ref(one.ref) if one.kind == "step" else short_id(one.ref))
    return row(ref, one.text, one.kind, f"project {one.project}" if one.project else "")


def remembered(data: Data, done: str = "") -> list[str]:
    """The reply of `remember` to one fact."""
    [fact] = data["facts"]
    if "pinned" in fact:
        done = "Pinned" if fact["pinned"] else "Unpinned"
    done = done or ("Reaffirmed" if fact.get("reaffirmed") else "Remembered")
    lines = [f"{done} {styled(fact['id'], fg='cyan')}, about {styled(one_line(fact['about']))}."]
    if fact.get("stale"):
        lines.append(styled(f"It is stale: see `thoughtlog why {fact['id']}`.", fg="yellow"))
    older = [row(one["id"], one["text"]) for one in data.get("mayReplace", ())]
    if older:
        lines += listing("These older facts still count as true:", older)
        lines.append("If it overtakes one, remember it again with --replaces and that id.")
    return lines + now_stale(data)
