"""The briefing's sections on the steps of one session."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import attrgetter

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import contrasted, listed, one_line, titled
from thoughtlog.projections.protocol.run import run_of
from thoughtlog.projections.provenance.changes import Change, changes_under
from thoughtlog.projections.queries.briefing.budget import Item, Items, Rank, Section
from thoughtlog.projections.session import chain
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Node, Session, premises_first

_MOST_NAMED = 4


class StepSections:
    """Each step is shown once, in the first section that takes it."""

    def __init__(self, snapshot: Snapshot, session: Session, *, is_recent: bool = False) -> None:
        """`is_recent` if nobody asked for this session, and it is only the latest."""
        self._snapshot, self._session = snapshot, session
        self._sound = partial(Section, is_recent=is_recent)
        self._taken = {session.root.id}
        self._latest_first = [node for node in session.nodes if not node.superseded][::-1]
        self.told: set[str] = set()
        """The stale steps and the changes that `essential` has listed, by public reference."""

    def essential(self, heading: str = "") -> Iterator[Section]:
        session, rank = self._session, Rank.ESSENTIAL
        yield Section("the problem", heading, rank, [Item("Problem: ", session.root.step.content)])
        if answer := session.answer:
            remedy = "its grounds are stale" if session.answer_waits else "finalize again"
            mark = f" (outdated: {remedy})" if answer.outdated else ""
            yield Section("the answer", "", rank, [Item(f"Final answer{mark}: ", answer.text)])
        standing = self._take(lambda node: node.kind == "conclusion" and not node.stale)
        yield self._sound("conclusions", "## Standing conclusions", rank, standing, depth=4)
        yield Section("next actions", "", rank, list(self._next_actions()))
        in_order = premises_first(session, session.stale())
        # If not all fit: the first to re-check, conclusions, and then the next to re-check.
        stale = in_order[:1] + sorted(in_order[1:], key=lambda node: node.kind != "conclusion")
        self.told.update(session.ref(node.id) for node in stale)
        causes = [*self._causes(stale), *self._other_causes(stale)]
        yield Section("revisions", "## What changed", rank, causes, depth=4)
        places = {node.slot: place for place, node in enumerate(in_order)}
        items = self._items(stale, place=lambda node: places[node.slot])
        heading = f"## Stale ({len(stale):,}): revise_step or confirm_step each, in this order"
        yield Section("stale steps", heading, rank, items, stale_call="get_session")

    def open_ends(self) -> Iterator[Section]:
        leaves = {node.id for node in self._session.leaves()}
        unanswered = self._take(lambda node: node.id in leaves and node.kind == "subproblem")
        yield self._sound("subproblems", "## Subproblems not yet begun", Rank.USEFUL, unanswered)
        tips = self._take(lambda node: node.id in leaves)
        heading = "## Open branches (nothing builds on these yet)"
        yield self._sound("open branches", heading, Rank.USEFUL, tips)

    def rest(self) -> Iterator[Section]:
        # First those that most of the steps above rest on, and then the latest.
        above = (node for node in self._latest_first if node.id in self._taken)
        uses = Counter(support for node in above for support in node.supports)
        others = self._items(sorted(self._latest_first, key=lambda node: -uses[node.id]))
        yield self._sound("other steps", "## Other steps (<- rests on)", Rank.DETAIL, others)

    def _take(self, wanted: Callable[[Node], bool]) -> Items:
        return self._items(node for node in self._latest_first if wanted(node))

    def _items(
        self, nodes: Iterable[Node], place: Callable[[Node], int] = attrgetter("slot")
    ) -> Items:
        fresh = [node for node in nodes if node.id not in self._taken]
        self._taken.update(node.id for node in fresh)
        return Items(lambda node: step_item(node, node.id)._replace(place=place(node)), fresh)

    def _causes(self, stale: list[Node]) -> Iterator[Item]:
        """The superseded steps under the stale ones, with what replaced them.

        First come those that set the others off, and then the latest.
        """
        found = self._unsound_under(stale)
        found.sort(key=lambda one: (not all(map(one[1].is_sound, one[2].supports)), -one[2].slot))
        for support, home, old in found:
            if old.replaced_by:
                self.told.add(home.ref(old.id))
                new = home.current(old)
                was, now = contrasted(old.step.content, new.step.content)
                was = one_line(was, 140)
                lead = f"- {support} is now {new.id}"
                if home is self._session and (new.stale or new.id in self._taken):
                    yield Item(f"{lead}, listed by itself", "", f" (was: {was})", new.position)
                    continue
                self._taken.update([new.id] if home is self._session else [])
                yield Item(f"{lead}: ", titled(new.step.title, now), f" (was: {was})", new.position)
            elif home is not self._session:
                yield Item(f"- {support} is not sound, so start there: ", old.step.title)

    def _other_causes(self, stale: list[Node]) -> Iterator[Item]:
        """The grounds of any kind that changed beneath what it cites, and are not yet told."""
        session = self._session
        cited = [support for node in stale for support in node.supports]
        cited += session.answer.based_on if session.answer else ()
        for change in changes_under(self._snapshot, filter(session.unsound.__contains__, cited)):
            if change.ref not in self.told:
                self.told.add(change.ref)
                yield change_item(change)

    def _unsound_under(self, stale: list[Node]) -> list[tuple[str, Session, Node]]:
        """It goes no further than the first step in another session."""
        session, found = self._session, {}
        pending = [support for node in stale for support in node.supports]
        for support in pending:
            session_id, node_id = ref = Reference.parse(support)
            if support not in found and not (ref.kind or session.is_sound(support)):
                home = self._snapshot.state(SESSION, session_id) if session_id else session
                if node := home.node(node_id):
                    found[support] = (support, home, node)
                    pending += () if session_id else node.supports
        return list(found.values())

    def _next_actions(self) -> Iterator[Item]:
        session, run = self._session, run_of(self._session)
        if run.next and (run.done or session.nodes[0].step.tool == "thinking_start_session"):
            stage = f"Next stage: {run.next.name}, with {', '.join(run.next.keys)}"
            yield Item(f"{stage} (thinking_execute_stage; {run.progress} done).", "")
        if thoughts := chain.thoughts(session):
            last = chain.arguments_of(thoughts[-1])
            if last.get("nextThoughtNeeded"):
                number, tool = last["thoughtNumber"] + 1, thoughts[-1].step.tool
                yield Item(f"Next thought: number {number} ({tool}, with this sessionId).", "")
        for one in session.open_conflicts():
            yield Item(f"Merge conflict: keep {one.ours} or {one.theirs} (merge_sessions).", "")


def step_item(node: Node, name: str) -> Item:
    step = node.step
    marks = [step.mode or node.kind]
    marks += [f"branch {one_line(step.branch, 30)}"] if step.branch else []
    marks += [] if step.confidence is None else [f"{step.confidence:.0%}"]
    marks += [f"revises {step.revision_of}"] if step.revision_of else []
    # These go first, because a long step is cut from its end.
    flaws = f"Flaws: {'; '.join(step.flaws)} " if step.flaws else ""
    finding = (step.result or {}).get("finding") if step.mode != "sequential" else None
    found = f"Result: {one_line(finding, 200)} " if isinstance(finding, str) else ""
    lead, under = f"- {name} [{', '.join(marks)}] ", arrow(node.supports)
    return Item(lead, f"{flaws}{found}{titled(step.title, step.content)}", under)


def change_item(change: Change) -> Item:
    return Item("- ", change.line)


def arrow(supports: Iterable[str]) -> str:
    names = list(dict.fromkeys(map(short_ref, supports)))
    return f" <- {listed(names, _MOST_NAMED)}" if names else ""
