"""What the side panel shows of a step: its text, its figures and its input."""

from typing import NamedTuple

from markupsafe import Markup

from thoughtlog.adapters.exporters.document import Document, ShownStep
from thoughtlog.adapters.exporters.graph import keys_of, percent, structure
from thoughtlog.adapters.exporters.structures import draw_within
from thoughtlog.adapters.exporters.svg import picture
from thoughtlog.adapters.exporters.tables import FIELDS, Listing, cell_text, tables_of, text_rows
from thoughtlog.adapters.exporters.viewer.assets import fill
from thoughtlog.adapters.exporters.wording import Wording, wording_of
from thoughtlog.kernel.figures import Figure, Table

PANEL_WIDTH = 480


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
        return any(step.figures for step in self._document.steps)

    def html(self, step: ShownStep) -> Markup:
        return fill(
            "panel.html",
            step=step,
            panels=self,
            document=self._document,
            keys=self._keys,
            steps=self._steps,
            in_dashboard=self._in_dashboard,
            percent=percent,
        )

    def of(self, step: ShownStep) -> Panel:
        return panel_of(step)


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
