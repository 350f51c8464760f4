"""Draws a session in the terminal: a row for each step, and a lane for each edge still open."""

import shutil
from collections import defaultdict
from collections.abc import Iterator

import click

from thoughtlog.adapters.cli.escaping import printable
from thoughtlog.adapters.cli.output import say_styled
from thoughtlog.kernel.log.references import short_ref
from thoughtlog.kernel.wording import counted, one_line, titled
from thoughtlog.projections.session.state import Node, Session

_MOST_LANES = 12
_COLOURS = {
    "root": "bright_white",
    "hypothesis": "magenta",
    "evidence": "green",
    "evaluation": "cyan",
    "conclusion": "bright_blue",
}


def print_graph(session: Session) -> None:
    width = shutil.get_terminal_size((160, 24)).columns
    rails = list(_rails(session))
    indent = max(map(len, rails))
    stale = len(session.stale())
    facts = [session.id, counted(len(session.nodes), "step"), *[f"{stale} stale"] * bool(stale)]
    facts += [f"fork of {session.origin.session[:8]}"] if session.origin else []
    lines = [click.style(_safe(session.title, width), bold=True), ", ".join(facts), ""]
    for node, rail in zip(session.nodes, rails, strict=True):
        lines.append(f"{rail:{indent}} {_row(node, width - indent - 1)}")
    for one in session.open_conflicts():
        lines.append(click.style(f"Merge conflict: {one.ours} or {one.theirs}", fg="red"))
    if answer := session.answer:
        heading = "Final answer (outdated):" if answer.outdated else "Final answer:"
        lines += ["", click.style(heading, bold=True), printable(answer.text)]
    say_styled(*lines)


def _row(node: Node, width: int) -> str:
    step = node.step
    notes = [f"← {' '.join(map(short_ref, node.supports))}"] if node.supports else []
    notes += [f"revises {step.revision_of}"] if step.revision_of else []
    notes += [f"superseded by {node.replaced_by or 'nothing'}"] if node.superseded else []
    notes += [f"[{step.branch}]"] if step.branch else []
    state, after = "stale " * node.stale, _safe(", ".join(notes), width // 2)
    lead = f"{_safe(node.id, 20):<4} {node.kind:<10} "
    room = width - len(lead) - len(state) - len(after) - 2
    text = _safe(titled(step.title, step.content[:width]), max(room, len(step.title[:60]) + 1))
    if node.superseded:
        return click.style(f"{lead}{text}  {after}", dim=True)
    lead = click.style(lead, fg=_COLOURS.get(node.kind, "blue"))
    state = click.style(state, fg="yellow", bold=True)
    return f"{lead}{state}{text}" + (click.style(f"  {after}", dim=True) if after else "")


def _rails(session: Session) -> Iterator[str]:
    """A step's lane runs down to the last step that rests on it. Each such step taps it."""
    sources = {
        node.slot: [one.slot for one in map(session.node, node.supports) if one]
        for node in session.nodes
    }
    last_use: defaultdict[int, int] = defaultdict(int)
    for slot, supports in sources.items():
        last_use.update(dict.fromkeys(supports, slot))
    lanes: list[int | None] = []
    for node in session.nodes:
        tapped = [index for index, slot in enumerate(lanes) if slot in sources[node.slot]]
        ending = [index for index in tapped if last_use[lanes[index] or 0] == node.slot]
        free = [index for index, slot in enumerate(lanes) if slot is None]
        own = (ending or free or [len(lanes)])[0]
        lanes += [None] * (own + 1 - len(lanes))
        yield _rail(lanes, own, tapped, ending, _mark(node))
        for index in ending:
            lanes[index] = None
        # Past the last lane an edge is only named in its row.
        lanes[own] = node.slot if last_use[node.slot] > node.slot and own < _MOST_LANES else None
        while lanes and lanes[-1] is None:
            lanes.pop()


def _rail(
    lanes: list[int | None], own: int, tapped: list[int], ending: list[int], mark: str
) -> str:
    left, right = min([own, *tapped]), max([own, *tapped])
    cells = []
    for index, slot in enumerate(lanes):
        side = 0 if index == left else 2 if index == right else 1
        if index == own:
            glyph = mark
        elif index in tapped:
            glyph = ("╰┴╯" if index in ending else "├┼┤")[side]
        else:
            glyph = "│" if slot is not None else "─" if left < index < right else " "
        cells.append(glyph + ("─" if left <= index < right else " "))
    return "".join(cells).rstrip()


def _mark(node: Node) -> str:
    return "×" if node.superseded else "!" if node.stale else "●"


def _safe(text: str, width: int) -> str:
    return printable(one_line(text, width))
