"""Answers a retry under an idempotency key with the first call's reply."""

from thoughtlog.kernel.dispatch.call import Call
from thoughtlog.kernel.dispatch.decision import Decision
from thoughtlog.kernel.dispatch.paging import Cursor
from thoughtlog.kernel.dispatch.request import Request, read_request
from thoughtlog.kernel.log.port import records
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.refusal import Refusal


def key_label(request: Request, project: str) -> str | None:
    key = request.common.idempotency_key
    if key is None or (request.tool and request.tool.read_only):
        return None
    return f"key/{label_part(project, key)}"


def retried(request: Request, call: Call) -> Decision | None:
    """The first outcome of a write whose idempotency key was used before."""
    if not (label := key_label(request, call.project)):
        return None
    searched, upto = (call.snapshot.head.generation, label), call.snapshot.position
    after = request.key_unused_upto.get(searched, 0)
    if after and call.snapshot.views.is_untouched(label, after, call.snapshot):
        return None
    if (first := next(records(call.snapshot.log, after, upto, label), None)) is None:
        request.key_unused_upto[searched] = upto
        return None
    position, details = first.header.position, first.body.details
    earlier = read_request(request.name, request.tool, first.arguments)
    if first.body.tool != request.name or earlier.read_arguments([]) != request.read_arguments([]):
        raise Refusal(
            "idempotency_conflict",
            f"idempotencyKey: a different call to {first.body.tool} used this key, at position "
            f"{position}. Use a new key for each new call.",
            "idempotencyKey",
        )
    assert details.reply
    # A retry often comes over a new connection, whose next call must go on in the same session.
    for name, value in (details.memo or {}).items():
        call.remember(name, value)
    return Decision(request, call, details.reply, Cursor(position, position), position)
