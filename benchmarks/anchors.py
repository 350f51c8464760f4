"""How well anchors tell false claims about code from true ones, and what they cost.

    python -m benchmarks.anchors [held-out] [tuned-on] [agent] [formatted] [speed] [--mistakes]

docs/internals/accuracy.md has the method, and --mistakes lists each wrong answer. It needs git,
Node.js, and PyPI and npm on its first run.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.claims import speed
from benchmarks.claims.definitions import definitions_in
from benchmarks.claims.memory import Memory
from benchmarks.claims.releases import CLICK, HELD_OUT, TUNED_ON, Package, install, reformat
from benchmarks.claims.writing import Claim, agent_claims, cited_claims, plain_claims
from benchmarks.harness import Figure, show

_PLAIN_CLAIMS = 600
_CITED_CLAIMS = 300
Outcomes = list[tuple[Claim, str]]
"""Each claim, with why it was flagged, or "" if it was not."""


def written_claims(package: Package) -> list[Claim]:
    with TemporaryDirectory() as folder:
        install(package, package.old, Path(folder))
        old = definitions_in(Path(folder))
        install(package, package.new, Path(folder))
        new = definitions_in(Path(folder))
    return plain_claims(old, new, _PLAIN_CLAIMS) + cited_claims(old, new, _CITED_CLAIMS)


def trial(package: Package, claims: list[Claim], formatted: bool = False) -> Outcomes:
    """Remembers claims about the old release, then upgrades it, or only reformats it."""
    with TemporaryDirectory() as folder:
        root = Path(folder)
        install(package, package.old, root)
        with closing(Memory(root)) as memory:
            memory.remember(claims)
            if formatted:
                reformat(package, root)
                claims = [claim._replace(holds=True) for claim in claims]
            else:
                install(package, package.new, root)
            outcomes = list(zip(claims, memory.alarms(), strict=True))
    for claim, alarm in outcomes:
        if "--mistakes" in sys.argv and claim.holds == bool(alarm):
            print(package.name, claim.cites or claim.text, "->", alarm or "missed", file=sys.stderr)
    return outcomes


def scores(name: str, outcomes: Outcomes, least_caught: float | None = None) -> Iterator[Figure]:
    for holds, measure in ((False, "false claims caught"), (True, "false alarms")):
        if flags := [bool(alarm) for claim, alarm in outcomes if claim.holds == holds]:
            share = sum(flags) / len(flags)
            figure = Figure(f"{name}: {measure}", f"{share:.1%} ({sum(flags)} of {len(flags)})")
            if least_caught is None:
                yield figure
            elif holds:
                yield figure._replace(target="at most 2%", met=share <= 0.02)
            else:
                yield figure._replace(target=f"{least_caught:.0%}", met=share >= least_caught)


def upgraded(name: str, packages: Sequence[Package]) -> Iterator[Figure]:
    outcomes = [each for p in packages for each in trial(p, written_claims(p))]
    yield from scores(f"Plain text, {name}", [o for o in outcomes if not o[0].cites], 0.95)
    yield from scores(f"Cited symbols, {name}", [o for o in outcomes if o[0].cites], 0.98)


def reformatted() -> Iterator[Figure]:
    outcomes = [o for p in HELD_OUT for o in trial(p, written_claims(p), formatted=True)]
    broken = sum(bool(alarm) for _, alarm in outcomes)
    yield Figure(
        "Claims broken by ruff or prettier", f"{broken} of {len(outcomes)}", "0", not broken
    )


def parts() -> dict[str, Callable[[], Iterator[Figure]]]:
    return {
        "held-out": lambda: upgraded("held-out packages", HELD_OUT),
        "tuned-on": lambda: upgraded("packages tuned on", TUNED_ON),
        "agent": lambda: scores("An agent's wording", trial(CLICK, agent_claims())),
        "formatted": lambda: reformatted(),
        "speed": speed.measure,
    }


def run(names: Sequence[str] = ("held-out", "agent", "formatted", "speed")) -> Iterator[Figure]:
    for name in names:
        yield from parts()[name]()


if __name__ == "__main__":
    chosen = [word for word in sys.argv[1:] if word != "--mistakes"]
    if not set(chosen) <= set(parts()):
        sys.exit(__doc__)
    show(run(chosen) if chosen else run())
