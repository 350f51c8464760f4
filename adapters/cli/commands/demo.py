from pathlib import Path
from tempfile import TemporaryDirectory

import click


@click.command("demo")
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Use this folder as the store, and keep it. Default: a temporary one.",
)
@click.option("--pause", is_flag=True, help="Wait for a key after each scene.")
def command(keep: Path | None, pause: bool) -> None:
    """Watch code, a fact and a number change, and all that rested on them be marked."""
    from thoughtlog.adapters.cli.demo import tell

    if keep:
        repository = tell(keep.resolve(), pause=pause)
        click.echo("To look around, run `thoughtlog ui` with these variables:")
        click.echo(f"  SESSION_DIR={keep.resolve()}\n  THOUGHTLOG_WORKSPACE={repository}")
        return
    with TemporaryDirectory(prefix="thoughtlog-demo-") as folder:
        tell(Path(folder), pause=pause)
    click.echo("The store was temporary. Keep it with `thoughtlog demo --keep DIR`.")
