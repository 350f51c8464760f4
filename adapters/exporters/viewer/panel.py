"""What the side panel shows of a step: its text, its grounds, its figures and its input."""

from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.exporters.document import Document, ShownStep
from thoughtlog.adapters.exporters.graph import keys_of, percent, structure
from thoughtlog.adapters.exporters.grounds import ShownGround, StepGrounds
from thoughtlog.adapters.exporters.numbers import number_of
from thoughtlog.adapters.exporters.structures import draw_within
from thoughtlog.adapters.exporters.svg import picture
from thoughtlog.adapters.exporters.tables import FIELDS, Listing, cell_text, tables_of, text_rows
from thoughtlog.adapters.exporters.viewer.assets import fill
from thoughtlog.adapters.exporters.viewer.markdown import formatted
from thoughtlog.adapters.exporters.wording import Wording, wording_of
from thoughtlog.kernel.figures import Figure, Table
from thoughtlog.kernel.shapes import texts_in

PANEL_WIDTH = 480
_MOST_CAUSES = 3


class ShownCell(NamedTuple):
    text: str
    classes: str
    bar_percent: int | None


class ShownFigure(NamedTuple):
    title: str
    drawing: Markup | None = None
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[ShownCell, ...], ...] = ()


class Panel(NamedTuple):
    wording: Wording
    fields: list[tuple[str, str]]
    figures: list[ShownFigure]
    folded: dict[str, list[ShownFigure]]
    """What is shown only on request, under its heading."""


class Additions(NamedTuple):
    """What only the dashboard puts into a panel."""

    actions: Markup
    code: Markup
    """It takes the place of the plain list of code."""


class Panels:
    """The panels of a session's steps. Each is made when it is asked for."""

    def __init__(self, document: Document, *, in_dashboard: bool = False) -> None:
        self._document = document
        self._in_dashboard = in_dashboard
        self._keys = keys_of(document)
        self._steps = {step.id: step for step in document.steps}

    @property
    def wide(self) -> bool:
        """Whether some step has a figure, which needs a wider panel."""
        return any(step.figures and not number_of(step) for step in self._document.steps)

    def html(self, step: ShownStep, additions: Additions | None = None) -> Markup:
        earlier = self._steps.get(step.revision_of or "")
        number = number_of(step, earlier)
        return fill(
            "panel.html",
            step=step,
            panel=Panel(Wording(number.headline, "", "", []), [], [], {})
            if number
            else panel_of(step),
            number=number,
            old_number=earlier and number_of(earlier),
            old=earlier and wording_of(earlier),
            assumptions=_assumptions(step),
            grounds=self._document.grounds.get(step.id, StepGrounds()),
            causes=self._causes.get(step.id, ()),
            additions=additions,
            document=self._document,
            keys=self._keys,
            steps=self._steps,
            in_dashboard=self._in_dashboard,
            formatted=formatted,
            percent=percent,
        )

    def words(self, step: ShownStep) -> str:
        """What a search finds in the step's panel, for a fraction of the cost of drawing it."""
        grounds = self._document.grounds.get(step.id, StepGrounds())
        parts = [
            *(step.title, step.content, *step.flaws, step.confirmed, *_assumptions(step)),
            *(step.branch, step.stage, step.tool, step.agent, *texts_in(step.data)),
            *(one.text for one in (*grounds.current, *grounds.former) if one.now is None),
            *(text for figure in step.figures for text in _texts_of(figure)),
        ]
        return " ".join(dict.fromkeys(filter(None, parts)))

    @cached_property
    def _causes(self) -> dict[str, list[ShownGround]]:
        """By stale step, a few of the outside grounds at fault under the steps that it rests on."""
        grounds, causes = self._document.grounds, dict[str, list[ShownGround]]()
        for step in self._document.steps if grounds else ():
            if step.stale:
                under = [
                    one for one in step.rests_on or step.parents + step.based_on if one in causes
                ]
                own = (one for id in under for one in grounds.get(id, StepGrounds()).current)
                found = [
                    *(one for one in own if one.state),
                    *(x for id in under for x in causes[id]),
                ]
                causes[step.id] = list({one.stored: one for one in found}.values())[:_MOST_CAUSES]
        return causes


def _assumptions(step: ShownStep) -> list[str]:
    """What a check had to assume in order to compute its result."""
    computed = step.result.get("computed") if isinstance(step.result, dict) else None
    assumed = computed.get("assumptions") if isinstance(computed, dict) else None
    return [one for one in assumed if isinstance(one, str)] if isinstance(assumed, list) else []


def _texts_of(figure: Figure) -> list[str]:
    if isinstance(figure, Table):
        return [cell for row in text_rows(figure) for cell in row]
    labels = [text for node in figure.nodes for text in (node.label, node.note)]
    return labels + [edge.label for edge in figure.edges]


def panel_of(step: ShownStep) -> Panel:
    wording = wording_of(step)
    own = [one for one in step.figures if not isinstance(one, Listing)]
    listings = [one for one in step.figures if isinstance(one, Listing)]
    # Figures show the arguments better than a flat list does, and the input has them all.
    fields = [] if own else wording.fields
    given = _inputs(step, wording._replace(fields=fields))
    folded = {"Full result": listings if own else [], "Input": given}
    return Panel(
        wording,
        fields,
        [_shown(figure) for figure in own or listings],
        {name: [_shown(table) for table in tables] for name, tables in folded.items() if tables},
    )


def _inputs(step: ShownStep, wording: Wording) -> list[Listing]:
    """The call's arguments, less those that the panel shows already."""
    if not isinstance(step.data, dict):
        return []
    shown = (step.title, step.content, *(text for _, text in wording.passages))
    rest = {name: value for name, value in step.data.items() if value not in shown}
    return tables_of(rest, "Arguments")


def _shown(figure: Figure) -> ShownFigure:
    if not isinstance(figure, Table):
        drawing = draw_within(structure(figure), PANEL_WIDTH)
        return ShownFigure(figure.title, Markup(picture(drawing)))
    marked = set(figure.marked)
    numbers = {
        (row, column): float(cell)
        for row, cells in enumerate(figure.rows)
        for column, cell in enumerate(cells)
        if isinstance(cell, int | float)
        and not isinstance(cell, bool)
        and len(cell_text(cell)) < 30
    }
    bar_column = figure.columns.index(figure.bars) if figure.bars in figure.columns else None
    bars = {
        place: abs(x) for place, x in numbers.items() if place[1] == bar_column and abs(x) < 1e300
    }
    longest = max(bars.values(), default=0) or 1

    def shown(place: tuple[int, int], text: str) -> ShownCell:
        is_number = place in numbers and figure.columns != FIELDS
        classes = ["number"] * is_number + ["marked"] * (place in marked)
        classes += ["long"] * (len(text) > 24 and len(figure.columns) > 2)
        bar = round(100 * bars[place] / longest) if place in bars else None
        return ShownCell(text, " ".join(classes), bar)

    rows = tuple(
        tuple(shown((row, column), text) for column, text in enumerate(cells))
        for row, cells in enumerate(text_rows(figure))
    )
    return ShownFigure(figure.title, None, figure.columns, rows)
