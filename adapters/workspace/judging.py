"""An anchor's verdict in one given file. `verdicts.py` chooses the files."""

from thoughtlog.adapters.workspace.files import Source
from thoughtlog.adapters.workspace.outline import Scope
from thoughtlog.kernel.wording import listed, quoted
from thoughtlog.projections.anchors.shapes import Anchor, State, Term, Verdict

FEWEST_TELLING_TOKENS = 12
_COMMON_NAMES = ("__init__.", "index.", "main.", "mod.", "package.", "README")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts", ".pyi")


def scope_today(anchor: Anchor, verdict: Verdict, source: Source) -> Scope | None:
    """The symbol or the lines that a verdict points to, in the file that it names."""
    if (outline := source.outline) is None:
        return None
    if anchor.last_line:
        runs = outline.runs(anchor.length, anchor.checksum)
        return next((r for r in runs if (r.line, r.digest) == (verdict.line, anchor.digest)), None)
    if not anchor.symbol:
        return None
    name = anchor.symbol.rpartition(".")[2]
    fitting = (
        scope
        for scope in outline.scopes(anchor.is_key).values()
        if scope.line == verdict.line
        if scope.name.rpartition(".")[2] == name or change_in(anchor, scope) != "edited"
    )
    return outline.get(anchor.symbol, anchor.is_key) or next(fitting, None)


def judge(anchor: Anchor, source: Source) -> Verdict | None:
    """None if the symbol or the lines are not in that file."""
    outline = source.outline
    if outline is None:
        if anchor.symbol or anchor.last_line or anchor.terms:
            return None
        change: State = "unchanged" if source.digest == anchor.digest else "edited"
        return compared(anchor, source.path, change, 0)
    if anchor.last_line:
        runs = outline.runs(anchor.length, anchor.checksum)
        lines = [run.line for run in runs if run.digest == anchor.digest]
        if not lines:
            return None
        line = min(lines, key=lambda line: abs(line - anchor.line))
        if source.path == anchor.path and anchor.line <= line <= anchor.last_line:
            return Verdict("unchanged", "", source.path, line)
        return Verdict(
            "moved", f"{subject_of(anchor)} moved to {source.path}:{line}", source.path, line
        )
    scopes = [outline.whole]
    if anchor.symbol:
        exact = outline.get(anchor.symbol, anchor.is_key)
        scopes = [exact] if exact else _rehoused(anchor, outline.named(anchor.named_symbol))
    if len(scopes) != 1:
        return None
    scope = scopes[0]
    if missing := [term for term in anchor.terms if not scope.holds(term)]:
        return Verdict("broken", _lacks(anchor, missing), source.path, scope.line)
    return compared(anchor, source.path, change_in(anchor, scope), scope.line, scope.name)


def change_in(anchor: Anchor, scope: Scope) -> State:
    if scope.digest == anchor.digest:
        return "unchanged"
    untyped = anchor.untyped_digest or anchor.digest
    is_retyped = anchor.symbol and (
        scope.untyped_digest == untyped
        or scope.runtime_digest == (anchor.runtime_digest or untyped)
    )
    return "retyped" if is_retyped else "edited"


def _rehoused(anchor: Anchor, namesakes: list[Scope]) -> list[Scope]:
    """A member whose class the text does not name may be in another class today."""
    namesakes = namesakes if "." in anchor.symbol else []
    return [scope for scope in namesakes if scope.digest == anchor.digest] or namesakes


def compared(anchor: Anchor, path: str, change: State, line: int, symbol: str = "") -> Verdict:
    if (path, symbol) == (anchor.path, anchor.symbol):
        return in_place(anchor, change, line)
    is_same = change != "edited"
    cause = (
        f"{subject_of(anchor)} moved to {path if symbol == anchor.symbol else f'{path}#{symbol}'}"
    )
    left_its_file = bool(anchor.named_path) and not f"/{path}".endswith(f"/{anchor.named_path}")
    if not (is_same or is_loose(anchor)):
        cause += " and was edited"
    is_broken = left_its_file or (anchor.cited and not is_same)
    return Verdict("broken" if is_broken else "moved", cause, path, line)


def in_place(anchor: Anchor, change: State, line: int) -> Verdict:
    if change == "unchanged":
        return Verdict(change, "", anchor.path, line)
    if change == "retyped" or _is_only_declared(anchor):
        return Verdict("retyped", f"{subject_of(anchor)} has other type hints", anchor.path, line)
    state: State = "broken" if anchor.cited else "edited"
    return Verdict(state, f"{subject_of(anchor)} was edited", anchor.path, line)


def arrived(anchor: Anchor, source: Source) -> Verdict | None:
    """The verdict in another file, if what is there can be taken for the same code."""
    if anchor.last_line and anchor.length < FEWEST_TELLING_TOKENS:
        return None
    if not (anchor.symbol or anchor.last_line or is_loose(anchor)):
        name = anchor.path.rpartition("/")[2]
        same_name = source.path.rpartition("/")[2] == name and not name.startswith(_COMMON_NAMES)
        if source.outline and not source.outline.tokens:
            return None
        same_kind = source.path.rpartition(".")[2] == anchor.path.rpartition(".")[2]
        if not (same_name or (same_kind and source.digest == anchor.digest)):
            return None
    verdict = judge(anchor, source)
    return None if verdict and verdict.broken and is_loose(anchor) else verdict


def is_loose(anchor: Anchor) -> bool:
    """Whether the text names only an identifier or a value, and not where that is."""
    return not (anchor.cited or anchor.symbol or anchor.named_path)


def _is_only_declared(anchor: Anchor) -> bool:
    """Whether the text names a member, but neither the type nor the stub file that declares it.

    It is then about behaviour, which no edit there changes. The name's removal still tells.
    """
    is_bare = anchor.named_symbol not in ("", anchor.symbol) and "." not in anchor.named_symbol
    return is_bare and not anchor.named_path and anchor.path.endswith(_DECLARATIONS)


def subject_of(anchor: Anchor) -> str:
    if anchor.symbol:
        return f"{anchor.symbol} in {anchor.path}"
    if anchor.terms and is_loose(anchor):
        return f"the code with {quoted(anchor.terms[0].text)} in {anchor.path}"
    return anchor.ref.removeprefix("file:")


def _lacks(anchor: Anchor, missing: list[Term]) -> str:
    def described(term: Term) -> str:
        if term.kind == "setting":
            return f"{term.text} set to {quoted(term.value)}"
        if term.kind == "parameter":
            return f"the parameter {term.text}"
        if term.kind == "call":
            return f"a call of {term.text}"
        return term.text if term.kind == "name" else quoted(term.text)

    place = f"{anchor.symbol} in {anchor.path}" if anchor.symbol else anchor.path
    return f"{place} no longer has {listed([described(term) for term in missing], 4)}"
