"""Keeps a server's resident memory near what it uses. These work only with glibc."""

import sys
from collections.abc import Callable
from contextlib import suppress
from time import thread_time
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_M_ARENA_MAX = -8
_LONG_SECONDS = 0.5
"""After shorter work, taking the pages back for the next call would be felt."""


def share_one_heap() -> None:
    """glibc gives each thread a heap, and what one call frees is then no use to the next."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def trimming_after(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run `work`. If it was long, as building an index is, give what it freed to the system."""
    started = thread_time()
    result = work(*args, **kwargs)
    if thread_time() - started > _LONG_SECONDS:
        _call_glibc("malloc_trim", 0)
    return result


def _call_glibc(function: str, *args: int) -> None:
    if sys.platform == "linux":
        with suppress(ImportError, AttributeError):  # no ctypes, or another C library
            import ctypes

            getattr(ctypes.CDLL(None), function)(*args)
