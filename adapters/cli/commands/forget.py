import click

from thoughtlog.adapters.cli.options import TEXT, json_option, open_views
from thoughtlog.adapters.cli.output import styled
from thoughtlog.adapters.cli.person import call, listing, now_stale, report, row
from thoughtlog.adapters.cli.targets import fact_named
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.memory.fold import memory_at


@click.command("forget")
@click.argument("names", metavar="FACT...", nargs=-1, required=True, type=TEXT)
@click.option("--entity", is_flag=True, help="They are entities: forget each with all its facts.")
@json_option
def command(names: tuple[str, ...], entity: bool, as_json: bool) -> None:
    """Drop facts that no longer hold.

    What rests on them becomes stale. History keeps their text: `redact` removes a secret.
    """
    runtime = open_views()
    memory = memory_at(runtime.now(), runtime.project)
    if entity:
        if unknown := [name for name in names if memory.named(name) not in memory]:
            cause = f"There is no entity {quoted(unknown[0])}. `thoughtlog memory` shows the names."
            raise Refusal("unknown_entity", cause)
        entities = filter(None, (memory.entity(memory.named(name)) for name in names))
        facts = [one for each in entities for one in each.observations]
        data = call(runtime, "delete_entities", {"entityNames": list(names)})
    else:
        found = [fact_named(memory, name) for name in names]
        facts = [one.observation for one in found if one.observation]
        data = call(runtime, *edits.forget_facts(found))
    gone = listing(data["message"], dict.fromkeys(row(one.id, one.text) for one in facts))
    report(data, as_json, [*(gone or [styled(data["message"])]), *now_stale(data)])
