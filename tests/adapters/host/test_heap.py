import platform
from itertools import count
from pathlib import Path

import pytest

from thoughtlog.adapters.host import heap


def resident_megabytes():
    return int(Path("/proc/self/status").read_text().partition("RssAnon:")[2].split()[0]) / 1024


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is trimmed")
def test_what_long_work_frees_between_what_it_keeps_goes_back_to_the_system(monkeypatch):
    def work():
        pairs = [(b"x" * size, b"y" * size) for size in [50_000] * 1_000]
        kept = [second for _, second in pairs]
        del pairs
        return kept, resident_megabytes()

    monkeypatch.setattr(heap, "thread_time", count().__next__)
    _, untrimmed = heap.trimming_after(work)
    assert resident_megabytes() < untrimmed - 25
