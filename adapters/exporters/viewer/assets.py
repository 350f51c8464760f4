"""Templates, styles and scripts. Pages inline all three, so they load nothing."""

import base64
import hashlib
import re
from collections.abc import Callable, MutableMapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from thoughtlog.adapters.exporters.palette import KINDS, SURFACES
from thoughtlog.adapters.exporters.svg import colour_rules, shape_rules
from thoughtlog.adapters.exporters.text import printable, printable_line
from thoughtlog.adapters.exporters.viewer.difference import changes
from thoughtlog.kernel.log.references import Reference, is_outside, short_ref

_HERE = Path(__file__).parent
_VIEWER_SCRIPTS = (
    *("dom", "camera", "model", "choices", "cards", "chrome", "panel", "search", "replay"),
    *("download", "actions", "input", "view"),
)
_COMMENT = re.compile(r"/\*.*?\*/ ?|^ *//[^\n]*", re.MULTILINE | re.DOTALL)
_SPACE_AT_SIGN = re.compile(r"""("[^"\n]*"|`[^`]*`)|\s*([{(\[;,=:?<>&|*.])\s*|\s+([})\]])""")


def _shown(value: Any) -> Any:
    return printable(value) if type(value) is str else value


class _Templates(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja gives a ChainMap, which is slow to copy, and copies it for each step's panel."""
        return {**self.globals, **(d or {})}


def templates_in(folder: Path) -> Callable[..., Markup]:
    """Gives `fill(template, **values)` for a package's templates, which may import the viewer's."""
    templates = _Templates(
        loader=FileSystemLoader([folder / "templates", _HERE / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_shown,
    )
    templates.filters["one_line"] = printable_line
    templates.globals["changes"] = changes
    templates.globals.update(Reference=Reference, is_outside=is_outside, short_ref=short_ref)
    return lambda template, **values: Markup(templates.get_template(template).render(values))


fill = templates_in(_HERE)


@cache
def _static(name: str, folder: Path = _HERE / "static") -> str:
    """A file without comments and indentation, since every session's page has a copy of it."""
    text = (folder / name).read_text(encoding="utf-8")
    if name.endswith(".min.js"):
        return text
    text = _COMMENT.sub("", text)
    if name.endswith(".css"):
        return re.sub(r"\s*([{};,])\s*|(:) ", r"\1\2", text)
    return re.sub(r"\s*\n\s*", "\n", text).strip()


@cache
def shared_script() -> str:
    """The viewer's scripts, with no space that they can do without. Templates may not be nested."""
    script = "\n".join(_static(f"{name}.js") for name in _VIEWER_SCRIPTS)
    return _SPACE_AT_SIGN.sub(r"\1\2\3", script)


def _variables(theme: int) -> str:
    return "".join(f"--{name}:{pair[theme]};" for name, pair in (SURFACES | KINDS).items())


def page(
    title: str, body: Markup, role: str = "", files: Sequence[Path] = (), connects: str = "none"
) -> str:
    """A whole page around `body`. It starts with the viewer's script `role`, or with `files`."""
    files = files or [_HERE / "static" / f"{role}.js"]
    own_scripts, own_sheets = (
        [_static(path.name, path.parent) for path in files if path.suffix == suffix]
        for suffix in (".js", ".css")
    )
    script = "\n".join([shared_script(), *own_scripts])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Even if escaping failed somewhere, no other script could run and nothing could be fetched.
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; base-uri 'none'; form-action 'none'; connect-src '{connects}'"
    )
    sheets = [
        f":root{{{_variables(0)}}}[data-theme=dark]{{color-scheme:dark;{_variables(1)}}}",
        "".join(f".k-{kind}{{--kind:var(--{kind})}}" for kind in KINDS),
        _static("viewer.css"),
        *own_sheets,
    ]
    drawing = colour_rules(0, ".graph") + colour_rules(1, "[data-theme=dark] .graph")
    return str(
        fill(
            "page.html",
            title=title,
            policy=policy,
            drawing_style=Markup(drawing + shape_rules()),
            style=Markup("\n".join(sheets)),
            body=body,
            script=Markup(script),
        )
    )
