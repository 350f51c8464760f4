"""Anchors for `file:` references, and the anchor of any place in a file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from thoughtlog.adapters.workspace.files import LARGEST_FILE, Files, Source
from thoughtlog.adapters.workspace.index import Index
from thoughtlog.adapters.workspace.outline import Outline, Scope
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import counted, listed, nearest, quoted
from thoughtlog.projections.anchors.shapes import Anchor

_LONGEST_REFERENCE = 1_000
_RANGE = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:[-–]L?(\d{1,9})|:\d+)?")
_SYMBOL = re.compile(r"(.+?)(?:#|::|(?<=\.\w\w):|(?<=\.\w\w\w):)(.+?)(?:\(\))?")
_SUBSCRIPT = re.compile(r"""\[["']?(.+?)["']?\]""")


def anchor_at(source: Source, scope: Scope | None, commit: str) -> Anchor:
    """The anchor of a scope in a file, or of the whole file."""
    outline = scope.outline if scope else source.outline
    digest = scope.digest if scope else source.digest
    untyped, runtime = (scope.untyped_digest, scope.runtime_digest) if scope else (digest, digest)
    return Anchor(
        source.path,
        symbol=scope.name if scope else "",
        line=scope.line if scope else 0,
        digest=digest,
        untyped_digest="" if untyped == digest else untyped,
        runtime_digest="" if runtime == untyped else runtime,
        file_digest=source.file_digest,
        commit=commit,
        syntax_errors=outline.syntax_errors if outline else 0,
        is_key=bool(scope and scope.name and scope.name not in scope.outline.symbols),
    )


def relative_path(root: Path, given: str) -> str | None:
    """The path from the root, with links followed. None if it leads outside."""
    try:
        real = Path(os.path.realpath(root / given.replace("\\", "/")))
    except (OSError, ValueError):
        return None
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def imported(
    files: Files, index: Index, source: Source, name: str
) -> Iterator[tuple[Source, Scope]]:
    """The symbols that a name may mean, in the files whose modules `source` mentions."""
    head = name.partition(".")[0]
    for path in index.holding(head, head):
        module = re.escape(path.rpartition("/")[2].partition(".")[0]).encode()
        if re.search(rb"\b%b\b" % module, source.data or b""):
            home = files.source(path)
            if home and home.outline and home.outline.is_code:
                yield from ((home, scope) for scope in home.outline.named(name))


class Citation:
    """One reference, and the ways to refuse it."""

    def __init__(self, root: Path, files: Files, index: Index, ref: str, field: str) -> None:
        self._root = root
        self._files = files
        self._index = index
        self._ref = ref
        self._field = field

    def anchor(self) -> Anchor:
        if len(self._ref) > _LONGEST_REFERENCE:
            cause = f"is over {_LONGEST_REFERENCE:,} characters. Give only a path and a symbol"
            raise self._refusal("unknown_file", cause)
        given = re.sub(r"^file:(?://)?\s*", "", self._ref.strip().strip("`"), flags=re.IGNORECASE)
        # A file's own name may hold a `#` or a `:`.
        is_whole = self._files.stamp(relative_path(self._root, given) or "") is not None
        lines = None if is_whole else _RANGE.fullmatch(given)
        symbol = None if is_whole or lines else _SYMBOL.fullmatch(given)
        source = self._source(part[1] if (part := lines or symbol) else given)
        commit = self._files.commit()
        if part is None:
            return replace(anchor_at(source, None, commit), cited=True)
        if source.outline is None:
            raise self._refusal("unknown_symbol", "is in a binary file. Cite the whole file")
        if lines is None:
            scope = self._symbol(source.outline, part[2].strip(), source)
            return replace(anchor_at(source, scope, commit), cited=True, length=len(scope.tokens))
        first, last = sorted((int(lines[2]), int(lines[3] or lines[2])))
        count = len((source.data or b"").splitlines())
        if first < 1 or last > count:
            cause = f"is not within the file, which has {counted(count, 'line')}"
            raise self._refusal("unknown_lines", cause)
        scope = source.outline.between(first, last)
        if not scope.tokens:
            cause = "holds only comments or blank lines. Cite the code that they describe"
            raise self._refusal("unknown_lines", cause)
        return replace(
            anchor_at(source, scope, commit),
            cited=True,
            last_line=last,
            length=len(scope.tokens),
            checksum=scope.checksum,
        )

    def _source(self, given: str) -> Source:
        path = relative_path(self._root, given)
        if path is None:
            cause = "is outside the workspace. Give a path from its root"
            raise self._refusal("outside_workspace", cause)
        if self._files.stamp(path) is None:
            raise self._refusal("unknown_file", self._missing(path))
        if self._files.ignores(path):
            raise self._refusal("ignored_file", "is an ignored file. Cite one that git would track")
        source = self._files.source(path)
        if source is None or source.data is None:
            cause = (
                f"cannot be read, or is over {LARGEST_FILE:,} bytes. Name it in the text instead"
            )
            raise self._refusal("unreadable_file", cause)
        return source

    def _missing(self, path: str) -> str:
        from rapidfuzz import fuzz, process

        if os.path.isdir(self._root / path):  # noqa: PTH112 (Path.is_dir raises for a long name)
            return "is a folder. Cite a file in it"
        paths = sorted(each for each in self._files.paths() if each != path)
        name = f"/{path.rpartition('/')[2].lower()}"
        alike = [each for each in paths if f"/{each.lower()}".endswith(name)]
        found = process.extractOne(
            path[:300], alike or paths, scorer=fuzz.ratio, score_cutoff=0 if alike else 60
        )
        advice = f"Did you mean {quoted(found[0], 200)}?" if found else "Give a path from its root"
        return f"is not a file in the workspace. {advice}"

    def _symbol(self, outline: Outline, given: str, source: Source) -> Scope:
        name = re.sub(r"::|(?<=\w)#|\.prototype\.", ".", _SUBSCRIPT.sub(r".\1", given))
        scopes = outline.named(name)
        if not scopes or (len(scopes) > 1 and name in outline.keys):
            scopes = outline.keys_named(given) or outline.keys_named(name)
        if len(scopes) == 1:
            return scopes[0]
        if scopes:
            names = listed([scope.name for scope in scopes], 8)
            raise self._refusal("ambiguous_symbol", f"could be any of {names}. Give the whole name")
        lines = f"Lines are cited as {source.path}:40-60"
        if advice := self._if_only_used(outline, name, source):
            cause = f"is only imported or used in that file. {advice} {lines}"
            raise self._refusal("unknown_symbol", cause)
        if not (known := outline.scopes(with_keys=True)):
            cause = f"is in a file without symbols. Cite the file, or lines as {source.path}:40-60"
            raise self._refusal("unknown_symbol", cause)
        by_last_name = {each.rpartition(".")[2]: each for each in known}
        near = nearest(name, known) or by_last_name.get(
            nearest(name.rpartition(".")[2], by_last_name) or ""
        )
        advice = f"Did you mean {quoted(near)}?" if near else f"It has {listed([*known], 8)}."
        unparsed = ", which has syntax errors" if outline.syntax_errors else ""
        cause = f"is not defined in that file{unparsed}. {advice} {lines}"
        raise self._refusal("unknown_symbol", cause)

    def _if_only_used(self, outline: Outline, name: str, source: Source) -> str:
        """What to cite instead. Empty if the name may be a slip, or hidden by syntax errors."""
        (head, *members), tokens = name.split("."), outline.tokens
        defined = {part for each in outline.scopes(with_keys=True) for part in each.split(".")}
        if not outline.is_code or outline.syntax_errors or head in defined or head not in tokens:
            return ""
        if (at := tokens.index(head)) > 1 and tokens[at - 1] in ("as", ":"):
            head = tokens[at - 2]  # it is imported under another name
        homes = imported(self._files, self._index, source, ".".join((head, *members)))
        if refs := [f"file:{home.path}#{scope.name}" for home, scope in homes]:
            return f"That name is defined at {listed(refs, 3)}."
        return "" if members and members[-1] in defined else "Cite the symbol that uses it."

    def _refusal(self, code: str, cause: str) -> Refusal:
        stop = "" if cause.endswith("?") else "."
        return Refusal(code, f"{self._field}: {quoted(self._ref, 200)} {cause}{stop}", self._field)
