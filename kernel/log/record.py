"""One call as stored bytes, and the hash chain over them. See docs/internals/store-format.md."""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, Ext, decode, encode

from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.kernel.shapes import Link, texts_in

FORMAT = 1
GENESIS = bytes(32)
REDACTION_LABEL = "redaction"
CLOCK_LABEL = "clock"
MEND = "Run `thoughtlog repair`, which first shows what it would do. Restore a backup if it fails."
BODY_OFFSET = 69
"""Add the size of a record's header to get where its body starts."""

_SHARED_TEXT = 1  # msgpack extension: the n-th long text of the record's events
_WORTH_SHARING = 24
_STAND_IN = re.compile(r"redacted-project-([0-9a-f]{24})")


class Header(Struct, frozen=True, array_like=True):
    """A record's indexed part. It holds no user text, so redaction never touches it."""

    position: int
    time: int
    outcome: str
    labels: dict[str, bytes]


class Change(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The events of one stream, still encoded: only that stream's projection reads them."""

    stream: str
    events: list[Raw]
    time: int | None = None
    """When they happened, if that was in another store, before a bundle brought them here."""


class Reply(Struct, frozen=True, omit_defaults=True):
    data: dict[str, Any]
    prose: str | None = None
    """What text-only clients see. Without it they see `data` as JSON."""
    links: tuple[Link, ...] = ()
    refused: bool = False


class Fingerprint(Struct, frozen=True, array_like=True):
    """Recognises one spelling of a redacted text in a file that is being imported."""

    size: int
    """Of its UTF-8 bytes, as are the next two."""
    sum: int
    digest: bytes
    token: str


class Redaction(Struct, frozen=True, omit_defaults=True):
    digests: dict[int, bytes]
    """By position, the digest of each body that it rewrote."""
    fingerprints: tuple[Fingerprint, ...] = ()


class Repair(Struct, frozen=True, omit_defaults=True):
    mended: tuple[int, ...] = ()
    """The positions that have their content again."""
    lost: tuple[int, ...] = ()
    """Those at which a stand-in has taken its place."""
    unlinked: dict[int, bytes] = {}
    """By position, the `checksum` of each record whose hash no longer follows from the last."""


class Details(Struct, frozen=True, omit_defaults=True):
    """The optional fields of a record."""

    via: str | None = None
    """The tool that forwarded the call, such as `run_tool`."""
    refusal: dict[str, Any] | None = None
    result_digest: bytes | None = None
    as_of: int | None = None
    """The position that a read saw, if not the one just before its own."""
    reply: Reply | None = None
    """Kept only when it may be asked for again, by idempotency key or by cursor."""
    repeat_of: int | None = None
    memo: dict[str, str] | None = None
    """The connection's defaults: those that a paged read used, or that a keyed write set."""
    origin: bytes | None = None
    """Of a call that a bundle brought: the hash of its record in the store where it was made."""
    redaction: Redaction | None = None
    repair: Repair | None = None


class Body(Struct, frozen=True, array_like=True):
    salt: bytes
    project: str
    agent: str
    tool: str
    changes: list[Change]
    arguments: Raw
    details: Details


class Sealed(Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """A record with its parts still encoded, which is what the hashes cover."""

    hash: bytes
    digest: bytes
    header: Raw
    body: Raw

    @property
    def checksum(self) -> bytes:
        """Covers all but the body, and needs no other record."""
        return chain(self.hash, self.digest, self.header)


class Record(Struct, frozen=True, array_like=True):
    hash: bytes
    digest: bytes
    header: Header
    body: Body

    @property
    def arguments(self) -> dict[str, Any]:
        return unpack_arguments(self.body.arguments, self.body.changes)


class Head(NamedTuple):
    position: int = 0
    hash: bytes = GENESIS
    time: int = 0
    generation: bytes = b""
    """Changes when bytes were replaced or lost, or time set back. That voids all caches."""


class _Opening(Struct, array_like=True):
    hash: bytes
    digest: bytes
    header: Header


_record_decoder = Decoder(Record)
_opening_decoder = Decoder(_Opening)
unseal: Callable[[bytes], Sealed] = Decoder(Sealed).decode


def chain(previous: bytes, digest: bytes, header: Raw) -> bytes:
    return sha256(previous + digest + header).digest()


def seal(previous: bytes, header: Header, body: Body) -> bytes:
    return seal_digested(previous, header, *digested(body))


def digested(body: Body) -> tuple[bytes, Raw]:
    """A body's digest and its bytes: the part of sealing that needs no other record."""
    encoded = Raw(encode(body))
    return sha256(encoded).digest(), encoded


def seal_digested(previous: bytes, header: Header, digest: bytes, body: Raw) -> bytes:
    header_bytes = Raw(encode(header))
    return encode(Sealed(chain(previous, digest, header_bytes), digest, header_bytes, body))


def read_record(position: int, stored: bytes) -> Record:
    try:
        return _record_decoder.decode(stored)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise damaged(position, error) from None


def read_header(position: int, stored: bytes) -> tuple[bytes, Header]:
    """A record's hash and header, without decoding its body."""
    try:
        opening = _opening_decoder.decode(stored)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise damaged(position, error) from None
    return opening.hash, opening.header


def stated_hash(stored: bytes) -> bytes:
    """Taken from its place, so that damage elsewhere in the record does not matter."""
    return stored[3:35]


def stated_digest(stored: bytes) -> bytes:
    return stored[37:BODY_OFFSET]


def damaged(position: int, cause: object) -> StoreFault:
    return StoreFault(
        "store_damaged",
        f"The record at position {position} cannot be read ({cause}). {MEND}",
    )


def newer_format(location: str, stated: int) -> StoreFault:
    return StoreFault(
        "newer_format",
        f"The store in {location} has format {stated}, and this thoughtlog reads format {FORMAT}. "
        "Nothing was changed. Upgrade thoughtlog.",
    )


@lru_cache(32)  # a call asks for its project's a dozen times
def label_part(*texts: str) -> str:
    """Stands in a label for texts that a user chose."""
    if len(texts) == 1 and (stand_in := _STAND_IN.fullmatch(texts[0])):
        return stand_in[1]
    return sha256(encode(texts)).hexdigest()[:24]


def project_stand_in(project: str) -> str:
    """The name that redaction gives a project. It is filed under the same labels as the old one."""
    return f"redacted-project-{label_part(project)}"


def pack_arguments(arguments: dict[str, Any], changes: list[Change]) -> Raw:
    """Encode arguments, pointing at the events for each long text that they hold too."""
    texts = _long_texts(changes)
    return Raw(encode(_sharing(arguments, texts) if texts else arguments))


def _sharing(value: Any, texts: dict[str, int]) -> Any:
    if isinstance(value, str):
        index = texts.get(value)
        return value if index is None else Ext(_SHARED_TEXT, index.to_bytes(4))
    if isinstance(value, dict):
        return {key: _sharing(item, texts) for key, item in value.items()}
    if isinstance(value, list):
        return [_sharing(item, texts) for item in value]
    return value


def unpack_arguments(packed: Raw, changes: list[Change]) -> dict[str, Any]:
    texts = list(_long_texts(changes))
    arguments: dict[str, Any] = decode(
        packed, ext_hook=lambda _, index: texts[int.from_bytes(index)]
    )
    return arguments


def _long_texts(changes: list[Change]) -> dict[str, int]:
    texts: dict[str, int] = {}
    for change in changes:
        for event in change.events:
            for text in texts_in(decode(event)):
                if len(text) >= _WORTH_SHARING:
                    texts.setdefault(text, len(texts))
    return texts
