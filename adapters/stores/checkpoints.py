"""Saves each large memory as it grows, so that a new process need not fold it from the start."""

import logging
import threading
import time
from typing import Any

from msgspec import msgpack

from thoughtlog.adapters.host.protocol import Host
from thoughtlog.adapters.host.scheduler import Scheduler
from thoughtlog.kernel import Refusal, Snapshot
from thoughtlog.kernel.log.views import Folded

logger = logging.getLogger(__name__)

_STREAMS = "memory/"
# Bytes of events. Fewer than these are folded in about the time that a load takes.
_WORTH_SAVING = 128 * 1024
_SAVES_PER_DOUBLING = 64
_LEAST_REST_SECONDS = 1.0
_RESTS_PER_SAVE = 4
_QUIET_SECONDS = 3.0


class MemoryCheckpoints:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._saved: dict[tuple[bytes, str], int] = {}
        """The weight at which each stream was last loaded or put up for saving."""
        self._due: dict[str, tuple[bytes, Folded[Any]]] = {}
        self._mutex = threading.Lock()
        self._scheduler = Scheduler("checkpoints", self._work)
        self._rests_until = 0.0

    def load(self, stream: str, at: Snapshot) -> Folded[Any] | None:
        if not stream.startswith(_STREAMS):
            return None
        from thoughtlog.adapters.stores import derived
        from thoughtlog.projections.memory.packing import unpack

        # Mapped, since `unpack` copies all that it keeps.
        found = derived.load(self._host, _file_name(stream), mapped=True)
        memory = unpack(found.parts[1:]) if found and found.position <= at.position else None
        if found is None or memory is None:
            return None
        weight = self._saved[at.head.generation, stream] = msgpack.decode(found.parts[0], type=int)
        return Folded(memory, found.position, found.position, weight)

    def offer(self, generation: bytes, stream: str, folded: Folded[Any]) -> None:
        if not (stream.startswith(_STREAMS) and folded.complete):
            return
        with self._mutex:
            unsaved = folded.weight - self._saved.get((generation, stream), 0)
            enough = max(_WORTH_SAVING, folded.weight // _SAVES_PER_DOUBLING)
            if unsaved < enough and stream not in self._due:
                return
            if unsaved >= _WORTH_SAVING and (generation, stream) in self._saved:
                # A save packs every page, and an import's next step would unpack most again.
                self._rests_until = max(self._rests_until, time.monotonic() + _QUIET_SECONDS)
            self._saved[generation, stream] = folded.weight
            self._due[stream] = generation, folded
            self._scheduler.put(stream, self._rests_until)

    def close(self) -> None:
        """Saves what is due."""
        waiting = self._scheduler.stop()
        self._scheduler.join()
        for stream in waiting:
            self._work(stream)

    def _work(self, stream: str) -> None:
        with self._mutex:
            if stream not in self._due:  # it changed again just as its last save began
                return
            generation, folded = self._due.pop(stream)
        started = time.monotonic()
        try:
            self._save(generation, stream, folded)
        except Refusal as refusal:  # a busy store; the log still has everything
            logger.info("%s was not saved: %s", stream, refusal)
        except Exception:
            logger.exception("%s was not saved", stream)
        took = time.monotonic() - started
        with self._mutex:
            self._rests_until = time.monotonic() + max(_LEAST_REST_SECONDS, _RESTS_PER_SAVE * took)
            for waiting in self._due:
                self._scheduler.put(waiting, self._rests_until)

    def _save(self, generation: bytes, stream: str, folded: Folded[Any]) -> None:
        from thoughtlog.adapters.stores import derived
        from thoughtlog.projections.memory.packing import pack

        parts = [msgpack.encode(folded.weight), *pack(folded.state)]
        now = self._host.now()
        if now.head.generation == generation:
            derived.save(self._host, now.at(folded.changed_at), _file_name(stream), parts)


def _file_name(stream: str) -> str:
    return stream.replace("/", "-")
