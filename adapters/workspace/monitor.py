"""Keeps one project's verdicts in step with the files. Its work follows what has changed."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from thoughtlog.adapters.workspace.workspace import Workspace
from thoughtlog.kernel.log.record import Fingerprint
from thoughtlog.kernel.log.redactions import TOKEN_START, spelling_in
from thoughtlog.projections.anchors.shapes import Anchor, Verdict
from thoughtlog.projections.anchors.state import Anchors

_MOVING_SECONDS = 60
"""How long after code has gone it may still turn up in a file that nothing is anchored in."""
_UNCHECKED = "Its code cannot be checked, because a redaction took what it named"


class Monitor:
    def __init__(
        self,
        workspace: Workspace,
        project: str,
        today: dict[str, Verdict],
        redacted: Sequence[Fingerprint],
    ) -> None:
        self._workspace, self._today, self._watch = workspace, today, workspace.watch()
        self._in_file: dict[str, set[str]] = defaultdict(set)
        self._project, self._redacted = project, redacted
        self._known = 0
        self._unwatched: dict[str, list[str]] = defaultdict(list)
        """By file, the anchors that no look has asked for yet."""
        self._has_seen_all = False
        self._recorded: Mapping[str, Verdict] = {}
        self._due: set[str] = set()
        self._lost: set[str] = set()
        self._moving_until = 0.0

    def unrecorded(
        self, anchors: Anchors, paths: Collection[str] | None = None
    ) -> dict[str, Verdict]:
        """The verdicts that differ from the recorded ones. Each is given until it is recorded."""
        self._gather(anchors)
        added = self._watch_more(paths)
        if self._has_seen_all or paths is not None:
            self._due.update(added)
            return self._check(anchors, paths)
        # A new process need not read the files that an earlier one found unchanged.
        self._has_seen_all, cache = True, self._workspace.cache
        marks = {name: f"{name} {self._watch.stamp(path)}" for name, path in added.items()}
        settled = cache.settled(self._project)
        self._due.update(name for name, mark in marks.items() if mark not in settled)
        differing = self._check(anchors, None)
        unsettled = {
            *self._due,
            *(name for name, one in self._today.items() if _recorded_part(one)),
        }
        if (kept := {mark for name, mark in marks.items() if name not in unsettled}) != settled:
            cache.keep_settled(self._project, kept)
        return differing

    def close(self) -> None:
        self._watch.close()

    def _watch_more(self, paths: Collection[str] | None) -> dict[str, str]:
        """Gives the file of each anchor that is watched from now on."""
        files = [path for path in self._unwatched if paths is None or path in paths]
        self._watch.add(files)
        added = {name: path for path in files for name in self._unwatched.pop(path)}
        for name, path in added.items():
            self._in_file[path].add(name)
        return added

    def _check(self, anchors: Anchors, paths: Collection[str] | None) -> dict[str, Verdict]:
        if not self._due:
            return {}
        due = {name: anchors.by_id[name] for name in sorted(self._due) if name in anchors.by_id}
        self._due = set(due)
        if paths is not None:
            due = {name: anchor for name, anchor in due.items() if anchor.path in paths}
        differing = {}
        for name, verdict in zip(due, self._workspace.check(list(due.values())), strict=True):
            if verdict is None:
                continue
            if verdict.broken and _is_redacted(due[name]):
                verdict = Verdict("unchecked", _UNCHECKED, due[name].path)
            self._follow(name, verdict)
            self._today[name] = verdict = self._censored(verdict)
            if _recorded_part(verdict) == _recorded_part(self._recorded.get(name)):
                self._due.discard(name)
            else:
                differing[name] = verdict
        return differing

    def _gather(self, anchors: Anchors) -> None:
        changed = self._watch.changed()
        self._due.update(name for path in changed for name in self._in_file[path])
        if changed or time.monotonic() < self._moving_until:
            self._due |= self._lost
        if len(anchors.added) > self._known:
            new = (anchors.added[index] for index in range(self._known, len(anchors.added)))
            live = (
                [(name, anchors.by_id.get(name)) for name in new]
                if self._known
                else anchors.by_id.iteritems()
            )
            for name, anchor in live:
                if anchor and self._workspace.owns(anchor):
                    self._unwatched[anchor.path].append(name)
            self._known = len(anchors.added)
        if (recorded := anchors.verdicts_in(self._workspace.id)) is not self._recorded:
            # Another process in this checkout may have recorded what it saw a moment earlier.
            for name in {*recorded, *self._recorded}:
                if _recorded_part(recorded.get(name)) != _recorded_part(self._today.get(name)):
                    self._due.add(name)
            self._recorded = recorded

    def _censored(self, verdict: Verdict) -> Verdict:
        """The code may still have a redacted text in a name, which a verdict would bring back."""
        for one in self._redacted if verdict.cause else ():
            if text := spelling_in(f"{verdict.path} {verdict.cause}", one):
                path, cause = (
                    told.replace(text, one.token) for told in (verdict.path, verdict.cause)
                )
                verdict = replace(verdict, path=path, cause=cause)
        return verdict

    def _follow(self, name: str, verdict: Verdict) -> None:
        if verdict.path and name not in self._in_file[verdict.path]:
            self._in_file[verdict.path].add(name)
            self._watch.add([verdict.path])
        if not verdict.broken or verdict.line:
            self._lost.discard(name)
        elif name not in self._lost:
            self._lost.add(name)
            if name not in self._recorded or not self._recorded[name].broken:
                self._moving_until = time.monotonic() + _MOVING_SECONDS


def _recorded_part(verdict: Verdict | None) -> tuple[str, ...]:
    """The part whose change is worth a record. The line is not: any edit above it moves it."""
    if verdict is None or verdict.state == "unchanged":
        return ()
    return verdict.state, verdict.path, verdict.cause if verdict.broken else ""


def _is_redacted(anchor: Anchor) -> bool:
    named = (text for term in anchor.terms for text in (term.text, term.value))
    return any(TOKEN_START in text for text in (anchor.ref, anchor.named_path, *named))
