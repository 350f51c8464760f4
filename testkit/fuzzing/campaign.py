"""Sends random calls and files at one store, and reports every fault that they bring out."""

import json
import logging
import time
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager

from testkit.connections import ROOT, Local, environment
from testkit.fuzzing.furniture import CODE, furnish
from testkit.fuzzing.values import Values, damaged_bytes, damaged_file
from testkit.invoking import invoke
from testkit.sample_files import BY_NAME
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.runtime.importing import import_file
from thoughtlog.kernel import Refusal

DATA = ROOT.parent / "shared" / "data"
SAMPLE_FOLDERS = ("thought-graph", "think-tank", "server-memory", "deepthinking/sessions")
EXAMPLE_SESSION = "0b9c6f0e"
HANG_SECONDS = 30


class Campaign(logging.Handler):
    def __init__(self, folder):
        super().__init__(logging.ERROR)
        self.folder, self.workspace = folder, folder / "code"
        self.workspace.mkdir()
        self.environ = environment(folder, THOUGHTLOG_SOLVER_SECONDS=3, THOUGHTLOG_MAX_REPLY=8000)
        self.environ["THOUGHTLOG_WORKSPACE"] = str(self.workspace)
        self.store = Local(self.environ)
        self.counts = Counter()
        self.faults = {}
        """By cause, the first input that brought it out."""
        self._doing = None
        self._samples = sample_calls()
        logging.getLogger("thoughtlog").addHandler(self)

    def emit(self, record):
        self._fault(record.exc_info[1] if record.exc_info else record.getMessage())

    @contextmanager
    def trying(self, *doing):
        """Any exception within is a fault of this input."""
        self._doing = doing
        try:
            yield
        except Exception as error:
            self._fault(error)

    def furnish(self, project):
        self.store.caller.project = project
        return furnish(self.store, self.workspace)

    def edit_code(self, values):
        """Now and then: a rename, a broken file, an empty one, or the file as it was."""
        if values.chance.random() < 0.15:
            edits = [CODE.replace(b"ret", b"t"), damaged_bytes(CODE, values), b"", CODE]
            (self.workspace / "db.py").write_bytes(values.chance.choice(edits))

    def fuzz_tools(self, names, calls, seed=0):
        """In one project, each with so many calls."""
        known = self.furnish(project := f"{names[0]} {seed}")
        if toolbox().family_of[names[0]] == "tasks":
            known["id"] = known["taskId"]
        values, session = Values(project, known), known["sessionId"][0]
        for name in names:
            self._fuzz_tool(toolbox()[name], calls, values, session)
        self._send("calculate", {"sessionId": session, "lines": ["a = 0", "x = 1e9"]})
        self._read_back(session, values)

    def fuzz_file(self, name, content, files, seed=0):
        values = Values(f"{content[:200]} {seed}")
        for number in range(files):
            path = self.workspace / name
            path.write_bytes(damaged_file(content, values, number))
            self.store.caller.project = f"project {self.counts.total() % 7}"
            with self.trying("import", path.read_bytes()):
                try:
                    report = import_file(self.store.runtime, self.store.caller, path)
                except Refusal:
                    self.counts["refused"] += 1
                    continue
                self.counts["accepted"] += 1
                for session in report.session_ids[:1]:
                    self._read_back(session, values)
        for tool in ("list_tasks", "next_task", "memory_query", "resume"):
            self._send(tool, {})

    def own_files(self):
        """What this product exports and can import again."""
        session = self.furnish("default")["sessionId"][0]
        for arguments in (
            [session, "--format", "json"],
            [session, "--format", "bundle"],
            ["memory"],
        ):
            path = self.folder / "exported"
            invoke(self.environ, "export", *arguments, "-o", path)
            yield "own.json", path.read_bytes()
            path.unlink()

    def close(self):
        """Also checks that the store is whole."""
        logging.getLogger("thoughtlog").removeHandler(self)
        self.store.close()
        self._doing, verified = ("verify",), invoke(self.environ, "verify", "--replay")
        if verified.code:
            self._fault(verified.out + verified.err)

    def _fuzz_tool(self, tool, calls, values, session):
        examples = [
            json.loads(json.dumps(one).replace(EXAMPLE_SESSION, session))
            for one in [tool.example, *self._samples[tool.name]]
        ]
        for number in range(calls):
            self.edit_code(values)
            example, made = values.chance.choice(examples), values.fitting(tool.input_schema)
            mixed = example | {key: made[key] for key in made if values.chance.random() < 0.25}
            answer = self._send(tool.name, [values.damaged(example), mixed, made][number % 3])
            if answer and (cursor := answer.data.get("nextCursor")):
                self._send(tool.name, self._doing[1] | {"cursor": cursor})

    def _read_back(self, session, values):
        formats = toolbox()["export_session"].input_schema["properties"]["format"]["enum"]
        for chosen in ("html", values.chance.choice(formats)):
            self._send("export_session", {"sessionId": session, "format": chosen})
        self._send("resume", {"sessionId": session})
        self._send("resume", {})

    def _send(self, tool, arguments):
        if "waitSeconds" in arguments:
            arguments = arguments | {"waitSeconds": 0.001}
        self._doing, started = (tool, arguments), time.monotonic()
        try:
            answer = self.store.send(tool, arguments)
            json.dumps(answer.data, allow_nan=False, ensure_ascii=False).encode()
        except Exception as error:
            return self._fault(error)
        if time.monotonic() - started > HANG_SECONDS:
            self._fault(f"{tool} hung")
        self.counts["refused" if answer.refused else "accepted"] += 1
        return answer

    def _fault(self, cause):
        if isinstance(cause, BaseException):
            frames = traceback.extract_tb(cause.__traceback__)[-2:]
            where = " in ".join(f"{one.filename}:{one.lineno}" for one in reversed(frames))
            cause = f"{type(cause).__name__}: {str(cause)[-600:]} at {where}"
        self.faults.setdefault(cause, self._doing)


def sample_calls():
    found = defaultdict(list)
    for path in sorted(DATA.glob("calls/*.jsonl")):
        for call in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            found[toolbox().resolve(call["tool"])].append(call["arguments"])
    return found


def sample_files():
    paths = [path for folder in SAMPLE_FOLDERS for path in sorted((DATA / folder).glob("*.json*"))]
    made = [(name, make(4).encode()) for name, make in BY_NAME.items()]
    return made + [("sample.json", path.read_bytes()) for path in paths]
