"""Remembers what a conversation has been told, in a file of digests that holds no text.

Hooks run side by side, and one event may reach two of them. So each appends what it means to say,
reads the file again, and says only what it was first to append.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from thoughtlog.adapters.host.ownership import keep_owner, make_folder
from thoughtlog.kernel.log.record import label_part

BRIEFING = "briefing"
RESUMED = "resume"
_START = "start"
_SAME_START_SECONDS = 5
_KEPT_SECONDS = 30 * 86_400


class Conversation:
    def __init__(self, store_dir: Path, name: str) -> None:
        self._path = store_dir / "conversations" / label_part(name)

    def start(self, source: str) -> None:
        """A briefing is due. Unless it is only resumed, the model has lost all it was told."""
        self._append([f"{_START} {label_part(source)} {int(time.time())}"])
        for path in self._path.parent.iterdir():
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def awaits_briefing(self) -> bool:
        has_started, told = self._read()
        return has_started and label_part(BRIEFING) not in told

    def untold(self, keys: Iterable[str]) -> set[str]:
        _, told = self._read()
        return {key for key in keys if label_part(key) not in told}

    def claim(self, keys: Iterable[str]) -> set[str]:
        """Marks the keys as told, and returns those that no other hook had marked first."""
        if not (new := self.untold(keys)):
            return new
        teller = os.urandom(4).hex()
        self._append(f"{label_part(key)} {teller}" for key in sorted(new))
        _, told = self._read()
        return {key for key in new if told.get(label_part(key)) == teller}

    def _append(self, lines: Iterable[str]) -> None:
        make_folder(self._path.parent)
        self._path.touch(0o600)
        keep_owner(self._path)
        with self._path.open("ab", buffering=0) as file:
            file.write("".join(f"\n{line}" for line in lines).encode())

    def _read(self) -> tuple[bool, dict[str, str]]:
        """Whether a start was seen, and who has told what since."""
        told: dict[str, str] = {}
        last_source, last_time = "", 0
        with suppress(FileNotFoundError):
            for line in self._path.read_text("ascii", "replace").splitlines():
                match line.split():
                    case [key, teller]:
                        told.setdefault(key, teller)
                    case [_, source, second] if second.isdigit():
                        if source == last_source and int(second) - last_time <= _SAME_START_SECONDS:
                            continue
                        last_source, last_time = source, int(second)
                        told = told if source == label_part(RESUMED) else {}
                        told.pop(label_part(BRIEFING), None)
        return bool(last_source), told
