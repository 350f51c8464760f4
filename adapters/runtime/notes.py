"""Imports Markdown notes, each point anchored as of the commit that last wrote it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from msgspec import convert

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.importers.markdown import Point, points_in
from thoughtlog.adapters.importers.notes_merging import NOTES_FILE, Written, merge_notes, unimported
from thoughtlog.adapters.importers.outcome import Outcome, Report
from thoughtlog.adapters.importers.source import Source
from thoughtlog.adapters.workspace.checkout import Checkout
from thoughtlog.adapters.workspace.git import Commit
from thoughtlog.adapters.workspace.workspace import Workspace
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.sanitise import whole_characters
from thoughtlog.projections.memory.facts import Fact


def import_notes(host: Host, caller: Caller, source: Source) -> Report:
    """`caller.project` is a key. The file goes in whole, as one record."""
    report, path = Report(str(source.path), "notes"), source.path.resolve()
    workspace = host.service(Checkout).workspace
    inside = workspace.relative(str(path)) if workspace else None
    name = whole_characters(inside or _from_home(path, host.settings.home))
    points: dict[str, Point] = {}
    for point in points_in(source.text):
        points.setdefault(point.text, point)
    texts = list(points)
    wanted = unimported(host.now(), caller.project, name, texts)
    new = [point for text, point in points.items() if text in wanted]
    report.oddities += source.oddities
    written = {}
    if new and workspace:
        written = _written(workspace, source, inside, new)
        if workspace.is_shallow():
            report.oddities.append(
                "This clone is shallow, so changes before its first commit go unnoticed."
            )
    elif new:
        report.oddities.append(
            "There is no workspace, so nothing was anchored. Run `thoughtlog check --adopt` in "
            "the code's folder."
        )
    arguments = source.arguments(report.format)
    decide = partial(merge_notes, name, source.censor(name), texts, written)
    outcome = convert(host.dispatcher.perform("import", arguments, decide, caller).data, Outcome)
    report.added.update({kind: count for kind, count in outcome.added.items() if count})
    report.oddities += outcome.oddities
    return report


def places_of(facts: Iterable[Fact], workspace: Workspace) -> dict[str, str]:
    """Maps each fact's reference to `FILE:LINE`, if its file of notes still has the text."""

    @cache
    def lines_in(name: str) -> dict[str, int]:
        with suppress(Refusal):
            if workspace.has_file(name):
                points = points_in(Source.read(workspace.root / name).original)
                return {point.text: point.line for point in reversed(points)}
        return {}

    return {
        f"fact:{fact.id}": f"{fact.entity.name}:{line}"
        for fact in facts
        if fact.entity.type == NOTES_FILE and (line := lines_in(fact.entity.name).get(fact.text))
    }


def _from_home(path: Path, home: Path) -> str:
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else str(path)


def _written(
    workspace: Workspace, source: Source, inside: str | None, points: Sequence[Point]
) -> dict[str, Written]:
    by_commit: dict[Commit | None, list[Point]] = defaultdict(list)
    if blamed := workspace.line_commits(inside) if inside else []:
        # Git counts other lines in a file that ends them with a carriage return alone.
        is_aligned = source.content.count(b"\n") == source.text.count("\n")
        for point in points:
            own = blamed[point.line - 1 : point.last_line] if is_aligned else blamed
            by_commit[max(filter(None, own)) if own and all(own) else None].append(point)
    else:
        saved = source.path.stat().st_mtime
        name = workspace.commit_at(datetime.fromtimestamp(saved, UTC))
        by_commit[Commit(int(saved * 1000), name) if name else None] = list(points)
    written = {}
    for commit, some in by_commit.items():
        for point in some:
            anchors = workspace.find(point.own, commit.name) if commit else ()
            # Notes are often written ahead of their code.
            others = [one for one in anchors or workspace.find(point.own) if one.path != inside]
            written[point.text] = Written(commit.time if commit else None, tuple(others))
    return written
