"""Parses a call: finds its tool, sanitises its arguments, and separates the common ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta
from msgspec.json import encode

from thoughtlog.kernel.dispatch import limits
from thoughtlog.kernel.dispatch.call import Call
from thoughtlog.kernel.dispatch.definition import Tool
from thoughtlog.kernel.dispatch.normalise import normalise, respell
from thoughtlog.kernel.dispatch.sanitise import Sanitiser, whole_characters
from thoughtlog.kernel.refusal import Refusal
from thoughtlog.kernel.shapes import Id, Moment, Shape
from thoughtlog.kernel.wording import shortened


class Common(Shape, frozen=True):
    idempotency_key: Annotated[Id, Meta(max_length=1000)] | None = None
    at: Moment | None = None
    cursor: Id | None = None


@dataclass
class Request:
    name: str
    tool: Tool | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    """As sent, but fit for the log."""
    via: str | None = None
    origin: bytes | None = None
    """Of a call that was made in another store: the hash of its record there."""
    common: Common = field(default_factory=Common)
    own: dict[str, Any] = field(default_factory=dict)
    """The arguments that are not common ones."""
    warnings: list[str] = field(default_factory=list)
    refusal: Refusal | None = None
    waited: float = 0.0
    precondition: Callable[[Call], None] | None = None
    key_unused_upto: dict[tuple[bytes, str], int] = field(default_factory=dict)
    """By generation and label, how far an earlier attempt looked for the idempotency key."""

    def read_arguments(self, warnings: list[str]) -> Any:
        """The tool's own arguments, as its declared shape."""
        assert self.tool
        try:
            return normalise(self.own, self.tool.arguments, warnings)
        except Refusal as refusal:
            if refusal.code == "missing_argument":
                refusal.message += f" A valid call: {encode(self.tool.example).decode()}"
            raise


def too_large(size: int) -> Refusal:
    return Refusal(
        "request_too_large",
        f"The request has {size:,} bytes, and the limit is 10 MB. Split it into several calls.",
        "arguments",
    )


def read_request(name: str, tool: Tool | None, given: Any) -> Request:
    """Never raises: a refused request is recorded too. `given` may be a transport's `Refusal`."""
    request = Request(tool.name if tool else shortened(whole_characters(name), 200), tool)
    try:
        if isinstance(given, Refusal):
            raise given
        # A forwarding tool leaves the limit on texts to its target.
        text_limit = tool.text_limit if tool else limits.TEXT_CHARACTERS
        sanitiser = Sanitiser(limits.REQUEST_BYTES if tool and tool.forwards else text_limit)
        arguments = sanitiser.clean({} if given is None else given)
        if not isinstance(arguments, dict):
            arguments = normalise(arguments, dict[str, Any], request.warnings)
        if (size := len(encode(arguments))) > limits.REQUEST_BYTES:
            raise too_large(size)
        request.arguments = arguments
        request.warnings += sanitiser.warnings
        if sanitiser.refusal:
            raise sanitiser.refusal
        common, request.own = respell(arguments, tool.common_arguments if tool else ())
        if common:
            request.common = normalise(common, Common, request.warnings)
    except Refusal as refusal:
        request.refusal = refusal
    return request
