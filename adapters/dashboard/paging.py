"""The page of a long list that the address asks for."""

from typing import NamedTuple

from thoughtlog.adapters.dashboard.visit import Visit


class Paging(NamedTuple):
    number: int
    size: int
    total: int | None
    """None if there is more, but not known how much."""

    @classmethod
    def asked(cls, visit: Visit, size: int, total: int | None, holding: int = 0) -> "Paging":
        """Unless the address names one, the page with the item at index `holding`.

        A list that has shrunk gives its last page.
        """
        number = visit.number("page") or (visit.number("from") or holding) // size + 1
        return cls(number if total is None else max(1, min(number, -(-total // size))), size, total)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def has_next(self) -> bool:
        return self.total is None or self.end < self.total
