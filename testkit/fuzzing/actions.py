"""Posts random forms to each action of the dashboard. Each must be carried out or refused."""

import inspect
import re
from contextlib import ExitStack, suppress

from testkit.dashboard import Dashboard
from testkit.fuzzing.values import NAMES, TEXTS, Values
from thoughtlog.adapters.dashboard.forms import ACTIONS
from thoughtlog.kernel import Refusal

_TEXTS = [text for text in TEXTS if text != "\ud83d"]  # a form is UTF-8
_USUAL = ["Use Postgres 16", "high", "yes", "2026-01-05", "a, b", "3", *NAMES]


def fuzz_actions(campaign, forms, seed=0):
    with ExitStack() as cleanup:
        project, values = f"actions {seed}", Values(f"actions {seed}")
        settings = {"THOUGHTLOG_PROJECT": project, "THOUGHTLOG_WORKSPACE": campaign.workspace}
        dashboard = Dashboard(campaign.folder, cleanup, None).start(**settings)
        for name, action in ACTIONS.items():
            # Its fields are among the words that it quotes.
            names = sorted(set(re.findall(r'"(\w+)"', inspect.getsource(action))))
            items, accepted = _items(campaign.furnish(project)), []
            for _ in range(forms):
                campaign.edit_code(values)
                chance = values.chance
                item = chance.choice(chance.choice([items, items, accepted or items, _TEXTS]))
                pools = (_USUAL if chance.random() < 0.8 else _TEXTS for _ in names)
                fields = {one: chance.choice(next(pools)) for one in names if chance.random() < 0.7}
                with campaign.trying("action", name, item, fields):
                    fields["_seen"] = ""
                    with suppress(Refusal):
                        fields["_seen"] = dashboard.seen(name, item)
                    is_done = dashboard.post(name, item, **fields)["done"]
                    campaign.counts["accepted" if is_done else "refused"] += 1
                    accepted += [item] * is_done
        for page in ("tasks", "memory", "stale", "sessions", "log"):
            with campaign.trying("page", page, seed):
                dashboard.html(page)


def _items(known):
    facts = [one.removeprefix("fact:") for [one] in known["replaces"][1:]]
    session = known["sessionId"][0]
    steps = [f"{session}#{node}" for node in known["nodeId"]]
    return [*facts, " ".join(facts[:2]), *known["taskId"], *steps, *known["otherId"]]
