"""Carries out an action: one call under the person's name, unless its item has changed."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from cachetools import LRUCache
from msgspec import convert

from thoughtlog.adapters.dashboard.forms import ACTIONS, Form, Outcome, Shown, digest
from thoughtlog.adapters.dashboard.refusals import field_of, for_person
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host.person import call_as_person
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime
from thoughtlog.adapters.stores.awaited import AwaitedLog
from thoughtlog.adapters.workspace.checkout import SETTING
from thoughtlog.kernel import Call, Refusal
from thoughtlog.kernel.wording import counted
from thoughtlog.projections.provenance.affected import Affected, Detail

_CHANGED = "changed_meanwhile"
_ANSWERS_KEPT = 64
_RANKS = {"step": 0, "answer": 1, "fact": 2, "task": 3}


class Answer(NamedTuple):
    """The script shows `html` as the outcome if the action is `done`, or else beside the form."""

    done: bool
    html: str
    field: str = ""
    seen: str = ""
    """After a conflict, the state to send in order to go on."""
    go: str = ""


class Actor:
    def __init__(self) -> None:
        self._done: LRUCache[str, Answer] = LRUCache(_ANSWERS_KEPT)
        self._mutex = threading.Lock()

    def act(self, visit: Visit, form: Form) -> Answer:
        """A form that is sent again with the same `_once` gets its first answer."""
        key = digest((visit.page, visit.project, form.fields))
        with self._mutex:
            answer = self._done.get(key) or _act(visit, form)
            if answer.done and form.text("_once"):
                self._done[key] = answer
            return answer


def _act(visit: Visit, form: Form) -> Answer:
    action, runtime = ACTIONS[visit.page], visit.runtime
    changed: list[Shown] = []

    def require_unchanged(now: Visit) -> None:
        shown = action.shown(now, form.item) if hasattr(action, "shown") else None
        if shown and shown.digest != form.text("_seen"):
            changed.append(shown)
            raise Refusal(_CHANGED, "The item was changed after the form showed it.")

    def precondition(call: Call) -> None:
        require_unchanged(replace(visit, snapshot=call.snapshot))

    try:
        require_unchanged(visit)  # the arguments are made from this state too
        tool, arguments = action.call(visit, form)
        data = call_as_person(_writer(visit), tool, arguments, visit.project, precondition)
    except Refusal as refusal:
        if refusal.code == _CHANGED:
            html = visit.part("conflict.html", shown=changed[-1])
            return Answer(False, html, seen=changed[-1].digest)
        words = for_person(refusal.message, runtime.tools, refusal.field)
        words = getattr(action, "REFUSALS", {}).get(refusal.code, words)
        return Answer(False, visit.part("problem.html", words=words), field_of(refusal))
    after = replace(visit, snapshot=runtime.checkout.view(runtime.now(), visit.project))
    warnings = _reworded(data.get("warnings", ()), getattr(action, "WARNINGS", {}))
    return _report(after, action.outcome(after, form, data), data, warnings)


def _reworded(warnings: Iterable[str], words: Mapping[str, str]) -> Iterable[str]:
    return filter(None, (next((words[p] for p in words if p in one), one) for one in warnings))


def _writer(visit: Visit) -> Runtime:
    runtime = visit.runtime
    if isinstance(runtime.log, AwaitedLog):
        runtime.log.create()
    # Another project's texts must not be anchored in this workspace's code, or checked against it.
    root = runtime.checkout.root
    is_foreign = root and root.is_dir() and not visit.workspace
    return runtime.service(_without_workspace) if is_foreign else runtime


def _without_workspace(runtime: Runtime) -> Runtime:
    return Runtime(Settings({**runtime.settings.environ, SETTING: "none"}))


def _report(
    visit: Visit, outcome: Outcome, data: Mapping[str, Any], warnings: Iterable[str]
) -> Answer:
    stale = _with_those_of(data.get("affected"), outcome.stale)
    cleared = _with_those_of(data.get("clearedElsewhere"), outcome.cleared)
    effects = [
        (f"{_tally(details)} {'is' if len(details) == 1 else 'are'} {state} stale.", details)
        for details, state in ((stale, "now"), (cleared, "no longer"))
        if details
    ]
    warnings = [for_person(one, visit.runtime.tools) for one in warnings]
    html = visit.part("outcome.html", outcome=outcome, effects=effects, warnings=warnings)
    return Answer(True, html, go=outcome.go)


def _with_those_of(affected: object, own: Iterable[Detail]) -> list[Detail]:
    others = convert(affected, Affected).details if affected else []
    distinct = {(one.kind, one.ref, one.id): one for one in (*own, *others)}
    return sorted(distinct.values(), key=lambda one: _RANKS.get(one.kind, len(_RANKS)))


def _tally(details: Iterable[Detail]) -> str:
    """Such as "2 steps, 1 fact and 1 task"."""
    counts = Counter(one.kind for one in details)
    *first, last = (counted(count, kind) for kind, count in counts.items())
    return f"{', '.join(first)} and {last}" if first else last
