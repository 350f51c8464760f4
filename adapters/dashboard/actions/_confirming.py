"""What confirming a task and reaffirming a fact share."""

from collections.abc import Iterable

from thoughtlog.adapters.dashboard.forms import Shown
from thoughtlog.adapters.dashboard.visit import Visit

STILL_STALE = " It is still stale, because what it rests on is. Settle that first."


def with_changes(visit: Visit, own: Shown, refs: Iterable[str]) -> Shown:
    """A ground that changes meanwhile is one that the person has not judged."""
    lines = [change.line for change in visit.changes(refs)]
    return Shown((own.state, lines), "\n".join([own.text, *lines]), "" if lines else own.agent)
