"""A session laid out as cards."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from thoughtlog.adapters.exporters import drawing as draw
from thoughtlog.adapters.exporters.document import ShownStep
from thoughtlog.adapters.exporters.drawing import Curve, Drawing, Shape, Style, Text
from thoughtlog.adapters.exporters.graph import Arc, Graph, Vertex, percent
from thoughtlog.adapters.exporters.layout.geometry import Box, Link
from thoughtlog.adapters.exporters.layout.growing import Places
from thoughtlog.adapters.exporters.layout.placing import arrange
from thoughtlog.adapters.exporters.layout.ranking import assign_ranks
from thoughtlog.adapters.exporters.markup import plain_text
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.numbers import number_of
from thoughtlog.adapters.exporters.text import ems, wrap
from thoughtlog.adapters.exporters.wording import Wording, wording_of
from thoughtlog.kernel.wording import counted

PADDING = 13
LINE_HEIGHT = 17
# A link across more ranks than this is hard to follow and costs a slot in each. It is drawn as a
# tag that names its source, just above its target.
LONGEST_LINK = 9
_MOST_READ = 2_000
_TAG_EMS = 15
_BARE_BREAK = re.compile(r"(?<=[\w)%])[ \r]*\n\s*(?:[-*•] )?")


def draw_flow(graph: Graph, places: Places | None = None, memo: Memo | None = None) -> Drawing:
    """Steps as cards, top down, with the versions of a step side by side."""
    memo = memo or Memo()
    vertices = {vertex.key: vertex for vertex in graph.vertices}
    rows = _version_rows(graph)
    inner = [arc for arc in graph.arcs if vertices[arc.source].step]
    most_per_rank = max(9, round(1.3 * math.sqrt(len(vertices))), len(vertices) // 9)
    ranks = assign_ranks(rows, [(arc.source, arc.target) for arc in inner], most_per_rank)
    steps = [vertex.step for vertex in graph.vertices if vertex.step]
    by_id = {step.id: step for step in steps}
    wordings = {
        step.id: memo.part(step.id, _on_card, step, by_id.get(step.revision_of or ""))
        for step in steps
    }
    width, lines = _card_size(
        max(Counter(ranks.values()).values(), default=1), list(wordings.values()), memo
    )
    # One author's name on every card would say nothing.
    names_authors = len({step.agent for step in steps}) > 1
    has_foot = names_authors or any(map(_origin, steps))
    height = 35 + LINE_HEIGHT * (lines + has_foot)
    boxes = [[Box(key, width, height) for key in row] for row in rows]
    beside = {pair for row in rows for pair in pairwise(row)}

    links: list[Link] = []
    tags: dict[str, tuple[Arc, list[Text]]] = {}
    for arc in graph.arcs:
        source = vertices[arc.source]
        span = abs(ranks[arc.target] - ranks[arc.source]) if source.step else math.inf
        is_sideways = arc.relation == "revision" and (arc.source, arc.target) in beside
        if is_sideways or 0 < span <= LONGEST_LINK:
            links.append(Link(arc.source, arc.target))
            continue
        key = f"tag {arc.source} {arc.target} {arc.relation}"
        across, down, texts = _tag(source)
        tags[key] = arc, texts
        ranks[key] = ranks[arc.target] - 1
        boxes.append([Box(key, across, down, trailing=True)])
        links.append(Link(key, arc.target))

    layout = arrange(boxes, links, ranks, rank_gap=36, places=places)
    form = width, lines, names_authors
    shapes = [
        Shape(
            vertex,
            layout.rects[vertex.key],
            memo.part(step.id, _card_texts, step, wordings[step.id], *form),
        )
        for vertex in graph.vertices
        if (step := vertex.step)
    ]
    for key, (arc, texts) in tags.items():
        shapes.append(Shape(vertices[arc.source], layout.rects[key], texts, arc))
    curves = [Curve(arc, route) for arc, route in zip(graph.arcs, layout.routes, strict=True)]
    return Drawing(graph.title, shapes, curves, layout.width, layout.height)


def _tag(source: Vertex) -> tuple[int, int, list[Text]]:
    """Width, height and lines. A far step goes by its id, and a ground by its kind and words."""
    lines: list[tuple[str, Style]]
    if source.step:
        lines = [("".join(wrap(source.step.id, 16, 1)) or "?", "meta")]
    else:
        is_code = source.ground and source.ground.kind == "code"
        label = source.label.rpartition("/")[2] if is_code else source.label
        lines = [(source.note, "meta")]
        lines += [(line, "label") for line in wrap(label, _TAG_EMS, 2)]
    width = round(max(ems(line) * draw.FONT_SIZES[style] for line, style in lines)) + 20
    texts = [
        Text(width / 2, 15 * row, line, style, "middle")
        for row, (line, style) in enumerate(lines, 1)
    ]
    return width, 7 + 15 * len(lines) + (len(lines) > 1), texts


def _on_card(step: ShownStep, earlier: ShownStep | None) -> Wording:
    """Its words without Markdown's marks. A number leads with its value."""
    if number := number_of(step, earlier):
        rows = [*number.spread, ("Was", number.was), ("Note", number.note)]
        rows += [("Formula", number.formula)] * (number.formula != number.value)
        return Wording(number.headline, "", "", [row for row in rows if row[1]][:3])
    wording = wording_of(step)
    fields = [(name, plain_text(text[:_MOST_READ])) for name, text in wording.fields]
    return wording._replace(text=plain_text(wording.text[:_MOST_READ]), fields=fields)


def _version_rows(graph: Graph) -> list[list[str]]:
    """Each step followed by its revisions. A rival revision, from an import, starts a new row."""
    replaces = {arc.target: arc.source for arc in graph.arcs if arc.relation == "revision"}
    rows: list[list[str]] = []
    ending_in: dict[str, list[str]] = {}
    for vertex in graph.vertices:
        if vertex.step:
            row = ending_in.pop(replaces.get(vertex.key, ""), [])
            if not row:
                rows.append(row)
            row.append(vertex.key)
            ending_in[vertex.key] = row
    return rows


def _card_size(widest_rank: int, wordings: list[Wording], memo: Memo) -> tuple[int, int]:
    """Width and lines of text: no more than the text needs, and less in a graph that is wide."""
    most = 4 if any(one.fields or one.finding for one in wordings) else 3
    sizes = [(216, 4), (290, most), (420, most)][: 1 + (widest_rank <= 4) + (widest_rank <= 2)]

    def texts(width: int, lines: int) -> Iterator[list[tuple[str, Style]]]:
        return (memo.part((n, width), _lines, one, width, lines) for n, one in enumerate(wordings))

    for width, lines in sizes:
        if not any(line.endswith("…") for text in texts(width, lines) for line, _ in text):
            break
    return width, max(map(len, texts(width, lines)), default=1)


def _origin(step: ShownStep) -> str:
    if step.branch:
        return f"↳ {step.branch}"
    # A stage is often the step's title as well.
    name = (step.stage or step.mode or "").replace("_", " ")
    return "" if name.lower() in step.title.lower() else name


def _card_texts(
    step: ShownStep, wording: Wording, width: float, lines: int, names_author: bool
) -> list[Text]:
    room = width - 2 * PADDING
    small = draw.FONT_SIZES["meta"]
    kind = f"{step.kind}, revised" if step.revision_of and step.kind != "revision" else step.kind
    flaws = f" · {counted(len(step.flaws), 'flaw')}" if step.flaws else ""
    rivals = f" · or {step.rivals[0]}?" if step.rivals else ""
    heading = wrap(f"{step.id} · {kind}{rivals}{flaws}", (room - 32) / small / draw.BOLD, 1)
    texts = [Text(PADDING, 20, line, "kind") for line in heading]
    texts += [
        Text(PADDING, 40 + LINE_HEIGHT * index, line, style)
        for index, (line, style) in enumerate(_lines(wording, width, lines))
    ]
    if confidence := percent(step):
        texts.append(Text(width - PADDING, 20, confidence, "meta", "end"))
    foot = 42 + LINE_HEIGHT * lines
    author = wrap(step.agent, room * 0.45 / small, 1) if names_author else []
    texts += [Text(width - PADDING, foot, line, "meta", "end") for line in author]
    left_over = room / small - sum(map(ems, author)) - 1
    return texts + [Text(PADDING, foot, line, "meta") for line in wrap(_origin(step), left_over, 1)]


def _lines(wording: Wording, width: float, most: int) -> list[tuple[str, Style]]:
    room = width - 2 * PADDING
    title = wrap(wording.headline, room / draw.FONT_SIZES["title"] / draw.BOLD, 2)
    across, free = room / draw.FONT_SIZES["body"], most - len(title)
    found = wrap(f"→ {wording.finding}", across, min(2, free - 1)) if wording.finding else []
    parts: dict[Style, list[str]] = {
        "title": title,
        "body": _body(wording, across, free - len(found)),
        "label": found,
    }
    return [(line, style) for style, lines in parts.items() for line in lines]


def _body(wording: Wording, width: float, most_lines: int) -> list[str]:
    named = [f"{name}: {text}" for name, text in wording.fields]
    if not wording.text and len(named) <= most_lines:
        return [line for text in named for line in wrap(text, width, 1)]
    if wording.text == wording.headline:
        return []
    # A line break that falls within a card's line would run two sentences or items together.
    start = (wording.text or "\n".join(named)[:_MOST_READ]).strip()
    return wrap(_BARE_BREAK.sub(" · ", start) if "\n" in start else start, width, most_lines)
