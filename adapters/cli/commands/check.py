from collections.abc import Iterator

import click

from thoughtlog.adapters.cli.options import (
    AGENT,
    TEXT,
    in_project,
    json_option,
    open_views,
    seen_at,
)
from thoughtlog.adapters.cli.output import complain, say, say_json
from thoughtlog.kernel import Refusal, Shape, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import counted, one_line
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.queries.stale import StaleItem, broken_in, stale_reasoning, stale_work
from thoughtlog.projections.tasks.state import short_id

_TEXT_LENGTH = 200
_STEPS_QUOTED = 2
_ADVICE = (
    "Replace what is wrong (remember with `replaces`, revise_step, update_tasks). "
    "State again or confirm what still holds."
)


class Report(Shape, frozen=True):
    stale: list[StaleItem]
    other_sessions: int
    """How many sessions have stale steps, if those are not listed."""
    anchors: int
    workspace: str | None
    adopted: int | None
    places: dict[str, str]
    """By `ref`, the file and line of each fact that was imported from notes."""


@click.command("check")
@click.option("--all", "everything", is_flag=True, help="Also list steps, answers and done tasks.")
@click.option(
    "--since", metavar="REV", type=TEXT, help="Only what was broken since this branch left REV."
)
@click.option(
    "--adopt", is_flag=True, help="First anchor older texts, against the commit of their time."
)
@json_option
def command(everything: bool, since: str | None, adopt: bool, as_json: bool) -> None:
    """List the facts and open tasks that are stale, and why.

    It checks them against the files as they are now, and exits with 1 if it lists anything.
    """
    runtime = open_views()
    caller, checkout, project = runtime.caller(AGENT), runtime.checkout, runtime.project
    workspace, adopted = None, None
    try:
        workspace = checkout.require()
    except Refusal as refusal:
        if since is not None or adopt or refusal.code != "no_workspace":
            raise
        complain(f"warning: {refusal.message}")
    paths = workspace.changed_since(since) if workspace and since is not None else None
    if workspace and adopt:
        from thoughtlog.adapters.workspace import adopting

        adopted, too_old = adopting.adopt(runtime, workspace, caller, project)
        if too_old:
            complain(
                f"warning: git has no commit as old as {counted(too_old, 'text')}, so today's "
                "files were used. A shallow clone lacks older commits."
            )
    snapshot = seen_at(runtime)
    work, reasoning = (
        stale_work(snapshot, project, done=everything),
        stale_reasoning(snapshot, project),
    )
    if paths is not None:
        work, reasoning = broken_in(work, paths), broken_in(reasoning, paths)
    places = {}
    if workspace and work:
        from thoughtlog.adapters.runtime.notes import places_of

        places = places_of(memory_at(snapshot, project).stale_facts(), workspace)
    listed = [*work, *reasoning] if everything else work
    named = {_session_of(ref) for item in work for ref in item.through}
    anchors = snapshot.state(ANCHORS, label_part(project)).by_id.values()
    report = Report(
        listed,
        0 if everything else len({_session_of(item.ref) for item in reasoning} - named),
        sum(map(workspace.owns, anchors)) if workspace else 0,
        str(workspace.root) if workspace else None,
        adopted,
        {item.ref: places[item.ref] for item in listed if item.ref in places},
    )
    if as_json:
        say_json(report)
    else:
        say("\n".join(_lines(report, snapshot, project, since)))
    if listed:
        click.get_current_context().exit(1)


def _session_of(ref: str) -> str:
    return Reference.parse(ref).home or ref


def _lines(report: Report, snapshot: Snapshot, project: str, since: str | None) -> list[str]:
    lines = [] if report.adopted is None else [f"Anchored {counted(report.adopted, 'text')}.", ""]
    grounds = Grounds(snapshot)
    for item in report.stale:
        about = f" ({report.places.get(item.ref) or one_line(item.about)})" if item.about else ""
        lines.append(f"{_name(item)}{about}: {one_line(item.text, _TEXT_LENGTH)}")
        lines += [f"  - {one_line(cause, 2 * _TEXT_LENGTH)}" for cause in item.causes]
        lines += _steps_between(grounds, item.through)
    checked = (
        f"{counted(report.anchors, 'anchor')} checked"
        if report.workspace
        else "No code was checked"
    )
    if report.stale:
        lines += ["", f"{len(report.stale):,} stale. {checked}. {_ADVICE}"]
    else:
        what = "No fact or open task" if report.other_sessions else "Nothing"
        when = "is stale" if since is None else f"was broken since {one_line(since)}"
        lines.append(f"{what} {when} {in_project(snapshot, project)} {checked}.")
    if report.other_sessions:
        lines.append(
            f"Stale steps in {counted(report.other_sessions, 'other session')}: see --all."
        )
    return lines


def _steps_between(grounds: Grounds, refs: tuple[str, ...]) -> Iterator[str]:
    for ref in refs[:_STEPS_QUOTED]:
        step = grounds.standing(Reference.parse(ref))
        yield f"  through {short_ref(ref)}: {one_line(step.text if step else '', _TEXT_LENGTH)}"
    if further := refs[_STEPS_QUOTED:]:
        yield f"  through {', '.join(map(short_ref, further))}"


def _name(item: StaleItem) -> str:
    if item.kind == "fact":
        return item.ref
    is_id = item.kind in ("task", "answer")
    return f"{item.kind} {short_id(item.ref) if is_id else short_ref(item.ref)}"
