from typing import Annotated

from msgspec import UNSET, UnsetType

from thoughtlog.adapters.tools._arguments import SessionId
from thoughtlog.adapters.tools._guidance import settle
from thoughtlog.adapters.tools.graph._replies import Linked, files_soon
from thoughtlog.kernel import Call, Id, Shape, Text, Word, about, tool
from thoughtlog.kernel.wording import listed
from thoughtlog.projections.provenance.affected import Affected, affected
from thoughtlog.projections.session import rules
from thoughtlog.projections.session.events import Step
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.readings import is_line
from thoughtlog.projections.session.state import premises_first


class Arguments(Shape, frozen=True):
    session_id: SessionId
    node_id: Annotated[Id, about("The step")]
    new_content: Annotated[Text, about("The whole text")]
    new_title: Annotated[Text | None, about("Default: the old one")] = None
    based_on: Annotated[tuple[Word, ...] | None, about("Default: the old one")] = None


class Revised(Linked, frozen=True, kw_only=True):
    node_id: str
    revision_of: str
    dependents: list[str]
    recheck_order: list[str] | UnsetType
    """Given where `dependents`, which is breadth first, has a step before one of its premises."""
    affected: Affected
    computed: list[str] | UnsetType = UNSET
    """For a line of `calculate`: its value, and those that were recomputed with it."""

    def prose(self) -> str:
        lines = [f"{self.revision_of} is superseded by {self.node_id}."]
        if self.computed:
            lines.append(f"Computed: {listed(self.computed, 200)}.")
        if self.dependents:
            lines.append(f"Re-check these dependents: {', '.join(self.dependents)}.")
            if self.recheck_order:
                lines.append(f"Premises first, that is: {', '.join(self.recheck_order)}.")
        else:
            lines.append("No steps of this session depend on it.")
        lines += self.affected.lines("Stale elsewhere:")
        return "\n".join([*lines, f"sessionId: {self.session_id}"])

    def guidance(self) -> str:
        return settle(self.affected, *self.dependents) or "Nothing turned stale."


@tool(example={"sessionId": "0b9c6f0e", "nodeId": "n2", "newContent": "Orders peak at 500/s."})
def revise_step(call: Call, args: Arguments) -> Revised:
    """Replace a step that proved wrong. Lists the steps, facts and tasks that go stale."""
    session = rules.find_session(call, args.session_id)
    if is_line((old := rules.find_node(session, args.node_id, "nodeId")).step):
        from thoughtlog.projections.session.lines import revise_line  # loads the evaluator

        if args.new_title:
            call.warn("newTitle was not used: the title of a line is its value.")
        revision = revise_line(call, session, old, args.new_content, args.based_on)
    else:
        step = Step(type="revision", title=args.new_title or "", content=args.new_content)
        if step.content.split() == old.step.content.split():
            step = rules.restated(old.step, step.title, step.content)
        revision = rules.revise_step(call, session.id, old.id, step, based_on=args.based_on)
        if old.step.result and old.step.tool and not step.result:
            call.warn(f"{revision.new.id} is text alone, without what {old.step.tool} computed.")
    dependents = [node.id for node in revision.dependents]
    order = [
        node.id for node in premises_first(call.state(SESSION, session.id), revision.dependents)
    ]
    return Revised(
        session_id=session.id,
        node_id=revision.new.id,
        revision_of=revision.old.id,
        dependents=dependents,
        recheck_order=UNSET if order == dependents else order,
        affected=affected(call, revision.reached),
        computed=[f"{one.title} ({one.id})" for one in revision.computed] or UNSET,
        artifacts=files_soon(call, session),
    )
