"""One client's connection: its identity, its listed tools, and the order of its calls."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from mcp.server.context import ServerRequestContext

from thoughtlog.adapters.host.heap import trimming_after
from thoughtlog.kernel.dispatch.call import Caller
from thoughtlog.kernel.dispatch.limits import WAITING_CALLS
from thoughtlog.kernel.dispatch.sanitise import whole_characters

T = TypeVar("T")
Context = ServerRequestContext[Any, Any]

_threads = ThreadPoolExecutor(64 + WAITING_CALLS, thread_name_prefix="call")

hang_up: ContextVar[Callable[[], Awaitable[object]]] = ContextVar("hang_up")
"""Set by the transport. It returns once the request's client has gone or the server stops."""


@dataclass
class Connection:
    caller: Caller
    tools: list[str]
    """The names to list."""
    subscriptions: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    opening: Callable[[], Awaitable[None]] | None = None
    """Runs once, in the turn of the first call."""
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def in_turn(self, work: Callable[[Caller], T]) -> T:
        """Run `work` on a thread, once earlier calls are done or have stepped aside."""
        loop = asyncio.get_running_loop()
        await self._turn.acquire()
        held = [self._turn]

        def release() -> None:
            if held:
                held.pop().release()

        abandoned: Future[None] = Future()
        hung_up = hang_up.get(loop.create_future)
        listening: list[asyncio.Future[object]] = []

        def abandon(_: object = None) -> None:
            if not abandoned.done():
                abandoned.set_result(None)

        def stand_by() -> None:
            release()
            if not (listening or abandoned.done()):
                listening.append(asyncio.ensure_future(hung_up()))
                listening[0].add_done_callback(abandon)

        def step_aside() -> None:
            loop.call_soon_threadsafe(stand_by)

        if opening := self.opening:
            self.opening = None
            try:
                await opening()
            except BaseException:
                release()
                raise
        ended: asyncio.Future[None] = loop.create_future()

        def end() -> None:
            release()
            if not ended.cancelled():
                ended.set_result(None)

        caller = replace(self.caller, step_aside=step_aside, abandoned=abandoned)
        running = _threads.submit(trimming_after, work, caller)
        running.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(end))
        try:
            # Unless it is waiting, a cancelled call runs to its end, and keeps its turn until then.
            await ended
            return running.result()
        finally:
            abandon()
            for listener in listening:
                listener.cancel()

    def close(self) -> None:
        while self.subscriptions:
            self.subscriptions.popitem()[1].cancel()


def client_name(context: Context) -> str:
    client = context.session.client_params
    return whole_characters(client.client_info.name[:200]) if client else "unknown"
