"""How often the server notices, with no hint, that a fact is overtaken.

    python -m benchmarks.updates [unseen | tuning | code-unseen | code-tuning | docstrings]…

The cases are in testkit/updates*.txt, and docs/internals/accuracy.md has the method.
"""

import sys
from collections.abc import Iterator

from benchmarks.docstrings import write_workspace
from benchmarks.harness import Figure, show
from testkit.stdio import Client, scratch
from testkit.updates import PARTS, Outcome, by_project, cases, outcomes

_DOCSTRINGS = 500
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


def measure_docstrings() -> Iterator[Figure]:
    """All are true, so every offer and mark is needless. The first 500 were seen in tuning."""
    with scratch() as folder:
        texts = [fact.text for fact in write_workspace(folder / "code")[-_DOCSTRINGS:]]
        with Client(SESSION_DIR=folder / "store", THOUGHTLOG_WORKSPACE=folder / "code") as client:
            offers = ["mayReplace" in client.call("remember", text=text) for text in texts]
            found = ((text, client.call("recall", query=text)["hits"]) for text in texts)
            marks = [
                any("newer" in hit and text.startswith(hit["text"].rstrip("…")) for hit in hits)
                for text, hits in found
            ]
    for check, own in [("needless offer", offers), ("wrongly marked", marks)]:
        yield Figure(f"{_MEASURES[check][0]}, docstrings", _share(own))


def _share(happened: list[bool]) -> str:
    return f"{sum(happened) / len(happened):.0%} ({sum(happened)} of {len(happened)})"


def run(*parts: str) -> Iterator[Figure]:
    for part in parts or ("unseen", "code-unseen", "docstrings"):
        yield from measure_docstrings() if part == "docstrings" else _figures(part)


def _figures(part: str) -> Iterator[Figure]:
    found = measure(part)
    for check, (title, least, most) in _MEASURES.items():
        own = [outcome.happened for outcome in found if outcome.check == check]
        share = sum(own) / len(own)
        figure = Figure(f"{title}, {part} cases", _share(own))
        if least:
            figure = figure._replace(target=f"at least {least:.0%}", met=share >= least)
        if most:
            figure = figure._replace(target=f"at most {most:.0%}", met=share <= most)
        yield figure


if __name__ == "__main__":
    if set(sys.argv[1:]) - {*PARTS, "docstrings"}:
        sys.exit(__doc__)
    show(run(*sys.argv[1:]))
