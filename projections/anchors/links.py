"""Code is a ground."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count

from thoughtlog.kernel import Call, Refusal, Snapshot
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import listed, quoted
from thoughtlog.projections.anchors.code import code_of
from thoughtlog.projections.anchors.events import CodeCited
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.shapes import ID_LENGTH, Anchor
from thoughtlog.projections.anchors.state import (
    CITED,
    KIND,
    Anchors,
    id_in,
    is_found,
    note_of,
    reference,
)
from thoughtlog.projections.provenance.protocol import BROKEN, NAMED_CODE, Ground, Standing
from thoughtlog.projections.provenance.spread import Citers

_PATH = re.compile(r"[^\s:]*[/\\].*|\S*\w\.[A-Za-z]\w*|[A-Za-z]:[/\\].*")
_PLACE = re.compile(r"#.*|::.*|:L?\d[-–L\d:]*$|(?<=\.\w\w):.*|(?<=\.\w\w\w):.*")
_RENEWED = ("broken", "retyped", "moved")
_MANY_TOKENS = 600
_MANY_PARTS = 5


class CodeLinks(Ground):
    projection, kind, is_cited_anew = ANCHORS, KIND, True

    def claims(self, call: Call, given: str) -> bool:
        """A file that exists, or else what is spelt like one and is nothing else."""
        path = _PLACE.sub("", given.strip().strip("`"))
        if call.outside_lock(code_of(call).has_file, path):
            return True
        others = (one for one in call.snapshot.views.links.values() if one is not self)
        return bool(_PATH.fullmatch(path)) and not any(
            isinstance(one, Ground) and one.claims(call, given) for one in others
        )

    def find(self, call: Call, given: str, field: str) -> str:
        """The full reference to a cited anchor stands for that anchor, wherever its code is now."""
        if Reference.parse(given).is_keyed:
            anchors = call.state(ANCHORS, key := label_part(call.project))
            if (anchor := anchors.by_id.get(name := id_in(given))) and anchor.cited:
                return reference(key, name, anchor)
        return _stored(call, call.outside_lock(code_of(call).cite, given, field))

    def look_up(self, call: Call, given: str, field: str) -> str:
        cite = partial(call.outside_lock, code_of(call).cite)
        return anchor_at(call.snapshot, call.project, given, field, cite, call.warn)

    def renewed(self, call: Call, ref: Reference) -> str | None:
        """A changed citation is made again where the code is today, or dropped if that is gone."""
        if is_found(str(ref)):
            return None  # the item's text is anchored again as a whole
        anchors, name = call.state(ANCHORS, label_part(call.project)), id_in(str(ref))
        if name not in anchors.by_id or (verdict := anchors.verdict(name)).state not in _RENEWED:
            return str(ref)
        old = anchors.by_id[name]
        try:
            place = call.outside_lock(code_of(call).place_of, old)
            renewed = self.find(call, place.ref, "basedOn")
        except Refusal:
            call.warn(f"It no longer rests on {old.ref}, because {verdict.cause}.")
            return None
        is_large = old.length > _MANY_TOKENS or place.parts >= _MANY_PARTS
        if verdict.broken and (is_large or not (old.symbol or old.last_line)):
            form = f"{place.ref}{'.' if old.symbol else '#'}<name>"
            part = f"only the part that matters, as {form}, or " if place.parts else ""
            lines = f"lines, as {KIND}:{verdict.path or old.path}:40-60"
            call.warn(f"Any edit in {place.ref} raises this alarm. Give as basedOn {part}{lines}.")
        return renewed

    def standing(self, state: Anchors, item: str) -> Standing | None:
        if (anchor := state.by_id.get(name := Reference("", item).version)) is None:
            return None
        verdict = state.verdict(name)
        kind = "cited code" if anchor.cited else NAMED_CODE
        told = note_of(anchor, verdict).told if verdict.cause else ""
        status = BROKEN if verdict.broken else "active"
        return Standing(kind, anchor.ref.removeprefix(f"{KIND}:"), told, "", (), status)

    def flipped(self, key: str, before: Anchors, after: Anchors) -> list[str]:
        """A verdict is one checkout's, so no stream is ever told of it."""
        return []


def anchor_at(
    snapshot: Snapshot,
    project: str,
    given: str,
    field: str,
    cite: Callable[[str, str], Anchor],
    warn: Callable[[str], None],
) -> str:
    """An anchor at that place or in that file: one that makes something stale, or the latest."""
    key = label_part(project)
    anchors, wanted = snapshot.state(ANCHORS, key), f"{KIND}:{given.removeprefix(f'{KIND}:')}"
    live = {name: anchors.by_id[name] for name in anchors.added if name in anchors.by_id}

    def at(ref: str) -> list[str]:
        return [name for name, one in live.items() if ref in (one.ref, f"{KIND}:{one.path}")]

    if not at(wanted):
        wanted = cite(given, field).ref
    if not (there := at(wanted)):
        message = f"{field}: nothing rests on {quoted(wanted, 200)}. Try recall with its name."
        raise Refusal("unknown_anchor", message, field)

    def is_alarming(name: str) -> bool:
        ref = reference(key, name, live[name])
        return anchors.verdict(name).broken and (is_found(ref) or _outdates(snapshot, ref))

    name = max(reversed(there), key=is_alarming)
    if others := sorted({live[one].ref for one in there} - {live[name].ref, wanted}):
        warn(f"This is one place in the file. Ask also about {listed(others)}.")
    return reference(key, name, live[name])


def _outdates(snapshot: Snapshot, ref: str) -> bool:
    """A cited anchor stays broken after all that rested on it has been settled."""
    return any(
        item.listed and view.is_stale(state, item)
        for name, view, key in Citers(snapshot).of(ref)
        for state in [snapshot.state(view.projection, key)]
        for item in view.resting_on(state, key, name, set())
    )


def _stored(call: Call, anchor: Anchor) -> str:
    """The same code at the same place is the same ground, whenever it is cited."""
    key = label_part(call.project)
    anchors = call.state(ANCHORS, key)
    # Not from the path, which could then be guessed after a redaction.
    origin = (anchor.repository, anchor.digest)
    names = (CITED + label_part(*origin, str(attempt))[:ID_LENGTH] for attempt in count())
    name = next(one for one in names if anchors.by_id.get(one, anchor).ref == anchor.ref)
    if name not in anchors.by_id:
        call.emit(ANCHORS, key, CodeCited(name, anchor))
    return reference(key, name, anchor)


LINKS = CodeLinks()
