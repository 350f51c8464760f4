"""Finds the anchors of a plain text: its files, then its symbols, then what it names in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from thoughtlog.adapters.workspace.cited import anchor_at, relative_path
from thoughtlog.adapters.workspace.files import Files, Source
from thoughtlog.adapters.workspace.grammars import grammar_of
from thoughtlog.adapters.workspace.index import Index
from thoughtlog.adapters.workspace.mentions import (
    Mention,
    is_about_parameters,
    is_called,
    is_code_shaped,
    mentions_in,
)
from thoughtlog.adapters.workspace.outline import Scope
from thoughtlog.projections.anchors.shapes import Anchor, Term

_MOST_ANCHORS = 12
_SHORTEST_LOOSE = 6
_SETTING_REACH = 60
_SECONDARY = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|examples?|docs?|dist|vendor|fixtures|benchmarks?)/"
    r"|(?:^|/)test_|[._](?:test|spec)\.|\.d\.[cm]?ts$|\.pyi$|\.h(?:pp)?$"
)
_ONLY_LISTED = re.compile(r"(?:[\s,/`()]|\band\b|\bor\b)*")
_SUFFIX = re.compile(r"\.[a-z]{1,4}$")
_SENTENCE_END = re.compile(r"[.;!?]\s|\n\s*\n")
# Products, which are spelt like files.
_NOT_FILES = frozenset({"node.js", "next.js", "vue.js", "nuxt.js", "three.js", "d3.js"})


@dataclass(eq=False)
class _Place:
    source: Source
    symbol: Scope | None
    mention: Mention
    named_path: str = ""
    named_symbol: str = ""
    terms: list[Term] = field(default_factory=list)

    @property
    def scope(self) -> Scope | None:
        if self.symbol:
            return self.symbol
        return self.source.outline.whole if self.source.outline else None

    @property
    def ref(self) -> tuple[str, str]:
        return self.source.path, self.symbol.name if self.symbol else ""

    def holds(self, term: Term) -> bool:
        return (scope := self.scope) is not None and scope.holds(term)


def find_anchors(root: Path, files: Files, index: Index, text: str) -> tuple[Anchor, ...]:
    mentions = mentions_in(text)
    if all(each.kind in ("word", "number") and not each.may_be_file for each in mentions):
        return ()
    search = _Search(root, files, index, text, mentions)
    anchors = search.anchors()
    # What was not found may have been written a moment ago.
    if search.missed and index.sweep():
        return _Search(root, files, index, text, mentions).anchors()
    return anchors


class _Search:
    def __init__(
        self, root: Path, files: Files, index: Index, text: str, mentions: list[Mention]
    ) -> None:
        self.missed = False
        self._root = root
        self._files = files
        self._index = index
        self._text = text
        self._mentions = mentions
        self._about_parameters = is_about_parameters(text)
        self._named_files: list[_Place] = []
        self._symbols: list[_Place] = []
        self._shared_names: list[str] = []
        """File names in the text that several files have. A symbol can tell which is meant."""

    def anchors(self) -> tuple[Anchor, ...]:
        rest = [each for each in self._mentions if not self._take_file(each)]
        self._take_symbols(rest)
        used = {each for each in rest if each.kind != "path" and self._take_term(each)}
        self._take_settings(rest)
        used |= {place.mention for place in self._symbols}
        loose = [self._loose(each) for each in rest if each not in used]
        places = [*self._kept_symbols(), *filter(None, loose)]
        bound = {place.source.path for place in places if place.named_path}
        places += (p for p in self._named_files if p.terms or p.source.path not in bound)
        commit = self._files.commit() if places else ""
        anchors: dict[tuple[str, str], Anchor] = {}
        for place in sorted(places, key=lambda place: place.mention.start):
            anchor = anchor_at(place.source, place.symbol, commit)
            earlier = anchors.get((anchor.path, anchor.symbol), anchor)
            anchors[anchor.path, anchor.symbol] = replace(
                anchor,
                terms=tuple(dict.fromkeys((*earlier.terms, *place.terms))),
                named_path=earlier.named_path or place.named_path,
                named_symbol=earlier.named_symbol or place.named_symbol,
            )
        return tuple(anchors.values())[:_MOST_ANCHORS]

    def _take_file(self, mention: Mention) -> bool:
        if not mention.may_be_file or mention.text.lower() in _NOT_FILES:
            return False
        named = mention.text.removeprefix("./")
        if Path(named).is_absolute():
            named = relative_path(self._root, named) or ""
        paths = self._index.ending_in(named)
        if len(paths) > 1:
            self._shared_names.append(named)
        elif paths and (source := self._files.source(paths[0])):
            self._named_files.append(_Place(source, None, mention, named))
        else:
            self.missed |= bool(paths) or ("." in named and mention.kind == "path")
            return False
        return True

    def _take_symbols(self, mentions: list[Mention]) -> None:
        """Qualified and capitalised names come first, since others may be their members."""
        names = [each for each in mentions if each.kind in ("name", "cued") and each.parts]
        for mention in sorted(names, key=lambda m: (len(m.parts) < 2, not m.text[0].isupper())):
            if place := self._member(mention) or self._symbol(mention):
                self._symbols.append(place)

    def _member(self, mention: Mention) -> _Place | None:
        for owner in self._by_nearness(self._symbols, mention):
            name = ".".join(mention.parts)
            symbol = owner.symbol
            member = symbol and symbol.outline.symbols.get(f"{symbol.name}.{name}")
            if member:
                named = f"{owner.named_symbol}.{name}"
                return _Place(owner.source, member, mention, owner.named_path, named)
        return None

    def _symbol(self, mention: Mention) -> _Place | None:
        """`a.b.c` is a symbol, with or without a module in front, or an attribute of one."""
        parts = mention.parts
        for end in range(len(parts), max(0, len(parts) - 2), -1):
            for start in range(end):
                if end < len(parts) and not parts[end - 1].lstrip("_")[:1].isupper():
                    continue
                if place := self._definition(mention, parts[:start], parts[start:end]):
                    if parts[end:] and place.holds(attribute := Term("name", parts[-1])):
                        place.terms.append(attribute)
                    return place
        return None

    def _definition(self, mention: Mention, module: list[str], parts: list[str]) -> _Place | None:
        name = ".".join(parts)
        is_distinct = is_code_shaped(name)

        def defined_in(paths: Iterable[str]) -> list[_Place]:
            # `ctx.find_root` has a variable in front, which says nothing of the file.
            on_variable = is_distinct and len(module) == 1 and module[0].islower()
            fitting = (path for path in paths if on_variable or _is_module(module, path))
            return [
                _Place(source, scope, mention, named_symbol=name)
                for source in map(self._files.source, filter(grammar_of, fitting))
                if source
                for scope in source.named(name)
            ]

        if places := defined_in(dict.fromkeys(p.source.path for p in self._named_files)):
            return self._best(places)
        is_plain = not (is_distinct or module or name[0].isupper())
        # A plain name that a symbol of the text uses is most likely that symbol's own.
        if is_plain and any(place.holds(Term("name", name)) for place in self._symbols):
            return None
        for shared in self._shared_names:
            paths = set(self._index.ending_in(shared)) & set(self._index.holding(name, parts[-1]))
            if place := self._best(defined_in(sorted(paths))):
                place.named_path = shared
                return place
        if mention.kind == "cued" and is_plain:
            return None
        places = defined_in(self._index.holding(parts[0], parts[0]))
        if not places and len(parts) > 1:
            places = defined_in(self._index.holding(name, parts[-1]))
        if (
            not places
            and is_distinct
            and not any(p.holds(Term("name", name)) for p in self._symbols)
        ):
            places = defined_in(self._index.holding(name))
        if not (is_distinct or module):
            places = [place for place in places if place.symbol and place.symbol.name == name]
        return self._best(places)

    def _best(self, places: list[_Place]) -> _Place | None:
        """The one that the rest of the text points to, if there is one."""
        if len(places) < 2:
            return places[0] if places else None
        words = {part for each in self._mentions for part in each.parts}

        def rank(place: _Place) -> tuple[bool, bool, bool, int]:
            name = place.symbol.name if place.symbol else ""
            owner = name.removesuffix(place.named_symbol).rstrip(".").rpartition(".")[2]
            held = sum(any(map(place.holds, self._terms(each))) for each in self._mentions)
            return not _SECONDARY.search(place.source.path), owner in words, not owner, held

        ranks = [rank(place) for place in places]
        return places[ranks.index(max(ranks))] if ranks.count(max(ranks)) == 1 else None

    def _terms(self, mention: Mention) -> Iterator[Term]:
        """What a mention may be in the code, the most telling first."""
        text = mention.text
        if mention.kind in ("name", "cued") and mention.parts:
            name = mention.parts[-1]
            if self._about_parameters:
                yield Term("parameter", name)
            if is_called(mention, self._text):
                yield Term("call", name)
            yield Term("name", name)
        if mention.kind == "number":
            if text[0].isdigit() and text not in ("0", "1", "2"):
                yield Term("value", text)
        elif mention.kind == "value" or (mention.kind == "name" and is_code_shaped(text)):
            yield Term("value", text)
            if len(text) >= _SHORTEST_LOOSE:
                yield Term("phrase", text)
            if mention.kind == "value" and text.isidentifier():
                yield Term("name", text)

    def _take_term(self, mention: Mention) -> bool:
        """Gives a mention to the nearest symbol that holds it, or else to a named file."""
        own = next((place for place in self._symbols if place.mention is mention), None)
        symbols = [
            place
            for place in self._by_nearness(self._symbols, mention)
            if place is not own and not (own and self._are_unrelated(place, own))
        ]
        files = self._by_nearness(self._named_files, mention)
        files = [place for place in files if not own or place.source.path != own.source.path]
        for place in symbols + ([] if mention.kind in ("number", "cued") else files):
            if term := next(filter(place.holds, self._terms(mention)), None):
                place.terms.append(term)
                return True
        return False

    def _are_unrelated(self, outer: _Place, inner: _Place) -> bool:
        """Whether the text does not say that one uses the other, although it may."""
        first, second = sorted((outer.mention, inner.mention), key=lambda each: each.start)
        between = self._text[first.end : second.start]
        for place in self._symbols:
            between = between.replace(place.mention.text, "")
        is_member = inner.named_symbol.startswith(f"{outer.named_symbol}.")
        is_owner = outer.named_symbol.startswith(f"{inner.named_symbol}.")
        is_apart = _ONLY_LISTED.fullmatch(between) or _SENTENCE_END.search(between)
        return is_member or is_owner or outer.ref == inner.ref or bool(is_apart)

    def _take_settings(self, mentions: list[Mention]) -> None:
        """A value near a name that the code sets to it, as in "timeout defaults to 30"."""
        names = [each for each in mentions if each.kind in ("name", "cued", "word") and each.parts]
        for value in mentions:
            if value.kind not in ("value", "number"):
                continue
            near = [each for each in names if abs(each.end - value.start) <= _SETTING_REACH]
            near += (p.mention for p in self._symbols)
            terms = [Term("setting", each.parts[-1], value.text) for each in near]
            for place in self._by_nearness(self._symbols, value) + self._named_files:
                if term := next(filter(place.holds, terms), None):
                    place.terms.append(term)
                    break

    def _kept_symbols(self) -> Iterator[_Place]:
        """All but those that the text only says another uses, which may move or be namesakes."""
        terms = [term for place in self._symbols for term in place.terms]
        used_inside = {term.text for term in terms if term.kind != "setting"}
        for place in self._symbols:
            file = next((f for f in self._named_files if f.source.path == place.source.path), None)
            is_used = place.mention.parts[-1] in used_inside and not place.terms
            if is_used and not (
                file and self._by_nearness(self._symbols, file.mention)[0] is place
            ):
                continue
            place.named_path = file.named_path if file else place.named_path
            yield place

    def _loose(self, mention: Mention) -> _Place | None:
        """An identifier or value that is no symbol and in nothing named, if one file holds it."""
        text = mention.parts[-1] if mention.kind == "name" and mention.parts else mention.text
        if mention.kind == "name":
            is_telling = "_" in text or (mention.backticked and is_code_shaped(text))
            is_unknown = not is_telling and not self._index.knows(mention.text)
            self.missed |= is_unknown or bool(_SUFFIX.search(mention.text))
        else:
            is_telling = mention.kind == "value" and not text.isalpha()
        if not is_telling or len(text) < _SHORTEST_LOOSE:
            return None
        places = []
        paths = self._index.holding(text)
        for path in [path for path in paths if not _SECONDARY.search(path)] or paths:
            if (source := self._files.source(path)) and source.outline:
                place = _Place(source, None, mention)
                terms = (Term("name", text), Term("value", text))
                place.terms += [term for term in terms if place.holds(term)][:1]
                places += [place] if place.terms else []
        self.missed |= not places and (bool(paths) or not self._index.knows(text))
        return places[0] if len(places) == 1 else None

    @staticmethod
    def _by_nearness(places: list[_Place], mention: Mention) -> list[_Place]:
        """Those named before it, nearest first, and then those named after it."""
        at = mention.start
        return sorted(places, key=lambda p: (p.mention.start > at, abs(p.mention.start - at)))


def _is_module(module: list[str], path: str) -> bool:
    return set(module) <= set(re.split(r"[/.]", path))
