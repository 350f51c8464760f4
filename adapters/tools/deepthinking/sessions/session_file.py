"""DeepThinking's session object: written by the JSON export, and read by the importer.

A stored thought names some fields differently from a call, and has results among its inputs.
"""

from collections.abc import Mapping
from typing import Any

from thoughtlog.adapters.tools.deepthinking.core import thoughts
from thoughtlog.adapters.tools.deepthinking.core.checking import validation_of
from thoughtlog.adapters.tools.deepthinking.sessions.overview import metrics
from thoughtlog.kernel.log.clock import iso
from thoughtlog.kernel.log.references import Reference, is_outside
from thoughtlog.projections.session import chain
from thoughtlog.projections.session.rules import RESTATED
from thoughtlog.projections.session.state import Node, Session, usual_slot

ORIGINAL = "imported"
"""In the data of an imported step: its id, and whatever was not taken as an argument."""

# By mode, the name of a field in a call, and its name in a stored thought.
STORED_NAMES = {
    "historical": {"historicalEvents": "events", "historicalSources": "sources"},
    "constraint": {"cspConstraints": "constraints"},
}
# By mode, the fields that DeepThinking works out or overwrites itself.
DERIVED = {
    "shannon": ("confidenceFactors",),
    "inductive": ("confidence",),
    "deductive": ("validityCheck", "soundnessCheck"),
    "abductive": ("bestExplanation", "evaluationCriteria"),
    "historical": ("aggregateReliability", "temporalSpan", "patterns"),
    "bayesian": ("posterior", "bayesFactor"),
    "gametheory": ("nashEquilibria", "dominantStrategies"),
    "constraint": ("arcs", "solutionStatus", "solutionCount", "isArcConsistent"),
    "analogical": ("analogyStrength",),
    "synthesis": ("_sourceCoverage",),
    "argumentation": ("fallacies", "argumentStrength"),
    "critique": ("strengthsIdentified", "weaknessesIdentified", "balanceRatio"),
}


def session_object(session: Session) -> dict[str, Any]:
    nodes, mode = thoughts.thoughts(session), thoughts.session_mode(session)
    original = thoughts.data_of(session.nodes[0]).get(ORIGINAL, {})
    return {
        "id": session.id,
        "title": session.title,
        "mode": mode,
        "config": original.get("config", {"modeConfig": {"mode": mode}}),
        "thoughts": [_thought(session, node, count) for count, node in enumerate(nodes, 1)],
        "createdAt": iso(session.created),
        "updatedAt": iso(session.updated),
        "currentThoughtNumber": (nodes and thoughts.number_of(nodes[-1])) or len(nodes),
        "isComplete": thoughts.is_complete(session),
        "metrics": metrics(session),
        "tags": original.get("tags", []),
        "collaborators": original.get("collaborators", []),
    }


def public_id(node: Node) -> str:
    """An imported thought keeps the id that it had, unless that was a step id of ours."""
    original = thoughts.data_of(node).get(ORIGINAL)
    name = str(original.get("id") or node.id) if isinstance(original, Mapping) else node.id
    return name if usual_slot(name) < 0 and RESTATED not in node.step.marks else node.id


def _thought(session: Session, node: Node, count: int) -> dict[str, Any]:
    step, data, result = node.step, thoughts.data_of(node), thoughts.result_of(node)
    number, mode = thoughts.number_of(node) or count, thoughts.mode_of(node)
    own = {
        "id": public_id(node),
        "sessionId": session.id,
        "thoughtNumber": number,
        "totalThoughts": data.get("totalThoughts", number),
        "content": step.content,
        "timestamp": iso(node.time),
        "nextThoughtNeeded": data.get("nextThoughtNeeded", node.kind != "conclusion"),
        "mode": mode,
    }
    computed = result.get("computed", {}) if result else step.result or {}
    derived = {name: computed[name] for name in DERIVED.get(mode, ()) if name in computed}
    fields = derived | _as_stored(mode, data) | dict(data) | _links(session, node)
    found = {
        "validation": validation_of(result, number) if result else {"available": False},
        "computed": computed,
        "proofAnalysis": result.get("proofAnalysis"),
        "superseded": node.superseded or None,
        "stale": node.stale or None,
    }
    found = {name: value for name, value in found.items() if value is not None}
    return own | {name: value for name, value in fields.items() if name not in own} | found


def _links(session: Session, node: Node) -> dict[str, Any]:
    """Its references as thought ids, however the call wrote them."""
    step, links = node.step, dict[str, Any]()
    if step.revision_of:
        links |= {"isRevision": True, "revisesThought": public_id(session[step.revision_of])}
    if step.branch:
        links["branchId"] = step.branch
    if chain.OPENS_BRANCH in step.marks and step.parents and not step.revision_of:
        parent = session[step.parents[0]]
        while thoughts.SWITCH in parent.step.marks:
            parent = session[parent.step.parents[0]]
        links["branchFrom"] = public_id(parent)
    if step.based_on:
        links["dependencies"] = [
            Reference.parse(ref).public if is_outside(ref) else public_id(session[ref])
            for ref in step.based_on
        ]
    return links


def _as_stored(mode: str, data: Mapping[str, Any]) -> dict[str, Any]:
    """A call's fields again, where readers of DeepThinking's files look for them."""
    renamed = STORED_NAMES.get(mode, {})
    stored = {renamed[name]: data[name] for name in renamed if name in data}
    if "nodes" in data or "edges" in data:
        stored["causalGraph"] = {name: data.get(name, []) for name in ("nodes", "edges")}
    if "priorProbability" in data:
        stored["prior"] = {"probability": data["priorProbability"]}
    return stored


def added_by_export(thought: Mapping[str, Any]) -> set[str]:
    """What `session_object` put beside a thought's arguments. Empty if it is not ours."""
    computed = thought.get("computed")
    if not isinstance(computed, Mapping):
        return set()
    mode = str(thought.get("mode"))
    copies = {name: computed.get(name) for name in DERIVED.get(mode, ())}
    copies |= _as_stored(mode, thought)
    added = {name for name, value in copies.items() if thought.get(name) == value}
    return added | {"validation", "computed", "proofAnalysis", "superseded", "stale"}
