"""What a read says of the code that an item rests on."""

import re

from thoughtlog.kernel import Shape


class CodeNote(Shape, frozen=True, omit_defaults=True):
    """An anchor that is `unchanged`, `edited`, `moved` or `broken`. Only the last makes stale."""

    ref: str
    state: str
    cause: str = ""
    path: str | None = None
    """Where the code is today, unless its file is gone."""
    line: int | None = None
    diff: str | None = None
    """The git command that shows how its file has changed since. Only `why` gives it."""

    @property
    def told(self) -> str:
        """A sentence without its full stop."""
        told = self.cause or f"{self.ref.partition(':')[2]} is unchanged"
        is_placed = not self.line or f"{self.path}:{self.line}" in told
        return told if is_placed else f"{told} (line {self.line})"


def without_line(told: str) -> str:
    return re.sub(r" \(line \d+\)$", "", told)
