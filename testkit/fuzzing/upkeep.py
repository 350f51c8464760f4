"""Redacts any word of a store, or repairs any record of it. It must go on working."""

import re
import shutil
from contextlib import closing
from random import Random

from testkit.connections import Local
from testkit.faults import bits
from testkit.fuzzing.furniture import furnish, go_on, use_all
from testkit.invoking import invoke
from thoughtlog.kernel.log.port import rows


def fuzz_upkeep(campaign, rounds, seed=0, also=()):
    """`also` has words to redact and positions to repair, besides the random ones."""
    base, chance = campaign.folder / f"upkeep{seed}", Random(f"upkeep {seed}")
    original, copy = (campaign.environ | {"SESSION_DIR": str(base / one)} for one in ("a", "b"))
    with closing(Local(original)) as store:
        known = furnish(store, campaign.workspace)
        invoke(original, "sync", base / "a" / "shared")
        (campaign.workspace / "db.py").write_text("def open_pool(url): ...\n")
        go_on(store, known)
        invoke(original, "projects", "rename", "default", "shop")
        invoke(original, "sync", base / "a" / "shared")
        stored = {
            at: bytes(row) for at, row in rows(store.runtime.log, 0, store.runtime.now().position)
        }
    words = sorted(set(re.findall(r"[a-z_]{4,}|[0-9a-f]{8}", str(b" ".join(stored.values())))))
    trials = [*also, *chance.sample(words, min(rounds, len(words)))]
    trials += chance.sample(sorted(stored), min(rounds, len(stored)))
    for trial in trials:
        shutil.copytree(base / "a", base / "b")
        with campaign.trying("redact" if isinstance(trial, str) else "repair", trial, seed):
            if isinstance(trial, str):
                done = invoke(copy, "redact", "--yes", "--", trial)
                assert not done.code or "too common" in done.err, done.err
            else:
                damaged = bits.flipped(stored[trial], len(stored[trial]) - 9, 0)
                bits.replace_record(base / "b", trial, stored[trial], damaged)
                assert not (done := invoke(copy, "repair", "--yes")).code, done.err
            assert not (done := invoke(copy, "sync", base / "b" / "shared")).code, done.err
            with closing(Local(copy)) as store:
                use_all(store)
            campaign.counts["accepted"] += 1
        shutil.rmtree(base / "b")
