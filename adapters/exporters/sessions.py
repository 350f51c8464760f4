"""Converts a stored session to a document."""

import logging
from collections import defaultdict
from functools import partial

from msgspec import structs

from thoughtlog.adapters.exporters.document import Document, ShownStep
from thoughtlog.adapters.exporters.grounds import grounds_of
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.replay import Replay, support_of
from thoughtlog.adapters.exporters.surroundings import surroundings_of
from thoughtlog.adapters.exporters.tables import tables_of, without_repeats
from thoughtlog.adapters.exporters.wording import wording_of
from thoughtlog.kernel import Snapshot
from thoughtlog.kernel.dispatch.definition import Toolbox
from thoughtlog.kernel.figures import Figure, Table
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.references import public
from thoughtlog.projections.provenance.code import CodeNote
from thoughtlog.projections.queries.code import CodeUnder
from thoughtlog.projections.session.state import Node, Session
from thoughtlog.projections.session.view import outside_changes

logger = logging.getLogger(__name__)


class Converted:
    """What is kept of a session's last document, so that the next costs only what has changed."""

    def __init__(self) -> None:
        self.replay = Replay()
        self.steps = Memo()


def document_of(
    snapshot: Snapshot, session: Session, tools: Toolbox, kept: Converted | None = None
) -> Document:
    """`session` must be as `snapshot` has it, since its history is read from there."""
    kept = kept or Converted()
    calls = kept.replay.calls_of(snapshot, session)
    answer, origin, conflicts = session.answer, session.origin, session.open_conflicts()
    rivals: defaultdict[str, list[str]] = defaultdict(list)
    for conflict in conflicts:
        rivals[conflict.ours].append(conflict.theirs)
        rivals[conflict.theirs].append(conflict.ours)
    code = CodeUnder(snapshot)

    def shown(node: Node) -> ShownStep:
        notes = code.step(session, node, beneath=False)
        return kept.steps.part(node.id, _step, tools, node, rivals.get(node.id, []), notes)

    return Document(
        id=session.id,
        title=session.title,
        problem=session.problem,
        created_at=iso(session.created),
        updated_at=iso(session.updated),
        steps=tuple(map(shown, session.nodes)),
        position=calls[-1].position if calls else snapshot.position,
        final_answer=answer.text if answer else None,
        answer_outdated=bool(answer and answer.outdated),
        support=support_of(session),
        calls=calls,
        forked_from=(origin.session, origin.position) if origin else None,
        conflicts=tuple(conflicts),
        changes=outside_changes(snapshot, session),
        grounds=grounds_of(snapshot, session),
        surroundings=partial(surroundings_of, snapshot, session),
        answer_code=code.answer(session, beneath=False),
    )


def _step(tools: Toolbox, node: Node, rivals: list[str], code: tuple[CodeNote, ...]) -> ShownStep:
    step = node.step
    bare = ShownStep(
        id=step.id,
        type=step.type,
        kind=node.kind,
        title=step.title,
        content=step.content,
        created_at=iso(node.time),
        parents=step.parents,
        based_on=public(step.based_on),
        branch=step.branch,
        confidence=step.confidence,
        superseded=node.superseded,
        revision_of=step.revision_of,
        replaced_by=node.replaced_by,
        rivals=tuple(rivals),
        stale=node.stale,
        agent=node.agent,
        position=node.position,
        tool=step.tool,
        mode=step.mode,
        stage=step.stage,
        data=step.data,
        result=step.result,
        flaws=step.flaws,
        code=code,
        confirmed=node.confirmation.reason if node.confirmation else None,
        rests_on=public(node.supports) if node.confirmation or _was_handed_over(node) else (),
    )
    if not (figures := _figures(node, tools)):
        return bare
    return structs.replace(bare, figures=without_repeats(figures, wording_of(bare).finding))


def _was_handed_over(node: Node) -> bool:
    """Whether it has come to rest on a later version of a number, with the same value."""
    return not {*node.supports} <= {*node.step.parents, *node.step.based_on}


def _figures(node: Node, tools: Toolbox) -> tuple[Figure, ...]:
    step = node.step
    tool = tools.find(step.tool) if step.tool and (step.data or step.result) else None
    own: tuple[Figure, ...] = ()
    if tool and tool.figures:
        try:
            own = tuple(tool.figures(step.data or {}, step.result or {}))
        except Exception:
            # An imported step, or one from another release, may hold what the tool does not expect.
            logger.debug("%s could not draw step %s", step.tool, step.id, exc_info=True)
    has_tables = any(isinstance(figure, Table) for figure in own)
    return own if has_tables else (*own, *tables_of(step.result, "Result"))
