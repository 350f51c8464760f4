"""Have an item cite the merged copies of a second version's steps.

The item is the id of that version, the citer's kind and its id.
"""

from collections.abc import Iterable
from typing import Any

from thoughtlog.adapters.dashboard.actions._facts import fact_of
from thoughtlog.adapters.dashboard.forms import Form, Outcome, step_details
from thoughtlog.adapters.dashboard.resting import current_grounds
from thoughtlog.adapters.dashboard.rivals import Rivals
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.anchors.state import is_found
from thoughtlog.projections.tasks.fold import board_at


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    second, _, named = form.item.partition(" ")
    rivals = Rivals.of(visit, second)
    citer = next((one for one in rivals.citers if f"{one.kind} {one.id}" == named), None)
    if citer is None:
        raise Refusal("invalid_argument", "It no longer cites the second version.")
    if citer.obstacle or not rivals.is_merged:
        raise Refusal("invalid_argument", citer.obstacle or "Merge the second version first.")

    def moved(refs: Iterable[str]) -> list[str]:
        # Moved last, so that a copy that was revised makes its citer stale.
        cited = current_grounds(visit, (ref for ref in refs if not is_found(ref)))
        return list(map(rivals.moved, cited))

    if citer.kind == "task":
        task = board_at(visit.snapshot, visit.project)[citer.id]
        return edits.update_task(task, basedOn=moved(citer.based_on))
    if citer.kind == "fact":
        return edits.restate_fact(fact_of(visit, citer.id), basedOn=moved(citer.based_on))
    session = visit.session(citer.id.partition("#")[0])
    if citer.kind == "answer":
        return edits.give_answer(session, citer.text, moved(map(session.ref, citer.based_on)))
    node = session[Reference.parse(citer.id).item]
    grounds = moved(map(session.ref, node.step.based_on))
    return edits.revise_step(session, node, node.step.content, None, grounds)


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    stale = data.get("dependents", ())
    details = step_details(visit.session(data["sessionId"]), stale) if stale else []
    return Outcome("It now cites the merged copy in the first version.", details)
