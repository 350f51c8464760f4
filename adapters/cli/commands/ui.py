import errno
import socket
import sys
import tempfile
import threading
import webbrowser
from html import escape
from pathlib import Path

import click

from thoughtlog.adapters.cli.escaping import printable
from thoughtlog.adapters.cli.options import open_views
from thoughtlog.adapters.cli.output import take_pending

USUAL_PORT = 7411
_LOOPBACK = "127.0.0.1"


@click.command("ui")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"0 takes any free port. Default: {USUAL_PORT}, or any if that is taken.",
)
@click.option(
    "--open/--no-open",
    "opens",
    default=None,
    help="Open a browser. Default: only when run in a terminal.",
)
@click.option("--read-only", is_flag=True, help="Allow no changes, and read no code.")
def command(port: int | None, opens: bool | None, read_only: bool) -> None:
    """See what needs attention and act on it, live, in a browser.

    Only this machine can reach the dashboard. Changes, and the workspace's code, need the token in
    the link that is printed.
    """
    import asyncio

    from thoughtlog.adapters.dashboard.guard import Guard
    from thoughtlog.adapters.dashboard.server import App
    from thoughtlog.adapters.dashboard.site import Site
    from thoughtlog.adapters.host.http.listener import Server

    runtime = open_views()
    runtime.now()  # a store that cannot be read is reported here, not in the browser
    listening = _listen(port)
    url = f"http://{_LOOPBACK}:{listening.getsockname()[1]}/"
    guard = Guard(read_only=read_only)
    link = guard.link(url)
    opens = sys.stdout.isatty() if opens is None else opens
    opened = _redirect_to(link) if opens and guard.token else url

    def announce() -> None:
        # Scripts add paths to the first line's address, so the token has a line of its own.
        line = f"The dashboard is at {url} (Ctrl+C stops it) {printable(take_pending())}".rstrip()
        print(f"{line}\nTo make changes and see code, open {link}" if guard.token else line)
        sys.stdout.flush()
        if opens:
            # A browser that runs in the terminal would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()

    asyncio.run(Server(App(Site(runtime, guard).routes(), url), announce).serve([listening]))


def _redirect_to(link: str) -> str:
    """A private file that leads to the link, since anyone can read a browser's arguments."""
    folder = tempfile.TemporaryDirectory(prefix="thoughtlog-")
    path = Path(click.get_current_context().with_resource(folder), "dashboard.html")
    target = escape(link)
    path.write_text(
        f'<!doctype html><title>thoughtlog</title><meta http-equiv="refresh" content="0;{target}">'
        f'<a href="{target}">Open the dashboard</a>',
        encoding="utf-8",
    )
    return path.as_uri()


def _listen(port: int | None) -> socket.socket:
    from thoughtlog.adapters.host.http.listener import listen

    try:
        return listen(_LOOPBACK, USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(_LOOPBACK, 0)
        cause = f"--port: cannot listen on {port or USUAL_PORT} ({error.strerror}). Give another."
        raise click.ClickException(cause) from error
