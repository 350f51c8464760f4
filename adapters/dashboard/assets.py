"""The dashboard's templates, styles and scripts, which build on the viewer's."""

from functools import partial
from pathlib import Path

from thoughtlog.adapters.exporters.viewer.assets import page, templates_in

_HERE = Path(__file__).parent
_STATIC = _HERE / "static"
_OTHERS = sorted(path for path in _STATIC.glob("*.*s") if path.stem != "dashboard")
# The shared style comes first, so that a page's own wins. The script that starts it all is last.
_FILES = [
    _STATIC / "vendor" / "idiomorph.min.js",
    _STATIC / "dashboard.css",
    *_OTHERS,
    _STATIC / "dashboard.js",
]

fill = templates_in(_HERE)
whole_page = partial(page, "thoughtlog", files=_FILES, connects="self")
