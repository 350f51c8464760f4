"""The slow accidents: flipped bits, a moved store, a restore under a server, and wrong clocks."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from typing import Any

from testkit.faults import bits
from testkit.faults.processes import Process, Server
from testkit.forking import CLOCK_SHIFT
from testkit.postgres import execute
from testkit.stdio import environment
from thoughtlog.adapters.cli.doctor.store import check_store
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.stores import open_log

_YEAR = 365 * 24 * 3600
_TABLES = ("thoughtlog_records", "thoughtlog_labels", "thoughtlog_head")


def accidents(folder: Path, url: str | None, random: Random, counts: Counter[str]) -> list[str]:
    """Each accident once, in any order, to one store. Gives the problems."""
    folder.mkdir()
    scene = _Scene(folder, url, random, counts)
    kinds = [scene.flip_record, scene.move, scene.restore, scene.shift_clock]
    kinds += [] if url else [scene.flip_page_header]
    with scene.server:
        scene.write(12)
        for kind in random.sample(kinds, len(kinds)):
            try:
                kind()
                scene.write()
                assert scene.read(scene.server) == scene.facts.keys(), "the live server differs"
            except AssertionError as error:
                return [f"{kind.__name__} in {folder.name}: {error}"]
    return []


class _Scene:
    def __init__(self, folder: Path, url: str | None, random: Random, counts: Counter[str]) -> None:
        self._url, self._random, self._counts = url, random, counts
        self._store, self._backup = folder / "store", folder / "backup"
        self._errors = folder / "errors.txt"
        database = {"THOUGHTLOG_DATABASE_URL": url} if url else {}
        self._environ = environment(SESSION_DIR=self._store, HOME=folder / "home", **database)
        self.server = Server(self._environ, self._errors)
        self.facts: dict[str, int] = {}
        """Each acknowledged fact, and its position."""

    def write(self, count: int = 1, server: Server | None = None) -> None:
        for _ in range(count):
            fact = f"Quota {self._random.randrange(10**12)} " + "x" * self._random.choice([0, 3000])
            reply = self._call("create_entities", server, entities=[_entity(fact := fact.strip())])
            assert "code" not in reply, reply
            self.facts[fact] = reply["position"]

    def read(self, server: Server) -> set[str] | None:
        """None if it refuses."""
        found, more = set(), {}
        while "code" not in (reply := self._call("read_graph", server, **more)):
            found |= {fact for one in reply["entities"] for fact in one["observations"]}
            if "nextCursor" not in reply:
                return found
            more = {"cursor": reply["nextCursor"]}
        assert reply["code"] == "store_damaged", reply
        return None

    def flip_record(self) -> None:
        self._counts["bits flipped in records"] += 1
        saved = self._back_up()
        self.write()
        position = self._random.choice(list(self.facts.values()))
        with closing(open_log(Settings(self._environ))) as log:
            [(_, old)] = log.scan(position - 1, position)
        new = bits.flipped(old, self._random.randrange(len(old)), self._random.randrange(8))
        bits.replace_record(self._url or self._store, position, old, new)
        assert self._command("verify")[0] == 1, "verify passes"
        self._recover(saved, {position})

    def flip_page_header(self) -> None:
        self._counts["bits flipped in page headers"] += 1
        saved = self._back_up()
        self.write()
        for _ in range(20):  # many a flip lands in a free page or an unused field
            bits.flip_page_header(self._store, self._random)
            if self._command("verify")[0]:
                self._recover(saved, set())
                return
        with Server(self._environ, self._errors) as server:
            assert self.read(server) == self.facts.keys(), "verify passes, and facts are wrong"

    def move(self) -> None:
        self._counts["stores moved"] += 1
        with self._moved():
            reply = self._call("create_entities", entities=[_entity("Into the void")])
            assert reply.get("recorded") is False, f"a write was acknowledged: {reply}"
            assert self._url or not self._store.exists(), "a new store was started"

    def restore(self) -> None:
        self._counts["restores under a live server"] += 1
        facts, file = dict(self.facts), bits.data_file(self._store)
        content = b"" if self._url else file.read_bytes()
        for table in _TABLES if self._url else ():
            execute(self._url, f"CREATE TABLE old_{table} AS TABLE {table}")
        self.write(3)
        self.read(self.server)
        if not self._url:
            file.write_bytes(content)
        for table in _TABLES if self._url else ():
            execute(self._url, f"DELETE FROM {table}; INSERT INTO {table} TABLE old_{table}")
        self.facts = facts
        self._backup = self._backup.with_name("backup after the restore")
        with Server(self._environ, self._errors) as other:
            self.write(self._random.choice([0, 6]), other)  # perhaps past the lost head
            self.write()
            assert self.read(other) == self.facts.keys(), "another server sees other facts"

    def shift_clock(self) -> None:
        self._call("plan_tasks", tasks=[{"description": "Held"}])
        assert self._call("next_task")["task"], "no task was handed out"
        for shift in self._random.sample([_YEAR, -_YEAR], 2):
            self._counts["clocks shifted"] += 1
            with Server(self._environ | {CLOCK_SHIFT: str(shift)}, self._errors) as wrong:
                self.write(1, wrong)
            self.write()
            assert not self._call("next_task")["task"], "a live lease was handed out"
            assert not self._call("prune_memory", olderThanDays=90)["count"], "new facts are old"
            time.sleep(0.002)
            now = datetime.now(UTC).isoformat()
            later = self._call("memory_query", after=now)
            assert "Quota" not in json.dumps(later), "facts lie in the future"
            assert self._call("read_graph", at=now)["asOf"] >= max(self.facts.values()), "`at` lags"
        findings = list(check_store(Settings(self._environ), "store"))
        assert "clock jumped" in str(findings), "doctor names no jump"

    def _recover(self, saved: dict[str, Any], may_lose: set[int]) -> None:
        assert self._command("doctor")[0] == 1, "doctor passes"
        assert self._command("backup", self._backup)[0] == 1, "a damaged store was backed up"
        copy = environment(SESSION_DIR=self._backup)
        code, output = self._command("verify", environ=copy)
        assert (code, json.loads(output)["head"]) == (0, saved["head"]), "the backup was harmed"
        with Server(self._environ, self._errors) as server:
            assert self.read(server) in (None, self.facts.keys()), "wrong facts were served"
        source = self._random.choice([(), ("--from", self._backup)])
        code, output = self._command("repair", "--yes", *source)
        assert code == 0, f"repair failed: {self._errors.read_text()[-500:]}"
        lost = {one["position"] for one in json.loads(output)["lost"]}
        assert lost <= {one for one in may_lose if not source or one > saved["records"]}, lost
        self.facts = {fact: at for fact, at in self.facts.items() if at not in lost}
        self._backup = self._backup.with_name(f"{self._backup.name}+")
        self._counts.update({"repairs": 1, "records set aside": len(lost)})

    @contextmanager
    def _moved(self) -> Iterator[None]:
        if self._url:
            execute(self._url, "ALTER TABLE thoughtlog_head RENAME TO moved")
            yield
            execute(self._url, "ALTER TABLE moved RENAME TO thoughtlog_head")
        else:
            moved = self._store.rename(self._store.with_name("moved"))
            yield
            moved.rename(self._store)

    def _back_up(self) -> dict[str, Any]:
        code, output = self._command("backup", self._backup)
        assert code == 0, f"backup failed: {self._errors.read_text()[-500:]}"
        return json.loads(output)

    def _call(self, tool: str, server: Server | None = None, /, **arguments: Any) -> dict[str, Any]:
        result = (server or self.server).send(tool, arguments)
        assert result
        return result["structuredContent"]

    def _command(self, *given: object, environ: dict[str, str] | None = None) -> tuple[int, str]:
        with Process(environ or self._environ, self._errors, *given, "--json") as process:
            code, output = process.finish()
        assert code in (0, 1), f"{given[0]} ended with {code}"
        assert "Traceback" not in (errors := self._errors.read_text()), errors[-2000:]
        return code, output.decode()


def _entity(fact: str) -> dict[str, Any]:
    return {"name": fact[:18], "entityType": "limit", "observations": [fact]}
