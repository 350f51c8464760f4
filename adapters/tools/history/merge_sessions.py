from functools import partial
from typing import Annotated

from thoughtlog.adapters.tools._guidance import settle
from thoughtlog.kernel import Call, Id, Refusal, Result, Shape, about, tool
from thoughtlog.kernel.wording import counted, one_line
from thoughtlog.projections.anchors.rules import share_anchors
from thoughtlog.projections.provenance.affected import Affected, affected, warn_of_stranded
from thoughtlog.projections.session import rules
from thoughtlog.projections.session.events import Conflict
from thoughtlog.projections.session.fold import SESSION
from thoughtlog.projections.session.merge import Merge, merge, settle_conflicts
from thoughtlog.projections.session.state import Session

_TEXT_LENGTH = 300


class Arguments(Shape, frozen=True):
    session_id: Annotated[Id, about("The session that receives the steps")]
    from_id: Annotated[
        Id | None, about("Its fork, its parent, or another fork of that. `keep` needs none")
    ] = None
    keep: Annotated[tuple[Id, ...], about("Settles conflicts: the ids of the sides that win")] = ()


class Rivalry(Shape, frozen=True):
    node_id: str
    ours: str
    theirs: str
    our_text: str
    their_text: str


class Merged(Result, frozen=True):
    session_id: str
    added: list[str]
    renamed: dict[str, str]
    superseded: list[str]
    confirmed: list[str]
    conflicts: list[Rivalry]
    turned_stale: list[str]
    affected: Affected

    def prose(self) -> str:
        lines = [f"Brought {counted(len(self.added), 'step')} into session {self.session_id}."]
        changes = {
            "Added": self.added,
            "Renamed": [f"{old} to {new}" for old, new in self.renamed.items()],
            "Superseded": self.superseded,
            "Confirmed": self.confirmed,
            "Now stale": self.turned_stale,
        }
        lines += [f"{label}: {', '.join(ids)}." for label, ids in changes.items() if ids]
        lines += self.affected.lines("Stale elsewhere:")
        for one in self.conflicts:
            lines.append(f"Conflict over {one.node_id}. Both versions are active:")
            lines += [f"- {one.ours}: {one.our_text}", f"- {one.theirs}: {one.their_text}"]
        return "\n".join(lines)

    def guidance(self) -> str | None:
        if self.conflicts:
            return (
                "Both versions of each conflict are active. "
                "Call merge_sessions again with `keep`: the id that wins in each."
            )
        return settle(self.affected, *self.turned_stale)


@tool(example={"sessionId": "0b9c6f0e", "fromId": "5d1e22ab"}, idempotent=True, long_reply=True)
def merge_sessions(call: Call, args: Arguments) -> Merged:
    """Bring a fork's new steps, revisions and confirmations home. Where both sides changed one
    step, both versions stay, as a conflict, until you say which to keep. May be repeated."""
    home = rules.find_session(call, args.session_id)
    source = _source(call, args)
    done = _bring(call, home, source, args) if source else settle_conflicts(call, home, args.keep)
    session = call.state(SESSION, home.id)
    touched = [*session.flipped_since(home), *(session[one] for one in done.brought.values())]
    return Merged(
        session_id=session.id,
        added=list(done.brought.values()),
        renamed={old: new for old, new in done.brought.items() if old != new},
        superseded=done.superseded,
        confirmed=done.confirmed,
        conflicts=[_rivalry(session, conflict) for conflict in session.open_conflicts()],
        turned_stale=list(dict.fromkeys(node.id for node in touched if node.stale)),
        affected=affected(call, done.reached),
    )


def _source(call: Call, args: Arguments) -> Session | None:
    """None if there are only conflicts to settle."""
    if args.from_id is None:
        if args.keep:
            return None
        message = "fromId is missing. Give the session to merge, or `keep` to settle a conflict."
        raise Refusal("invalid_argument", message, "fromId")
    try:
        return rules.find_session(call, args.from_id, "fromId")
    except Refusal as refusal:
        if refusal.code != "deleted_session" or not args.keep:
            raise
    call.warn("The session in fromId is deleted, so nothing more was brought from it.")
    return None


def _bring(call: Call, home: Session, source: Session, args: Arguments) -> Merge:
    done = merge(call, home, source, args.keep, partial(share_anchors, call, SESSION.name))
    own = call.state(SESSION, home.id).answer
    if source.answer and source.answer.text != (own and own.text):
        answer = one_line(source.answer.text, _TEXT_LENGTH)
        call.warn(f"Its final answer was not brought; finalize_thinking can give it: {answer}")
    why = f"What cites the steps in {source.id} will not follow revisions of their copies here."
    warn_of_stranded(call, map(source.ref, done.brought), why)
    return done


def _rivalry(session: Session, conflict: Conflict) -> Rivalry:
    sides = (conflict.ours, conflict.theirs)
    texts = (one_line(session[side].step.content, _TEXT_LENGTH) for side in sides)
    return Rivalry(conflict.step, *sides, *texts)
