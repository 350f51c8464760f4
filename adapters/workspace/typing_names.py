"""Python's typing constructs that can be written in several ways with the same behaviour."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, takewhile

# Other imports are left alone: `from m import x` copies what `m.x` reads anew.
_MODULES = r"typing|typing_extensions|collections\.abc"
_TYPING_NAME = re.compile(rf"(?:{_MODULES})(?:\.\w+)?")
_IMPORTED = re.compile(r"([\w.]+)(?:\s+as\s+(\w+))?")


def typing_imports(statement: str) -> Iterator[tuple[str, str]]:
    """Each name that an import binds to a typing module or a member of one, with its full name."""
    text = re.sub(r"#.*|\\", "", statement)
    before, names = re.split(r"\bimport\b", text, maxsplit=1)
    module = "".join(f"{word}." for word in before.split()[1:])
    for name, alias in _IMPORTED.findall(names):
        if _TYPING_NAME.fullmatch(module + name):
            yield alias or name, module + name


def in_full(tokens: Iterable[str], imports: Mapping[str, str]) -> Iterator[str]:
    """`cabc.Set` and `Set` both become `collections.abc.Set`. What is assigned to is kept."""
    padded = ["", *tokens, ""]
    for before, token, after in zip(padded, padded[1:], padded[2:], strict=False):
        if token in imports and before != "." and after != "=":
            yield from re.split(r"(\.)", imports[token])
        else:
            yield token


def overload_stubs(tokens: Sequence[str], spans: Sequence[tuple[int, int]]) -> Iterator[int]:
    """The indexes of a function's `@overload`s, unless they are all that there is of it."""
    stubs = [span for span in spans if _is_stub(tokens[span[0] : span[1]])]
    if len(stubs) < len(spans):
        yield from (index for span in stubs for index in range(*span))


def _is_stub(tokens: Sequence[str]) -> bool:
    """One with a body is some library's, which dispatches to it."""
    heading = takewhile(lambda token: token not in ("def", "class", "="), tokens)
    is_marked = any(
        a == "overload" and b in ("", "@", "async") for a, b in pairwise([*heading, ""])
    )
    return is_marked and list(tokens[-3:]) in ([":", "...", "/block"], [":", "pass", "/block"])
