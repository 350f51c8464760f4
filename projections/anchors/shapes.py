"""What the log keeps of a place in a workspace: paths, names and digests, never content."""

import re
from typing import Literal

from msgspec import Struct

State = Literal["unchanged", "retyped", "edited", "moved", "broken", "unchecked"]
ID_LENGTH = 12
"""How many hexadecimal digits follow the first letter of an anchor's id."""
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Term(Struct, frozen=True, omit_defaults=True, gc=False):
    """Something that a text names inside its anchor, in that text's own words.

    `kind` is the part that it plays in the code: a `name`, a `parameter`, a `call`, a whole
    `value`, a `phrase` within a string, or a `setting`, which is the name `text` bound to `value`.
    """

    kind: str
    text: str
    value: str = ""


class Anchor(Struct, frozen=True, omit_defaults=True, gc=False):
    """A file, a symbol or a range of lines, as it was when a text came to rest on it."""

    path: str
    """From the workspace's root, with forward slashes."""
    symbol: str = ""
    line: int = 0
    last_line: int = 0
    """Set only for a range."""
    cited: bool = False
    digest: str = ""
    """Of the code, without comments, docstrings and layout."""
    file_digest: str = ""
    """Of the file's bytes. While it holds, a check parses nothing."""
    commit: str = ""
    terms: tuple[Term, ...] = ()
    named_path: str = ""
    """As much of the path as the text spells out. A move that keeps it breaks nothing."""
    named_symbol: str = ""
    """As much of the symbol's name as the text spells out."""
    length: int = 0
    """How many tokens a range or a cited symbol has."""
    checksum: int = 0
    """With `length`, finds a range's tokens again in one pass over the file."""
    syntax_errors: int = 0
    """How many the file had already, as C with macros often does."""
    checkout: str = ""
    repository: str = ""
    """With `checkout`, where it was made. One project may serve several repositories."""
    untyped_digest: str = ""
    """Of a symbol without its type hints. Empty if that is `digest`."""
    called: bool = False
    """Cited code uses it. It never breaks, since what took its place mostly does the same."""
    is_key: bool = False
    """Its `symbol` is a key of a dict or object literal."""
    runtime_digest: str = ""
    """Also without overloads, and with typing names in full. Empty if that changes nothing."""

    @property
    def ref(self) -> str:
        if self.last_line:
            last = f"-{self.last_line}" if self.last_line > self.line else ""
            return f"file:{self.path}:{self.line}{last}"
        return f"file:{self.path}#{self.symbol}" if self.symbol else f"file:{self.path}"


class Verdict(Struct, frozen=True, omit_defaults=True):
    """What became of an anchor in one checkout."""

    state: State
    cause: str = ""
    """A sentence without its full stop. Empty if the anchor is unchanged."""
    path: str = ""
    """Where the code is today. Empty if its file is gone."""
    line: int = 0
    """0 for a whole file, and for code that is gone."""

    @property
    def broken(self) -> bool:
        return self.state == "broken"
