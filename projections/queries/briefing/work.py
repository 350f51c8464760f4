"""The briefing's sections on facts and tasks, and on what made any of them stale."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, takewhile, zip_longest
from typing import NamedTuple

from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.wording import listed, one_line, titled
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.memory.remembering import NOTES
from thoughtlog.projections.memory.state import Fact, Memory
from thoughtlog.projections.provenance.changes import Change, changes_under, stale_steps_under
from thoughtlog.projections.provenance.grounds import Grounds
from thoughtlog.projections.provenance.protocol import BROKEN, Standing
from thoughtlog.projections.queries.briefing import sessions
from thoughtlog.projections.queries.briefing.budget import Item, Items, Rank, Section, signature
from thoughtlog.projections.queries.briefing.steps import arrow, change_item, step_item
from thoughtlog.projections.queries.code import CodeUnder, is_edited_symbol
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.tasks.fold import board_at
from thoughtlog.projections.tasks.state import Task

_WORDS_SEARCHED = 200
_LONGEST_NAME = 3
_ROOM_FOR_A_FACT = 100
_ROOM_FOR_A_TRACE = 400
"""For so many characters, a stale fact and a task are traced to their causes, folding sessions."""


Newer = Callable[[Memory, Fact], Fact | None]
"""Finds a later fact that seems to overtake one, as `recall` does."""


class Focus(NamedTuple):
    """Something that bears on the work at hand."""

    kind: str
    ref: str
    """A fact's or a task's id, a step's full reference, or a session's id for its answer."""
    newer: str | None = None
    """A later fact that may have overtaken it."""


class WorkSections:
    """Each fact and task is shown once, in the first section that is asked for."""

    def __init__(
        self,
        snapshot: Snapshot,
        project: str,
        now: int,
        room: int,
        focus: Sequence[Focus],
        session: Session | None,
        newer: Newer,
    ) -> None:
        """What rests on `session` comes first, after what is in `focus`."""
        self._snapshot, self._now, self._room, self._session = snapshot, now, room, session
        self._memory, self._board = memory_at(snapshot, project), board_at(snapshot, project)
        self._focus = {one.ref: one for one in focus}
        self._newer, self._code = newer, CodeUnder(snapshot)
        self._taken: set[str] = set()
        self.stale_sessions: set[str] = set()
        """Those whose steps `stale` has listed."""
        self.matched_sessions: set[str] = set()
        """Those that `in_focus` has listed."""

    def pinned(self) -> Section:
        return self._facts("pinned facts", "## Pinned", Rank.PINNED, self._memory.pinned_facts())

    def stale(self, told: Collection[str], *, everywhere: bool) -> Iterator[Section]:
        """Causes first. Those in `told`, and facts unrelated unless `everywhere`, are left out."""
        memory, board = self._memory, self._board
        facts = memory.stale_facts() if everywhere else list(filter(memory.is_stale, self._related))
        facts.sort(key=self._fact_order)
        tasks = self._ours_first(task for task in board.stale() if not task.closed)
        traced = self._room // _ROOM_FOR_A_TRACE + 1
        is_sample = max(len(facts), len(tasks)) > traced
        in_turn = chain.from_iterable(zip_longest(tasks[:traced], facts[:traced]))
        refs = [ref for one in in_turn if one for ref in one.based_on]
        changes = _sharpest(changes_under(self._snapshot, refs))
        changes = [one for one in changes if one.ref not in told]
        heading, rank = "## Why facts and tasks are stale", Rank.ESSENTIAL
        yield Section("changes", heading, rank, Items(change_item, changes), 3, is_sample)
        grounds = Grounds(self._snapshot)
        steps = [one for one in stale_steps_under(grounds, refs) if str(one[0]) not in told]
        self.stale_sessions = {ref.home for ref, _ in steps}
        self._taken.update(str(ref) for ref, _ in steps)
        items = Items(lambda one: _stale_step_item(grounds, *one), steps)
        heading = "## Stale steps beneath them: revise_step or confirm_step each, in this order"
        yield Section(
            "steps beneath", heading, Rank.USEFUL, items, is_sample=is_sample, stale_call="why"
        )
        heading = "## Stale tasks (if one still applies, give it a current basedOn: update_tasks)"
        section = self._tasks("stale tasks", heading, rank, tasks)
        yield replace(section, stale_call="list_tasks {stale:true}")
        self._taken.update(task.id for task in tasks)
        heading = (
            "## Stale facts (remember its fact:ID if it holds, or a new text that replaces it)"
        )
        section = self._facts("stale facts", heading, rank, facts)
        yield replace(section, stale_call="memory_query {stale:true}")

    def in_focus(self) -> Section:
        fresh = [one for one in self._focus.values() if one.ref not in self._taken]
        items = list(dict.fromkeys(filter(None, map(self._focus_item, fresh))))
        self._taken.update(self._focus)
        return Section("matches", "## On your query", Rank.ESSENTIAL, items, is_sample=True)

    def tasks(self) -> Iterator[Section]:
        ready = list(self._board.ready(self._now))
        claimable = {task.slot for task in ready}
        others = [t for t in self._board.tasks if t.status != "done" and t.slot not in claimable]
        held = self._ours_first(task for task in others if task.status == "in-progress")
        heading = "## Tasks in progress (update_tasks with status todo frees one)"
        yield self._tasks("begun tasks", heading, Rank.USEFUL, held)
        # Those marked as blocked need someone to act. The others only wait their turn.
        blocked = [one for state in ("blocked", "todo") for one in others if one.status == state]
        yield self._tasks("blocked tasks", "## Blocked tasks", Rank.USEFUL, blocked)
        heading = "## Ready tasks (next_task claims one)"
        yield self._tasks("ready tasks", heading, Rank.USEFUL, self._ours_first(ready))

    def related(self) -> Section:
        return self._facts("related facts", "## Related facts", Rank.USEFUL, self._related)

    def recent_facts(self) -> Section:
        recent = self._memory.recent_facts(self._room // _ROOM_FOR_A_FACT)
        section = self._facts("recent facts", "## Recent facts, latest first", Rank.USEFUL, recent)
        return replace(section, is_sample=True, is_recent=True)

    @cached_property
    def _related(self) -> list[Fact]:
        if not (session := self._session):
            return []
        home, memory = session.ref(""), self._memory
        cited = (ref for (ref, _), _ in memory.citers.items((home, 0)))
        resting = memory.resting_on(takewhile(lambda ref: ref.startswith(home), cited))
        return list({_name(one): one for one in (*resting, *_mentioned(memory, session))}.values())

    @cached_property
    def _places(self) -> dict[str, int]:
        """By id, 0 for the tasks in focus, and 1 for those that rest on the session."""
        session = self._session
        refs = (session.ref(node.id) for node in session.nodes) if session else ()
        ours = (task.id for ref in refs for task in self._board.resting_on(ref))
        return dict.fromkeys(ours, 1) | {ref: 0 for ref in self._focus if self._board.task(ref)}

    @cached_property
    def _holders(self) -> dict[str, str]:
        return self._board.holder_names()

    def _fact_order(self, fact: Fact) -> tuple[bool, bool, int]:
        one = fact.observation
        return not (one and one.pinned), fact.id not in self._focus, -(one or fact.entity).time

    def _ours_first(self, tasks: Iterable[Task]) -> list[Task]:
        return sorted(tasks, key=lambda task: self._places.get(task.id, 2))

    def _facts(self, name: str, heading: str, rank: Rank, facts: Iterable[Fact]) -> Section:
        fresh = [fact for fact in facts if _name(fact) not in self._taken]
        self._taken.update(map(_name, fresh))
        return Section(name, heading, rank, Items(self._fact_item, fresh))

    def _tasks(self, name: str, heading: str, rank: Rank, tasks: Iterable[Task]) -> Section:
        fresh = [task for task in tasks if task.id not in self._taken]
        return Section(name, heading, rank, Items(self._task_item, fresh))

    def _fact_item(self, fact: Fact) -> Item:
        entity, one = fact
        unsound = [ref for ref in fact.based_on if ref in self._memory.unsound]
        marks = ["stale"] * bool(unsound)
        notes = self._code.facts([one]) if one and not unsound else ()
        if any(map(is_edited_symbol, notes)):
            marks.append("its code was edited")
        # A stale fact is to be checked anyway, and a guess would only distract.
        if not unsound and (later := self._overtaken_by(fact)):
            marks.append(f"perhaps overtaken by fact:{later}")
        lead = [f"fact:{one.id}"] if one else []
        lead += [f"[{', '.join(marks)}]"] if marks else []
        lead += [] if one and entity.name == NOTES else [f"{one_line(entity.name, 60)}:"]
        signed = one or entity
        said = (f"- {' '.join(lead)} ", one.text if one else entity.type, arrow(unsound))
        return Item(*said, signature=signature(signed.agent, signed.time))

    def _overtaken_by(self, fact: Fact) -> str | None:
        if found := self._focus.get(fact.id or ""):
            return found.newer
        later = self._newer(self._memory, fact) if fact.observation else None
        return later.id if later else None

    def _task_item(self, task: Task) -> Item:
        unsound = self._board.stale_because(task)
        marks = [task.priority, *["stale"] * bool(unsound)]
        if lease := task.lease:
            held = "held by {} until {}Z" if lease.until > self._now else "left by {} at {}Z"
            marks.append(held.format(one_line(self._holders[task.id], 40), iso(lease.until)[:16]))
        elif task.holder:
            marks.append(f"held by {one_line(self._holders[task.id], 40)}")
        elif task.status != "todo":
            marks.append(task.status + f": {one_line(task.reason)}" * bool(task.reason))
        if assignee := self._board.assignee_of(task):
            marks.append(f"for {one_line(assignee, 40)}")
        if waiting := [
            one.short_id + " (cancelled)" * one.cancelled for one in self._board.waiting_on(task)
        ]:
            marks.append(f"waits on {listed(waiting, 3)}")
        lead = f"- task {task.short_id} [{', '.join(marks)}] "
        latest = task.notes[-1].text if task.notes and not task.reason else ""
        news = f" (result: {one_line(task.result)})" if task.result else ""
        news = news or (f" (note: {one_line(latest)})" if latest and task.holder else "")
        return Item(lead, task.description, news + arrow(unsound))

    def _focus_item(self, focus: Focus) -> Item | None:
        if focus.kind == "fact":
            fact = self._memory.fact(focus.ref)
            return self._fact_item(fact) if fact else None
        if focus.kind == "task":
            task = self._board.task(focus.ref)
            return self._task_item(task) if task else None
        ref = Reference.parse(focus.ref)
        if self._session and focus.ref.startswith(self._session.id):
            return None  # it has sections of its own
        session = self._snapshot.state(SESSION, ref.home or ref.item)
        node = session.node(ref.item) if ref.home else session.root
        if node is None or node.superseded:
            return None
        if node.kind == "root":
            self.matched_sessions.add(session.id)
            return sessions.decision(session) or sessions.unfinished(session)
        name = short_ref(focus.ref) + " [stale]" * node.stale
        return step_item(node, name)


def _name(fact: Fact) -> str:
    return fact.id or f"entity {fact.entity.name}"


def _sharpest(changes: Sequence[Change]) -> list[Change]:
    """That code "was edited" is no news beside a line that says what it has lost."""
    vague = {one for one in changes if one.status == BROKEN and " was edited" in one.was}
    explained = {one.ref for one in changes if one not in vague}
    return [one for one in changes if not (one in vague and one.ref in explained)]


def _stale_step_item(grounds: Grounds, ref: Reference, step: Standing) -> Item:
    under = (str(Reference.parse(one, ref.home)) for one in step.rests_on)
    unsound = [one for one in under if grounds.is_sound(one) is False]
    lead = f"- {short_ref(str(ref))} [{step.type}] "
    return Item(lead, titled(step.title, step.text), arrow(unsound))


def _mentioned(memory: Memory, session: Session) -> Iterator[Fact]:
    """The facts of each entity that the title or the problem names, latest first."""
    text = f"{session.title} {session.root.step.content[: _WORDS_SEARCHED * 10]}"
    words = re.findall(r"\w+(?:[-.]\w+)*", text.casefold())[:_WORDS_SEARCHED]
    phrases = (
        "".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_NAME + 1)
    )
    for phrase in dict.fromkeys(phrases):
        for (spelled, name), _ in memory.by_spelling.items((phrase, "")):
            if spelled != phrase or (entity := memory.entity(name)) is None:
                break
            yield from (Fact(entity, one) for one in reversed(entity.observations))
