"""True facts about real code: the docstrings of part of Python's standard library."""

import ast
import random
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.claims.releases import commit_all

_PACKAGES = (
    "asyncio concurrent ctypes email html http importlib json logging multiprocessing tkinter "
    "tomllib unittest urllib wsgiref xml xmlrpc zoneinfo"
)
_LEAST_WORDS = 6


class Fact(NamedTuple):
    path: str
    symbol: str
    sentence: str

    @property
    def text(self) -> str:
        return f"`{self.symbol}` in {self.path}: {self.sentence}"

    @property
    def as_memory(self) -> dict[str, Any]:
        """Its claims can name only what is at the top of a module."""
        claim = f"{self.path}::{self.symbol.partition('.')[0]}"
        return {"content": self.text, "scopes": ["code"], "claims": [claim]}


def write_workspace(root: Path) -> list[Fact]:
    """Gives a fact for each documented symbol, shuffled.

    No two sentences start alike, since bettermemory declines a near duplicate.
    """
    library, unwanted = Path(sysconfig.get_path("stdlib")), shutil.ignore_patterns("__pyc*", "test")
    for name in _PACKAGES.split():
        if (library / name).is_dir():
            shutil.copytree(library / name, root / name, ignore=unwanted)
    for module in library.glob("[a-m]*.py"):
        shutil.copy(module, root)
    commit_all(root)
    # Without a remote, bettermemory would not follow the commits. Nothing is fetched from it.
    subprocess.run(["git", "-C", root, "remote", "add", "origin", root], check=True)
    facts = {
        tuple(fact.sentence.split()[:4]): fact
        for file in sorted(root.rglob("*.py"))
        for fact in _documented(file.relative_to(root).as_posix(), ast.parse(file.read_bytes()))
    }
    return random.Random(1).sample(list(facts.values()), len(facts))


def _documented(path: str, parent: ast.AST, owner: str = "") -> Iterator[Fact]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            words = re.split(r"(?<=\.)\s|\n\n", ast.get_docstring(node) or "")[0].split()
            if len(words) >= _LEAST_WORDS:
                yield Fact(path, owner + node.name, " ".join(words))
            if isinstance(node, ast.ClassDef) and not owner:
                yield from _documented(path, node, f"{node.name}.")
