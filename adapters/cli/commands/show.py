import click

from thoughtlog.adapters.cli.options import (
    at_option,
    json_option,
    open_views,
    seen_at,
    session_named,
)
from thoughtlog.adapters.cli.output import say, say_json


@click.command("show")
@click.argument("given", metavar="ID")
@click.option("--full", is_flag=True, help="Also each step's whole text and results.")
@at_option
@json_option
def command(given: str, full: bool, at: str | None, as_json: bool) -> None:
    """Draw a session's graph. ID is its id, or the start of it."""
    runtime = open_views()
    snapshot = seen_at(runtime, at)
    session = session_named(snapshot, given)
    if as_json:
        from thoughtlog.projections.queries.code import shown_session

        say_json(shown_session(snapshot, session))
    elif full:
        from thoughtlog.adapters.bundles.exporting import exported

        say(exported(snapshot, session, runtime.tools, "ascii").text.rstrip())
    else:
        from thoughtlog.adapters.cli.lanes import print_graph

        print_graph(session)
