"""What the actions share that say that an item still holds."""

from collections.abc import Iterable

from thoughtlog.adapters.dashboard.forms import Shown
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.projections.provenance.code import without_line


def if_still_stale(is_stale: object) -> str:
    """A sentence to end an outcome with, or nothing."""
    return " It is still stale, because what it rests on is. Settle that first." * bool(is_stale)


def with_changes(visit: Visit, own: Shown, refs: Iterable[str]) -> Shown:
    """A ground that changes meanwhile is one that the person has not judged."""
    lines = [change.line for change in visit.changes(refs)]
    judged = list(map(without_line, lines))  # any edit above the code moves that
    return Shown((own.state, judged), "\n".join([own.text, *lines]), "" if lines else own.agent)
