"""Runs a hook so that it can never block or fail what the user is doing."""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

from thoughtlog.adapters.cli.hooks.events import read_event, written

CLIENTS = ("claude-code", "codex", "gemini", "cursor", "vscode")
_MOST_SECONDS = 5
_LOCK_SECONDS = "0.3"


def run_hook(arguments: Sequence[str]) -> NoReturn:
    """Runs without click, whose usage error has the exit code that blocks a prompt."""
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy loads sooner
    watchdog = threading.Timer(_MOST_SECONDS, os._exit, [0])
    watchdog.start()
    try:
        if "--verbose" not in arguments:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        names = [word for word in arguments if not word.startswith("-")]
        text = answer(" ".join(names), sys.stdin.buffer.read(), "--project" in arguments)
        print(text, end="\n" * bool(text), flush=True)
    except BaseException as error:
        print(f"thoughtlog: {error or type(error).__name__}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)  # freeing a large store's objects would take a tenth of the whole time


def answer(client: str, sent: bytes, in_project: bool = False) -> str:
    """What to print for an event, which may be nothing. It raises on any trouble."""
    if (event := read_event(sent)) is None:
        return ""
    from thoughtlog.adapters.cli.hooks.server import enter_server
    from thoughtlog.adapters.cli.hooks.telling import Teller
    from thoughtlog.adapters.cli.install.clients import ALIASES
    from thoughtlog.adapters.runtime.wiring import Runtime

    if (client := ALIASES.get(client, client)) not in CLIENTS:
        raise ValueError(f"CLIENT must be one of {', '.join(CLIENTS)}.")
    if (settings := enter_server(client, event.folder, in_project=in_project)) is None:
        return ""
    settings.environ["THOUGHTLOG_LOCK_TIMEOUT"] = _LOCK_SECONDS
    with Runtime(settings) as runtime:
        if not runtime.log.exists():
            raise FileNotFoundError(f"There is no store in {runtime.log.location}.")
        runtime.checkout.work_in(
            event.folder, event.folder if client in ("cursor", "vscode") else None
        )
        text = Teller(runtime, event).text()
    return text and written(client, event, text)
