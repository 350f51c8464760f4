"""The sync folder's files: one version to a line, each with a check of all before it."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec import json

from thoughtlog.adapters.host.atomic_write import write_atomically
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch import limits
from thoughtlog.projections.sync.events import FileRead, Version

EXTENSION = ".jsonl"
HEADING = b'{"format":"thoughtlog-sync","version":1}'

_LINE = re.compile(rb'\{"check":"([0-9a-f]{16})",(("last":true,)?"change":(\{.*\})\})')
_LATER_HEADING = re.compile(rb'\{"format":"thoughtlog-sync","version":\d+[,}]')


class Line(NamedTuple):
    path: Path
    number: int
    change: bytes

    def refused(self, cause: str, fix: str = "Restore the file from git.") -> Refusal:
        message = f"{self.path}, line {self.number}: {cause}. Nothing was synced. {fix}"
        return Refusal("invalid_sync_file", message, "DIR")


@dataclass
class File:
    path: Path
    content: bytes = b""
    lines: list[bytes] = field(default_factory=lambda: [HEADING])
    """Without line endings, and without blank lines at the end."""

    @classmethod
    def read(cls, path: Path) -> "File":
        if path.is_symlink() or not path.is_file():
            raise _unwanted(path, "is not a plain file")
        if path.stat().st_size > limits.FILE_BYTES:
            raise _unwanted(path, f"has over {limits.FILE_BYTES:,} bytes")
        content = path.read_bytes()
        return cls(path, content, content.removeprefix(codecs.BOM_UTF8).rstrip().splitlines())

    def as_read(self, count: int | None = None) -> FileRead:
        lines = self.lines[:count]
        return FileRead(self.path.name, len(lines), sha256(b"\n".join(lines)).digest())

    def changes(self, after: int) -> Iterator[Line]:
        """The lines past the first `after`, which are known to be sound."""
        if self.lines[:1] != [HEADING]:
            line = Line(self.path, 1, b"")
            if self.lines and _LATER_HEADING.match(self.lines[0]):
                raise line.refused("a later release wrote it", "Upgrade thoughtlog.")
            fix = "Restore it from git, or give a folder that holds only sync files."
            raise line.refused("it is not a sync file", fix)
        for index in range(max(after, 1), len(self.lines)):
            match = _LINE.fullmatch(self.lines[index])
            line = Line(self.path, index + 1, match[4] if match else b"")
            if not match:
                raise line.refused("it is not a whole change, so the file was cut or edited")
            if match[1] != _check(self.lines[index - 1], match[2]):
                raise line.refused("it was edited, or a line before it was removed")
            if index + 1 == len(self.lines) and not match[3]:
                raise line.refused("the file was cut short after it")
            yield line

    def extend(self, versions: Sequence[Version]) -> None:
        """In memory, until `save`. The new lines end as the old ones do."""
        count = len(self.lines) if self.content else 0
        ending = b"\r\n" if b"\r\n" in self.content[:100] else b"\n"
        for number, version in enumerate(versions, 1):
            last = b'"last":true,' * (number == len(versions))
            rest = b'%s"change":%s}' % (last, json.encode(version))
            self.lines.append(b'{"check":"%s",%s' % (_check(self.lines[-1], rest), rest))
        kept = [self.content.rstrip()] if count else []
        self.content = ending.join([*kept, *self.lines[count:], b""])

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, self.content, sync=True)


def files_in(folder: Path) -> dict[str, File]:
    if folder.exists() and not folder.is_dir():
        raise Refusal("invalid_argument", f"DIR: {folder} is a file. Give a folder.", "DIR")
    paths = sorted(folder.iterdir()) if folder.exists() else []
    own = (path for path in paths if path.suffix == EXTENSION and not path.name.startswith("."))
    return {path.name: File.read(path) for path in own}


def unchanged(files: dict[str, File], earlier: Iterable[FileRead]) -> dict[str, int]:
    """The number of lines already read in each file, unless those lines have changed."""
    same = (one for one in earlier if one.name in files)
    return {one.name: one.lines for one in same if files[one.name].as_read(one.lines) == one}


def _unwanted(path: Path, cause: str) -> Refusal:
    message = f"{path} {cause}. Nothing was synced. Move it out of the folder."
    return Refusal("invalid_sync_file", message, "DIR")


def _check(previous: bytes, rest: bytes) -> bytes:
    return sha256(previous + b"\n" + rest).hexdigest()[:16].encode()
