"""What the actions on a session's steps share. Their item is a step's full reference."""

from collections.abc import Mapping
from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown, step_details
from thoughtlog.adapters.dashboard.visit import Visit, link
from thoughtlog.adapters.host.edits import way_to_revise
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.log.references import Reference
from thoughtlog.kernel.wording import titled
from thoughtlog.projections.session.lookup import find_node
from thoughtlog.projections.session.readings import is_line
from thoughtlog.projections.session.state import Node, Session


def step_of(visit: Visit, item: str) -> tuple[Session, Node]:
    """Its current version."""
    ref = Reference.parse(item)
    session = visit.session(ref.home)
    return session, session.current(find_node(session, ref.item, "nodeId"))


def step_to_revise(visit: Visit, form: Form) -> tuple[Session, Node]:
    session, node = step_of(visit, form.item)
    if way_to_revise(visit.runtime, session, node) != visit.page:
        message = f"{node.id} has become another kind of step. Close this form and open it again."
        raise Refusal("superseded", message)
    return session, node


def shown(visit: Visit, item: str) -> Shown:
    try:
        _, node = step_of(visit, item)
    except Refusal:
        return Shown(None)
    # A number's value follows its inputs. Only its formula would be overwritten.
    state = node.step.data if is_line(node.step) else node.id
    return Shown(state, titled(node.step.title, node.step.content), node.agent)


def outcome(visit: Visit, form: Form, data: Mapping[str, Any]) -> Outcome:
    session, node = step_of(visit, form.item)
    stale = [one for one in data.get("dependents", ()) if session[one].stale]
    words = f"Revised {node.step.revision_of}. Its new version is {node.id}."
    return Outcome(words, step_details(session, stale), go=followed(form, session, node))


def followed(form: Form, session: Session, node: Node) -> str:
    """A form in a step's panel leads on to the step's new version."""
    return link("session", session.id, node.id) if form.text("_follow") else ""
