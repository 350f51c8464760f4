"""A file to import, decoded whichever way it was saved."""

import json
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch import limits
from thoughtlog.kernel.dispatch.sanitise import whole_characters

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*[\]}])')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")

Occasion = Literal["found", "named", "restoring"]
"""Why a file is read: a setting points at it, the user named it, or wants back what it holds."""


@dataclass
class Source:
    path: Path
    content: bytes
    oddities: list[str] = field(default_factory=list)
    """What was repaired or left out while reading. Importers add to it."""
    censor: Callable[[str], str] = str
    """Keeps out what was redacted from the store."""
    occasion: Occasion = "named"
    notes: Sequence["Source"] = ()
    """A folder's Markdown files. Its content is the list of them."""

    @classmethod
    def read(cls, path: Path) -> "Source":
        if path.is_dir():
            notes = [cls.read(one) for one in notes_in(path)]
            listing = (f"{one.digest} {one.path.relative_to(path).as_posix()}\n" for one in notes)
            return cls(path, os.fsencode("".join(listing)), notes=notes)
        try:
            if path.stat().st_size > limits.FILE_BYTES:
                raise too_large(path, limits.FILE_BYTES, "one import")
            return cls(path, path.read_bytes())
        except OSError as error:
            message = (
                f"{path} cannot be read: {error.strerror}. Check the path and its permissions."
            )
            raise Refusal("unreadable_file", message, "path") from None

    @cached_property
    def digest(self) -> str:
        return sha256(self.content).hexdigest()

    def arguments(self, format_name: str) -> dict[str, str]:
        """What the record of its import says about it."""
        path = self.censor(whole_characters(str(self.path)))
        return {"path": path, "format": format_name, "sha256": self.digest}

    @cached_property
    def text(self) -> str:
        return self.censor(self.original)

    @cached_property
    def original(self) -> str:
        """With `\\n` line ends, and without a byte-order mark."""
        return self._decode().lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def document(self) -> Any:
        """The whole file as one JSON value, or the `ValueError` that says why it is not one."""
        return parse(self.text)

    def lines(self) -> Iterator[tuple[int, Any]]:
        """The number of each line that is not blank, and its JSON value or its `ValueError`."""
        for number, line in enumerate(self.text.split("\n"), 1):
            if line := line.lstrip("\ufeff").strip(" \t\0\x1a"):
                value = parse(line)
                for one in _in_a_row(line, value) if isinstance(value, ValueError) else [value]:
                    yield number, one

    def records(self) -> Iterator[tuple[str, Any]]:
        """Like `lines`, but also from a file that an editor has indented or turned into one list.

        Each value comes after its place, as a report would name it.
        """
        if isinstance(document := self.document, list):
            return ((f"Item {number}", item) for number, item in enumerate(document, 1))
        if isinstance(document, dict):
            return iter([("Item 1", document)])
        return ((f"Line {number}", value) for number, value in self.lines())

    def _decode(self) -> str:
        from chardet import detect

        content = self.content
        # One damaged byte must not garble all the other characters of a UTF-8 file.
        default = "cp1252" if content.decode("utf-8", "ignore").isascii() else "utf-8"
        found = detect(
            content.replace(bytes(4), b""),  # the zeros that a crash leaves look like UTF-16
            max_bytes=len(content) + 1,
            include_encodings=[*_UNICODE, default],
            no_match_encoding=default,
            compat_names=False,
        )
        encoding = found["encoding"] or default
        if encoding == "cp1252" and not content.isascii():
            self.oddities.append("The file is not UTF-8, so it was read as Windows-1252.")
        try:
            return content.decode(encoding)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
        self.oddities.append(f"Line {line} has bytes that are not text. U+FFFD stands for them.")
        return content.decode(encoding, "replace")


def too_large(path: Path, most: int, kind: str) -> Refusal:
    message = f"{path} has over {most:,} bytes, too many for {kind}. Split it."
    return Refusal("too_large", message, "path")


def notes_in(folder: Path) -> list[Path]:
    """The Markdown files at any depth, but not in hidden folders or installed packages."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        found += [Path(parent, name) for name in names if name.endswith(".md") and name[0] != "."]
    return sorted(filter(Path.is_file, found))


def parse(text: str) -> Any:
    """JSON that is fit for the log: whole characters, finite numbers, bounded nesting."""
    try:
        value = _decoded(text)
        plain = "\\u" not in text and text.count("[") + text.count("{") < limits.NESTING
        return value if plain else _repaired(value, 1)
    except RecursionError:
        return ValueError(f"it nests deeper than {limits.NESTING} levels")
    except ValueError as error:
        return error


def _decoded(text: str) -> Any:
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        if text[error.pos : error.pos + 1] not in (",", "]", "}") or error.msg == "Extra data":
            raise
    # Editing by hand leaves commas before closing brackets. A space keeps an error's column true.
    return _decoder.decode(_STRING_OR_LAST_COMMA.sub(lambda match: match[1] or " ", text))


def _in_a_row(line: str, error: ValueError) -> Iterator[Any]:
    """The objects that share a line, as where files without a last newline were joined."""
    start = 0
    while start < len(line):
        try:
            end = _decoder.raw_decode(line, start)[1] if line[start] == "{" else None
        except (ValueError, RecursionError):
            end = None
        if end is None:
            yield parse(line[start:]) if start else error
            return
        yield parse(line[start:end])
        gap = _BETWEEN_VALUES.match(line, end)
        start = gap.end() if gap else end


def _repaired(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return whole_characters(value)
    if not isinstance(value, list | dict):
        return value
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, list):
        return [_repaired(item, depth + 1) for item in value]
    return {whole_characters(key): _repaired(item, depth + 1) for key, item in value.items()}


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


def _integer(text: str) -> int | float | None:
    return int(text) if len(text) < 19 else _finite(text)


_decoder = json.JSONDecoder(
    parse_float=_finite, parse_int=_integer, parse_constant=lambda name: None, strict=False
)
