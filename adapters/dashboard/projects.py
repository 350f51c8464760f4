"""The projects that the dashboard offers, and which of them is about the workspace's code."""

import threading
from typing import TYPE_CHECKING

from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.port import record_at, records
from thoughtlog.kernel.log.record import Head, label_part
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.queries.projects import projects_in

if TYPE_CHECKING:
    from thoughtlog.adapters.workspace.workspace import Workspace

# Past this many new records, finding the projects from the index is quicker than reading them.
_MOST_RECORDS_READ = 2_000


class Projects:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._found: set[str] = set()
        self._seen: Head | None = None
        self._anchored_here: dict[str, tuple[int, bool]] = {}
        """By project, how many anchors it had, and whether one was made in this checkout."""
        self._mutex = threading.Lock()

    def titles(self, snapshot: Snapshot) -> list[str]:
        """Those that have data."""
        with self._mutex:
            seen, head = self._seen, snapshot.head
            if (
                seen is None
                or seen.generation != head.generation
                or head.position - seen.position > _MOST_RECORDS_READ
            ):
                self._found = projects_in(snapshot)
            else:
                newer = records(snapshot.log, seen.position, head.position)
                self._found.update(one.body.project for one in newer if one.body.changes)
            self._seen = head
            return sorted(set(map(names_at(snapshot).title, self._found)))

    def default(self, snapshot: Snapshot) -> str:
        """The title of the one to show when the address names none."""
        titles, title = self.titles(snapshot), names_at(snapshot).title
        if (own := title(self._runtime.project)) in titles or not titles:
            return own
        # The terminal rarely has the settings that a client gives its server.
        latest = title(record_at(snapshot.log, snapshot.position).body.project)
        return latest if latest in titles else titles[0]

    def workspace_of(self, project: str) -> "Workspace | None":
        """Another project's anchors, checked against these files, would all seem broken."""
        workspace = self._runtime.checkout.workspace
        if workspace is None or not workspace.root.is_dir():
            return None
        is_own = project == self._runtime.project
        is_own = is_own or self._is_anchored_in(workspace, self._runtime.now(), project)
        return workspace if is_own else None

    def _is_anchored_in(self, workspace: "Workspace", snapshot: Snapshot, project: str) -> bool:
        anchors = snapshot.state(ANCHORS, label_part(project))
        count, found = self._anchored_here.get(project, (0, False))
        if not found and count != len(anchors.added):
            found = any(one.checkout == workspace.id for one in anchors.by_id.values())
            self._anchored_here[project] = len(anchors.added), found
        return found or bool(anchors.verdicts_in(workspace.id))
