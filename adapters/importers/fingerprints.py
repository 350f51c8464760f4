"""Recognises redacted texts in a file that is being imported, without keeping them."""

import json
import re
import unicodedata
from functools import partial

from thoughtlog.adapters.importers.own_words import in_user_text
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.record import Fingerprint
from thoughtlog.kernel.log.redactions import fingerprint_of, fingerprints_in, spelling_in
from thoughtlog.kernel.log.references import KEYED_HOME, UUID
from thoughtlog.projections.anchors.shapes import ID_LENGTH
from thoughtlog.projections.anchors.state import CITED, FOUND
from thoughtlog.projections.memory.ids import FACT_ID

_COULD_BE_STRUCTURE = re.compile(r"[0-9a-f:.-]+")
_ITEM = rf"(?:{FACT_ID.pattern}|[{CITED}{FOUND}][0-9a-f]{{{ID_LENGTH}}})"
_IDS = rf'(?<=")(?:(?:{KEYED_HOME}#)?{_ITEM}|{UUID}(?:#{UUID})?)(?=["#])'
_DIGESTS_AND_NUMBERS = (
    r'(?<=")(?:[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{16}|\d{4}-\d\d-\d\dT[\d:.]+Z)(?=["#])'
    r'|(?<=":)(?<!\\":)(?P<number> ?-?\d[\d.]*)'
)


def json_spellings(text: str) -> list[str]:
    return [json.dumps(text, ensure_ascii=only_ascii)[1:-1] for only_ascii in (False, True)]


def unicode_forms(text: str) -> set[str]:
    """The text as given, composed and decomposed. They look alike, and macOS often gives NFD."""
    return {text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}


def fingerprints_of(spellings: dict[str, str]) -> tuple[Fingerprint, ...]:
    """Takes spellings with their tokens, and adds the ways that a JSON file may write each."""
    tokens = dict(spellings)
    for spelling, token in spellings.items():
        for form in unicode_forms(spelling):
            tokens.setdefault(form, token)
            tokens |= dict.fromkeys(json_spellings(form), token)
    prints = (fingerprint_of(spelling.encode(), token) for spelling, token in tokens.items())
    return tuple(sorted(prints, key=lambda one: -one.size))


def without_redacted(snapshot: Snapshot, text: str) -> str:
    """`text` with the token of each redaction in place of what it removed."""
    for fingerprint in fingerprints_in(snapshot.log, snapshot.position):
        if spelling := spelling_in(text, fingerprint):
            replace = partial(_replaced, spelling=spelling, token=fingerprint.token)
            text = in_user_text(text, replace)
    return text


def _replaced(text: str, spelling: str, token: str) -> str:
    """A short text may by chance be part of an id, a time or a number. Those stay whole."""

    def replacement(match: re.Match[str]) -> str:
        if match[0].strip() != spelling:
            return match[0]
        return f'"{token}"' if match.lastgroup == "number" else token

    kept = [_IDS, _DIGESTS_AND_NUMBERS] if _COULD_BE_STRUCTURE.fullmatch(spelling) else [_IDS]
    return re.sub("|".join([*kept, re.escape(spelling)]), replacement, text)
