"""A final answer's Markdown, and a step's text, as HTML."""

from markupsafe import Markup

from thoughtlog.adapters.exporters.markup import blocks_of, html_of, parser
from thoughtlog.adapters.exporters.text import printable


def as_html(answer: str) -> Markup:
    return Markup(parser(is_markdown=True).render(printable(answer)))


def without_markup(answer: str) -> str:
    return as_html(answer).striptags()


def formatted(text: str) -> Markup:
    """For an element of the class `prose`, which keeps line breaks and indentation."""
    return Markup(html_of(blocks_of(text)))
