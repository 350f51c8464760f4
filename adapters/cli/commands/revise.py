import click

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
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.kernel.wording import titled
from thoughtlog.projections.memory.facts import Fact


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
    text. The old version stays in history.
    """
    runtime, text, grounds = open_views(), " ".join(words), list(based_on) or None
    target = target_of(runtime.now(), runtime.project, ref)
    if title is not None and not isinstance(target, StepTarget):
        raise click.UsageError("Only a step has a title. Leave --title out.")
    match target:
        case StepTarget(session, node):
            data = call(runtime, *edits.revise_step(session, node, text, title, grounds))
            order = (session.node(one) for one in data.get("recheckOrder") or data["dependents"])
            rows = [
                row(
                    short_ref(session.ref(one.id)), titled(one.step.title, one.step.content), "step"
                )
                for one in order
                if one
            ]
            new = styled(short_ref(session.ref(data["nodeId"])), fg="cyan")
            answer = session_named(runtime.now(), session.id).answer
            if answer and answer.outdated and not _names_answer(data, session.id):
                rows.append(row(session.id[:8], answer.text, "answer"))
            lines = [f"{styled(node.id)} is superseded by {new}.", *now_stale(data, rows)]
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


def _names_answer(data: Data, session_id: str) -> bool:
    return any(one["ref"] == session_id for one in data["affected"]["details"])
