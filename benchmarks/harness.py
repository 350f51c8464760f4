"""What the benchmarks share: the peers, interleaved timing, and the result table."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

_PEERS = Path(__file__).parent / "peers"


class Figure(NamedTuple):
    """One row of the table. A benchmark module's `run()` yields these."""

    measure: str
    result: str
    target: str = ""
    met: bool | None = None


def python_peer(name: str, python: Path | str = sys.executable) -> list[str]:
    return [str(python), str(_PEERS / f"{name}.py")]


def pypi_peer(name: str, version: str) -> Path:
    """The folder of programs in the package's own environment, which is made on first use."""
    home = _PEERS / "environments" / f"{name}-{version}"
    programs = home / ("Scripts" if sys.platform == "win32" else "bin")
    if not shutil.which(name, path=programs):
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", f"{name}=={version}"], check=True)
    return programs


def node_peer(name: str) -> list[str]:
    """The command of `@modelcontextprotocol/<name>`, installed from npm on first use."""
    script = _PEERS / "node_modules" / "@modelcontextprotocol" / name / "dist" / "index.js"
    if not script.exists():
        npm = shutil.which("npm") or sys.exit("The reference servers need Node.js and npm.")
        subprocess.run([npm, "install", "--silent", "--no-package-lock"], cwd=_PEERS, check=True)
    return ["node", str(script)]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(rounds: int, *rivals: Callable[[], object]) -> list[float]:
    """Each rival's median seconds. They take turns, so that a busy machine slows all alike."""
    times = [[timed(rival) for rival in rivals] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def within(measure: str, ours: float, peer: float, most: float) -> Figure:
    result = f"{ours / peer:.2f}× ({duration(ours)} against {duration(peer)})"
    return Figure(measure, result, f"at most {most:g}×", ours / peer <= most)


def faster(measure: str, ours: float, peer: float, least: float) -> Figure:
    result = f"{peer / ours:.1f}× faster ({duration(ours)} against {duration(peer)})"
    return Figure(measure, result, f"{least:g}× faster", peer / ours >= least)


def show(figures: Iterator[Figure]) -> None:
    """Print rows of a Markdown table as they are measured."""
    for figure in figures:
        verdict = {True: "met", False: "MISSED", None: ""}[figure.met]
        print(f"| {figure.measure} | {figure.result} | {figure.target} | {verdict} |", flush=True)
