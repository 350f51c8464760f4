"""What the clients sent and were told, kept apart from the store so that it can be checked."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

Send = Callable[[str, Mapping[str, Any]], dict[str, Any] | None]
"""Gives the JSON-RPC result, or None if none came."""

MARK = "ledgerMark"
"""Names a call that has no idempotency key. An unknown argument is kept in the log."""
_PATIENCE = 180


@dataclass
class Sent:
    """One call, with all its attempts."""

    mark: str
    tool: str
    arguments: dict[str, Any]
    began: float
    ended: float = 0.0
    reply: dict[str, Any] | None = None
    """Only one that says that the call is recorded."""
    refused: bool = False
    unanswered: int = 0
    """Attempts that may or may not have been recorded."""
    fault: dict[str, Any] | None = None
    """The last reply that said that the call is not recorded."""

    @property
    def result(self) -> dict[str, Any] | None:
        return None if self.refused else self.reply


class Ledger:
    def __init__(self) -> None:
        self.calls: list[Sent] = []
        self._numbers = count(1)

    def new_mark(self) -> str:
        return f"mark{next(self._numbers):07}"

    def call(
        self,
        send: Send,
        tool: str,
        arguments: dict[str, Any],
        mark: str = "",
        *,
        retry: bool = True,
    ) -> Sent:
        """With `retry`, repeats it under one idempotency key until it has an answer."""
        mark = mark or self.new_mark()
        arguments = arguments | {"idempotencyKey" if retry else MARK: mark}
        sent = Sent(mark, tool, arguments, time.monotonic())
        while not self._attempt(send, sent) and retry:
            if time.monotonic() > sent.began + _PATIENCE:
                raise TimeoutError(f"never answered: {sent}")
            time.sleep(0.005)
        sent.ended = time.monotonic()
        self.calls.append(sent)
        return sent

    def _attempt(self, send: Send, sent: Sent) -> bool:
        result = send(sent.tool, sent.arguments)
        reply = result["structuredContent"] if result else {}
        if result is None or "may or may not be stored" in str(reply.get("warnings", "")):
            sent.unanswered += 1
        elif reply.get("recorded", True):
            sent.reply, sent.refused = reply, result.get("isError", False)
        elif reply.get("code") == "commit_unknown":
            sent.unanswered += 1
        else:
            sent.fault = reply
            # A fault lasts until a write meets it, which none would if all repeated a read.
            return is_answer(reply)
        return sent.reply is not None


def is_answer(reply: Mapping[str, Any]) -> bool:
    """A read is answered even if it cannot be recorded; a write is not."""
    return "position" in reply
