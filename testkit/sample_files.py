"""The files of other tools that thoughtlog imports, at any size."""

import json

from testkit.histories import text


def beads(count):
    def issue(number):
        kinds = {"blocks": number - 1, "parent-child": number // 10, "related": 0}
        links = [{"depends_on_id": f"shop-{to}", "type": kind} for kind, to in kinds.items()]
        comment = {"author": "ann", "text": text(number), "created_at": "2026-01-06T00:00:00Z"}
        return {
            "id": f"shop-{number}",
            "title": f"Issue {number} für Zoë",
            "description": text(number),
            "status": ["open", "in_progress", "closed", "deferred"][number % 4],
            "priority": number % 5,
            "issue_type": "bug",
            "assignee": "bob",
            "labels": ["api"],
            "created_at": "2026-01-05T10:00:00.123456789+01:00",
            "dependencies": links[number % 10 == 0 :][number % 2 :: 2] if number else [],
            "comments": [comment],
        }

    return "".join(json.dumps(issue(n), ensure_ascii=False) + "\n" for n in range(count))


def task_master(count):
    def task(number):
        parts = [{"id": 1, "title": "Write it"}, {"id": 2, "title": "Test it", "dependencies": [1]}]
        return {
            "id": number,
            "title": f"Task {number} für Zoë",
            "details": text(number),
            "status": ["pending", "done", "review"][number % 3],
            "priority": "high",
            "dependencies": [number - 1] if number > 1 else [],
            "subtasks": parts,
        }

    tasks = [*map(task, range(1, count + 1))]
    created = {"created": "2026-01-05T10:00:00Z"}
    return json.dumps({"master": {"tasks": tasks, "metadata": created}}, ensure_ascii=False)


def notes(count):
    def section(number):
        return (
            f"## Café {number}\n\n- `open_pool` in db.py takes `retry_limit`, rule {number}\n"
            f"  - {text(number)}\n\n| Name | Use |\n|---|---|\n| pool {number} | reads |\n\n"
            f"```sh\nmake test{number}\n```\n\n"
        )

    return "# Shop\n\n" + "".join(map(section, range(count)))


def basic_memory(count):
    front = (
        "---\ntitle: Café\ntype: note\npermalink: notes/cafe\ntags: [ops]\ndate: 2026-01-05\n---\n"
    )
    points = (f"- [rule] {text(n)} #api\n- depends_on [[Note {n}]]\n" for n in range(count))
    return f"{front}\n## Observations\n{''.join(points)}"


BY_NAME = {
    "issues.jsonl": beads,
    "tasks.json": task_master,
    "AGENTS.md": notes,
    "cafe.md": basic_memory,
}
