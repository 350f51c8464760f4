"""Fuzzes every tool, every importer, each client's hook, sync, and the dashboard's actions.

Tools get calls from their schemas and examples, in a project with facts, numbers, tasks and code
that is edited meanwhile. The others get damaged samples. Last, each of many words is redacted
from such a project, and each of its records is damaged and repaired.

 A fault is an internal error, a reply that
breaks its schema, a call that hangs, a session that cannot be exported afterwards, a hook that
fails or waits, a sync that is applied in part, or a store that fails `verify --replay`.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing

import click

from benchmarks.harness import Figure, show
from testkit.fuzzing.actions import fuzz_actions
from testkit.fuzzing.campaign import Campaign, sample_files
from testkit.fuzzing.hooks import fuzz_hook
from testkit.fuzzing.syncing import fuzz_sync
from testkit.fuzzing.upkeep import fuzz_upkeep
from testkit.stdio import scratch
from thoughtlog.adapters.cli.hooks.running import CLIENTS
from thoughtlog.adapters.host.toolbox import toolbox

_PARTS = ("files", "hooks", "sync", "actions", "upkeep")


def run(size: int = 60, seed: int = 1, parts: Sequence[str] = ()) -> Iterator[Figure]:
    with scratch() as folder, closing(Campaign(folder)) as campaign:
        for part in parts or [*toolbox().names(), *_PARTS]:
            _fuzz(campaign, part, size, seed)
    for cause, given in campaign.faults.items():
        print(f"{cause}\n    {given!r:.1500}", file=sys.stderr)
    tried, accepted = campaign.counts.total(), campaign.counts["accepted"]
    result = f"{len(campaign.faults)} faults in {tried:,} inputs, {accepted:,} accepted"
    yield Figure(
        "Fuzzing tools, importers, hooks, sync and forms", result, "no fault", not campaign.faults
    )


def _fuzz(campaign: Campaign, part: str, size: int, seed: int) -> None:
    if part == "files":
        for name, content in [*campaign.own_files(), *sample_files()]:
            campaign.fuzz_file(name, content, 2 * size, seed)
    elif part == "hooks":
        for client in CLIENTS:
            fuzz_hook(campaign, client, 3 * size, size // 6, seed)
    elif part == "sync":
        fuzz_sync(campaign, 5 * size, seed)
    elif part == "actions":
        fuzz_actions(campaign, size, seed)
    elif part == "upkeep":
        fuzz_upkeep(campaign, 2 * size, seed)
    else:
        for number in range(3):
            campaign.fuzz_tools([part], size, seed * 3 + number)


@click.command(epilog=f"A PART is the name of a tool, or one of: {', '.join(_PARTS)}.")
@click.option("--size", default=60, show_default=True, help="A third of the calls of each tool.")
@click.option("--seed", default=1, show_default=True)
@click.argument("parts", nargs=-1)
def main(size: int, seed: int, parts: Sequence[str]) -> None:
    show(run(size, seed, parts))


if __name__ == "__main__":
    main()
