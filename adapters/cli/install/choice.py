"""Whether an install gives repositories their own projects, and saves that for all to find."""

from contextlib import closing
from pathlib import Path

from thoughtlog.adapters.cli.install.entries import variables_of
from thoughtlog.adapters.cli.install.plan import Plan
from thoughtlog.adapters.host.repositories import repository_root
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.adapters.stores import DATABASE_URL
from thoughtlog.adapters.stores.lmdb_log import DATA_FILE
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.projections.queries.projects import is_used

_SWITCH = "To give each repository its own, run `thoughtlog projects per-repository on`."


class ProjectChoice:
    """The constructor decides, and explains that in the plan's notes. `save` applies the choice."""

    def __init__(self, plan: Plan) -> None:
        self._settings = plan.server_settings()
        self._named = variables_of(plan.entry).get("THOUGHTLOG_PROJECT")
        self._is_for_all = False
        self._folder: Path | None = None
        is_known = "${" not in (self._settings.text("SESSION_DIR") or "")
        if "command" in plan.entry and plan.client.project_folders and is_known:
            decide = self._for_user if plan.scope == "user" else self._for_folder
            plan.notes += filter(None, [decide(plan)])

    def save(self) -> None:
        if not (self._is_for_all or self._folder):
            return
        with self._settings.project_folders.changing() as saved:
            saved.per_repository |= self._is_for_all
            if self._folder:
                folder = saved.note(self._folder, lambda project: False)
                folder.chosen, folder.project = True, self._named or folder.project

    def _for_user(self, plan: Plan) -> str | None:
        if self._settings.named_project:
            return None
        if plan.client.name == "vscode":
            return (
                "VS Code does not start your own servers in the open folder, so this entry uses "
                'the project "default". For a repository\'s own, install there with --project.'
            )
        if self._settings.project_folders.read().per_repository:
            return None
        if plan.imports or self._holds_default():
            return f'All repositories share the project "default", since it holds data. {_SWITCH}'
        if not plan.is_new:
            return f'All repositories share the project "default". {_SWITCH}'
        self._is_for_all = True
        return "Each git repository gets its own project, in clients and in commands alike."

    def _for_folder(self, plan: Plan) -> str | None:
        if not self._named:
            return None
        if self._named == plan.client.this_project:
            self._named = None
        elif self._named == "auto" or "$" in self._named or Path(self._named).is_absolute():
            return None
        folder = repository_root(plan.root) or plan.root
        known = self._settings.project_folders.read().find(folder)
        if known and known.chosen and self._named in (None, known.project):
            return None
        self._folder = folder
        return f"Commands and other clients in {folder} use this entry's project too."

    def _holds_default(self) -> bool:
        settings = self._settings
        if not (settings.text(DATABASE_URL) or (settings.store_dir / DATA_FILE).exists()):
            return False
        try:
            with closing(Runtime(settings)) as runtime:
                return is_used(runtime.now(), "default")
        except StoreFault:
            return True  # it may, and then switching would hide it
