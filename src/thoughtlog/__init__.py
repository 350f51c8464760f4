"""A durable, shared, auditable record of reasoning, for AI agents. See docs/reference/python.md."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from thoughtlog.adapters.host.version import __version__ as __version__

if TYPE_CHECKING:
    from thoughtlog.adapters.api import Store
    from thoughtlog.kernel.refusal import Refusal

__all__ = ["Refusal", "Store", "open"]

_HOMES = {"Store": "thoughtlog.adapters.api", "Refusal": "thoughtlog.kernel.refusal"}


def open(
    path: str | os.PathLike[str] | None = None,
    *,
    project: str | None = None,
    agent: str | None = None,
) -> "Store":
    """Open the store whose SESSION_DIR is `path`. Without one, the environment decides."""
    from thoughtlog.adapters.api import open_store

    return open_store(path, project, agent)


def __getattr__(name: str) -> Any:
    # Every process of the package imports this file, and few need these.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
