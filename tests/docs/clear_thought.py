"""The generated part of the Clear Thought page: recipes, and the examples that the tests run."""

import json
from textwrap import fill

from testkit.connections import ROOT
from tests.adapters.tools.clear_thought.examples import SECTIONS
from tests.docs.generate import NOTICE
from thoughtlog.adapters.tools.clear_thought._recipes import RECIPES

PAGE = "docs/reference/clear-thought.md"
MARKER = f"*The rest of this page is {NOTICE}*\n"
WIDTH = 100


def pages():
    parts = [(ROOT / PAGE).read_text(encoding="utf-8").partition(MARKER)[0] + MARKER.rstrip()]
    for title, examples in SECTIONS.items():
        parts.append(f"## {title}")
        if title == "Recipes":
            parts += recipes()
        for example in examples:
            parts += worked(example)
    return {PAGE: "\n\n".join(parts) + "\n"}


def recipes():
    rows = [f"| `{name}` | `{one.argument}` | {one.route} |" for name, one in RECIPES.items()]
    head = ["| Recipe | Prompt argument | Stages |", "|---|---|---|"]
    return ["Each recipe is also an MCP prompt of the same name.", "\n".join(head + rows)]


def worked(example):
    calls = [f"→ {compact(arguments, 2, 2)}" for arguments in example.calls]
    exchange = "\n".join(["```text", *calls, f"← {compact(example.expected, 2, 2)}", "```"])
    title = f"`{example.tool}`" + (f": {example.variant}" if example.variant else "")
    parts = [f"### {title}", wrapped(example.about), exchange, wrapped(example.reading)]
    return filter(None, parts)


def wrapped(text):
    return fill(text, WIDTH, break_on_hyphens=False, break_long_words=False)


def compact(value, indent, taken):
    """JSON on as few lines as fit. `taken` columns of the first are already used."""
    flat = json.dumps(value, ensure_ascii=False)
    if taken + len(flat) < WIDTH or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        items, brackets = [(f'"{key}": ', item) for key, item in value.items()], "{}"
    else:
        items, brackets = [("", item) for item in value], "[]"
    inner, lines = indent + 2, []
    for key, item in items:
        text = key + compact(item, inner, inner + len(key))
        simple = "{" not in text and "\n" not in text
        if simple and lines and "{" not in lines[-1] and len(lines[-1] + text) + 3 < WIDTH:
            lines[-1] += f", {text}"
        else:
            lines.append(" " * inner + text)
    return f"{brackets[0]}\n" + ",\n".join(lines) + f"\n{' ' * indent}{brackets[1]}"
