"""Runs a hook so that it can never block or fail what the user is doing."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Sequence
from time import sleep
from typing import NoReturn

from thoughtlog.adapters.cli.hooks.events import read_event, written

CLIENTS = ("claude-code", "codex", "gemini", "cursor", "vscode")
NO_BRIEFING = "[thoughtlog] The project's briefing could not be made now. Call `resume` for it."
_MOST_SECONDS = 5
_MORE_SECONDS = 3
"""For a briefing. The two together stay under the 10 s that `install` asks a client to allow."""
_LOCK_SECONDS = "0.3"


class _Ending:
    """Ends the process with `text`, from whichever thread comes first."""

    def __init__(self) -> None:
        self.text, self._first = "", threading.Lock()

    def keep(self, text: str) -> None:
        self.text = text

    def when_time_is_up(self) -> NoReturn:
        sleep(_MOST_SECONDS)
        if self.text:
            sleep(_MORE_SECONDS)
        self.now()

    def now(self) -> NoReturn:
        self._first.acquire()
        try:
            if text := self.text:
                print(text, flush=True)
        finally:
            os._exit(0)  # freeing a large store's objects would take a tenth of the whole time


def run_hook(arguments: Sequence[str]) -> NoReturn:
    """Runs without click, whose usage error has the exit code that blocks a prompt."""
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy loads sooner
    ending = _Ending()
    threading.Thread(target=ending.when_time_is_up).start()
    try:
        if "--verbose" not in arguments:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        client = " ".join(word for word in arguments if not word.startswith("-"))
        ending.keep(answer(client, sys.stdin.buffer.read(), "--project" in arguments, ending.keep))
    except BaseException as error:
        print(f"thoughtlog: {error or type(error).__name__}", file=sys.stderr, flush=True)
    finally:
        ending.now()


def answer(
    client: str,
    sent: bytes,
    in_project: bool = False,
    if_cut_short: Callable[[str], None] = lambda printed: None,
) -> str:
    """What to print for an event, which may be nothing. It raises on any trouble.

    As it goes, it tells `if_cut_short` what to print if it gets no further.
    """
    if (event := read_event(sent)) is None:
        return ""

    def fall_back_on(text: str) -> str:
        if_cut_short(printed := text and written(client, event, text))
        return printed

    if event.kind == "start" and client in CLIENTS:
        fall_back_on(NO_BRIEFING)  # on a busy machine, the imports alone can use up the time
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
            fall_back_on("")
            raise FileNotFoundError(f"There is no store in {runtime.log.location}.")
        runtime.checkout.work_in(
            event.folder, event.folder if client in ("cursor", "vscode") else None
        )
        return fall_back_on(Teller(runtime, event).text(lambda: fall_back_on(NO_BRIEFING)))
