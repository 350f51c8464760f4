"""Updates each session's .json, .md and .html files in the background."""

import logging
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thoughtlog.adapters.host.ownership import make_folder
from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.host.scheduler import Scheduler
from thoughtlog.kernel import Refusal, Shape, Snapshot
from thoughtlog.kernel.log import clock
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 0.4
_LARGE = 500
"""Past this many steps another process draws the files, so that no call waits for the GIL."""
_REST = 5
"""A large session that keeps changing is left alone for this many times its last drawing took."""
_DRAWING_AT_EXIT = 0.15
"""After so many seconds, an exiting process leaves the remaining sessions to another one."""
_EXIT_SECONDS = 3
_WORTH_WAITING_FOR = 3
"""It waits for that one only if there are so few that they may be done in time."""
_DRAWING_PROCESS = "thoughtlog.adapters.runtime.drawing"
_ATTEMPTS = 3
_MOST_REMEMBERED = 1_000


class Paths(Shape, frozen=True):
    json_path: str
    markdown_path: str
    html_path: str


def file_stem(session: Session) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", session.title.lower()).strip("-")[:48]
    return f"{slug or 'session'}-{session.id[:8]}"


class Artifacts:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.folder = host.settings.artifact_dir
        self._wanted: set[str] = set()
        self._asked_for: set[str] = set()
        self._owed: set[str] = set()
        """Large sessions whose drawing has not started, though its thread may have taken it."""
        self._written: dict[str, object] = {}
        self._rests_until: dict[str, float] = {}
        self._changed = Scheduler("artifacts", self._once_quiet)
        self._large = Scheduler("large artifacts", self._write_elsewhere)

    def paths(self, session: Session) -> Paths:
        stem = f"{self.folder}{os.sep}{file_stem(session)}"
        return Paths(f"{stem}.json", f"{stem}.md", f"{stem}.html")

    def write_soon(self, session_id: str, *, create: bool = False) -> None:
        """Once the session is quiet. Without `create`, only if it has files already."""
        if create:
            self._wanted.add(session_id)
        self._changed.put(session_id, time.monotonic() + _QUIET_SECONDS)

    def write_before_reply(self, session: Session) -> None:
        self._changed.drop(session.id)
        if len(session.nodes) <= _LARGE:
            self.write(session.id)
        else:
            self._asked_for.add(session.id)
            self._hand_over(session.id)

    def write(self, session_id: str) -> None:
        """Draw the files, and put them in place only if no newer state has come meanwhile."""
        try:
            # If every attempt is overtaken, the files are left to the process that overtook it.
            any(self._attempt(session_id) for _ in range(_ATTEMPTS))
        except OSError as error:
            raise Refusal(
                "files_not_written",
                f"The call is stored, but the session's files could not be written to "
                f"{self.folder}: {error.strerror}. Check THOUGHT_GRAPH_DIR.",
            ) from error

    def close(self) -> None:
        waiting, hurry_at = self._changed.stop(), time.monotonic() + _DRAWING_AT_EXIT
        self._changed.join()
        large = self._large.stop()
        # These add to the large ones, which now only wait.
        for session_id in waiting + self._changed.stop():
            self._catch_up(session_id, elsewhere=time.monotonic() > hurry_at)
        left = list(dict.fromkeys([*large, *self._large.stop(), *self._owed.copy()]))
        patience = _EXIT_SECONDS if len(left) <= _WORTH_WAITING_FOR else 0
        deadline = time.monotonic() + patience
        if left:
            last = threading.Thread(target=self._start_drawing(*left).wait, daemon=True)
            last.start()
            last.join(patience)
        self._large.join(max(0, deadline - time.monotonic()))

    def _attempt(self, session_id: str) -> bool:
        from thoughtlog.adapters.exporters.files import replace_file

        snapshot = self._host.now()
        session = snapshot.state(SESSION, session_id)
        version = _version(snapshot, session_id)
        if self._is_current(version, session):
            return True
        files, texts = self._files(session), {}
        if session.deleted_at is None:
            texts = dict(zip(files, self._drawn(snapshot, session), strict=True))
            make_folder(self.folder)
        with self._host.log.exclusive():
            if _version(self._host.now(), session_id) != version:
                return False
            for path in files:
                if texts:
                    replace_file(path, texts[path])
                else:
                    path.unlink(missing_ok=True)
            self._note_written(version, session)
        return True

    def _drawn(self, snapshot: Snapshot, session: Session) -> list[str]:
        from thoughtlog.adapters.exporters.formats import html, json, markdown
        from thoughtlog.adapters.exporters.sessions import document_of

        document = document_of(snapshot, session, self._host.tools)
        report = markdown.render(document, viewer_link=f"{file_stem(session)}.html")
        return [json.render(document), report, html.render(document)]

    def _is_current(self, version: object, session: Session) -> bool:
        """Whether the files that this process last wrote still stand, and show `session`."""
        written = self._written.get(session.id)
        return written is not None and written == self._fingerprint(version, session)

    def _note_written(self, version: object, session: Session) -> None:
        if len(self._written) >= _MOST_REMEMBERED:
            self._written.clear()
        self._written[session.id] = self._fingerprint(version, session)

    def _fingerprint(self, version: object, session: Session) -> object:
        try:
            stats = [path.stat() for path in self._files(session)]
        except OSError:
            return None
        return version, [(one.st_mtime_ns, one.st_size) for one in stats]

    def _files(self, session: Session) -> list[Path]:
        paths = self.paths(session)
        return [Path(paths.json_path), Path(paths.markdown_path), Path(paths.html_path)]

    def _once_quiet(self, session_id: str) -> None:
        """While others write, drawing is wasted, and takes the processor from them."""
        with _reported(session_id):
            updated = self._host.now().state(SESSION, session_id).updated
            if 0 <= (clock.now() - updated) / 1000 < _QUIET_SECONDS / 2:
                self.write_soon(session_id)
            else:
                self._catch_up(session_id)

    def _catch_up(self, session_id: str, *, elsewhere: bool = False) -> None:
        if create := session_id in self._wanted:
            self._wanted.remove(session_id)
        with _reported(session_id):
            session = self._host.now().state(SESSION, session_id)
            if not (create or any(path.exists() for path in self._files(session))):
                return
            if (len(session.nodes) <= _LARGE and not elsewhere) or session.deleted_at is not None:
                self.write(session_id)
            else:
                self._hand_over(session_id)

    def _hand_over(self, session_id: str) -> None:
        self._owed.add(session_id)
        self._large.put(session_id, time.monotonic())

    def _write_elsewhere(self, session_id: str) -> None:
        rest = self._rests_until.get(session_id, 0)
        if session_id not in self._asked_for and time.monotonic() < rest:
            self._large.put(session_id, rest, postpone=False)
            return
        self._asked_for.discard(session_id)
        with _reported(session_id):
            snapshot, started = self._host.now(), time.monotonic()
            session = snapshot.state(SESSION, session_id)
            version = _version(snapshot, session_id)
            is_current = self._is_current(version, session)
            drawing = None if is_current else self._start_drawing(session_id)
            self._owed.discard(session_id)
            if drawing is None:
                return
            if drawing.wait():
                logger.info("could not write session %s's files to %s", session_id, self.folder)
            else:
                self._note_written(version, session)
            ended = time.monotonic()
            self._rests_until[session_id] = ended + _REST * (ended - started)

    def _start_drawing(self, *session_ids: str) -> subprocess.Popen[bytes]:
        """The process holds none of our streams or signals, so it can finish after we have gone."""
        path = os.pathsep.join(entry for entry in sys.path if entry)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", _DRAWING_PROCESS, *session_ids],
            env=self._host.settings.environ | {"PYTHONPATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


@contextmanager
def _reported(session_id: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, OSError) as error:
        logger.info("%s", error)
    except Exception:
        logger.exception("the files of session %s were not written", session_id)


def _version(snapshot: Snapshot, session_id: str) -> tuple[bytes, int]:
    return snapshot.head.generation, snapshot.folded(SESSION, session_id).changed_at
