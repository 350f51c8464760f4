"""A session as this family sees it: its own steps, found by their marks.

Nothing else is stored. So counts, threads, bandit runs, diagrams and recipes are the same in every
process, and carry on in a fork.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from heapq import merge
from itertools import islice, takewhile
from typing import Any

from thoughtlog.kernel.wording import shortened
from thoughtlog.projections.session import chain
from thoughtlog.projections.session.state import Marked, Node, Session

FAMILY = "ct"
FRESH = "ct:fresh"
"""Marks the step at which an import that does not merge began the calls afresh."""
REVISION = "ct:revision"
"""Marks a call that replaced a step."""

THOUGHTS = "sequential_thinking"

_RECENT_TEXT = 200
_UNSENT = {"iteration": 1, "isRevision": False}


def mark(tool: str, thread: str | None = None) -> str:
    return f"{FAMILY}/{tool}" if thread is None else f"{FAMILY}/{tool}/{thread}"


def thread_in(node: Node, tool: str) -> str | None:
    """The first of `tool`'s threads that a step is filed under."""
    prefix = mark(tool, "")
    return next(
        (one.removeprefix(prefix) for one in node.step.marks if one.startswith(prefix)), None
    )


def fields_of(node: Node) -> dict[str, Any]:
    """A step's arguments and result together, under their names on the wire."""
    return {**(node.step.data or {}), **(node.step.result or {})}


class Family:
    def __init__(self, session: Session, *, whole: bool = False) -> None:
        self.session = session
        fresh = None if whole else session.last_marked(FRESH)
        self.start = fresh.slot if fresh else 0

    def within(self, nodes: Sequence[Node]) -> Sequence[Node]:
        """Those since the last fresh start. Length and indexing take constant time."""
        if not self.start:
            return nodes
        first = bisect_left(nodes, self.start, key=lambda node: node.slot)
        return Marked(nodes, range(first, len(nodes)))

    def calls(self, tool: str, thread: str | None = None) -> Sequence[Node]:
        """Oldest first. A thought counts whichever of the two tools recorded it."""
        if tool == THOUGHTS:
            return self.within(chain.thoughts(self.session))
        return self.within(self.session.marked(mark(tool, thread)))

    def standing(self, calls: Sequence[Node], revising: Node | None = None) -> Sequence[Node]:
        """`calls` as if each revision had been made in place of what it replaced.

        If `revising` is among them, only those that come before it. A step that `revise_step`
        reworded still stands, since nothing else holds its arguments.
        """
        if not (self._replaced or revising):
            return calls

        def place(node: Node) -> int:
            return min(version.slot for version in self.session.versions(node))

        kept = sorted((node for node in calls if node.id not in self._replaced), key=place)
        end = place(revising) if revising else None
        return list(takewhile(lambda node: place(node) != end, kept))

    def worded(self, node: Node) -> Node:
        """A call's last version before another call replaced it. `revise_step` makes no call."""
        while node.replaced_by:
            if {FAMILY, chain.THOUGHT} & set((later := self.session[node.replaced_by]).step.marks):
                break
            node = later
        return node

    def thought(self, node: Node) -> dict[str, Any]:
        """A thought's arguments, with its text as it has been corrected since."""
        return chain.arguments_of(node) | {"thought": self.worded(node).step.content}

    def status(self, node: Node) -> dict[str, bool]:
        """For a list of calls, in which one that no longer holds must not read as current."""
        last = self.worded(node)
        lost_result = node.step.result is not None and last.step.result is None
        return {"superseded": True} if last.superseded or lost_result else {}

    def history(self, thoughts: Sequence[Node]) -> list[dict[str, Any]]:
        return [self.thought(node) | self.status(node) for node in thoughts]

    @property
    def total(self) -> int:
        return len(self._methods) + len(self.calls(THOUGHTS))

    def steps(self) -> list[Node]:
        return list(merge(self._methods, self.calls(THOUGHTS), key=lambda node: node.slot))

    @cached_property
    def _replaced(self) -> set[str]:
        revisions, versions = self.session.marked(REVISION), self.session.versions
        return {old.id for new in revisions for old in islice(versions(new), 1, None)}

    @property
    def _methods(self) -> Sequence[Node]:
        return self.within(self.session.marked(FAMILY))


class ToolCalls:
    """One tool's calls so far, for its `sessionContext`. They include the one being answered."""

    def __init__(self, family: Family, tool: str) -> None:
        self.family = family
        self.calls = family.calls(tool)

    @property
    def count(self) -> int:
        return len(self.calls)

    def totals(self, store: str | None = None) -> dict[str, Any]:
        own = {f"{store}StoreStats": {"count": self.count}} if store else {}
        return {"totalOperations": self.family.total, **own}

    def recent(self, *names: str, last: int = 3, **renamed: str) -> list[dict[str, Any]]:
        """Some fields of the latest calls. Long texts are cut: the caller has seen them."""
        wanted = {**{name: name for name in names}, **renamed}
        return [
            {key: brief(fields.get(name, _UNSENT.get(name))) for key, name in wanted.items()}
            | self.family.status(node)
            for node in self.calls[-last:]
            for fields in [fields_of(node)]
        ]


def brief(value: Any) -> Any:
    return shortened(value, _RECENT_TEXT) if isinstance(value, str) else value


def latest(calls: Sequence[Node], name: str) -> Any:
    """The last value that any of the calls gave for an argument, or None."""
    given = ((node.step.data or {}).get(name) for node in reversed(calls))
    return next((value for value in given if value not in (None, [])), None)
