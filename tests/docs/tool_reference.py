"""The tool reference: an index, and a page for each family, from the tools' definitions."""

import json

from tests.docs.generate import marked
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.runtime import profiles

FAMILIES = {
    "graph": "Thought graphs",
    "protocol": "The stage protocol",
    "sequential": "Sequential thinking",
    "think": "Think",
    "numbers": "Numbers",
    "history": "History",
    "exports": "Exports",
    "memory": "Memory",
    "tasks": "Tasks",
    "search": "Search",
    "research": "Web research",
    "clear_thought": "Clear Thought",
    "deepthinking": "DeepThinking",
    "meta": "Reaching unlisted tools",
}
COMMON = {"idempotencyKey", "cursor", "position", "warnings", "nextCursor", "totals"}


def pages():
    tools = toolbox()
    families = sorted(tools.families, key=list(FAMILIES).index)
    found = {f"docs/reference/tools/{slug(family)}.md": family_page(family) for family in families}
    return {"docs/reference/tools.md": index(families)} | found


def slug(family):
    return family.replace("_", "-")


def index(families):
    core = profiles.selected("core", "")
    lines = [
        "# Tool reference",
        "",
        "Tools in **bold** are listed by default. `THOUGHTLOG_TOOLS` lists others (see",
        "[settings](settings.md)), and a model reaches any of them through `find_tools` and",
        "`run_method` or `run_tool`. [Calls and replies](calls.md) has what all tools share.",
        "",
        "| Family | Tools |",
        "|---|---|",
    ]
    for family in families:
        names = toolbox().families[family]
        shown = ", ".join(f"**`{name}`**" if name in core else f"`{name}`" for name in names)
        lines.append(f"| [{FAMILIES[family]}](tools/{slug(family)}.md) | {shown} |")
    return marked("\n".join(lines) + "\n")


def family_page(family):
    lines = [f"# {FAMILIES[family]}", ""]
    lines += ["Arguments in **bold** are required. Back to [all tools](../tools.md)."]
    for name in toolbox().families[family]:
        lines += ["", *entry(toolbox()[name])]
    return marked("\n".join(lines) + "\n")


def entry(tool):
    lines = [f"## `{tool.name}`", "", escaped(tool.description).replace("\n", "\n\n"), ""]
    if aliases := sorted(alias for alias, name in toolbox().aliases.items() if name == tool.name):
        lines += [f"Also called {coded(aliases)}.", ""]
    if rows := argument_rows(tool.input_schema):
        lines += ["| Argument | Type | Meaning |", "|---|---|---|", *rows, ""]
    if fields := [name for name in tool.output_schema["properties"] if name not in COMMON]:
        lines += [f"Returns {coded(fields)}.", ""]
    return [*lines, "```json", json.dumps(tool.example, ensure_ascii=False), "```"]


def argument_rows(schema):
    rows = []
    for name, node in schema.get("properties", {}).items():
        if name not in COMMON:
            shown = f"**`{name}`**" if name in schema.get("required", ()) else f"`{name}`"
            meaning = escaped(node.get("description", "")).replace("|", "\\|").replace("\n", " ")
            rows.append(f"| {shown} | {kind(node)} | {meaning} |")
    return rows


def kind(node):
    if "enum" in node:
        shown = " / ".join(f"`{choice}`" for choice in node["enum"])
    elif node.get("type") == "array":
        shown = f"list of {kind(node['items'])}"
    elif "properties" in node:
        shown = f"`{outline(node)}`"
    else:
        shown = node.get("type", "any")
    low, high = node.get("minimum"), node.get("maximum")
    shown += f" from {low:g}" if low is not None else ""
    shown += f" up to {high:g}" if high is not None else ""
    return shown + (f", default `{json.dumps(node['default'])}`" if "default" in node else "")


def outline(node):
    """An object's fields in one line, with `?` after the optional ones."""
    if node.get("type") == "array":
        return f"[{outline(node['items'])}]"
    fields = []
    for name, inner in node.get("properties", {}).items():
        optional, nested = name not in node.get("required", ()), outline(inner)
        fields.append(name + "?" * optional + (f": {nested}" if "{" in nested else nested))
    return f"{{{', '.join(fields)}}}" if fields else ""


def coded(names):
    return ", ".join(f"`{name}`" for name in names)


def escaped(text):
    """Outside code spans, `<` and `*` would be read as markup."""
    parts = text.split("`")
    parts[::2] = [part.replace("<", "&lt;").replace("*", "\\*") for part in parts[::2]]
    return "`".join(parts)
