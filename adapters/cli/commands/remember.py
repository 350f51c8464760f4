import click

from thoughtlog.adapters.cli.options import TEXT, json_option, open_views
from thoughtlog.adapters.cli.person import based_on_option, call, remembered, report
from thoughtlog.adapters.host import edits


@click.command("remember")
@click.argument("words", metavar="TEXT", nargs=-1, required=True, type=TEXT)
@click.option("--about", metavar="NAME", type=TEXT, help="Its entity. Default: Project notes.")
@click.option("--replaces", metavar="FACT", type=TEXT, multiple=True, help="A fact it overtakes.")
@based_on_option
@click.option("--tag", "tags", type=TEXT, multiple=True, help="May be repeated.")
@click.option("--since", metavar="TIME", type=TEXT, help="The ISO time it became true.")
@click.option("--pin/--unpin", "pinned", default=None, help="Whether it is in every briefing.")
@json_option
def command(
    words: tuple[str, ...],
    about: str | None,
    replaces: tuple[str, ...],
    based_on: tuple[str, ...],
    tags: tuple[str, ...],
    since: str | None,
    pinned: bool | None,
    as_json: bool,
) -> None:
    """Keep a fact, for every agent and person on the project."""
    stating = edits.remember(
        text=" ".join(words),
        about=about,
        replaces=list(replaces),
        basedOn=list(based_on),
        tags=list(tags),
        since=since,
        pinned=pinned,
    )
    data = call(open_views(create=True), *stating)
    report(data, as_json, remembered(data))
