"""Turns what a call decided in one checkout's view into what holds for all of them."""

from typing import Any

from msgspec import Raw, structs
from msgspec.msgpack import decode, encode

from thoughtlog.kernel import Call
from thoughtlog.kernel.dispatch.call import Caller, Draft, SlowWork
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import KIND, is_found
from thoughtlog.projections.anchors.view import CheckoutView
from thoughtlog.projections.provenance.events import CITATIONS, Cited, GroundsWidened
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.protocol import Ground
from thoughtlog.projections.provenance.spread import spread

_GROUND_FIELDS = ("based_on", "supports")


def without_verdicts(call: Call) -> None:
    """Replace the call's drafts by those that it would have made had no code been broken."""
    if not isinstance(view := call.snapshot, CheckoutView):
        return
    if own := call.drafts.get(ANCHORS.stream(view.lens.key)):
        own.state = structs.replace(own.state, checkout="")
    if not (view.anchors.alarms and call.changed() and _saw_verdicts(call, view)):
        return
    caller = Caller(call.project, call.agent)
    plain = Call(call.services, caller, view.stored, call.now, call.tool, {}, SlowWork())
    plain.position = call.position  # a long write's lies ahead
    before, unsettled = Grounds(view.stored), list[str]()
    for _, draft in call.changed():
        events, cited = _stored_events(draft, before)
        after = plain.emit_encoded(draft.projection, draft.key, events)
        unsettled += cited
        if isinstance(links := view.views.links.get(draft.projection.name), Ground):
            start = plain.drafts[draft.projection.stream(draft.key)].before.state
            unsettled += links.flipped(draft.key, start, after)
    grounds = Grounds(plain)
    spread(plain, [ref for ref in unsettled if grounds.is_sound(ref) is not None])
    others = {label: note for label, note in call.labels.items() if not label.startswith(CITATIONS)}
    call.drafts, call.labels = plain.drafts, others | plain.labels


def _saw_verdicts(call: Call, view: CheckoutView) -> bool:
    """Whether it used a stream that broken code reaches, or started one from a past state."""
    return any(
        stream in view.marks
        or any(draft.projection.origin(draft.projection.decode(raw)) for raw in draft.events[:1])
        for stream, draft in call.drafts.items()
        if draft.projection is not ANCHORS
    )


def _stored_events(draft: Draft, before: Grounds) -> tuple[list[Raw], list[str]]:
    """With the references that they cite, whose soundness is as it was stored before the call."""
    decoded = list(map(draft.projection.decode, draft.events))
    cited = [event.ref for event in decoded if isinstance(event, Cited)]
    wider = [ref for ref in cited if Reference.parse(ref).kind]
    stays_narrow = bool(wider) and all(map(is_found, wider))
    events = []
    for raw, event in zip(draft.events, decoded, strict=True):
        if isinstance(event, Cited):
            sound = event.sound or bool(before.is_sound(event.ref))
            events += [] if is_found(event.ref) else [Raw(encode(Cited(event.ref, sound)))]
        elif not (stays_narrow and isinstance(event, GroundsWidened)):
            is_plain = f"{KIND}:".encode() not in bytes(raw)
            events.append(raw if is_plain else Raw(encode(_without_found(decode(raw)))))
    return events, [ref for ref in cited if not is_found(ref)]


def _without_found(fields: dict[str, Any]) -> dict[str, Any]:
    """A rule may have copied an item's grounds as the checkout saw them."""
    for name in _GROUND_FIELDS:
        if fields.get(name):
            fields[name] = [ref for ref in fields[name] if not is_found(ref)]
    if isinstance(fields.get("step"), dict):
        _without_found(fields["step"])
    return fields
