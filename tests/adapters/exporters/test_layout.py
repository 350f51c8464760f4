import random
from itertools import combinations, pairwise
from math import dist

import pytest
from msgspec import structs

from tests.adapters.exporters.documents import awkward, document, step, tangle
from thoughtlog.adapters.exporters.cards import draw_flow
from thoughtlog.adapters.exporters.drawing import arrowhead
from thoughtlog.adapters.exporters.graph import flow, structure
from thoughtlog.adapters.exporters.layout.growing import Places
from thoughtlog.adapters.exporters.structures import draw_network, draw_structure, draw_within
from thoughtlog.adapters.exporters.text import ems, wrap
from thoughtlog.kernel.figures import Diagram, Edge, Node


def random_diagram(seed):
    """It has cycles, self-loops, repeated edges and loose nodes."""
    draw = random.Random(seed)
    shapes = ("box", "round", "diamond", "hexagon")
    nodes = [Node(str(n), "word " * draw.randint(1, 9), shape=shapes[n % 4]) for n in range(10)]
    ends = [(str(draw.randrange(10)), str(draw.randrange(10))) for _ in range(14)]
    edges = [Edge(a, b, draw.choice(("", "0.25"))) for a, b in ends]
    return Diagram("", tuple(nodes), tuple(edges), ("down", "right")[seed % 2])


def fishbone(causes):
    """`causes` counts those of each category."""
    draw = random.Random(1)
    ends = [(f"{n}", "problem") for n in range(len(causes))]
    ends += [(f"{n}.{m}", f"{n}") for n, count in enumerate(causes) for m in range(count)]
    names = ["problem", *(name for name, _ in ends)]
    nodes = tuple(Node(name, "word " * draw.randint(1, 12)) for name in names)
    return Diagram("", nodes, tuple(Edge(*pair) for pair in ends), "fishbone")


@pytest.fixture(scope="module")
def drawings():
    star = document(step(1), *(step(n, 1) for n in range(2, 130)))
    sessions = [awkward(), star, *(tangle(size, seed=size) for size in (8, 25, 60, 90))]
    diagrams = [draw_structure(structure(random_diagram(seed))) for seed in range(12)]
    diagrams += [draw_network(structure(random_diagram(seed))) for seed in range(4)]
    diagrams += [draw_structure(structure(fishbone(x))) for x in ([0], [1, 6], [3, 0, 5, 2, 1])]
    return [draw_flow(flow(one)) for one in sessions] + diagrams + grown(tangle(66, seed=3), 60)


def grown(whole, first):
    """A drawing after each step, from the `first`."""
    places, sizes = Places(), range(first, len(whole.steps) + 1)
    parts = (structs.replace(whole, steps=whole.steps[:size]) for size in sizes)
    return [draw_flow(flow(part), places) for part in parts]


def along(route):
    points = route.points
    for start in range(0, len(points) - 1, 3):
        for t in (0.1, 0.3, 0.5, 0.7, 0.9):
            weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)
            pairs = list(zip(weights, points[start : start + 4], strict=True))
            yield tuple(sum(w * point[axis] for w, point in pairs) for axis in (0, 1))


def inside(point, rect, margin=0.0):
    return (
        rect.x - margin < point[0] < rect.x + rect.width + margin
        and rect.y - margin < point[1] < rect.y + rect.height + margin
    )


def test_no_shapes_overlap_or_leave_the_drawing(drawings):
    for drawing in drawings:
        rects = [shape.rect for shape in drawing.shapes]
        for a, b in combinations(rects, 2):
            apart_across = a.x + a.width < b.x or b.x + b.width < a.x
            assert apart_across or a.y + a.height < b.y or b.y + b.height < a.y
        assert all(0 < r.x < drawing.width - r.width for r in rects)
        assert all(0 < r.y < drawing.height - r.height for r in rects)


@pytest.mark.slow
def test_no_edge_runs_behind_a_shape(drawings):
    for drawing in drawings:
        rects = [shape.rect for shape in drawing.shapes]
        for curve in drawing.curves:
            assert not any(inside(point, rect) for point in along(curve.route) for rect in rects)


def test_each_edge_joins_its_two_ends(drawings):
    for drawing in drawings:
        own = {shape.vertex.key: shape.rect for shape in drawing.shapes if not shape.stands_in}
        tags = {shape.stands_in: shape.rect for shape in drawing.shapes if shape.stands_in}
        for arc, route, _ in drawing.curves:
            assert inside(route.points[0], tags.get(arc) or own[arc.source], margin=1)
            # A fishbone's causes lead to the bone of their category.
            if arc.target.endswith("_0") or route.points[0] != route.points[1]:
                assert inside(route.points[-1], own[arc.target], margin=1)
            else:
                [bone] = (one.route for one in drawing.curves if one.arc.source == arc.target)
                start, end, joint = bone.points[0], bone.points[3], route.points[-1]
                assert dist(start, joint) + dist(joint, end) < dist(start, end) + 0.1


def test_no_arrowhead_is_hidden_under_the_shape_that_it_points_at(drawings):
    for drawing in drawings:
        rects = [shape.rect for shape in drawing.shapes]
        barbs = [point for curve in drawing.curves for point in arrowhead(curve.route)[1:]]
        assert not any(inside(barb, rect) for barb in barbs for rect in rects)


def test_a_new_step_moves_only_cards_of_its_own_rank_until_the_graph_is_a_tenth_larger():
    tree = document(step(1), *(step(n, n // 2) for n in range(2, 47)))
    *added_to, begun_again = grown(tree, 41)
    for before, after in pairwise(added_to):
        *old, new = (shape.rect for shape in after.shapes)
        rows = zip((shape.rect for shape in before.shapes), old, strict=True)
        # Straightening a link may take a few pixels.
        assert all(dist(was, now) < 10 for was, now in rows if now.y != new.y)
    assert begun_again == draw_flow(flow(tree))


def test_a_fishbone_has_its_categories_on_both_sides_of_a_spine():
    drawing = draw_structure(structure(fishbone([2, 2, 1])))
    head, *bones = (shape.rect for shape in drawing.shapes[:4])
    assert [bone.y < head.y for bone in bones] == [True, False, True]
    assert all(shape.rect.x + shape.rect.width < head.x for shape in drawing.shapes[1:])
    assert {curve.route.points[3][1] for curve in drawing.curves[:3]} == {head.y + head.height / 2}


def test_a_fishbone_that_is_no_tree_is_drawn_in_layers():
    tree = fishbone([2, 2])
    looped = structs.replace(tree, edges=(*tree.edges, Edge("problem", "0.0")))
    layered = structs.replace(looped, direction="right")
    assert draw_structure(structure(looped)) == draw_structure(structure(layered))


def test_a_network_spreads_out_from_its_hub_whichever_way_its_arrows_point():
    ring = [Edge(str(n), str((n + 1) % 8)) for n in range(8)]
    diagram = Diagram("", tuple(Node(str(n), "") for n in range(8)), tuple(ring))
    tops = [shape.rect.y for shape in draw_network(structure(diagram)).shapes]
    assert [sorted(set(tops)).index(top) for top in tops] == [0, 1, 2, 3, 4, 3, 2, 1]


def test_a_diagram_too_wide_for_its_place_is_turned():
    nodes = tuple(Node(str(n), "A long enough label") for n in range(6))
    edges = tuple(Edge(str(n), str(n + 1)) for n in range(5))
    chain = structure(Diagram("", nodes, edges, "right"))
    assert draw_within(chain, 480).width < 480 < draw_within(chain, 2000).width


def test_cards_are_no_larger_than_their_text_needs():
    def size(content):
        return draw_flow(flow(document(step(1), step(2, 1, content=content)))).shapes[0].rect[2:]

    assert size("Short") < size("word " * 14) < size("word " * 99)


def test_no_two_edges_of_a_session_share_a_point(drawings):
    for drawing in drawings[:6]:
        stops = [point for curve in drawing.curves for point in curve.route.points[::3]]
        assert len(stops) == len(set(stops))


def test_a_tree_is_drawn_without_crossings_and_in_the_order_written():
    tree = document(step(1), *(step(n, n // 2) for n in range(2, 16)))
    rects = [shape.rect for shape in draw_flow(flow(tree)).shapes]
    assert rects == sorted(rects, key=lambda rect: (rect.y, rect.x))


def test_a_revision_sits_beside_what_it_replaces():
    revised = document(step(1), step(2, 1), step(3, 1), step(4, 1, revision_of="n2"))
    _, old, other, new = (shape.rect for shape in draw_flow(flow(revised)).shapes)
    assert old.y == new.y
    assert old.x < new.x < other.x


def test_links_to_a_far_step_become_tags_so_the_drawing_stays_narrow():
    drawing = draw_flow(flow(document(step(1), *(step(n, n - 1, 1) for n in range(2, 400)))))
    assert {shape.texts[0].text for shape in drawing.shapes if shape.stands_in} == {"n1"}
    assert len(drawing.curves) == 2 * 398 - 1
    assert drawing.width < 1200


@pytest.mark.parametrize("text", ["word " * 50, "W" * 90, "中文" * 40, "a " + "b" * 70, "🎉" * 50])
def test_wrapped_lines_fit_and_say_when_text_is_left_over(text):
    lines = wrap(text, 12, 3)
    assert len(lines) == 3
    assert all(6 < ems(line) <= 12 for line in lines)
    assert lines[-1].endswith("…")
    assert "".join(wrap(text, 12, 99)).replace(" ", "") == text.replace(" ", "")
