"""A checkout's view, kept up call by call, against staleness worked out by brute force."""

import random

import pytest

from tests.adapters.workspace.test_grounds import keep, stale_facts
from thoughtlog.projections.queries.stale import stale_reasoning

NAMES = ["load_users", "load_orders", "load_stock"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_staleness_is_what_the_graph_and_the_files_give(folder, connect, store, seed):
    chance, gone, superseded = random.Random(seed), set(), set()
    names, grounds, texts = {}, {}, {}

    def write():
        kept = (name for name in NAMES if name not in gone)
        folder.write("loading.py", "".join(f"def {name}(): ...\n" for name in kept))

    def stale(broken):
        found = set()
        for ref, under in grounds.items():  # each rests only on earlier ones
            if names[ref] in broken or not (found | superseded).isdisjoint(under):
                found.add(ref)
        return found - superseded

    def shown(reader):
        steps = stale_reasoning(reader.runtime.seen(reader.caller), "default")
        return {step.ref for step in steps} | {texts[text] for text in stale_facts(reader)}

    write()
    through_code = set()
    writers = [connect(THOUGHTLOG_WORKSPACE=folder.root) for _ in range(2)]
    sessions = [store.call("begin_thinking", problem="p")["sessionId"] for _ in range(3)]
    for turn in range(45):
        agent, session, roll = chance.choice(writers), chance.choice(sessions), chance.random()
        live = [ref for ref in grounds if ref not in superseded]
        name = chance.choice([None, None, *(name for name in NAMES if name not in gone)])
        text = f"Claim {turn}" + (f" is about `{name}`" if name else "")
        under, ref = chance.sample(live, min(len(live), chance.randrange(3))), None
        if roll < 0.25:
            gone ^= {chance.choice(NAMES)}
            write()
        elif roll < 0.35 and (facts := [one for one in live if one.startswith("fact:")]):
            superseded.add(old := chance.choice(facts))
            ref, under = "fact:" + keep(agent, text, replaces=[old])["id"], []
        elif roll < 0.65:
            ref = "fact:" + keep(agent, text, basedOn=under)["id"]
        else:
            step = {"type": "conclusion", "title": "t", "content": text, "parents": ["n1"]}
            node = agent.call("add_thought", sessionId=session, basedOn=under, **step)["nodeId"]
            ref = f"{session}#{node}"
        if ref:
            names[ref], grounds[ref], texts[text] = name, under, ref
        assert shown(chance.choice(writers)) == stale(gone)
        assert shown(store) == stale(set())
        through_code |= stale(gone) - stale(set())
    assert through_code
