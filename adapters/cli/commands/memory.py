from collections.abc import Iterable, Iterator

import click
from msgspec import convert

from thoughtlog.adapters.cli.options import (
    TEXT,
    in_project,
    json_option,
    limit_of,
    limit_option,
    open_views,
)
from thoughtlog.adapters.cli.output import styled
from thoughtlog.adapters.cli.person import Data, call, listing, report, row
from thoughtlog.adapters.cli.targets import fact_named
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.kernel.wording import nearest, one_line, quoted
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.ids import is_fact_id
from thoughtlog.projections.provenance.changes import Change


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_named = bool(args) and args[0] in (*self.commands, *ctx.help_option_names)
        is_kept = is_named or (ctx.resilient_parsing and not args)  # completion offers the commands
        return super().parse_args(ctx, args if is_kept else ["list", *args])


@click.group("memory", cls=_ListsByDefault)
def command() -> None:
    """List the project's facts, or show one. Without a command, it lists."""


@command.command("list")
@click.argument("words", metavar="[TEXT]", nargs=-1, type=TEXT)
@click.option("--tag", type=TEXT, help="Only facts with this tag.")
@click.option("--agent", type=TEXT, help="Only what this agent or person wrote.")
@click.option("--stale", is_flag=True, help="Only facts that rest on something that changed.")
@limit_option
@json_option
def list_facts(
    words: tuple[str, ...],
    tag: str | None,
    agent: str | None,
    stale: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """List the newest facts, by entity. With TEXT, those that contain it."""
    runtime = open_views()
    filters = {"keyword": " ".join(words) or None, "tag": tag, "agent": agent}
    limit = limit_of(limit, as_json)
    data = call(runtime, "memory_query", {**filters, "stale": stale or None, "limit": limit})
    by_entity: dict[str, list[str]] = {}
    for hit in data["observations"]:
        by_entity.setdefault(hit["entityName"], []).append(_fact_row(hit["observation"]))
    lines = [line for name, rows in by_entity.items() for line in listing(one_line(name), rows)]
    if not lines:
        what = "No fact matches" if stale or any(filters.values()) else "No facts"
        lines = [styled(f"{what} {in_project(runtime.now(), runtime.project)}")]
    elif data["count"] == limit:
        lines.append(styled(f"{data['message']} --limit 0 shows all."))
    report(data, as_json, lines)


@command.command("show")
@click.argument("name", type=TEXT)
@json_option
def show(name: str, as_json: bool) -> None:
    """Show an entity, or a fact by its id, in full."""
    runtime = open_views()
    memory = memory_at(runtime.now(), runtime.project)
    if memory.named(name) in memory:
        data = call(runtime, "open_nodes", {"names": [name]})
        [entity] = data["entities"]
        hits = call(runtime, "memory_query", {})["observations"]
        data["facts"] = [one["observation"] for one in hits if one["entityName"] == entity["name"]]
        lines = [styled(one_line(f"{entity['name']} ({entity['entityType']})", 200), bold=True)]
        lines += [styled(entity["context"])] if entity.get("context") else []
        links = (f"{one['from']} {one['relationType']} {one['to']}" for one in data["relations"])
        lines += listing("Relations:", (styled(one_line(link, 200)) for link in links))
    elif is_fact_id(name.removeprefix("fact:")):
        fact = fact_named(memory, name)
        about = fact.entity.name
        found = call(runtime, "memory_query", {"keyword": fact.text})
        own = [one["observation"] for one in found["observations"]]
        data = {"facts": [one for one in own if one["id"] == fact.id], "about": about}
        data["changes"] = found.get("changes", [])
        lines = [styled(one_line(about, 200), bold=True)]
    else:
        near = nearest(name, (one.name for one in memory.entities()))
        hint = f"Did you mean {quoted(near)}?" if near else "Try `thoughtlog search`."
        raise Refusal("unknown_entity", f"NAME: there is no entity or fact {quoted(name)}. {hint}")
    changes = convert(data.get("changes", ()), list[Change])
    report(data, as_json, [*lines, *(x for one in data["facts"] for x in _in_full(one, changes))])


def _fact_row(fact: Data) -> str:
    marks = ("pinned" * fact.get("pinned", False), "stale" * fact.get("stale", False))
    return f"{row(fact['id'], fact['text'], *marks)}  {_signature(fact)}"


def _signature(fact: Data) -> str:
    return styled(f"{one_line(fact['agent'], 40)}, {fact['timestamp'][:10]}", dim=True)


def _in_full(fact: Data, changes: Iterable[Change]) -> Iterator[str]:
    pinned = styled("  [pinned]" * fact.get("pinned", False), fg="yellow")
    yield f"\n{styled(fact['id'], fg='cyan')}  {_signature(fact)}{pinned}"
    yield from (f"  {styled(line)}" for line in fact["text"].splitlines())
    details = {
        "Since": fact.get("since", "")[:10],
        "Tags": ", ".join(fact.get("tags", ())),
        "Rests on": ", ".join(map(short_ref, fact.get("basedOn", ()))),
        "Replaces": ", ".join(fact.get("replaces", ())),
    }
    yield from (styled(f"  {name}: {text}", dim=True) for name, text in details.items() if text)
    at_fault = fact.get("staleBecause", ())
    causes = [one.line for one in changes if one.ref in at_fault] or at_fault
    yield from (styled(f"  Stale: {cause}", fg="yellow") for cause in causes)
