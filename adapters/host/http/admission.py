"""The Host and Origin checks, which keep other sites' pages away from a local server."""

import ipaddress
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.datastructures import Headers


@dataclass(frozen=True)
class AllowedSites:
    """By default, only loopback hosts and the server's own pages are allowed."""

    hosts: frozenset[str] = frozenset()
    any_address: bool = False
    """A web page can point a name of its own at this machine, but never an address."""
    origins: frozenset[str] = frozenset()
    any_loopback_origin: bool = False

    def allows_host(self, headers: "Headers") -> bool:
        """Any port passes, so that a server works through an SSH tunnel."""
        name = host_name(header(headers, "host")) or ""
        is_allowed_address = self.any_address and address_of(name) is not None
        return is_loopback(name) or name in self.hosts or is_allowed_address

    def allows_origin(self, headers: "Headers") -> bool:
        origin = header(headers, "origin")
        if "origin" not in headers or origin.lower() in self.origins:
            return True
        if not self.any_loopback_origin:
            return origin == f"http://{header(headers, 'host')}"
        scheme, _, authority = origin.partition("://")
        return scheme in ("http", "https") and is_loopback(host_name(authority) or "")


def header(headers: "Headers", name: str) -> str:
    """Joins a repeated header's values, so that it matches no single name."""
    return ",".join(headers.getlist(name))


@lru_cache(16)  # every request asks, and parsing takes longer than the rest of the checks
def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host.lower() == "localhost"


def host_name(authority: str) -> str | None:
    """The lower-case name in `name` or `name:port`. None if it is anything else."""
    found = re.fullmatch(
        r"(?:([\w.-]+?)\.?|\[([0-9a-f:.]+)\])(?::\d{1,5})?", authority.lower(), re.A
    )
    return found and (found[1] or found[2])
