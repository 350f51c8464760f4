"""Syncs with damaged folders. Each must be refused whole, or applied whole."""

import json
import shutil
from contextlib import closing
from hashlib import sha256

from testkit.connections import Local
from testkit.faults.checker import holdings
from testkit.fuzzing.furniture import furnish, go_on, use_all
from testkit.fuzzing.values import Values, damaged_bytes
from thoughtlog.adapters.bundles.sync.syncing import sync
from thoughtlog.kernel import Refusal


def fuzz_sync(campaign, folders, seed=0):
    """The writer syncs twice. Half the readers have the first of those, and work of their own."""
    values, base = Values(f"sync {seed}"), campaign.folder / f"sync{seed}"

    def connect(name):
        return closing(Local(campaign.environ | {"SESSION_DIR": str(base / name)}, name))

    with connect("writer") as writer, connect("reader") as reader:
        known = furnish(writer, campaign.workspace)
        _sync(writer, base / "first")
        shutil.copytree(base / "first", base / "own")
        _sync(reader, base / "own")
        for store in (reader, writer):
            go_on(store, known)
        _sync(writer, base / "first")
    [clean] = (path.read_bytes() for path in (base / "first").iterdir())
    for number in range(folders):
        is_framed, shared = number % 3 > 0, base / "trial" / "shared"
        content = (_reframed if is_framed else _damaged)(clean, values)
        shared.mkdir(parents=True)
        (shared / "theirs.jsonl").write_bytes(content)
        if number % 2:
            shutil.copytree(base / "reader", base / "trial" / "store")
        with (
            campaign.trying(
                "sync", number, seed, set(content.split(b"\n")) - set(clean.split(b"\n"))
            ),
            connect("trial/store") as store,
            connect("trial/newcomer") as newcomer,
        ):
            is_applied = _is_applied(store, newcomer, shared)
            # Without new checks, only whole syncs that are as they were written may pass.
            assert is_framed or not is_applied or _is_whole(content, clean), "damage went unseen"
            campaign.counts["accepted" if is_applied else "refused"] += 1
        shutil.rmtree(base / "trial")


def _sync(store, folder):
    return sync(store.runtime, store.caller, folder, allow_secrets=True)


def _is_applied(store, newcomer, folder):
    def state():
        return store.runtime.now().head, {path: path.read_bytes() for path in folder.iterdir()}

    before = state()
    try:
        _sync(store, folder)
    except Refusal as refusal:
        assert state() == before, "a refused sync changed something"
        assert refusal.code == "invalid_sync_file", refusal.message
        return False
    after = state()
    _sync(store, folder)
    assert state() == after, "a second sync changed something"
    _sync(newcomer, folder)
    ours, theirs = (holdings(one.runtime.now(), "default") for one in (store, newcomer))
    assert ours == theirs, "two stores read one folder differently"
    use_all(store)
    return True


def _is_whole(content, clean):
    lines = content.rstrip().splitlines()
    ends_a_sync = len(lines) == 1 or b'"last":true' in lines[-1][:45]
    return ends_a_sync and lines == clean.splitlines()[: len(lines)]


def _damaged(content, values):
    """As by a disk, an editor or a merge in git."""
    lines = content.splitlines(keepends=True)
    start, end = sorted(values.chance.sample(range(len(lines) + 1), 2))
    before, some, after = lines[:start], lines[start:end], lines[end:]
    conflict = [b"<<<<<<< HEAD\n", *some, b"=======\n", *some[1:], b">>>>>>> theirs\n"]
    forms = [before + one + after for one in ([], some * 2, some[::-1], conflict)] + [lines[:end]]
    return values.chance.choice([*map(b"".join, forms), damaged_bytes(content, values)])


def _reframed(content, values):
    """Wrong changes, or changes in a wrong order, with right checks."""
    heading, *lines = content.decode().splitlines()
    changes = [json.loads(line)["change"] for line in lines]
    if values.chance.random() < 0.2:
        changes = values.chance.sample(changes, len(changes) - values.chance.randrange(3))
    else:
        changes = values.damaged(changes)
    lines = [heading]
    for change in changes:
        rest = f'"last":true,"change":{json.dumps(change)}}}'
        check = sha256(f"{lines[-1]}\n{rest}".encode()).hexdigest()[:16]
        lines.append(f'{{"check":"{check}",{rest}')
    return "\n".join(lines).encode()
