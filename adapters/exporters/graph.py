"""A session and its computed diagrams as plain graphs, for the formats that draw.

Keys are ours and match `[a-z][a-z0-9_]*`, so users' text never becomes an identifier.
"""

import re
from typing import Literal

from msgspec import Struct

from thoughtlog.adapters.exporters.document import Document, ShownStep
from thoughtlog.adapters.exporters.grounds import ShownGround, StepGrounds
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.text import printable_line
from thoughtlog.kernel.figures import Diagram, Direction, Shape
from thoughtlog.kernel.log.references import Reference, short_ref

Relation = Literal["parent", "basedOn", "confirmed", "revision", "structure"]


class Vertex(Struct, frozen=True):
    key: str
    label: str
    note: str = ""
    shape: Shape = "box"
    marked: bool = False
    step: ShownStep | None = None
    # A fact, code or a step outside this session, by its public reference.
    reference: str | None = None
    ground: ShownGround | None = None

    @property
    def state(self) -> str:
        return self.step.state if self.step else ""


class Arc(Struct, frozen=True):
    source: str
    target: str
    relation: Relation
    label: str = ""
    dashed: bool = False
    directed: bool = True


class Graph(Struct, frozen=True):
    key: str
    title: str
    vertices: tuple[Vertex, ...]
    arcs: tuple[Arc, ...]
    direction: Direction = "down"
    # The key of the step that computed it.
    origin: str = ""


def keys_of(document: Document) -> dict[str, str]:
    """Each step's key. It is the id, unless an imported file named its steps otherwise."""
    return {
        step.id: step.id if re.fullmatch("n[0-9]+", step.id) else f"s{index}"
        for index, step in enumerate(document.steps)
    }


def flow(document: Document, memo: Memo | None = None) -> Graph:
    """The steps, with an arc from each thing that a step rests on or replaces."""
    keys, memo = keys_of(document), memo or Memo()
    vertices = [memo.part(step.id, _step_vertex, keys[step.id], step) for step in document.steps]
    outside: dict[str, Vertex] = {}
    arcs: list[Arc] = []
    for step in document.steps:
        key = keys[step.id]
        sources = {keys[parent] for parent in step.parents if parent in keys}
        arcs += [
            Arc(keys[parent], key, "parent")
            for parent in dict.fromkeys(step.parents)
            if parent in keys and parent != step.id
        ]
        cited = document.grounds.get(step.id, StepGrounds())
        grounds = {one.ref: one for one in (*cited.former, *cited.current)}
        for reference in dict.fromkeys(step.based_on + step.rests_on):
            source = keys.get(Reference.parse(reference).within(document.id))
            ground = grounds.get(reference)
            if source is None:
                vertex = _ground_vertex(f"x{len(outside) + 1}", reference, ground)
                source = outside.setdefault(ground.stored if ground else reference, vertex).key
            if source != key and source not in sources:
                is_first = reference in step.based_on or (ground and ground.is_named)
                relation: Relation = "basedOn" if is_first else "confirmed"
                label = "basis for" if is_first else "still supports"
                arcs.append(Arc(source, key, relation, label, dashed=True))
        if step.revision_of in keys and step.revision_of != step.id:
            arcs.append(Arc(keys[step.revision_of], key, "revision", "revised to", dashed=True))
    vertices += outside.values()
    return Graph("session", printable_line(document.title), tuple(vertices), tuple(arcs))


def _ground_vertex(key: str, reference: str, ground: ShownGround | None) -> Vertex:
    label = ground.label if ground else short_ref(reference)
    note = ground.note if ground else Reference.parse(reference).kind or "another session"
    return Vertex(
        key, printable_line(label, 120), note, "round", reference=reference, ground=ground
    )


def _step_vertex(key: str, step: ShownStep) -> Vertex:
    facts = (step.kind, step.branch and f"branch {step.branch}", percent(step), step.state)
    note = ", ".join(fact for fact in facts if fact)
    return Vertex(
        key, printable_line(f"{step.id}: {step.title}", 120), printable_line(note), step=step
    )


def percent(step: ShownStep) -> str:
    return "" if step.confidence is None else f"{step.confidence:.0%}"


def structure(
    diagram: Diagram, key: str = "figure", title: str | None = None, origin: str = ""
) -> Graph:
    vertices: dict[str, Vertex] = {}
    for index, node in enumerate(diagram.nodes):
        label, note = printable_line(node.label), printable_line(node.note)
        vertices.setdefault(node.id, Vertex(f"{key}_{index}", label, note, node.shape, node.marked))
    arcs = tuple(
        Arc(
            vertices[edge.source].key,
            vertices[edge.target].key,
            "structure",
            printable_line(edge.label, 60),
            edge.dashed,
            edge.directed,
        )
        for edge in diagram.edges
        if edge.source in vertices and edge.target in vertices
    )
    name = printable_line(title or diagram.title)
    return Graph(key, name, tuple(vertices.values()), arcs, diagram.direction, origin)


def structures(document: Document) -> list[Graph]:
    """Every diagram that a step computed, titled with that step's id."""
    keys = keys_of(document)
    return [
        structure(figure, f"{keys[step.id]}_f{index}", f"{step.id}: {figure.title}", keys[step.id])
        for step in document.steps
        for index, figure in enumerate(step.figures)
        if isinstance(figure, Diagram) and figure.nodes
    ]
