"""The classes from which a class inherits a member, told by their names."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from thoughtlog.adapters.workspace.files import Source
from thoughtlog.adapters.workspace.grammars import is_python, kinds
from thoughtlog.adapters.workspace.outline import Scope
from thoughtlog.projections.anchors.shapes import Anchor

Homes = Callable[[str], Iterable[Source]]
"""The files that may define a name."""

_MOST_CLASSES = 30
_CLASSES = kinds("class interface struct")
_MODIFIERS = kinds("extends implements public protected private virtual final")
_DEPTH = {"[": 1, "<": 1, "]": -1, ">": -1}


def inherited(source: Source, anchor: Anchor, homes: Homes) -> list[tuple[Source, Scope]]:
    """For `Class.member`, the nearest definition of the member in each line of ancestors."""
    assert source.outline
    owner = anchor.symbol.rpartition(".")[0]
    while owner and owner not in source.outline.symbols:
        owner = owner.rpartition(".")[0]
    member = anchor.symbol.removeprefix(owner)
    classes = [(source, source.outline.symbols[owner])] if owner else []
    seen = {(source.path, owner)}
    found = []
    for heir in classes:
        for home, base in _bases(*heir, homes):
            if (home.path, base.name) not in seen and len(seen) < _MOST_CLASSES:
                seen.add((home.path, base.name))
                if scope := base.outline.get(base.name + member, anchor.is_key):
                    found.append((home, scope))
                else:
                    classes.append((home, base))
    return found


def _bases(source: Source, heir: Scope, homes: Homes) -> Iterator[tuple[Source, Scope]]:
    tokens = heir.outline.tokens
    for given in _base_names(heir, ":" if is_python(source.path) else "{"):
        if own := [scope for scope in heir.outline.named(given) if scope is not heir]:
            yield from ((source, scope) for scope in own)
            continue
        aliased = (
            tokens[at - 1] for at, pair in enumerate(pairwise(tokens)) if pair == ("as", given)
        )
        name = next(aliased, given)
        for home in homes(name):
            if home.path != source.path and home.outline and home.outline.is_code:
                yield from ((home, scope) for scope in home.outline.named(name))


def _base_names(heir: Scope, end: str) -> Iterator[str]:
    """The names in a class's heading, without their modules, type arguments and keywords."""
    tokens, own = heir.tokens, heir.name.rpartition(".")[2]
    starts = (at for at, (a, b) in enumerate(pairwise(tokens)) if a in _CLASSES and b == own)
    heading = tokens[next(starts, len(tokens)) + 1 :]
    depth = 0
    for before, token, after in zip(heading, heading[1:], heading[2:], strict=False):
        depth += _DEPTH.get(token, 0)
        if depth == 0 and token == end:
            return
        is_part = before == "=" or after in (".", "::", "=")
        if depth == 0 and token.isidentifier() and token not in _MODIFIERS and not is_part:
            yield token
