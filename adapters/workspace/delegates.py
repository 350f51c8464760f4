"""What a short function hands its work to. A fact that cites it is as much about that code."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from thoughtlog.adapters.workspace.cited import anchor_at
from thoughtlog.adapters.workspace.files import Files, Source
from thoughtlog.adapters.workspace.index import Index
from thoughtlog.projections.anchors.shapes import Anchor

_MOST_TOKENS = 100
_MOST_DELEGATES = 3
_NAME = re.compile(r"[^\W\d]\w{3,}")
_NOT_CALLS = frozenset({".", "?.", "->", "::", "@", "def", "function", "raise", "throw"})


def delegates_of(files: Files, index: Index, cited: Anchor) -> tuple[Anchor, ...]:
    """Found anchors for what it calls by a bare name, from its own file or one that it imports."""
    source = files.source(cited.path)
    outline = source.outline if source else None
    scope = outline.get(cited.symbol, cited.is_key) if outline and outline.is_code else None
    if not (source and scope) or len(tokens := scope.tokens) > _MOST_TOKENS:
        return ()
    names = dict.fromkeys(
        name
        for before, name, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if after == "(" and before not in _NOT_CALLS and _NAME.fullmatch(name)
    )
    names.pop(cited.symbol.rpartition(".")[2], None)

    def found() -> Iterator[Anchor]:
        for name in names:
            homes = list(_homes(files, index, source, name, tokens.count(name)))
            if len(homes) == 1 and (there := homes[0].outline):
                anchor = anchor_at(homes[0], there.symbols[name], files.commit())
                yield replace(anchor, named_symbol=name, called=True)

    return tuple(islice(found(), _MOST_DELEGATES))


def _homes(files: Files, index: Index, caller: Source, name: str, uses: int) -> Iterator[Source]:
    assert caller.outline
    if name in caller.outline.symbols:
        yield caller
    elif caller.outline.tokens.count(name) > uses:  # else nothing imports it
        for path in index.holding(name, name):
            module = re.escape(path.rpartition("/")[2].partition(".")[0]).encode()
            if re.search(rb"\b%b\b" % module, caller.data or b""):
                home = files.source(path)
                if home and home.outline and home.outline.is_code and name in home.outline.symbols:
                    yield home
