"""One campaign: writers in threads, each with its own server, and faults in between their calls."""

import json
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from shutil import rmtree
from typing import Any

from testkit.faults import checker
from testkit.faults.accidents import accidents
from testkit.faults.ledger import is_answer
from testkit.faults.processes import Process, Server
from testkit.faults.stores import Database, Lmdb, Store, stop_holder
from testkit.faults.syncing import Syncing
from testkit.faults.workload import Common, Writer
from testkit.folders import files_holding
from testkit.forking import ALL_LONG
from testkit.mock_exa import MockExa
from testkit.postgres import Postgres
from testkit.stdio import environment
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel.dispatch.long_writes import FILLER
from thoughtlog.kernel.log.port import records

_LOCK_TIMEOUT = 1.0
_PATIENCE = 180


@dataclass(frozen=True)
class Plan:
    kills_and_stops: int
    mishaps: int
    """How often the disk fills, indexes are damaged, the lock is stuck, and two syncs die."""
    accidents: int = 0
    """How often each of the slow accidents happens, afterwards and to a store of its own."""
    writers: int = 8
    calls_between: int = 10
    seed: int = 1
    methods: tuple[str, ...] = ()
    """By default, every tool of Clear Thought and DeepThinking. Some start a solver's process."""


@dataclass
class Outcome:
    counts: Counter[str]
    problems: list[str]


def campaign(plan: Plan, folder: Path, postgres: Postgres | None = None) -> Outcome:
    with ExitStack() as stack:
        settings = stack.enter_context(MockExa()).settings
        environ = environment(SESSION_DIR=folder / "store", HOME=folder / "home", **settings)
        (folder / "code").mkdir()
        environ["THOUGHTLOG_WORKSPACE"] = str(folder / "code")
        store: Store = Lmdb(folder / "store")
        if postgres:
            environ["THOUGHTLOG_DATABASE_URL"] = url = postgres.new_database()
            store = stack.enter_context(closing(Database(url)))
        outcome = _Campaign(plan, folder, environ, store, postgres).run()
    for number in range(plan.accidents):
        url, random = postgres and postgres.new_database(), Random(f"{plan.seed}/{number}")
        outcome.problems += accidents(folder / f"accidents{number}", url, random, outcome.counts)
    return outcome


class _Campaign:
    def __init__(
        self,
        plan: Plan,
        folder: Path,
        environ: dict[str, str],
        store: Store,
        postgres: Postgres | None,
    ) -> None:
        self._plan, self._folder, self._environ = plan, folder, environ
        self._store, self._postgres = store, postgres
        self._errors = folder / "errors.txt"
        self._random = Random(plan.seed)
        families = toolbox().families
        self._common = Common(
            plan.methods or [*families["clear_thought"], *families["deepthinking"]], folder / "code"
        )
        self._calls = self._common.ledger.calls
        self._counts: Counter[str] = Counter()
        self._problems: list[str] = []
        self._servers = [self._start(writer) for writer in range(plan.writers)]
        self._turns = [0] * plan.writers
        self._work: list[Future[None]] = []
        self._ending = threading.Event()
        self._striking = threading.RLock()
        self._backup_head = ""
        self._syncing = Syncing(folder, environ, self._command, self._counts)

    def run(self) -> Outcome:
        with ThreadPoolExecutor(self._plan.writers + 1) as pool:
            try:
                self._work += [pool.submit(self._write, n) for n in range(self._plan.writers)]
                self._strike(pool)
                self._ending.set()
                for work in self._work:
                    work.result()
            except BaseException:
                self._ending.set()
                for server in self._servers:
                    server.signal(signal.SIGKILL)
                raise
        self._check()
        return Outcome(self._counts, self._problems)

    def _start(self, writer: int) -> Server:
        own = {"THOUGHTLOG_AGENT": f"writer{writer}", "THOUGHTLOG_LOCK_TIMEOUT": str(_LOCK_TIMEOUT)}
        own |= {ALL_LONG: "1"} if writer % 2 else {}
        return Server(self._environ | own | self._store.settings(writer), self._errors)

    def _write(self, writer: int) -> None:
        random = Random(f"{self._plan.seed}/{writer}")
        for _ in Writer(self._common, partial(self._send, writer), random).turns():
            self._turns[writer] += 1
            if self._ending.is_set():
                break
        if code := self._servers[writer].finish()[0]:
            self._problems.append(f"crashed: a server ended with {code}")

    def _send(self, writer: int, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any] | None:
        result = self._servers[writer].send(tool, arguments)
        if result is None:
            if self._ending.is_set():
                raise RuntimeError("the campaign was broken off")
            self._servers[writer].finish()
            self._servers[writer] = self._start(writer)
        elif not result["structuredContent"].get("recorded", True):
            self._counts[_unrecorded(result["structuredContent"])] += 1
        return result

    def _strike(self, pool: ThreadPoolExecutor) -> None:
        plan = self._plan
        faults = [self._kill, self._stop] * (plan.kills_and_stops // 2)
        faults += [self._fill_disk, self._damage_indexes, self._hold_lock] * plan.mishaps
        faults += [self._kill_sync] * 2 * plan.mishaps
        faults += [self._restart_database] * (plan.mishaps if self._postgres else 0)
        self._random.shuffle(faults)
        self._await(lambda: all(self._turns))
        for number, fault in enumerate(faults):
            if number == len(faults) // 2:
                self._work.append(pool.submit(self._look_after))
            self._await_calls()
            with self._striking:
                fault()
        self._await(self._work[-1].done)
        # A family that the workload lacks shows in the counts, and must not keep it waiting.
        self._await(lambda: self._families() == set(toolbox().families) or min(self._turns) > 500)
        self._await_calls()

    def _await(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            for work in self._work:
                if work.done():
                    work.result()  # raises what ended it
            if time.monotonic() > deadline:
                raise TimeoutError(f"the campaign hangs, after {self._counts}")
            time.sleep(0.005)

    def _await_calls(self) -> None:
        wanted = len(self._calls) + self._plan.calls_between
        self._await(lambda: len(self._calls) >= wanted)
        self._await(lambda: not any(server.killed for server in self._servers))

    def _await_count(self, name: str, more: int) -> None:
        wanted = self._counts[name] + more
        self._await(lambda: self._counts[name] >= wanted)

    def _families(self) -> set[str]:
        return {toolbox().family_of[sent.tool] for sent in self._calls if sent.result}

    def _suspend_one(self, fault: str) -> Process:
        self._counts[fault] += 1
        if self._random.random() < 0.5:
            self._counts[f"{fault} of the lock's holder"] += 1
            return stop_holder(self._store, lambda: self._servers)
        server = self._random.choice(self._servers)
        server.signal(signal.SIGSTOP)
        return server

    def _kill(self) -> None:
        self._suspend_one("kills").signal(signal.SIGKILL)

    def _stop(self) -> None:
        server = self._suspend_one("stops")
        time.sleep(self._random.uniform(0, 0.05))
        server.signal(signal.SIGCONT)

    def _hold_lock(self) -> None:
        self._counts["holders stopped past the lock's timeout"] += 1
        server = stop_holder(self._store, lambda: self._servers)
        # On PostgreSQL its commit may have been on the way, which frees the lock.
        busy = self._counts["refused: store_busy"]
        self._await(
            lambda: (
                self._counts["refused: store_busy"] > busy
                or self._store.holder(self._servers) is not server
            )
        )
        server.signal(signal.SIGCONT)

    def _fill_disk(self) -> None:
        self._counts["full disks"] += 1
        with self._store.full(self._servers):
            self._await_count("refused: disk_full", 2 * self._plan.writers)

    def _damage_indexes(self) -> None:
        store = self._folder / "store" / "thoughtlog"
        artifacts = sorted(store.glob("sessions/*"))
        for path in sorted(store.glob("derived/*")) + artifacts[-9:]:
            self._counts["index, checkpoint and artifact files damaged"] += 1
            with suppress(FileNotFoundError), path.open("r+b") as file:
                offset = self._random.randint(0, path.stat().st_size)
                match self._random.randrange(3):
                    case 0:
                        path.unlink()
                    case 1:
                        file.truncate(offset)
                    case _:
                        file.seek(offset)
                        file.write(self._random.randbytes(64))

    def _kill_sync(self) -> None:
        self._syncing.kill_one(self._store, self._servers, self._random)

    def _restart_database(self) -> None:
        assert self._postgres
        self._counts["database crashes"] += 1
        self._postgres.restart()

    def _look_after(self) -> None:
        """What an operator does meanwhile."""
        self._backup_head = self._command("backup", self._folder / "backup")["head"]
        self._command("verify", "--reindex")
        with self._striking:  # neither command can simply be run again
            with Server(self._environ | {"THOUGHTLOG_PROJECT": "side"}, self._errors) as side:
                mark = self._common.ledger.new_mark()
                self._common.ledger.call(side.send, "remember", {"facts": [{"text": mark}]}, mark)
            self._command("projects", "rename", "default", "renamed")
            self._command("projects", "merge", "side", "renamed")
        self._common.planting = False
        turns = list(self._turns)
        self._await(lambda: all(now > then for now, then in zip(self._turns, turns, strict=True)))
        redact = ("redact", checker.SECRET, "--yes")
        with Process(self._environ, self._errors, *redact) as broken_off:
            time.sleep(Random(self._plan.seed).uniform(0, len(self._calls) / 3000))
            broken_off.signal(signal.SIGKILL)
            broken_off.finish()
        self._command(*redact)
        self._command("backup", self._folder / "backup")

    def _command(self, *arguments: object, environ: dict[str, str] | None = None) -> Any:
        flags = () if arguments[0] == "projects" else ("--json",)
        # A fault may make it refuse, as when the database goes away in the middle.
        for _ in range(5):
            with Process(environ or self._environ, self._errors, *arguments, *flags) as process:
                code, output = process.finish()
            if code == 0:
                return json.loads(output) if flags else None
            with self._striking:  # or one long fault would use up every attempt
                self._counts["commands run again"] += 1
        raise RuntimeError(f"{arguments} keeps failing: {self._errors.read_text()[-1000:]}")

    def _check(self) -> None:
        problems, calls = self._problems, self._calls
        with Runtime(Settings(self._environ)) as runtime:
            problems += checker.check(runtime, calls)
            seen, anchored = runtime.seen(runtime.caller("checker")), self._common.anchored
            problems += checker.against_truth(seen, runtime.project, calls, anchored)
            tools = Counter(one.body.tool for one in records(runtime.log, 0, seen.position))
        copy = environment(SESSION_DIR=self._folder / "backup")
        backup = self._command("verify", "--replay", "--head", self._backup_head, environ=copy)
        verdict = self._command("verify", "--head", backup["head"])
        problems += self._syncing.check()
        for folder in self._folder.glob("*/"):
            problems += [f"not redacted: {path}" for path in files_holding(folder, checker.SECRET)]
        rmtree(self._folder / "store" / "thoughtlog" / "derived", ignore_errors=True)
        reads = checker.repeatable_reads(calls, verdict["redactions"][-1]["position"])
        with Server(self._environ, self._errors) as server:
            problems += checker.against_replay(server.send, reads)
        if "Traceback" in (errors := self._errors.read_text()):
            problems.append(f"crashed: {errors[errors.index('Traceback') :][:3000]}")
        self._counts.update(
            {
                "records": verdict["records"],
                "acknowledged calls": sum(bool(sent.reply) for sent in calls),
                "attempts left unanswered": sum(sent.unanswered for sent in calls),
                "fillers": tools[FILLER],
                "facts whose code was broken": sum(anchored.values()),
                "tools": len({sent.tool for sent in calls if sent.result}),
                "tool families": len(self._families()),
                "records redacted": sum(one["records"] for one in verdict["redactions"]),
                "reads asked again of a new process": len(reads),
            }
        )


def _unrecorded(reply: dict[str, Any]) -> str:
    return "reads answered without a record" if is_answer(reply) else f"refused: {reply['code']}"
