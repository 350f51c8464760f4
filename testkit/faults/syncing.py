"""A campaign's store syncs with a teammate's, and some of its syncs are killed on the way."""

import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from shutil import rmtree
from typing import Any

from testkit.faults import checker
from testkit.faults.processes import Process
from testkit.faults.stores import Store
from testkit.stdio import environment
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime


class Syncing:
    """`command` runs the command to its end, in the campaign's store unless given `environ`."""

    def __init__(
        self,
        folder: Path,
        environ: dict[str, str],
        command: Callable[..., Any],
        counts: Counter[str],
    ) -> None:
        self._folder, self._environ, self._command, self._counts = folder, environ, command, counts
        self._shared = folder / "shared"
        self._teammate = environment(SESSION_DIR=folder / "teammate", HOME=folder / "home")
        self._told: list[str] = []
        self._seconds = 0.05
        """How long the last sync that was not killed held the lock."""

    def kill_one(self, store: Store, servers: Sequence[Process], random: Random) -> None:
        """At a moment between its taking the lock and, a little after the commit, its end."""
        self._told.append(f"The teammate has said {len(self._told)} things")
        self._command("remember", self._told[-1], environ=self._teammate)
        self._command("sync", self._shared, environ=self._teammate)
        environ = self._environ | store.settings(len(servers))
        with Process(environ, self._folder / "errors.txt", "sync", self._shared) as sync:
            while sync.is_running and store.holder([*servers, sync]) is not sync:
                time.sleep(0.0005)
            began = time.monotonic()
            # Every other time it gets as far as the commit, and has yet to write its file.
            patience = random.uniform(0, self._seconds) if len(self._told) % 2 else float("inf")
            while store.holder([*servers, sync]) is sync and time.monotonic() < began + patience:
                time.sleep(0.0005)
            sync.signal(signal.SIGKILL)
            self._seconds = max(self._seconds, time.monotonic() - began)
            self._counts["syncs killed"] += sync.finish()[0] == -signal.SIGKILL

    def check(self) -> Iterator[str]:
        """After what the manual says to do about a redaction, three stores hold the same."""
        if not self._told:
            return
        newcomer = self._teammate | {"SESSION_DIR": str(self._folder / "newcomer")}
        self._command("redact", checker.SECRET, "--yes", environ=self._teammate)
        rmtree(self._shared)
        stores = [self._environ, self._teammate, self._environ, newcomer]
        for environ in stores:
            self._command("sync", self._shared, environ=environ)
        held = []
        for environ in stores[1:]:
            self._command("verify", "--replay", environ=environ)
            with Runtime(Settings(environ)) as runtime:
                held.append(checker.holdings(runtime.now(), runtime.project))
        teammates, ours, newcomers = held
        self._counts["items synced"] = len(ours)
        for name, theirs in (("teammate", teammates), ("newcomer", newcomers)):
            for item in sorted(
                item for item in ours | theirs if ours.get(item) != theirs.get(item)
            ):
                yield f"not synced: {item} is {ours.get(item)}, and the {name}'s {theirs.get(item)}"
        yield from (f"lost: {text}" for text in self._told if text not in str(ours))
