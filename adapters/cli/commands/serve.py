import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from thoughtlog.adapters.cli.options import open_runtime
from thoughtlog.adapters.host.heap import share_one_heap
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.mcp.http.settings import HttpSettings, wants_http

_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "error": logging.ERROR}


@click.command("serve")
@click.option(
    "--http/--stdio", default=None, help="The transport. Default: MCP_TRANSPORT, or stdio."
)
@click.option("--host", metavar="ADDRESS", help="Default: 127.0.0.1. Others need THOUGHTLOG_TOKEN.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Default: MCP_PORT, MCP_LISTEN_PORT, PORT, or 3000. With 0, any free one.",
)
def command(http: bool | None, host: str | None, port: int | None) -> None:
    """Serve MCP, on stdio or as Streamable HTTP."""
    has_address = host is not None or port is not None
    if http is False and has_address:
        raise click.UsageError("--stdio cannot go with --host or --port.")
    runtime = open_runtime()
    is_http = http or has_address or (http is None and wants_http(runtime.settings))
    if is_http and not runtime.settings.named_project:
        runtime.settings.project = "default"  # its folder says nothing of its clients' work
    _start_logging(runtime.settings)
    share_one_heap()
    if is_http:
        runtime.checkout.work_in(None)
        settings = HttpSettings.read(runtime.settings, host, port)
        with _loading():
            from thoughtlog.adapters.mcp.http.listener import serve_http
        serve_http(runtime, settings, lambda url: print(f"Serving {url}", file=sys.stderr))
    else:
        with _loading():
            from thoughtlog.adapters.mcp.stdio import serve_stdio
        serve_stdio(runtime)


@contextmanager
def _loading() -> Iterator[None]:
    """The SDK's objects last as long as the process, so no collection need ever look at them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _start_logging(settings: Settings) -> None:
    logging.basicConfig(format="%(name)s: %(message)s", level=logging.WARNING)
    name = settings.text("LOG_LEVEL") or settings.text("MCP_LOG_LEVEL") or ""
    logging.getLogger("thoughtlog").setLevel(_LEVELS.get(name.lower(), logging.WARNING))
    logging.getLogger("thoughtlog").info("Serving the project %s", settings.project)
