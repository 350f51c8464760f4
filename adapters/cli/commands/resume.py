import click

from thoughtlog.adapters.cli.options import TEXT, json_option, open_views, session_id
from thoughtlog.adapters.cli.output import styled
from thoughtlog.adapters.cli.person import call, report


@click.command("resume")
@click.argument("words", metavar="[TOPIC]", nargs=-1, type=TEXT)
@click.option("--session", metavar="ID", help="Only this session. Default: the whole project.")
@click.option(
    "--tokens", type=click.IntRange(50), default=1500, show_default=True, help="The most to say."
)
@json_option
def command(words: tuple[str, ...], session: str | None, tokens: int, as_json: bool) -> None:
    """Show what was decided, what is stale, and what to pick up.

    It is the briefing that an agent gets. TOPIC bends it toward the work at hand.
    """
    runtime = open_views()
    arguments = {
        "query": " ".join(words).strip() or None,
        "sessionId": session and session_id(runtime.now(), session),
        "maxTokens": tokens,
    }
    data = call(runtime, "resume", arguments)
    lines = data["briefing"].split("\n")
    report(data, as_json, (styled(one, bold=one.startswith("#") or None) for one in lines))
