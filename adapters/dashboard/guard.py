"""Who may write, and read the workspace: those who hold this run's token."""

import hmac
import secrets
from typing import Literal

from starlette.datastructures import Headers

from thoughtlog.adapters.host.http.admission import header

Access = Literal["trusted", "no_token", "wrong_token", "read_only"]

DENIALS: dict[Access, str] = {
    "no_token": "To make changes, open the link that thoughtlog ui printed.",
    "wrong_token": (
        "This link is from an earlier run, or incomplete. "
        "To make changes, open the link that thoughtlog ui printed last."
    ),
    "read_only": "This dashboard was started with --read-only.",
}


class Guard:
    def __init__(self, *, read_only: bool = False) -> None:
        self.token = None if read_only else secrets.token_urlsafe(24)

    def link(self, url: str) -> str:
        """A browser sends a fragment to no one. A cookie would go to every port of this machine."""
        return f"{url}#token={self.token}" if self.token else url

    def access(self, headers: Headers) -> Access:
        if self.token is None:
            return "read_only"
        if not (given := header(headers, "authorization")):
            return "no_token"
        is_right = hmac.compare_digest(given.encode(), f"Bearer {self.token}".encode())
        return "trusted" if is_right else "wrong_token"
