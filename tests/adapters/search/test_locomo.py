import json
import statistics

import pytest

from testkit.connections import shared
from testkit.locomo import shares


@pytest.mark.slow
def test_evidence_recall_by_words_alone(connect):
    """On every third question. benchmarks/locomo.py asks them all."""
    scores = []
    for sample in json.loads(shared("locomo", "half.json").read_bytes()):
        store = connect(THOUGHTLOG_PROJECT=sample["sample_id"])
        store.check_schemas = False
        scores += [share for _, share in shares(store.call, sample | {"qa": sample["qa"][::3]})]
    assert statistics.fmean(scores) >= 0.66
