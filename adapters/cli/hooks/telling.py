"""Decides what to tell the model at each event."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from thoughtlog.adapters.cli.hooks.conversation import BRIEFING, Conversation
from thoughtlog.adapters.cli.hooks.events import Event
from thoughtlog.adapters.cli.hooks.marking import MOST_BYTES, marked, quoted_lines
from thoughtlog.adapters.cli.hooks.notes import Note, Notes, owner_at
from thoughtlog.adapters.cli.hooks.reading import Reading
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.log import clock
from thoughtlog.kernel.log.record import label_part
from thoughtlog.kernel.log.references import Reference, short_ref
from thoughtlog.kernel.refusal import StoreFault
from thoughtlog.kernel.wording import listed, one_line
from thoughtlog.projections.anchors.events import Owner
from thoughtlog.projections.anchors.fold import ANCHORS
from thoughtlog.projections.anchors.state import id_in, reference
from thoughtlog.projections.anchors.view import CheckoutView
from thoughtlog.projections.memory.fold import memory_at
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.queries.projects import is_used
from thoughtlog.projections.queries.stale import broken_in, newly_stale, stale_work
from thoughtlog.projections.session.statements import ANSWER
from thoughtlog.projections.tasks.fold import board_at

_AGENT = "hook"
_BRIEFING_TRIED = "briefing tried"
_BRIEFING_CHARACTERS = 5_000
_OWN_WORDS_BYTES = 1_000
_MOST_FOR_A_PROMPT = 5
_MOST_FOR_A_FILE = 8
_DECISION_LENGTH = 160
_LONGEST_EDIT_MS = 30_000
_BRIEFED = re.compile(r"- (?:fact:(\w+)|task (.+?) \[|(\w+)(?: \[\w+\])? .* => )|(Final answer)")
_SETTLE = (
    "If one marked [stale] is wrong now, replace it (remember with `replaces`, update_tasks, "
    "revise_step). If it still holds, state or confirm it again."
)


class Teller:
    """Serves one event. It raises on any trouble, so that nothing unchecked is told."""

    def __init__(self, runtime: Runtime, event: Event) -> None:
        self._runtime, self._event, self._project = runtime, event, runtime.project
        self._conversation = Conversation(runtime.settings.store_dir, event.conversation)
        self._now = clock.now()
        self._room = MOST_BYTES - _OWN_WORDS_BYTES

    def text(self, before_first_briefing: Callable[[], object]) -> str:
        """A briefing that fails is tried again at each later event."""
        event, conversation = self._event, self._conversation
        if not is_used(self._runtime.now(), self._project):
            return ""
        if event.kind in ("start", "compacting"):
            conversation.start(event.source or event.kind)
        if event.kind == "compacting":  # it takes no text, so the next event brings the briefing
            return ""
        parts = []
        if conversation.awaits_briefing():
            if conversation.claim([_BRIEFING_TRIED]):
                before_first_briefing()
            parts += self._briefing()
        parts += self._on_prompt() if event.prompt else []
        parts += self._after_edit(paths) if (paths := self._workspace_paths(event.edited)) else []
        parts += self._after_read() if event.read else []
        return marked(parts, self._now)

    def _briefing(self) -> list[str]:
        from thoughtlog.adapters.search.overtaking import newer
        from thoughtlog.projections.queries.briefing import project_briefing
        from thoughtlog.projections.session.catalogue import latest_sessions

        seen, room = self._checked_view(None), _BRIEFING_CHARACTERS
        notes = Notes(seen, self._project)
        tasks = {task.short_id: task.id for task in board_at(seen, self._project).tasks}
        sessions = {name[:8]: name for name, _ in latest_sessions(seen, self._project, 30)}
        while True:
            briefing = project_briefing(seen, self._project, self._now, room, newer)
            lines, keys = briefing.text.splitlines(), [BRIEFING]
            for number, line in enumerate(lines):
                if not (found := _BRIEFED.match(line)):
                    continue
                fact, task, session, _ = found.groups()
                if fact or task:
                    owner = Owner("memory", fact) if fact else Owner("tasks", tasks.get(task, ""))
                else:
                    name = sessions.get(session) if session else briefing.session_id
                    owner = Owner("session", ANSWER, name or "")
                if note := notes.of(owner):
                    keys += [] if "…" in line else [notes.key(note)]
                    lines[number] += f" {note.signature(self._now)}" if task else ""
            if (size := len((text := quoted_lines("\n".join(lines))).encode())) <= self._room:
                break
            room = room * self._room * 9 // (size * 10)
        if BRIEFING not in self._conversation.claim(keys):
            return []
        self._room -= size
        return ["The project's briefing, so you need not call `resume`:", text]

    def _on_prompt(self) -> list[str]:
        from thoughtlog.adapters.search.bearing import bearing_on

        stored, project = self._runtime.now(), self._project
        found = bearing_on(self._runtime, stored, project, self._event.prompt, _MOST_FOR_A_PROMPT)
        newer = {
            Owner("memory", one.observation.id)
            if one.observation
            else owner_at(Reference.parse(one.ref)): one.newer
            for _, one, _ in found
        }
        if not newer:
            return []
        seen = self._checked_view(self._paths_under(stored, newer))
        notes = [
            note._replace(remark=f"perhaps overtaken by fact:{later}")
            if (later := newer.get(note.owner))
            else note
            for note in Notes(seen, project).all_of(newer)
        ]
        return self._tell(seen, "These may bear on the prompt:", notes, _MOST_FOR_A_PROMPT)

    def _after_edit(self, paths: set[str]) -> list[str]:
        unchecked, seen = self._runtime.now(), self._checked_view(paths)
        if not (isinstance(seen, CheckoutView) and seen.marks):
            return []
        items = broken_in(stale_work(seen, self._project), paths)
        through = {
            Owner("tasks", one.ref)
            if one.kind == "task"
            else Owner("memory", one.ref.removeprefix("fact:")): one.through
            for one in items
        }
        notes = [
            note._replace(remark=f"through {listed(list(map(short_ref, steps)), 5)}")
            if (steps := through.get(note.owner))
            else note
            for note in Notes(seen, self._project).all_of(through)
        ]
        named = {Reference.parse(step).home for steps in through.values() for step in steps}
        decisions = self._decisions_broken(self._before_edit(unchecked), seen, paths)
        notes += (note for note in decisions if note.owner.key not in named)
        return self._tell(seen, "These rest on code that has changed:", notes, _MOST_FOR_A_FILE)

    def _before_edit(self, unchecked: Snapshot) -> Snapshot:
        """Another process, such as the dashboard, may have recorded the edit's verdicts first."""
        times = []
        for path in self._event.edited:
            with suppress(OSError):
                times.append(path.stat().st_mtime_ns // 1_000_000)
        # A command that only names a file has not made that file's last edit.
        recent = [time for time in times if 0 <= self._now - time <= _LONGEST_EDIT_MS]
        recorded = unchecked.folded(ANCHORS, label_part(self._project)).changed_at
        if recent and recorded and unchecked.timeline.time_at(recorded) > min(recent):
            unchecked = unchecked.at(unchecked.position_at(min(recent)))
        return self._runtime.checkout.view(unchecked, self._project)

    def _decisions_broken(
        self, before: Snapshot, seen: CheckoutView, paths: set[str]
    ) -> list[Note]:
        """Fixing a fault rightly outdates the session that found it, so only this edit says so."""
        if before.state(ANCHORS, seen.lens.key).alarms == seen.anchors.alarms:
            return []
        items = broken_in(newly_stale(before, seen), paths)
        notes = Notes(seen, self._project).all_of(
            owner_at(Reference.parse(one.ref)) for one in items
        )
        notes.sort(key=lambda note: -note.time)
        return [note._replace(text=one_line(note.text, _DECISION_LENGTH)) for note in notes]

    def _after_read(self) -> list[str]:
        readings: dict[str, list[Reading]] = {}
        for reading in self._event.read:
            for path in self._workspace_paths([reading.path]):
                readings.setdefault(path, []).append(reading)
        paths, checkout = set(readings), self._runtime.checkout
        stored = checkout.view(self._runtime.now(), self._project) if paths else None
        if not (isinstance(stored, CheckoutView) and (names := self._anchored_in(stored, paths))):
            return []
        from thoughtlog.adapters.cli.hooks.sight import Sight

        seen = self._checked_view(paths | self._paths_under(stored, self._owners(stored, names)))
        assert isinstance(seen, CheckoutView)
        sights = {
            path: Sight(checkout.require().source(path), own) for path, own in readings.items()
        }
        anchors, today = seen.anchors, seen.lens.today  # recorded verdicts have older lines
        names = [
            name
            for name in names
            if (anchor := anchors.by_id.get(name))
            and any(
                one.has(anchor, today.get(name) or anchors.verdict(name)) for one in sights.values()
            )
        ]
        notes = Notes(seen, self._project).all_of(self._owners(seen, names))
        notes.sort(key=lambda note: (not note.is_stale, -note.time))

        def in_sight(code: CodeNote) -> bool:
            return code.path in sights and sights[code.path].has_line(code.line or 0)

        heading = "Known about what you have just read:"
        return self._tell(seen, heading, notes, _MOST_FOR_A_FILE, in_sight)

    def _tell(
        self,
        seen: Snapshot,
        heading: str,
        notes: list[Note],
        most: int,
        in_sight: Callable[[CodeNote], bool] = lambda code: True,
    ) -> list[str]:
        """As many of those not yet told as fit."""
        source, texts = Notes(seen, self._project), {}
        by_key = {source.key(note): note for note in notes}
        untold = self._conversation.untold(by_key)
        for key in [key for key in by_key if key in untold][:most]:
            text = quoted_lines(source.told(by_key[key], self._now, in_sight))
            if (size := len(text.encode()) + 1) <= self._room:
                texts[key], self._room = text, self._room - size
        if not (ours := self._conversation.claim(texts)):
            return []
        parts = [heading, *(text for key, text in texts.items() if key in ours)]
        if rest := len(untold) - len(texts):
            parts.append(f"There are {rest:,} more: see `recall`, or run `thoughtlog check`.")
        return parts + [_SETTLE] * any(by_key[key].is_stale for key in ours)

    def _workspace_paths(self, paths: Collection[Path]) -> set[str]:
        if not (paths and (workspace := self._runtime.checkout.workspace)):
            return set()
        return set(filter(None, (workspace.relative(str(path)) for path in paths)))

    def _checked_view(self, paths: set[str] | None) -> Snapshot:
        """With today's verdicts on these files, or on all."""
        checkout, caller = self._runtime.checkout, self._runtime.caller(_AGENT)
        if paths and checkout.workspace:
            anchors = self._runtime.now().state(ANCHORS, label_part(self._project))
            verdicts = anchors.verdicts_in(checkout.workspace.id).items()
            paths = paths | {
                anchors.by_id[name].path for name, one in verdicts if one.path in paths
            }
        if paths is None or paths:
            checkout.look(caller, paths)
        if caller.notices:  # what has broken would be told as sound
            raise StoreFault("unchecked", caller.notices[0])
        return checkout.view(self._runtime.now(), self._project)

    def _paths_under(self, stored: Snapshot, owners: Collection[Owner]) -> set[str]:
        """The files on which the staleness of these depends."""
        anchors = stored.state(ANCHORS, label_part(self._project))
        if not anchors.by_id:
            return set()
        notes = Notes(stored, self._project)
        refs = notes.beneath(notes.all_of(owners))
        names = [id_in(str(ref)) for ref in refs]
        names += (
            one for owner in (*owners, *map(owner_at, refs)) for one in anchors.found.get(owner, ())
        )
        return {anchor.path for name in names if (anchor := anchors.by_id.get(name))}

    def _anchored_in(self, stored: CheckoutView, paths: set[str]) -> list[str]:
        """The ids of the anchors that are, or were, in these files."""
        anchors, workspace = stored.anchors, self._runtime.checkout.require()
        moved = {
            name for name, one in anchors.verdicts_in(workspace.id).items() if one.path in paths
        }
        return sorted(
            name
            for name, anchor in anchors.by_id.iteritems()
            if (anchor.path in paths or name in moved) and workspace.owns(anchor)
        )

    def _owners(self, view: CheckoutView, names: list[str]) -> list[Owner]:
        """What names the code of these anchors, and the facts and tasks that cite it."""
        anchors = view.anchors
        owners = [owner for name in names for owner in anchors.owners.get(name, ())]
        cited = (name for name in names if anchors.by_id[name].cited)
        if refs := [reference(view.lens.key, name, anchors.by_id[name]) for name in cited]:
            facts = memory_at(view, self._project).resting_on(refs)
            owners += (Owner("memory", fact.id) for fact in facts if fact.id)
            board = board_at(view, self._project)
            owners += (Owner("tasks", task.id) for ref in refs for task in board.resting_on(ref))
        return owners
