"""What a release defines, by parsers that the product does not use: `ast` and TypeScript's."""

import ast
import json
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import msgspec

from benchmarks.claims.releases import node, run

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Definition(msgspec.Struct):
    path: str
    name: str
    kind: str
    code: str
    """Its syntax tree, without docstrings."""
    parameters: dict[str, str | None] = {}
    """Each with its default, if that is a literal."""
    calls: list[str] = []
    strings: list[str] = []
    bases: list[str] = []
    value: str | None = None


Definitions = dict[tuple[str, str], Definition]


def definitions_in(root: Path) -> Definitions:
    """By path and name. Overloads and redefinitions are joined."""
    paths = sorted(path.relative_to(root).as_posix() for path in root.glob("[!.]*/**/*.*"))
    found = [each for path in paths if path.endswith(".py") for each in _in_python(root, path)]
    if scripts := [path for path in paths if path.endswith((".js", ".ts"))]:
        output = run(node("definitions.cjs"), root, "\n".join(scripts))
        found += msgspec.json.decode(output, type=list[Definition])
    joined: Definitions = {}
    for each in found:
        if (first := joined.setdefault((each.path, each.name), each)) is not each:
            first.code += each.code
            first.parameters |= each.parameters
            first.calls += each.calls
            first.strings += each.strings
    return joined


def _in_python(root: Path, path: str) -> Iterator[Definition]:
    tree = ast.parse((root / path).read_bytes())
    for each in ast.walk(tree):
        if isinstance(each, ast.Constant):
            each.kind = None
        elif isinstance(getattr(each, "body", None), list):
            each.body = [line for line in each.body if not _is_docstring(line)]
    yield from _in_body(path, tree, "")


def _untyped(definition: ast.AST) -> str:
    for each in ast.walk(copy := deepcopy(definition)):
        if isinstance(each, _FUNCTIONS):
            _drop_hints(each)
    return ast.dump(copy)


def _drop_hints(function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    """Those of its signature, and of what it assigns. They say nothing of how it behaves."""
    function.returns = None
    for each in ast.walk(function):
        if isinstance(each, ast.arg):
            each.annotation = None
        for field in ("body", "orelse", "finalbody"):
            if isinstance(lines := getattr(each, field, None), list):
                lines[:] = [
                    ast.Assign([line.target], line.value)
                    if isinstance(line, ast.AnnAssign) and line.value
                    else line
                    for line in lines
                ]


def _in_body(path: str, parent: ast.AST, owner: str) -> Iterator[Definition]:
    for each in ast.iter_child_nodes(parent):
        if isinstance(each, ast.ClassDef):
            bases = [ast.unparse(base).partition("[")[0].split(".")[-1] for base in each.bases]
            yield Definition(path, owner + each.name, "class", _untyped(each), bases=bases)
            yield from _in_body(path, each, f"{owner}{each.name}.")
        elif isinstance(each, _FUNCTIONS):
            yield _function(path, each, owner)
        elif isinstance(each, ast.Assign | ast.AnnAssign):
            target = each.targets[0] if isinstance(each, ast.Assign) else each.target
            if isinstance(target, ast.Name):
                value = _literal(each.value)
                yield Definition(path, owner + target.id, "constant", ast.dump(each), value=value)
        elif isinstance(each, ast.If | ast.Try | ast.ExceptHandler):
            yield from _in_body(path, each, owner)


def _function(
    path: str, function: ast.FunctionDef | ast.AsyncFunctionDef, owner: str
) -> Definition:
    given = function.args
    positional = given.posonlyargs + given.args
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults + given.kw_defaults
    pairs = zip(positional + given.kwonlyargs, defaults, strict=True)
    inside = list(ast.walk(function))
    called = [each.func for each in inside if isinstance(each, ast.Call)]
    return Definition(
        path,
        owner + function.name,
        "method" if owner else "function",
        _untyped(function),
        {name.arg: _literal(value) for name, value in pairs if name.arg not in ("self", "cls")},
        [name for each in called if (name := getattr(each, "id", getattr(each, "attr", None)))],
        [e.value for e in inside if isinstance(e, ast.Constant) and isinstance(e.value, str)],
    )


def _is_docstring(line: ast.AST) -> bool:
    return isinstance(line, ast.Expr) and isinstance(getattr(line.value, "value", None), str)


def _literal(value: ast.expr | None) -> str | None:
    if not isinstance(value, ast.Constant) or not isinstance(value.value, str | int | float):
        return None
    return json.dumps(value.value) if isinstance(value.value, str) else repr(value.value)
