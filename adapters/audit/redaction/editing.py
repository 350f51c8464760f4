"""Takes a secret out of one record's body, and leaves the structure around it whole."""

import os
import re
from collections import Counter
from hashlib import sha256
from typing import Any

from msgspec import Raw, Struct, structs
from msgspec.msgpack import decode, encode

from thoughtlog.adapters.audit.redaction.secret import Secret
from thoughtlog.adapters.exporters.artifacts import file_stem
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.host.views import projection_named
from thoughtlog.adapters.importers.own_words import MARK
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch.long_writes import FILLER
from thoughtlog.kernel.log.record import (
    Body,
    Change,
    Details,
    Record,
    Reply,
    pack_arguments,
    project_stand_in,
    read_record,
    unseal,
)
from thoughtlog.kernel.log.references import KEYED_HOME, UUID
from thoughtlog.kernel.shapes import texts_in
from thoughtlog.kernel.wording import one_line
from thoughtlog.projections.anchors.events import CodeChecked, Owner
from thoughtlog.projections.anchors.shapes import ID_LENGTH, Anchor, Term, Verdict
from thoughtlog.projections.anchors.state import CITED, FOUND
from thoughtlog.projections.memory.ids import FACT_ID
from thoughtlog.projections.session.events import (
    SessionForked,
    SessionMerged,
    SessionOpened,
    Step,
    StepAdded,
)
from thoughtlog.projections.session.readings import is_line
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.session.statements import ANSWER

_COMMANDS = "import redact repair sync check_code adopt_code rename_project merge_projects".split()
_MOST_SHOWN = 20
_CONTEXT = 30
_TERMS = encode("terms")

# Folds depend on these fields. Each pattern matches the part of a value that is ours.
_WORD = re.compile(r"[a-z_-]+$")
_STEP = rf"{UUID}(#n\d+$|#|$)|n\d+$"
_STREAM = f"{KEYED_HOME}#"
_ANCHOR = rf"({_STREAM})?[{CITED}{FOUND}][0-9a-f]{{{ID_LENGTH}}}(#|$)"
_REFERENCE = re.compile(rf"{_STEP}|({_STREAM})?{FACT_ID.pattern}$|{_ANCHOR}|{_STREAM}")
_WHOLE = re.compile(".*")
_OURS = dict.fromkeys(("tool", "via", "mode", "stage", "status", "priority"), _WORD)
_OURS |= dict.fromkeys(("id", "parent", "parents", "revision_of", "supports"), _REFERENCE)
_OURS |= dict.fromkeys(
    ("ref", "based_on", "depends_on", "ids", "by", "replaces", "successor"), _REFERENCE
)
_OURS |= dict.fromkeys(("step", "ours", "theirs", "kept", "dropped"), _REFERENCE)
_OURS["marks"] = MARK
# In memory, fields of these names hold a user's text.
_OURS_IN = {
    (Step, "type"): _WORD,
    (StepAdded, "source"): _REFERENCE,
    (SessionMerged, "source"): _REFERENCE,
    (Owner, "view"): _WORD,
    (Owner, "key"): _REFERENCE,
    (Owner, "item"): re.compile(f"{_REFERENCE.pattern}|{ANSWER}$"),
    (Anchor, "digest"): _WHOLE,
    (Anchor, "file_digest"): _WHOLE,
    (Anchor, "checkout"): _WHOLE,
    (Anchor, "repository"): _WHOLE,
    (Term, "kind"): _WORD,
    (Verdict, "state"): _WORD,
    (CodeChecked, "checkout"): _WHOLE,
}


class Found(Struct, frozen=True):
    position: int
    tool: str
    agent: str
    excerpt: str


class Editor:
    """Redacts records. It needs them in order: a later one may repeat a shortened title."""

    def __init__(self, secret: Secret) -> None:
        self.secret = secret
        self.digests: dict[int, bytes] = {}
        self.tools: Counter[str] = Counter()
        self.shown: list[Found] = []
        self.kept = 0
        """How often the text is part of one of our own words or ids."""
        self._excerpt = ""
        self._pieces: dict[str, str] = {}
        """The parts of the text that anchors took for names in code, with their tokens."""

    def __call__(self, position: int, stored: bytes) -> bytes:
        signs = (_TERMS, *self.secret.packed_numbers, *map(str.encode, self._pieces))
        has_sign = any(sign in stored for sign in signs)
        if not (has_sign or self.secret.may_be_in(stored.decode(errors="replace"))):
            return stored
        self._excerpt = ""
        body = self._body(read_record(position, stored))
        if not self._excerpt:
            return stored
        sealed, encoded = unseal(stored), encode(body)
        self._require_unharmed(position, stored)
        self.digests[position] = sha256(encoded).digest()
        self.tools[body.tool] += 1
        if len(self.shown) < _MOST_SHOWN:
            self.shown.append(Found(position, body.tool, body.agent, self._excerpt))
        return encode(structs.replace(sealed, body=Raw(encoded)))

    def project(self, name: str) -> str:
        return name if self._text(name) == name else project_stand_in(name)

    def _require_unharmed(self, position: int, stored: bytes) -> None:
        """Fields of a later release would be lost, and nobody could say what they held."""
        if len(encode(read_record(position, stored))) < len(stored):
            raise _upgrade_needed(position)

    def _body(self, record: Record) -> Body:
        body, arguments = record.body, record.arguments
        events = [[decode(raw) for raw in change.events] for change in body.changes]
        self.secret.learn_cuts(texts_in([arguments, events], keys=True))
        changes = [self._change(record.header.position, change) for change in body.changes]
        is_ours = body.tool in (*_COMMANDS, FILLER) or toolbox().resolve(body.tool)
        return Body(
            # With the old salt, a guess at the text could be checked against the old digest.
            os.urandom(len(body.salt)),
            self.project(body.project),
            self._text(body.agent),
            body.tool if is_ours else self._text(body.tool),
            changes,
            pack_arguments(self._value(arguments, untyped=True), changes),
            self._details(body.details),
        )

    def _details(self, details: Details) -> Details:
        edited: Details = self._value(structs.replace(details, refusal=None, redaction=None))
        refusal = details.refusal and {
            key: value if key == "code" else self._value(value)
            for key, value in details.refusal.items()
        }
        return structs.replace(edited, refusal=refusal, redaction=details.redaction)

    def _change(self, position: int, change: Change) -> Change:
        projection, events = projection_named(change.stream.partition("/")[0]), []
        for raw in change.events:
            event = projection.decode(raw)
            if event is None or len(encode(event)) < len(raw):
                if any(map(self.secret.is_in, texts_in(decode(raw), keys=True))):
                    raise _upgrade_needed(position)
                events.append(raw)
                continue
            edited = self._value(event)
            if isinstance(event, SessionOpened | SessionForked):
                old, new = (Session(id=one.id, title=one.title) for one in (event, edited))
                self.secret.also_replace(file_stem(old), file_stem(new))
            events.append(Raw(encode(edited)))
        return structs.replace(change, events=events)

    def _value(self, value: Any, *, untyped: bool = False) -> Any:
        """Within a dict any JSON value may stand, so there a number can become a token too."""
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Struct):
            fields = structs.asdict(value).items()
            edited = {key: self._field(value, key, one) for key, one in fields}
            return structs.replace(value, **edited | self._derived(value, edited))
        if isinstance(value, dict):
            return {self._value(key): self._value(one, untyped=True) for key, one in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self._value(one, untyped=untyped) for one in value)
        if type(value) in (int, float) and value == self.secret.number:
            if untyped:
                return self._text(self.secret.text)
            self.kept += 1
        return value

    def _derived(self, old: Struct, edited: dict[str, Any]) -> dict[str, Any]:
        """New values for the fields that hold the text in a form that thoughtlog gave it."""
        if isinstance(old, Term):
            named = {key: edited[key] for key in ("text", "value")}
            pieces = {key: text for key, text in named.items() if self.secret.has_piece(text)}
            self._pieces |= {text: self.secret.token_for(text) for text in pieces.values()}
            return {key: self._without_pieces(text) for key, text in pieces.items()}
        if isinstance(old, Verdict):
            return {"cause": self._without_pieces(edited["cause"])}
        if isinstance(old, Reply):
            return {key: self._without_pieces(edited[key]) for key in ("data", "prose")}
        if isinstance(old, Step) and is_line(old) and old.result and "exact" in old.result:
            result = edited["result"]
            if result.get("value") != old.result.get("value"):
                # Both have the number in base units. Equal outcomes must stay equal.
                exact, outcome = map(
                    self.secret.token_for, (old.result["exact"], old.outcome or "")
                )
                return {"result": result | {"exact": exact}, "outcome": outcome}
        return {}

    def _without_pieces(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._without_pieces(one) for key, one in value.items()}
        if isinstance(value, list):
            return [*map(self._without_pieces, value)]
        for piece, token in self._pieces.items() if isinstance(value, str) else ():
            if piece in value:
                value, self._excerpt = value.replace(piece, token), self._excerpt or "[redacted]"
        return value

    def _field(self, owner: Struct, name: str, value: Any) -> Any:
        ours = _OURS.get(name) or _OURS_IN.get((type(owner), name))
        if ours and isinstance(value, tuple):
            return tuple(self._field(owner, name, one) for one in value)
        if ours and isinstance(value, str) and (start := ours.match(value)):
            self.kept += bool(self.secret.pattern.search(start[0]))
            return start[0] + self._text(value[start.end() :])
        return self._value(value)

    def _text(self, text: str) -> str:
        edited = self.secret.removed_from(text)
        if edited != text and not self._excerpt:
            start = max(edited.find(self.secret.token[:-1]) - _CONTEXT, 0)
            around = re.sub(r"\[redacted-[0-9a-f-]+\]", "[redacted]", edited[start : start + 400])
            self._excerpt = "…" * bool(start) + one_line(around, 2 * _CONTEXT + 10)
        return edited


def _upgrade_needed(position: int) -> Refusal:
    return Refusal(
        "upgrade_needed",
        f"A later release of thoughtlog wrote the text at position {position}, so nothing was "
        "changed. Upgrade thoughtlog.",
    )
