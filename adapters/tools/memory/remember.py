from collections import Counter
from typing import Annotated

from msgspec import Meta, field

from thoughtlog.adapters.tools.memory._batch import Batch, Similar
from thoughtlog.adapters.tools.memory._shapes import BasedOn, Replaces, Stored, Tags, tally
from thoughtlog.adapters.tools.memory._times import DAY
from thoughtlog.kernel import Call, Refusal, Shape, Text, about, tool
from thoughtlog.kernel.log.clock import iso, parse_time
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.rules import anchor_texts, anchors_of
from thoughtlog.projections.memory import remembering
from thoughtlog.projections.memory.view import RelationView
from thoughtlog.projections.provenance.affected import Affected, affected


class NewFact(Shape, frozen=True):
    text: Annotated[Text, about("One fact", aliases=("fact", "content"))]
    subject: Annotated[
        Text | None, about("Its entity, made if new", aliases=("entityName", "entity"))
    ] = field(default=None, name="about")
    replaces: Replaces = ()
    based_on: BasedOn = ()
    tags: Tags = ()
    since: Annotated[Text | None, about("ISO time it became true")] = None
    pinned: Annotated[bool | None, about("Always in resume: for rules")] = None


class Arguments(Shape, frozen=True):
    facts: Annotated[
        list[Annotated[NewFact, Meta(extra={"bare": "text"})]],
        Meta(min_length=1),
        about("Or one fact's fields"),
    ]


class Kept(Shape, frozen=True, omit_defaults=True):
    id: str
    about: str
    anchors: list[str]
    reaffirmed: bool = False
    pinned: bool | None = None
    """Given if only its pin was changed."""
    stale: bool = False


class Remembered(Stored, frozen=True, omit_defaults=True):
    facts: list[Kept]
    affected: Affected
    message: str
    similar: tuple[Similar, ...] = ()
    auto_linked: tuple[RelationView, ...] = ()


@tool(example={"facts": [{"text": "We use Postgres 16", "about": "Harvest DB"}]})
def remember(call: Call, args: Arguments) -> Remembered:
    """Keep or correct lasting facts. Cite one as fact:ID in any basedOn. When a fact changes, give
    its id in replaces: what rests on it goes stale. The same text, or fact:ID, reaffirms a fact."""
    batch, outcomes = Batch(call), []
    before = batch.memory
    for index, item in enumerate(batch.each(args.facts)):
        path = f"facts[{index}]"
        since = _since(call, item.since, f"{path}.since") if item.since else None
        statement = remembering.FactRequest(
            item.text, item.subject, item.replaces, item.based_on, item.tags, since, item.pinned
        )
        outcomes.append(remembering.remember(call, statement, path))
    memory = batch.memory
    entities = {one.fact.entity.name: one.fact.entity for one in outcomes}
    new = [entity for name, entity in entities.items() if name not in before]
    gained: dict[str, list[str]] = {}
    for one in outcomes:
        if one.outcome == "new":
            gained.setdefault(one.fact.entity.name, []).append(one.fact.text)
    counts = Counter(one.outcome for one in outcomes)
    gone = map(memory.former, memory.changed_since(before))
    replaced = len({one.observation.id for one in gone if one})
    unsettled = affected(call, (item for one in outcomes for item in one.reached))
    others = {
        "reaffirmed": counts["reaffirmed"],
        "pinned": counts["pinned"],
        "unpinned": counts["unpinned"],
        "replaced": replaced,
        "now_stale": len(unsettled.details),
    }
    similar, linked = batch.similar(new), batch.auto_link(new, gained)
    may_replace = batch.may_replace()
    # Last, since the wait for a large workspace's index must not count against the batch's time.
    anchor_texts(call)
    return Remembered(
        [_kept(call, one, memory.is_stale(one.fact)) for one in outcomes],
        unsettled,
        _message(counts["new"], others),
        similar,
        linked,
        may_replace=may_replace,
    )


def _message(new: int, others: dict[str, int]) -> str:
    if new:
        return tally("Remembered", new, "new fact", "new facts", **others)
    done = next(what for what, count in others.items() if count)
    rest = {what: count for what, count in others.items() if what != done}
    return tally(done.capitalize(), others[done], "fact", "facts", **rest)


def _kept(call: Call, one: remembering.Remembered, stale: bool) -> Kept:
    fact, pinned = one.fact, {"pinned": True, "unpinned": False}.get(one.outcome)
    anchors = anchors_of(call, Owner("memory", fact.id or ""), fact.based_on)
    return Kept(
        fact.id or "", fact.entity.name, anchors, one.outcome == "reaffirmed", pinned, stale
    )


def _since(call: Call, given: str, path: str) -> int:
    # A day that has begun in the caller's time zone may still lie ahead in UTC.
    if (since := parse_time(given, path)) > call.now + DAY:
        raise Refusal(
            "invalid_argument",
            f"{path}: {given} lies ahead; it is now {iso(call.now)}. "
            "Say in the text what is planned, and leave since out.",
            path,
        )
    return min(since, call.now)
