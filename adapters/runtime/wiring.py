"""The one place that wires settings, store, tools and dispatcher together."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.host.views import LINKS
from thoughtlog.adapters.runtime import profiles
from thoughtlog.adapters.runtime.guards import guards_for
from thoughtlog.adapters.stores import open_log
from thoughtlog.adapters.stores.checkpoints import MemoryCheckpoints
from thoughtlog.adapters.workspace.checkout import Checkout
from thoughtlog.kernel import Projection, Snapshot
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.dispatcher import Dispatcher, Policy
from thoughtlog.kernel.log.port import Log
from thoughtlog.kernel.log.views import Views
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.projections.projects.fold import names_at
from thoughtlog.projections.session.catalogue import stream_named
from thoughtlog.projections.session.fold import SESSION

if TYPE_CHECKING:
    from thoughtlog.adapters.workers.pool import Solver

T = TypeVar("T")

_GATEWAYS = {"find_tools", "run_method", "run_tool"}


class Runtime:
    """Making one checks the settings, and opens nothing."""

    def __init__(self, settings: Settings, log: Log | None = None) -> None:
        self.settings = settings
        self.tools = toolbox()
        allow = settings.text("THOUGHTLOG_ALLOW")
        self._allowed = allow and set(profiles.selected(allow, "THOUGHTLOG_ALLOW", to_allow=True))
        self.checkout = Checkout(self)
        policy = Policy(
            reply_limit=settings.reply_limit,
            allowed=self.allows,
            guards=guards_for(settings),
            prepare=self._prepare,
            project=lambda snapshot, name: names_at(snapshot).key(name),
            view=self.checkout.view,
            complete=self.checkout.complete,
            subject=stream_named,
            changed=self._changed,
        )
        self.log = log or open_log(settings)
        self._checkpoints = MemoryCheckpoints(self)
        self.views = Views(self.log, self._checkpoints, LINKS)
        self.dispatcher = Dispatcher(self.views, self.tools, self, policy)
        self._services: dict[Callable[[Any], Any], Any] = {}
        self._mutex = threading.RLock()

    def now(self) -> Snapshot:
        """The store as it is for every checkout. It knows no verdict on code."""
        return self.views.now()

    def seen(self, caller: Caller) -> Snapshot:
        """The store as a call sees it, with the verdicts on the files as they are now."""
        self.checkout.look(caller)
        return self.checkout.view(now := self.now(), names_at(now).key(caller.project))

    @property
    def project(self) -> str:
        """The key of the project that the settings lead to."""
        return names_at(self.now()).key(self._followed_project)

    @cached_property
    def _followed_project(self) -> str:
        """A path stands for the project that its folder had, wherever that was then."""
        name = self.settings.project
        if not Path(name).is_absolute():
            return name
        return self.settings.project_folders.project_of(name, self._is_used)

    def _is_used(self, project: str) -> bool:
        from thoughtlog.projections.queries.projects import is_used

        try:
            return is_used(self.now(), project)
        except StoreFault:
            return False  # the first call will report it

    def caller(self, agent: str, project: str | None = None) -> Caller:
        """A new connection. `agent` is the client's name, unless THOUGHTLOG_AGENT gives another."""
        return Caller(project or self._followed_project, self.settings.agent or agent)

    def allows(self, name: str) -> bool:
        # These only lead to other tools, each of which is checked in turn.
        return not self._allowed or name in self._allowed or name in _GATEWAYS

    def listed(self, choice: str | None = None, field: str = "THOUGHTLOG_TOOLS") -> list[str]:
        """The tools to list for a comma-separated choice of profiles and names."""
        names = profiles.selected(choice or profiles.default_choice(self.settings), field)
        return [name for name in names if self.allows(name)]

    def service(self, factory: Callable[[Any], T]) -> T:
        """The one `factory(runtime)`, made on first use. Its `close`, if any, runs at the end."""
        if factory not in self._services:
            with self._mutex:
                if factory not in self._services:
                    self._services[factory] = factory(self)
        return cast(T, self._services[factory])

    def solve(self, function: Callable[..., T], *args: Any) -> T:
        return self.service(_solver).solve(function, *args)

    def close(self) -> None:
        try:
            for service in reversed(list(self._services.values())):
                if hasattr(service, "close"):
                    service.close()
        finally:
            self._services.clear()
            self.checkout.close()
            self._checkpoints.close()
            self.log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _changed(self, projection: Projection[Any], key: str) -> None:
        if projection is SESSION:
            from thoughtlog.adapters.exporters.artifacts import Artifacts

            self.service(Artifacts).write_soon(key)

    def _prepare(self, caller: Caller) -> None:
        self.auto_import(caller)
        self.checkout.look(caller)

    def auto_import(self, caller: Caller) -> None:
        """Import what the replaced servers left where the settings point, once."""
        from thoughtlog.adapters.runtime.auto_import import AutoImport

        self.service(AutoImport).ensure(caller)


def _solver(runtime: Runtime) -> "Solver":
    from thoughtlog.adapters.workers.pool import Solver

    settings = runtime.settings
    cached = settings.flag("CACHE_TOOL_CALLS", True) * settings.number("TOOL_CACHE_SIZE", 100)
    return Solver(settings.solver_seconds, int(cached))
