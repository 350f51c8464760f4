from collections.abc import Iterable

import click

from thoughtlog.adapters.cli.options import TEXT, json_option, open_views, seen_at, session_named
from thoughtlog.adapters.cli.output import complain, styled
from thoughtlog.adapters.cli.person import (
    affected_rows,
    call,
    listing,
    remembered,
    report,
    row,
    update_task,
)
from thoughtlog.adapters.cli.targets import AnswerTarget, StepTarget, target_of
from thoughtlog.adapters.host import edits
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.projections.memory.facts import Fact
from thoughtlog.projections.queries.why import explain_answer


@click.command("confirm")
@click.argument("ref", type=TEXT)
@click.argument("words", metavar="[REASON]", nargs=-1, type=TEXT)
@json_option
def command(ref: str, words: tuple[str, ...], as_json: bool) -> None:
    """Say that something stale still holds.

    REF is a step (ID#n4), a fact's id, a task's id, or a session's ID for its answer. It then rests
    on its grounds as they are now. A step needs a REASON, and a task keeps one as a note.
    """
    runtime, reason = open_views(), " ".join(words).strip() or None
    target = target_of(runtime.now(), runtime.project, ref)
    if reason and isinstance(target, Fact | AnswerTarget):
        raise click.UsageError("Only a step or a task keeps a reason. Leave REASON out.")
    match target:
        case StepTarget(session, node):
            if not reason:
                raise click.UsageError("Give REASON: why the step still holds.")
            data = call(runtime, *edits.confirm_step(session, node, reason))
            others = [session[one] for one in data["cleared"] if one != node.id]
            rows = [row(short_ref(session.ref(one.id)), one.step.title, "step") for one in others]
            rows += affected_rows(data["clearedElsewhere"])
            lines = _confirmed(short_ref(session.ref(node.id)), data["stale"])
            lines += listing("No longer stale:", rows, "green")
        case AnswerTarget(session, answer):
            grounds = _current_grounds(runtime, map(session.ref, answer.based_on))
            data = call(runtime, *edits.give_answer(session, answer.text, grounds))
            after = seen_at(runtime)
            is_stale = explain_answer(after, session_named(after, session.id)).stale
            lines = _confirmed(session.id[:8], is_stale)
        case Fact():
            data = call(runtime, *edits.restate_fact(target))
            lines = remembered(data, "Confirmed")
        case task:
            grounds = _current_grounds(runtime, task.based_on)
            data = update_task(runtime, task, basedOn=grounds, note=reason)
            lines = _confirmed(task.short_id, data["updates"][0]["task"].get("stale", False))
    report(data, as_json, lines)


def _current_grounds(runtime: Runtime, refs: Iterable[str]) -> list[str]:
    dry = edits.dry_call(runtime, seen_at(runtime), runtime.project, clock.now())
    grounds = edits.current_grounds(dry, refs)
    for warning in dry.warnings:
        complain(f"warning: {warning}")
    return grounds


def _confirmed(ref: str, is_stale: bool) -> list[str]:
    still = f"It is still stale: `thoughtlog why {ref}` shows what to settle first."
    return [f"Confirmed {styled(ref, fg='cyan')}.", *[styled(still, fg="yellow")] * is_stale]
