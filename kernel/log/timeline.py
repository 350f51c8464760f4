"""The times of a log whose writers' clocks were not always right.

See docs/internals/store-format.md.
"""

from bisect import bisect_right
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.port import Log, record_at, records
from thoughtlog.kernel.log.record import CLOCK_LABEL, Head

TOLERANCE = 5 * 60 * 1000
"""A clock that is behind the log by less than this is waited for."""


class Setback(NamedTuple):
    """A record whose time is before that of the one before it, which was ahead."""

    position: int
    time: int


class Timeline:
    """Holds for one generation, since every setback starts a new one."""

    def __init__(self, log: Log, head: Head) -> None:
        self._log = log
        found = records(log, 0, head.position, CLOCK_LABEL)
        self.setbacks = [Setback(one.header.position, one.header.time) for one in found]
        self._positions = [one.position for one in self.setbacks]
        self._ceilings = list(accumulate((one.time for one in self.setbacks[::-1]), min))[::-1]

    def corrected(self, position: int, time: int) -> int:
        """Nothing in a record can have happened after a later setback."""
        index = bisect_right(self._positions, position)
        return min(time, self._ceilings[index]) if index < len(self._ceilings) else time

    def time_at(self, position: int) -> int:
        """These never go backwards. Position 0 has the time 0."""
        return position and self.corrected(position, record_at(self._log, position).header.time)

    def present(self, head: Head) -> int:
        """The clock's time, or the log's if it is the clock that seems to be wrong."""
        now = clock.now()
        return now if now >= head.time or self._ran_ahead(head, now) else head.time

    def position_at(self, head: Head, time: int) -> int:
        """The last position written at or before `time`."""
        # The log may be ahead, and no call have set it back yet.
        if time < head.time and self.present(head) < min(head.time, time + TOLERANCE):
            return head.position
        return self._count_until(head, time)

    def _count_until(self, head: Head, time: int) -> int:
        return bisect_right(range(1, head.position + 1), time, key=self.time_at)

    def _ran_ahead(self, head: Head, now: int) -> bool:
        """Whether one jump makes up half of the log's lead. Steady use leaves no such gap."""
        if (lead := head.time - now) <= TOLERANCE:
            return False
        count = partial(self._count_until, head)
        if now < clock.installed() and not count(now):
            return False  # it is before all that is known to have happened
        before = count(now + lead // 2)
        return self.time_at(before + 1) - max(self.time_at(before), now) >= lead // 2
