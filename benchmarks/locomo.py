"""Evidence recall@10 of `recall` on LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0).

    python -m benchmarks.locomo locomo10.json [EMBEDDING_MODEL]

The data is not part of this project: it is data/locomo10.json in github.com/snap-research/LoCoMo.
docs/internals/accuracy.md has the method.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Figure, show
from testkit.locomo import CATEGORIES, shares
from testkit.stdio import Client, scratch


def measure(path: Path, model: str = "") -> Iterator[Figure]:
    hub = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
    scores: list[tuple[int, float]] = []
    with scratch() as folder:
        for sample in json.loads(path.read_bytes()):
            settings = {
                "THOUGHTLOG_PROJECT": sample["sample_id"],
                "THOUGHTLOG_EMBEDDING_MODEL": model,
            }
            with Client(SESSION_DIR=folder, **settings, **hub) as client:
                scores += shares(_without_warnings(client), sample)
    name, target = (model, 0.70) if model else ("words alone", 0.66)
    mean = statistics.fmean(share for _, share in scores)
    result = f"{mean:.3f} over {len(scores)} questions"
    yield Figure(f"LoCoMo evidence recall@10, {name}", result, f"{target:.2f}", mean >= target)
    for category, title in CATEGORIES.items():
        own = [share for found, share in scores if found == category]
        yield Figure(f"… {title}", f"{statistics.fmean(own):.3f} over {len(own)}")


def _without_warnings(client: Client) -> Callable[..., Any]:
    """A warning from `recall` means that the model had no part, or not yet its whole part."""

    def call(tool: str, **arguments: Any) -> Any:
        reply = client.call(tool, **arguments)
        while tool == "recall" and (warnings := reply.get("warnings")):
            if "still" not in warnings[0]:
                sys.exit(warnings[0])
            time.sleep(1)
            reply = client.call(tool, **arguments)
        return reply

    return call


def run() -> Iterator[Figure]:
    """Nothing, unless LOCOMO_PATH names the data."""
    if path := os.environ.get("LOCOMO_PATH"):
        yield from measure(Path(path))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    show(measure(Path(sys.argv[1]), *sys.argv[2:]))
