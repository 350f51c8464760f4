"""Steps are grounds, and rest on grounds."""

from collections.abc import Iterable, Iterator

from thoughtlog.kernel import Call
from thoughtlog.kernel.log.references import Reference
from thoughtlog.projections.provenance.protocol import Dependent, Ground, Resting, Standing
from thoughtlog.projections.provenance.spread import Reached, spread
from thoughtlog.projections.session.earlier import outdated
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.lookup import LAST_SESSION, find_step
from thoughtlog.projections.session.state import Session


class Steps(Ground, Dependent):
    projection, kind, per_project = SESSION, "", False

    def find(self, call: Call, given: str, field: str) -> str:
        """A bare `n4` is a step of the session that the connection last wrote."""
        return str(find_step(call, given, call.memo.get(LAST_SESSION), field))

    def standing(self, state: Session, item: str) -> Standing | None:
        if (node := state.node(item)) is None:
            return None
        # A version that was only repeated stands or falls with the one that repeats it.
        step, held = node.step, state.holder(node)
        status = "superseded" if held.superseded else "active"
        said = (node.kind, step.title, step.content, node.agent, held.supports)
        deleted = state.deleted_at is not None
        return Standing(*said, status, held.stale, step.revision_of, node.replaced_by, deleted)

    def flipped(self, key: str, before: Session, after: Session) -> list[str]:
        nodes = after.flipped_since(before)
        changed = (
            node
            for node in nodes
            if node.step.outcome
            and ((old := before.node(node.id)) is None or old.sound != after.holder(node).sound)
        )
        nodes += [earlier for node in changed for earlier in after.held_by(node)]
        return [self.ref(key, node.id) for node in nodes]

    def resting_on(self, state: Session, key: str, ref: str, seen: set[str]) -> Iterator[Resting]:
        reached = [ref]
        for node in state.descendants([ref], seen):
            reached += [node.id] * (not node.superseded)
            own, listed = state.ref(node.id), state.deleted_at is None and not node.superseded
            yield Resting("step", own, node.step.title, node.supports, own, listed)
        answer = state.answer if state.deleted_at is None else None
        # One that names no grounds rests on the whole session.
        if answer and not set(answer.based_on or reached[1:]).isdisjoint(reached):
            yield Resting("answer", key, answer.text, answer.based_on)

    def is_stale(self, state: Session, item: Resting) -> bool:
        if item.kind == "answer":
            return bool(state.answer and state.answer.outdated)
        return state[Reference.parse(item.name).item].stale


LINKS = Steps()


def spread_since(call: Call, before: Session, superseded: Iterable[str] = ()) -> list[Reached]:
    """Pass on what has changed in a session.

    Gives what rests on any version of the steps `superseded`, or on what was built on them.
    """
    session = call.state(SESSION, before.id)
    ids = outdated(call, session, list(superseded))
    return spread(call, LINKS.flipped(session.id, before, session), list(map(session.ref, ids)))
