"""The dashboard's routes: its one page, the log's head, the parts that it shows, and actions."""

import asyncio
import json
import time
from typing import Any
from urllib.parse import parse_qs, unquote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from thoughtlog.adapters.dashboard.acting import Actor
from thoughtlog.adapters.dashboard.assets import fill, whole_page
from thoughtlog.adapters.dashboard.forms import ACTIONS, Form, digest
from thoughtlog.adapters.dashboard.guard import DENIALS, Guard
from thoughtlog.adapters.dashboard.projects import Projects
from thoughtlog.adapters.dashboard.refusals import for_person
from thoughtlog.adapters.dashboard.server import form_fields, respond
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host.discovery import Discovered
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Refusal, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.projects.fold import names_at

_PAGES = Discovered[Any]("thoughtlog.adapters.dashboard.pages")
_SECTIONS = ("attention", "sessions", "tasks", "memory", "stale", "search", "log")
_AGENT = "dashboard"
_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_HELD, _SECONDS_BETWEEN_CHECKS = 0.6, 0.05


class Site:
    def __init__(self, runtime: Runtime, guard: Guard) -> None:
        self._runtime, self._guard = runtime, guard
        self._projects, self._actor = runtime.service(Projects), Actor()
        self._looks: dict[str, tuple[float, str]] = {}
        """By project, when its code was last checked, and what hindered that."""

    def routes(self) -> list[Route]:
        return [
            Route("/", self._shell),
            Route("/head", self._next_head),
            Route("/page/{path:path}", self._page_or_refusal),
            Route("/act/{name}", self._act, methods=["POST"]),
        ]

    def _shell(self, _: Request) -> Response:
        return respond(whole_page(fill("shell.html", sections=_SECTIONS)))

    async def _next_head(self, request: Request) -> Response:
        """While the head is the one named `after`, the answer is held back for a moment.

        That costs an idle page a fraction of what asking again and again would.
        """
        after, end = request.query_params.get("after"), time.monotonic() + _SECONDS_HELD
        while after and time.monotonic() < end and not await request.is_disconnected():
            if _name_of_head(await run_in_threadpool(self._runtime.now)) != after:
                break
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
        return await run_in_threadpool(self._head, request)

    def _head(self, request: Request) -> Response:
        access, snapshot = self._guard.access(request.headers), self._runtime.now()
        chosen = request.query_params.get("project") or self._projects.default(snapshot)
        project = names_at(snapshot).key(chosen)
        notice = DENIALS[access] if access == "wrong_token" else ""
        if access == "trusted":
            notice = self._look(project, _SECONDS_BETWEEN_LOOKS)
        facts = {
            "head": _name_of_head(snapshot),
            "position": snapshot.position,
            "projects": self._projects.titles(snapshot),
            "project": names_at(snapshot).title(project),
            "access": access,
            "denial": DENIALS.get(access, ""),
            "notice": notice,
        }
        return respond(json.dumps(facts), media="application/json")

    def _page_or_refusal(self, request: Request) -> Response:
        try:
            return self._page(request)
        except Refusal as refusal:
            words = for_person(refusal.message, self._runtime.tools, refusal.field)
            return respond(fill("refusal.html", words=words))

    def _page(self, request: Request) -> Response:
        name, *parts = map(unquote, request.path_params["path"].split("/"))
        if name not in _PAGES:
            raise Refusal("unknown_page", "There is no such page.")
        visit, module = self._visit(request, name, parts), _PAGES[name]
        markup = None if hasattr(module, "version") else module.render(visit)
        version = digest(markup or (module.version(visit), *self._surroundings(visit)))
        if version == request.query_params.get("have"):
            response = respond("", 204)
        else:
            response = respond(markup or module.render(visit), version=version)
        if visit.deadlines:
            response.headers["X-Expires-In"] = str(min(visit.deadlines) - visit.now)
        return response

    def _surroundings(self, visit: Visit) -> tuple[object, ...]:
        """What any page depends on, beside its own streams."""
        alarms = visit.snapshot.state(ANCHORS, label_part(visit.project)).alarms
        return visit.snapshot.head.generation, visit.trusted, alarms

    async def _act(self, request: Request) -> Response:
        if (access := self._guard.access(request.headers)) != "trusted":
            raise HTTPException(403, DENIALS[access])
        if (name := request.path_params["name"]) not in ACTIONS:
            raise HTTPException(404, "There is no such action. Reload the page.")
        form = Form(await form_fields(request))
        answer = await run_in_threadpool(
            lambda: self._actor.act(self._visit(request, name, []), form)
        )
        return respond(json.dumps(answer._asdict()), media="application/json")

    def _visit(self, request: Request, name: str, parts: list[str]) -> Visit:
        runtime, query = self._runtime, parse_qs(request.scope["query_string"].decode())
        project = names_at(runtime.now()).key(query.pop("project", [runtime.project])[0])
        query.pop("have", None)
        # Any other visit sees the verdicts on code that this checkout last recorded.
        if trusted := self._guard.access(request.headers) == "trusted":
            self._look(project)
        snapshot = runtime.checkout.view(runtime.now(), project).at(query.get("at", [None])[0])
        return Visit(runtime, snapshot, project, name, parts, query, trusted)

    def _look(self, project: str, unless_within: float = 0) -> str:
        """Checks the code as an agent's read would. Gives what hindered that, if anything."""
        last = self._looks.get(project)
        if not last or time.monotonic() - last[0] >= unless_within:
            caller = self._runtime.caller(_AGENT, project)
            if self._projects.workspace_of(project):
                self._runtime.checkout.look(caller)
            last = self._looks[project] = time.monotonic(), " ".join(caller.notices)
        return last[1]


def _name_of_head(snapshot: Snapshot) -> str:
    return (snapshot.head.hash + snapshot.head.generation).hex()
