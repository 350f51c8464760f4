"""How often the server notices, with no hint, that a fact is overtaken.

    python -m benchmarks.updates [tuning | unseen]

The cases are in testkit/updates*.txt, and docs/internals/accuracy.md has the method.
"""

import sys
from collections.abc import Iterator

from benchmarks.harness import Figure, show
from testkit.stdio import Client, scratch
from testkit.updates import Outcome, by_project, cases, outcomes

_MEASURES = {
    "offered": ("`mayReplace` offers the overtaken fact", 0.9, None),
    "current first": ("`recall` puts the current fact first", 0.8, None),
    "marked": ("`recall` marks the overtaken fact", None, None),
    "wrongly marked": ("A fact that holds is marked", None, 0.1),
    "look-alike marked": ("… of those that a later one shares a subject with", None, None),
    "needless offer": ("A write that overtakes nothing gets an offer", None, None),
}


def measure(part: str) -> list[Outcome]:
    found: list[Outcome] = []
    with scratch() as folder:
        for name, project in by_project(cases(part)).items():
            with Client(SESSION_DIR=folder, THOUGHTLOG_PROJECT=name) as client:
                found += outcomes(client.call, project)
    return found


def run(part: str = "unseen") -> Iterator[Figure]:
    found = measure(part)
    for check, (title, least, most) in _MEASURES.items():
        own = [outcome.happened for outcome in found if outcome.check == check]
        share = sum(own) / len(own)
        figure = Figure(f"{title}, {part} cases", f"{share:.0%} ({sum(own)} of {len(own)})")
        if least:
            figure = figure._replace(target=f"at least {least:.0%}", met=share >= least)
        if most:
            figure = figure._replace(target=f"at most {most:.0%}", met=share <= most)
        yield figure


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["tuning"], ["unseen"]):
        sys.exit(__doc__)
    show(run(*sys.argv[1:]))
