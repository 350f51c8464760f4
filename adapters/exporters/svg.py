"""Paints drawings as SVG, for the format and for the viewer."""

from collections.abc import Collection, Iterable
from html import escape

from thoughtlog.adapters.exporters import drawing as draw
from thoughtlog.adapters.exporters.drawing import Curve, Drawing, Shape, Text
from thoughtlog.adapters.exporters.layout.geometry import Point
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.palette import KINDS, SURFACES
from thoughtlog.adapters.exporters.text import ems

HEADING_SIZE = 16

_SHAPES = """
.graph{font-family:Inter,"Helvetica Neue",Helvetica,Arial,"Liberation Sans",sans-serif}
.graph .kind,.graph .title,.graph .heading{font-weight:600}
.graph .kind,.graph .tip,.graph .band{fill:currentColor}
.graph .band{fill-opacity:.07}
.graph .frame{stroke-width:1.2}
.graph .card .frame{stroke:currentColor;stroke-opacity:.6}
.graph .wire{fill:none;stroke:currentColor;stroke-width:1.5}
.graph .dashed .wire{stroke-dasharray:5 4}
.graph .sign .plate{stroke:currentColor}
.graph .badge{display:none}
.graph .stale .if-stale,.graph .superseded .if-superseded{display:inline}
.graph .card.stale .frame{stroke-width:2.4;stroke-opacity:1;stroke-dasharray:2 4;
stroke-linecap:round}
.graph .card.superseded .frame{stroke-dasharray:7 5;fill-opacity:.3}
.graph .superseded>text{opacity:.72}
.graph .superseded .band{display:none}
.graph .superseded .title{text-decoration:line-through}
.graph .marked .frame{stroke-width:2.4}
"""
_COLOURS = """
{scope} .ground{{fill:{ground}}}
{scope} .frame{{fill:{card};stroke:{line}}}
{scope} .title,{scope} .label,{scope} .heading{{fill:{ink}}}
{scope} .body,{scope} .meta{{fill:{muted}}}
{scope} .edge{{color:{line}}}
{scope} .plate{{fill:{ground}}}
{scope} .edge.revision{{color:{warning}}}
{scope} .edge.confirmed{{color:{conclusion}}}
{scope} .marked .frame{{stroke:{accent}}}
{scope} .card.stale .frame,{scope} .amiss .frame{{stroke:{warning}}}
{scope} .amiss .meta{{fill:{warning}}}
{scope} .card.superseded .frame{{stroke:{muted}}}
{scope} .if-stale rect{{fill:{warning}}}
{scope} .if-superseded rect{{fill:{muted}}}
{scope} .badge text{{fill:{card}}}
"""


def colour_rules(theme: int, scope: str) -> str:
    """Colours are written out, because drawing programs do not read CSS variables."""
    surfaces = {name: pair[theme] for name, pair in (SURFACES | KINDS).items()}
    kinds = "".join(f"{scope} .k-{kind}{{color:{pair[theme]}}}" for kind, pair in KINDS.items())
    return _COLOURS.format(scope=scope, **surfaces) + kinds


def shape_rules() -> str:
    sizes = [*draw.FONT_SIZES.items(), ("heading", HEADING_SIZE)]
    return _SHAPES + "".join(f".graph .{name}{{font-size:{px}px}}" for name, px in sizes)


def picture(drawing: Drawing, once_stale: Collection[str] = (), memo: Memo | None = None) -> str:
    """An `<svg>` for a page, which supplies the styles."""
    return f"<svg {frame(drawing.width, drawing.height)}>{paint(drawing, once_stale, memo)}</svg>"


def frame(width: float, height: float) -> str:
    """The attributes of an `<svg>` of this size."""
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'class="graph" {size} viewBox="0 0 {width:.0f} {height:.0f}"'


def paint(drawing: Drawing, once_stale: Collection[str] = (), memo: Memo | None = None) -> str:
    """The drawing's elements, one on each line, which is how the dashboard tells what changed.

    Steps in `once_stale` carry a hidden badge for a replay to show.
    """
    memo = memo or Memo()
    lines = [memo.part(curve.arc, _curve, curve) for curve in drawing.curves]
    for shape in drawing.shapes:
        was_stale = shape.vertex.step is not None and shape.vertex.step.id in once_stale
        lines.append(memo.part(shape.stands_in or shape.vertex.key, _shape, shape, was_stale))
    return "".join(lines)


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_number(x)} {_number(y)}" for x, y in points)


def _text(text: Text) -> str:
    anchor = "" if text.anchor == "start" else f' text-anchor="{text.anchor}"'
    place = f'x="{_number(text.x)}" y="{_number(text.y)}"{anchor}'
    return f'<text class="{text.style}" {place}>{escape(text.text, quote=False)}</text>'


def _curve(curve: Curve) -> str:
    arc, (points, label_centre) = curve.arc, curve.route
    inner = f'<path class="wire" d="M{_points(points[:1])}C{_points(points[1:])}"/>'
    if arc.directed:
        inner += f'<path class="tip" d="M{_points(draw.arrowhead(curve.route))}z"/>'
    if label_centre:
        x, y = label_centre
        width = max(16, ems(curve.label) * draw.FONT_SIZES["meta"] + 6)
        corner = f'x="{x - width / 2:.0f}" y="{y - 8:.0f}"'
        inner += f'<rect class="plate" {corner} width="{width:.0f}" height="16" rx="8"/>'
        inner += _text(Text(x, y + 3.5, curve.label, "meta", "middle"))
    classes = f"edge {arc.relation}{' dashed' * arc.dashed}{' sign' * (len(curve.label) == 1)}"
    return f'<g class="{classes}" data-from="{arc.source}" data-to="{arc.target}">{inner}</g>\n'


def _shape(shape: Shape, was_stale: bool) -> str:
    vertex, rect = shape.vertex, shape.rect
    size = f'width="{rect.width:.0f}" height="{rect.height:.0f}" rx="{draw.corner_radius(shape):g}"'
    corners = draw.corners(shape)
    outline = f'<polygon points="{_points(corners)}"' if corners else f"<rect {size}"
    inner = f'{outline} class="frame"/>'
    badges = ""
    if shape.stands_in:
        classes = "tag amiss" if vertex.ground and vertex.ground.state else "tag"
        identity = f'class="{classes}" data-from="{vertex.key}" data-to="{shape.stands_in.target}"'
    elif step := vertex.step:
        kind = step.kind if step.kind in KINDS else "root"
        identity = f'class="{f"card k-{kind} {step.state}".rstrip()}" data-key="{vertex.key}"'
        inner += f'<rect class="band" {size}/>'
        if step.stale or was_stale:
            badges += _badge(shape, "stale")
        if step.superseded:
            badges += _badge(shape, "superseded")
    else:
        identity = f'class="node{" marked" * vertex.marked}"'
    inner += "".join(map(_text, shape.texts)) + badges
    return f'<g {identity} transform="translate({_points([(rect.x, rect.y)])})">{inner}</g>\n'


def _badge(shape: Shape, state: str) -> str:
    rect, words = draw.badge(shape, state)
    box = f'x="{rect.x:.0f}" y="{rect.y:.0f}" width="{rect.width:.0f}" height="{rect.height:.0f}"'
    return f'<g class="badge if-{state}"><rect {box} rx="8.5"/>{_text(words)}</g>'
