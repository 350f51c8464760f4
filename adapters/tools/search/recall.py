from typing import Annotated

from msgspec import Meta

from thoughtlog.adapters.search.query import Hit, Kind, Query, period
from thoughtlog.kernel import Call, Id, Moment, Ordinal, Result, Shape, Text, about, tool
from thoughtlog.kernel.log.clock import parse_end

_BROKEN = (
    "A hit whose `code` is broken may be false. Read that code, then replace what is wrong, and "
    "remember or confirm what holds."
)
_NEWER = (
    "A hit with `newer` may be out of date: that later fact seems to overtake it. If it does, "
    "remember the later text with `replaces` set to the earlier id. If both hold, remember both in "
    "one call."
)


class Arguments(Shape, frozen=True):
    query: Annotated[Id, about("Words or a question")]
    limit: Annotated[Ordinal, Meta(le=1000), about("Most hits")] = 10
    kinds: Annotated[tuple[Kind, ...], about("Default: all", aliases=("kind",))] = ()
    after: Annotated[Moment | None, about("Written since this ISO time")] = None
    before: Annotated[Moment | None, about("Written by this ISO time")] = None
    true_on: Annotated[Text | None, about("Facts as they held at this ISO time")] = None


class Recalled(Result, frozen=True):
    hits: list[Hit]

    def guidance(self) -> str | None:
        states = {note.state for hit in self.hits for note in hit.code or ()}
        advice = [_BROKEN] * ("broken" in states) + [_NEWER] * any(hit.newer for hit in self.hits)
        return " ".join(advice) or None


@tool(
    example={"query": "why did we choose PostgreSQL", "limit": 5}, read_only=True, long_reply=True
)
def recall(call: Call, args: Arguments) -> Recalled:
    """Search the project's past reasoning, facts and tasks, best first. Use it before working
    something out again."""
    from thoughtlog.adapters.search.finder import find

    times = period(call.snapshot, args.after, args.before)
    true_on = parse_end(args.true_on, "trueOn") if args.true_on else None
    return Recalled(find(call, Query(args.query, args.limit, args.kinds, *times, true_on)))
