import json
from typing import Any

import click
import msgspec

from thoughtlog.adapters.cli.options import TEXT, json_option, open_views, session_named
from thoughtlog.adapters.cli.output import styled
from thoughtlog.adapters.cli.person import (
    Data,
    based_on_option,
    call,
    now_stale,
    remembered,
    report,
    row,
)
from thoughtlog.adapters.cli.targets import AnswerTarget, StepTarget, target_of
from thoughtlog.adapters.host import edits
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.kernel.wording import one_line, titled
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.session.state import Node, Session, premises_first

_MOST_QUOTED = 1_000


@click.command("revise")
@click.argument("ref", type=TEXT)
@click.argument("words", metavar="TEXT", nargs=-1, required=True, type=TEXT)
@click.option("--title", type=TEXT, help="A step's new title. Default: the old one.")
@based_on_option
@json_option
def command(
    ref: str, words: tuple[str, ...], title: str | None, based_on: tuple[str, ...], as_json: bool
) -> None:
    """Correct a fact, a step or an answer, and see what goes stale.

    REF is a fact's id, a step (ID#n4), or a session's ID for its answer. TEXT is the whole new
    text. For a step that a tool made, it is a JSON object of the inputs to change, and the tool
    runs again. The old version stays in history.
    """
    runtime, text, grounds = open_views(), " ".join(words), list(based_on) or None
    target = target_of(runtime.now(), runtime.project, ref)
    if title is not None and not isinstance(target, StepTarget):
        raise click.UsageError("Only a step has a title. Leave --title out.")
    match target:
        case StepTarget(session, _):
            data = call(runtime, *_step_call(runtime, target, text, title, grounds))
            lines = _revised(target, session_named(runtime.now(), session.id), data)
        case AnswerTarget(session, _):
            data = call(runtime, *edits.give_answer(session, text, grounds))
            lines = [f"{styled(data['title'], bold=True)} has the new answer."]
        case Fact():
            data = call(runtime, *edits.replace_fact(target, text, basedOn=grounds))
            is_new = data["facts"][0]["id"] != target.id
            lines = remembered(data, f"Replaced {target.id} by" if is_new else "")
        case _:
            raise click.UsageError("REF is a task. Change it with `thoughtlog task edit`.")
    report(data, as_json, lines)


def _step_call(
    host: Host, target: StepTarget, text: str, title: str | None, grounds: list[str] | None
) -> edits.ToolCall:
    session, node = target
    way = edits.way_to_revise(host, session, node)
    is_prose = edits.is_checked_thought(node.step) and not text.lstrip().startswith("{")
    if way in ("revise_step", "change_number") or is_prose:
        return edits.revise_step(session, node, text, title, grounds)
    if title is not None:
        raise click.UsageError(f"{node.step.tool} gives {node.id} its title. Leave --title out.")
    inputs = _changed_inputs(node, edits.arguments_of(host, session, node), text)
    if way == "revise_stage":
        tool, arguments = edits.revise_stage(session, node, inputs)
    else:
        tool, arguments = edits.revise_input(host, session, node, inputs)
    return tool, arguments | ({"basedOn": grounds} if grounds else {})


def _changed_inputs(node: Node, old: dict[str, Any], text: str) -> dict[str, Any]:
    try:
        new = old | msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise click.UsageError(
            f"{node.id} was made by {node.step.tool}, which runs again. TEXT must be a JSON object "
            f"of the inputs to change. They are: {one_line(json.dumps(old), _MOST_QUOTED)}"
        ) from None
    return {name: value for name, value in new.items() if value is not None}


def _revised(target: StepTarget, session: Session, data: Data) -> list[str]:
    new = session.current(old := session[target.node.id])
    if "dependents" in data:
        stale = [session[one] for one in data["dependents"]]
    else:  # a stage's reply names only stages
        stale = [one for one in session.flipped_since(target.session) if one.stale]
    rows = [
        row(short_ref(session.ref(one.id)), titled(one.step.title, one.step.content), "step")
        for one in premises_first(session, stale)
    ]
    named = (one["ref"] for one in data.get("affected", {}).get("details", ()))
    if session.answer and session.answer.outdated and session.id not in named:
        rows.append(row(session.id[:8], session.answer.text, "answer"))
    ref = styled(short_ref(session.ref(new.id)), fg="cyan")
    found = [styled(one_line(titled(new.step.title, new.step.content), _MOST_QUOTED))]
    lines = [f"{styled(old.id)} is superseded by {ref}.", *found * bool(new.step.result)]
    return [*lines, *now_stale(data, rows)]
