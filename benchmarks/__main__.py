"""`python -m benchmarks [NAME…]` prints a Markdown table, and draws docs/internals/latency.svg."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.chart import draw
from benchmarks.harness import show

_FOLDER = Path(__file__).parent
_CHART = _FOLDER.parent / "docs" / "internals" / "latency.svg"


def main() -> None:
    known = [path.stem for path in sorted(_FOLDER.glob("*.py")) if _is_benchmark(path)] + ["faults"]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Default: {' '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"there is no benchmark {min(unknown)}. Choose from: {' '.join(known)}")
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    for name in names:
        show(import_module(f"benchmarks.{name}").run())
    if "calls" in names:
        draw(_CHART)
        print(f"\nLatency against the size of the history: {_CHART}")


def _is_benchmark(path: Path) -> bool:
    return "\ndef run(" in path.read_text(encoding="utf-8")


main()
