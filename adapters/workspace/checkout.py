"""The checkout that a process works in: it anchors writes, and shows reads the files of today."""

import logging
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.host.repositories import checkout_root
from thoughtlog.adapters.host.settings import bad_setting
from thoughtlog.adapters.host.views import STATEMENTS
from thoughtlog.kernel import Call, Refusal, Result, Snapshot
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.redactions import fingerprints_in
from thoughtlog.kernel.wording import quoted
from thoughtlog.projections.anchors.code import Place
from thoughtlog.projections.anchors.events import CodeChecked
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.rules import anchor_texts
from thoughtlog.projections.anchors.shapes import Anchor, Verdict
from thoughtlog.projections.anchors.storing import without_verdicts
from thoughtlog.projections.anchors.view import CheckoutView, Lens
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.provenance.stating import Statements

if TYPE_CHECKING:
    from thoughtlog.adapters.workspace.monitor import Monitor
    from thoughtlog.adapters.workspace.workspace import Workspace

logger = logging.getLogger(__name__)

SETTING = "THOUGHTLOG_WORKSPACE"


class Checkout:
    """The constructor reads nothing. Threads may share an instance."""

    def __init__(self, host: Host) -> None:
        self.statements: Mapping[str, Statements] = STATEMENTS
        self._host = host
        self._folders: tuple[Path | None, Path | None] = Path(), None
        self._lenses: dict[str, Lens] = {}
        self._monitors: dict[str, tuple[bytes, Monitor]] = {}
        self._mutex = threading.RLock()
        self._has_warned = False

    def work_in(self, working_folder: Path | None, client_root: Path | None = None) -> None:
        """The default is the process's folder. A server for clients elsewhere gives None."""
        with self._mutex:
            self.close()
            self._folders = working_folder, client_root

    @cached_property
    def root(self) -> Path | None:
        """The setting, else the working folder's checkout, else the client's root."""
        settings, (working, client_root) = self._host.settings, self._folders
        if (settings.text(SETTING) or "").lower() == "none":
            return None
        with suppress(Refusal, OSError):  # `require` says what is wrong with the setting
            given = settings.path(SETTING, working and working.resolve())
            return given or (working and checkout_root(working.resolve())) or client_root
        return None

    @cached_property
    def workspace(self) -> "Workspace | None":
        """Its folder may be missing, and then its last verdicts stand."""
        if self.root is None:
            return None
        from thoughtlog.adapters.workspace.workspace import Workspace

        return Workspace(self.root, self._host.settings.store_dir / "workspaces")

    def require(self, field: str | None = None) -> "Workspace":
        if self.workspace and self.workspace.root.is_dir():
            return self.workspace
        if (given := self._host.settings.text(SETTING) or "none").lower() != "none":
            self._host.settings.path(SETTING)
            cause = f"{quoted(given, 200)} is not a folder. Give your code's folder, or none"
            raise bad_setting(SETTING, cause)
        folder_counts = self._folders[0] and not self._host.settings.text(SETTING)
        fix = "Start thoughtlog in a git checkout, or set" if folder_counts else "Set the server's"
        message = (
            f"there is no workspace, so no code can be a ground. {fix} {SETTING} to your code's "
            "folder."
        )
        raise Refusal("no_workspace", f"{field}: {message}" if field else f"T{message[1:]}", field)

    def prepare(self) -> None:
        """Builds the index of names, which the first text that names code would wait for."""
        with self._mutex:
            workspace = self.workspace
        with suppress(Exception):  # the process may be closing; a real fault recurs in `find`
            if workspace and workspace.root.is_dir():
                workspace.prepare()

    def cite(self, ref: str, field: str) -> Anchor:
        return self.require(field).cite(ref, field)

    def place_of(self, anchor: Anchor) -> Place:
        return self.require("basedOn").place_of(anchor)

    def find(self, sources: tuple[str | Anchor, ...]) -> list[tuple[Anchor, ...]] | None:
        if (workspace := self.workspace) and workspace.root.is_dir():
            try:
                return [
                    workspace.find(one) if isinstance(one, str) else workspace.delegates(one)
                    for one in sources
                ]
            except Exception:  # a text without anchors is better than a text that is lost
                logger.exception("finding anchors failed")
        return None

    def has_file(self, path: str) -> bool:
        return self.workspace is not None and self.workspace.has_file(path)

    def look(self, caller: Caller, paths: Collection[str] | None = None) -> None:
        """Check the project's anchors, or those in `paths`, and record what has changed."""
        if self.root is None or not self.root.is_dir():
            self._warn_of_setting(caller)
            return
        try:
            self._look(caller, paths)
        except Exception as error:
            if not isinstance(error, Refusal):
                logger.exception("checking anchors failed")
            cause = (
                error.message if isinstance(error, Refusal) else "This is a fault in thoughtlog."
            )
            caller.notices.append(f"The code could not be checked, so more may be stale. {cause}")

    def view(self, stored: Snapshot, project: str) -> Snapshot:
        """`project` is a key. No file is read, so the verdicts are those of the last `look`."""
        if self.root is None:
            return stored
        key = label_part(project)
        if key not in self._lenses and not stored.state(ANCHORS, key).added:
            return stored
        return CheckoutView(stored, self._lens(key))

    def complete(self, call: Call, is_tool: bool) -> None:
        """Runs after a call is decided, and before it is stored."""
        # Without a workspace, a write can only pass on or drop the anchors that there are.
        if is_tool and call.changed() and (self.root or _has_anchors(call)):
            anchor_texts(call)
        without_verdicts(call)

    def close(self) -> None:
        for _, monitor in self._monitors.values():
            monitor.close()
        made: dict[str, Any] = vars(self)
        if workspace := made.pop("workspace", None):
            workspace.close()
        made.pop("root", None)
        self._lenses, self._monitors = {}, {}

    def _look(self, caller: Caller, paths: Collection[str] | None) -> None:
        with self._mutex:
            now = self._host.now()
            key = label_part(names_at(now).key(caller.project))
            anchors = now.state(ANCHORS, key)
            if not (
                anchors.by_id and (verdicts := self._monitor(now, key).unrecorded(anchors, paths))
            ):
                return
            workspace = self.require()
            record = partial(_record, workspace.id, workspace.commit() or "", verdicts)
            self._host.dispatcher.perform("check_code", {}, record, caller)

    def _lens(self, key: str) -> Lens:
        if key not in self._lenses:
            assert self.workspace
            self._lenses.setdefault(key, Lens(self.workspace.id, key, self.statements))
        return self._lenses[key]

    def _monitor(self, now: Snapshot, key: str) -> "Monitor":
        """A redaction or a restore starts a new generation, in which any anchor may differ."""
        generation, monitor = self._monitors.get(key, (None, None))
        if monitor is None or generation != now.head.generation:
            from thoughtlog.adapters.workspace.monitor import Monitor

            if monitor:
                monitor.close()
            redacted = fingerprints_in(now.log, now.position)
            monitor = Monitor(self.require(), key, self._lens(key).today, redacted)
            self._monitors[key] = now.head.generation, monitor
        return monitor

    def _warn_of_setting(self, caller: Caller) -> None:
        if not self._has_warned:
            self._has_warned = True
            try:
                self.require()
            except Refusal as refusal:
                if refusal.code != "no_workspace":
                    caller.notices.append(f"Code is not checked. {refusal.message}")


def _has_anchors(call: Call) -> bool:
    return bool(call.snapshot.state(ANCHORS, label_part(call.project)).added)


def _record(checkout: str, commit: str, verdicts: dict[str, Verdict], call: Call) -> Result:
    """Another process in the same checkout may have been first."""
    key = label_part(call.project)
    recorded = call.state(ANCHORS, key).verdicts_in(checkout)
    verdicts = {
        name: verdict
        for name, verdict in verdicts.items()
        if recorded.get(name) != (None if verdict.state == "unchanged" else verdict)
    }
    if verdicts:
        call.emit(
            ANCHORS, key, CodeChecked(checkout, tuple(verdicts), tuple(verdicts.values()), commit)
        )
    return Result()
