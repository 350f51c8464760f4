"""Scores how well the server notices that a fact is overtaken."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

_SEED = 14
PARTS = {
    "tuning": "updates.txt",
    "unseen": "updates_unseen.txt",
    "code-tuning": "updates_code.txt",
    "code-unseen": "updates_code_unseen.txt",
}


class Case(NamedTuple):
    project: str
    kind: str
    entity: str
    later_entity: str
    fact: str
    later: str = ""
    question: str = ""


class Outcome(NamedTuple):
    case: Case
    check: str
    happened: bool


def cases(part: str) -> list[Case]:
    """Those of one of `PARTS`. No rule is tuned on the unseen ones."""
    found, project = [], ""
    for line in Path(__file__).with_name(PARTS[part]).read_text("utf-8").splitlines():
        if line.startswith("["):
            project = line.strip("[]")
        elif line and not line.startswith("#"):
            kind, names, *texts = line.split(" | ")
            entity, _, other = names.partition(" > ")
            found.append(Case(project, kind, entity, other or entity, *texts))
    return found


def by_project(every: Iterable[Case]) -> dict[str, list[Case]]:
    projects = defaultdict(list)
    for case in every:
        projects[case.project].append(case)
    return projects


def outcomes(call: Callable[..., Any], project: list[Case]) -> Iterator[Outcome]:
    """Writes every first fact, then every later one, a call each and shuffled. Then it searches."""
    names = dict.fromkeys(name for case in project for name in (case.entity, case.later_entity))
    entities = [{"name": name, "entityType": "topic", "observations": []} for name in names]
    call("create_entities", entities=entities)

    def add(name: str, text: str) -> list[str]:
        reply = call("add_observations", observations=[{"entityName": name, "contents": [text]}])
        return [one["text"] for one in reply.get("mayReplace", ())]

    def is_marked(name: str, text: str) -> bool:
        hits = call("recall", query=f"{name} {text}", limit=20)["hits"]
        return "newer" in next(hit for hit in hits if (hit["ref"], hit["text"]) == (name, text))

    draw = random.Random(_SEED)
    for case in draw.sample(project, len(project)):
        offers = add(case.entity, case.fact)
        yield Outcome(case, "needless offer", bool(offers))
    for case in draw.sample(project, len(project)):
        if case.question:
            yield Outcome(case, "offered", case.fact in add(case.later_entity, case.later))
        elif case.later:
            yield Outcome(case, "needless offer", bool(add(case.later_entity, case.later)))
    for case in project:
        marked = is_marked(case.entity, case.fact)
        if case.question:
            hits = call("recall", query=case.question)["hits"]
            yield Outcome(case, "current first", bool(hits) and hits[0]["text"] == case.later)
            yield Outcome(case, "marked", marked)
        else:
            yield Outcome(case, "wrongly marked", marked)
        if case.kind == "shared":
            yield Outcome(case, "look-alike marked", marked)
        if case.later:
            yield Outcome(case, "wrongly marked", is_marked(case.later_entity, case.later))
