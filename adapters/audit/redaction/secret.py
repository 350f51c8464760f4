"""Finds the text to redact in any of its spellings, and gives its replacement."""

import html
import re
import secrets
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import quote, quote_plus

from msgspec import msgpack

from thoughtlog.adapters.importers.fingerprints import json_spellings, unicode_forms
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch import limits

_LEAST_BYTES = 4
_OPENING = 6
"""So many of its first characters before an ellipsis count as the text, cut short."""
_SHORTEST_CUT, _SHORTEST_EXCERPT = 3, 24
_LETTER = r"[^\W_]"
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?")
_GAP = r"(?:\s|\\[nrt])+"


class Secret:
    """A text to redact. It matches anywhere as given, and as whole words in another case."""

    def __init__(self, text: str, *, match_case: bool = False) -> None:
        self.text = text = text.strip()
        if len(text.encode()) < _LEAST_BYTES or text.lower() in "[redacted-project-":
            raise Refusal(
                "invalid_argument",
                "TEXT is too short or too common to redact. Give more of it: at least "
                f"{_LEAST_BYTES} characters.",
                "TEXT",
            )
        self.number = _as_number(text)
        """Its value, if the text is a number."""
        self.forms = unicode_forms(text) | _numerals(text)
        """The ways to write it before any escaping."""
        escaped = {one for form in self.forms for one in _escaped(form)}
        spellings = sorted(escaped, key=lambda one: (-len(one), one))
        exact = _any_of(spellings)
        other_case = "" if match_case else f"|(?<!{_LETTER})(?i:{exact})(?!{_LETTER})"
        self.pattern = re.compile(exact + other_case)
        self._line = " ".join(text.split())
        # After an ellipsis, an excerpt may start anywhere in it.
        hints = [*(one[:_OPENING] for one in spellings), "…"]
        self._hint = re.compile(_any_of(hints), re.IGNORECASE)
        self._stem = self._new_stem()
        self._tokens = {text: f"[{self._stem}]"}
        self._derived: dict[str, str] = {}
        self.spellings = {text: self.token}
        """Those of the whole text that were met, with their tokens."""

    @property
    def token(self) -> str:
        return self._tokens[self.text]

    @cached_property
    def packed_numbers(self) -> list[bytes]:
        """How a record holds it, if it is a number: as a whole number, or as a float."""
        if (number := self.number) is None:
            return []
        whole = [int(number)] if number == int(number) and int(number) in limits.INTEGERS else []
        return [msgpack.encode(one) for one in (*whole, float(number))]

    def may_be_in(self, text: str) -> bool:
        """A quick test that errs only towards True, even on a record's undecoded bytes."""
        return bool(self._hint.search(text)) or any(one in text for one in self._derived)

    def is_in(self, text: str) -> bool:
        return self.may_be_in(text) and self.removed_from(text) != text

    def removed_from(self, text: str) -> str:
        text = self._without_cuts(self.pattern.sub(self._replacement, text))
        for old, new in self._derived.items():
            if old in text:
                pieces = re.split(f"{re.escape(old)}(?!{_LETTER})", text)
                text = new.join(pieces)
        return text

    def has_piece(self, text: str) -> bool:
        """Whether `text` is a telling part of the secret."""
        return len(text) >= _OPENING and any(text in form for form in self.forms)

    def also_replace(self, old: str, new: str) -> None:
        """`old` was made from a text that held the secret, as a file's name is from a title."""
        if old != new:
            self._derived[old] = new

    def learn_cuts(self, texts: Iterable[str]) -> None:
        """Among one record's texts, one may be cut from another, and start or end mid-secret."""
        long = [text for text in set(texts) if len(text) >= _SHORTEST_EXCERPT]
        wholes = [text for text in long if self.text in text]
        for text in sorted(long) if wholes else ():
            first, last = self._cut_before(text, wholes), self._cut_after(text, wholes)
            if first + last:
                middle = self.pattern.sub(
                    self._replacement, text[len(first) : len(text) - len(last)]
                )
                tokens = [cut and self.token_for(cut) for cut in (first, last)]
                self.also_replace(first + middle + last, middle.join(tokens))

    def _cut_before(self, text: str, wholes: list[str]) -> str:
        """The end of the secret, if `text` is a stretch of one of `wholes` that starts with it."""
        ending, limit = self.text[-_SHORTEST_CUT:], len(self.text) - 1
        while (found := text.rfind(ending, 0, limit)) >= 0:
            cut, limit = text[: found + _SHORTEST_CUT], found + _SHORTEST_CUT - 1
            if self.text.endswith(cut) and any(
                self.text + text[len(cut) :] in one for one in wholes
            ):
                return cut
        return ""

    def _cut_after(self, text: str, wholes: list[str]) -> str:
        """Its start, if `text` is a stretch that ends with that."""
        start = max(len(text) - len(self.text), -1)
        while (start := text.find(self.text[:_SHORTEST_CUT], start + 1)) >= 0:
            cut = text[start:]
            if self.text.startswith(cut) and any(text[:start] + self.text in one for one in wholes):
                return cut
        return ""

    def _without_cuts(self, text: str) -> str:
        if "…" not in text:
            return text
        pieces = text.split("…")
        for index, piece in enumerate(pieces[1:], 1):
            if cut := _later_part(self._line, piece):
                pieces[index] = self.token_for(cut) + piece[len(cut) :]
        for index, piece in enumerate(pieces[:-1]):
            start = piece.find(self.text[:_OPENING])
            while start >= 0 and not _is_start_of(self.text, piece[start:]):
                start = piece.find(self.text[:_OPENING], start + 1)
            if start >= 0:
                pieces[index] = piece[:start] + self.token_for(piece[start:])
        return "…".join(pieces)

    def _replacement(self, match: re.Match[str]) -> str:
        token = self.spellings[match[0]] = self.token_for(match[0])
        return token

    def token_for(self, spelling: str) -> str:
        """Each spelling has its own, so that names that differed still do."""
        return self._tokens.setdefault(spelling, f"[{self._stem}-{len(self._tokens) + 1}]")

    def _new_stem(self) -> str:
        for _ in range(100):
            stem = f"redacted-{secrets.token_hex(4)}"
            if not self.pattern.search(f"[{stem}]"):
                break
        return stem


def _any_of(spellings: Iterable[str]) -> str:
    """Texts get wrapped, joined and quoted, so any white space stands for any other."""
    words = ([_in_any_form(word) for word in one.split()] for one in spellings)
    return "|".join(dict.fromkeys(map(_GAP.join, words)))


def _in_any_form(word: str) -> str:
    """A text that was edited on two systems may have some letters composed and others not."""
    if word.isascii():
        return re.escape(word)
    letters = (sorted(unicode_forms(one)) for one in unicodedata.normalize("NFC", word))
    mixed = "".join(f"(?:{'|'.join(map(re.escape, forms))})" for forms in letters)
    return f"(?:{mixed}|{re.escape(word)})"


def _escaped(text: str) -> list[str]:
    in_urls = [quote(text), quote(text, safe=""), quote_plus(text)]
    return [text, *json_spellings(text), html.escape(text), *in_urls]


def _as_number(text: str) -> int | float | None:
    if not _NUMBER.fullmatch(digits := text.replace(",", "")):
        return None
    return float(digits) if "." in digits else int(digits)


def _numerals(text: str) -> set[str]:
    """Results write a number with or without separators, whichever way it was given."""
    return {f"{number}", f"{number:,}"} if (number := _as_number(text)) is not None else set()


def _later_part(line: str, piece: str) -> str:
    """The start of `piece` that is `line` from some later point on, to the end of either."""
    at = 0
    while len(piece) >= _OPENING and (at := line.find(piece[:_OPENING], at + 1)) >= 0:
        if piece.startswith(cut := line[at : at + len(piece)]):
            return cut
    return ""


def _is_start_of(text: str, piece: str) -> bool:
    """Messages put a text on one line, or quote it, before they cut it."""
    return any(
        one.startswith(piece) for one in (text, " ".join(text.split()), *json_spellings(text))
    )
