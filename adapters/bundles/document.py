"""The bundle as a file: JSON with one call to a line, and a digest of it all."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, json

from thoughtlog.adapters.bundles import MARK
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.references import UUID
from thoughtlog.projections.anchors.events import CodeCited, CodeFound

VERSION = 1
LATEST_TIME = 253_402_300_799_999  # the end of the year 9999

_UUID = rf"\A{UUID}\Z"


class Carried(Struct, frozen=True, rename="camel"):
    """One call's changes to one session, as a bundle stores them."""

    origin: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    """The hash of its record in the store where it was made. It names the call in every store."""
    session_id: Annotated[str, Meta(pattern=_UUID)]
    time: Annotated[int, Meta(ge=1, le=LATEST_TIME)]
    agent: str
    tool: str
    arguments: dict[str, Any]
    events: Annotated[list[dict[str, Any]], Meta(min_length=1)]

    @property
    def is_citation_update(self) -> bool:
        """Whether the call was made elsewhere, and only told this session of a citation."""
        return all(event.get("event") in ("cited", "grounds.widened") for event in self.events)


def as_text(calls: list[Carried], anchors: Sequence[CodeCited | CodeFound] = ()) -> str:
    heading = {"format": MARK, "version": VERSION, "sessionId": calls[-1].session_id}
    heading |= {"anchors": json.decode(json.encode(anchors))} if anchors else {}
    lines = [json.encode(call) for call in calls]
    digest = _digest(heading | {"calls": [json.decode(line) for line in lines]})
    opening = json.encode(heading | {"sha256": digest}).removesuffix(b"}")
    return (opening + b',"calls":[\n' + b",\n".join(lines) + b"\n]}\n").decode()


def require_unchanged(text: str, name: str) -> None:
    """White space and the order of keys may differ, as a mailer or a formatter leaves them."""
    document = _parsed(text, name)
    version = document.get("version")
    if document.pop("sha256", None) != _digest(document):
        raise unusable(name, "it was changed after it was exported")
    if version != VERSION:
        message = f"{name} is a bundle of version {version}. Upgrade thoughtlog to import it."
        raise Refusal("upgrade_needed", message, "path")


def calls_in(text: str, name: str) -> list[Carried]:
    try:
        calls = msgspec.convert(_parsed(text, name).get("calls"), list[Carried])
    except msgspec.ValidationError as error:
        raise unusable(name, f"its calls are not valid ({error})") from None
    if not calls:
        raise unusable(name, "it holds no calls")
    return calls


def anchors_in(text: str, name: str) -> list[CodeCited | CodeFound]:
    try:
        given = _parsed(text, name).get("anchors", [])
        anchors = msgspec.convert(given, list[CodeCited | CodeFound])
        msgspec.msgpack.encode(anchors)
    except (msgspec.ValidationError, OverflowError) as error:
        raise unusable(name, f"its anchors are not valid ({error})") from None
    return anchors


def unusable(name: str, cause: str) -> Refusal:
    message = f"{name} is not a whole bundle: {cause}. Nothing was imported. Export it again."
    return Refusal("invalid_bundle", message, "path")


def _parsed(text: str, name: str) -> dict[str, Any]:
    try:
        return json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise unusable(name, f"it was changed or cut short ({error})") from None


def _digest(document: dict[str, Any]) -> str:
    return sha256(json.encode(document, order="sorted")).hexdigest()
