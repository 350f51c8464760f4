"""Verifies, copies and redacts the log. See docs/reference/audit.md."""

from collections.abc import Callable

Progress = Callable[[int, int], object]
"""Told how much is done, and of how much."""


def silent(done: int, total: int) -> None:
    pass
