"""What the prose formats say about a session and each step, as (name, value) pairs."""

from thoughtlog.adapters.exporters.document import Document, ShownStep
from thoughtlog.adapters.exporters.graph import percent

OUTDATED = "Outdated: something that this answer rests on has changed."
STATE_NOTES = {
    "superseded": "superseded",
    "stale": "stale (it rests on something that changed)",
}


def session_facts(document: Document) -> list[tuple[str, str]]:
    origin = document.forked_from
    return [
        ("Session", document.id),
        *([("Forked from", f"{origin[0]} at position {origin[1]}")] if origin else []),
        ("Steps", str(len(document.steps))),
        ("Updated", document.updated_at),
        ("Log position", str(document.position)),
        *(("Changed elsewhere", change.line) for change in document.changes),
        *(("Code", note.told) for note in document.answer_code if note.state != "broken"),
    ]


def step_facts(step: ShownStep) -> list[tuple[str, str]]:
    facts = {
        "Type": step.kind if step.kind == step.type else f"{step.kind} ({step.type})",
        "Status": STATE_NOTES.get(step.state),
        "Parents": ", ".join(step.parents),
        "Based on": ", ".join(step.based_on),
        "Revises": step.revision_of,
        "Replaced by": step.replaced_by,
        "In conflict with": ", ".join(step.rivals),
        "Confirmed": step.confirmed and f"{step.confirmed} (on {', '.join(step.rests_on)})",
        "Flaws": "; ".join(step.flaws),
        "Code": "; ".join(note.told for note in step.code),
        "Branch": step.branch,
        "Confidence": percent(step),
        "Tool": step.tool,
        "Mode": step.mode,
        "Stage": step.stage,
        "Written by": step.agent,
    }
    return [(name, value) for name, value in facts.items() if value]
