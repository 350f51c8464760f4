"""Reads a request's body, within a size and a time."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import Request

from thoughtlog.kernel.dispatch import limits
from thoughtlog.kernel.dispatch.request import too_large

LARGEST_BODY = limits.REQUEST_BYTES + 4096  # with room for the envelope
_BODY_SECONDS = 120


async def read_body(request: Request, media_type: str) -> bytes:
    """Raises an `HTTPException` whose detail says what to change."""
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != media_type:
        raise HTTPException(415, f"Content-Type: send {media_type}.")
    if (declared := int(request.headers.get("content-length", 0))) > LARGEST_BODY:
        raise HTTPException(413, too_large(declared).message)
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_BODY:
                    raise HTTPException(413, too_large(len(body)).message)
    except TimeoutError:
        message = f"The body did not arrive within {_BODY_SECONDS} s. Send it again."
        raise HTTPException(408, message, {"Connection": "close"}) from None
    return bytes(body)
