"""Prints to the terminal, without the control characters that stored text may hold."""

import os
import sys
import time
from typing import Any, Self

import click
from msgspec import json

from thoughtlog.adapters.cli.escaping import CONTROL, printable

_PENDING = "thoughtlog.warning"


def say(text: str = "") -> None:
    print(printable(text))


def styled(text: str, **style: Any) -> str:
    """`text` for `say_styled`, with the options of `click.style`."""
    return click.style(printable(text), **style) if style and text else printable(text)


def say_styled(*lines: str) -> None:
    """Stored text in `lines` must have come through `styled`. Only a terminal gets the colours."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    click.echo("\n".join(lines), color=colour and os.environ.get("TERM") != "dumb")


def say_json(value: Any, *, indent: int = 2) -> None:
    """With `indent=0`, on one line."""
    encoded = json.encode(value)
    text = (json.format(encoded, indent=indent) if indent else encoded).decode()
    print(CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def complain(message: str) -> None:
    print(f"thoughtlog: {printable(message)}".replace("\n", " "), file=sys.stderr)


def warn_at_end(message: str) -> None:
    """For what would explain a failure too, which then has it on its one line."""
    click.get_current_context().meta[_PENDING] = message


def take_pending() -> str:
    return str(click.get_current_context().meta.pop(_PENDING, ""))


def warn_of_pending() -> None:
    if message := take_pending():
        complain(f"warning: {message}")


class Progress:
    """A line on a terminal's error stream, which appears only if the work takes a while."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._due = time.monotonic() + 0.5 if sys.stderr.isatty() else float("inf")
        self._shown = False

    def __call__(self, done: int, total: int) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due, self._shown = now + 0.1, True
            line = f"\r{self._label}: {done:,} of {total:,}\x1b[K"
            print(line, end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
