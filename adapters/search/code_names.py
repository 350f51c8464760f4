"""Which piece of code a sentence is about, as far as its spelling shows."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAME = re.compile(r"(?<![\w/.-])(`?)([^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*)(?![\w/-]|\.\w)`?")
_CODE_SHAPE = re.compile(r"_|::|[A-Z]\w*\.|(?:^|\.)[a-z]{2,}[A-Z][a-z]|(?:[A-Z][a-z]+){3}")
"""Not that of a product or a host: `GitHub`, `macOS`, `db.example.com`."""
_IN_A_FILE = re.compile(r" in `?[\w/.-]+\.[a-z]")
_FILE = re.compile(r"\.(?:py|[jt]sx?|go|rs|java|[ch](?:pp)?|rb|sh|md|txt|json|toml|ya?ml|ini|cfg)$")
_ARTICLE = re.compile(r"(?:the|an?) |", re.IGNORECASE)


class CodeNames(NamedTuple):
    """Each is in lower case, with a point before and after each part: `.pool.acquire.`"""

    every: tuple[str, ...] = ()
    subject: str = ""
    """The one that the sentence starts with."""
    predicate: str = ""

    def has(self, name: str) -> bool:
        """With or without its class."""
        return any(one.endswith(name) or name.endswith(one) for one in self.every)

    def is_beside(self, other: "CodeNames") -> bool:
        """Whether it names only other code than the other's subject."""
        is_new = (not other.has(one) for one in self.every)
        return bool(other.subject) and not self.has(other.subject) and any(is_new)


@lru_cache(4096)
def code_names(text: str) -> CodeNames:
    found = [match for match in _NAME.finditer(text) if _is_code(match)]
    every = tuple(f".{match[2].casefold().replace('::', '.')}." for match in found)
    if found and _ARTICLE.fullmatch(text, 0, found[0].start()):
        return CodeNames(every, every[0], text[found[0].end() :])
    return CodeNames(every)


def are_siblings(old: CodeNames, new: CodeNames) -> bool:
    """Whether they start with two pieces of code, of which neither holds the other."""
    is_kin = old.subject in new.subject or new.subject in old.subject
    return not (is_kin or new.has(old.subject) or _may_be_renamed(old, new))


def distance(old: CodeNames, new: CodeNames, *, is_change: bool) -> float:
    """A half for each sentence whose subject the other passes over for other code."""
    # "`find` replaces `get`" starts with other code, and is about `get` all the same.
    if _may_be_renamed(old, new) or (is_change and old.subject and new.has(old.subject)):
        return 0
    return (new.is_beside(old) + old.is_beside(new)) / 2


def _may_be_renamed(old: CodeNames, new: CodeNames) -> bool:
    return bool(old.predicate) and old.predicate == new.predicate


def _is_code(match: re.Match[str]) -> bool:
    """Backticks alone are not enough, since `npm` and `ruff` get them too."""
    is_quoted, name = match.groups()
    is_marked = is_quoted and (not name.islower() or _IN_A_FILE.match(match.string, match.end()))
    is_called = match.string.startswith("(", match.end())
    return bool(is_marked or is_called or _CODE_SHAPE.search(name)) and not _FILE.search(name)
