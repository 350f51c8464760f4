"""The dashboard's ASGI application: only for its own page, on this machine."""

import logging
from urllib.parse import parse_qs

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from thoughtlog.adapters.host.http.admission import AllowedSites
from thoughtlog.adapters.host.http.body import read_body
from thoughtlog.kernel import Refusal

logger = logging.getLogger(__name__)

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Content-Security-Policy": "frame-ancestors 'none'",
}
_OWN_PAGE = AllowedSites()
_MOST_FIELDS = 1_000


def respond(body: str, status: int = 200, media: str = "text/html", version: str = "") -> Response:
    headers = {**_HEADERS, "Content-Type": f"{media}; charset=utf-8", "X-Version": version}
    return Response(body.encode("utf-8", "replace"), status, headers)


async def form_fields(request: Request) -> dict[str, list[str]]:
    body = await read_body(request, "application/x-www-form-urlencoded")
    try:
        return parse_qs(body.decode(), True, errors="strict", max_num_fields=_MOST_FIELDS)
    except ValueError:
        message = f"Send a form in UTF-8, with at most {_MOST_FIELDS:,} fields."
        raise HTTPException(400, message) from None


class App:
    def __init__(self, routes: list[Route], url: str) -> None:
        self._router, self._url = Router(routes, redirect_slashes=False), url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Routes see the path undecoded, since a name in it may hold a slash or a line break.
        scope = {**scope, "app": self, "path": scope["raw_path"].decode()}
        headers = {}
        try:
            return await (self._rejection(Request(scope)) or self._router)(scope, receive, send)
        except HTTPException as error:
            status, message, headers = error.status_code, error.detail, dict(error.headers or {})
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            status, message = 503, refusal.message
        except Exception:
            logger.exception("The dashboard could not make %s", scope["path"])
            status = 500
            message = "This failed. The cause is in the terminal that runs thoughtlog ui."
        (response := respond(message, status, "text/plain")).headers.update(headers)
        return await response(scope, receive, send)

    def _rejection(self, request: Request) -> Response | None:
        if not _OWN_PAGE.allows_host(request.headers):
            return respond(f"Open the dashboard as {self._url}", 421, "text/plain")
        if not _OWN_PAGE.allows_origin(request.headers):
            return respond("Other sites may not read this.", 403, "text/plain")
        if request.scope["path"].startswith("/act/") and "origin" not in request.headers:
            return respond("Only the dashboard's own page may make changes.", 403, "text/plain")
        return None
