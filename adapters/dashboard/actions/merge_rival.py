"""Merge the other version of a session that went on in two stores. The item is both ids."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome, step_details
from thoughtlog.adapters.dashboard.rivals import WARNINGS as WARNINGS
from thoughtlog.adapters.dashboard.rivals import Rivals
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.kernel.wording import counted


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    first, _, rival = form.item.partition(" ")
    return "merge_sessions", {"sessionId": first, "fromId": rival}


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    left = f", with {counted(len(data['conflicts']), 'conflict')}" if data["conflicts"] else ""
    stale = step_details(visit.session(data["sessionId"]), data["turnedStale"])
    rivals = Rivals.of(visit, form.item.partition(" ")[2])
    words = f"Merged {counted(len(data['added']), 'step')}{left}."
    if rivals.citers:
        words += " Its card lists what still cites the second version."
    if rivals.has_other_answer:
        words += " The second version's answer was not brought."
    return Outcome(words, stale)
