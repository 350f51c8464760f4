"""The searchable passages of a project's sessions, entities and tasks at one position."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple, Protocol

from msgspec import msgpack

from thoughtlog.adapters.search.query import Kind
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log.port import rows
from thoughtlog.kernel.log.record import label_part, read_header
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.shapes import texts_in
from thoughtlog.projections.memory import events
from thoughtlog.projections.memory.facts import Entity, Fact, Observation, place_of
from thoughtlog.projections.memory.fold import MEMORY, memory_at
from thoughtlog.projections.memory.state import Memory
from thoughtlog.projections.projects.events import ProjectMoved
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.queries.code import CodeUnder
from thoughtlog.projections.session.catalogue import live_sessions, project_tags
from thoughtlog.projections.session.events import forks_prefix
from thoughtlog.projections.session.fold import SESSION, Note, project_tag
from thoughtlog.projections.session.state import Session
from thoughtlog.projections.tasks.events import TaskNoted, TaskPlanned, TaskUpdated
from thoughtlog.projections.tasks.fold import TASKS, board_at
from thoughtlog.projections.tasks.state import Board

_ANSWER = 2**31
"""The place of a session's final answer, after any step."""
_FEW_OWNERS = 32
"""When more have changed, one pass over all their rows costs less than a pass for each."""


class Passage(NamedTuple):
    ref: str
    text: str
    labels: str
    """Further words that it is found by, such as a title, an entity's name and tags."""
    time: int
    stale: bool
    title: str = ""
    status: str = ""
    replaced_by: str = ""
    observation: Observation | None = None
    replaced: tuple[Observation, ...] = ()
    newer: str | None = None
    until: int | None = None

    @property
    def searched(self) -> str:
        return f"{self.labels}\n{self.text}"


class Changed(NamedTuple):
    """The part of an owner that has changed, so that the rest of a large one need not be read."""

    places: list[int]
    """In order. They exist, and may be new or have other words."""
    has_losses: bool
    """Whether places other than 0 may be gone."""


Changes = dict[str, Changed | None]
"""By owner. None stands for all of its places."""


class PassageSource(Protocol):
    """The passages of one kind. An owner is a session, an entity or a task."""

    def owners(self) -> Iterable[str]: ...

    def changed(self, earlier: Snapshot) -> Changes:
        """At least the owners whose passages differ from what they were then."""

    def places(self, owner: str) -> Iterable[int]:
        """Where its passages are. Consecutive ones are each other's context."""

    def is_fixed(self, owner: str, place: int) -> bool:
        """Whether the words at a place never change."""

    def passage(self, owner: str, place: int) -> Passage: ...

    def code(self, passage: Passage, under: CodeUnder) -> tuple[CodeNote, ...]: ...


def passage_sources(snapshot: Snapshot, project: str) -> dict[Kind, PassageSource]:
    return {
        "step": _Steps(snapshot, project),
        "fact": _Facts(snapshot, project),
        "task": _Tasks(snapshot, project),
    }


class _InProject:
    def __init__(self, snapshot: Snapshot, project: str) -> None:
        self._snapshot, self._project = snapshot, project

    def is_fixed(self, owner: str, place: int) -> bool:
        return False


class _Steps(_InProject):
    _last = Session()

    def owners(self) -> Iterable[str]:
        return [session_id for session_id, _ in live_sessions(self._snapshot, self._project)]

    def changed(self, earlier: Snapshot) -> Changes:
        if project_tags(earlier, self._project) != self._tags:
            return dict.fromkeys([*self.owners(), *self._written_since(earlier)])
        return dict.fromkeys(self._written_since(earlier))

    @cached_property
    def _tags(self) -> set[str]:
        return project_tags(self._snapshot, self._project)

    def _is_ours(self, session: Session) -> bool:
        return project_tag(session.project) in self._tags

    def _written_since(self, earlier: Snapshot) -> set[str]:
        prefix = SESSION.stream("")
        if earlier.views.is_untouched(prefix, earlier.position, self._snapshot):
            return set()
        notes = {
            label.removeprefix(prefix): msgpack.decode(note, type=Note)
            for row in rows(earlier.log, earlier.position, self._snapshot.position)
            for label, note in read_header(*row)[1].labels.items()
            if label.startswith(prefix)
        }
        ours = [session_id for session_id, note in notes.items() if note.project in self._tags]
        # A deleted session's steps pass to its forks, in whichever project those are.
        return {*ours, *self._forks_of([one for one, note in notes.items() if note.deleted])}

    def places(self, owner: str) -> Iterable[int]:
        session = self._session(owner)
        if not session.is_live:
            return ()
        first = self._first_own_step(session)
        answer = session.answer
        has_answer = answer and (not first or answer.position >= session.opened_at)
        first = first or int(_root_is_an_echo(session))
        return [*range(first, len(session.nodes)), *([_ANSWER] if has_answer else [])]

    def is_fixed(self, owner: str, place: int) -> bool:
        return place != _ANSWER and not self._session(owner).restarted_at

    def passage(self, owner: str, place: int) -> Passage:
        session = self._session(owner)
        if place == _ANSWER and (answer := session.answer):
            time = self._snapshot.timeline.time_at(answer.position)
            return Passage(
                owner,
                answer.text,
                session.title,
                time,
                answer.outdated,
                title=f"Final answer: {session.title}",
            )
        node = session.nodes[place]
        step = node.step
        title = step.title if place else session.title
        labels = dict.fromkeys(
            [title, step.branch or "", *(texts_in(step.data) if step.data else ())]
        )
        return Passage(
            session.ref(node.id),
            step.content,
            "\n".join([label for label in labels if label not in step.content]),
            node.time,
            not node.sound,
            title="" if title in step.content else title,
            status="superseded" if node.superseded else "",
            replaced_by=session.ref(session.current(node).id) if node.replaced_by else "",
        )

    def code(self, passage: Passage, under: CodeUnder) -> tuple[CodeNote, ...]:
        session_id, node_id = Reference.parse(passage.ref)
        if not session_id:
            return under.answer(self._session(passage.ref))
        return under.step(session := self._session(session_id), session[node_id])

    def _session(self, session_id: str) -> Session:
        if self._last.id != session_id:
            self._last = self._snapshot.state(SESSION, session_id)
        return self._last

    def _forks_of(self, session_ids: list[str]) -> Iterator[str]:
        while session_ids:
            prefix = forks_prefix(session_ids.pop())
            forks = [filing.label.removeprefix(prefix) for filing in self._snapshot.filings(prefix)]
            session_ids += forks
            yield from (fork for fork in forks if self._is_ours(self._session(fork)))

    def _first_own_step(self, session: Session) -> int:
        """The steps that a fork began with are found in its parent, unless that is deleted."""
        first = len(session.nodes)
        while origin := session.origin:
            first = min(first, origin.size)
            session = self._snapshot.state(SESSION, origin.session)
            if session.deleted_at is None and self._is_ours(session):
                return first
        return 0


class _Facts(_InProject):
    """Entities' passages, each at its observation's serial number.

    Place 0 is the entity itself, if it has a context or nothing else.
    """

    _last: Entity | None = None

    @cached_property
    def _memory(self) -> Memory:
        return memory_at(self._snapshot, self._project)

    def owners(self) -> Iterable[str]:
        return (entity.name for entity in self._memory.entities())

    def changed(self, earlier: Snapshot) -> Changes:
        # Memory is folded only if something has changed.
        stated: dict[str, list[Observation | None]] = defaultdict(list)
        shrunk, whole = set(), set[str]()
        for entry in self._snapshot.entries(MEMORY, label_part(self._project), earlier.position):
            match event := entry.event:
                case events.ObservationsAdded():
                    stated[event.name] += map(partial(self._memory.stated, event.name), event.texts)
                case events.ObservationsDeleted():
                    shrunk.add(event.name)
                case ProjectMoved():
                    whole.update(_Facts(earlier, self._project).owners())
                case _:
                    whole.update(events.touched(event))
        changes: Changes = dict.fromkeys(sorted({*stated, *shrunk, *whole}))
        for name in changes.keys() - whole if len(changes) <= _FEW_OWNERS else ():
            if entity := (memory := self._memory).entity(name):
                own = {memory.by_id[one.id] - place_of(entity.slot) for one in stated[name] if one}
                changes[name] = Changed([*_own_place(entity), *sorted(own)], name in shrunk)
        return changes

    def places(self, owner: str) -> Iterable[int]:
        if (entity := self._memory.entity(owner)) is None:
            return ()
        first = place_of(entity.slot)
        places, _ = self._memory.by_place.between(first, place_of(entity.slot + 1))
        return [*_own_place(entity), *(place - first for place in places)]

    def passage(self, owner: str, place: int) -> Passage:
        if self._last is None or self._last.name != owner:
            self._last = self._memory.entity(owner)
        assert self._last
        one = self._memory.by_place[place_of(self._last.slot, place)] if place else None
        return fact_passage(self._memory, Fact(self._last, one))

    def code(self, passage: Passage, under: CodeUnder) -> tuple[CodeNote, ...]:
        return under.facts([passage.observation] if passage.observation else [])


def _own_place(entity: Entity) -> list[int]:
    return [0] if entity.context or not entity.size else []


def fact_passage(memory: Memory, fact: Fact) -> Passage:
    """An observation is also found by the words of those that it replaced."""
    entity, one = fact
    labels = [entity.name, entity.type, *(one or entity).tags]
    stale = memory.is_stale(one or entity)
    if one is None:
        return Passage(
            entity.name, entity.context or entity.name, " ".join(labels), entity.time, stale
        )
    replaced = tuple(former.observation for former in memory.predecessors(one))
    if replaced:
        own = set(one.text.split())
        labels += dict.fromkeys(
            word for old in replaced for word in old.text.split() if word not in own
        )
    return Passage(
        entity.name, one.text, " ".join(labels), one.time, stale, observation=one, replaced=replaced
    )


class _Tasks(_InProject):
    @cached_property
    def _board(self) -> Board:
        return board_at(self._snapshot, self._project)

    def owners(self) -> Iterable[str]:
        return (task.id for task in self._board.tasks)

    def changed(self, earlier: Snapshot) -> Changes:
        entries = self._snapshot.entries(TASKS, label_part(self._project), earlier.position)
        return dict.fromkeys(
            one.event.id
            for one in entries
            if isinstance(one.event, TaskPlanned | TaskUpdated | TaskNoted)
        )

    def places(self, owner: str) -> Iterable[int]:
        return [0] if self._board.task(owner) else []

    def passage(self, owner: str, place: int) -> Passage:
        task = self._board[owner]
        result = [f"Result: {task.result}"] if task.result else []
        notes = (f"Note: {note.text}" for note in reversed(task.notes))
        return Passage(
            owner,
            "\n".join([task.description, *result, *notes]),
            " ".join(task.tags),
            task.created,
            self._board.is_stale(task),
            status=task.status,
        )

    def code(self, passage: Passage, under: CodeUnder) -> tuple[CodeNote, ...]:
        return under.task(self._board[passage.ref])


def _root_is_an_echo(session: Session) -> bool:
    """A tool that opens a session by itself takes the problem from its first thought."""
    root, thought = session.nodes[0].step, session.nodes[min(len(session.nodes), 2) - 1].step
    repeated = root.content in thought.content and session.title in thought.content
    return bool(root.tool) and root is not thought and repeated
