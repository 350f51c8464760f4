"""What a short symbol hands its work to. A fact that cites it is as much about that code."""

import re
from collections.abc import Iterator
from itertools import islice
from keyword import iskeyword

from msgspec.structs import replace

from thoughtlog.adapters.workspace.cited import anchor_at, imported
from thoughtlog.adapters.workspace.files import Files, Source
from thoughtlog.adapters.workspace.grammars import is_python
from thoughtlog.adapters.workspace.index import Index
from thoughtlog.adapters.workspace.outline import STRING, Scope
from thoughtlog.projections.anchors.shapes import Anchor, Term

_MOST_TOKENS = 100
_MOST_DELEGATES = 3
_NAME = re.compile(r"[^\W\d]\w{3,}|[A-Z]{3}")
_NOT_USES = frozenset({".", "?.", "->", "::", "@", "def", "function", "raise", "throw"})
_BINDERS = frozenset({"for", "as", "const", "let", "var"})
# Over a function's tokens, joined by spaces: its whole body is one call of a member.
_FORWARDS = re.compile(
    r"(?:(?P<brace>\{)|:|=>) (?:return )?(?:await )?(?P<root>\w+)"
    r"(?P<path>(?: (?:\??\.|->) #?\w+| \[ \S+ \])*) (?:\??\.|->) (?P<member>#?\w+)"
    r" \( [^(){}]*\)(?: /await\w*)?"
    r"(?(brace) \}(?: /block| /arrow_function)?| /(?:block|lambda|arrow_function))$"
)


def delegates_of(files: Files, index: Index, cited: Anchor) -> tuple[Anchor, ...]:
    """Found anchors for the member that it forwards to, and for what it uses by a bare name."""
    source = files.source(cited.path)
    outline = source.outline if source else None
    scope = outline.get(cited.symbol, cited.is_key) if outline and outline.is_code else None
    if not (source and scope) or len(scope.tokens) > _MOST_TOKENS:
        return ()

    def found() -> Iterator[Anchor]:
        if member := _forwarded_to(scope):
            anchor, name = anchor_at(source, member, files.commit()), member.name.rpartition(".")[2]
            yield replace(anchor, named_symbol=name, called=True)
        for name, is_called in _used(scope).items():
            homes = list(_homes(files, index, source, scope, name))
            # A class that is only named, as in `isinstance`, does none of the work.
            if len(homes) == 1 and (is_called or not _is_type(homes[0][1])):
                yield replace(anchor_at(*homes[0], files.commit()), named_symbol=name, called=True)

    return tuple(islice(found(), _MOST_DELEGATES))


def _forwarded_to(scope: Scope) -> Scope | None:
    """The file's one member of that name, if all that a function does is call it."""
    text = " ".join(STRING if token.startswith(STRING) else token for token in scope.tokens)
    if scope.is_type or not (call := _FORWARDS.search(text)):
        return None

    def members(name: str) -> list[Scope]:
        return [
            one for one in scope.outline.namesakes(name) if one is not scope and "." in one.name
        ]

    # It must be called on `this`, a parameter or a field: `path.join` is no member of this file.
    root, found = call["root"], members(call["member"])
    is_ours = root == "this" or root in text[: call.start()].split() or members(root)
    if not is_ours or len(found) != 1:
        return None
    # `self._items.get` is hardly the `get` of the same class.
    is_sibling = found[0].name.rpartition(".")[0] == scope.name.rpartition(".")[0]
    return None if is_sibling and (call["path"] or members(root)) else found[0]


def _is_type(scope: Scope) -> bool:
    return scope.is_type or "TypeVar" in scope.tokens


def _used(scope: Scope) -> dict[str, bool]:
    """The names that it calls, and then those that it only refers to."""
    tokens = ["", *scope.tokens, ""]
    indexes = (index for span in scope.spans for index in range(*span))
    called, referred, bound = [], [], set()
    for index, before, name, after in zip(indexes, tokens, tokens[1:], tokens[2:], strict=False):
        if before in _NOT_USES or not _NAME.fullmatch(name) or index in scope.outline.hints:
            continue
        if after == "(":
            called.append(name)
        elif after in ("=", ":=") or before in _BINDERS or scope.holds(Term("parameter", name)):
            bound.add(name)
        # `PATTERN.match` depends on that constant, but `logger.info` on no definition.
        elif not iskeyword(name) and (after != "." or name.isupper()):
            referred.append(name)
    used = dict.fromkeys(called, True)
    used |= {name: False for name in referred if name not in bound and name not in used}
    used.pop(scope.name.rpartition(".")[2], None)
    return used


def _homes(
    files: Files, index: Index, source: Source, user: Scope, name: str
) -> Iterator[tuple[Source, Scope]]:
    symbols = user.outline.symbols
    # A class's variable sees the class's other members, which its methods do not.
    is_variable = is_python(source.path) and not (user.is_type or "def" in user.tokens)
    sibling = is_variable and symbols.get(f"{user.name.partition('.')[0]}.{name}")
    if own := sibling or symbols.get(name):
        yield source, own
    elif user.outline.tokens.count(name) > user.tokens.count(name):  # else nothing imports it
        yield from (one for one in imported(files, index, source, name) if one[1].name == name)
