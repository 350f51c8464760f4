"""A file as tokens that no formatter changes, and the symbols that span them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Set
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, pairwise
from zlib import crc32

from thoughtlog.adapters.workspace.keys import keys_in
from thoughtlog.adapters.workspace.typing_names import in_full, overload_stubs
from thoughtlog.projections.anchors.shapes import Term

STRING = '"'
"""Starts the token of a string, before its text."""

_TEXT_TOKEN = re.compile(r"\w+(?:[.-]\w+)*|[^\w\s\"',]")
_PROSE_TOKEN = re.compile(r"[^\W_]+(?:[._-]+[^\W_]+)*|[<>=+%$]")
_HASH_COMMENT = re.compile(r"^\s*#.*|\s#\s[^\"'#]*$")
_TEXT_SETTING = re.compile(r"(?<![\w-])([\w-]+)[\"']?\s*[:=]\s*[\"']?([^\"',\s]+)")
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt")
_HASH_COMMENTED = (".yml", ".yaml", ".toml", ".cfg", ".ini", ".sh", ".rb", "Makefile", "Dockerfile")


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE) and not path.endswith(("requirements.txt", "Lists.txt"))


def plain_number(text: str) -> str:
    """One spelling for `1_000`, `1e3` and `1000.0`. Anything else is only put in lower case."""
    text = text.lower()
    try:
        return str(int(text, 0))
    except ValueError:
        try:
            return repr(float(text)).removesuffix(".0")
        except ValueError:
            return text


class Outline:
    def __init__(self, is_code: bool) -> None:
        self.is_code = is_code
        self.is_partial = False
        """Whether it has only some symbols. Then `keys` and `whole` mean nothing."""
        self.tokens: list[str] = []
        self.lines: list[int] = []
        """The line of each token."""
        self.roles: list[tuple[int, str, str | None]] = []
        """A token's index, a name, and the value that it is set to, or None for a parameter."""
        self.symbols: dict[str, Scope] = {}
        self.keys: dict[str, Scope] = {}
        """Those of dict and object literals. They can be cited, but no text is searched for one."""
        self.hints: set[int] = set()
        """The indexes of the tokens of Python's type hints, where they change no behaviour."""
        self.typing_imports: dict[str, str] = {}
        self.syntax_errors = 0

    @cached_property
    def whole(self) -> "Scope":
        return Scope(self, "", 0, [(0, len(self.tokens))])

    def get(self, name: str, or_key: bool) -> "Scope | None":
        """A key never stands in for a symbol: `{f}` may only export an `f` that has moved."""
        return self.symbols.get(name) or (self.keys.get(name) if or_key else None)

    def scopes(self, with_keys: bool) -> dict[str, "Scope"]:
        keys = self.keys.items() if with_keys else ()
        return self.symbols | {name: key for name, key in keys if name not in self.symbols}

    def named(self, name: str) -> list["Scope"]:
        """The symbol of exactly that name, or else those whose names end in it."""
        if name in self.symbols:
            return [self.symbols[name]]
        return [scope for scope in self.namesakes(name) if scope.name.endswith(f".{name}")]

    def namesakes(self, name: str) -> list["Scope"]:
        """The symbols whose names have the same last part."""
        return self._by_last_name.get(name.rpartition(".")[2], [])

    def keys_named(self, name: str) -> list["Scope"]:
        """Like `named`, among the keys."""
        if name in self.keys:
            return [self.keys[name]]
        return [key for key in self.keys.values() if key.name.endswith(f".{name}")]

    @cached_property
    def _by_last_name(self) -> dict[str, list["Scope"]]:
        scopes: dict[str, list[Scope]] = {}
        for name, scope in self.symbols.items():
            scopes.setdefault(name.rpartition(".")[2], []).append(scope)
        return scopes

    @cached_property
    def stubs(self) -> set[int]:
        """The indexes of the tokens of Python's overloads."""
        several = (scope.spans for scope in self.symbols.values() if len(scope.spans) > 1)
        return {index for spans in several for index in overload_stubs(self.tokens, spans)}

    def between(self, first: int, last: int) -> "Scope":
        span = bisect_left(self.lines, first), bisect_right(self.lines, last)
        return Scope(self, "", first, [span])

    def runs(self, length: int, checksum: int) -> Iterable["Scope"]:
        """Each run of `length` tokens with that checksum."""
        sums = self._running_sums
        for start in range(len(sums) - length):
            if (sums[start + length] - sums[start]) & 0xFFFF == checksum:
                yield Scope(self, "", self.lines[start], [(start, start + length)])

    @cached_property
    def _running_sums(self) -> list[int]:
        return list(accumulate((crc32(token.encode()) for token in self.tokens), initial=0))


class Scope:
    """A symbol, a range or a whole file. Overloads of one name are one scope with several spans."""

    def __init__(self, outline: Outline, name: str, line: int, spans: list[tuple[int, int]]):
        self.outline = outline
        self.name = name
        self.line = line
        self.spans = spans
        self.is_type = False
        """A class or the like, and no function or variable."""

    @cached_property
    def tokens(self) -> list[str]:
        return [token for start, end in self.spans for token in self.outline.tokens[start:end]]

    @property
    def parts(self) -> list["Scope"]:
        """A symbol's members and keys, but for those written outside it, such as Go's methods."""
        return [
            part
            for name, part in self.outline.scopes(with_keys=True).items()
            if name.startswith(f"{self.name}.")
            if all(any(a <= start and end <= z for a, z in self.spans) for start, end in part.spans)
        ]

    @cached_property
    def digest(self) -> str:
        """It leaves out the symbol's own name, so that a renamed one can be recognised."""
        return self._digest_of(self.tokens)

    @cached_property
    def untyped_digest(self) -> str:
        """Like `digest`, without type hints."""
        hints = self.outline.hints
        return self._digest_of(self._without(hints)) if hints else self.digest

    @cached_property
    def runtime_digest(self) -> str:
        """Like `untyped_digest`, without overloads, and however functions spell typing names."""
        outline = self.outline
        if "def" not in self._distinct or not (outline.stubs or outline.typing_imports):
            return self.untyped_digest
        kept = self._without(outline.hints, outline.stubs)
        return self._digest_of(in_full(kept, outline.typing_imports))

    def _without(self, hints: Set[int], stubs: Set[int] = frozenset()) -> list[str]:
        tokens, indexes = self.outline.tokens, (at for span in self.spans for at in range(*span))
        return [tokens[at] for at in indexes if at not in hints and at not in stubs]

    def _digest_of(self, tokens: Iterable[str]) -> str:
        own = self.name.rpartition(".")[2]
        return digest("\0".join("" if token == own else token for token in tokens).encode())

    @property
    def checksum(self) -> int:
        return sum(crc32(token.encode()) for token in self.tokens) & 0xFFFF

    def holds(self, term: Term) -> bool:
        match term.kind:
            case "parameter":
                return (term.text, None) in self._roles
            case "setting":
                return not self._roles.isdisjoint(
                    (term.text, value) for value in (term.value, plain_number(term.value))
                )
            case _ if term.kind != "call" and not self.outline.is_code:
                words = _TEXT_TOKEN.findall(term.text)
                return bool(words) and _has_words(self._text, " ".join(words))
            case "call":
                return term.text in self._called
            case "name":
                return term.text in self._distinct
            case "value":
                is_number = term.text[:1].isdigit() and plain_number(term.text) in self._distinct
                return is_number or STRING + term.text in self._distinct
            case _:
                return _has_words(self._text, term.text)

    @cached_property
    def _distinct(self) -> frozenset[str]:
        return frozenset(self.tokens)

    @cached_property
    def _called(self) -> set[str]:
        pairs = pairwise(self.tokens)
        return {b if a == "new" else a for a, b in pairs if a == "new" or b in ("(", "<", "?.")}

    @cached_property
    def _text(self) -> str:
        if self.outline.is_code:
            return "\0".join(token[1:] for token in self._distinct if token.startswith(STRING))
        return " ".join(self.tokens)

    @cached_property
    def _roles(self) -> set[tuple[str, str | None]]:
        return {
            (name, value)
            for start, end in self.spans
            for index, name, value in self.outline.roles
            if start <= index < end
        }


def _has_words(text: str, words: str) -> bool:
    return words in text and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))


def text_outline(path: str, text: str) -> Outline:
    """For a file with no grammar: its words and signs, without quotes, commas and spacing."""
    outline = Outline(is_code=False)
    pattern = _PROSE_TOKEN if is_prose(path) else _TEXT_TOKEN
    for number, line in enumerate(lines := text.split("\n"), 1):
        line = _HASH_COMMENT.sub("", line) if path.endswith(_HASH_COMMENTED) else line
        at = len(outline.tokens)
        outline.roles += ((at, name, value) for name, value in _TEXT_SETTING.findall(line))
        tokens = pattern.findall(line)
        outline.tokens += tokens
        outline.lines += [number] * len(tokens)
    for name, first, last in keys_in(path, lines):
        scope = outline.symbols.setdefault(name, Scope(outline, name, first, []))
        scope.spans += outline.between(first, last).spans
    return outline
