"""Times are whole milliseconds since 1970, and UTC ISO 8601 on the wire."""

import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from thoughtlog.kernel.refusal import Refusal
from thoughtlog.kernel.wording import counted, quoted

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = (("year", 365 * 86_400), ("month", 30 * 86_400), ("day", 86_400), ("hour", 3_600))


def now() -> int:
    return time.time_ns() // 1_000_000


def installed() -> int:
    """When this program was installed. A right clock is never earlier."""
    try:
        return Path(__file__).stat().st_mtime_ns // 1_000_000
    except OSError:
        return 0


def iso(moment: int) -> str:
    """For example `2027-01-15T09:30:00.000Z`."""
    return (_EPOCH + moment * _MILLISECOND).isoformat(timespec="milliseconds")[:-6] + "Z"


def age(then: int, now: int, *, in_minutes: bool = False) -> str:
    for unit, seconds in (*_UNITS, ("minute", 60)) if in_minutes else _UNITS:
        if (count := (now - then) // 1000 // seconds) > 0:
            return f"{counted(count, unit)} ago"
    return "just now" if in_minutes else "within the hour"


def parse_end(text: str, field: str) -> int:
    """Like `parse_time`, but a date alone stands for the last moment of that day."""
    moment = parse_time(text, field)
    try:
        date.fromisoformat(text.strip().upper())
    except ValueError:
        return moment
    return moment + timedelta(days=1) // _MILLISECOND - 1


def parse_time(text: str, field: str, expected: str = "a time") -> int:
    """A date or a date-time. Without an offset it is UTC."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise Refusal(
            "invalid_argument",
            f"{field}: {quoted(text)} is not {expected}. Write a time like 2027-01-15T09:30:00Z.",
            field,
        ) from None
    return (moment - _EPOCH) // _MILLISECOND
