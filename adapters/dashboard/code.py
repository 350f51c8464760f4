"""The code under an item: each place and its state, and for a trusted visit its lines."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.dashboard.visit import SECOND, Visit
from thoughtlog.adapters.workspace.excerpts import Excerpt
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.shapes import Anchor, Verdict
from thoughtlog.projections.anchors.state import KIND, Anchors, id_in
from thoughtlog.projections.provenance.grounds import Grounds

MOST_WITH_LINES = 8


class ShownCode(NamedTuple):
    id: str
    anchor: Anchor
    verdict: Verdict | None
    """None if this checkout does not check it."""
    excerpt: Excerpt | None


def cited_code(visit: Visit, key: str, refs: Iterable[str], owners: Iterable[Owner] = ()) -> Markup:
    """For the `file:` references among `refs`, and the code that the owners' texts name.

    `key` tells this use from others on the page. The result is empty if there is no such code.
    """
    found = sorted(_anchors(visit, refs, owners), key=lambda one: not _is_broken(one))
    places: dict[str, ShownCode] = {}
    for one in found:
        places.setdefault(one.anchor.ref, one)
    shown = [
        one._replace(excerpt=_excerpt(visit, one.anchor)) if index < MOST_WITH_LINES else one
        for index, one in enumerate(places.values())
    ]
    return visit.part("code.html", key=key, places=shown) if shown else Markup()


def _is_broken(one: ShownCode) -> bool:
    return bool(one.verdict and one.verdict.broken)


def _anchors(visit: Visit, refs: Iterable[str], owners: Iterable[Owner]) -> Iterator[ShownCode]:
    own = visit.snapshot.state(ANCHORS, label_part(visit.project))
    for ref in refs:
        if not ref.startswith(f"{KIND}:"):
            continue
        if short_ref(ref) != ref:
            home = Grounds(visit.snapshot).at_home(Reference.parse(ref))
            yield from _shown(visit, visit.snapshot.state(ANCHORS, home.key), [id_in(ref)])
        else:  # the public form, as in a `Change`, has no id
            yield from _shown(visit, own, (n for n in own.broken() if own.by_id[n].ref == ref))
    yield from _shown(visit, own, (name for one in owners for name in own.found.get(one, ())))


def _shown(visit: Visit, anchors: Anchors, names: Iterable[str]) -> Iterator[ShownCode]:
    for name in names:
        if anchor := anchors.by_id.get(name):
            is_checked = anchors.checkout and (not visit.workspace or visit.workspace.owns(anchor))
            yield ShownCode(name, anchor, anchors.verdict(name) if is_checked else None, None)


def _excerpt(visit: Visit, anchor: Anchor) -> Excerpt | None:
    """Today's lines would not belong in a view of the past."""
    if not visit.workspace or visit.snapshot.position < visit.snapshot.head.position:
        return None
    if not visit.workspace.owns(anchor):
        return Excerpt(remark="This code is in another repository.")
    visit.expires(visit.now + 2 * SECOND)
    return visit.workspace.excerpt(anchor)
